import { MqError, isConnectionLost } from '../mq/errors.js';
import type { Session } from './session.js';

/** The depth of the input queue, or undefined if it cannot be asked: a handler's id may have only browse and get. */
export async function inquireDepth({ connection, input }: Session): Promise<number | undefined> {
  try {
    const attributes = await connection.inquireQueue(input.resolved.queue);
    return attributes.type === 'local' ? attributes.depth : undefined;
  } catch (error) {
    if (error instanceof MqError && !isConnectionLost(error)) return undefined;
    throw error;
  }
}

/** The depth of the input queue, by browsing it all if there is no other way. */
export async function countMessages(session: Session, stop: AbortSignal): Promise<number> {
  const depth = await inquireDepth(session);
  if (depth !== undefined) return depth;
  const queue = await session.connection.openInput(session.queue, 'browse');
  let count = 0;
  while (!stop.aborted && (await queue.browse({ at: count ? 'next' : 'first', maxBytes: 0 }))) count++;
  await queue.close();
  return count;
}
