import assert from 'node:assert';
import type { Tally } from './attempts.js';
import { AuditError } from './audit.js';
import {
  type BatchContext,
  type BatchResult,
  MAX_UNIT_OF_WORK_MS,
  type Setback,
  type Trouble,
  commitBatch,
} from './batch.js';
import { BatchSize } from './batch-size.js';
import type { Observer, Obstacle } from './events.js';
import { Setbacks } from './setbacks.js';
import type { Attempt, Delivery, Step } from './step.js';
import { type TargetKey, Targets, keyOf } from './targets.js';

/** Small enough for a queue manager's default log. A longer message goes in a unit of work of its own. */
const MAX_BATCH_BYTES = 16 * 1024 * 1024;

/** What became of a step. */
export type Outcome =
  | { readonly kind: 'done'; readonly attempt: Attempt; readonly tally: Tally | undefined }
  | { readonly kind: 'in-doubt' | 'gone' }
  | {
      readonly kind: 'failed';
      readonly attempt: Attempt;
      readonly wasTried: boolean;
      readonly refusedBy: TargetKey | undefined;
    }
  /** Its target is refusing, so it was not put. */
  | { readonly kind: 'held'; readonly refusedBy: TargetKey }
  /** Its target is waiting or slow. */
  | { readonly kind: 'waits' }
  | { readonly kind: 'blocked'; readonly obstacle: Obstacle };

/** What any command that changes a queue hands to the engine. */
export interface WorkOptions extends Omit<BatchContext, 'session'> {
  readonly observer: Observer;
  readonly batchSize: number;
  /** The most messages to move or discard. */
  readonly limit: number;
}

export interface DispatcherOptions extends WorkOptions, BatchContext {
  /** How many more messages may be moved or discarded. */
  readonly allowance: () => number;
  readonly onOutcome: (step: Step, outcome: Outcome) => void;
  /** Called before each unit of work, and so before the ledger hears of it. */
  readonly beforeBatch: () => void;
}

interface Job {
  readonly step: Step;
  readonly position: number;
}

/** Takes steps in the order in which their messages were found, and sees each through to an outcome. */
export class Dispatcher {
  readonly #targets = new Targets();
  readonly #size: BatchSize;
  readonly #setbacks: Setbacks;
  #pending: Job[] = [];
  #pendingBytes = 0;
  #pendingSince = 0;
  #position = 0;

  constructor(private readonly options: DispatcherOptions) {
    this.#size = new BatchSize(options.batchSize);
    this.#setbacks = new Setbacks(this.#size);
  }

  beginPass(): void {
    this.#targets.beginPass();
    this.#size.reset();
  }

  endPass(): void {
    this.#targets.endPass();
  }

