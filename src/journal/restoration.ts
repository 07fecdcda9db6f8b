import { type Identity, type Sighting, fingerprintOf, sightingOf } from '../engine/identity.js';
import type { CommitOutcome, Intent, Note, Recorder } from '../engine/ledger.js';
import { type Step, deliveryTo } from '../engine/step.js';
import { type Letter, readLetter } from '../message/letter.js';
import { Copies } from './copies.js';
import { ClaimedError } from './errors.js';
import { type QueueKey, type Scribe, blobOf, uniqueId } from './scribe.js';
import { rangeOf } from './stays.js';
import type { Store } from './store.js';

/** A discarded message that the journal can put back. */
export interface Restorable {
  readonly messageId: number;
  readonly queueId: number;
  readonly queue: string;
  readonly sighting: Sighting;
  /** Its discard, or an earlier restore, is in doubt or still under way. To put it back could double it. */
  readonly isInDoubt: boolean;
  /** A repair has put another message in its place, or may have. */
  readonly wasRepaired: boolean;
  readonly claim: number | null;
}

export interface CopySearch extends Omit<QueueKey, 'queue'> {
  readonly msgId: Buffer | undefined;
  readonly origin?: string | undefined;
  readonly now: number;
  readonly selects: (letter: Letter) => boolean;
}

/** The copies that match, oldest first. It holds one body at a time. */
export function findRestorable(store: Store, search: CopySearch): Restorable[] {
  const { queueManager, sandbox, msgId, origin, now, selects } = search;
  type Row = Omit<Restorable, 'sighting' | 'isInDoubt' | 'wasRepaired'> & {
    identity: Buffer;
    state: string;
    repairs: number;
  };
  const copies = new Copies(store);
  return store.read(() => {
    const rows = store
      .sql<Row>(
        `SELECT message_id AS messageId, queue_id AS queueId, queue, identity, state, claim,
           (SELECT count(*) FROM attempts
            WHERE attempts.message_id = messages.id AND action = 'REPAIR' AND outcome != 'failed') AS repairs
         FROM copies CROSS JOIN messages ON messages.id = message_id JOIN queues ON queues.id = queue_id
         WHERE qmgr = ? AND sandbox = ? AND identity > ? AND identity < ? AND copies.expires_at > ?
         ORDER BY at, message_id`,
      )
      .all(queueManager, sandbox, ...rangeOf(msgId?.toString('latin1') ?? ''), now);
    return rows.flatMap(({ identity, state, repairs, ...row }) => {
      const message = copies.read(row.messageId);
      const letter = message && readLetter(message, origin);
      if (!letter || !selects(letter)) return [];
      const sighting = sightingOf(letter, identity.toString('latin1'));
      return [{ ...row, sighting, isInDoubt: state === 'in-doubt' || row.claim !== null, wasRepaired: repairs > 0 }];
    });
  });
}

/** With the descriptor, context and bytes that it had. */
export function restoreStep(store: Store, { messageId, queue, sighting }: Restorable): Step {
  const source = () => store.read(() => new Copies(store).read(messageId));
  return {
    sighting,
    action: 'RESTORE',
    source,
    delivery: deliveryTo({ queue, queueManager: '' }, true, 'set'),
    ruling: undefined,
  };
}

/** Puts copies back on the queues that they came from: the steps, and the Recorder to run them with. */
export class Restoration implements Recorder {
  readonly steps: readonly Step[];
  readonly #store: Store;
  readonly #copies: Copies;
  readonly #chosen = new Map<Sighting, Restorable>();

  constructor(
    private readonly scribe: Scribe,
    chosen: readonly Restorable[],
  ) {
    this.#store = scribe.store;
    this.#copies = new Copies(scribe.store);
    this.steps = chosen.map((copy) => restoreStep(scribe.store, copy));
    for (const copy of chosen) this.#chosen.set(copy.sighting, copy);
  }

  note(notes: readonly Note[]): void {
    this.#store.write(() => {
      this.scribe.sign();
      for (const { sighting, failure } of notes) {
        const { messageId } = this.#copyOf(sighting);
        if (failure && this.#store.sql<unknown>('SELECT 1 FROM messages WHERE id = ?').get(messageId))
          this.scribe.failed(messageId, failure);
      }
    });
  }

  /** Each copy is claimed before the commit, and only if it is as it was found. So two restores never double one. */
  prepare(intents: readonly Intent[], at: number): (outcome: CommitOutcome) => void {
    const batch = uniqueId();
    const copies = intents.map(({ step }) => ({ step, ...this.#copyOf(step.sighting) }));
    const reclaim = (messageId: number, from: number | null, to: number | null) =>
      this.#store.sql('UPDATE copies SET claim = ? WHERE message_id = ? AND claim IS ?').run(to, messageId, from)
        .changes > 0;
    this.#store.writeSynced(() => {
      this.scribe.sign();
      for (const { step, messageId, queueId, claim } of copies) {
        if (!reclaim(messageId, claim, batch)) throw new ClaimedError();
        this.scribe.intend(messageId, step, false, batch, at);
        this.#protect(messageId, queueId, step.sighting.identity, at);
      }
    });
    return (outcome) =>
      this.#store.write(() => {
        if (outcome.kind === 'in-doubt') return this.scribe.unanswered(batch, outcome.reason);
        for (const { messageId, claim } of copies) {
          if (outcome.kind === 'committed') this.#copies.erase(messageId);
          else reclaim(messageId, batch, claim);
        }
        return outcome.kind === 'committed' ? this.scribe.committed(batch) : this.scribe.backedOut(batch);
      });
  }

  /** This has to be on record before a handler can see the message. */
  #protect(messageId: number, queueId: number, identity: Identity, at: number): void {
    const expiresAt = at + this.scribe.retention.historyMs;
    this.#store
      .sql('INSERT OR REPLACE INTO restorations VALUES (?, ?, ?, ?)')
      .run(blobOf(fingerprintOf(identity)), queueId, expiresAt, at);
    this.#store.sql('UPDATE messages SET expires_at = max(expires_at, ?) WHERE id = ?').run(expiresAt, messageId);
  }

  #copyOf(sighting: Sighting): Restorable {
    const copy = this.#chosen.get(sighting);
    if (!copy) throw new Error('A restore was told of a message that it did not choose.');
    return copy;
  }
}
