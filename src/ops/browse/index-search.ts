import type { Selection } from '../selection.js';
import type { QueueIndex } from './queue-index.js';
import { browseSource, inTurns } from './source.js';
import { Task } from './task.js';

const FOLLOW_MS = 100;

/** Tries a selection on an index as it fills. Only if the headers leave messages undecided does it browse again. */
export class IndexSearch {
  /** For each position that it has reached. */
  readonly matches: boolean[] = [];
  readonly task: Task;
  /** The positions of those that need more than their headers, by token. */
  readonly #open = new Map<string, number>();

  constructor(index: QueueIndex, selection: Selection, mayReadContent: boolean) {
    this.task = new Task(async (signal) => {
      const now = Date.now();
      while (index.browse.state === 'running' || this.matches.length < index.length) {
        for await (const message of inTurns(index.messages(this.matches.length), signal)) {
          const answer = selection.decide(message, now);
          if (answer === undefined) this.#open.set(message.token.toString('latin1'), this.matches.length);
          this.matches.push(answer === true);
        }
        await index.browse.wait(FOLLOW_MS);
        signal.throwIfAborted();
      }
      if (this.#open.size === 0 || !mayReadContent || index.browse.state === 'failed') return;
      const { withSource, origin } = index.setting;
      const unseen = new Set(this.#open.keys());
      await withSource(async (source) => {
        for await (const message of browseSource(source, { origin, bytesNeeded: selection.bytesNeeded() }, signal)) {
          const token = message.token.toString('latin1');
          const position = this.#open.get(token);
          const answer = position === undefined ? undefined : selection.decide(message, now);
          unseen.delete(token);
          if (position === undefined || answer === undefined) continue;
          this.matches[position] = answer;
          this.#open.delete(token);
        }
      });
      // These have left the queue, so they match nothing.
      for (const token of unseen) this.#open.delete(token);
    });
  }

  get undecided(): number {
    return this.task.state === 'running' ? 0 : this.#open.size;
  }
}
