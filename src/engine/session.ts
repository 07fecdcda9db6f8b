import type { Connection, InputQueue } from '../mq/connection.js';
import { Outputs } from './outputs.js';

/** What is open on one connection in order to take messages from a queue. Disconnecting closes it all. */
export interface Session {
  readonly connection: Connection;
  /** The input queue, as named. */
  readonly queue: string;
  readonly input: InputQueue;
  readonly outputs: Outputs;
}

export async function openSession(connection: Connection, queue: string): Promise<Session> {
  const input = await connection.openInput(queue, 'get');
  return { connection, queue, input, outputs: new Outputs(connection, input) };
}
