import { parentPort } from 'node:worker_threads';
import { simulate } from './simulate.js';

parentPort.on('message', async ({ seed, wantsTrace }) => {
  // Stacks are slow to capture, and a replay has them.
  Error.stackTraceLimit = wantsTrace ? 10 : 0;
  const { trace, ...result } = await simulate(seed);
  parentPort.postMessage({ ...result, trace: wantsTrace || result.failure ? trace : [] });
});
