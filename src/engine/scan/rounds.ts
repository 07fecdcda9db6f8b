import type { Dispatcher } from '../dispatch/dispatcher.js';
import type { TargetState } from '../dispatch/targets.js';
import type { Clock } from '../model/clock.js';
import type { TargetKey } from '../model/step.js';
import type { MessageTracker } from '../tracking/message-tracker.js';
import type { TrackedMessage } from '../tracking/tracked-message.js';
import { type Candidate, positionOf } from './candidate.js';
import type { Lines } from './lines.js';
import type { Schedule } from './schedule.js';
import type { Turn, Turns } from './turns.js';

/** The messages of one round are due a moment apart, as their attempts were made. It waits this long for them. */
const MAX_PAUSE_MS = 1000;

/** How many jobs a round gives before the next target has its turn, and how many may wait for room in a target. */
const JOBS_A_TURN = 100;
const MAX_IN_LANE = 1000;

/** To begin rounds, every tracked message is read. So the more there are, the more rounds are begun together. */
const MESSAGES_A_MS = 100;
const MAX_BEGIN_SPACING_MS = 500;

export interface DueTurn {
  readonly turn: Turn;
  readonly isEarly: boolean;
}

interface Round {
  readonly target: TargetState;
  /** It gives each turn that has come, or the time until which it pauses. Undefined once it has given them all. */
  turns: Generator<DueTurn | number> | undefined;
  resumesAt: number;
}

interface RoundOptions {
  readonly clock: Clock;
  readonly schedule: Schedule;
  readonly once: boolean;
}

/** Retries without a pass. A round goes through one target's line in order, and the targets take turns. */
export class Rounds {
  readonly #active = new Map<TargetKey, Round>();
  #beginsAt = -Infinity;

  /** `isGathering` says whether more members of a group are being found. */
  constructor(
    private readonly lines: Lines,
    private readonly turns: Turns,
    private readonly dispatcher: Dispatcher,
    private readonly tracker: MessageTracker,
    private readonly isGathering: (groupKey: string) => boolean,
    private readonly options: RoundOptions,
  ) {}

  get isActive(): boolean {
    return this.#active.size > 0;
  }

