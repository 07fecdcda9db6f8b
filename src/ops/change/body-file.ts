import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { DEAD_LETTER_HEADER_LENGTH } from '../../message/dead-letter-header.js';
import { HEADER_TYPES, headerAt } from '../../message/headers.js';
import { countedKindOf, hasRightLengths } from '../../message/lengths.js';
import { MAX_MESSAGE_BYTES } from '../../message/message.js';
import { type Layers, type ParsedMessage, layersOf } from '../../message/parsed-message.js';
import type { Context } from '../context.js';
import { badInput, field } from '../errors.js';
import { nameOfFile, readUpTo } from '../files.js';
import { type BodyMismatch, converted, mismatchOf } from './new-body.js';

export interface BodyFile {
  readonly name: string;
  readonly bytes: Buffer;
}

const tooLong = (name: string) => badInput(`With ${name} as its body, the message would exceed MQ's 100 MB.`);

export async function readBodyFile(file: string, context: Context): Promise<BodyFile> {
  const name = nameOfFile(file);
  const bytes = await readUpTo(MAX_MESSAGE_BYTES, file, `the body ${name}`, context);
  if (bytes.length > MAX_MESSAGE_BYTES) throw tooLong(name);
  return { name, bytes };
}

const CONVERT = `Add ${field('convert')} to have its text written in the body's CCSID, with no byte order mark.`;
const EDIT_BODY = `Edit what "show ${field('body')}" writes.`;
const EDIT_AS_BYTES = `Edit what "show ${field('body')}" writes as bytes, and correct each length.`;
const AS_IS = `Or add ${field('as-is')}, if these very bytes are what the application needs.`;
const SAVE_AS_UTF8 = 'Save it as UTF-8.';

/** What the file looks like, and the remedy. */
const MISMATCHES: Readonly<Record<BodyMismatch, readonly [string, string]>> = {
  'byte-order-mark': ['starts with a byte order mark that the old body does not have', CONVERT],
  'not-utf-8': ['is not UTF-8', SAVE_AS_UTF8],
  'utf-8': ['looks like UTF-8', CONVERT],
  'utf-16': ['looks like UTF-16', SAVE_AS_UTF8],
  ascii: ['looks like ASCII or Unicode text', CONVERT],
  'no-structure': ['does not start with the MQ structure that the old body has', EDIT_BODY],
};

/** A byte order mark and CRLF, in UTF-16. */
const MAX_EMPTY_BYTES = 6;

/** What a failed command leaves in a pipe or a file: nothing, but for a mark or a line end that the shell adds. */
export const isEmpty = (bytes: Buffer): boolean =>
  bytes.length <= MAX_EMPTY_BYTES && /^\r?\n?$/.test(legacyHookDecode(bytes));

/** The bytes to put as this message's body. They are the file's own, unless it is to be converted. */
export function bodyFor(
  message: ParsedMessage,
  { name, bytes }: BodyFile,
  reading: 'checked' | 'as-is' | 'convert',
): Buffer {
  if (reading !== 'as-is' && isEmpty(bytes)) {
    throw badInput(
      `The new body is empty: ${name} has ${bytes.length > 0 ? 'only a byte order mark or a line end' : 'no bytes'}.`,
      'Check the command that wrote it.',
      `If that is what the application needs, add ${field('as-is')}${reading === 'convert' ? ` in place of ${field('convert')}` : ''}.`,
    );
  }
  const layers = layersOf(message);
  const { body: description, bodyOffset } = layers;
  const old = message.data.subarray(bodyOffset);
  const counted = countedKindOf(old, layers);
  if (counted && reading === 'convert') {
    throw badInput(`Cannot convert ${name}: the body is ${counted} data, which has lengths in it.`, EDIT_AS_BYTES);
  }
  const body = reading === 'convert' ? converted(bytes, description, old) : bytes;
  if ('problem' in body) throw badInput(`Cannot convert ${name}: ${body.problem}.`);
  const stripped = message.isHeaderAssumed ? 0 : DEAD_LETTER_HEADER_LENGTH;
  if (bodyOffset - stripped + body.length > MAX_MESSAGE_BYTES) throw tooLong(name);
  if (reading !== 'checked' || body.equals(old)) return body;
  if (counted && !hasRightLengths(counted, body, description)) {
    throw badInput(`The body is ${counted} data, and the lengths in ${name} do not add up.`, EDIT_AS_BYTES, AS_IS);
  }
  const repeated = headerLeading(body, layers);
  if (repeated) {
    throw badInput(`${name} starts with an ${repeated}, and the message keeps the one that it has.`, EDIT_BODY, AS_IS);
  }
  const mismatch = mismatchOf(body, old, description);
  if (!mismatch) return body;
  const [look, remedy] = MISMATCHES[mismatch];
  throw badInput(
    `${name} ${look}, and the body is ${description.format || 'unformatted'} in CCSID ${description.ccsid}.`,
    remedy,
    AS_IS,
  );
}

/** The kind of header that a file starts with, if the message has one of that kind too. */
function headerLeading(data: Buffer, { headers }: Layers): string | undefined {
  return [...HEADER_TYPES.values()].find((type) => {
    const kept = headers.findLast(({ kind }) => kind === type.kind);
    return (
      kept && type.kind !== 'MQDLH' && typeof headerAt({ data, length: data.length }, 0, kept.own, type) === 'object'
    );
  })?.kind;
}
