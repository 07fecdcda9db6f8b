import { reliesOnOrigin } from '../../mq/origins.js';
import type { Rule, Table } from '../../rules/compile/table.js';
import {
  type AttemptState,
  MIN_PASS_SPACING_MS,
  afterFailure,
  decide,
  highest,
  latestRule,
  waitAfter,
} from '../../rules/match/attempts.js';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import type { Clock } from '../model/clock.js';
import type { Observer, RestCause } from '../model/events.js';
import { fingerprintOf } from '../model/identity.js';
import type { Ledger, Note } from '../model/ledger.js';
import type { StepOutcome } from '../model/outcome.js';
import { type Attempt, type Delivery, type Job, type Step, type TargetKey, isInWindow, keyOf } from '../model/step.js';
import type { Way } from '../model/way.js';
import type { MessageTracker } from '../tracking/message-tracker.js';
import { Pool } from '../tracking/pool.js';
import { SUBMITTED, type TrackedMessage } from '../tracking/tracked-message.js';
import { type Candidate, type Member, candidateOf, positionOf, routeText } from './candidate.js';
import { DISCARDS, type Lines } from './lines.js';
import type { Schedule } from './schedule.js';

/** The time of day can be set, so a window is looked at this often, whenever it is to change. */
const WINDOW_LOOK_MS = 60_000;

/** Time alone, or an administrator, does not end a rest for one of these. The others are looked at in every pass. */
// prettier-ignore
const LASTING: readonly RestCause[] = [
  'no-header', 'restored', 'no-rule', 'ignored', 'used-up', 'keeps-returning', 'untried', 'undecided', 'mixed-group',
  'outside-window',
];

export interface TurnOptions {
  readonly table: Table;
  readonly schedule: Schedule;
  readonly ledger: Pick<Ledger, 'wasRestored'>;
  readonly clock: Clock;
  readonly observer: Observer;
  /** No message gets a second attempt. */
  readonly once: boolean;
}

/** What a rule will do with a message or a group, and when. */
export interface Turn {
  readonly candidate: Candidate;
  readonly rule: Rule;
  readonly attempt: number;
  readonly attemptState: AttemptState;
  readonly delivery: Delivery | undefined;
  readonly line: TargetKey;
  /** By the clock's `elapsed`. */
  readonly dueAt: number;
  /** Whether the rule's window is open. */
  readonly isOpen: boolean;
  /** This target turned away its latest attempt, so later messages wait behind it. */
  readonly isRefused: boolean;
}

/** Gives a message, or a group, to the rule whose turn it is, and counts what comes of that. */
export class Turns {
  readonly #ways = new Pool<Way>();
  readonly #shared = new WeakSet<Way>();
  readonly #groups = new WeakMap<TrackedMessage, Candidate>();

  constructor(
    private readonly queueManager: string,
    private readonly dispatcher: Dispatcher,
    private readonly tracker: MessageTracker,
    private readonly lines: Lines,
    private readonly options: TurnOptions,
  ) {}

  /** A message that has a line, with its group if it has one. */
  recall(tracked: TrackedMessage): Candidate | undefined {
    return this.#groups.get(tracked) ?? (tracked.way && candidateOf(tracked, tracked.way));
  }

  /** Every target that a group may be for, given its first member: the others may have got further along the route. */
  targetsOf({ members, way, obstacle }: Candidate): TargetKey[] | undefined {
    const decision = decide(way.route, stateOf(members));
    if (obstacle || decision.kind === 'rest') return undefined;
    if (decision.rule.window?.isOpen(this.options.clock.now()) === false) return undefined;
    return way.deliveries.slice(way.route.indexOf(decision.rule)).flatMap((one) => (one ? keyOf(one.target) : []));
  }

  /** Undefined if it rests. Without a least wait, a message would spin under RETRYINT(0). */
  next(candidate: Candidate, minWaitMs = MIN_PASS_SPACING_MS, failure?: Attempt): Turn | undefined {
    const { table, ledger, clock } = this.options;
    const { members, way, obstacle } = candidate;
    if (obstacle) return this.rest(members, obstacle);
    const attemptState = stateOf(members);
    const decision = decide(way.route, attemptState);
    if (decision.kind === 'rest') return this.rest(members, decision.cause, failure);
    const { rule } = decision;
    const delivery = way.deliveries[way.route.indexOf(rule)];
    if (!delivery && members.some(({ ref }) => ledger.wasRestored(fingerprintOf(ref.identity))))
      return this.rest(members, 'restored', failure);
    let dueAt = -Infinity;
    for (const { tracked } of members) {
      if (tracked.attemptedAt === undefined) continue;
      dueAt = Math.max(dueAt, tracked.attemptedAt + Math.max(minWaitMs, waitAfter(table, tracked.attemptState)));
    }
    const line = delivery ? keyOf(delivery.target) : DISCARDS;
    const attempt = decision.kind === 'put' ? decision.attempt : 1;
    const [isOpen, isRefused] = [rule.window?.isOpen(clock.now()) ?? true, attemptState.refusedBy === line];
    return { candidate, rule, attempt, attemptState, delivery, line, dueAt, isOpen, isRefused };
  }

  /** Whether it waits under EVERY or BACKOFF. */
  hasSchedule({ attemptState }: Turn): boolean {
    const { everyMs, backoffMs } = latestRule(this.options.table, attemptState) ?? {};
    return (everyMs ?? backoffMs) !== undefined;
  }

