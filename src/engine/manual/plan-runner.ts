import type { Connection } from '../../mq/connection.js';
import { openSession } from '../commit/session.js';
import { Dispatcher, type DispatchGoal, type WorkOptions } from '../dispatch/dispatcher.js';
import type { RestCause, Totals } from '../model/events.js';
import type { MessageRef } from '../model/identity.js';
import type { Note } from '../model/ledger.js';
import type { StepOutcome } from '../model/outcome.js';
import { type Job, type Step, jobsOf } from '../model/step.js';

/** Jobs whose steps carry their own messages, and are read no faster than they are made. */
export interface StepStream extends AsyncIterable<Job> {
  /** In steps. */
  readonly length: number;
}

/** What a command has chosen to do, and the messages that it selected but can do nothing with. */
export interface Worklist {
  /** A stream ends at the first step that is not taken, so the steps that were made are always its first ones. */
  readonly steps: readonly Step[] | StepStream;
  readonly staying: readonly { readonly ref: MessageRef; readonly cause: RestCause }[];
}

/** Carries out a command: one try for each message, at once, and none behind a target that has refused. */
export class PlanRunner {
  /** The first step that was not taken, and whether its own message was the cause. */
  refused: { readonly step: Step; readonly isOwnFault: boolean } | undefined;
  readonly #counts = { moved: 0, discarded: 0, inDoubt: 0, gone: 0 };
  readonly #resting = new Map<RestCause, number>();
  #notes: Note[] = [];
  #stayed = 0;
  #outcomes = 0;

  constructor(
    private readonly plan: Worklist,
    private readonly options: WorkOptions,
  ) {}

  async run(connection: Connection, queue: string): Promise<void> {
    const { steps, staying } = this.plan;
    const isStream = Symbol.asyncIterator in steps;
    for (const { ref, cause } of staying) this.#rests({ ref, delivery: undefined }, cause);
    const gets = !isStream && steps.some(({ source }) => !source);
    const session = await openSession(connection, queue, { audit: this.options.audit, gets });
    const dispatcher = new Dispatcher(session, this.options);
    const grouping = { queueManager: connection.queueManager, splitsGroups: this.options.splitGroups ?? false };
    try {
      for await (const job of isStream ? steps : jobsOf(steps, grouping)) {
        dispatcher.submit(job);
        // Steps that hold their data are not left to wait for room while more are read.
        if (dispatcher.isBatchReady) await this.#dispatch(dispatcher, isStream ? 'all' : 'ready');
        if (dispatcher.isFinished || this.#hasStreamEnded) return;
      }
      await this.#dispatch(dispatcher, 'all');
    } finally {
      await this.#writeNotes();
    }
  }

  /** Whether every selected message was dealt with, except those past the limit. */
  get isComplete(): boolean {
    const { left, gone, moved, discarded } = this.totals();
    return this.#stayed + gone === 0 && (left === 0 || moved + discarded === this.options.limit);
  }

  totals(): Totals {
    const { moved, discarded, inDoubt, gone } = this.#counts;
    const seen = this.plan.steps.length + this.plan.staying.length;
    return { ...this.#counts, seen, left: seen - moved - discarded - inDoubt - gone, resting: this.#resting };
  }

  get #hasStreamEnded(): boolean {
    return this.refused !== undefined && Symbol.asyncIterator in this.plan.steps;
  }

  async #dispatch(dispatcher: Dispatcher, goal: DispatchGoal): Promise<void> {
    const { observer, limit } = this.options;
    for await (const outcomes of dispatcher.dispatch(goal)) {
      for (const outcome of outcomes) this.#apply(outcome);
      await this.#writeNotes();
      observer.report({ type: 'progress', done: this.#outcomes, total: Math.min(this.plan.steps.length, limit) });
      if (this.#hasStreamEnded) return;
    }
  }

  #apply({ step, result, attempt }: StepOutcome): void {
    this.#outcomes++;
    if (typeof result === 'string') {
      this.#counts[result]++;
      return;
    }
    const { cause, scope } = result;
    this.refused ??= { step, isOwnFault: scope === 'message' };
    if (typeof cause !== 'string') this.#stays(step, { rest: undefined, failure: attempt });
    else if (cause === 'behind') this.#stays(step, { rest: cause });
    else this.#rests(step, cause);
  }

  #rests(step: Pick<Step, 'ref' | 'delivery'>, cause: RestCause): void {
    this.#stays(step, { rest: cause });
    this.#resting.set(cause, (this.#resting.get(cause) ?? 0) + 1);
    this.options.observer.report({ type: 'rest', ref: step.ref, cause });
  }

  #stays({ ref, delivery }: Pick<Step, 'ref' | 'delivery'>, why: Pick<Note, 'rest' | 'failure'>): void {
    this.#stayed++;
    const at = why.failure?.at ?? this.options.clock.now();
    this.#notes.push({ ref, at, attemptState: undefined, target: why.rest && delivery?.target, ...why });
  }

  async #writeNotes(): Promise<void> {
    const notes = this.#notes;
    this.#notes = [];
    if (notes.length > 0) await this.options.ledger.note(notes);
  }
}
