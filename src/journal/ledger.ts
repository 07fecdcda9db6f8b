import type {
  CommitOutcome,
  Fingerprint,
  Identity,
  Intent,
  Ledger,
  Note,
  Recalled,
  Settle,
  Step,
} from '../engine/index.js';
import { type AttemptState, UNTRIED } from '../rules/match/attempts.js';
import { type AttemptLog, type QueueKey, shortRunId, uniqueId } from './attempt-log.js';
import { bodyKeyOf } from './body-key.js';
import { Copies, beyondRoom } from './copies.js';
import { FreshStarts } from './fresh-starts.js';
import { GotMessages } from './got-messages.js';
import { MessageRows } from './message-rows.js';
import { discardTimes } from './recent-discards.js';
import { wasRestored } from './restoration.js';
import type { Store } from './store.js';

/** The Ledger of one queue, in the journal. Other processes may be writing to the same rows. */
export class JournalLedger implements Ledger {
  readonly #store: Store;
  readonly #rows: MessageRows;
  readonly #copies: Copies;
  readonly #freshStarts: FreshStarts;
  readonly #got: GotMessages;
  #bodyKey: Buffer | undefined;

  static async open(log: AttemptLog, queue: QueueKey): Promise<JournalLedger> {
    return new JournalLedger(log, queue, await log.queueId(queue));
  }

  private constructor(
    private readonly log: AttemptLog,
    private readonly queue: QueueKey,
    private readonly queueId: number,
  ) {
    this.#store = log.store;
    this.#rows = new MessageRows(log, queueId);
    this.#copies = new Copies(log.store);
    this.#freshStarts = new FreshStarts(log.store, queue);
    this.#got = new GotMessages(log.store, log.keys);
  }

  get runId(): string {
    return shortRunId(this.log.runId);
  }

  recall(fingerprint: Fingerprint, now: number): Recalled {
    return this.#store.read(() => this.#rows.recall(fingerprint, now));
  }

