import type { Body, MessagePart } from '../../inspect/anatomy.js';
import type { NamedParameter } from '../../inspect/pcf.js';
import { LATIN1, charsetOf, isUtf32 } from '../../message/charset.js';
import type { NamedFields } from '../../message/fields.js';
import { partOf } from '../../message/group.js';
import { deadLetteredAt } from '../../message/parsed-message.js';
import { type SymbolFamily, describeReason, reasonName, symbolName } from '../../message/symbols.js';
import { timeOfStamp } from '../../message/time.js';
import type { Shown } from '../../ops/query/show.js';
import { explanationLines, explanationRecord } from '../table/explain.js';
import { keysText, targetText } from '../text/names.js';
import { type Palette, count, jsonLine, plural, printable } from '../text/text.js';
import { ageText, isoTime } from '../text/time.js';
import { extentText, partText } from './groups.js';
import { listedRecord } from './messages.js';

const NAME_COLUMNS = 16;
const PARAMETER_COLUMNS = 30;
/** PCF groups can nest without end. */
const MAX_INDENTS = 8;
const HEX_ROW_BYTES = 16;

/** An escaped line can be several times as long, and a string's length has a limit. */
const MAX_LINE_CHARACTERS = 1 << 20;

const symbol = (family: SymbolFamily) => (value: number) => symbolName(family, value);

/** The names of the bits, or runs of bits, that are set. A longer run comes before any that it contains. */
const bits = (names: Readonly<Record<string, number>>) => (value: number) => {
  let left = value;
  const set = Object.entries(names).filter(([, mask]) => (left & mask) === mask && ((left &= ~mask), true));
  return set.map(([name]) => name).join(', ');
};

// prettier-ignore
const REPORT_OPTIONS = {
  EXCEPTION_WITH_FULL_DATA: 0x7000000, EXCEPTION_WITH_DATA: 0x3000000, EXCEPTION: 0x1000000,
  EXPIRATION_WITH_FULL_DATA: 0xe00000, EXPIRATION_WITH_DATA: 0x600000, EXPIRATION: 0x200000,
  COA_WITH_FULL_DATA: 0x700, COA_WITH_DATA: 0x300, COA: 0x100, COD_WITH_FULL_DATA: 0x3800, COD_WITH_DATA: 0x1800,
  COD: 0x800, PAN: 1, NAN: 2, ACTIVITY: 4, PASS_CORREL_ID: 0x40, PASS_MSG_ID: 0x80, PASS_DISCARD_AND_EXPIRY: 0x4000,
  DISCARD_MSG: 0x8000000,
};

export const GLOSSES: Readonly<Record<string, (value: number) => string | undefined>> = {
  Reason: reasonName,
  Feedback: (value) => symbolName('MQFB_', value) ?? reasonName(value),
  MsgType: symbol('MQMT_'),
  Persistence: symbol('MQPER_'),
  PutApplType: symbol('MQAT_'),
  ApplType: symbol('MQAT_'),
  Report: bits(REPORT_OPTIONS),
  MsgFlags: bits({ SEGMENTATION_ALLOWED: 1, SEGMENT: 2, LAST_SEGMENT: 4, MSG_IN_GROUP: 8, LAST_MSG_IN_GROUP: 16 }),
  Expiry: (tenths) => (tenths === -1 ? 'unlimited' : `${ageText(0, 100 * tenths)} left`),
  Encoding: (value) => [undefined, 'big-endian', 'little-endian'][value & 0x0f],
  CodedCharSetId(ccsid) {
    const family = charsetOf(ccsid)?.family;
    if (family === 'ebcdic') return 'EBCDIC';
    if (family === 'wide') return isUtf32(ccsid) ? 'UTF-32' : 'UTF-16';
    return ccsid === 1208 ? 'UTF-8' : ccsid === -2 ? 'inherited' : undefined;
  },
};

