import { refused } from '../../ops/errors.js';
import { BrowsedQueue, type QueueFilter } from './browsed-queue.js';
import type { ChangeRequest } from './changes.js';
import { HeldPlan } from './held-plan.js';
import { bodyView, messageView } from './message-view.js';
import type { Backend, ServedQueue } from './backend.js';
import { notFound } from './problems.js';
import { tableRoutes, tableText } from './workbench.js';

const MAX_INDEXES = 8;
const MAX_PLANS = 1000;
/** A plan holds about 300 bytes for each message. */
const MAX_PLANNED_MESSAGES = 500_000;
/** A browse that failed is shown for this long, and then tried again. */
const RETRY_MS = 5000;

export const noSuchPlan = () =>
  notFound(
    'There is no such plan. One that has not run lapses after 15 minutes.',
    'If it was running, the history says how far it got.',
  );

/** The console's back end: its browses and plans at one queue manager, or in a dump. Requests and answers are plain data. */
export class Desk {
  /** The one that was used last comes last. */
  readonly #queues = new Map<string, BrowsedQueue>();
  readonly #plans = new Map<string, HeldPlan>();
  readonly #drafts = new Map<string, AbortController>();

  constructor(private readonly backend: Backend) {}

  view(reach: ServedQueue, filter: QueueFilter, refresh: boolean) {
    if (refresh) this.#forget((one) => one.reach.queue === reach.queue);
    return this.#browsed(reach).view(filter);
  }

  rows(reach: ServedQueue, filter: QueueFilter, offset: number, limit: number) {
    return this.#browsed(reach).rows(filter, offset, limit);
  }

  message(reach: ServedQueue, id: string) {
    return messageView(this.backend, reach, id, () => this.#browsed(reach).index);
  }

  body(reach: ServedQueue, id: string) {
    return bodyView(this.backend, reach, id, this.#queues.get(JSON.stringify(reach))?.index);
  }

  table({ queue }: ServedQueue) {
    return tableText(this.backend, queue);
  }

  /** Each pause in typing asks anew, so a newer draft ends the work on the last. */
  routes(reach: ServedQueue, text: string, isTrial: boolean) {
    const draft = new AbortController();
    this.#drafts.get(reach.queue)?.abort(refused('superseded', 'A newer draft of the table is being tried.'));
    this.#drafts.set(reach.queue, draft);
    return tableRoutes(this.backend, reach, text, isTrial ? undefined : this.#browsed(reach).index, draft.signal);
  }

  async plan(id: string, change: ChangeRequest) {
    const plan = await HeldPlan.make(id, this.backend, change);
    let weight = plan.weight;
    for (const [rank, old] of [...this.#plans.values()].reverse().entries()) {
      weight += old.weight;
      const isSpare = rank >= MAX_PLANS || (!old.task && (weight > MAX_PLANNED_MESSAGES || hasLapsed(old)));
      if (isSpare && old.task?.state !== 'running') this.#plans.delete(old.id);
    }
    this.#plans.set(id, plan);
    return plan.view();
  }

  progress(id: string) {
    return this.#plan(id).view();
  }

  run(id: string, request: unknown) {
    const plan = this.#plan(id);
    const touched = [plan.change.queue, ...plan.view().groups.map(({ target }) => target?.split(' ')[0])];
    plan.start(request, () => this.#forget(({ reach }) => touched.includes(reach.queue)));
    return plan.view();
  }

  stop(id: string) {
    const plan = this.#plan(id);
    if (!plan.task) throw refused('not-running', 'This plan has not been run, so there is nothing to stop.');
    if (plan.task.state === 'running') plan.task.stop();
    return plan.view();
  }

  undo(id: string, newId: string) {
    const { runToUndo: run, change } = this.#plan(id);
    if (run === undefined) throw refused('no-undo', 'Only a discard that has ended, and kept copies, can be undone.');
    const options = change.options['split-groups'] ? { 'split-groups': true } : {};
    return this.plan(newId, { action: 'restore', queue: change.queue, selection: { run }, options });
  }

  /** Resolves when every run has settled its open unit of work. */
  async close(): Promise<void> {
    this.#forget(() => true);
    const tasks = [...this.#plans.values()].flatMap(({ task }) => task ?? []);
    for (const task of tasks) task.stop();
    await Promise.all(tasks.map(({ ended }) => ended));
  }

  #plan(id: string): HeldPlan {
    const plan = this.#plans.get(id);
    if (plan && (plan.task || !hasLapsed(plan))) return plan;
    throw noSuchPlan();
  }

  #browsed(reach: ServedQueue): BrowsedQueue {
    this.#forget(({ index }) => index.browse.state === 'failed' && Date.now() - index.browse.failedAt > RETRY_MS);
    const key = JSON.stringify(reach);
    const browsed = this.#queues.get(key) ?? new BrowsedQueue(this.backend, reach);
    this.#queues.delete(key);
    this.#queues.set(key, browsed);
    const spare = [...this.#queues.values()].slice(0, -MAX_INDEXES);
    this.#forget((one) => spare.includes(one));
    return browsed;
  }

  #forget(isStale: (browsed: BrowsedQueue) => boolean): void {
    for (const [key, browsed] of this.#queues) {
      if (!isStale(browsed)) continue;
      browsed.close();
      this.#queues.delete(key);
    }
  }
}

const hasLapsed = ({ lapsesAt }: HeldPlan) => Date.now() >= lapsesAt;
