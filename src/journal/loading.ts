import { createHash, randomBytes } from 'node:crypto';
import {
  type CommitOutcome,
  FINGERPRINT_LENGTH,
  type Identity,
  type Intent,
  type Note,
  type Recorder,
  type Settle,
  type Step,
  fingerprintOfMessage,
} from '../engine/index.js';
import type { Message } from '../message/message.js';
import { layersOf } from '../message/parsed-message.js';
import { TOKEN_LENGTH } from '../mq/connection.js';
import { type AttemptLog, type QueueKey, blobOf, uniqueId } from './attempt-log.js';
import { ClaimedError } from './errors.js';
import { FreshStarts } from './fresh-starts.js';
import { GotMessages } from './got-messages.js';
import { MessageRows, rangeOf } from './message-rows.js';
import type { Store } from './store.js';

const LOADS = `messages CROSS JOIN queues ON queues.id = queue_id CROSS JOIN attempts ON message_id = messages.id
  WHERE state = 'from-file' AND (qmgr, queue, sandbox) = (:queueManager, :queue, :sandbox)`;

export const digestOfBody = (message: Message): string =>
  createHash('sha256')
    .update(message.data.subarray(layersOf(message).bodyOffset))
    .digest('binary');

/**
 * A message in a file has no MsgToken. Its load is recorded with one that is made up: a mark and the start of its body's
 * digest, which are its tag, then random bytes that keep it apart from its twins. Loads in format 1 have no tag.
 */
const [MARK, TAG_LENGTH] = ['SHA', 9];
const tagOf = (message: Message) => (MARK + digestOfBody(message)).slice(0, TAG_LENGTH);
const upToTag = (identity: Identity) => identity.slice(0, FINGERPRINT_LENGTH + TAG_LENGTH);

export const madeUpToken = (message: Message): Buffer =>
  Buffer.concat([blobOf(tagOf(message)), randomBytes(TOKEN_LENGTH - TAG_LENGTH)]);

/** The loads onto one queue that the journal knows of. */
export class PastLoads {
  /** The id of the newest stay when this object was made. */
  readonly lastId: number;
  /** By fingerprint and then by tag, the times of the loads that `take` has not yet matched, newest first. */
  readonly #left = new Map<string, Map<string, number[]>>();

  constructor(
    private readonly store: Store,
    private readonly queue: QueueKey,
    private readonly outcome: 'moved' | 'in-doubt' = 'moved',
  ) {
    this.lastId = lastStayIn(store);
  }

  /** Whether such a message was loaded since then. Each load matches only one message. Ask in order of `since`. */
  take(message: Message, since = 0): boolean {
    const fingerprint = fingerprintOfMessage(message);
    const loads = this.#left.get(fingerprint) ?? this.#read(fingerprint);
    for (const tag of loads.size > 0 ? [tagOf(message), ''] : []) {
      for (let at; (at = loads.get(tag)?.pop()) !== undefined;) if (at >= since) return true;
    }
    return false;
  }

  #read(fingerprint: string): Map<string, number[]> {
    const [low, high] = rangeOf(fingerprint);
    const query = `SELECT identity, at FROM ${LOADS} AND identity > :low AND identity < :high AND outcome = :outcome
      ORDER BY at DESC`;
    const { store, queue, outcome } = this;
    const rows = store.read(() =>
      store.sql<{ identity: Buffer; at: number }>(query).all({ ...queue, low, high, outcome }),
    );
    const loads = new Map<string, number[]>();
    for (const { identity, at } of rows) {
      const start = upToTag(identity.toString('latin1')).slice(FINGERPRINT_LENGTH);
      const tag = start.startsWith(MARK) ? start : '';
      if (!loads.get(tag)?.push(at)) loads.set(tag, [at]);
    }
    if (loads.size > 0) this.#left.set(fingerprint, loads);
    return loads;
  }
}

const lastStayIn = (store: Store): number =>
  store.read(() => store.sql<{ id: number | null }>('SELECT max(id) AS id FROM messages').get()?.id ?? 0);

/** Records the puts of a file's messages to one queue. It keeps no attempt counts and no copies. */
export class Loading implements Recorder {
  /** What other loads have put on the queue, or may have, since the check for doubles. */
  readonly #loadedByOthers = new Set<string>();
  readonly #freshStarts: FreshStarts;
  readonly #got: GotMessages;

  /** `checkedUpTo` is the `lastId` of the check for doubles. If it is undefined, other loads are ignored. */
  static async open(log: AttemptLog, queue: QueueKey, checkedUpTo: number | undefined): Promise<Loading> {
    return new Loading(log, queue, new MessageRows(log, await log.queueId(queue)), checkedUpTo);
  }

  private constructor(
    private readonly log: AttemptLog,
    private readonly queue: QueueKey,
    private readonly rows: MessageRows,
    private checkedUpTo: number | undefined,
  ) {
    this.#freshStarts = new FreshStarts(log.store, queue);
    this.#got = new GotMessages(log.store, log.keys);
  }

  got(...seen: Parameters<GotMessages['read']>): Promise<void> {
    return this.#got.read(...seen);
  }

  note(notes: readonly Note[]): Promise<void> {
    const { log } = this;
    return log.store.write(() => {
      log.sign();
      for (const { at, failure } of notes) {
        if (failure) log.failed(this.#newRow(failure.step, at), failure);
      }
    });
  }

  withoutRoom(): [] {
    this.log.store.requireInPlace();
    return [];
  }

  prepare(intents: readonly Intent[], at: number): Promise<Settle> {
    return this.log.store.aroundCommit(() => this.#intend(intents, at), true);
  }

  #intend(intents: readonly Intent[], at: number): (outcome: CommitOutcome) => void {
    const { log } = this;
    const batch = uniqueId();
    this.#findOtherLoads();
    this.#freshStarts.give(intents);
    log.sign();
    const ids = intents.map((intent) => {
      const { step } = intent;
      if (this.#loadedByOthers.has(upToTag(step.ref.identity))) throw new ClaimedError('load');
      const id = this.#newRow(step, at);
      log.intend(id, intent, batch, at);
      return id;
    });
    return (outcome) => {
      if (outcome.kind === 'committed') return log.committed(batch);
      if (outcome.kind === 'in-doubt') return log.unanswered(batch, outcome.reason);
      log.backedOut(batch);
      for (const id of ids) log.store.sql('DELETE FROM messages WHERE id = ?').run(id);
    };
  }

  #newRow(step: Step, at: number): number {
    const id = this.rows.fromFile(step.ref, at, this.#got.senderOf(step));
    this.#got.write(step, id);
    return id;
  }

  #findOtherLoads(): void {
    if (this.checkedUpTo === undefined) return;
    const { store, runId } = this.log;
    const query = `SELECT identity FROM ${LOADS} AND messages.id > :id AND messages.run_id != :runId AND outcome != 'failed'`;
    const rows = store.sql<{ identity: Buffer }>(query).all({ ...this.queue, id: this.checkedUpTo, runId });
    for (const { identity } of rows) this.#loadedByOthers.add(upToTag(identity.toString('latin1')));
    this.checkedUpTo = lastStayIn(store);
  }
}