const row = (name: string, value: string) => `  ${name.padEnd(NAME_COLUMNS)} ${value}`.trimEnd();

const gmt = (atMs: number | undefined) => isoTime(atMs)?.replace(/T(.*)\dZ/, ' $1 GMT');

function fieldLines(fields: NamedFields, palette: Palette, names: MessagePart['names'] = {}): string[] {
  const stamp = { putDate: String(fields['PutDate']), putTime: String(fields['PutTime']) };
  return Object.entries(fields).flatMap(([name, value]) => {
    const time = name === 'PutTime' ? gmt(timeOfStamp(stamp)) : undefined;
    const gloss = typeof value === 'number' ? (names[name] ?? GLOSSES[name]?.(value)) : time;
    const text = printable(String(value));
    if (/^0{48,}$/.test(text)) return row(name, palette.dim('(none)'));
    // Its 64 digits are too many for one line.
    if (name === 'AccountingToken') return [row(name, text.slice(0, 32)), row('', text.slice(32))];
    return row(name, gloss ? `${text} ${palette.dim(`(${gloss})`)}` : text);
  });
}

function parameterLine({ id, name, depth, isGroup, operator, value, valueName }: NamedParameter, palette: Palette) {
  const label = '  '.repeat(Math.min(depth, MAX_INDENTS)) + (name ?? `parameter ${id}`);
  const text = isGroup ? `a group of ${String(value)}` : printable([value].flat().join(', '));
  const gloss = valueName && palette.dim(`(${valueName})`);
  return row(label.padEnd(PARAMETER_COLUMNS), [operator, text, gloss].filter(Boolean).join(' '));
}

function* partLines({ kind, offset, fields, names, parameters = [], isValid }: MessagePart, palette: Palette) {
  const title = `${kind} at byte ${count(offset)}${isValid ? '' : ', as far as it can be read'}`;
  yield* ['', palette.bold(title), ...fieldLines(fields, palette, names)];
  if (parameters.length > 0) yield* ['', palette.bold('PCF parameters')];
  for (const parameter of parameters) yield parameterLine(parameter, palette);
}

export function* shownLines(shown: Shown, isJson: boolean | undefined, palette: Palette): Generator<string> {
  const { explanation } = shown;
  if (isJson) {
    const record = { ...anatomyRecord(shown), group: groupRecord(shown) };
    yield jsonLine({ ...record, explanation: explanation ? explanationRecord(explanation) : null });
    return;
  }
  yield* anatomyLines(shown, palette);
  if (explanation) yield* ['', palette.bold('Rules'), ...explanationLines(explanation, palette)];
}

export function* anatomyLines(shown: Shown, palette: Palette): Generator<string> {
  const { descriptor, parts, properties, body, problems, isAbridged } = shown.anatomy;
  yield* overview(shown, palette);
  for (const problem of problems) yield `  ${palette.yellow('Warning:')} ${printable(problem)}`;
  if (properties.length > 0) yield* ['', palette.bold('Properties')];
  for (const { name, value } of properties) {
    yield row(printable(name), value === undefined ? palette.dim('(null)') : printable(value));
  }
  // PCF is what the body says, so it comes before the bytes.
  for (const one of parts) if (one.kind === 'MQCFH') yield* partLines(one, palette);
  const part = body.bytes.length < body.length ? `, of which the first ${count(body.bytes.length)}` : '';
  const kind = `${printable(body.format) || 'no format'}, CCSID ${body.ccsid}`;
  yield* ['', palette.bold(`Body: ${kind}, ${plural(body.length, 'byte')}${part}`)];
  yield* bodyLines(body);
  if (isAbridged) yield palette.dim('Some of this message is left out. --full shows it all.');
  for (const one of parts) if (one.kind !== 'MQCFH') yield* partLines(one, palette);
  yield* ['', palette.bold('MQMD'), ...fieldLines(descriptor, palette)];
}

