import { isAscii, isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { TEXT_FORMAT, unknownCcsidText } from '../../message/body.js';
import { type Charset, LATIN1, charsetOf } from '../../message/charset.js';
import type { DataDescription } from '../../message/message.js';

const UTF8 = 1208;
const SAMPLE_BYTES = 64 * 1024;

/** Formats whose body opens with a structure of MQ's own, and so with its StrucId. */
const STRUCTURED_FORMATS = ['MQHDIST', 'MQHEPCF', 'MQHSAP', 'MQTRIG'];
const STRUC_ID_LENGTH = 4;

/** A sign that a file is not written as the body is described. */
export type BodyMismatch = 'byte-order-mark' | 'not-utf-8' | 'utf-8' | 'utf-16' | 'ascii' | 'no-structure';

/** Why a reader of the old body would take these bytes for garbage. What the old one had too is no such sign. */
export function mismatchOf(file: Buffer, old: Buffer, description: DataDescription): BodyMismatch | undefined {
  const { format, ccsid, encoding } = description;
  if (file.equals(old)) return undefined;
  if (STRUCTURED_FORMATS.includes(format))
    return file.subarray(0, STRUC_ID_LENGTH).equals(old.subarray(0, STRUC_ID_LENGTH)) ? undefined : 'no-structure';
  // Much text travels with no format, but then its CCSID says nothing.
  const isText = format === TEXT_FORMAT || (isUtf8(old) && !old.includes(0));
  const mark = getBOMEncoding(file);
  if (isText && mark && mark !== getBOMEncoding(old)) return 'byte-order-mark';
  if (format !== TEXT_FORMAT) return undefined;
  if (ccsid === UTF8 && !isUtf8(file)) return 'not-utf-8';
  const charset = charsetOf(ccsid, encoding);
  const sign = signOfOtherCharset(file, ccsid, charset);
  return sign === signOfOtherCharset(old, ccsid, charset) ? undefined : sign;
}

function signOfOtherCharset(bytes: Buffer, ccsid: number, charset: Charset | undefined): BodyMismatch | undefined {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (charset?.family !== 'wide' && 4 * occurrences(LATIN1.decode(sample), /[^\0]\0[^\0]\0/g) > sample.length / 2)
    return 'utf-16';
  if (charset?.family === 'ascii') return ccsid !== UTF8 && !isAscii(bytes) && isUtf8(bytes) ? 'utf-8' : undefined;
  if (!charset) return bytes.length > 0 && isUtf8(bytes) ? 'ascii' : undefined;
  const legible = (reading: Charset) => occurrences(reading.decode(sample), /[A-Za-z0-9 ]/g);
  return legible(LATIN1) > legible(charset) ? 'ascii' : undefined;
}

const occurrences = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** The text of a file in UTF-8, or in UTF-16 with a byte order mark, in the body's character set and with no mark. */
export function converted(
  file: Buffer,
  { format, ccsid, encoding }: DataDescription,
  old: Buffer,
): Buffer | { readonly problem: string } {
  if (STRUCTURED_FORMATS.includes(format)) return { problem: `the body is an ${format} structure, and not text` };
  let text: string;
  try {
    text = new TextDecoder(getBOMEncoding(file) ?? 'utf-8', { fatal: true }).decode(file);
  } catch {
    return { problem: 'it is neither UTF-8 nor UTF-16 with a byte order mark' };
  }
  const charset = charsetOf(ccsid, encoding);
  if (!charset) return { problem: `the body is in ${unknownCcsidText(ccsid)}` };
  const { encode } = charset;
  if (!encode) return { problem: `dlqh cannot write CCSID ${ccsid}` };
  const lacking = [...new Set(text)].find((character) => charset.decode(encode(character)) !== character);
  if (lacking === undefined)
    return encode(charset.family === 'ebcdic' ? withLineEndsOf(charset.decode(old), text) : text);
  const line = occurrences(text.slice(0, text.indexOf(lacking)), /\n/g) + 1;
  return { problem: `line ${line} has "${lacking}", which CCSID ${ccsid} lacks` };
}

/** EBCDIC has two line ends, X'15' and X'25', which are read as LF and NEL. A program looks for only one of them. */
function withLineEndsOf(old: string, text: string): string {
  const counts = new Map<string, number>();
  for (const [end] of old.matchAll(/\r?[\n\x85]/g)) counts.set(end, (counts.get(end) ?? 0) + 1);
  const [commonest] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  // A file with a NEL in it tells the two apart, as a body that has both does.
  if (commonest === undefined || (counts.size > 1 && text.includes('\x85'))) return text;
  return text.replace(/\r?[\n\x85]/g, commonest);
}
