import { type Attempt, FINGERPRINT_LENGTH } from '../engine/index.js';
import { type QueueKey, ROWS_PER_RUN } from './attempt-log.js';
import { ENTRY_COLUMNS, type HistoryEntry, type EntryRow, entryOf } from './history-rows.js';
import { type Story, latestOf, storiesOf } from './history-stories.js';
import { HAS_KEY, keyParameters } from './keys.js';
import { rangeOf } from './message-rows.js';
import type { Store } from './store.js';

export type QueueTest = (queueManager: string, queue: string) => boolean;

/** What a search of records and a search of copies share. All that is given must hold. */
export interface JournalScope {
  readonly now: number;
  /** Blank for real queue managers. A search never mixes the two. */
  readonly sandbox: string;
  readonly queueManager?: string | undefined;
  readonly queue?: string | undefined;
  readonly msgId?: Buffer | undefined;
  /** The first row of a run. */
  readonly run?: number | undefined;
}

export interface Search extends JournalScope {
  /** Any other queue is left out, even from the story of a message that matches. */
  readonly shows?: QueueTest | undefined;
  readonly correlId?: Buffer | undefined;
  /** In hex. Unlike `msgId` and `correlId`, it has no index. */
  readonly ids?: ((msgId: string, correlId: string) => boolean) | undefined;
  readonly reasons?: readonly number[] | undefined;
  readonly destQ?: ((name: string) => boolean) | undefined;
  /** With no name, any business key that has the value. */
  readonly key?: { readonly name?: string; readonly value: string } | undefined;
  readonly deadSince?: number | undefined;
  readonly deadUntil?: number | undefined;
  readonly note?: ((note: string) => boolean) | undefined;
  /** Both ends count. */
  readonly since?: number | undefined;
  readonly until?: number | undefined;
  readonly outcome?: Attempt['outcome'] | undefined;
}

const PAGE_ROWS = 500;

/** Only a writer erases an expired row, so a reader has to hide it. */
const IS_KEPT = `(messages.expires_at IS NULL OR messages.expires_at > :now
  OR EXISTS (SELECT 1 FROM copies WHERE message_id = messages.id AND expires_at > :now))`;

const FIRST_TIME = 'coalesce(attempts.at, first_seen_at)';
const LAST_TIME = 'coalesce(iif(attempts.batch IS NULL, last_at, attempts.at), first_seen_at)';
const FINGERPRINT = `substr(identity, 1, ${FINGERPRINT_LENGTH})`;

// CROSS JOIN keeps SQLite from starting with the small table, and scanning the large one for each of its rows.
const JOINS = `CROSS JOIN queues ON queues.id = queue_id LEFT JOIN attempts ON attempts.message_id = messages.id`;
const RUNS = 'LEFT JOIN runs ON runs.id = attempts.run_id';

// The + keeps SQLite from using an index of the queues where another would find fewer rows.
const IS_SHOWN = '+queue_id IN (SELECT id FROM queues WHERE is_shown(qmgr, queue))';

const CONDITIONS: readonly (readonly [keyof Search, string])[] = [
  ['sandbox', 'sandbox = :sandbox'],
  ['queueManager', 'qmgr = :queueManager'],
  ['queue', 'queue = :queue'],
  ['shows', IS_SHOWN],
  ['msgId', 'identity > :low AND identity < :high'],
  // SQLite uses a partial index only for a query that repeats its condition.
  ['correlId', 'substr(identity, 25, 24) = :correlId AND substr(identity, 25, 24) != zeroblob(24)'],
  ['ids', 'has_ids(hex(substr(identity, 1, 24)), hex(substr(identity, 25, 24)))'],
  ['reasons', 'reason IN (SELECT value FROM json_each(:reasons))'],
  ['destQ', 'is_wanted(dest_q)'],
  ['key', HAS_KEY],
  ['deadSince', 'dead_lettered_at >= :deadSince'],
  ['deadUntil', 'dead_lettered_at <= :deadUntil'],
  ['note', 'has_note((SELECT note FROM runs WHERE id = attempts.run_id))'],
  ['run', `attempts.run_id >= :run AND attempts.run_id < :run + ${ROWS_PER_RUN}`],
  ['since', `${LAST_TIME} >= :since`],
  ['until', `${FIRST_TIME} <= :until`],
  ['outcome', 'outcome = :outcome'],
];

/**
 * One search of a journal, to be read once. It sorts the keys of what matches into a temporary table, and reads the
 * records a page at a time. So memory stays flat, and no transaction stays open while a slow reader holds it up: that
 * would keep erased bodies in the handlers' write-ahead log, and make the log grow.
 */
export class History {
  readonly #matches: string;
  readonly #values: Record<string, unknown>;

