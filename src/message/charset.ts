import { charactersOf } from './code-pages.js';

export interface Charset {
  /** The encoding of text in MQ's own structures. They are never in a `wide` character set. */
  readonly family: 'ascii' | 'ebcdic' | 'wide';
  /** Mixed EBCDIC. Only its single-byte text is read: each double-byte character becomes U+FFFD. */
  readonly isPartial?: true;
  /** Latin-1 or UTF-8, in which every byte below 128 is ASCII. */
  readonly isNative?: true;
  /** Bytes that are no character become U+FFFD. A byte order mark is kept. */
  decode(bytes: Buffer, start?: number, end?: number): string;
  /** A character that the set lacks is written as a question mark. */
  readonly encode?: (text: string) => Buffer;
}

/** A character set in which dlqh can write a header: those with a byte to a character, and UTF-8. */
export interface WritableCharset extends Charset {
  readonly encode: (text: string) => Buffer;
}

/** CCSIDs of multi-byte character sets, with their WHATWG labels. */
// prettier-ignore
const LABEL_OF: Readonly<Record<number, string>> = {
  897: 'shift_jis', 932: 'shift_jis', 942: 'shift_jis', 943: 'shift_jis', 1041: 'shift_jis', 5039: 'shift_jis',
  954: 'euc-jp', 1350: 'euc-jp', 5050: 'euc-jp', 33722: 'euc-jp',
  5052: 'iso-2022-jp', 5053: 'iso-2022-jp', 5054: 'iso-2022-jp', 5055: 'iso-2022-jp',
  949: 'euc-kr', 970: 'euc-kr', 1363: 'euc-kr', 950: 'big5', 1370: 'big5', 1373: 'big5', 1375: 'big5', 5471: 'big5',
  936: 'gbk', 1381: 'gbk', 1383: 'gbk', 1386: 'gbk', 5477: 'gbk', 5479: 'gbk',
  1392: 'gb18030', 5488: 'gb18030', 54936: 'gb18030',
};

/** CCSIDs of mixed EBCDIC, with that of their single bytes. */
// prettier-ignore
const SINGLE_BYTES_OF: Readonly<Record<number, number>> = {
  930: 290, 5026: 290, 1390: 8482, 939: 1027, 5035: 1027, 1399: 5123, 931: 37, 933: 833, 1364: 833, 935: 836,
  1388: 836, 5031: 836, 937: 37, 5033: 37, 1371: 1159,
};
const [SHIFT_OUT, SHIFT_IN] = [0x0e, 0x0f];

/** The CCSIDs of UTF-16. The first kind is little-endian by definition, and the second as its Encoding says. */
const UTF16_LITTLE = [1202, 1203, 13490, 17586];
const UTF16 = [1200, 1201, 1204, 1205, 13488, 17584, 21680, 61952];

/** There are two CCSIDs of each kind: big-endian, little-endian, and as its Encoding says. */
export const isUtf32 = (ccsid: number): boolean => ccsid >= 1232 && ccsid <= 1237;

const native = (encoding: 'latin1' | 'utf8'): WritableCharset => ({
  family: 'ascii',
  isNative: true,
  decode: (bytes, start, end) => bytes.toString(encoding, start, end),
  // By default, Node writes the low byte of a character that Latin-1 lacks.
  encode: (text) => Buffer.from(encoding === 'latin1' ? text.replace(/[\u{100}-\u{10FFFF}]/gu, '?') : text, encoding),
});

export const LATIN1 = native('latin1');

const writable = new Map<number, WritableCharset>([
  [367, LATIN1],
  [819, LATIN1],
  [1208, native('utf8')],
  [1209, native('utf8')],
]);

function singleByte(characters: readonly string[]): WritableCharset {
  const units = Uint16Array.from(characters, (character) => character.charCodeAt(0));
  const byteOf = new Map(characters.map((character, byte) => [character, byte]));
  byteOf.delete('\uFFFD');
  const substitute = byteOf.get('?') ?? 0;
  return {
    family: byteOf.get('A') === 0xc1 ? 'ebcdic' : 'ascii',
    decode(whole, start, end) {
      const bytes = whole.subarray(start, end);
      const text = Buffer.allocUnsafe(2 * bytes.length);
      for (let index = 0; index < bytes.length; index++) text.writeUInt16LE(units[bytes[index] ?? 0] ?? 0, 2 * index);
      return text.toString('utf16le');
    },
    encode: (text) => Buffer.from(Array.from(text, (character) => byteOf.get(character) ?? substitute)),
  };
}

