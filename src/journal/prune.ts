import { DEPARTED_MEMORY_MS } from '../engine/ledger.js';
import type { Retention } from './scribe.js';
import type { Store } from './store.js';

/** Rows in one transaction, which other processes have to wait for. */
const ROWS_AT_ONCE = 2000;

const STAYS_OF_RESTORED = `SELECT 1 FROM messages
  WHERE identity BETWEEN fingerprint AND unhex(hex(fingerprint) || '${'F'.repeat(32)}')`;

/** Holds what the journal has of one queue already to shorter times than it was recorded with. */
export function shorten(store: Store, queueId: number, { copiesMs, historyMs }: Partial<Retention>): void {
  store.write(() => {
    if (historyMs !== undefined) {
      store
        .sql(
          'UPDATE messages SET expires_at = state_at + :ms WHERE queue_id = :queueId AND expires_at > state_at + :ms',
        )
        .run({ ms: historyMs, queueId });
    }
    if (copiesMs !== undefined) {
      store
        .sql(
          `UPDATE copies SET expires_at = at + :ms
           WHERE expires_at > at + :ms AND (SELECT queue_id FROM messages WHERE id = message_id) = :queueId`,
        )
        .run({ ms: copiesMs, queueId });
    }
  });
}

/** Erases what has expired. Between its transactions it yields, and the caller may pause or stop. */
export function* prune(store: Store, now: number): Generator<void> {
  const limits = { now, rows: ROWS_AT_ONCE };
  const eraseCopies =
    'DELETE FROM copies WHERE message_id IN (SELECT message_id FROM copies WHERE expires_at <= :now LIMIT :rows)';
  while (store.write(() => store.sql(eraseCopies).run(limits).changes) > 0) yield;

  // It has to be noticed before the stay that shows it is erased.
  store.write(() =>
    store
      .sql(
        `UPDATE restorations SET unseen_since = NULL
         WHERE unseen_since IS NOT NULL AND EXISTS (${STAYS_OF_RESTORED} AND first_seen_at > unseen_since)`,
      )
      .run(),
  );

  // A row outlives its history while it has a copy, counts that a returning message would need, or a batch to settle.
  const eraseMessages = `DELETE FROM messages WHERE id IN (
    SELECT id FROM messages WHERE expires_at <= :now
      AND (counts IS NULL AND batch IS NULL OR state_at < :now - ${DEPARTED_MEMORY_MS})
      AND id NOT IN (SELECT message_id FROM copies) LIMIT :rows)`;
  while (store.write(() => store.sql(eraseMessages).run(limits).changes) > 0) yield;

  store.write(() =>
    store.sql('DELETE FROM runs WHERE NOT EXISTS (SELECT 1 FROM attempts WHERE run_id = runs.id)').run(),
  );
  // A restored message may lie on its queue for any time before a handler meets it.
  store.write(() =>
    store
      .sql(
        `DELETE FROM restorations WHERE expires_at <= ? AND unseen_since IS NULL AND NOT EXISTS (${STAYS_OF_RESTORED})`,
      )
      .run(now),
  );
  store.read(() => store.database.pragma('incremental_vacuum'));
  flushErasures(store);
}

/** secure_delete zeroes a body in the database, but earlier images of its pages stay in the log until that is cut. */
export function flushErasures(store: Store): void {
  store.read(() => {
    const erased = store.sql<{ erased: number }>('SELECT erased FROM copy_totals').get()?.erased ?? 0;
    if (erased === 0) return;
    const patience = store.database.pragma('busy_timeout', { simple: true }) as number;
    store.database.pragma('busy_timeout = 200');
    try {
      const [{ busy }] = store.database.pragma('wal_checkpoint(TRUNCATE)') as [{ busy: number }];
      if (busy) return;
    } finally {
      store.database.pragma(`busy_timeout = ${patience}`);
    }
    store.sql('UPDATE copy_totals SET erased = max(0, erased - ?)').run(erased);
  });
}
