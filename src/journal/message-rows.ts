import {
  type BodyHash,
  DEPARTED_MEMORY_MS,
  type Fingerprint,
  type Identity,
  type MessageRef,
  type Note,
  type Recalled,
} from '../engine/index.js';
import type { Target } from '../message/names.js';
import { type AttemptState, UNTRIED } from '../rules/match/attempts.js';
import { type AttemptLog, blobOf, reachedOf } from './attempt-log.js';
import type { Sender } from './got-messages.js';
import type { Store } from './store.js';

/** A `from-file` row is a message that `load` read from a dump. Its attempt says whether it reached the queue. */
export type StayState = 'present' | 'missing' | 'in-doubt' | 'moved' | 'discarded' | 'from-file';

interface StayRow {
  readonly id: number;
  readonly identity: Buffer;
  readonly state: StayState;
  readonly state_at: number;
  readonly run_id: number;
  readonly rest: string | null;
  readonly batch: number | null;
  readonly dead_lettered_at: number | null;
  readonly keep_ms: number;
  readonly left_because: string | null;
  readonly counts: string | null;
  readonly last_attempt_at: number | null;
  readonly put_failed: number;
  readonly refused_by: string | null;
}

interface RecalledRow extends StayRow {
  readonly dest_q: string | null;
  readonly dest_qmgr: string | null;
  readonly body_hash: string | null;
  readonly target_queue: string | null;
  readonly target_qmgr: string | null;
  readonly reached: string | null;
}

/** What is known of a message only once it has been read whole. */
interface Details {
  readonly sender?: Sender | undefined;
  readonly bodyHash?: BodyHash | undefined;
}

interface Taken {
  readonly id: number;
  readonly isNew: boolean;
  /** The batch that it was in doubt under. */
  readonly earlierBatch: number | undefined;
}

const ROW = `messages.id, identity, state, state_at, messages.run_id, rest, messages.batch, dead_lettered_at, keep_ms, left_because,
  counts, last_attempt_at, put_failed, refused_by`;
const ATTEMPT_STATE = '(counts, last_attempt_at, put_failed, refused_by)';
export const NO_COUNTS = `${ATTEMPT_STATE} = (NULL, NULL, 0, NULL)`;

/** A fingerprint with this many rows, such as those of discarded twins, is too slow to recall for each of them. */
const SLOW_ROWS = 100;

// These run for every message, so their text is made only once.
const COUNT = `SELECT count(*) AS n FROM (SELECT 1 FROM messages WHERE identity > ? AND identity < ? LIMIT ${SLOW_ROWS})`;
const FIND = `SELECT ${ROW} FROM messages WHERE identity = ? AND queue_id = ?`;
const DEPART = 'UPDATE messages SET state = ?, batch = NULL, rest = NULL, next_at = NULL';
const DEPART_WITH_COUNTS = `${DEPART}, ${ATTEMPT_STATE} = (?, ?, ?, ?) WHERE id = ?`;

/** Sorts after the rest of any identity. */
const PAST_ALL_ENDINGS = '\xff'.repeat(100);

/** The identities that start with this MsgId or fingerprint lie between these two. */
export const rangeOf = (start: string): [Buffer, Buffer] => [blobOf(start), blobOf(start + PAST_ALL_ENDINGS)];

export const targetOf = (queue: string | null, queueManager: string | null): Target | undefined =>
  queue === null ? undefined : { queue, queueManager: queueManager ?? '' };

/** Whether a message with a new token never left the queue, as after a restart of the queue manager. */
const isSameStay = ({ state, dead_lettered_at }: StayRow, { deadLetteredAt }: MessageRef): boolean =>
  (state === 'present' || state === 'missing') && dead_lettered_at === (deadLetteredAt ?? null);

/** The rows for the stays of messages on one queue, with their counts. Call the methods that write in a transaction. */
export class MessageRows {
  readonly #store: Store;

  constructor(
    private readonly log: AttemptLog,
    private readonly queueId: number,
  ) {
    this.#store = log.store;
  }