  /** How long until a round can begin or go on. */
  get dueInMs(): number {
    const beginsInMs = Math.max(this.lines.nextAt, this.#beginsAt) - this.options.clock.elapsed();
    return Math.max(0, Math.min(beginsInMs, this.resumesInMs));
  }

  /** How long until a round that has begun can go on. */
  get resumesInMs(): number {
    let at = Infinity;
    for (const round of this.#active.values()) if (!isWaitingForRoom(round)) at = Math.min(at, round.resumesAt);
    return Math.max(0, at - this.options.clock.elapsed());
  }

  /** Begins a round for each line that is due. The dispatcher must have no fresh jobs. */
  begin(): void {
    const now = this.options.clock.elapsed();
    if (now < Math.max(this.lines.nextAt, this.#beginsAt)) return;
    const mayBegin = (key: TargetKey) => {
      const target = this.dispatcher.targets.get(key);
      return !this.#active.has(key) && target.mayBeginRound && !(this.options.once && target.trouble);
    };
    const due = new Map<unknown, TrackedMessage[]>(this.lines.takeDue(now, mayBegin).map((key) => [key, []]));
    if (due.size === 0) return;
    for (const tracked of this.tracker.messages.values()) due.get(tracked.line)?.push(tracked);
    this.#beginsAt = now + Math.min(MAX_BEGIN_SPACING_MS, Math.floor(this.tracker.messages.size / MESSAGES_A_MS));
    for (const [key, waiting] of due as Map<TargetKey, TrackedMessage[]>) {
      const target = this.dispatcher.targets.get(key);
      target.beginRound(now);
      this.lines.space(key, now, waiting.length);
      waiting.sort((a, b) => a.position - b.position);
      this.#active.set(key, { target, turns: this.#round(key, target, waiting), resumesAt: now });
    }
  }

  /** A few turns from each round. */
  *due(): Generator<DueTurn> {
    for (const round of this.#active.values()) {
      if (round.resumesAt > this.options.clock.elapsed() || isWaitingForRoom(round)) continue;
      for (let jobs = 0; round.turns && jobs < JOBS_A_TURN; jobs++) {
        const next = round.turns.next();
        if (next.done) {
          [round.turns, round.target.roundAt] = [undefined, Infinity];
        } else if (typeof next.value === 'number') {
          round.resumesAt = next.value;
          break;
        } else {
          yield next.value;
        }
      }
    }
  }

  /** Ends the rounds whose jobs have their outcomes, or only wait for room. The dispatcher must have no fresh jobs. */
  end(): void {
    for (const [key, round] of this.#active) {
      if (round.turns || isWaitingForRoom(round)) continue;
      this.#active.delete(key);
      this.dispatcher.endRound(round.target);
      this.lines.dropIfEmpty(key);
    }
  }

  *#round(key: TargetKey, target: TargetState, waiting: readonly TrackedMessage[]): Generator<DueTurn | number> {
    const { clock, schedule } = this.options;
    const pausesUntil = clock.elapsed() + MAX_PAUSE_MS;
    /** Once a message has been passed over, none that falls due later may go. */
    let horizon: number | undefined;
    let [hasGiven, isEarly] = [false, false];
    for (const [index, tracked] of waiting.entries()) {
      target.roundAt = tracked.position;
      let turn = this.#turnOf(tracked, key);
      const mayPause = hasGiven && horizon === undefined;
      while (mayPause && turn?.isOpen && turn.dueAt > clock.elapsed() && turn.dueAt <= pausesUntil) {
        yield turn.dueAt;
        turn = this.#turnOf(tracked, key);
      }
      if (!turn) continue;
      const now = clock.elapsed();
      const isDue = turn.dueAt <= (turn.isRefused ? now : (horizon ?? now));
      if (!turn.isOpen || (!isDue && (!turn.isRefused || (isEarly && target.trouble)))) {
        if (turn.isOpen) horizon ??= now;
        this.turns.wait(turn);
        continue;
      }
      if (!isDue) {
        const hasComeBack = turn.attemptState.counts.some(({ delivered }) => delivered > 0);
        const mayLead = !isEarly && !hasComeBack && this.turns.hasSchedule(turn);
        const wantedAt = mayLead ? this.#firstDueAt(waiting.slice(index + 1), key, now) : Infinity;
        isEarly ||= wantedAt <= now;
        if (!isEarly || hasComeBack) {
          this.lines.wake(key, wantedAt, true);
          return this.turns.wait(turn);
        }
      }
      const isStale = this.#isStale(turn.candidate);
      if (isStale) schedule.wantPass();
      if (isStale || this.dispatcher.isBehindGroup(target, positionOf(turn.candidate))) {
        this.lines.wake(key, now, true);
        target.waitBehind(tracked.position);
        return;
      }
      hasGiven = true;
      yield { turn, isEarly: !isDue };
    }
  }

  /** Undefined if it has left this line, or is a member of a group whose turn is asked of its first. */
  #turnOf(tracked: TrackedMessage, key: TargetKey): Turn | undefined {
    if (tracked.line !== key || this.tracker.find(tracked.identity) !== tracked) return undefined;
    const candidate = this.turns.recall(tracked);
    const isLeft = (member: TrackedMessage) => member.line !== key || this.tracker.find(member.identity) !== member;
    if (candidate?.members.find((member) => !isLeft(member.tracked))?.tracked !== tracked) return undefined;
    if (candidate.members.every((member) => !isLeft(member.tracked))) return this.turns.next(candidate);
    const members = candidate.members.filter((member) => !isLeft(member.tracked));
    return this.turns.next({ ...candidate, members, until: -Infinity });
  }

  /** It looks no further than the first that is due now. */
  #firstDueAt(waiting: readonly TrackedMessage[], key: TargetKey, now: number): number {
    let first = Infinity;
    for (const tracked of waiting) {
      const turn = this.#turnOf(tracked, key);
      if (!turn) continue;
      if (turn.isOpen) first = Math.min(first, turn.dueAt);
      else this.turns.wait(turn);
      if (first <= now) break;
    }
    return first;
  }

  /** Its route may have changed with its age, or its group may have other members by now. */
  #isStale({ until, groupKey, isOutdated }: Candidate): boolean {
    if (isOutdated?.()) return true;
    return until <= this.options.clock.now() || (groupKey !== undefined && this.isGathering(groupKey));
  }
}

const isWaitingForRoom = ({ turns, target: { lane, trouble } }: Round): boolean =>
  lane !== undefined && (turns ? lane.length >= MAX_IN_LANE : trouble !== undefined);
