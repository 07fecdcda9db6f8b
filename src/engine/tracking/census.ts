import { temporaryPattern } from '../../message/reasons.js';
import type { RestCause } from '../model/events.js';
import type { MessageRef } from '../model/identity.js';

/** Reasons and names come from messages, so there can be as many pairs of them as there are messages. */
const MAX_CAUSES = 2000;

export type CensusCause = Pick<MessageRef, 'reason' | 'destQ'>;

export interface CauseCount extends CensusCause {
  count: number;
}

/** What a handler believes to be on its queue. */
export interface Census {
  /** Largest first. */
  readonly causes: readonly CauseCount[];
  /** The messages whose causes did not fit. */
  readonly others: number;
  readonly oldestAt: number | undefined;
  readonly resting: ReadonlyMap<RestCause, number>;
}

interface Counted extends Pick<MessageRef, 'deadLetteredAt'> {
  readonly cause: CensusCause | undefined;
  readonly rest: RestCause | undefined;
}

export function takeCensus(messages: Iterable<Counted>): Census {
  const byReason = new Map<CensusCause['reason'], Map<CensusCause['destQ'], CauseCount>>();
  const causes: CauseCount[] = [];
  const resting = new Map<RestCause, number>();
  let [others, oldestAt] = [0, Infinity];
  for (const { cause, rest, deadLetteredAt = Infinity } of messages) {
    if (rest) resting.set(rest, (resting.get(rest) ?? 0) + 1);
    if (!cause) continue;
    const { reason } = cause;
    const destQ = temporaryPattern(cause.destQ ?? '') ?? cause.destQ;
    oldestAt = Math.min(oldestAt, deadLetteredAt);
    const known = byReason.get(reason)?.get(destQ);
    if (known) {
      known.count++;
    } else if (causes.length < MAX_CAUSES) {
      const counted = { reason, destQ, count: 1 };
      causes.push(counted);
      byReason.set(reason, (byReason.get(reason) ?? new Map<CensusCause['destQ'], CauseCount>()).set(destQ, counted));
    } else {
      others++;
    }
  }
  return {
    causes: causes.sort((a, b) => b.count - a.count),
    others,
    oldestAt: oldestAt === Infinity ? undefined : oldestAt,
    resting,
  };
}