  /** Skips rows that only a manual command wrote. They have no counts, and would hide those of a returned message. */
  recall(fingerprint: Fingerprint, now: number): Recalled {
    const range = rangeOf(fingerprint);
    const all = this.#store.sql<{ n: number }>(COUNT).get(...range)?.n;
    if (!all) return { messages: [], isSlow: false };
    const rows = this.#store
      .sql<RecalledRow>(
        `SELECT ${ROW}, dest_q, dest_qmgr, body_hash, target_queue, target_qmgr, reached
         FROM messages INDEXED BY messages_by_identity LEFT JOIN attempts AS put
           ON put.id = (SELECT max(id) FROM attempts WHERE message_id = messages.id AND outcome != 'failed')
         WHERE identity > ? AND identity < ? AND queue_id = ? AND NOT has_heir AND state NOT IN ('discarded', 'from-file')
           AND (state = 'present' OR state_at >= ?)
           AND NOT (state = 'present' AND counts IS NULL AND rest IS NULL
             AND (left_because IS NOT NULL
               OR EXISTS (SELECT 1 FROM attempts WHERE message_id = messages.id AND rule_id IS NULL)))`,
      )
      .all(...range, this.queueId, now - DEPARTED_MEMORY_MS);
    const messages = rows
      .sort((a, b) => a.id - b.id)
      .map((row) => ({
        identity: row.identity.toString('latin1'),
        attemptState: this.#attemptStateOf(row),
        deadLetteredAt: row.dead_lettered_at ?? undefined,
        trail: {
          boundFor: targetOf(row.dest_q, row.dest_qmgr),
          putTo: targetOf(row.target_queue, row.target_qmgr),
          reached: reachedOf(row.reached),
        },
        bodyHash: row.body_hash ?? undefined,
        movedAt: row.state === 'moved' ? row.state_at : undefined,
        // One outside its window is only waiting for its next attempt.
        restedBefore: row.rest !== null && row.rest !== 'outside-window' && row.run_id !== this.log.runId,
      }));
    return { messages, isSlow: all === SLOW_ROWS };
  }