  /** The steps of a turn that has come. Undefined if it rests instead. */
  jobOf({ candidate, rule, attempt, attemptState, delivery }: Turn, isEarly = false): Job | undefined {
    const { members, way } = candidate;
    const { other } = way;
    if (other && reliesOnOrigin(delivery?.target, { queue: way.kind.destQ ?? '', queueManager: this.queueManager })) {
      this.options.observer.report({ type: 'other-origin', other });
      return this.rest(members, 'other-origin');
    }
    this.#enter(candidate, SUBMITTED, way);
    const action = 'queue' in rule.action ? rule.action.kind : 'DISCARD';
    const ruling = { rule, attempt, attemptState, isEarly, isOutdated: candidate.isOutdated };
    return members.map(({ ref }): Step => ({ ref, action, delivery, ruling })) as [Step, ...Step[]];
  }

  /** Puts it in its target's line. */
  wait(turn: Turn, failure?: Attempt): void {
    const { table, clock } = this.options;
    const { candidate, rule, delivery, dueAt, isOpen, isRefused } = turn;
    const [now, time] = [clock.elapsed(), clock.now()];
    const target = this.dispatcher.targets.get(turn.line);
    const isAheadOfRound =
      candidate.members[0]?.tracked.line === turn.line && positionOf(candidate) > (target.roundAt ?? Infinity);
    if (isOpen && delivery && (isRefused || dueAt <= now) && !isAheadOfRound) target.waitBehind(positionOf(candidate));
    const lookAt = rule.window ? now + Math.min(WINDOW_LOOK_MS, rule.window.nextChange(time) - time) : Infinity;
    const pauseMs = Math.min(table.control.retryIntervalMs, rule.everyMs ?? Infinity);
    const restsUntil = target.trouble && target.trouble !== 'refusing' ? target.troubleAt + pauseMs : undefined;
    const line = this.lines.wake(turn.line, Math.min(isOpen ? dueAt : Infinity, lookAt), isOpen, restsUntil);
    this.#enter(candidate, line, this.#share(candidate));
    const waitMs = Math.max(MIN_PASS_SPACING_MS, waitAfter(table, turn.attemptState));
    const dueTime = Math.max(time, (turn.attemptState.lastAttemptAt ?? -Infinity) + waitMs);
    const nextAt = rule.window?.isOpen(dueTime) === false ? rule.window.nextChange(dueTime) : dueTime;
    this.#stay(candidate.members, isOpen ? undefined : 'outside-window', { failure, nextAt });
  }

  rest(members: readonly Member[], cause: RestCause, failure?: Attempt): undefined {
    for (const { tracked } of members) {
      tracked.line = tracked.way = undefined;
      this.#groups.delete(tracked);
    }
    this.#stay(members, cause, { failure });
  }

  apply(outcome: StepOutcome): void {
    const { schedule, clock, once } = this.options;
    const { result, step, attempt } = outcome;
    const { ref, ruling, delivery } = step;
    const tracked = this.tracker.find(ref.identity);
    if (!tracked?.way || !ruling) return;
    if (typeof result === 'string') {
      if (result === 'moved' || result === 'discarded') schedule.worked();
      return this.tracker.depart(tracked, result, outcome);
    }
    const { cause, scope, wasTried } = result;
    const alone = candidateOf(tracked, tracked.way, ref);
    const usesAttempt = result.usesAttempt && (cause !== 'behind' || isInWindow(step, clock.now()));
    const group = this.#groups.get(tracked);
    // A member may commit behind the cursor, so each try of an incomplete group needs a pass of its own.
    if (group && (group.isOutdated ?? cause === 'part-gone')) group.until = -Infinity;
    if (usesAttempt) {
      const putFailed = cause === 'behind' ? ruling.attemptState.putFailed : wasTried;
      const refusedBy = delivery && scope !== 'message' ? keyOf(delivery.target) : undefined;
      const attemptState = afterFailure(ruling.attemptState, ruling.rule, clock.now(), { putFailed, refusedBy });
      // A run of one pass makes no second attempt, so there the wait never ends.
      tracked.attempted(attemptState, once ? Number.MAX_SAFE_INTEGER : clock.elapsed());
      schedule.worked();
    } else if (typeof cause !== 'string') {
      // An early try has shown a fault of its own, so it holds up no other.
      tracked.attempted({ ...tracked.attemptState, refusedBy: undefined }, tracked.attemptedAt);
    } else if (cause !== 'behind' && cause !== 'outside-window' && cause !== 'part-gone') {
      return this.rest(alone.members, cause);
    }
    // After an attempt each member has its group's counts. Otherwise the first member's outcome stands for them all.
    const whole = usesAttempt ? undefined : group;
    if (whole && tracked.line !== SUBMITTED) return;
    const turn = this.next(whole ?? alone, undefined, attempt);
    if (turn) this.wait(turn, attempt);
  }

  #enter(candidate: Candidate, line: TrackedMessage['line'], way: Way): void {
    for (const { tracked } of candidate.members) {
      tracked.line = line;
      tracked.way = way;
      if (candidate.groupKey !== undefined) this.#groups.set(tracked, candidate);
    }
  }

  #share({ way }: Candidate): Way {
    if (this.#shared.has(way) || way.kind.groupId !== undefined) return way;
    const shared = this.#ways.share(routeText(way) + JSON.stringify([way.other?.uri, way.untilAge, way.kind]), way);
    this.#shared.add(shared);
    return shared;
  }

  #stay(members: readonly Member[], rest: RestCause | undefined, news: Pick<Note, 'failure' | 'nextAt'>): void {
    if (rest && !LASTING.includes(rest)) this.options.schedule.mustLook();
    for (const { tracked, ref } of members) {
      if (rest && rest !== tracked.rest) this.options.observer.report({ type: 'rest', ref, cause: rest });
      this.tracker.stays(tracked, ref, rest, news);
    }
  }
}

const stateOf = (members: readonly Member[]) => members.map(({ tracked }) => tracked.attemptState).reduce(highest);
