import { isDeepStrictEqual } from 'node:util';
import { type Target, isObjectName } from '../message/names.js';
import { type ParsedMessage, isDeadLetter, isHeaderCut } from '../message/parsed-message.js';
import { meaningOf } from '../message/reasons.js';
import { isSealed } from '../message/security.js';
import { MQ, reasonName } from '../message/symbols.js';
import { compileWildcard } from '../rules/match/wildcard.js';
import { adviceFor } from './advice.js';
import { LostReplyCounter } from './lost-replies.js';
import type { MessageGroupCounter } from './message-groups.js';
import { MAX_GROUPS, SummaryCounter, type SummaryGroup } from './summary.js';

/** The most rules of each kind, so that the table stays short. What they leave out is parked by the last rule. */
const MAX_RULES = { exceptions: 5, discard: 8, park: 8 };
const MAX_DESTINATIONS = 3;

/** Every site meets these, so they get a rule even if no message has them today. */
const USUAL_REASONS = [MQ.MQRC_Q_FULL, MQ.MQRC_PUT_INHIBITED];

/** The messages with one reason that no earlier rule takes. */
export interface ReasonShare {
  readonly reason: number;
  count: number;
  sealed: number;
}

export type ProposedRule = Readonly<ReasonShare> &
  (
    | {
        readonly kind: 'retry' | 'park';
        /** The commonest, where MQ allows their names. */
        readonly destinations: readonly string[];
        readonly hasOtherDestinations: boolean;
      }
    /** They are parked though their reason can heal: they are sealed, or were bound for the queue that they are on. */
    | { readonly kind: 'park-sealed' | 'park-loop'; readonly destQ: string }
    | { readonly kind: 'discard'; readonly destQ: string; readonly msgType: number }
  );

/** A first table. Each name in it is blank or one that MQ allows, so none needs escaping. */
export interface Proposal extends Target {
  readonly parkingQueue: string;
  readonly count: number;
  readonly rules: readonly ProposedRule[];
  /** What is left for the last rule, which parks everything. The largest reasons come first, and some may be missing. */
  readonly rest: { readonly count: number; readonly reasons: readonly Readonly<ReasonShare>[] };
  readonly withoutHeader: number;
  /** The dump ends inside their MQDLH. */
  readonly cut: number;
  /** Message groups whose parts meet different rules, and so stay on the queue. */
  readonly mixedGroups: number;
}

const canHeal = (reason: number) => meaningOf(reason).retry === 'yes';
const sum = (shares: readonly { readonly count: number }[]) => shares.reduce((total, { count }) => total + count, 0);

/** Counts a queue's messages, and proposes a table for them. */
export class Proposer {
  readonly #rows: SummaryCounter;
  /** Apart from the rows, which lose their counts when there are very many destinations. */
  readonly #shares = new Map(USUAL_REASONS.map((reason) => [reason, { reason, count: 0, sealed: 0 }]));
  readonly #replies = new LostReplyCounter();
  #withoutHeader = 0;
  #cut = 0;

  constructor(private readonly input: Target) {
    this.#rows = new SummaryCounter(['reason', 'destination'], input.queueManager, 0);
  }

