import { type Charset, LATIN1, asciiField, charsetOf, isLittleEndian, unpad, writableCharsetOf } from './charset.js';
import type { DataDescription } from './message.js';

/** MQCCSI_INHERIT: what follows is in the character set of the structure itself. */
const INHERIT_CCSID = -2;

/** One of MQ's headers at the start of some bytes, read in its own byte order and character set. */
export class Structure {
  private constructor(
    readonly bytes: Buffer,
    private readonly charset: Charset,
    readonly littleEndian: boolean,
    private readonly ccsid: number,
  ) {}

  /** Whatever is at the start of these bytes, unchecked. */
  static at(bytes: Buffer, { encoding, ccsid }: DataDescription): Structure {
    // An encoding may leave the byte order undefined. The second field, which is always small, then shows it.
    const littleEndian = (encoding & 0x0f) === 0 ? bytes[4] !== 0 : isLittleEndian(encoding);
    return new Structure(bytes, charsetForNames(ccsid, bytes), littleEndian, ccsid);
  }

  /** The structure, if all `length` bytes are there and its StrucId and Version are the expected ones. */
  static open(
    bytes: Buffer,
    description: DataDescription,
    expected: { readonly id: string; readonly version: number; readonly length: number },
  ): Structure | undefined {
    if (bytes.length < expected.length) return undefined;
    const structure = Structure.at(bytes, description);
    return structure.text(0, 4) === expected.id && structure.integer(4) === expected.version ? structure : undefined;
  }

  integer(offset: number): number {
    return this.littleEndian ? this.bytes.readInt32LE(offset) : this.bytes.readInt32BE(offset);
  }

  text(offset: number, width: number): string {
    const ascii = this.charset.isNative ? asciiField(this.bytes, offset, width) : undefined;
    return ascii ?? unpad(this.charset.decode(this.bytes, offset, offset + width));
  }

  /** In upper case. */
  hex(offset: number, width: number): string {
    return this.bytes.toString('hex', offset, offset + width).toUpperCase();
  }

  /** The Encoding, CodedCharSetId and Format fields, which stand together in every header. */
  following(offset: number): DataDescription {
    const ccsid = this.integer(offset + 4);
    return {
      encoding: this.integer(offset),
      ccsid: ccsid === INHERIT_CCSID ? this.ccsid : ccsid,
      format: this.text(offset + 8, 8),
    };
  }
}

/**
 * MQ's names use only characters that agree across all ASCII sets, and across nearly all EBCDIC ones. So for a
 * CCSID that dlqh does not know, the family is enough, and the first letter shows it.
 */
export function charsetForNames(ccsid: number, bytes: Buffer): Charset {
  const known = charsetOf(ccsid);
  if (known && known.family !== 'wide') return known;
  return ((bytes[0] ?? 0) > 0x80 ? writableCharsetOf(500) : undefined) ?? LATIN1;
}
