import type { Connection, Token } from '../mq/connection.js';
import { MqError, isConnectionLost } from '../mq/errors.js';
import type { Fill } from './pace.js';
import type { Session } from './session.js';

/** How full a local queue is, or undefined if it cannot be asked: a handler's id may have no inquire authority. */
export async function inquireFill(connection: Connection, queue: string): Promise<Fill | undefined> {
  try {
    const attributes = await connection.inquireQueue(queue);
    return attributes.type === 'local' ? attributes : undefined;
  } catch (error) {
    if (error instanceof MqError && !isConnectionLost(error)) return undefined;
    throw error;
  }
}

/** How many messages there are from this one to the tail. It costs a browse each. */
export async function countFrom(token: Token, { connection, queue }: Session, stop: AbortSignal): Promise<number> {
  const handle = await connection.openInput(queue, 'browse');
  let count = 0;
  while (!stop.aborted && (await handle.browse({ at: count ? 'next' : token, maxBytes: 0 }))) count++;
  await handle.close();
  return count;
}
