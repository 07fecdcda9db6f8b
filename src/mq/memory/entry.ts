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
 * Filler cannot be told from a body that ends like it. So a message that is not all there is marked in its
 * OriginalLength, which no rule reads and every move keeps: this value, less the number of bytes that are missing.
 * MQ's own values start at -1.
 */
const PARTIAL = -2;
const UNDEFINED_LENGTH = -1;

/** The same message, marked as less than the real one. It may have all its bytes, and lack only its properties. */
export const markedPartial = ({ md, data, length }: Message): Message => ({
  md: md.with({ originalLength: PARTIAL - (length - data.length) }),
  data,
  length,
});

const endsInHeader = (md: Message['md'], bytes: number) =>
  md.text('format') === DEAD_LETTER_FORMAT && bytes < DEAD_LETTER_HEADER_LENGTH;

/**
 * A queue holds only whole messages, so a cut one is filled up to its true length. One that is cut inside its MQDLH
 * stays short, because filler would then be read as the header's fields.
 */
export function madeWhole(message: Message): Message {
  if (isWhole(message)) return wholeMessage(message.md, message.data);
  const { md, data, length } = markedPartial(message);
  if (endsInHeader(md, data.length)) return wholeMessage(md, data);
  return wholeMessage(md, Buffer.concat([data, Buffer.alloc(length - data.length, CUT_FILLER)]));
}

/** A message of the embedded queue manager without what was made up for it: as cut as it was when it was added. */
export function withoutFiller(message: Message): Message & { readonly lacksProperties?: true } {
  const { data, length } = message;
  const missing = PARTIAL - message.md.integer('originalLength');
  if (missing < 0) return message;
  const md = message.md.with({ originalLength: UNDEFINED_LENGTH });
  if (missing === 0) return { md, data, length, lacksProperties: true };
  if (endsInHeader(md, length)) return { md, data, length: length + missing };
  return { md, data: data.subarray(0, Math.max(0, length - missing)), length };
}