  bodyKey(): Buffer {
    return (this.#bodyKey ??= bodyKeyOf(this.#store));
  }

  async resolvesTo(queue: string): Promise<void> {
    if (queue === this.queue.queue) return;
    const update = 'UPDATE queues SET base_queue = ? WHERE id = ?';
    await this.#store.write(() => this.#store.sql(update).run(queue, this.queueId));
  }

  got(...seen: Parameters<GotMessages['read']>): Promise<void> {
    return this.#got.read(...seen);
  }

  async note(notes: readonly Note[]): Promise<void> {
    await this.log.learnRules(notes.flatMap(({ attemptState, failure }) => rulesOf(attemptState, failure?.step)));
    await this.#store.write(() => {
      for (const note of notes) {
        const id = this.#rows.stay(note, note.failure && this.#got.senderOf(note.failure.step));
        if (!note.failure) continue;
        this.log.failed(id, note.failure);
        this.#got.write(note.failure.step, id);
      }
      if (notes.some(({ failure }) => failure)) this.log.sign();
    });
  }

  withoutRoom(steps: readonly Step[]): readonly Step[] {
    const { copiesMs, maxBytes } = this.log.retention;
    this.#store.requireInPlace();
    const ending = copiesMs > 0 ? steps.filter(({ delivery, replace }) => !delivery || replace) : [];
    return ending.length > 0 ? this.#store.read(() => beyondRoom(ending, this.#copies.room(maxBytes))) : [];
  }

  async prepare(intents: readonly Intent[], at: number): Promise<Settle> {
    await this.log.learnRules(intents.flatMap(({ attemptState, step }) => rulesOf(attemptState, step)));
    const keepsCopies = intents.some(({ copy }) => copy);
    return this.#store.aroundCommit(() => this.#intend(intents, at), keepsCopies);
  }

  #intend(intents: readonly Intent[], at: number): (outcome: CommitOutcome) => void {
    const batch = uniqueId();
    const { retention } = this.log;
    this.log.sign();
    this.#freshStarts.give(intents);
    const taken = intents.map((intent) => {
      const { step, copy, attemptState, bodyHash } = intent;
      const details = { sender: this.#got.senderOf(step), bodyHash };
      const { id, isNew, earlierBatch } = this.#rows.take(step.ref, batch, at, details);
      this.#got.write(step, id);
      // The get found the message under the same token, so the earlier batch did not commit.
      if (earlierBatch !== undefined) {
        this.#disprove(earlierBatch, at);
        this.#copies.remove(id);
      }
      this.log.intend(id, intent, batch, at);
      if (copy && retention.copiesMs > 0) this.#copies.keep(id, copy, at, retention);
      return step.delivery
        ? ({ id, isNew, state: 'moved', attemptState: copy ? UNTRIED : attemptState } as const)
        : ({ id, isNew, state: 'discarded', attemptState: UNTRIED } as const);
    });
    return (outcome) => {
      if (outcome.kind === 'in-doubt') return this.log.unanswered(batch, outcome.reason);
      if (outcome.kind === 'backed-out') {
        this.#release(batch, at);
        this.log.backedOut(batch);
        for (const { id, isNew } of taken) if (isNew) this.#rows.untake(id);
        return;
      }
      for (const { id, state, attemptState } of taken) this.#rows.departed(id, state, attemptState);
      this.log.committed(batch);
    };
  }

  async noteMissing(
    isMissing: (identity: Identity) => boolean,
    pass: { beganAt: number; endedAt: number },
  ): Promise<void> {
    const missing: number[] = [];
    this.#store.read(() => {
      for (const { id, identity } of this.#rows.present(pass.beganAt)) {
        if (isMissing(identity.toString('latin1'))) missing.push(id);
      }
    });
    if (missing.length > 0) await this.#store.write(() => missing.forEach((id) => this.#rows.missed(id, pass)));
  }

  doubts(): ReadonlyMap<Identity, (at: number) => Promise<void>> {
    const rows = this.#store.read(() =>
      this.#store
        .sql<{ identity: Buffer; batch: number }>(
          `SELECT identity, attempts.batch FROM attempts INDEXED BY attempts_in_doubt JOIN messages ON messages.id = message_id
           WHERE outcome = 'in-doubt' AND messages.batch = attempts.batch AND queue_id = ?`,
        )
        .all(this.queueId),
    );
    const disprover = (batch: number) => (at: number) => this.#store.write(() => this.#disprove(batch, at));
    return new Map(rows.map(({ identity, batch }) => [identity.toString('latin1'), disprover(batch)]));
  }

  wasRestored(fingerprint: Fingerprint): boolean {
    return wasRestored(this.#store, this.queue, fingerprint);
  }

  discardTimes(since: number): number[] {
    return discardTimes(this.#store, this.queue, since);
  }

  changeTable(tableHash: string): void {
    this.log.changeTable(tableHash);
  }

  resetCounts(): Promise<void> {
    return this.#store.write(() => this.#rows.resetCounts());
  }

  /** A unit of work commits whole or not at all. So if one message is still there, its whole batch was backed out. */
  #disprove(batch: number, at: number): void {
    this.#release(batch, at);
    this.#store
      .sql(`UPDATE attempts SET outcome = 'failed', last_at = ? WHERE batch = ? AND outcome = 'in-doubt'`)
      .run(at, batch);
  }

  /** The batch's messages are back on the queue, except those that another batch has taken since. */
  #release(batch: number, at: number): void {
    const held = this.#store.sql<{ id: number }>(
      `SELECT messages.id FROM attempts JOIN messages ON messages.id = message_id
       WHERE attempts.batch = ? AND outcome = 'in-doubt' AND messages.batch = attempts.batch`,
    );
    for (const { id } of held.all(batch)) {
      this.#rows.setState(id, 'present', at);
      // To restore this copy would double the message.
      this.#copies.remove(id);
    }
  }
}

const rulesOf = (attemptState: AttemptState | undefined, step: Step | undefined): string[] => [
  ...(attemptState?.counts.map(({ rule }) => rule) ?? []),
  ...(step?.ruling ? [step.ruling.rule.key] : []),
];
