// A search's totals and its newest entries, worked out by SQLite, so that a page of a long history is quick.
import type { Attempt } from '../engine/index.js';
import { ENTRY_COLUMNS, type EntryRow, type HistoryEntry, entryOf } from './history-rows.js';
import type { History } from './history.js';

/** Where an entry stands in time, and what finds it again. */
export interface EntryKey {
  readonly at: number;
  readonly stay: number;
  readonly attempt: number | null;
}

/** The matching records of one run on one queue that have one outcome. All but `records` are null for no attempt. */
export interface RunTotal {
  readonly runId: number | null;
  readonly queueManager: string;
  readonly queue: string;
  readonly outcome: Attempt['outcome'] | null;
  readonly records: number;
  /** How many of them are discards that still have a copy. */
  readonly restorable: number;
  readonly first: number;
  readonly last: number;
  readonly user: string;
  readonly sudoUser: string | null;
  readonly mqUser: string | null;
  readonly host: string;
  readonly command: string;
  readonly note: string | null;
}

export function runTotals(history: History): RunTotal[] {
  const columns = `runs.id AS runId, qmgr AS queueManager, queue, outcome, count(*) AS records,
    total(outcome = 'discarded' AND EXISTS (SELECT 1 FROM copies WHERE message_id = messages.id AND expires_at > :now))
      AS restorable, min(attempts.at) AS first, max(max(attempts.at, last_at)) AS last, user,
    sudo_user AS sudoUser, mq_user AS mqUser, host, command, note`;
  return history.select(columns, 'GROUP BY runs.id, queue_id, outcome', {});
}

export function newestEntries(history: History, most: number): EntryKey[] {
  const columns = 'coalesce(attempts.at, first_seen_at) AS at, messages.id AS stay, attempts.id AS attempt';
  return history.select(columns, 'ORDER BY 1 DESC, 3 DESC, 2 DESC LIMIT :most', { most: BigInt(most) });
}

/** None if it has been erased since. */
export function entryAt(history: History, { stay, attempt }: EntryKey): HistoryEntry[] {
  const only = 'AND messages.id = :stay AND attempts.id IS :attempt';
  return history.select<EntryRow>(ENTRY_COLUMNS, only, { stay, attempt }).map(entryOf);
}