  /** Gives the summary's row for it. */
  add(message: ParsedMessage): Readonly<SummaryGroup> {
    if (isDeadLetter(message)) {
      const { reason } = message.header;
      const share = this.#shares.get(reason) ?? { reason, count: 0, sealed: 0 };
      if (this.#shares.size < MAX_GROUPS || reasonName(reason)) this.#shares.set(reason, share);
      share.count++;
      if (isSealed(message)) share.sealed++;
      this.#replies.add(message);
    } else if (isHeaderCut(message)) this.#cut++;
    else this.#withoutHeader++;
    return this.#rows.add(message);
  }

  propose(messageGroups: MessageGroupCounter): Proposal {
    const { groups: rows, count, folded } = this.#rows.summary();
    const [queue = '', queueManager = ''] = [this.input.queue, this.input.queueManager].map((name) =>
      isObjectName(name) ? name : '',
    );
    // A group moves only if all its parts meet the same rules, so no rule may pick out a part of one without need.
    const mixed = messageGroups.summary().groups.filter(({ reasons }) => reasons.size > 1);
    const mixedReasons = new Set(mixed.flatMap(({ reasons }) => [...reasons]));

    const exceptions = rows
      .filter((row) => row.missed === 0 && !messageGroups.cuts(row))
      .flatMap((row) => exceptionFor(row, rows, queue))
      .slice(0, MAX_RULES.exceptions);
    const discards = this.#replies
      .safe()
      .filter(({ destQ, reason }) => !mixed.some((group) => group.reasons.has(reason) && fits(group.destQ, destQ)))
      .slice(0, MAX_RULES.discard)
      .map((replies): ProposedRule => ({ kind: 'discard', sealed: 0, ...replies }));
    const shares = [...this.#shares.values()]
      .map((share) => without(share, [...exceptions, ...discards]))
      .sort((a, b) => b.count - a.count);
    const ruleFor = (share: ReasonShare): ProposedRule => {
      const own = rows.filter(({ traits }) => traits.reason === share.reason);
      const all = [...new Set(own.map(({ traits }) => traits.destination ?? ''))];
      const isTaken = (name: string) => exceptions.some((one) => one.reason === share.reason && one.destQ === name);
      const destinations = all.filter((name) => isObjectName(name) && !isTaken(name)).slice(0, MAX_DESTINATIONS);
      const hasOtherDestinations = folded > 0 || all.some((name) => !destinations.includes(name));
      return { kind: canHeal(share.reason) ? 'retry' : 'park', ...share, destinations, hasOtherDestinations };
    };
    const retried = shares.filter(({ reason }) => canHeal(reason));
    const others = shares.filter((share) => !canHeal(share.reason) && share.count > 0);
    const parked = others
      .filter(({ reason }) => reasonName(reason) && !mixedReasons.has(reason))
      .slice(0, MAX_RULES.park);
    const rules = [...exceptions, ...retried.map(ruleFor), ...discards, ...parked.map(ruleFor)];
    return {
      queue,
      queueManager,
      parkingQueue: queue === 'DLQ.PARKED' ? 'DLQ.PARKED.AGAIN' : 'DLQ.PARKED',
      count,
      rules,
      rest: {
        count: count - this.#withoutHeader - this.#cut - sum(rules),
        reasons: others.filter((share) => !parked.includes(share)),
      },
      withoutHeader: this.#withoutHeader,
      cut: this.#cut,
      mixedGroups: mixed.filter(({ reasons }) => retried.some(({ reason }) => reasons.has(reason))).length,
    };
  }
}

const fits = (name: string | undefined, pattern: string) => name !== undefined && compileWildcard(pattern)(name);

function without(share: ReasonShare, rules: readonly ProposedRule[]): ReasonShare {
  const taken = rules.filter(({ reason }) => reason === share.reason);
  const count = share.count - sum(taken);
  const sealed = taken.reduce((left, rule) => left - rule.sealed, share.sealed);
  return { reason: share.reason, count, sealed: Math.min(sealed, count) };
}

/** The rule that keeps a row from a retry that cannot help it, if patterns can select just that row. */
function exceptionFor(
  row: Readonly<SummaryGroup>,
  rows: readonly Readonly<SummaryGroup>[],
  input: string,
): (ProposedRule & { readonly destQ: string })[] {
  const { traits, count, sealed, destQMgr, format } = row;
  const { reason, destination: destQ = '' } = traits;
  if (reason === undefined || !canHeal(reason) || !isObjectName(destQ)) return [];
  const { remedy } = adviceFor({ reason, destQ, isLocal: !destQMgr, isSealed: sealed > 0, input });
  if (remedy.kind === 'retry') return [];
  // A summary gives sealed messages a row of their own.
  const twin = rows.find((other) => other !== row && isDeepStrictEqual(other.traits, traits));
  if (remedy.kind === 'redirect') {
    if (twin && sealed > 0) return [];
    return [
      { kind: 'park-loop', reason, destQ, count: count + (twin?.count ?? 0), sealed: sealed + (twin?.sealed ?? 0) },
    ];
  }
  // No pattern asks for a seal, but a sealed body has no format.
  return format === '' && (!twin || twin.format) ? [{ kind: 'park-sealed', reason, destQ, count, sealed }] : [];
}
