import { setImmediate } from 'node:timers/promises';
import { parseDumped } from '../../dump/headers-only.js';
import type { Target } from '../../message/names.js';
import { TOKEN_LENGTH, type Token } from '../../mq/connection.js';
import { type BrowsedMessage, Cursor, PREFIX_BYTES, type Reading, browseAll } from '../../mq/cursor.js';
import type { OpenQueue } from '../connect/open-queue.js';
import type { HeldDump } from '../dump-file.js';
import type { OpenDump } from '../query/source.js';

/** A sandbox and a dump answer without the event loop, so long work has to give it a turn this often. */
const MESSAGES_A_TURN = 200;

/** A queue or a dump whose messages can be found again by token. A dump's messages have their numbers for tokens. */
export type Browsable =
  OpenQueue | (Omit<OpenDump, 'read'> & { read(origin: string | undefined): AsyncIterable<BrowsedMessage> });

/** Opens a queue or a dump afresh, runs the work, and closes it. */
export type WithSource = <T>(work: (source: Browsable) => Promise<T>) => Promise<T>;

export function dumpSource(dump: HeldDump, names: Target): Browsable {
  async function* read(origin: string | undefined) {
    let number = 0;
    for await (const message of dump.messages()) {
      const token = Buffer.alloc(TOKEN_LENGTH);
      token.writeUInt32BE(++number, TOKEN_LENGTH - 4);
      yield { ...parseDumped(message, origin), token };
    }
  }
  return { ...names, read };
}

/** The same items, with pauses in which other requests are answered. It throws once the signal has aborted. */
export async function* inTurns<T>(all: AsyncIterable<T> | Iterable<T>, signal?: AbortSignal): AsyncIterable<T> {
  let count = 0;
  for await (const one of all) {
    if (++count % MESSAGES_A_TURN === 0) await setImmediate();
    signal?.throwIfAborted();
    yield one;
  }
}

export const browseSource = (
  source: Browsable,
  reading: Reading,
  signal?: AbortSignal,
): AsyncIterable<BrowsedMessage> =>
  inTurns(
    source.connection ? browseAll(source.connection, source.queue, reading) : source.read(reading.origin),
    signal,
  );

/** Those of the messages with these tokens that are still there. */
export async function* lookUp(
  source: Browsable,
  tokens: readonly Token[],
  reading: Reading,
): AsyncIterable<BrowsedMessage> {
  if (!source.connection) {
    const wanted = new Set(tokens.map((token) => token.toString('hex')));
    for await (const message of browseSource(source, reading)) {
      if (wanted.delete(message.token.toString('hex'))) yield message;
      if (wanted.size === 0) return;
    }
    return;
  }
  const cursor = await Cursor.open(source.connection, source.queue);
  try {
    for (const token of tokens) {
      const start = await cursor.lookUp(token, PREFIX_BYTES);
      const message = start && (await cursor.readOn(start, reading));
      if (message) yield message;
    }
  } finally {
    await cursor.close().catch(() => undefined);
  }
}
