import {
  type Attempt,
  type BodyHash,
  type MessageRef,
  type RestCause,
  type StepAction,
  deliveryTo,
} from '../engine/index.js';
import type { Keys } from '../inspect/keys/extract.js';
import { type QueueKey, type Run, reachedOf } from './attempt-log.js';
import type { CopyEnd } from './copies.js';
import type { Sender } from './got-messages.js';
import { KEYS_COLUMN, keysIn } from './keys.js';
import { type StayState, targetOf } from './message-rows.js';

/** One period that a message spent on a queue, under one token. */
export interface Stay extends QueueKey {
  readonly id: number;
  readonly ref: MessageRef;
  readonly bodyHash: BodyHash | undefined;
  /** These two are known once the message has been got. */
  readonly sender: Sender | undefined;
  readonly keys: Keys;
  readonly firstSeenAt: number;
  readonly state: StayState;
  readonly stateAt: number;
  readonly rest: RestCause | undefined;
  /** When a rule will next act on it, going by the table of the handler that last saw it. */
  readonly nextAt: number | undefined;
  /** Where the command that left it there would have put it. */
  readonly restTarget: string | undefined;
  /** A handler took a later stay for this message, and gave it the attempt counts. */
  readonly wasTakenOver: boolean;
  /** That later stay. Format 1 did not record it. */
  readonly nextId: number | undefined;
  /** Until when the whole message is kept. Undefined if it is not. */
  readonly copyUntil: number | undefined;
  readonly copyEnd: CopyEnd | undefined;
  /** The note of the command that erased its copy. */
  readonly eraseNote: string | undefined;
}

/** An attempt, or repeated identical failures. Its step has no ruling, because the journal keeps no tables. */
export interface PastAttempt extends Attempt {
  readonly ruleLine: number | undefined;
  readonly times: number;
  readonly lastAt: number;
  /** It was in doubt until the message was found on the queue at this time. */
  readonly settledAt: number | undefined;
  /** The run that made it or, of several, the last. */
  readonly run: (Run & { readonly id: number }) | undefined;
}

/** One line of history: an attempt, or a stay that has had none. */
export interface HistoryEntry {
  readonly stay: Stay;
  readonly attempt: PastAttempt | undefined;
  /** The stay has an attempt to come, and this is its last entry so far. */
  readonly isAwaiting: boolean;
}

export const timeOfEntry = ({ stay, attempt }: HistoryEntry): number => attempt?.at ?? stay.firstSeenAt;

/** The columns of an EntryRow. `:now` is the time of the search. */
export const ENTRY_COLUMNS = `messages.id, qmgr AS queueManager, queue, sandbox, identity, length,
  messages.persistent, reason, dest_q, dest_qmgr, dead_lettered_at, first_seen_at, state, state_at, has_heir, body_hash,
  coalesce(left_because, rest) AS rest, left_target, copy_end, erase_note,
  iif(has_heir, next_id, NULL) AS next_id, next_at,
  iif(next_at, attempts.id IS (SELECT max(id) FROM attempts WHERE message_id = messages.id), 0) AS is_awaiting,
  (SELECT expires_at FROM copies WHERE message_id = messages.id AND expires_at > :now) AS copy_until,
  sender_application, sender_user, ${KEYS_COLUMN} AS keys, sudo_user AS sudoUser, mq_user AS mqUser,
  attempts.at, last_at, times, rule_line, action, target_queue, target_qmgr, keeps_header, remote, outcome, mq_reason,
  reached, declined, attempts.batch, runs.id AS runId, started_at AS startedAt, user, host, command, table_hash AS tableHash, note`;

interface StayColumns extends QueueKey {
  readonly id: number;
  readonly identity: Buffer;
  readonly length: number;
  readonly persistent: number;
  readonly reason: number | null;
  readonly dest_q: string | null;
  readonly dest_qmgr: string | null;
  readonly dead_lettered_at: number | null;
  readonly body_hash: string | null;
  readonly sender_application: string | null;
  readonly sender_user: string;
  readonly keys: string | null;
  readonly first_seen_at: number;
  readonly state: StayState;
  readonly state_at: number;
  readonly rest: RestCause | null;
  readonly left_target: string | null;
  readonly copy_end: CopyEnd | null;
  readonly erase_note: string | null;
  readonly has_heir: number;
  readonly next_id: number | null;
  readonly next_at: number | null;
  readonly is_awaiting: number;
  readonly copy_until: number | null;
}

