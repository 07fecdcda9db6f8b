import { partOf } from '../../message/group.js';
import { type ParsedMessage, deadLetteredAt } from '../../message/parsed-message.js';
import { reasonName } from '../../message/symbols.js';
import type { ListedMessage } from '../../ops/query/listing.js';
import { WIDE_COLUMNS, idText, keysText, targetText } from '../text/names.js';
import { type Palette, count } from '../text/text.js';
import { ageText, isoTime } from '../text/time.js';
import { partText } from './groups.js';

export function messageRecord(message: ParsedMessage) {
  const { md, header, length } = message;
  return {
    type: 'message',
    msgId: md.hex('msgId'),
    correlId: md.hex('correlId'),
    groupId: partOf(message)?.groupId ?? null,
    reason: header?.reason ?? null,
    reasonName: (header && reasonName(header.reason)) ?? null,
    destQ: header?.destQ ?? null,
    destQMgr: header?.destQMgr ?? null,
    length,
    time: isoTime(deadLetteredAt(message)),
    application: md.text('putApplName'),
    user: md.text('userIdentifier'),
    persistent: md.isPersistent,
    backoutCount: md.integer('backoutCount'),
  };
}

export const listedRecord = ({ message, keys }: Omit<ListedMessage, 'group'>) => ({
  ...messageRecord(message),
  keys: Object.fromEntries(keys),
});

const SHORT_ID_COLUMNS = 10;

/** A line for each message. The widths are fixed, so that no line waits for a later one. */
export class Listing {
  readonly #isWide: boolean;

  constructor(
    private readonly columns: number,
    private readonly localQueueManager: string,
    private readonly nowMs: number,
  ) {
    this.#isWide = columns >= WIDE_COLUMNS;
  }

  heading(palette: Palette): string {
    return palette.bold(this.row('MSGID', 'AGE', 'BYTES', 'REASON', 'DESTINATION'));
  }

  line({ message, keys }: Omit<ListedMessage, 'group'>): string {
    const { md, header, length } = message;
    const target = header && { queue: header.destQ, queueManager: header.destQMgr };
    const id = idText(md.hex('msgId'), this.columns);
    const name = header && this.hasRoom(id) ? reasonName(header.reason) : undefined;
    const part = partOf(message);
    const row = this.row(
      id,
      ageText(deadLetteredAt(message), this.nowMs),
      count(length),
      header ? [header.reason, ...(name ? [name] : [])].join(' ') : '-',
      target ? targetText(target, this.localQueueManager) : '(no header)',
    );
    return row + (part ? `, ${partText(part)}` : '') + (keys.size > 0 ? `  ${keysText(keys)}` : '');
  }

  /** For the reason's name. An id that cannot be shortened takes it. */
  private hasRoom(id: string): boolean {
    return this.#isWide || id.length <= SHORT_ID_COLUMNS;
  }

  private row(msgId: string, age: string, bytes: string, reason: string, destination: string): string {
    const middle = this.#isWide
      ? [bytes.padStart(11), '', reason.padEnd(35)]
      : [reason.padEnd(this.hasRoom(msgId) ? 30 : 6)];
    return [msgId.padEnd(this.#isWide ? 48 : SHORT_ID_COLUMNS), age.padStart(5), ...middle, destination].join(' ');
  }
}
