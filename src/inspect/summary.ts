import { type ParsedMessage, deadLetteredAt } from '../message/parsed-message.js';
import { isSealed } from '../message/security.js';
import { MQ } from '../message/symbols.js';
import { FACETS, type Facet, type Traits, destinationOf, traitsOf } from './facets.js';

export const MAX_GROUPS = 5000;

export interface SummaryGroup {
  readonly traits: Traits;
  count: number;
  /** At most this many more of its messages were folded before its count began. Nearly always 0. */
  readonly missed: number;
  withoutHeader: number;
  /** They have an MQXQH and no MQDLH. Only if they are grouped by reason or destination. */
  readonly isInTransit: boolean;
  /** How many have a body that AMS sealed. Where that changes the remedy, it is all of them or none. */
  sealed: number;
  /** The format of their bodies, if they have only one. */
  format: string | undefined;
  /** For temporary queues: what their names agree in, with `?` where they differ. */
  namePattern: string | undefined;
  oldestMs: number | undefined;
  newestMs: number | undefined;
  /** The queue manager that they were bound for: blank for the local one, undefined if they differ. */
  destQMgr: string | undefined;
  readonly firstMsgId: string;
}

export interface Summary {
  readonly by: readonly Facet[];
  readonly count: number;
  readonly sealed: number;
  /** The largest first. */
  readonly groups: readonly Readonly<SummaryGroup>[];
  /** How many messages are in none of `groups`, because there were too many groups to keep. */
  readonly folded: number;
}

const agreed = (name: string, pattern = name) =>
  pattern.replace(/[^?]/g, (one, at: number) => (one === name[at] ? one : '?'));

/**
 * Counts messages by group, in bounded memory. When there are too many groups the smaller half is folded away. A
 * group that starts after that ranks as if it had been the largest of those, so one that is large is kept however
 * late or thinly spread it comes (lossy counting).
 */
export class SummaryCounter {
  readonly #groups = new Map<string, SummaryGroup>();
  #count = 0;
  #sealed = 0;
  #folded = 0;
  #largestFolded = 0;

  constructor(
    private readonly by: readonly Facet[],
    private readonly localQueueManager: string,
    private readonly nowMs: number,
    private readonly maxGroups = MAX_GROUPS,
  ) {}

  get count(): number {
    return this.#count;
  }

  /** Gives the group that it joined. */
  add(message: ParsedMessage): Readonly<SummaryGroup> {
    const { by, nowMs } = this;
    const { header } = message;
    const [target, sealed, format] = [destinationOf(message), isSealed(message), FACETS.format(message, nowMs)];
    const destQMgr = !target || target.queueManager === this.localQueueManager ? '' : target.queueManager;
    const isInTransit = !header && target !== undefined && (by.includes('reason') || by.includes('destination'));
    const key = JSON.stringify([
      by.map((facet) => FACETS[facet](message, nowMs)),
      isInTransit && (by.includes('destination') ? destQMgr : true),
      // A sealed body has a remedy of its own, which an AMS error has anyway.
      sealed && by.includes('reason') && header !== undefined && header.reason !== MQ.MQRC_SECURITY_ERROR,
    ]);
    const group = this.#groups.get(key) ?? this.start(key, message, { destQMgr, isInTransit, format });
    this.#count++;
    group.count++;
    if (sealed) [this.#sealed, group.sealed] = [this.#sealed + 1, group.sealed + 1];
    if (!header) group.withoutHeader++;
    if (group.destQMgr !== destQMgr) group.destQMgr = undefined;
    if (group.format !== format) group.format = undefined;
    if (target && group.traits.destination?.endsWith('?')) group.namePattern = agreed(target.queue, group.namePattern);
    const at = deadLetteredAt(message);
    if (at === undefined) return group;
    group.oldestMs = Math.min(at, group.oldestMs ?? at);
    group.newestMs = Math.max(at, group.newestMs ?? at);
    return group;
  }

  summary(): Summary {
    const groups = [...this.#groups.values()].sort((a, b) => b.count - a.count);
    return { by: this.by, count: this.#count, sealed: this.#sealed, groups, folded: this.#folded };
  }

  private start(
    key: string,
    message: ParsedMessage,
    first: Pick<SummaryGroup, 'destQMgr' | 'isInTransit' | 'format'>,
  ): SummaryGroup {
    if (this.#groups.size >= this.maxGroups) this.foldSmallerHalf();
    const group = {
      traits: traitsOf(message, this.by, this.nowMs),
      count: 0,
      missed: this.#largestFolded,
      withoutHeader: 0,
      oldestMs: undefined,
      newestMs: undefined,
      sealed: 0,
      namePattern: undefined,
      ...first,
      firstMsgId: message.md.hex('msgId'),
    };
    this.#groups.set(key, group);
    return group;
  }

  private foldSmallerHalf(): void {
    const rank = ({ count, missed }: SummaryGroup) => count + missed;
    const ranked = [...this.#groups].sort(([, a], [, b]) => rank(b) - rank(a));
    for (const [key, group] of ranked.slice(this.maxGroups >> 1)) {
      this.#groups.delete(key);
      this.#folded += group.count;
      this.#largestFolded = Math.max(this.#largestFolded, rank(group));
    }
  }
}
