import type { Unrepaired } from '../../engine/index.js';
import { DEAD_LETTER_HEADER_LENGTH } from '../../message/dead-letter-header.js';
import { type EditableText, textOfBody } from '../../message/editable-text.js';
import { countedKindOf } from '../../message/lengths.js';
import { MAX_MESSAGE_BYTES, type Message } from '../../message/message.js';
import { layersOf } from '../../message/parsed-message.js';
import { withProperty } from '../../message/set-property.js';
import { badInput, field } from '../errors.js';
import { type Fields, THIS_FIELD, listOf, optional, requireWith } from '../request.js';
import { isEmpty } from './body-file.js';
import { mismatchOf } from './new-body.js';
import type { Spool } from './spool.js';
import { withBody } from './repair-step.js';
import { breaksSyntax } from './well-formed.js';

export const editFields = {
  replace: optional('Replace this text, wherever it stands in a body. It is literal, and case matters', (text) => {
    if (text === '') throw badInput(`${THIS_FIELD} is empty.`);
    return wholeText(text);
  }),
  with: optional(`The text to put in place of ${field('replace')}; '' removes it`, newText),
  'set-property': listOf('NAME=VALUE: set a message property. It can be repeated', readSetting),
};

export type Edits = Fields<typeof editFields>;

export const hasEdits = (edits: Edits): boolean => edits.replace !== undefined || edits['set-property'].length > 0;

export function checkEdits(edits: Edits): void {
  requireWith(edits, 'replace', 'with');
  requireWith(edits, 'with', 'replace');
  const names = edits['set-property'].map(({ name }) => name);
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (twice !== undefined) throw badInput(`${field('set-property')} names ${twice} more than once.`);
}

function wholeText(text: string): string {
  if (/\p{Cs}/u.test(text)) throw badInput(`${THIS_FIELD} has half of a character.`);
  return text;
}

/** Node reads each byte of an argument that is not UTF-8 as U+FFFD. */
function newText(text: string): string {
  if (text.includes('\uFFFD'))
    throw badInput(`${THIS_FIELD} is not UTF-8.`, 'Check the encoding in which it was typed or saved.');
  return wholeText(text);
}

const PROPERTY_NAME = /^(?=.{1,4095}$)[\p{L}_][\p{L}\p{Nd}_-]*(\.[\p{L}_][\p{L}\p{Nd}_-]*)*$/u;

function readSetting(text: string) {
  const [, name, value = ''] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || !PROPERTY_NAME.test(name)) {
    const names = 'A name has letters, digits, _ and -. One with a dot, as in jms.Dst, starts with its folder.';
    throw badInput(`${THIS_FIELD} takes NAME=VALUE.`, names);
  }
  if (/[^\P{Cc}\t\n]/u.test(value)) throw badInput(`${THIS_FIELD}: the value of ${name} has a control character.`);
  return { name: name.replace(/^usr\.(?=[^.]*$)/, ''), value: newText(value) };
}

/** A program that makes a new body of each. It need not give the same answer twice, so its answers are kept. */
export interface BodyFilter {
  run(body: Buffer, signal: AbortSignal | undefined): Promise<Buffer | FilterFailure>;
  readonly spool: Spool;
}

export interface FilterFailure {
  readonly cause: 'filter-failed' | 'filter-slow' | 'too-big';
  /** What the program did or said. */
  readonly detail?: string;
}

export interface Refusal {
  readonly cause: Unrepaired;
  readonly detail?: string;
}

export const bodyOf = (message: Message): Buffer => message.data.subarray(layersOf(message).bodyOffset);

/** The body of a whole message, after the replacement and then the filter. */
export async function editedBody(
  message: Message,
  edits: Edits,
  filter: BodyFilter | undefined,
  signal: AbortSignal | undefined,
): Promise<Buffer | Refusal> {
  const [layers, old] = [layersOf(message), bodyOf(message)];
  if (edits.replace === undefined && !filter) return old;
  if (countedKindOf(old, layers) ?? layers.headers.at(-1)?.kind === 'MQRMH') return { cause: 'counted-body' };
  const read = textOfBody(old, layers.body);
  if (read === 'undecodable') return { cause: read };
  if (read === 'binary') {
    if (edits.replace !== undefined || !filter) return { cause: 'not-text' };
    const body = await filtered(old, filter, signal);
    if ('cause' in body) return body;
    const isBroken = mismatchOf(body, old, layers.body) === 'no-structure' || breaksSyntax(String(old), String(body));
    return isBroken ? { cause: 'malformed' } : body;
  }
  if (filter && read.isPartial) return { cause: 'undecodable' };
  let text = replaced(read, edits);
  if (filter && typeof text === 'string') text = await filteredText(text, filter, signal);
  if (typeof text !== 'string') return text;
  if (text === read.text) return old;
  if (text === '') return { cause: 'empty-body' };
  const body = read.encode(text);
  if (!body) return { cause: 'unencodable' };
  // To a parser, the stand-ins for double-byte text would be faults of their own.
  const legible = (one: string) => (read.isPartial ? one.replace(/\p{Cs}/gu, 'x') : one);
  return breaksSyntax(legible(read.text), legible(text)) ? { cause: 'malformed' } : body;
}

/** What `editedBody` gave with no filter, made again without its checks. */
export function replacedBody(message: Message, edits: Edits): Buffer | undefined {
  if (edits.replace === undefined) return bodyOf(message);
  const read = textOfBody(bodyOf(message), layersOf(message).body);
  if (typeof read === 'string') return undefined;
  const text = replaced(read, edits);
  return typeof text === 'string' ? read.encode(text) : undefined;
}

function replaced(read: EditableText, { replace: old, with: wanted = '' }: Edits): string | Refusal {
  const { text } = read;
  if (old === undefined) return text;
  // It could stand in the part that cannot be read.
  if (read.isPartial && !read.encode(old)) return { cause: 'undecodable' };
  let { length } = text;
  for (let at = text.indexOf(old); at >= 0; at = text.indexOf(old, at + old.length))
    length += wanted.length - old.length;
  // In the new text, only "$" has a meaning of its own.
  return length > MAX_MESSAGE_BYTES ? { cause: 'too-big' } : text.replaceAll(old, wanted.replaceAll('$', '$$$$'));
}

async function filtered(body: Buffer, filter: BodyFilter, signal: AbortSignal | undefined): Promise<Buffer | Refusal> {
  const output = await filter.run(body, signal);
  return 'cause' in output || !isEmpty(output) ? output : { cause: 'empty-body' };
}

async function filteredText(
  text: string,
  filter: BodyFilter,
  signal: AbortSignal | undefined,
): Promise<string | Refusal> {
  const output = await filtered(Buffer.from(text), filter, signal);
  if ('cause' in output) return output;
  try {
    // This drops a byte order mark. The body keeps the one that it had, if any.
    return new TextDecoder('utf-8', { fatal: true }).decode(output);
  } catch {
    return { cause: 'filter-failed', detail: 'its output is not UTF-8' };
  }
}

/** The message with this body, and with the properties set. */
export function editedMessage(original: Message, body: Buffer, edits: Edits): Message | Refusal {
  let message = withBody(original, body);
  for (const { name, value } of edits['set-property']) {
    const result = withProperty(message, name, value);
    if (typeof result === 'string') return { cause: result };
    message = result;
  }
  const length = message.length - layersOf(message).deadLetterHeaders * DEAD_LETTER_HEADER_LENGTH;
  return length > MAX_MESSAGE_BYTES ? { cause: 'too-big' } : message;
}
