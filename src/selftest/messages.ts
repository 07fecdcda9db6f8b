import { createHash, randomBytes } from 'node:crypto';
import { rfh2 } from '../cases/messages.js';
import { DEAD_LETTER_FORMAT, encodeDeadLetterHeader } from '../message/dead-letter-header.js';
import {
  Descriptor,
  type DescriptorFields,
  INTEGER_FIELDS,
  type IntegerField,
  SPANS,
  TEXT_FIELDS,
  type TextField,
} from '../message/descriptor.js';
import { type Message, describedBy, wholeMessage } from '../message/message.js';
import { RFH2_FORMAT } from '../message/rfh2.js';
import { MQ } from '../message/symbols.js';
import { NONE, OUT } from './objects.js';

/** It starts both ids of every test message, so that one is still known if MQ replaces the other. */
const MARK = Buffer.from('dlqh selftest ');

export const newId = (): Buffer => Buffer.concat([MARK, randomBytes(10)]);

/** Whether a selftest made this message. No other is ever got. */
export const isOurs = ({ md }: Message): boolean =>
  [md.raw('msgId'), md.raw('correlId')].some((id) => id.subarray(0, MARK.length).equals(MARK));

const STAMP = { putDate: '20250115', putTime: '09300000' };

/** A persistent text message. It leaves no field for MQ to fill in, and its context is not the connection's. */
export function text(body: string | Buffer, fields: DescriptorFields = {}): Message {
  const md = Descriptor.of({
    format: 'MQSTR',
    ccsid: 1208,
    priority: 0,
    persistence: 1,
    msgId: newId(),
    correlId: newId(),
    replyToQ: NONE,
    replyToQMgr: 'ELSEWHERE',
    userIdentifier: 'sender',
    accountingToken: 'account',
    putApplType: 28,
    putApplName: 'billing',
    ...STAMP,
    ...fields,
  });
  return wholeMessage(md, Buffer.from(body));
}

/** Values that a careless copy of a descriptor would lose or change. */
export const AWKWARD: DescriptorFields = {
  report: 0x80,
  feedback: 65540,
  priority: 6,
  correlId: Buffer.concat([MARK, Buffer.from([0, 255, 32, 0, 1])]),
  applIdentityData: '  padded in front',
  applOriginData: 'o',
  accountingToken: Buffer.alloc(32, 0xf1),
};

/** The encoding and CCSID of a header from each kind of platform. */
const UNIX = { encoding: 546, ccsid: 819 };
export const MAINFRAME = { encoding: 785, ccsid: 500 };

/** The message behind an MQDLH. */
export function deadLetter(
  { md, data }: Message,
  { destQ = OUT, reason = MQ.MQRC_Q_FULL, own = UNIX }: { destQ?: string; reason?: number; own?: typeof UNIX } = {},
): Message {
  const fields = { reason, destQ, destQMgr: '', putApplType: 7, putApplName: 'dlqh selftest', ...STAMP };
  const header = encodeDeadLetterHeader({ ...fields, ...describedBy(md) }, own);
  return wholeMessage(md.with({ format: DEAD_LETTER_FORMAT, ...own }), Buffer.concat([header, data]));
}

/** A text message behind an MQRFH2 that holds these properties. */
export function withProperties(body: string, properties: Readonly<Record<string, string>>): Message {
  const header = rfh2(new Map(Object.entries(properties)), 'MQSTR');
  return text(Buffer.concat([header, Buffer.from(body)]), { format: RFH2_FORMAT });
}

/** Every byte of a message, field by field, so that a difference can be named. MQ works out OriginalLength itself. */
export function factsOf({ md, data }: Message): Record<string, string | number> {
  const integers = (Object.keys(INTEGER_FIELDS) as IntegerField[]).filter((field) => field !== 'originalLength');
  const spelt = (field: TextField) => md.raw(field).toString(field in TEXT_FIELDS ? 'latin1' : 'hex');
  return {
    ...Object.fromEntries(integers.map((field) => [field, md.integer(field)])),
    ...Object.fromEntries((Object.keys(SPANS) as TextField[]).map((field) => [field, spelt(field).replace(/ +$/, '')])),
    length: data.length,
    sha256: createHash('sha256').update(data).digest('hex'),
  };
}
