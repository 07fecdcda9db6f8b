import { DEAD_LETTER_FORMAT, DEAD_LETTER_HEADER_LENGTH } from '../../message/dead-letter-header.js';
import { type Message, isWhole, wholeMessage } from '../../message/message.js';
import type { Target } from '../../message/names.js';
import type { MessageRecord } from './storage.js';

export const MAX_PRIORITY = 9;

/** `arriving` is an uncommitted put, and `leaving` an uncommitted get. */
export type EntryState = 'arriving' | 'available' | 'leaving' | 'gone';

/** A message's place on a queue. */
export class Entry implements MessageRecord {
  readonly id: number;
  readonly queue: string;
  readonly priority: number;
  readonly isPersistent: boolean;
  readonly length: number;
  readonly expiresAt: number | undefined;
  readonly destination: Target | undefined;
  backoutCount: number;
  state: EntryState = 'arriving';

  /** `message` is undefined while a Storage has it, and once it has gone. */
  constructor(
    record: MessageRecord,
    public message?: Message,
  ) {
    this.id = record.id;
    this.queue = record.queue;
    this.priority = record.priority;
    this.isPersistent = record.isPersistent;
    this.length = record.length;
    this.expiresAt = record.expiresAt;
    this.destination = record.destination;
    this.backoutCount = record.backoutCount;
  }
}

/** What stands in for the bytes that a listing left out. */
export const CUT_FILLER = '[cut]';

/**
 * A queue holds only whole messages, so a cut one is filled up to its true length. One that is cut inside its MQDLH
 * stays short, because filler would then be read as the header's fields.
 */
export function madeWhole(message: Message): Message {
  const { md, data, length } = message;
  const cutInHeader = md.text('format') === DEAD_LETTER_FORMAT && data.length < DEAD_LETTER_HEADER_LENGTH;
  if (isWhole(message) || cutInHeader) return wholeMessage(md, data);
  return wholeMessage(md, Buffer.concat([data, Buffer.alloc(length - data.length, CUT_FILLER)]));
}
