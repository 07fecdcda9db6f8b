import { DEAD_LETTER_FORMAT, encodeDeadLetterHeader } from '../message/dead-letter-header.js';
import { Descriptor, type DescriptorFields } from '../message/descriptor.js';
import { type Message, describedBy, wholeMessage } from '../message/message.js';
import type { Target } from '../message/names.js';
import { RFH2_FIXED_LENGTH, RFH2_FORMAT } from '../message/rfh2.js';
import { MQ } from '../message/symbols.js';
import { stampOfTime } from '../message/time.js';
import type { MessageKeys } from './schema.js';

/** Little-endian, and UTF-8. */
const NATIVE = { encoding: 546, ccsid: 1208 } as const;
const STRING_FORMAT = 'MQSTR';

/** The message that a case describes, as it was put, and dead-lettered, at `at`. */
export function messageOf(keys: MessageKeys, at: number, member?: DescriptorFields): Message {
  const { FORMAT: format = STRING_FORMAT, PROPERTY: properties, BODY: text = '' } = keys;
  const body = Buffer.alloc(keys.SIZE ?? Buffer.byteLength(text), ' ');
  body.write(text);
  const hasRfh2 = properties !== undefined || format === RFH2_FORMAT;
  const md = Descriptor.of({
    ...NATIVE,
    ...stampOfTime(at),
    format: hasRfh2 ? RFH2_FORMAT : format,
    priority: 0,
    persistence: keys.PERSIST ?? MQ.MQPER_PERSISTENT,
    msgType: keys.MSGTYPE,
    feedback: keys.FEEDBACK,
    putApplName: keys.APPLNAME,
    putApplType: keys.APPLTYPE,
    applIdentityData: keys.APPLIDAT,
    userIdentifier: keys.USERID,
    replyToQ: keys.REPLYQ,
    replyToQMgr: keys.REPLYQM,
    ...member,
    msgId: keys.MSGID ?? `dlqh test${member ? ` ${member.msgSeqNumber ?? 0}` : ''}`,
    correlId: keys.CORRELID,
  });
  const headers = hasRfh2 ? [rfh2(properties ?? new Map(), format === RFH2_FORMAT ? STRING_FORMAT : format)] : [];
  const message = wholeMessage(md, Buffer.concat([...headers, body]));
  if (keys.REASON === undefined) return message;
  return deadLettered(message, keys.REASON, { queue: keys.DESTQ ?? '', queueManager: keys.DESTQM ?? '' }, at);
}

/** As a channel or an application does it: a new MQDLH goes in front, even of an old one. */
export function deadLettered({ md, data }: Message, reason: number, target: Target, at: number): Message {
  const header = {
    ...describedBy(md),
    ...stampOfTime(at),
    reason,
    destQ: target.queue,
    destQMgr: target.queueManager,
    putApplType: MQ.MQAT_QMGR,
    putApplName: 'dlqh test',
  };
  const bytes = Buffer.concat([encodeDeadLetterHeader(header, NATIVE), data]);
  return wholeMessage(md.with({ ...NATIVE, format: DEAD_LETTER_FORMAT }), bytes);
}

/** A table knows a property only by its name, so the usr folder can hold them all, even `jms.Dst`. */
export function rfh2(properties: ReadonlyMap<string, string>, format: string): Buffer {
  const elements = [...properties].map(([given, value]) => {
    const name = given.replace(/^usr\.(?=.)/, '');
    return `<${name}>${value.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</${name}>`;
  });
  const folder = Buffer.from(`<usr>${elements.join('')}</usr>`);
  const folderLength = 4 * Math.ceil(folder.length / 4);
  const bytes = Buffer.alloc(RFH2_FIXED_LENGTH + 4 + folderLength, ' ');
  bytes.write('RFH');
  bytes.write(format, 20, 8);
  const integers = { 4: 2, 8: bytes.length, 12: NATIVE.encoding, 16: NATIVE.ccsid, 28: 0, 32: NATIVE.ccsid };
  for (const [offset, value] of Object.entries(integers)) bytes.writeInt32LE(value, Number(offset));
  folder.copy(bytes, bytes.writeInt32LE(folderLength, RFH2_FIXED_LENGTH));
  return bytes;
}
