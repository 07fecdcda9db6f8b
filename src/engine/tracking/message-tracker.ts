import type { Message } from '../../message/message.js';
import type { Token } from '../../mq/connection.js';
import { type AttemptState, inherited, withoutFailures } from '../../rules/match/attempts.js';
import { type Clock, elapsedAt } from '../model/clock.js';
import type { RestCause, Totals } from '../model/events.js';
import { type Identity, type MessageRef, carriesHeader, fingerprintOf, tokenOf } from '../model/identity.js';
import type { Ledger, Note } from '../model/ledger.js';
import type { StepOutcome, WayOut } from '../model/outcome.js';
import { type BodyHash, destinationOf, hashBody } from '../model/trail.js';
import { type Census, takeCensus } from './census.js';
import type { Names } from './family.js';
import { MAX_SECOND_LOOKS, ReturnMatcher, STAMP_RESOLUTION_MS } from './return-matcher.js';
import { SUBMITTED, TrackedMessage } from './tracked-message.js';

/** The ledger can hold messages that this run never met. This is how often it is told which of them are missing. */
const RECONCILE_EVERY_MS = 60 * 60 * 1000;

type News = Pick<Note, 'inherits' | 'failure' | 'bodyHash' | 'nextAt'>;

interface QueueLookup extends Names {
  isOnQueue(token: Token): Promise<boolean>;
  readWhole(token: Token, length: number): Promise<Message | undefined>;
}

