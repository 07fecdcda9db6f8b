import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { deadLetter, numbered, plainMessage } from '../../kit/messages.js';
import { type Case, figure, median, shown } from '../case.js';
import { Estate, RULES, childrenOf, cpuMsOf, megabytesOf, queueManagers, sum } from '../estate.js';
import { DLQ, Flood } from '../flood.js';

const AT_A_TIME = 8;
/** What `status` browses of a queue. */
const SAMPLE = 200;
const HOLDING = 5;

const handling = (queues: readonly string[]) => Object.fromEntries(queues.map((name) => [name, { rules: RULES }]));

async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** Every application queue has a BOQNAME, which is the most that the command server can have to say. */
function populate(model, backoutQueues: string[]): void {
  for (const name of backoutQueues) model.define(name);
  for (const [index, name] of numbered(500 - model.queues().length, 'APP.').entries()) {
    model.define(name, { backoutQueue: backoutQueues[index % backoutQueues.length], backoutThreshold: 3 });
  }
  // `summary` browses all of the dead-letter queue: as many messages as the samples of all five queues.
  model.addAll(DLQ, new Array(HOLDING * SAMPLE).fill(deadLetter()));
  for (const name of backoutQueues.slice(0, HOLDING - 1)) model.addAll(name, new Array(SAMPLE).fill(plainMessage()));
}

const status: Case = {
  name: 'status',
  run(sized) {
    const [models, backoutQueues] = [queueManagers(sized(40, 2)), numbered(24, 'BACKOUT.')];
    for (const model of models) populate(model, backoutQueues);
    return Estate.with(models, 'lan', async (estate) => {
      const { workspace } = estate;
      estate.configure(() => ({}));
      const browses = () => sum(models.map(({ calls }) => calls.browse));
      const waiting = models.values();
      const summarise = async () => {
        for (const { name } of waiting) await workspace.dlqh(['summary', name]);
      };
      const summaries = await secondsFor(() => Promise.all(Array.from({ length: AT_A_TIME }, summarise)));
      const bySummaries = browses();
      let rows;
      const own = await secondsFor(async () => (rows = (await workspace.dlqh(['status', '--json'])).json('status')));
      assert.equal(rows.length, models.length * (1 + backoutQueues.length), 'status missed a queue');
      assert.equal(rows.filter(({ depth }) => depth > 0).length, models.length * HOLDING, 'status has a wrong depth');
      return {
        figures: [
          { text: `${shown(summaries, 1)} s and ${shown(bySummaries)} browses for ${models.length} summaries` },
          { text: `${shown(own, 1)} s and ${shown(browses() - bySummaries)} browses for status` },
          figure(own / summaries, 'times as long', { most: 1.5 }),
        ],
      };
    });
  },
};

const idle: Case = {
  name: 'serve-idle',
  run(sized) {
    const [models, others] = [queueManagers(sized(40, 2)), ['A.BACKOUT', 'B.BACKOUT']];
    for (const model of models) for (const name of others) model.define(name);
    return Estate.with(models, 'lan', async (estate) => {
      estate.configure(() => handling([DLQ, ...others]));
      const service = await estate.serve([DLQ, ...others], '--listen', '0');
      await sleep(sized(10_000));
      const processes = [service.child.pid, ...childrenOf(service.child.pid)];
      const before = sum(processes.map(cpuMsOf));
      const seconds = await secondsFor(() => sleep(sized(15_000)));
      const share = (sum(processes.map(cpuMsOf)) - before) / 1000 / seconds;
      const [parent, ...children] = processes.map((pid) => megabytesOf(pid, 'Pss'));
      const megabytes = parent + sum(children);
      await service.stop();
      const each = `for each of ${models.length} queue managers`;
      return {
        figures: [
          { text: `${shown(parent)} MB in the parent, and ${shown(median(children))} MB in the median child` },
          figure(megabytes / models.length, `MB (proportional set size) ${each}`, { most: 50, digits: 1 }),
          figure((100 * share) / models.length, `% of a core ${each}`, { most: 1 }),
        ],
      };
    });
  },
};

