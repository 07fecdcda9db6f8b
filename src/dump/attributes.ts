import { isUtf8 } from 'node:buffer';
import { unpad } from '../message/charset.js';
import type { ByteField, IntegerField, TextField } from '../message/descriptor.js';

/** How an `A` line spells an MQMD field. */
export type Attribute =
  | { readonly kind: 'decimal'; readonly field: IntegerField }
  | { readonly kind: 'text'; readonly field: TextField }
  | { readonly kind: 'hex'; readonly field: TextField | ByteField };

const decimal = (field: IntegerField): Attribute => ({ kind: 'decimal', field });
const text = (field: TextField): Attribute => ({ kind: 'text', field });
const hex = (field: TextField | ByteField): Attribute => ({ kind: 'hex', field });

/** The codes that dmpmqmsg writes, in its order. */
// prettier-ignore
export const WRITTEN_ATTRIBUTES = Object.entries({
  VER: decimal('version'), RPT: decimal('report'), MST: decimal('msgType'), EXP: decimal('expiry'),
  FDB: decimal('feedback'), ENC: decimal('encoding'), CCS: decimal('ccsid'), FMT: text('format'),
  PRI: decimal('priority'), PER: decimal('persistence'), MSI: hex('msgId'), COI: hex('correlId'),
  BOC: decimal('backoutCount'), RTQ: text('replyToQ'), RTM: text('replyToQMgr'), USR: text('userIdentifier'),
  ACC: hex('accountingToken'), AIX: hex('applIdentityData'), PAT: decimal('putApplType'), PAN: text('putApplName'),
  PTD: text('putDate'), PTT: text('putTime'), AOX: hex('applOriginData'), GRP: hex('groupId'),
  MSQ: decimal('msgSeqNumber'), OFF: decimal('offset'), MSF: decimal('msgFlags'), ORL: decimal('originalLength'),
});

export const ATTRIBUTES: ReadonlyMap<string, Attribute> = new Map([
  ...WRITTEN_ATTRIBUTES,
  ['AID', text('applIdentityData')],
  ['AOD', text('applOriginData')],
]);

/**
 * The nearest thing to a text field that a line can carry, a character to each byte. What follows a NUL becomes
 * padding, as MQ takes it, and whatever could end the line or drive a terminal becomes `?`.
 */
export function lineSafe(field: Buffer): string {
  const whole = field.toString('latin1');
  if (!/[^ -~]/.test(whole)) return whole;
  const bytes = field.subarray(0, unpad(whole).length);
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const safe = bytes.toString(encoding).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, '?');
  return Buffer.from(safe, encoding).toString('latin1').padEnd(field.length);
}
