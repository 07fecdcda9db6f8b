import type { BrowsedMessage } from '../../mq/cursor.js';
import type { QueueSession } from '../commit/session.js';
import type { DispatchGoal, Dispatcher } from '../dispatch/dispatcher.js';
import { type Identity, identify } from '../model/identity.js';
import type { Job } from '../model/step.js';
import type { MessageTracker } from '../tracking/message-tracker.js';
import { type Candidate, isInLine, positionOf } from './candidate.js';
import { type DepthGauge, countFrom } from './depth.js';
import type { DiscardLimiter } from './discard-limiter.js';
import { type FindOptions, Finder } from './finder.js';
import { Lines } from './lines.js';
import type { ReadAhead } from './read-ahead.js';
import { Rounds } from './rounds.js';
import { type Turn, Turns } from './turns.js';

/** The most messages, and the longest time, between two checkpoints. */
const CHECKPOINT_EVERY = 1000;
const CHECKPOINT_EVERY_MS = 1000;

/** A second connection is opened when at least this many messages lie ahead. */
const MIN_WORTH_A_CONNECTION = 50;

/** How long retries may keep the cursor waiting. */
const RETRY_SLICE_MS = 250;

interface ScanOptions extends FindOptions {
  readonly discardLimiter: DiscardLimiter | undefined;
  readonly depth: DepthGauge;
}

/** Browses the queue on one connection, and gives the dispatcher what it finds, and between times what falls due. */
export class Scanner {
  readonly #lines = new Lines();
  readonly #turns: Turns;
  readonly #rounds: Rounds;
  readonly #finder: Finder;
  #checkpointAt = 0;
  /** The messages behind the cursor that are still on the queue. */
  #behind = 0;
  /** Those that have left by their tokens before this pass met them. A cursor that runs ahead may have them still. */
  readonly #leftAhead = new Set<Identity>();
  #isInPass = false;
  #isFirstPass = true;
  #hasReachedTail = false;
  /** Since it was last caught up: how many messages it has found, and how many it will have if that is known. */
  #found = 0;
  #expected: number | undefined;
  /** The message that the cursor is on, if the last sweep ended short of it. */
  #beyondBound: BrowsedMessage | undefined;

