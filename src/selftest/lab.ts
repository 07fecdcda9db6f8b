import { Handler, MemoryLedger, type Totals, systemClock } from '../engine/index.js';
import type { Message } from '../message/message.js';
import type { Target } from '../message/names.js';
import type { Connect, Connection } from '../mq/connection.js';
import { compileTable } from '../rules/compile/compile.js';
import { expectFound } from './check.js';
import { SetUpError, TestQueues } from './queues.js';
import { isOurs, text } from './messages.js';
import { IN } from './objects.js';

/** On a queue manager that misbehaves, the passes might never end. */
const MAX_PASSES_MS = 10_000;

export const local = (queue: string): Target => ({ queue, queueManager: '' });

export interface LabOptions {
  readonly stop?: AbortSignal | undefined;
  readonly syncPuts?: boolean | undefined;
}

/** What a check does to a queue manager. It uses the Connection interface alone, so it works on any of them. */
export class Lab {
  readonly queues: TestQueues;
  readonly #connections: Connection[] = [];
  readonly stop: AbortSignal;

  constructor(
    private readonly open: Connect,
    private readonly options: LabOptions = {},
  ) {
    this.stop = options.stop ?? new AbortController().signal;
    this.queues = new TestQueues(open, this.stop);
  }

  /** A new connection, which lasts as long as the check. It never gives the token of someone else's message. */
  async connect(): Promise<Connection> {
    const connection = await this.open();
    this.#connections.push(connection);
    const openInput = connection.openInput.bind(connection);
    connection.openInput = async (queue, access) => {
      const input = await openInput(queue, access);
      const browse = input.browse.bind(input);
      input.browse = async (options) => {
        const found = await browse(options);
        if (found && !isOurs(found)) throw new SetUpError('foreign', queue);
        return found;
      };
      return input;
    };
    return connection;
  }

  /** Puts and commits messages, or texts. */
  send(queue: string, ...messages: readonly (Message | string)[]): Promise<void> {
    return this.queues.send(
      queue,
      messages.map((message) => (typeof message === 'string' ? text(message) : message)),
    );
  }

  async bodies(queue: string): Promise<string[]> {
    return (await this.queues.browse(queue)).map(({ data }) => data.toString());
  }

  async firstOn(queue: string): Promise<Message> {
    return expectFound(`a message on ${queue}`, (await this.queues.browse(queue))[0]);
  }

  /** Sends any messages to IN, and opens it on a new connection, with the cursor on the first. */
  async reading(...messages: readonly (Message | string)[]) {
    if (messages.length > 0) await this.send(IN, ...messages);
    const connection = await this.connect();
    const input = await connection.openInput(IN, 'get');
    const first = expectFound('a browse finds the first message', await input.browse({ at: 'first', maxBytes: 100 }));
    return {
      connection,
      input,
      first,
      next: (maxBytes = 100) => input.browse({ at: 'next', maxBytes }),
      take: async () => expectFound('a get finds the message browsed', await input.get(first.token, first.length)),
      passingTo: (queue: string) => connection.openOutput(local(queue), { context: { passFrom: input } }),
    };
  }

  /** Opens a queue for output, on a new connection. */
  async writing(queue: string) {
    const connection = await this.connect();
    return { connection, output: await connection.openOutput(local(queue), { context: 'set' }) };
  }

  /** Runs the real engine on IN, with no journal: for one pass, or until it is done if the table says WAIT(NO). */
  async handle(...rules: readonly string[]): Promise<Totals> {
    const { table } = compileTable(rules.join('\n'));
    if (!table) throw new Error("A check's rules table is not valid.");
    const once = table.control.waitMs === Infinity;
    const handler = new Handler({
      table,
      selects: isOurs,
      once,
      batchSize: 100,
      limit: Infinity,
      rate: Infinity,
      maxFill: 80,
      syncPuts: this.options.syncPuts ?? false,
      ledger: new MemoryLedger(),
      connect: this.open,
      clock: systemClock,
      observer: { report: () => undefined, ready: () => Promise.resolve() },
      stop: AbortSignal.any(once ? [this.stop] : [this.stop, AbortSignal.timeout(MAX_PASSES_MS)]),
    });
    const connection = await this.open();
    this.#connections.push(connection);
    await handler.serve(connection, IN);
    return handler.totals();
  }

  /** Ends the connections of a check, which backs out their work. */
  async endCheck(): Promise<void> {
    await Promise.all(this.#connections.splice(0).map((connection) => connection.disconnect()));
  }

  async close(): Promise<void> {
    await this.endCheck().finally(() => this.queues.disconnect());
  }
}
