import assert from 'node:assert';
import { setImmediate } from 'node:timers/promises';
import { describeReason } from '../../message/symbols.js';
import { Task } from '../../ops/browse/task.js';
import type { Plan, PlanResult } from '../../ops/change/plan.js';
import type { Notice } from '../../ops/context.js';
import { badInput, refused } from '../../ops/errors.js';
import { recordFields, requireNote } from '../../ops/recording.js';
import { parseRequest, requestOf } from '../../ops/request.js';
import type { WorkEvent } from '../../ops/work.js';
import { totalsLines } from '../../report/run/attempts.js';
import { flagWords, withFlags } from '../../report/text/flags.js';
import { targetText } from '../../report/text/names.js';
import { count, paletteFor } from '../../report/text/text.js';
import type { PlanView } from '../api-types.js';
import { type ChangeRequest, prepare } from './changes.js';
import type { Backend, GivenValues } from './backend.js';
import { type Preview, previewOf } from './preview.js';
import { problemOf } from './problems.js';

const LIFE_MS = 15 * 60_000;
const MAX_FAILURE_LINES = 20;

const noteRequest = requestOf({ note: recordFields.note });

/** The command is still a verb and flags, because only the command line knows how to spell one. */
export type HeldView = Omit<PlanView, 'command'> & { readonly command: { verb: string; flags: GivenValues } };

/** A plan that waits for consent, and then its run. It holds no connection while it waits. */
export class HeldPlan {
  readonly lapsesAt = Date.now() + LIFE_MS;
  task: Task | undefined;
  readonly #progress = { done: 0, failed: 0, inDoubt: 0, gone: 0 };
  readonly #failures = new Map<string, number>();
  /** Its steps are let go once it has run. */
  #plan: Plan | undefined;
  #result: PlanResult | undefined;
  readonly #keepsCopies: boolean;

  static async make(id: string, backend: Backend, change: ChangeRequest): Promise<HeldPlan> {
    const { planner, isMarked, command } = prepare(change, backend.settingsOf(change.queue));
    const { verb, flags } = command();
    const notices: string[] = [];
    const context = {
      ...backend.context,
      isMarked,
      notify: ({ text, details = [] }: Notice) => void notices.push([withFlags(text), ...details].join(' ')),
      command: ['console:', 'dlqh', verb, backend.qmgr, change.queue, ...flagWords(flags)],
    };
    return backend.onQueue(change.queue, 'read', async (source) => {
      if (!source.connection) throw badInput('A dump cannot be changed.', 'Try changes on a sandbox made from it.');
      const planned = await planner({ ...source }, context);
      const preview = await previewOf(planned, backend.bodies);
      const same = command(planned.plan.steps);
      preview.warnings.push(...notices, ...same.warnings);
      return new HeldPlan(id, backend, change, planned.plan, preview, same);
    });
  }

  private constructor(
    readonly id: string,
    private readonly backend: Backend,
    readonly change: ChangeRequest,
    plan: Plan,
    private readonly preview: Preview,
    private readonly command: ReturnType<ReturnType<typeof prepare>['command']>,
  ) {
    this.#plan = plan;
    this.#keepsCopies = plan.keeping !== undefined;
  }

  /** How many messages it holds in memory. */
  get weight(): number {
    return this.#plan?.found ?? 0;
  }

  /** The run whose copies a restore would put back. */
  get runToUndo(): string | undefined {
    const { discarded = 0, inDoubt = 0 } = this.#result?.totals ?? {};
    const isUndoable = this.change.action === 'discard' && this.#keepsCopies && discarded + inDoubt > 0;
    return isUndoable ? this.#result?.runId : undefined;
  }

  /** Starts it. A refusal leaves it as it was. */
  start(given: unknown, onEnd: () => void): void {
    const [plan, { backend, change }] = [this.#plan, this];
    if (!plan || this.task) throw refused('already-run', 'A plan runs only once.', 'Make a new one.');
    const { note } = parseRequest(noteRequest, given);
    requireNote({ ...backend.settingsOf(change.queue), note });
    const listener = { report: (event: WorkEvent) => this.#hear(event), ready: () => setImmediate() };
    this.task = new Task(async (signal) => {
      try {
        await backend.onQueue(change.queue, 'write', async (source) => {
          assert(source.connection, 'A dump has no plans');
          await plan.execute({ consent: true, note: note?.trim() ? note : undefined, signal, listener, on: source });
        });
      } finally {
        [this.#result, this.#plan] = [plan.result, undefined];
        onEnd();
      }
    });
  }

  view(): HeldView {
    const { id, backend, change, task } = this;
    const { files, verb, flags } = this.command;
    const result = task?.state === 'running' ? undefined : this.#result;
    const failures = [...this.#failures].map(([text, amount]) => `${count(amount)} failed: ${text}`);
    return {
      ...{ id, action: change.action, qmgr: backend.qmgr, queue: change.queue, ...this.preview },
      ...{ command: { verb, flags }, commandFiles: files, lapsesAt: new Date(this.lapsesAt).toISOString() },
      requireNote: backend.settingsOf(change.queue)['require-note'] === true,
      state: this.#state,
      progress: { ...this.#progress, gone: result?.totals.gone ?? 0 },
      outcome: result ? [...failures, ...totalsLines(result.totals, paletteFor(false))] : [],
      isComplete: task?.state === 'done' && result?.isComplete === true,
      problem: task?.state === 'failed' ? problemOf(task.error) : null,
      run: result?.runId ?? null,
      canUndo: result !== undefined && this.runToUndo !== undefined,
    };
  }

  get #state(): PlanView['state'] {
    const { task } = this;
    if (!task) return 'planned';
    if (task.state === 'running') return task.isStopped ? 'stopping' : 'running';
    return task.state === 'done' && task.isStopped && !this.#result?.isComplete ? 'stopped' : task.state;
  }

  #hear(event: WorkEvent): void {
    if (event.type !== 'attempt') return;
    const { outcome, step, mqReason } = event.attempt;
    this.#progress[outcome === 'failed' ? 'failed' : outcome === 'in-doubt' ? 'inDoubt' : 'done']++;
    if (outcome !== 'failed' || !step.delivery || mqReason === undefined) return;
    const text = `the put to ${targetText(step.delivery.target)}: ${describeReason(mqReason)}`;
    if (this.#failures.has(text) || this.#failures.size < MAX_FAILURE_LINES) {
      this.#failures.set(text, (this.#failures.get(text) ?? 0) + 1);
    }
  }
}
