import { Descriptor } from '../../message/descriptor.js';
import { type DeadLetter, type ParsedMessage, parseMessage } from '../../message/parsed-message.js';
import { reasonName } from '../../message/symbols.js';
import { adviceOn } from '../../ops/browse/causes.js';
import { IndexSearch } from '../../ops/browse/index-search.js';
import { type IndexKind, QueueIndex } from '../../ops/browse/queue-index.js';
import { type IndexFilter, chartOf, pageOf, tally } from '../../ops/browse/tally.js';
import type { Task } from '../../ops/browse/task.js';
import { Selection } from '../../ops/selection.js';
import { isoTime } from '../../report/text/time.js';
import type { QueueView, Rows } from '../api-types.js';
import { type Backend, type GivenValues, type ServedQueue, except, only } from './backend.js';
import { problemOf } from './problems.js';
import { remedyOf, rowOf } from './rows.js';
import { parseSelection } from './selections.js';

/** A small queue is shown whole in the first answer, and a deep one still shows its first rows at once. */
const PATIENCE_MS = 120;
const MAX_CAUSES = 50;
const MAX_SEARCHES = 3;

/** The index has these in columns. Any other key that narrows is tried on each message. */
const KIND_KEYS = ['reason', 'destq', 'owner'];
const PERIOD_KEYS = ['dead-since', 'dead-until'];
const COLUMN_KEYS = [...KIND_KEYS, ...PERIOD_KEYS, 'all', 'origin'];

const BARE = { md: Descriptor.of(), data: Buffer.alloc(0), length: 0 };
const SOME_LETTER = parseMessage(BARE, '') as DeadLetter;

/** A message with no more than the reason and the destination of this kind. */
const sampleOf = ({ cause: { reason }, destQ = '' }: IndexKind): ParsedMessage =>
  reason === undefined ? parseMessage(BARE) : { ...SOME_LETTER, header: { ...SOME_LETTER.header, reason, destQ } };

export interface QueueFilter {
  readonly cause?: string | undefined;
  readonly selection: GivenValues;
}

/** A queue's index, and the searches in it that were asked for last. */
export class BrowsedQueue {
  readonly index: QueueIndex;
  readonly #searches = new Map<string, IndexSearch>();

  constructor(
    private readonly backend: Backend,
    readonly reach: ServedQueue,
  ) {
    const { queue, origin } = reach;
    this.index = new QueueIndex({
      withSource: (work) => backend.onQueue(queue, 'read', work),
      origin,
      ownerOf: backend.ownerOf,
    });
  }

  async view(given: QueueFilter): Promise<Omit<QueueView, 'kind' | 'origins' | 'notices'>> {
    const { index, backend, reach } = this;
    const { filter, search } = await this.#settle(given);
    const causes = tally(index, { ...filter, cause: undefined });
    const chart = chartOf(index, filter);
    const failed = [index.browse, search?.task].find((task) => task?.state === 'failed' && !task.isStopped);
    // One that was stopped for a newer one is not over: the next request finds that one.
    const isBusy = (task?: Task) => task !== undefined && task.state !== 'done';
    const busy = isBusy(index.browse) ? 'browsing' : isBusy(search?.task) && 'searching';
    const time = (atMs: number) => (Number.isFinite(atMs) ? isoTime(atMs) : null);
    return {
      ...{ qmgr: backend.qmgr, queue: reach.queue, origin: reach.origin ?? null },
      state: failed ? 'failed' : busy || 'ready',
      problem: failed ? problemOf(failed.error) : null,
      browsedAt: new Date(index.browsedAt).toISOString(),
      browsed: index.length,
      depth: index.fill?.depth ?? null,
      matching: pageOf(index, filter).matching,
      undecided: search?.undecided ?? 0,
      causes: causes.slice(0, MAX_CAUSES).map(({ cause, count, owner = null, oldestMs, newestMs }) => {
        const { id, reason = null, destination: destQ = null } = cause;
        const { meaning, remedy } = adviceOn(cause, index.place);
        return {
          ...{ id, reason, reasonName: (reason !== null && reasonName(reason)) || null, destQ, owner, count },
          ...{ meaning: meaning.text, remedy: remedyOf(remedy), oldest: time(oldestMs), newest: time(newestMs) },
        };
      }),
      otherCauses: causes.slice(MAX_CAUSES).reduce((sum, { count }) => sum + count, 0),
      chart: chart
        ? { ...chart, series: chart.series.map(({ cause, counts }) => ({ cause: cause?.id ?? null, counts })) }
        : null,
    };
  }

  async rows(given: QueueFilter, offset: number, limit: number): Promise<Rows> {
    const { index, backend } = this;
    const { matching, positions } = pageOf(index, (await this.#settle(given)).filter, offset, limit);
    const rows = positions.map((position) => rowOf(index.headers.at(position), backend));
    return { browsedAt: new Date(index.browsedAt).toISOString(), matching, offset, rows };
  }

  close(): void {
    this.index.browse.stop();
    for (const { task } of this.#searches.values()) task.stop();
  }

  async #settle({ cause, selection }: QueueFilter) {
    const { index, backend } = this;
    const now = Date.now();
    const byKind = new Selection(parseSelection(only(selection, KIND_KEYS)), backend.context);
    const search = this.#searchFor(except(selection, COLUMN_KEYS));
    const { 'dead-since': since, 'dead-until': until } = parseSelection(only(selection, PERIOD_KEYS));
    const taken = new Map<IndexKind, boolean>();
    const filter: IndexFilter = {
      cause,
      takesKind(kind) {
        if (!byKind.narrows) return true;
        if (!taken.has(kind)) taken.set(kind, byKind.decide(sampleOf(kind), now) === true);
        return taken.get(kind) === true;
      },
      period: { since, until },
      matches: search?.matches,
    };
    await (search?.task ?? index.browse).wait(PATIENCE_MS);
    return { filter, search };
  }

  #searchFor(given: GivenValues): IndexSearch | undefined {
    if (Object.keys(given).length === 0) return undefined;
    const { context, bodies } = this.backend;
    const key = JSON.stringify(Object.entries(given).sort(([a], [b]) => a.localeCompare(b)));
    const search =
      this.#searches.get(key) ?? new IndexSearch(this.index, new Selection(parseSelection(given), context), bodies);
    this.#searches.delete(key);
    for (const [old, { task }] of [...this.#searches].slice(0, 1 - MAX_SEARCHES)) {
      task.stop();
      this.#searches.delete(old);
    }
    this.#searches.set(key, search);
    return search;
  }
}