  /**
   * Records that a message is on the queue, and returns its row's id. If a batch has got the message, the note may be
   * out of date, so nothing is changed.
   */
  stay(note: Note, sender: Sender | undefined): number {
    const { ref, at, attemptState, rest, nextAt, target, inherits, failure, bodyHash = failure?.bodyHash } = note;
    let row = this.#find(ref.identity);
    if (row && row.state !== 'present' && row.state !== 'missing' && inherits !== ref.identity) return row.id;
    const earlier = inherits === undefined || inherits === ref.identity ? undefined : this.#find(inherits);
    const hasNewTokenOnly = !row && earlier && isSameStay(earlier, ref);
    if (hasNewTokenOnly) {
      this.#store.sql('UPDATE messages SET identity = ? WHERE id = ?').run(blobOf(ref.identity), earlier.id);
      row = earlier;
    }
    const id = row?.id ?? this.#insert(ref, at, 'present', { sender, bodyHash });
    if (row) this.#addDetails(id, { sender, bodyHash });
    if (earlier && !hasNewTokenOnly) this.#link(earlier, id, at);
    if (row && row.state !== 'present') this.setState(id, 'present', at);
    else if (row && row.keep_ms < this.#historyMs) this.#keepHistory(id);
    const leftBecause = attemptState ? undefined : rest;
    if (leftBecause ?? row?.left_because) {
      this.#store
        .sql('UPDATE messages SET left_because = ?, left_target = ? WHERE id = ?')
        .run(leftBecause, target?.queue, id);
    }
    if (attemptState) {
      const columns = [...this.#columnsOf(attemptState), rest, nextAt ?? null];
      const changed = `(counts, last_attempt_at, put_failed, refused_by, rest, next_at)`;
      this.#store
        .sql(
          `UPDATE messages SET ${changed} = (?, ?, ?, ?, ?, ?), run_id = ? WHERE id = ? AND ${changed} IS NOT (?, ?, ?, ?, ?, ?)`,
        )
        .run(...columns, this.log.runId, id, ...columns);
    }
    return id;
  }

  /** Records that a batch has got a message. */
  take(ref: MessageRef, batch: number, at: number, details: Details): Taken {
    const row = this.#find(ref.identity);
    if (!row) return { id: this.#insert(ref, at, 'in-doubt', details, batch), isNew: true, earlierBatch: undefined };
    this.setState(row.id, 'in-doubt', at, batch);
    this.#addDetails(row.id, details);
    return { id: row.id, isNew: false, earlierBatch: row.batch ?? undefined };
  }

  #addDetails(id: number, { sender, bodyHash }: Details): void {
    if (bodyHash) this.#store.sql('UPDATE messages SET body_hash = ? WHERE id = ?').run(bodyHash, id);
    if (!sender) return;
    this.#store
      .sql('UPDATE messages SET sender_application = ?, sender_user = ? WHERE id = ?')
      .run(sender.application, sender.user, id);
  }

  /** Deletes the empty row of a backed-out batch. It would hide the counts of a returned message. */
  untake(id: number): void {
    this.#store
      .sql(
        `DELETE FROM messages WHERE id = ? AND state = 'present' AND counts IS NULL AND rest IS NULL
           AND left_because IS NULL AND NOT EXISTS (SELECT 1 FROM attempts WHERE message_id = messages.id)`,
      )
      .run(id);
  }

  /** Returns the id of a new row, which no handler will take for a message on the queue. */
  fromFile(ref: MessageRef, at: number, sender: Sender | undefined): number {
    return this.#insert(ref, at, 'from-file', { sender });
  }

  /** Without an `attemptState`, the counts stay as they are. */
  departed(id: number, state: 'moved' | 'discarded', attemptState: AttemptState | undefined): void {
    if (attemptState) this.#store.sql(DEPART_WITH_COUNTS).run(state, ...this.#columnsOf(attemptState), id);
    else this.#store.sql(`${DEPART} WHERE id = ?`).run(state, id);
  }

  setState(id: number, state: StayState, at: number, batch?: number): void {
    this.#store
      .sql(
        `UPDATE messages SET state = :state, state_at = :at, batch = :batch, has_heir = 0,
           copy_end = NULL, erase_note = NULL,
           keep_ms = max(keep_ms, :ms), expires_at = iif(:state = 'present', NULL, :at + max(keep_ms, :ms))
         WHERE id = :id`,
      )
      .run({ state, at, batch, ms: this.#historyMs, id });
  }

  /** A command can make a stay's history longer, and never shorter. */
  #keepHistory(id: number): void {
    this.#store.sql('UPDATE messages SET keep_ms = max(keep_ms, ?) WHERE id = ?').run(this.#historyMs, id);
  }

  /** The messages that have been present since before this time. */
  present(since: number): IterableIterator<{ readonly id: number; readonly identity: Buffer }> {
    return this.#store
      .sql<StayRow>('SELECT id, identity FROM messages WHERE expires_at IS NULL AND queue_id = ? AND state_at < ?')
      .iterate(this.queueId, since);
  }

  /** Marks a message as missing, unless another process has updated it since the pass began. */
  missed(id: number, { beganAt, endedAt }: { readonly beganAt: number; readonly endedAt: number }): void {
    this.#store
      .sql(
        `UPDATE messages SET state = 'missing', state_at = :endedAt, expires_at = :endedAt + keep_ms
         WHERE id = :id AND state = 'present' AND state_at < :beganAt`,
      )
      .run({ endedAt, id, beganAt });
  }

  resetCounts(): void {
    this.#store.sql(`UPDATE messages SET ${NO_COUNTS} WHERE queue_id = ? AND counts IS NOT NULL`).run(this.queueId);
  }

  /** Ends the earlier stay of a message that has come back. The next stay has its counts now. */
  #link(earlier: StayRow, nextId: number, at: number): void {
    if (earlier.state === 'present') this.setState(earlier.id, 'missing', at);
    this.#store.sql(`UPDATE messages SET has_heir = 1, next_id = ?, ${NO_COUNTS} WHERE id = ?`).run(nextId, earlier.id);
  }

  #find(identity: Identity): StayRow | undefined {
    return this.#store.sql<StayRow>(FIND).get(blobOf(identity), this.queueId);
  }

  #insert(ref: MessageRef, at: number, state: StayState, { sender, bodyHash }: Details, batch?: number): number {
    const { identity, length, isPersistent, reason, destQ, destQMgr, deadLetteredAt } = ref;
    const { lastInsertRowid } = this.#store
      .sql(
        `INSERT INTO messages (queue_id, identity, length, persistent, reason, dest_q, dest_qmgr, dead_lettered_at,
           first_seen_at, state, state_at, run_id, batch, expires_at, keep_ms, body_hash, sender_application, sender_user)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      )
      .run(
        ...[this.queueId, blobOf(identity), length, Number(isPersistent), reason, destQ, destQMgr, deadLetteredAt],
        ...[at, state, at, this.log.runId, batch, state === 'present' ? null : at + this.#historyMs, this.#historyMs],
        ...[bodyHash, sender?.application, sender?.user],
      );
    return Number(lastInsertRowid);
  }

  get #historyMs(): number {
    return this.log.retention.historyMs;
  }

  #columnsOf({ counts, lastAttemptAt, putFailed, refusedBy }: AttemptState) {
    const triples = counts.map(({ rule, failed, delivered }) => [this.log.ruleId(rule), failed, delivered]);
    return [triples.length > 0 ? JSON.stringify(triples) : null, lastAttemptAt, Number(putFailed), refusedBy];
  }

  #attemptStateOf({ counts, last_attempt_at, put_failed, refused_by }: StayRow): AttemptState {
    if (counts === null) return UNTRIED;
    const triples = JSON.parse(counts) as [number, number, number][];
    return {
      counts: triples.map(([rule, failed, delivered]) => ({ rule: this.log.ruleKey(rule), failed, delivered })),
      lastAttemptAt: last_attempt_at ?? undefined,
      putFailed: put_failed === 1,
      refusedBy: refused_by ?? undefined,
    };
  }
}
