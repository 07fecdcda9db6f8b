import { MemoryLedger } from '../../src/engine/memory-ledger.js';
import { JournalLedger } from '../../src/journal/ledger.js';
import { prune } from '../../src/journal/prune.js';
import { Scribe } from '../../src/journal/scribe.js';
import { attemptRecord } from '../../src/report/attempts.js';
import { FaultyStore } from './journal.js';
import { AUDIT, DLQ, QMGR } from './site.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const PLACE = { queueManager: QMGR, queue: DLQ, sandbox: '' };

/** All that a Handler or an Errand is given. A new option of the engine is drawn from the seed here. */
export function engineOptions({ world, observer, stopper }, ledger) {
  const { random, clock, isAudited } = world;
  const describe = (attempt) => JSON.stringify(attemptRecord(attempt, PLACE));
  return {
    batchSize: random.pick([1, 2, 5, 100, 100]),
    limit: Infinity,
    audit: isAudited ? { queue: AUDIT, describe } : undefined,
    ledger,
    clock,
    observer,
    stop: stopper.signal,
  };
}

export function reconnectOptions({ world, connect, observer, stopper }) {
  return { connect, clock: world.clock, observer, stop: stopper.signal, random: world.random.next };
}

/** Opens the process's journal as a command does. */
export function openScribe(process) {
  const now = process.world.clock.now();
  const run = { startedAt: now, user: 'mqm', host: 'simulator', command: process.name };
  const scribe = new Scribe(new FaultyStore(process), run, { copiesMs: 7 * DAY_MS, historyMs: 90 * DAY_MS });
  Array.from(prune(scribe.store, now));
  return scribe;
}

export const openLedger = (process) =>
  process.journal ? new JournalLedger(openScribe(process), PLACE) : new MemoryLedger();

export const copySearch = (world) => ({ ...PLACE, msgId: undefined, now: world.clock.now(), selects: () => true });
