import type { Message } from '../message/message.js';
import type { Browsed, Connect, Connection, InputQueue, OutputQueue } from '../mq/connection.js';
import { TruncatedError } from '../mq/errors.js';
import { isOurs } from './messages.js';

/** Enough for most test messages, and within any channel's MAXMSGL. */
const BROWSE_BYTES = 8192;
const UNIT_OF_WORK = 50;
/** More than a test queue holds. It ends a browse whose cursor does not move. */
const MAX_BROWSES = 6000;

/** A test queue cannot be used as it is. */
export class SetUpError extends Error {
  constructor(
    readonly fault: 'missing' | 'not-local' | 'not-authorized' | 'foreign' | 'uncommitted' | 'in-use',
    readonly queue: string,
  ) {
    super(`${queue} is ${fault}`);
  }
}

/** Fills, reads and empties the test queues. It keeps one connection and its handles, since each call is a round trip. */
export class TestQueues {
  #connection: Connection | undefined;
  readonly #inputs = new Map<string, InputQueue>();
  readonly #outputs = new Map<string, OutputQueue>();

  constructor(
    private readonly connect: Connect,
    private readonly stop: AbortSignal,
  ) {}

  async send(queue: string, messages: readonly Message[]): Promise<void> {
    const [connection, output] = [await this.#connected(), await this.#output(queue)];
    for (let at = 0; at < messages.length; at += UNIT_OF_WORK) {
      this.stop.throwIfAborted();
      try {
        for (const message of messages.slice(at, at + UNIT_OF_WORK)) await output.put(message);
      } catch (error) {
        await connection.backout();
        throw error;
      }
      await connection.commit();
    }
  }

  /** The committed messages on a queue, whole. It refuses a queue that holds someone else's. */
  async browse(queue: string): Promise<Message[]> {
    const input = await this.#input(queue);
    const messages: Message[] = [];
    while (messages.length < MAX_BROWSES) {
      const found = await input.browse({ at: messages.length === 0 ? 'first' : 'next', maxBytes: BROWSE_BYTES });
      if (!found) break;
      if (!isOurs(found)) throw new SetUpError('foreign', queue);
      const isCut = found.data.length < found.length;
      messages.push((isCut && (await input.browse({ at: found.token, maxBytes: found.length }))) || found);
    }
    return messages;
  }

  /** Takes the test messages off a queue, and leaves any others. It relies on as little of MQ as it can. */
  async empty(queue: string): Promise<{ taken: Message[]; hasForeign: boolean }> {
    const [connection, input] = [await this.#connected(), await this.#input(queue)];
    const taken: Message[] = [];
    let hasForeign = false;
    let at: 'first' | 'next' = 'first';
    for (let browses = 0; browses < MAX_BROWSES; browses++) {
      const found = await input.browse({ at, maxBytes: BROWSE_BYTES });
      if (!found) break;
      hasForeign ||= !isOurs(found);
      const message = isOurs(found) ? await take(input, found) : undefined;
      if (!message) at = 'next';
      else if (taken.push(message) % UNIT_OF_WORK === 0) await connection.commit();
    }
    if (taken.length % UNIT_OF_WORK > 0) await connection.commit();
    return { taken, hasForeign };
  }

  /** The next call makes a new connection. */
  async disconnect(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    this.#inputs.clear();
    this.#outputs.clear();
    await connection?.disconnect();
  }

  async #connected(): Promise<Connection> {
    return (this.#connection ??= await this.connect());
  }

  async #input(queue: string): Promise<InputQueue> {
    const input = this.#inputs.get(queue) ?? (await (await this.#connected()).openInput(queue, 'get'));
    this.#inputs.set(queue, input);
    return input;
  }

  async #output(queue: string): Promise<OutputQueue> {
    const connection = await this.#connected();
    const output =
      this.#outputs.get(queue) ?? (await connection.openOutput({ queue, queueManager: '' }, { context: 'set' }));
    this.#outputs.set(queue, output);
    return output;
  }
}

const take = (input: InputQueue, { token, length }: Browsed) =>
  input.get(token, Math.max(length, BROWSE_BYTES)).catch((error: unknown) => {
    if (error instanceof TruncatedError) return input.get(token, error.length);
    throw error;
  });