function overview({ message, keys, meaning, group, localQueueManager, nowMs }: Shown, palette: Palette): string[] {
  const { md, header, length, isHeaderAssumed } = message;
  const at = deadLetteredAt(message);
  const part = partOf(message);
  const assumed = isHeaderAssumed ? ', from --origin' : '';
  const cause = header && [
    row('Reason', describeReason(header.reason) + assumed),
    row('Destination', targetText({ queue: header.destQ, queueManager: header.destQMgr }, localQueueManager)),
  ];
  return [
    palette.bold(`Message ${md.hex('msgId')}, ${plural(length, 'byte')}`),
    ...(keys.size > 0 ? [row('Keys', keysText(keys))] : []),
    ...(cause ?? []),
    ...(at === undefined ? [] : [row('Age', `${ageText(at, nowMs)} ${palette.dim(`(${gmt(at) ?? ''})`)}`)]),
    `  ${meaning.text}`,
    ...(group && part
      ? [`  It is ${partText(part)}.`, `  The group has ${extentText(group.found, group.isFinal)}.`]
      : []),
  ];
}

/** Each line of text starts with a bar, so that none can pass for dlqh's own. */
export function* bodyLines({ text, bytes, ccsid }: Body): Generator<string> {
  if (text !== undefined) {
    const line = new RegExp(`(?!$)([^\\n\\x85]{0,${MAX_LINE_CHARACTERS}})([\\n\\x85]?)`, 'g');
    for (const [, content = '', end] of text.matchAll(line)) {
      const bare = end ? content.replace(/\r$/, '') : content;
      yield `  | ${bare.split('\t').map(printable).join('\t')}`;
    }
    return;
  }
  const own = charsetOf(ccsid);
  const charset = own?.family === 'ebcdic' ? own : LATIN1;
  const digits = Math.max(4, (bytes.length - 1).toString(16).length);
  for (let at = 0; at < bytes.length; at += HEX_ROW_BYTES) {
    const some = bytes.subarray(at, at + HEX_ROW_BYTES);
    const hex = some.toString('hex').replace(/.{4}(?!$)/g, '$& ');
    const figures = `${at.toString(16).padStart(digits, '0')}  ${hex.padEnd(39)}`.toUpperCase();
    yield `  ${figures}  |${charset.decode(some).replace(/[^ -~]/g, '.')}|`;
  }
}

const parameterRecord = ({ id, name, depth, isGroup, operator, value, valueName }: NamedParameter) => ({
  id,
  name: name ?? null,
  depth,
  group: isGroup,
  operator: operator ?? null,
  value,
  valueName: valueName ?? null,
});

export function anatomyRecord({ message, keys, anatomy, meaning }: Shown) {
  const { descriptor, parts, properties, problems, isAbridged } = anatomy;
  const { bytes, text, ...body } = anatomy.body;
  return {
    ...listedRecord({ message, keys }),
    meaning: meaning.text,
    retry: meaning.retry,
    md: descriptor,
    headers: parts.map(({ isValid, parameters, ...part }) => ({
      ...part,
      parameters: parameters?.map(parameterRecord),
      valid: isValid,
    })),
    properties: properties.map(({ name, value }) => ({ name, value: value ?? null })),
    body: {
      ...body,
      shown: bytes.length,
      text: text ?? null,
      hex: text === undefined ? bytes.toString('hex').toUpperCase() : null,
    },
    problems,
    abridged: isAbridged,
  };
}

function groupRecord({ message, group }: Shown) {
  const part = partOf(message);
  if (!group || !part) return null;
  const { found, isFinal } = group;
  const { absent, partial, lacksEnd } = found.missing();
  return {
    sequence: part.sequence,
    offset: part.offset,
    parts: found.size,
    complete: isFinal ? found.isComplete : null,
    missing: { messages: absent, segmentsOf: partial, end: lacksEnd },
  };
}
