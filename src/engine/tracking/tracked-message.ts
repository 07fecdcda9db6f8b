import { type AttemptState, UNTRIED } from '../../rules/match/attempts.js';
import type { RestCause } from '../model/events.js';
import type { Identity, MessageRef } from '../model/identity.js';
import type { TargetKey } from '../model/step.js';
import type { Way } from '../model/way.js';
import type { CensusCause } from './census.js';
import { Pool } from './pool.js';

/** An attempt state without its time. A million messages have only a few different ones, so they share them. */
type SharedState = Omit<AttemptState, 'lastAttemptAt'>;

/** In place of a line: the dispatcher has its step. */
export const SUBMITTED = Symbol('submitted');

const sharedStates = new Pool<SharedState>();
const sharedCauses = new Pool<CensusCause>();

/**
 * V8 keeps a 32-bit integer in its field, and any other number in an object of its own. Counted from the first of
 * them, the times within 24 days of it are that small.
 */
class SmallTimes {
  #first: number | undefined;

  pack(time: number | undefined): number | undefined {
    return time === undefined ? time : Math.round(time - (this.#first ??= time));
  }

  unpack(packed: number | undefined): number | undefined {
    return packed === undefined ? packed : packed + (this.#first ?? 0);
  }
}

const [attemptTimes, stamps] = [new SmallTimes(), new SmallTimes()];

/**
 * A message that this run has met and believes to be on the queue. There can be a million, so it is small, and an
 * attempt changes it in place: an AttemptState of its own would double its size, and become garbage in each pass.
 */
export class TrackedMessage {
  rest: RestCause | undefined;
  /** Whether the ledger has heard in this run that it stays, and whether it has heard of its latest attempt. */
  noted: 'never' | 'earlier' | 'latest' = 'never';
  /** Kept only for a census. */
  readonly cause: CensusCause | undefined;
  #state: SharedState = UNTRIED;
  /** The time of day, for the record. */
  #lastAttemptAt: number | undefined;
  /** The same by the clock's `elapsed`. */
  attemptedAt: number | undefined;
  /** The target for which it waits. Undefined if it rests, or the present table has yet to see it. */
  line: TargetKey | typeof SUBMITTED | undefined;
  /** Counts up in the order in which the messages were found. */
  position = 0;
  /** Kept only while it has a line. */
  way: Way | undefined;
  readonly identity: Identity;
  readonly #length: number;
  readonly #deadLetteredAt: number | undefined;

  constructor(
    { identity, length, deadLetteredAt, reason, destQ }: MessageRef,
    /** The latest pass that met it. */
    public pass: number,
    keepsCause: boolean,
  ) {
    this.identity = identity;
    this.#length = length;
    this.#deadLetteredAt = stamps.pack(deadLetteredAt);
    if (keepsCause) this.cause = sharedCauses.share(`${reason} ${destQ}`, { reason, destQ });
  }

  get deadLetteredAt(): number | undefined {
    return stamps.unpack(this.#deadLetteredAt);
  }

  refBy({ kind }: Way): MessageRef {
    return { identity: this.identity, length: this.#length, deadLetteredAt: this.deadLetteredAt, ...kind };
  }

  get attemptState(): AttemptState {
    const { counts, putFailed, refusedBy } = this.#state;
    return { counts, lastAttemptAt: attemptTimes.unpack(this.#lastAttemptAt), putFailed, refusedBy };
  }

  /** Takes the state after an attempt that was made at `elapsed`. */
  attempted({ counts, lastAttemptAt, putFailed, refusedBy }: AttemptState, elapsed: number | undefined): void {
    this.#state = sharedStates.share(JSON.stringify([counts, putFailed, refusedBy]), { counts, putFailed, refusedBy });
    this.#lastAttemptAt = attemptTimes.pack(lastAttemptAt);
    this.attemptedAt = lastAttemptAt === undefined ? undefined : elapsed;
    if (this.noted === 'latest') this.noted = 'earlier';
  }
}
