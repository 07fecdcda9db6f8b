import { DEAD_LETTER_FORMAT, decodeDeadLetterHeader } from '../../message/dead-letter-header.js';
import { Descriptor, type DescriptorFields, TEXT_FIELDS } from '../../message/descriptor.js';
import { type Message, describedBy } from '../../message/message.js';
import { RFH2_FORMAT, decodeRfh2 } from '../../message/rfh2.js';
import { MQ } from '../../message/symbols.js';
import { stampOfTime } from '../../message/time.js';
import { whyUnputtable } from '../../message/unputtable.js';
import type { QueueDefinition } from './settings.js';

const PRIORITY_AS_Q_DEF = -1;

/** The identity and origin context lie together, from UserIdentifier to ApplOriginData. */
const CONTEXT_START = TEXT_FIELDS.userIdentifier[0];
const CONTEXT_END = TEXT_FIELDS.applOriginData[0] + TEXT_FIELDS.applOriginData[1];

/** Why no queue would take this message, or 0. */
export function faultOf(message: Message): number {
  const { md, data } = message;
  const fault = whyUnputtable(message);
  if (fault) return fault.reason;
  const description = describedBy(md);
  if (description.format === DEAD_LETTER_FORMAT && !decodeDeadLetterHeader(data, description)) return MQ.MQRC_DLH_ERROR;
  if (description.format === RFH2_FORMAT && (decodeRfh2(data, description)?.length ?? Infinity) > data.length) {
    return MQ.MQRC_RFH_ERROR;
  }
  return MQ.MQRC_NONE;
}

/** The descriptor with the queue's priority and persistence, where it asks for them. */
export function withQueueDefaults(md: Descriptor, { defaultPriority, defaultPersistent }: QueueDefinition): Descriptor {
  const fields: DescriptorFields = {};
  if (md.integer('priority') === PRIORITY_AS_Q_DEF) fields.priority = defaultPriority;
  if (md.integer('persistence') === MQ.MQPER_PERSISTENCE_AS_Q_DEF) fields.persistence = Number(defaultPersistent);
  return Object.keys(fields).length > 0 ? md.with(fields) : md;
}

export function defaultContext(nowMs: number, userIdentifier = 'dlqh'): Descriptor {
  return Descriptor.of({ userIdentifier, putApplType: MQ.MQAT_UNIX, putApplName: 'dlqh', ...stampOfTime(nowMs) });
}

/** The descriptor that a put stores: with the context of `context`, no backouts, and a MsgId if it had none. */
export function storedDescriptor(md: Descriptor, context: Descriptor, newMessageId: () => Buffer): Descriptor {
  const hasId = md.raw('msgId').some((byte) => byte !== 0);
  const stored = md.with({ backoutCount: 0, msgId: hasId ? undefined : newMessageId() });
  context.bytes.copy(stored.bytes, CONTEXT_START, CONTEXT_START, CONTEXT_END);
  return stored;
}
