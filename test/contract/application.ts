import { MQ } from '../../src/message/symbols.js';
import type { Connection } from '../../src/mq/connection.js';
import { plainMessage } from '../kit/messages.js';
import { IN, OUT, SMALL } from './queues.js';

export const local = (queue) => ({ queue, queueManager: '' });
export const text = (body, md = {}) => plainMessage({ body, md });

/** Expects a call to reject with an MqError for this reason. */
export async function refused(promise, call, reason: keyof typeof MQ) {
  await expect(promise).rejects.toMatchObject({ name: 'MqError', call, reason: MQ[reason] });
}

/** What the tests do through the Connection interface alone, so that it works on any queue manager. */
export class Application {
  #connections: Connection[] = [];

  constructor(private readonly open: () => Promise<Connection>) {}

  async connect() {
    const connection = await this.open();
    this.#connections.push(connection);
    return connection;
  }

  /** Puts and commits messages, or texts. */
  async send(queue, ...messages) {
    const connection = await this.open();
    try {
      const output = await connection.openOutput(local(queue), { context: 'set' });
      for (const message of messages) await output.put(typeof message === 'string' ? text(message) : message);
      await connection.commit();
    } finally {
      await connection.disconnect();
    }
  }

  /** The committed messages on a queue. */
  async messages(queue, { remove = false } = {}) {
    const connection = await this.open();
    try {
      const input = await connection.openInput(queue, 'get');
      const messages = [];
      for (let found; (found = await input.browse({ at: 'next', maxBytes: 2 ** 21 }));) messages.push(found);
      if (remove) for (const { token, length } of messages) await input.get(token, length);
      await connection.commit();
      return messages;
    } finally {
      await connection.disconnect();
    }
  }

  bodies = async (queue) => (await this.messages(queue)).map(({ data }) => data.toString());

  /** Sends any messages to IN, and opens it on a new connection, with the cursor on the first. */
  async reading(...messages) {
    if (messages.length > 0) await this.send(IN, ...messages);
    const connection = await this.connect();
    const input = await connection.openInput(IN, 'get');
    const first = await input.browse({ at: 'first', maxBytes: 100 });
    const take = () => input.get(first.token, first.length);
    const passingTo = (queue) => connection.openOutput(local(queue), { context: { passFrom: input } });
    return { connection, input, first, take, passingTo };
  }

  /** Opens a queue for output, on a new connection. */
  async writing(queue) {
    const connection = await this.connect();
    return { connection, output: await connection.openOutput(local(queue), { context: 'set' }) };
  }

  async emptyQueues() {
    for (const queue of [IN, OUT, SMALL]) await this.messages(queue, { remove: true });
  }

  async disconnectAll() {
    for (const connection of this.#connections.splice(0)) await connection.disconnect();
  }
}