  constructor(
    private readonly session: QueueSession,
    private readonly cursor: ReadAhead,
    private readonly dispatcher: Dispatcher,
    private readonly tracker: MessageTracker,
    private readonly options: ScanOptions,
  ) {
    this.#turns = new Turns(session.connection.queueManager, dispatcher, tracker, this.#lines, options);
    this.#finder = new Finder(session, cursor, dispatcher, tracker, this.#turns, options);
    this.#rounds = new Rounds(
      this.#lines,
      this.#turns,
      dispatcher,
      tracker,
      (key) => this.#finder.groups.has(key),
      options,
    );
    tracker.restart();
    dispatcher.targets.restart(options.clock.elapsed());
  }

  /** Whether a message has an attempt to come, other than when a window opens. */
  get isAnyWaiting(): boolean {
    return this.#lines.isAnyWaiting || this.#isBusy || !this.#finder.groups.isEmpty;
  }

  /** How long until a message may be due, or a target have room. */
  get workInMs(): number {
    return Math.min(this.#rounds.dueInMs, this.dispatcher.roomInMs);
  }

  get #isBusy(): boolean {
    return this.#rounds.isActive || this.dispatcher.unsettled > 0;
  }

  /** From the head of the queue to its tail, or through as many messages as it holds now. */
  async pass(): Promise<void> {
    const { schedule, depth, clock, observer, once } = this.options;
    await this.cursor.rewind();
    const beganAt = (this.#checkpointAt = clock.elapsed());
    observer.report({ type: 'pass-began' });
    this.#renew();
    for (const group of this.#finder.beginPass()) await this.#submit(group);
    schedule.beginPass(beganAt);
    this.tracker.beginPass();
    [this.#behind, this.#isInPass, this.#hasReachedTail] = [0, true, false];
    const bound = await depth.read();
    await this.#sweep(await this.cursor.next(), bound, 'pass');
    this.#isInPass = this.#isFirstPass = false;
    this.#lines.wakeAll();
    if (once) await this.#finish();
    await this.#checkpoint('at-end');
    this.dispatcher.endPass();
    schedule.endPass(clock.elapsed());
    observer.report({ type: 'pass-ended', tookMs: clock.elapsed() - beganAt });
  }

  /** Skips a pass if it could find nothing new. False if it has to be made. */
  async skipPass(): Promise<boolean> {
    const { selects, schedule, depth, clock, observer } = this.options;
    if (selects || !this.#hasReachedTail || !this.#finder.groups.isEmpty || clock.now() >= this.#finder.turnsAt)
      return false;
    if ((await depth.read()) !== this.tracker.messages.size) return false;
    await this.cursor.renew();
    this.#renew();
    this.dispatcher.endPass();
    schedule.skipPass(clock.elapsed());
    observer.report({ type: 'pass-ended', tookMs: 0 });
    return true;
  }

  /** Waits for a message past the cursor, and handles those that are there, are due or have room. False if idle. */
  async arrivals(waitMs: number): Promise<boolean> {
    await this.options.depth.refresh(false);
    const first = this.#beyondBound ?? (await this.cursor.next(waitMs));
    if (!first && !this.#isBusy && this.#rounds.dueInMs > 0) return false;
    // Waiting was no work, so it brings on no checkpoint that would hold up the arrival.
    this.#checkpointAt = this.options.clock.elapsed();
    await (first ? this.#sweep(first, undefined, 'arrivals') : this.#dispatch('fresh'));
    await this.#retry();
    await this.#checkpoint('at-end');
    return true;
  }

  #renew(): void {
    const { discardLimiter, clock } = this.options;
    discardLimiter?.beginPass();
    this.dispatcher.beginPass();
    // Jobs that wait behind a group hold on to their target's record, and a second record would have a second lane.
    this.dispatcher.targets.forgetIdle(
      clock.elapsed(),
      (key, target) => this.#lines.has(key) || this.dispatcher.isBehindGroup(target, Infinity),
    );
  }

  /** Ends a run of one pass: one round for each target that has not refused, and every lane to its end. */
  async #finish(): Promise<void> {
    const { clock, stop } = this.options;
    await this.#dispatch('all');
    this.#rounds.begin();
    while (this.#isBusy && !this.dispatcher.isFinished) {
      await clock.sleep(Math.min(this.#rounds.resumesInMs, RETRY_SLICE_MS), stop);
      await this.#feed();
      await this.#dispatch('all');
    }
  }

  /** Gives the messages that are due their attempts, for a short while. */
  async #retry(): Promise<void> {
    const { clock } = this.options;
    const endsAt = clock.elapsed() + RETRY_SLICE_MS;
    this.#rounds.begin();
    while ((await this.#feed()) && clock.elapsed() < endsAt);
  }

  /** False if no round had a job to give. */
  async #feed(): Promise<boolean> {
    let hasFed = false;
    for (const { turn, isEarly } of this.#rounds.due()) {
      if (this.dispatcher.isFinished) return false;
      hasFed = true;
      const job = await this.#jobOf(turn, isEarly);
      if (!job) continue;
      this.#found += job.length;
      if (this.#expected !== undefined) this.#expected += job.length;
      this.dispatcher.resubmit(job, positionOf(turn.candidate));
      if (this.dispatcher.isBatchReady) await this.#dispatch('ready');
    }
    if (hasFed) await this.#dispatch('fresh');
    this.#rounds.end();
    return hasFed;
  }

  /** Handles `first` and the messages after it, to the tail or until `bound` of them have been found. */
  async #sweep(first: BrowsedMessage | undefined, bound: number | undefined, kind: 'pass' | 'arrivals') {
    const { clock, stop, once } = this.options;
    let message = first;
    this.#expected = bound === undefined ? undefined : this.#found + Math.max(1, bound);
    await this.tracker.beginSweep();
    while (message && this.#found < (this.#expected ?? Infinity) && !this.dispatcher.isFinished) {
      const candidate = await this.#find(message);
      if (candidate) await this.#submit(candidate, message);
      if (this.dispatcher.isBatchReady) {
        // From the first commit on, messages can come back. Without a bound they would be met again as twins.
        this.#expected ??= await this.#expectedAt(message);
        if (this.#expected - this.#found >= MIN_WORTH_A_CONNECTION) await this.cursor.runAheadOf(message.token);
        await this.#dispatch('ready');
      }
      if (this.#found % CHECKPOINT_EVERY === 0 || clock.elapsed() - this.#checkpointAt >= CHECKPOINT_EVERY_MS) {
        if (!once && this.#rounds.dueInMs === 0) {
          this.#expected ??= await this.#expectedAt(message);
          await this.#dispatch('fresh');
          await this.#retry();
        }
        await this.#checkpoint('midway');
      }
      message = await this.cursor.next();
    }
    this.#beyondBound = message;
    this.#expected = this.#found;
    if (kind === 'pass' && !this.dispatcher.isFinished)
      for (const group of await this.#finder.endPass(message)) await this.#submit(group);
    await this.#dispatch('fresh');
    if (stop.aborted) return;
    this.tracker.endSweep();
    if (message || this.#hasReachedTail) return;
    this.#hasReachedTail = true;
    this.#leftAhead.clear();
    if (kind === 'arrivals') this.#lines.wakeAll();
    await this.tracker.dropMissing(!this.options.selects);
  }

  /** How many messages will have been found at the tail, with the cursor on `message`. */
  async #expectedAt({ token }: BrowsedMessage): Promise<number> {
    const depth = await this.options.depth.read();
    const ahead = depth === undefined ? (await countFrom(token, this.session, this.options)) - 1 : depth - this.#behind;
    return this.#found + Math.max(0, ahead);
  }

  /** Gives the ledger, the observer and the event loop their turn. */
  async #checkpoint(where: 'midway' | 'at-end'): Promise<void> {
    const { depth, clock, observer } = this.options;
    await this.tracker.writeNotes();
    if (where === 'midway') {
      this.#reportProgress();
    } else if (!this.#isBusy) {
      this.#found = 0;
      observer.report({ type: 'caught-up' });
    }
    this.#checkpointAt = clock.elapsed();
    await depth.refresh(true);
    await observer.ready();
    await clock.yield();
  }

  #reportProgress(): void {
    const done = this.#found - this.dispatcher.unsettled;
    this.options.observer.report({ type: 'progress', done, total: this.#expected });
  }

  async #find(message: BrowsedMessage): Promise<Candidate | undefined> {
    const identity = identify(message, message.token);
    if (this.#leftAhead.size > 0 && this.#leftAhead.delete(identity)) return undefined;
    this.#found++;
    this.#behind++;
    return this.#finder.find(message, identity);
  }

  /** What is in a line goes from there, in its order. `at` is the message that the cursor is on. */
  async #submit(candidate: Candidate, at?: BrowsedMessage): Promise<void> {
    const { members, place, until } = candidate;
    const position = members.reduce((first, { tracked }) => Math.min(first, tracked.position), Infinity);
    for (const { tracked } of members) tracked.position = position;
    const mayGo = !isInLine(candidate) && until > -Infinity;
    const turn = this.#turns.next(candidate, mayGo && this.#isFirstPass ? 0 : undefined);
    const goes = turn && mayGo && turn.isOpen && turn.dueAt <= this.options.clock.elapsed();
    if (turn && !goes) this.#turns.wait(turn);
    const job = goes ? await this.#jobOf(turn, false, at) : undefined;
    if (job) this.dispatcher.submit(job, position, place);
    else if (place) this.dispatcher.release(place);
  }

  async #jobOf(turn: Turn, isEarly: boolean, at?: BrowsedMessage): Promise<Job | undefined> {
    const { discardLimiter } = this.options;
    const job = this.#turns.jobOf(turn, isEarly);
    if (!job || turn.delivery || !discardLimiter) return job;
    // Earlier discards are waited for, so that a message that can never be got does not use up the limit.
    if (discardLimiter.dependsOnOutcomes(job.length)) {
      if (at) this.#expected ??= await this.#expectedAt(at);
      await this.#dispatch('fresh');
    }
    return discardLimiter.reserve(job.length) ? job : this.#turns.rest(turn.candidate.members, 'discard-limit');
  }

  async #dispatch(goal: DispatchGoal): Promise<void> {
    for await (const outcomes of this.dispatcher.dispatch(goal)) {
      for (const outcome of outcomes) {
        const { step, result } = outcome;
        if (!step.delivery) this.options.discardLimiter?.settle(result === 'discarded' || result === 'inDoubt');
        if (typeof result === 'string') this.#left(step.ref.identity);
        this.#turns.apply(outcome);
      }
      await this.tracker.writeNotes();
      this.#reportProgress();
    }
  }

  /** Keeps count of what lies behind the cursor, and of what the pass can still find ahead of it. */
  #left(identity: Identity): void {
    const tracked = this.tracker.find(identity);
    if (!tracked || this.tracker.isMet(tracked)) {
      this.#behind--;
      return;
    }
    this.#leftAhead.add(identity);
    if (this.#isInPass && this.#expected !== undefined) this.#expected = Math.max(this.#found, this.#expected - 1);
  }
}