  constructor(
    private readonly store: Store,
    private readonly search: Search,
  ) {
    const conditions = CONDITIONS.filter(([key]) => search[key] !== undefined).map(([, condition]) => condition);
    this.#matches = [IS_KEPT, ...conditions].join(' AND ');
    const [low, high] = rangeOf(search.msgId?.toString('latin1') ?? '');
    const key = search.key && keyParameters(search.key.value, search.key.name);
    this.#values = { ...search, ...key, low, high, reasons: JSON.stringify(search.reasons) };
    store.database
      .function('is_shown', (queueManager: string, queue: string) => Number(search.shows?.(queueManager, queue)))
      .function('has_ids', (msgId: string, correlId: string) => Number(search.ids?.(msgId, correlId)))
      .function('is_wanted', (name: string | null) => Number(name !== null && search.destQ?.(name)))
      .function('has_note', (note: string | null) => Number(note !== null && search.note?.(note)));
  }

  /** Oldest first. */
  *entries(limit = Infinity): Generator<HistoryEntry> {
    const found = this.#gather(
      `SELECT messages.id AS stay, attempts.id AS attempt FROM messages ${JOINS} WHERE ${this.#matches}
       ORDER BY ${FIRST_TIME}, attempts.id, messages.id LIMIT ${Number.isFinite(limit) ? limit : -1}`,
    );
    // The conditions are checked again, because a row can change meanwhile, or be erased and its id reused.
    const page = `SELECT ${ENTRY_COLUMNS} FROM found CROSS JOIN messages ON messages.id = found.stay
      CROSS JOIN queues ON queues.id = queue_id
      LEFT JOIN attempts ON attempts.id = found.attempt AND attempts.message_id = messages.id ${RUNS}
      WHERE found.rowid BETWEEN :first AND :last AND attempts.id IS found.attempt AND ${this.#matches}
      ORDER BY found.rowid`;
    for (let first = 1; first <= found; first += PAGE_ROWS) {
      yield* this.#all<EntryRow>(page, { first, last: first + PAGE_ROWS - 1 }).map(entryOf);
    }
  }

  /** The whole story of each message of which any entry matches. It holds one set of twins at a time. */
  *stories(): Generator<Story> {
    const found = this.#gather(
      `SELECT ${FINGERPRINT} AS fingerprint FROM messages ${JOINS} WHERE ${this.#matches}
       GROUP BY fingerprint ORDER BY min(first_seen_at), min(messages.id)`,
    );
    const shown = this.search.shows ? ` AND ${IS_SHOWN}` : '';
    const family = `SELECT ${ENTRY_COLUMNS}, ${this.#matches} AS matches FROM messages ${JOINS} ${RUNS}
      WHERE identity > :from AND identity < :to AND sandbox = :sandbox AND ${IS_KEPT}${shown}
      ORDER BY messages.id, attempts.at, attempts.id`;
    for (let row = 1; row <= found; row++) {
      const [key] = this.#all<{ fingerprint: Buffer }>('SELECT fingerprint FROM found WHERE rowid = :row', { row });
      if (!key) return;
      const [from, to] = rangeOf(key.fingerprint.toString('latin1'));
      const rows = this.#all<EntryRow & { matches: number | null }>(family, { from, to });
      const matching = new Set(rows.filter(({ matches }) => matches).map(({ id }) => id));
      yield* storiesOf(rows.map(entryOf)).filter(({ stays }) => stays.some(({ stay }) => matching.has(stay.id)));
    }
  }

  /** The last entry of each of those stories. If an outcome is asked for, it has to be the last one. */
  *latest(): Generator<HistoryEntry> {
    const { outcome } = this.search;
    for (const story of this.stories()) {
      const entry = latestOf(story);
      if (outcome === undefined || entry.attempt?.outcome === outcome) yield entry;
    }
  }

  /** A query of its matches, joined with their queues, attempts and runs. `clauses` follow its conditions. */
  select<Row>(columns: string, clauses: string, values: Record<string, unknown>): Row[] {
    return this.#all(`SELECT ${columns} FROM messages ${JOINS} ${RUNS} WHERE ${this.#matches} ${clauses}`, values);
  }

  /** Returns how many rows the table `found` now has. */
  #gather(query: string): number {
    this.store.read(() => {
      this.store.database.exec('DROP TABLE IF EXISTS temp.found');
      this.store.sql(`CREATE TEMP TABLE found AS ${query}`).run(this.#values);
    });
    return this.#all<{ rows: number | null }>('SELECT max(rowid) AS rows FROM found', {})[0]?.rows ?? 0;
  }

  #all<Row>(query: string, values: Record<string, unknown>): Row[] {
    return this.store.read(() => this.store.sql<Row>(query).all({ ...this.#values, ...values }));
  }
}

/** The queues and the period that a journal covers. */
export interface JournalCoverage {
  readonly queues: readonly QueueKey[];
  /** The time of its oldest record, if it has any. */
  readonly since: number | undefined;
}

export function coverageOf(store: Store, now: number): JournalCoverage {
  return store.read(() => ({
    queues: store.sql<QueueKey>('SELECT qmgr AS queueManager, queue, sandbox FROM queues ORDER BY qmgr, queue').all(),
    since: store
      .sql<{ at: number }>(`SELECT first_seen_at AS at FROM messages WHERE ${IS_KEPT} ORDER BY id LIMIT 1`)
      .get({ now })?.at,
  }));
}
