import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { ROOT, bundle } from './bundle.js';

/**
 * Runs seeds on every core, and returns their results in order. It starts no more of them after a result for which
 * `stopsAt` holds, so the first such result is always the same one.
 */
export async function runSeeds({ from = 1, seeds, bug, wantsTrace = false, stopsAt = ({ failure }) => failure }) {
  // The bundle has to be where it can find better-sqlite3.
  const cache = join(ROOT, 'node_modules', '.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, 'simulator-'));
  const file = join(folder, 'worker.mjs');
  const [results, hits] = [[], {}];
  let [next, end] = [from, from + seeds];

  async function work() {
    const worker = new Worker(file);
    try {
      while (next < end) {
        worker.postMessage({ seed: next++, wantsTrace });
        const [{ hits: own, ...result }] = await once(worker, 'message');
        for (const [name, count] of Object.entries(own)) hits[name] = (hits[name] ?? 0) + count;
        results[result.seed - from] = result;
        if (stopsAt(result)) end = Math.min(end, result.seed + 1);
      }
    } finally {
      await worker.terminate();
    }
  }

  try {
    await bundle(file, bug);
    await Promise.all(Array.from({ length: Math.min(seeds, availableParallelism()) }, work));
    return { results: results.slice(0, end - from), hits };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
