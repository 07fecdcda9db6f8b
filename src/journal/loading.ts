import type { CommitOutcome, Intent, Note, Recorder } from '../engine/ledger.js';
import { type QueueKey, type Scribe, uniqueId } from './scribe.js';
import { Stays } from './stays.js';

/** Records the puts of a file's messages to one queue. They have no counts, and the file is their copy. */
export class Loading implements Recorder {
  readonly #stays: Stays;

  constructor(
    private readonly scribe: Scribe,
    queue: QueueKey,
  ) {
    this.#stays = new Stays(scribe, scribe.queueId(queue));
  }

  note(notes: readonly Note[]): void {
    const { scribe } = this;
    scribe.store.write(() => {
      scribe.sign();
      for (const { sighting, at, failure } of notes)
        if (failure) scribe.failed(this.#stays.fromFile(sighting, at), failure);
    });
  }

  prepare(intents: readonly Intent[], at: number): (outcome: CommitOutcome) => void {
    const { scribe } = this;
    const batch = uniqueId();
    const ids = scribe.store.writeSynced(() => {
      scribe.sign();
      return intents.map(({ step, isRemote }) => {
        const id = this.#stays.fromFile(step.sighting, at);
        scribe.intend(id, step, isRemote, batch, at);
        return id;
      });
    });
    return (outcome) =>
      scribe.store.write(() => {
        if (outcome.kind === 'committed') return scribe.committed(batch);
        if (outcome.kind === 'in-doubt') return scribe.unanswered(batch, outcome.reason);
        scribe.backedOut(batch);
        for (const id of ids) scribe.store.sql('DELETE FROM messages WHERE id = ?').run(id);
      });
  }
}
