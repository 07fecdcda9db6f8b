import { isUtf8 } from 'node:buffer';
import { asciiField, unpad } from './charset.js';

export const DESCRIPTOR_LENGTH = 364;
export const ID_LENGTH = 24;
/** Expiry is in tenths of a second. */
export const EXPIRY_UNIT_MS = 100;

/** Offsets of the MQMD's integer fields. */
// prettier-ignore
export const INTEGER_FIELDS = {
  version: 4, report: 8, msgType: 12, expiry: 16, feedback: 20, encoding: 24, ccsid: 28, priority: 40,
  persistence: 44, backoutCount: 96, putApplType: 272, msgSeqNumber: 348, offset: 352, msgFlags: 356,
  originalLength: 360,
} as const;

/** Offsets and widths of its blank-padded text fields. */
// prettier-ignore
export const TEXT_FIELDS = {
  format: [32, 8], replyToQ: [100, 48], replyToQMgr: [148, 48], userIdentifier: [196, 12],
  applIdentityData: [240, 32], putApplName: [276, 28], putDate: [304, 8], putTime: [312, 8], applOriginData: [320, 4],
} as const;

/** Offsets and widths of its zero-padded byte fields. */
export const BYTE_FIELDS = {
  msgId: [48, 24],
  correlId: [72, 24],
  accountingToken: [208, 32],
  groupId: [324, 24],
} as const;

export type IntegerField = keyof typeof INTEGER_FIELDS;
export type TextField = keyof typeof TEXT_FIELDS;
export type ByteField = keyof typeof BYTE_FIELDS;

/** Values for some fields. A string is written as UTF-8, a Buffer as it is; either is padded or cut to fit. */
export type DescriptorFields = Partial<Record<IntegerField, number> & Record<TextField | ByteField, string | Buffer>>;

export const SPANS = { ...TEXT_FIELDS, ...BYTE_FIELDS };

/**
 * An MQMD, version 2, kept as the bytes that MQ gave so that no field is ever re-encoded. Its integers are
 * little-endian on every machine. Treat it as immutable: `with` makes a changed copy.
 */
export class Descriptor {
  constructor(readonly bytes: Buffer) {
    if (bytes.length !== DESCRIPTOR_LENGTH) throw new RangeError(`An MQMD has 364 bytes, not ${bytes.length}`);
  }

  /** MQ's default descriptor, with these fields set. */
  static of(fields: DescriptorFields = {}): Descriptor {
    return DEFAULT.with(fields);
  }

  integer(field: IntegerField): number {
    return this.bytes.readInt32LE(INTEGER_FIELDS[field]);
  }

  /** A view of a field's bytes, padding included. */
  raw(field: TextField | ByteField): Buffer {
    const [offset, width] = SPANS[field];
    return this.bytes.subarray(offset, offset + width);
  }

  /** A field as text, unpadded. MQ does not say which character set these are in: UTF-8 if they can be, else Latin-1. */
  text(field: TextField): string {
    const [offset, width] = TEXT_FIELDS[field];
    const ascii = asciiField(this.bytes, offset, width);
    if (ascii !== undefined) return ascii;
    const text = unpad(this.bytes.toString('latin1', offset, offset + width));
    const bytes = this.bytes.subarray(offset, offset + text.length);
    return isUtf8(bytes) ? bytes.toString('utf8') : text;
  }

  /** A field in upper-case hex. */
  hex(field: TextField | ByteField): string {
    const [offset, width] = SPANS[field];
    return this.bytes.toString('hex', offset, offset + width).toUpperCase();
  }

  get isPersistent(): boolean {
    return this.integer('persistence') === 1;
  }

  with(fields: DescriptorFields): Descriptor {
    const bytes = Buffer.from(this.bytes);
    for (const [field, value] of Object.entries<number | string | Buffer | undefined>(fields)) {
      if (typeof value === 'number') {
        bytes.writeInt32LE(value, INTEGER_FIELDS[field as IntegerField]);
      } else if (value !== undefined) {
        const [offset, width] = SPANS[field as TextField | ByteField];
        bytes.fill(field in TEXT_FIELDS ? 0x20 : 0, offset, offset + width);
        if (typeof value === 'string') bytes.write(value, offset, width);
        else value.copy(bytes, offset, 0, width);
      }
    }
    return new Descriptor(bytes);
  }
}

const DEFAULT = new Descriptor(Buffer.concat([Buffer.from('MD  ')], DESCRIPTOR_LENGTH)).with({
  ...Object.fromEntries(Object.keys(TEXT_FIELDS).map((field) => [field, ''])),
  version: 2,
  msgType: 8,
  expiry: -1,
  encoding: 546,
  priority: -1,
  persistence: 2,
  msgSeqNumber: 1,
  originalLength: -1,
});
