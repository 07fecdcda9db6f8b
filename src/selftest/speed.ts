import { randomBytes } from 'node:crypto';
import { systemClock } from '../engine/index.js';
import { stripDeadLetterHeader } from '../message/dead-letter-header.js';
import { type Check, check, expectFound, expectSame } from './check.js';
import { type Lab, local } from './lab.js';
import { deadLetter, text } from './messages.js';
import { IN, OUT } from './objects.js';

const MESSAGES = 1000;
const BYTES = 2048;

/** The rates are in messages a second. */
export interface Speed {
  readonly messages: number;
  readonly bytes: number;
  readonly drain: number;
  readonly baseline: number;
}

/** Times the engine and the baseline on like messages. There are figures only if both move them all. */
export const speedCheck = (onFigures: (speed: Speed) => void): Check =>
  check('the timed drain and its baseline move every message', 'Never lost, never doubled', async (lab) => {
    const drain = await rateOf(lab, () => lab.handle('ACTION(RETRY)'));
    const baseline = await rateOf(lab, () => moveOneByOne(lab));
    onFigures({ messages: MESSAGES, bytes: BYTES, drain, baseline });
  });

async function rateOf(lab: Lab, move: () => Promise<unknown>): Promise<number> {
  await lab.send(IN, ...Array.from({ length: MESSAGES }, () => deadLetter(text(randomBytes(BYTES), { format: '' }))));
  const start = systemClock.elapsed();
  await move();
  const seconds = Math.max(systemClock.elapsed() - start, 1) / 1000;
  expectSame('the number of messages moved', (await lab.queues.empty(OUT)).taken.length, MESSAGES);
  return Math.round(MESSAGES / seconds);
}

/** A browse, a get, a put and a commit for each message, as IBM's handler makes. */
async function moveOneByOne(lab: Lab): Promise<void> {
  const connection = await lab.connect();
  const input = await connection.openInput(IN, 'get');
  const output = await connection.openOutput(local(OUT), { context: { passFrom: input } });
  for (let moved = 0; moved < MESSAGES && !lab.stop.aborted; moved++) {
    const { token, length } = expectFound('the next message', await input.browse({ at: 'next', maxBytes: 512 }));
    await output.put(stripDeadLetterHeader(expectFound('the message browsed', await input.get(token, length))));
    await connection.commit();
  }
}
