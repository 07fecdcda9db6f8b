import { isAscii, isUtf8 } from 'node:buffer';
import { TEXT_FORMAT } from './body.js';
import { type Charset, charsetOf, isUtf32 } from './charset.js';
import type { DataDescription } from './message.js';

/** Text that can be written back: whatever an edit leaves alone keeps its bytes. */
export interface EditableText {
  /** Without a byte order mark. */
  readonly text: string;
  /** It has double-byte EBCDIC. Each byte of that is a lone surrogate in `text`, which no real text can match. */
  readonly isPartial: boolean;
  /** Undefined if a character cannot be written. */
  encode(text: string): Buffer | undefined;
}

const [ASCII, UTF8, UTF8_WITH_PRIVATE_USE, UTF16] = [367, 1208, 1209, 1200];
const MARK = '\uFEFF';
const CONTROL = /[^\P{Cc}\t\n\f\r\x85]/u;

/** An MQSTR body is text. A body of any other format is text only if it reads as text, with no control character. */
export function textOfBody(bytes: Buffer, description: DataDescription): EditableText | 'binary' | 'undecodable' {
  if (description.format === TEXT_FORMAT) return editableText(bytes, description) ?? 'undecodable';
  // MQ never converts such a body, so one in UTF-8 often has its queue manager's single-byte CCSID.
  const charset = charsetOf(description.ccsid);
  const isMislabelled = charset?.family === 'ascii' && charset.encode && !isAscii(bytes) && isUtf8(bytes);
  const read = editableText(bytes, isMislabelled ? { ...description, ccsid: UTF8 } : description);
  return read && !CONTROL.test(read.text) ? read : 'binary';
}

/** Undefined if dlqh does not know the CCSID, or if any of the bytes is not text in it. */
export function editableText(bytes: Buffer, { ccsid, encoding }: Omit<DataDescription, 'format'>) {
  // A byte order mark overrides the Encoding.
  const marked = { fffe: 2, feff: 1 }[bytes.toString('hex', 0, 2)];
  const declared = charsetOf(ccsid, encoding);
  const charset = declared?.family === 'wide' && !isUtf32(ccsid) && marked ? charsetOf(UTF16, marked) : declared;
  if (!charset) return undefined;
  const isUnicode = charset.family === 'wide' || ccsid === UTF8 || ccsid === UTF8_WITH_PRIVATE_USE;
  const read = isUnicode ? unicodeText(bytes, charset) : legacyText(bytes, ccsid, charset);
  return read?.encode(read.text)?.equals(bytes) ? read : undefined;
}

function unicodeText(bytes: Buffer, charset: Charset): EditableText {
  const text = charset.decode(bytes);
  const mark = text.startsWith(MARK) ? MARK : '';
  return { text: text.slice(mark.length), isPartial: false, encode: (edited) => charset.encode?.(mark + edited) };
}

/** The bytes of each character. */
type Spellings = Map<string, Buffer>;

function legacyText(bytes: Buffer, ccsid: number, charset: Charset): EditableText | undefined {
  const read = charset.isPartial ? withDoubleBytesHidden(bytes, charset) : charset.decode(bytes);
  const single = singleBytesOf(ccsid, charset);
  const spellings = charset.encode || charset.isPartial ? single : learnSpellings(bytes, read, charset, single);
  if (!spellings) return undefined;
  // EBCDIC has two line ends. If the body has only NEL, that is what a line feed in an edit stands for.
  const usesNel = charset.family === 'ebcdic' && read.includes('\x85') && !read.includes('\n');
  return {
    text: usesNel ? read.replaceAll('\x85', '\n') : read,
    isPartial: /\p{Cs}/u.test(read),
    encode: (edited) => spell(usesNel ? edited.replaceAll('\n', '\x85') : edited, spellings),
  };
}

const hidden = (byte: number) => String.fromCharCode(0xdc00 + byte);

/** X'0E' starts double-byte text, and X'0F' ends it. */
function withDoubleBytesHidden(bytes: Buffer, charset: Charset): string {
  // eslint-disable-next-line no-control-regex -- They are the two shifts.
  const runs = bytes.toString('latin1').split(/(\x0e[^\x0f]*\x0f?|\x0f)/);
  const read = (run: Buffer, at: number) => (at % 2 ? Array.from(run, hidden).join('') : charset.decode(run));
  return runs.map((run, at) => read(Buffer.from(run, 'latin1'), at)).join('');
}

const singleBytes = new Map<number, Spellings>();

function singleBytesOf(ccsid: number, charset: Charset): Spellings {
  let spellings = singleBytes.get(ccsid);
  if (spellings) return spellings;
  singleBytes.set(ccsid, (spellings = new Map<string, Buffer>()));
  const hasUpperHalf = charset.isPartial ?? (charset.encode !== undefined && ccsid !== ASCII);
  for (let byte = 0; byte < (hasUpperHalf ? 256 : 128); byte++) {
    spellings.set(charset.decode(Buffer.of(byte)), Buffer.of(byte));
    if (charset.isPartial) spellings.set(hidden(byte), Buffer.of(byte));
  }
  spellings.delete('\uFFFD');
  return spellings;
}

/**
 * IBM's multi-byte sets differ in places from the tables that dlqh reads them with. So beside ASCII it writes only the
 * characters that the body has already, as the body spells them.
 */
function learnSpellings(bytes: Buffer, text: string, charset: Charset, known: Spellings): Spellings | undefined {
  const spellings = new Map(known);
  let at = 0;
  const spellingOf = (character: string) =>
    [1, 2, 3, 4].map((length) => bytes.subarray(at, at + length)).find((run) => charset.decode(run) === character);
  for (const character of text) {
    const spelling = spellings.get(character) ?? spellingOf(character);
    if (!spelling || character === '\uFFFD') return undefined;
    spellings.set(character, spelling);
    at += spelling.length;
  }
  return spellings;
}

function spell(text: string, spellings: Spellings): Buffer | undefined {
  let length = 0;
  for (const character of text) length += spellings.get(character)?.length ?? NaN;
  if (Number.isNaN(length)) return undefined;
  const bytes = Buffer.alloc(length);
  let at = 0;
  for (const character of text) for (const byte of spellings.get(character) ?? []) bytes[at++] = byte;
  return bytes;
}