const arrival: Case = {
  name: 'serve-arrival',
  run(sized) {
    const [[model], queues] = [queueManagers(1), [DLQ, ...numbered(49, 'HELD.')]];
    for (const name of [...queues, 'APP.IN']) model.define(name);
    return Estate.with([model], 'lan', async (estate) => {
      estate.configure(() => handling(queues));
      const service = await estate.serve(queues);
      await sleep(sized(2000));
      const latencies = [];
      let began: number;
      model.observe(({ type }) => void (type === 'left' && latencies.push(performance.now() - began)));
      for (let number = 0; number < sized(50, 3); number++) {
        began = performance.now();
        model.add(queues[(number * 31) % queues.length], deadLetter({ destQ: 'APP.IN' }));
        await service.until('an arrival to be handled', () => latencies.length > number);
        await sleep(sized((number * 370) % 900));
      }
      await service.stop();
      assert.equal(model.depth('APP.IN'), latencies.length, 'A message was lost or doubled');
      return {
        figures: [
          figure(median(latencies), `ms for the median arrival on one of ${queues.length} queues`, { digits: 0 }),
          figure(Math.max(...latencies), 'ms for the slowest', { most: 200, digits: 0 }),
        ],
      };
    });
  },
};

/** Messages a second, from the first get to the last commit. */
function rateUnder(args: string[], count: number): Promise<number> {
  const flood = new Flood({ count, destQMgr: 'QM0' });
  return Estate.with(
    queueManagers(1, () => flood),
    'lan',
    async (estate) => {
      estate.configure(() => handling([DLQ]));
      let began: number, ended: number;
      estate.standIns[0].intercept = ({ verb, queue }) => {
        // Under serve, an earlier get takes the command server's reply.
        if (verb === 'get' && queue === DLQ) began ??= performance.now();
        if (verb === 'commit') ended = performance.now();
      };
      const service = estate.start(...args);
      await service.until('the drain', () => flood.delivered >= count);
      await service.stop();
      flood.expectDelivered(count);
      return (1000 * count) / (ended - began);
    },
  );
}

const drain: Case = {
  name: 'serve-drain',
  async run(sized) {
    const [run, serve] = [[], []];
    const sides = [
      async () => run.push(await rateUnder(['run', 'QM0', DLQ], sized(6000))),
      async () => serve.push(await rateUnder(['serve'], sized(6000))),
    ];
    // Two runs of one side can differ by more than the margin. So each pair is compared, and each goes first in turn.
    for (let round = 0; round < sized(9); round++) {
      for (const side of round % 2 ? sides.toReversed() : sides) await side();
    }
    const shares = serve.map((rate, round) => (100 * rate) / run[round]);
    return {
      figures: [
        { text: `${shown(median(run))} messages a second under run, and ${shown(median(serve))} under serve` },
        { text: `${shown(Math.min(...shares))} to ${shown(Math.max(...shares))} % in ${shares.length} pairs of runs` },
        figure(median(shares), '% of the rate under run in the median pair', { least: 95, digits: 1 }),
      ],
    };
  },
};

const oneJournal: Case = {
  name: 'serve-journal',
  run(sized) {
    const count = sized(5000);
    const floods = Array.from({ length: 10 }, (_, index) => new Flood({ count, destQMgr: `QM${index}` }));
    const models = queueManagers(floods.length, (index) => floods[index]);
    return Estate.with(models, 'local', async (estate) => {
      estate.configure(() => handling([DLQ]), { journal: 'shared.db' });
      // No drain starts until all can, so that they really compete.
      let release: () => void;
      let waiting = 0;
      const hold = new Promise<void>((done) => (release = done));
      for (const standIn of estate.standIns) standIn.next('get', { hold }).then(() => waiting++);
      const service = estate.start('serve');
      await service.until('every first get', () => waiting === models.length);
      const children = childrenOf(service.child.pid);
      release();
      const isDrained = () => floods.every(({ delivered }) => delivered >= count);
      const seconds = await secondsFor(() => service.until('the drains', isDrained));
      const living = childrenOf(service.child.pid);
      const { stderr } = await service.stop();
      for (const flood of floods) flood.expectDelivered(count);
      // A handler that cannot write the journal backs out, and says why.
      const complaints = stderr.split('\n').filter((line) => /\b(lock|locked|busy)\b|SQLITE_/i.test(line));
      const failures = complaints.length + children.filter((pid) => !living.includes(pid)).length;
      return {
        figures: [
          figure((floods.length * count) / seconds, `messages a second, from ${floods.length} drains`, { digits: 0 }),
          figure(failures, 'failures on a lock', { most: 0, digits: 0 }),
          ...complaints.slice(0, 3).map((text) => ({ text })),
        ],
      };
    });
  },
};

export const estate = [status, idle, arrival, drain, oneJournal];
