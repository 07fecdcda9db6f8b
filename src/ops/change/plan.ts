import {
  type Event,
  type Job,
  MemoryLedger,
  PlanRunner,
  type Recorder,
  type Step,
  type Totals,
  type Worklist,
} from '../../engine/index.js';
import { type AttemptLog, shortRunId } from '../../journal/attempt-log.js';
import { JournalLedger } from '../../journal/ledger.js';
import type { OpenQueue } from '../connect/open-queue.js';
import { DlqhError, refused } from '../errors.js';
import { type RecordContext, type Recording, worldOf } from '../recording.js';
import { type Keeping, type Listener, type PaceRequest, tuningOf } from '../work.js';
import { type PlanForecast, forecastPlan } from './plan-forecast.js';
import { withinLimit } from './whole-groups.js';

export interface Execution {
  /** The user has seen the plan, and agrees. */
  readonly consent?: boolean | undefined;
  /** In place of the request's, for a user who gives it on seeing the plan. */
  readonly note?: string | undefined;
  /** Ends it after its open unit of work. */
  readonly signal?: AbortSignal | undefined;
  readonly listener?: Listener | undefined;
  /** A new connection, if the plan's own has ended. A MsgToken holds on any connection to its queue manager. */
  readonly on?: OpenQueue | undefined;
}

export interface PlanResult {
  readonly totals: Totals;
  /** Whether every selected message was dealt with, except those past the limit. */
  readonly isComplete: boolean;
  /** What the journal calls this run. */
  readonly runId: string | undefined;
  /** The first step that was not taken. */
  readonly refused: PlanRunner['refused'];
}

/** A change that has been worked out and not yet made. It acts on exactly the messages that it found. */
export interface Plan extends Worklist {
  readonly action: 'move' | 'discard' | 'repair' | 'restore' | 'load';
  readonly queue: OpenQueue;
  /** The steps, and the messages that stay. */
  readonly found: number;
  readonly limit: number;
  /** How many steps the limit allows if no put fails, and the group before which it then stops. */
  readonly allowed: number;
  readonly cut: Job | undefined;
  readonly needsConsent: boolean;
  readonly keeping: Keeping;
  /** How far it would get. It changes nothing. */
  forecast(): Promise<PlanForecast>;
  execute(execution?: Execution): Promise<PlanResult>;
  /** Set once it has been executed, even if that failed. */
  readonly result: PlanResult | undefined;
}

/** What one kind of change has decided. */
export interface PlanDraft extends Worklist, Pick<Plan, 'action' | 'queue' | 'needsConsent'> {
  readonly request: PaceRequest & { readonly limit?: number | undefined };
  readonly recording: Recording;
  /** How many selected messages it has left out. */
  readonly withheld?: number;
  /** For a stream, whose steps are too many to hold. */
  readonly withinLimit?: Pick<Plan, 'allowed' | 'cut'>;
  /** How many more were selected, and have no step because they lie past the limit. */
  readonly pastLimit?: number;
  /** In place of the queue's Ledger and, if it gives them, of the steps. */
  readonly record?: (log: AttemptLog) => Promise<Recorder & { readonly steps?: readonly Step[] }>;
  readonly onEvent?: (event: Event) => void;
}

/** Whether it has done something, and left only the group that the limit would cut and what follows that. */
const hasEndedAtGroup = ({ moved, discarded, inDoubt, gone, resting }: Totals) =>
  moved + discarded > 0 && inDoubt + gone === 0 && resting.size === 1 && resting.has('group-past-limit');

export function makePlan<Details>(draft: PlanDraft, details: Details, context: RecordContext): Plan & Details {
  const { action, queue, steps, staying, request, recording, withheld = 0, pastLimit = 0 } = draft;
  const { limit = Infinity, 'split-groups': splitsGroups = false } = request;
  const reach =
    Symbol.asyncIterator in steps
      ? (draft.withinLimit ?? { allowed: steps.length, cut: undefined })
      : withinLimit(steps, limit, { queueManager: queue.queueManager, splitsGroups });
  let hasRun = false;
  const plan = {
    ...details,
    ...{ action, queue, steps, staying, limit, ...reach },
    found: steps.length + staying.length + pastLimit,
    needsConsent: draft.needsConsent && steps.length > 0,
    keeping: recording.keeping,
    result: undefined as PlanResult | undefined,

    async forecast() {
      const sample: Step[] = [];
      // The steps of a stream have one target, and are too many to hold.
      if (Symbol.asyncIterator in steps) for await (const [step] of steps) if (sample.push(step)) break;
      const forecast = await forecastPlan(
        { steps: Symbol.asyncIterator in steps ? sample : steps, staying },
        { limit, splitsGroups },
        queue,
      );
      return { ...forecast, pastLimit: forecast.pastLimit + pastLimit };
    },

    async execute({
      consent,
      note,
      signal: stop = new AbortController().signal,
      listener,
      on = queue,
    }: Execution = {}) {
      if (on.queueManager !== queue.queueManager) {
        const problem = `The plan was made at ${queue.queueManager}, and this connection is to ${on.queueManager}.`;
        throw refused('other-queue-manager', `${problem} Nothing was changed.`);
      }
      recording.requireNote(note);
      if (plan.needsConsent && !consent) throw refused('needs-consent', 'Nothing was changed.');
      if (hasRun) throw new DlqhError('input', 'already-run', 'A plan runs only once.');
      hasRun = true;
      recording.begin(queue, note);
      return recording.withJournal(stop, async (journal) => {
        const record = draft.record ?? ((log) => JournalLedger.open(log, recording.keyOf(queue)));
        const ledger: Awaited<ReturnType<typeof record>> = journal ? await record(journal.log) : new MemoryLedger();
        const puts = { haveFailed: false };
        const observer = {
          report(event: Event) {
            puts.haveFailed ||= event.type === 'attempt' && event.attempt.outcome === 'failed';
            draft.onEvent?.(event);
            listener?.report(event);
          },
          ready: async () => listener?.ready?.(),
        };
        const runner = new PlanRunner(
          { steps: ('steps' in ledger && ledger.steps) || steps, staying },
          {
            ...tuningOf(request),
            limit,
            ledger,
            audit: recording.audit(queue),
            clock: worldOf(context).clock,
            observer,
            stop,
          },
        );
        listener?.report({ type: 'opened', queue });
        try {
          await runner.run(on.connection, queue.queue);
        } finally {
          const [tried, runId] = [runner.totals(), journal && shortRunId(journal.log.runId)];
          const totals = { ...tried, seen: tried.seen + pastLimit, left: tried.left + pastLimit };
          const isComplete = (runner.isComplete || (!puts.haveFailed && hasEndedAtGroup(totals))) && withheld === 0;
          plan.result = { totals, isComplete, runId, refused: runner.refused };
          listener?.report({ type: 'ended', totals });
        }
        return plan.result;
      });
    },
  };
  return plan;
}