/** All are null when `at` is. */
interface AttemptColumns {
  readonly at: number | null;
  readonly last_at: number;
  readonly times: number;
  readonly rule_line: number | null;
  readonly action: StepAction;
  readonly target_queue: string | null;
  readonly target_qmgr: string | null;
  readonly keeps_header: number | null;
  readonly remote: number;
  readonly outcome: Attempt['outcome'];
  readonly mq_reason: number | null;
  readonly reached: string | null;
  readonly declined: 'sealed' | null;
  readonly batch: number | null;
}

/** All are null when `runId` is. */
interface RunColumns extends Omit<Run, 'tableHash' | 'note' | 'sudoUser' | 'mqUser'> {
  readonly sudoUser: string | null;
  readonly mqUser: string | null;
  readonly runId: number | null;
  readonly tableHash: string | null;
  readonly note: string | null;
}

export type EntryRow = StayColumns & AttemptColumns & RunColumns;

export function entryOf(row: EntryRow): HistoryEntry {
  const stay = stayOf(row);
  return { stay, attempt: attemptOf(row, stay.ref), isAwaiting: stay.nextAt !== undefined && row.is_awaiting === 1 };
}

function stayOf(row: StayColumns): Stay {
  return {
    id: row.id,
    queueManager: row.queueManager,
    queue: row.queue,
    sandbox: row.sandbox,
    ref: {
      identity: row.identity.toString('latin1'),
      length: row.length,
      isPersistent: row.persistent === 1,
      reason: row.reason ?? undefined,
      destQ: row.dest_q ?? undefined,
      destQMgr: row.dest_qmgr ?? undefined,
      deadLetteredAt: row.dead_lettered_at ?? undefined,
    },
    bodyHash: row.body_hash ?? undefined,
    sender:
      row.sender_application === null ? undefined : { application: row.sender_application, user: row.sender_user },
    keys: keysIn(row.keys),
    firstSeenAt: row.first_seen_at,
    state: row.state,
    stateAt: row.state_at,
    rest: row.state === 'present' ? (row.rest ?? undefined) : undefined,
    nextAt: row.state === 'present' ? (row.next_at ?? undefined) : undefined,
    restTarget: row.left_target ?? undefined,
    wasTakenOver: row.has_heir === 1,
    nextId: row.next_id ?? undefined,
    copyUntil: row.copy_until ?? undefined,
    copyEnd: row.copy_end ?? undefined,
    eraseNote: row.erase_note ?? undefined,
  };
}

function attemptOf(row: AttemptColumns & RunColumns, ref: MessageRef): PastAttempt | undefined {
  if (row.at === null) return undefined;
  const target = targetOf(row.target_queue, row.target_qmgr);
  const delivery = target ? deliveryTo(target, row.keeps_header === 1) : undefined;
  const isSettled = row.outcome === 'failed' && row.batch !== null;
  return {
    step: { ref, action: row.action, delivery, ruling: undefined },
    at: row.at,
    outcome: row.outcome,
    mqReason: row.mq_reason ?? undefined,
    isRemote: row.remote === 1,
    reached: reachedOf(row.reached),
    declined: row.declined ?? undefined,
    ruleLine: row.rule_line ?? undefined,
    times: row.times,
    lastAt: isSettled ? row.at : row.last_at,
    settledAt: isSettled ? row.last_at : undefined,
    run: runOf(row),
  };
}

function runOf(row: RunColumns): PastAttempt['run'] {
  if (row.runId === null) return undefined;
  return {
    id: row.runId,
    startedAt: row.startedAt,
    user: row.user,
    sudoUser: row.sudoUser ?? undefined,
    mqUser: row.mqUser ?? undefined,
    host: row.host,
    command: row.command,
    tableHash: row.tableHash ?? undefined,
    note: row.note ?? undefined,
  };
}
