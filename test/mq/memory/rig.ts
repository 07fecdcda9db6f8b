import type { Timer } from '../../../src/mq/memory/queue-manager.js';
import { bodyOf } from '../../kit/messages.js';

/** Time that passes only when told to. */
export class ManualTimer implements Timer {
  #now = Date.UTC(2025, 5, 1);
  #sleepers = [];

  now = () => this.#now;

  sleep = (ms, signal) =>
    new Promise<void>((wake) => {
      this.#sleepers.push({ until: this.#now + ms, wake });
      signal?.addEventListener('abort', () => wake());
    });

  advance(ms) {
    this.#now += ms;
    for (const { until, wake } of this.#sleepers) if (until <= this.#now) wake();
  }
}

/** An application with `from` open for input, and the calls that tests make most. */
export async function application(queueManager, from = 'DLQ') {
  const connection = await queueManager.connect();
  const input = await connection.openInput(from, 'get');
  const browse = (at, waitMs = 0) => input.browse({ at, maxBytes: 1000, waitMs });
  const open = (queue, queueManager = '') => connection.openOutput({ queue, queueManager }, { context: 'set' });
  const getFirst = async () => {
    const { token, length } = await browse('first');
    return input.get(token, length);
  };
  return { connection, input, browse, open, getFirst };
}

export const bodies = (queueManager, queue) => queueManager.messages(queue).map(bodyOf);

/** The reason with which a call fails, or 0. */
export const reasonOf = (call) =>
  call.then(
    () => 0,
    (error) => error.reason ?? error,
  );
