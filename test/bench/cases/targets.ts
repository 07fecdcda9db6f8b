import assert from 'node:assert/strict';
import { plainMessage } from '../../kit/messages.js';
import { type Case, figure, peak } from '../case.js';
import { TARGET } from '../flood.js';
import { Rig } from '../rig.js';

const ATTEMPTS = 5;

/** Runs RETRY(5) against a full target until every message has used its attempts, and rests. */
export function failAll(count: number) {
  return Rig.with({ link: 'instant', count }, async (rig) => {
    const { calls } = rig.standIn;
    const putsByPass = new Array(ATTEMPTS).fill(0);
    rig.queueManager.alter(TARGET, { maxDepth: 0 });
    rig.onCall = ({ verb }) => {
      if (verb !== 'put' && verb !== 'asyncPut') return;
      putsByPass[Math.min(ATTEMPTS, Math.ceil(calls.browse / count)) - 1]++;
    };
    const measurement = await rig.run(`RETRYINT(0) WAIT(NO)\nACTION(RETRY) RETRY(${ATTEMPTS})`);
    rig.expect({ delivered: 0, left: count });
    assert.ok(putsByPass.pop() >= count, 'Some message had no real put on its last attempt');
    return { measurement, mostPuts: Math.max(...putsByPass) };
  });
}

export const fullTarget: Case = {
  name: 'full',
  isLong: true,
  async run(sized) {
    const { measurement, mostPuts } = await failAll(sized(200_000, 200));
    return {
      measurements: { dlqh: measurement },
      figures: [figure(mostPuts, 'puts at most in a pass before the last', { most: 5, digits: 0 })],
    };
  },
};

const MAX_DEPTH = 5000;
const TAKEN_PER_SECOND = 500;
const LIVE_PUT_EVERY_MS = 100;

/** An application that takes from TARGET at an even pace, and saves up no turns, and another that puts to it. */
function startApplications({ queueManager }: Rig, maxDepth: number) {
  const seen = { livePuts: 0, refused: 0, deepest: 0 };
  let [turns, turnsAt] = [0, performance.now()];
  const consumer = setInterval(() => {
    const now = performance.now();
    [turns, turnsAt] = [turns + ((now - turnsAt) * TAKEN_PER_SECOND) / 1000, now];
    seen.deepest = Math.max(seen.deepest, queueManager.depth(TARGET));
    for (; turns >= 1; turns--) queueManager.take(TARGET);
  }, 10);
  const producer = setInterval(() => {
    seen.livePuts++;
    if (queueManager.depth(TARGET) >= maxDepth) seen.refused++;
    else queueManager.add(TARGET, plainMessage());
  }, LIVE_PUT_EVERY_MS);
  return { seen, stop: () => [consumer, producer].forEach(clearInterval) };
}

export const paced: Case = {
  name: 'paced',
  isLong: true,
  run(sized) {
    const [count, maxDepth] = [sized(200_000, 400), sized(MAX_DEPTH, 200)];
    return Rig.with({ link: 'lan', count }, async (rig) => {
      rig.queueManager.alter(TARGET, { maxDepth });
      const { seen, stop } = startApplications(rig, maxDepth);
      const dlqh = await rig.run('ACTION(RETRY)\nACTION(DISCARD)', '--once').finally(stop);
      rig.expectDrained();
      // The consumer has still to take what is on the target when dlqh ends.
      const seconds = dlqh.seconds + rig.queueManager.depth(TARGET) / TAKEN_PER_SECOND;
      return {
        measurements: { dlqh },
        figures: [
          figure(seconds / (count / TAKEN_PER_SECOND), "times the consumer's own time", { most: 1.2 }),
          figure(seen.refused, `of ${seen.livePuts} live puts refused`, { most: 0, digits: 0 }),
          figure(seen.deepest, 'messages on the target at most', { digits: 0 }),
          peak(dlqh, 500),
        ],
      };
    });
  },
};