/** The messages on the queue and their counts. It tells the ledger of each change, and keeps the run's totals. */
export class MessageTracker {
  readonly #messages = new Map<Identity, TrackedMessage>();
  readonly #returns: ReturnMatcher;
  readonly #totals = { seen: 0, moved: 0, discarded: 0, inDoubt: 0, gone: 0 };
  /** The messages in doubt: this run's, and all that the ledger had when the pass began. */
  readonly #ownDoubts = new Set<Identity>();
  #doubts: ReturnType<Ledger['doubts']> = new Map();
  #isSweeping = false;
  /** Once true, a new message has arrived since this pass began, whatever time its header gives. */
  #hasSweptOnce = false;
  #notes: Note[] = [];
  #pass = 0;
  #passBeganAt = 0;
  #reconciledAt = -Infinity;
  #lastMoveAt: number | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly keepsCauses = false,
  ) {
    this.#returns = new ReturnMatcher(ledger);
  }

  /** After an outage or a reload, nothing is known of what a message waits for. */
  restart(): void {
    for (const tracked of this.#messages.values()) {
      // The time of its next attempt may change.
      if (tracked.line !== undefined && tracked.noted === 'latest') tracked.noted = 'earlier';
      tracked.line = tracked.way = undefined;
      // An outage came before the ledger heard of it. If its token has changed, it would be counted twice.
      if (tracked.noted === 'never' && this.#messages.delete(tracked.identity)) this.#totals.seen--;
    }
  }

  beginPass(): void {
    this.#pass++;
    this.#hasSweptOnce = false;
    this.#passBeganAt = this.clock.now();
    this.#doubts = this.ledger.doubts();
  }

  async beginSweep(): Promise<void> {
    // A sweep that an outage cut short goes on. Otherwise twins that it had not reached would be taken for returns.
    if (this.#isSweeping) return this.#returns.forget();
    this.#isSweeping = true;
    // Only the recorded time tells this sweep's moves from those of the last.
    while (this.clock.now() === this.#lastMoveAt) await this.clock.sleep(1);
    this.#returns.beginSweep(this.clock.now());
  }

  endSweep(): void {
    this.#hasSweptOnce = true;
    this.#isSweeping = false;
  }

  /** Corrects the record of a message in doubt that a browse has just found: one that had left would have a new token. */
  disprove(identity: Identity): Promise<void> | undefined {
    return this.#doubts.get(identity)?.(this.clock.now());
  }

  get hasDoubts(): boolean {
    return this.#doubts.size > 0;
  }

  find(identity: Identity): TrackedMessage | undefined {
    return this.#messages.get(identity);
  }

  get messages(): ReadonlyMap<Identity, TrackedMessage> {
    return this.#messages;
  }

  isMet({ pass }: TrackedMessage): boolean {
    return pass === this.#pass;
  }

  /** Marks a message as met in this pass. False if it had been already. */
  meet(tracked: TrackedMessage): boolean {
    const isFirstMeeting = tracked.pass !== this.#pass;
    tracked.pass = this.#pass;
    return isFirstMeeting;
  }

  /**
   * Starts to track a new message, with any counts that the ledger has for it.
   * Undefined if another handler has moved it since it was browsed.
   */
  async admit(ref: MessageRef, queue: QueueLookup): Promise<TrackedMessage | undefined> {
    const { identity, deadLetteredAt } = ref;
    // Another program may have moved a message that this pass has met, and this may be that message, back again.
    const isRecent = this.#hasSweptOnce || (deadLetteredAt ?? 0) > this.#passBeganAt - STAMP_RESOLUTION_MS;
    let secondLooks = isRecent ? MAX_SECOND_LOOKS : 0;
    // The ledger is about to be asked again, so it must be up to date.
    if (secondLooks > 0 && this.#returns.forgetIfFew(fingerprintOf(identity))) await this.writeNotes();
    const isOnQueue = async (other: Identity) =>
      (this.#messages.get(other)?.pass === this.#pass && secondLooks-- <= 0) || queue.isOnQueue(tokenOf(other));
    let hashing: Promise<BodyHash | undefined> | undefined;
    const bodyHash = () => (hashing ??= this.#hashOf(ref, queue));
    const past = await this.#returns.trace(ref, this.clock.now(), { names: queue, isOnQueue, bodyHash });
    const hasMoved = past?.identity === identity && past.movedAt !== undefined;
    if (hasMoved && !(await queue.isOnQueue(tokenOf(identity)))) return undefined;

    const tracked = new TrackedMessage(ref, this.#pass, this.keepsCauses);
    if (this.#ownDoubts.delete(identity)) this.#totals.inDoubt--;
    else this.#totals.seen++;
    if (past) {
      const attemptState = past.restedBefore ? withoutFailures(past.attemptState) : past.attemptState;
      const inherits = past.identity !== identity || hasMoved;
      this.#resume(tracked, inherits ? inherited(attemptState) : attemptState);
      if (inherits) {
        // A message that has only changed its token was seen, and reported, under the old one.
        tracked.rest = this.#messages.get(past.identity)?.rest;
        if (this.#messages.delete(past.identity)) this.#totals.seen--;
        this.#note(tracked, ref, { inherits: past.identity, bodyHash: await hashing });
      }
    } else if (hashing) {
      // It may never be got, and its history must not be joined to that of the others.
      this.#note(tracked, ref, { bodyHash: await hashing });
    }
    this.#messages.set(identity, tracked);
    return tracked;
  }

  async #hashOf(ref: MessageRef, queue: QueueLookup): Promise<BodyHash | undefined> {
    if (carriesHeader(ref) || ref.sealedFor !== undefined) return undefined;
    const message = await queue.readWhole(tokenOf(ref.identity), ref.length);
    return message && hashBody(message, this.ledger.bodyKey());
  }

  /** A recorded time in the future becomes now, in the record too, so that the next run does not start the wait again. */
  #resume(tracked: TrackedMessage, recorded: AttemptState): void {
    const { clock } = this;
    const lastAttemptAt = recorded.lastAttemptAt && Math.min(recorded.lastAttemptAt, clock.now());
    tracked.attempted({ ...recorded, lastAttemptAt }, elapsedAt(lastAttemptAt ?? 0, clock));
  }

  /** Notes that a message stays on the queue, unless the ledger knows all of that already. */
  stays(tracked: TrackedMessage, ref: MessageRef, rest: RestCause | undefined, news: News = {}): void {
    if (tracked.noted === 'latest' && tracked.rest === rest) return;
    tracked.rest = rest;
    this.#note(tracked, ref, news);
  }

  /** A message has left the queue. The ledger knows already, if dlqh took it. */
  depart({ identity }: TrackedMessage, how: WayOut, { attempt, attemptState }: Partial<StepOutcome> = {}): void {
    this.#messages.delete(identity);
    this.#totals[how]++;
    if (how === 'inDoubt') this.#ownDoubts.add(identity);
    if (how !== 'moved' || !attempt || !attemptState) return;
    // Its counts are kept in case it comes back.
    this.#lastMoveAt = attempt.at;
    const { step, at: movedAt, reached, bodyHash } = attempt;
    const trail = { boundFor: destinationOf(step.ref), putTo: step.delivery?.target, reached };
    this.#returns.moved({ identity, attemptState, deadLetteredAt: step.ref.deadLetteredAt, trail, bodyHash, movedAt });
  }

  /** How many messages this run has moved or discarded, or may have. */
  get removed(): number {
    return this.#totals.moved + this.#totals.discarded + this.#totals.inDoubt;
  }

  async writeNotes(): Promise<void> {
    const notes = this.#notes;
    this.#notes = [];
    if (notes.length > 0) await this.ledger.note(notes);
    this.#returns.claimsAreNoted();
  }

  /** After a pass has reached the tail: drops the messages that it did not meet. `sawAll` is false under a selection. */
  async dropMissing(sawAll: boolean): Promise<void> {
    const missing = new Set<Identity>();
    for (const tracked of this.#messages.values()) {
      if (tracked.pass === this.#pass || tracked.line === SUBMITTED) continue;
      missing.add(tracked.identity);
      this.depart(tracked, 'gone');
    }
    if (missing.size === 0 && this.clock.elapsed() < this.#reconciledAt + RECONCILE_EVERY_MS) return;
    this.#reconciledAt = this.clock.elapsed();
    // A message that has only changed its token must not be recorded as missing.
    await this.writeNotes();
    const isMissing = (identity: Identity) => (sawAll ? !this.#messages.has(identity) : missing.has(identity));
    await this.ledger.noteMissing(isMissing, { beganAt: this.#passBeganAt, endedAt: this.clock.now() });
  }

  census(): Census {
    return takeCensus(this.#messages.values());
  }

  totals(): Totals {
    return { ...this.#totals, left: this.#messages.size, resting: this.census().resting };
  }

  #note(tracked: TrackedMessage, ref: MessageRef, { inherits, failure, bodyHash, nextAt }: News): void {
    const { attemptState, rest } = tracked;
    tracked.noted = 'latest';
    this.#notes.push({ ref, at: this.clock.now(), attemptState, rest, inherits, failure, bodyHash, nextAt });
  }
}