  submit(step: Step): void {
    if (this.#pending.length === 0) this.#pendingSince = this.options.clock.now();
    this.#pending.push({ step, position: this.#position++ });
    this.#pendingBytes += step.sighting.length;
  }

  /** Steps for this target that are submitted from now on wait. */
  waitBehind(target: TargetKey): void {
    this.#targets.waitBehind(target, this.#position++);
  }

  /** It was told to stop, or has used its allowance. */
  get isFinished(): boolean {
    return this.options.stop.aborted || this.options.allowance() <= 0;
  }

  /** Whether the steps submitted fill a unit of work, or have waited long enough for more. */
  get isBatchReady(): boolean {
    const { length } = this.#pending;
    if (length === 0 || this.isFinished) return false;
    if (length >= Math.min(this.#size.most, this.options.allowance()) || this.#pendingBytes >= MAX_BATCH_BYTES)
      return true;
    return this.options.clock.now() - this.#pendingSince >= MAX_UNIT_OF_WORK_MS;
  }

  async dispatchReady(): Promise<void> {
    while (this.isBatchReady) await this.#dispatchBatch();
  }

  async dispatchAll(): Promise<void> {
    while (this.#pending.length > 0 && !this.isFinished) await this.#dispatchBatch();
  }

  async #dispatchBatch(): Promise<void> {
    const { clock, observer, beforeBatch } = this.options;
    const jobs = this.#takeBatch();
    beforeBatch();
    if (jobs.length > 0) {
      const result = await commitBatch(
        jobs.map(({ step }) => step),
        this.options,
      );
      const settled = await this.#absorb(result, jobs);
      const unsettled = jobs.filter(({ step }) => !settled.has(step));
      this.#pending.unshift(...unsettled);
      for (const { step } of unsettled) this.#pendingBytes += step.sighting.length;
    }
    this.#pendingSince = clock.now();
    await observer.ready();
    await clock.yield();
  }

  /** Takes the next unit of work off the front, settling on the way the steps that their targets hold back. */
  #takeBatch(): Job[] {
    const room = Math.min(this.#size.next, this.options.allowance());
    const jobs: Job[] = [];
    let [taken, bytes] = [0, 0];
    for (const job of this.#pending) {
      const { length } = job.step.sighting;
      if (jobs.length >= room || (jobs.length > 0 && bytes + length > MAX_BATCH_BYTES)) break;
      taken++;
      this.#pendingBytes -= length;
      if (this.#holdBack(job)) continue;
      jobs.push(job);
      bytes += length;
    }
    this.#pending.splice(0, taken);
    return jobs;
  }

  #holdBack({ step, position }: Job): boolean {
    if (!step.delivery) return false;
    const target = keyOf(step.delivery.target);
    const isLastAttempt = step.ruling !== undefined && step.ruling.attempt >= step.ruling.rule.attempts;
    const verdict = this.#targets.verdict(target, position, isLastAttempt);
    if (verdict === 'put') return false;
    this.options.onOutcome(step, verdict === 'hold' ? { kind: 'held', refusedBy: target } : { kind: 'waits' });
    return true;
  }

  /** Gives each step that the batch has settled its outcome, and returns those steps. */
  async #absorb({ done, at, doubt, unrecorded, gone, setback }: BatchResult, jobs: readonly Job[]): Promise<Set<Step>> {
    const { observer, onOutcome } = this.options;
    const settled = new Set(gone);
    for (const step of gone) onOutcome(step, { kind: 'gone' });
    for (const { step, isRemote, store, tally } of done) {
      const outcome = doubt ? 'in-doubt' : step.delivery ? 'moved' : 'discarded';
      const attempt: Attempt = { step, at, outcome, mqReason: doubt?.reason, isRemote };
      observer.report({ type: 'attempt', attempt });
      if (store) this.#targets.took(keyOf(store));
      onOutcome(step, doubt ? { kind: 'in-doubt' } : { kind: 'done', attempt, tally });
      settled.add(step);
    }
    if (unrecorded) throw unrecorded;
    if (doubt) throw doubt;
    if (done.length > 0) this.#size.committed();
    const job = setback && jobs.find(({ step }) => step === setback.step);
    const outcome = job && (await this.#weigh(job, setback, at));
    if (outcome) {
      onOutcome(job.step, outcome);
      settled.add(job.step);
    }
    return settled;
  }

  /** The outcome of a step that met trouble, or undefined if it is to be made again. */
  async #weigh({ step, position }: Job, setback: Setback, at: number): Promise<Outcome | undefined> {
    const { session, clock, stop, observer } = this.options;
    const response = this.#setbacks.respondTo(setback);
    switch (response.kind) {
      case 'redo':
        if (response.reopens) await session.outputs.closeAll();
        if (response.pauseMs > 0) await clock.sleep(response.pauseMs, stop);
        return undefined;
      case 'blocked':
        return response;
      case 'stall':
        if (!step.delivery) return { kind: 'blocked', obstacle: 'backed-out' };
        this.#targets.waitBehind(keyOf(step.delivery.target), position);
        observer.report({ type: 'target', target: step.delivery.target, trouble: 'backed-out', error: response.error });
        return { kind: 'waits' };
      case 'audit':
        throw new AuditError(response.error);
      case 'failure':
        assert(step.delivery, 'Only a put can fail');
        return this.#fail(step, step.delivery, response, at);
    }
  }

  #fail(
    step: Step,
    { target }: Delivery,
    { error, blame, wasTried, store }: Trouble & { kind: 'failure' },
    at: number,
  ): Outcome {
    const { observer } = this.options;
    const attempt: Attempt = { step, at, outcome: 'failed', mqReason: error.reason, isRemote: false };
    const refusedBy = blame === 'message' ? undefined : keyOf(target);
    const refusal =
      refusedBy === undefined
        ? undefined
        : this.#targets.refused(refusedBy, blame === 'full' && store ? keyOf(store) : undefined);
    // Under a rule, dlqh's own speed must not cost an attempt. A command has only this one try to report.
    const costsNothing = refusal?.trouble === 'slow' && step.ruling !== undefined;
    if (!costsNothing) observer.report({ type: 'attempt', attempt });
    if (refusal?.isNew) observer.report({ type: 'target', target, trouble: refusal.trouble, error });
    return costsNothing ? { kind: 'waits' } : { kind: 'failed', attempt, wasTried, refusedBy };
  }
}
