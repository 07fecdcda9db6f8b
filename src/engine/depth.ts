import type { Token } from '../mq/connection.js';
import { MqError, isConnectionLost } from '../mq/errors.js';
import type { Session } from './session.js';

/** The depth of the input queue, or undefined if it cannot be asked: a handler's id may have only browse and get. */
export async function inquireDepth({ connection, resolved }: Session): Promise<number | undefined> {
  try {
    const attributes = await connection.inquireQueue(resolved.queue);
    return attributes.type === 'local' ? attributes.depth : undefined;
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