const mixed = (single: Charset): Charset => ({
  family: 'ebcdic',
  isPartial: true,
  decode(whole, start, end) {
    const bytes = whole.subarray(start, end);
    if (!bytes.includes(SHIFT_OUT)) return single.decode(bytes);
    const text = Buffer.from(single.decode(bytes), 'utf16le');
    let [length, isDouble] = [0, false];
    for (let index = 0; index < bytes.length; index++) {
      const byte = bytes[index];
      if (byte === SHIFT_OUT || byte === SHIFT_IN) isDouble = byte === SHIFT_OUT;
      else length = text.writeUInt16LE(isDouble ? 0xfffd : text.readUInt16LE(2 * index), length);
      // Neither half of a character is ever a shift.
      if (isDouble && byte !== SHIFT_OUT && bytes[index + 1] !== SHIFT_IN) index++;
    }
    return text.toString('utf16le', 0, length);
  },
});

const labelled = (label: string): Charset => ({
  family: 'ascii',
  decode: (bytes, start, end) => new TextDecoder(label).decode(bytes.subarray(start, end)),
});

const utf16 = (isLittle: boolean): Charset => ({
  family: 'wide',
  decode(whole, start, end) {
    const bytes = whole.subarray(start, end);
    // A byte order mark overrides the Encoding.
    const mark = bytes.toString('hex', 0, 2);
    const label = mark === 'fffe' || (isLittle && mark !== 'feff') ? 'utf-16le' : 'utf-16be';
    return new TextDecoder(label, { ignoreBOM: true }).decode(bytes);
  },
  encode: (text) => (isLittle ? Buffer.from(text, 'utf16le') : Buffer.from(text, 'utf16le').swap16()),
});

const utf32 = (isLittle: boolean): Charset => ({
  family: 'wide',
  decode(whole, start, end) {
    const bytes = whole.subarray(start, end);
    const mark = bytes.toString('hex', 0, 4);
    const read = mark === 'fffe0000' || (isLittle && mark !== '0000feff') ? 'readUInt32LE' : 'readUInt32BE';
    const text = Buffer.allocUnsafe(bytes.length + 2);
    let length = 0;
    for (let at = 0; at < bytes.length; at += 4) {
      const point = at + 4 <= bytes.length ? bytes[read](at) : Infinity;
      if (point > 0xffff && point <= 0x10ffff) length += text.write(String.fromCodePoint(point), length, 'utf16le');
      else length = text.writeUInt16LE(point < 0xd800 || (point > 0xdfff && point <= 0xffff) ? point : 0xfffd, length);
    }
    return text.toString('utf16le', 0, length);
  },
});

export function writableCharsetOf(ccsid: number): WritableCharset | undefined {
  let charset = writable.get(ccsid);
  if (charset) return charset;
  const characters = charactersOf(ccsid);
  if (characters) writable.set(ccsid, (charset = singleByte(characters)));
  return charset;
}

/** The character set of a CCSID, if dlqh knows it. A wide one can take its byte order from the encoding. */
export function charsetOf(ccsid: number, encoding = 0): Charset | undefined {
  const known = writable.get(ccsid);
  if (known) return known;
  if (UTF16.includes(ccsid)) return utf16(isLittleEndian(encoding));
  if (UTF16_LITTLE.includes(ccsid)) return utf16(true);
  if (isUtf32(ccsid)) return utf32(ccsid >= 1236 ? isLittleEndian(encoding) : ccsid >= 1234);
  const [label, singleBytes] = [LABEL_OF[ccsid], SINGLE_BYTES_OF[ccsid]];
  if (label) return labelled(label);
  const charset = writableCharsetOf(singleBytes ?? ccsid);
  return charset && singleBytes ? mixed(charset) : charset;
}

/** The low four bits of an MQ encoding give the byte order of integers: 1 big-endian, 2 little. */
export const isLittleEndian = (encoding: number): boolean => (encoding & 0x0f) === 2;

/** The value of a fixed-width field: a NUL ends it, and trailing blanks are padding. */
export function unpad(field: string): string {
  const nul = field.indexOf('\0');
  let end = nul < 0 ? field.length : nul;
  while (end > 0 && field.charCodeAt(end - 1) === 0x20) end--;
  return field.slice(0, end);
}

/** The fields that were read last, by a hash of their bytes. Most messages on a queue have the same names. */
const recentFields = new Array<string>(256).fill('');

/** A fixed-width field, unpadded, if it is all ASCII. To compare it with a recent one costs less than to decode it. */
export function asciiField(bytes: Buffer, start: number, width: number): string | undefined {
  let [length, hash, slot] = [0, 0, 0];
  for (let at = 0, byte; at < width && (byte = bytes[start + at]); at++) {
    if (byte > 0x7f) return undefined;
    hash = (31 * hash + byte) & 0xff;
    if (byte === 0x20) continue;
    length = at + 1;
    slot = hash;
  }
  const recent = recentFields[slot] ?? '';
  let isSame = recent.length === length;
  for (let at = 0; isSame && at < length; at++) isSame = recent.charCodeAt(at) === bytes[start + at];
  return isSame ? recent : (recentFields[slot] = bytes.toString('latin1', start, start + length));
}
