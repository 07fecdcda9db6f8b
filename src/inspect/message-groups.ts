import { GroupParts, type Part } from '../message/group.js';
import type { ParsedMessage } from '../message/parsed-message.js';
import { isSealed } from '../message/security.js';
import { destinationOf } from './facets.js';
import type { SummaryGroup } from './summary.js';

const MAX_MESSAGE_GROUPS = 10_000;

/** The summary's group that a message is counted in. Undefined if it is not selected. */
type SummaryRow = Readonly<SummaryGroup> | undefined;

/** The messages of one MQ group, or the segments of one message. */
export interface MessageGroup {
  readonly groupId: string;
  readonly destQ: string | undefined;
  readonly destQMgr: string | undefined;
  readonly parts: GroupParts;
  readonly reasons: Set<number | undefined>;
  sealed: number;
  isSelected: boolean;
  readonly firstRow: SummaryRow;
  /** Its parts are in several rows, or only some are selected. */
  isSpread: boolean;
}

export interface MessageGroupTotals {
  /** How many were followed. */
  readonly count: number;
  readonly incomplete: number;
  /** How many messages are parts of further groups, which there was no room to follow. */
  readonly unfollowed: number;
}

/**
 * Follows message groups in bounded memory, to tell what each lacks and which rows of the summary hold only part of
 * one. Once too many are incomplete at the same time, it takes on no more.
 */
export class MessageGroupCounter {
  readonly #open = new Map<string, MessageGroup>();
  readonly #complete: MessageGroup[] = [];
  /** A group has one destination, so those that are not followed count as one for each destination. */
  readonly #firstRowsByDestination = new Map<string | undefined, SummaryRow>();
  readonly #cutRows = new WeakSet<Readonly<SummaryGroup>>();
  #hasCut = false;
  #isFull = false;
  #forgotten = 0;
  #unfollowed = 0;

  constructor(private readonly maxGroups = MAX_MESSAGE_GROUPS) {}

  add(key: string, part: Part, message: ParsedMessage, row: SummaryRow): void {
    const group = this.#open.get(key) ?? this.#start(key, part, message, row);
    if (!group) {
      this.#addUnfollowed(message, row);
      return;
    }
    group.parts.add(part);
    group.reasons.add(message.header?.reason);
    if (isSealed(message)) group.sealed++;
    group.isSelected ||= row !== undefined;
    if (row !== group.firstRow) {
      group.isSpread = true;
      this.#cut(row, group.firstRow);
    }
    if (group.parts.isComplete) this.#finish(key, group);
  }

  /** Whether a command for this row may select only part of a message group. */
  cuts(row: Readonly<SummaryGroup>): boolean {
    // What was known of a row is lost when it is folded away.
    return this.#cutRows.has(row) || (this.#hasCut && row.missed > 0);
  }

  /** Those with a selected part: first those that no row holds whole, then the incomplete. */
  summary(): MessageGroupTotals & { readonly groups: readonly Readonly<MessageGroup>[] } {
    const incomplete = [...this.#open.values()].filter(({ isSelected }) => isSelected);
    const groups = [...incomplete, ...this.#complete].sort((a, b) => Number(b.isSpread) - Number(a.isSpread));
    return {
      count: groups.length + this.#forgotten,
      incomplete: incomplete.length,
      unfollowed: this.#unfollowed,
      groups,
    };
  }

  #start(key: string, { groupId }: Part, message: ParsedMessage, firstRow: SummaryRow): MessageGroup | undefined {
    // It stays full, because a group that was taken on late would seem to lack the parts that came before.
    this.#isFull ||= this.#open.size >= this.maxGroups;
    if (this.#isFull) return undefined;
    const { queue: destQ, queueManager: destQMgr } = destinationOf(message) ?? {};
    const found = { parts: new GroupParts(), reasons: new Set<number | undefined>(), sealed: 0 };
    const group = { groupId, destQ, destQMgr, ...found, isSelected: false, firstRow, isSpread: false };
    this.#open.set(key, group);
    return group;
  }

  /** As in a run, a group is over once it is complete. */
  #finish(key: string, group: MessageGroup): void {
    this.#open.delete(key);
    if (!group.isSelected) return;
    // One that is spread needs a command of its own, so it has more room.
    if (this.#complete.length < this.maxGroups * (group.isSpread ? 2 : 1)) this.#complete.push(group);
    else this.#forgotten++;
  }

  #addUnfollowed(message: ParsedMessage, row: SummaryRow): void {
    if (row) this.#unfollowed++;
    const [firstRows, destination] = [this.#firstRowsByDestination, destinationOf(message)?.queue];
    if (!firstRows.has(destination) && firstRows.size < this.maxGroups) firstRows.set(destination, row);
    if (firstRows.get(destination) !== row) this.#cut(row, firstRows.get(destination));
  }

  #cut(...rows: SummaryRow[]): void {
    this.#hasCut = true;
    for (const row of rows) if (row) this.#cutRows.add(row);
  }
}
