import { FINGERPRINT_LENGTH, type MessageRef, refOf } from '../engine/index.js';
import { type ParsedMessage, parseMessage } from '../message/parsed-message.js';
import { ROWS_PER_RUN } from './attempt-log.js';
import { Copies } from './copies.js';
import type { JournalScope } from './history.js';
import { rangeOf } from './message-rows.js';
import type { Store } from './store.js';

/** A discarded message, or the original of a repaired one, that the journal has whole. */
export interface KeptCopy {
  readonly messageId: number;
  readonly queueId: number;
  readonly queueManager: string;
  readonly queue: string;
  readonly ref: MessageRef;
  readonly keptAt: number;
  /** Its discard, or an earlier restore, is in doubt or still under way. To put it back could double it. */
  readonly isInDoubt: boolean;
  /** The unit of work that its discard is in doubt with. */
  readonly batch: number | null;
  /** A repair has put another message in its place, or may have. */
  readonly wasRepaired: boolean;
  readonly claim: number | null;
}

export interface CopySearch extends JournalScope {
  readonly onlyInDoubt?: boolean;
  readonly origin?: string | undefined;
  readonly selects?: ((message: ParsedMessage, now: number) => boolean) | undefined;
}

const OWN_ATTEMPTS = `SELECT 1 FROM attempts WHERE attempts.message_id = messages.id AND outcome != 'failed'`;

const COPIES = `SELECT message_id AS messageId, queue_id AS queueId, qmgr AS queueManager, queue, identity, state, claim,
    at AS keptAt, batch, EXISTS (${OWN_ATTEMPTS} AND action = 'REPAIR') AS repairs
  FROM copies CROSS JOIN messages ON messages.id = message_id JOIN queues ON queues.id = queue_id
  WHERE sandbox = :sandbox AND qmgr = coalesce(:queueManager, qmgr) AND queue = coalesce(:queue, queue)
    AND identity > :low AND identity < :high AND copies.expires_at > :now
    AND (NOT :onlyInDoubt OR state = 'in-doubt' OR claim IS NOT NULL)
    AND (:run IS NULL OR EXISTS (${OWN_ATTEMPTS} AND action != 'RESTORE'
      AND attempts.run_id >= :run AND attempts.run_id < :run + ${ROWS_PER_RUN}))
  ORDER BY at, message_id`;

type CopyRow = Omit<KeptCopy, 'ref' | 'isInDoubt' | 'wasRepaired'> & {
  identity: Buffer;
  state: string;
  repairs: number;
};

/** The copies that match, oldest first. It holds one body at a time. */
export function findCopies(store: Store, search: CopySearch): KeptCopy[] {
  const { sandbox, queueManager, queue, msgId, run, origin, now, selects } = search;
  const [low, high] = rangeOf(msgId?.toString('latin1') ?? '');
  const [copies, onlyInDoubt] = [new Copies(store), Number(search.onlyInDoubt ?? false)];
  return store.read(() => {
    const rows = store.sql<CopyRow>(COPIES).all({ sandbox, queueManager, queue, low, high, now, run, onlyInDoubt });
    return rows.flatMap(({ identity, state, repairs, ...row }) => {
      const message = copies.read(row.messageId);
      const parsed = message && parseMessage(message, origin);
      if (!parsed || selects?.(parsed, now) === false) return [];
      const ref = refOf(parsed, identity.toString('latin1'));
      return [{ ...row, ref, isInDoubt: state === 'in-doubt' || row.claim !== null, wasRepaired: repairs > 0 }];
    });
  });
}

/**
 * Whether the journal has seen a message with the same ids and header since this copy came into doubt. If so, it is the
 * same message with a new token, and the later record says what happened to it.
 */
export function wasSeenAgain(store: Store, { messageId, ref }: KeptCopy): boolean {
  const [low, high] = rangeOf(ref.identity.slice(0, FINGERPRINT_LENGTH));
  const query = `SELECT 1 FROM messages AS own CROSS JOIN main.messages AS later INDEXED BY messages_by_identity
    WHERE own.id = :messageId AND later.identity > :low AND later.identity < :high AND later.id > own.id
      AND later.queue_id = own.queue_id AND later.dead_lettered_at IS own.dead_lettered_at
      AND (later.dest_q IS own.dest_q OR later.dest_q IS NULL OR own.dest_q IS NULL)
      AND (later.batch IS NULL OR later.batch IS NOT own.batch)
      AND later.first_seen_at > (SELECT max(at) FROM attempts WHERE message_id = own.id AND outcome = 'in-doubt')
      AND later.state != 'from-file'`;
  return store.read(() => store.sql<unknown>(query).get({ messageId, low, high }) !== undefined);
}
