import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf, deadLetter, plainMessage } from '../../kit/messages.js';
import { type Case, figure, median, shown } from '../case.js';
import { Estate, RULES, childrenOf, commandLineOf, megabytesOf, queueManagers, sum } from '../estate.js';
import { DLQ } from '../flood.js';

const TICK_MS = 100;
const TICKS_PER_CYCLE = 100;
const QUEUE_MANAGERS = 10;
/** So many children are never killed, because a new process would hide a leak. */
const SPARED = 5;
const [BACKOUT, SPARE] = ['APP.BACKOUT', 'SPARE'];
const TARGETS = ['STEADY', 'FLAKY', 'PARKED'];

const table = (edition) => `RETRYINT(2)
ACTION(RETRY) RETRY(${2 + (edition % 2)})
ACTION(FWD) FWDQ(PARKED) RETRY(999)`;

/** In every other edition the last queue manager has one more handler. */
const queuesIn = (edition) => (index) => ({
  [DLQ]: { rules: RULES },
  [BACKOUT]: { rules: RULES, origin: 'STEADY' },
  PARKED: {},
  ...(index === QUEUE_MANAGERS - 1 && edition % 2 === 1 && { [SPARE]: { rules: RULES } }),
});

/** What happens at each tick of a ten-second cycle. `nth` gives other queue managers in each cycle. */
const TROUBLE = {
  5: ({ nth }) => nth(0).alter('FLAKY', { putInhibited: true }),
  10: ({ killAt }) => killAt('get'),
  20: ({ reload }) => reload(),
  30: ({ nth }) => nth(3).quiesce(),
  35: ({ nth }) => nth(3).stop(),
  45: ({ reloadBadFile }) => reloadBadFile(),
  50: ({ cutCommit }) => cutCommit(),
  55: ({ nth }) => nth(6).breakConnections(),
  60: ({ killAt }) => killAt('commit'),
  65: ({ nth }) => nth(3).start(),
  70: ({ nth }) => nth(0).alter('FLAKY', { putInhibited: false }),
};

/** Each missing destination is new, which is what could make a cache or a metric grow. */
function send(model, number: number): void {
  const body = String(number).padEnd(2048);
  const destQ = [`MISSING.${number}`, 'FLAKY', 'FLAKY'][number % 20] ?? 'STEADY';
  if (number % 7 === 6) model.add(BACKOUT, plainMessage({ body }));
  else model.add(DLQ, deadLetter({ body, destQ, at: Date.now() }));
}

async function soakFor(ticks: number, estate: Estate) {
  const { workspace } = estate;
  const models = estate.standIns.map(({ queueManager }) => queueManager);
  const done = { kills: 0, cuts: 0, reloads: 0 };
  const write = () => (workspace.file(RULES, table(done.reloads)), estate.configure(queuesIn(done.reloads)));
  write();
  const service = await estate.serve([DLQ, BACKOUT], '--listen', '0', '--json');
  const { child } = service;
  const [url] = /http:\/\/[^\s/"]+/.exec(service.log());
  const spared = childrenOf(child.pid).slice(0, SPARED);
  // At a tick every handler is idle. So these wait for a call, to strike inside a unit of work.
  const actions = {
    async killAt(verb) {
      const standIn = estate.standIns[SPARED + (done.kills % (QUEUE_MANAGERS - SPARED))];
      const isItsChild = (pid) => commandLineOf(pid).includes(standIn.queueManager.name);
      await standIn.next(verb);
      for (const pid of childrenOf(child.pid).filter(isItsChild)) if (process.kill(pid, 'SIGKILL')) done.kills++;
    },
    async cutCommit() {
      await estate.standIns[(done.cuts >> 1) % QUEUE_MANAGERS].next('commit', {
        cut: done.cuts % 2 ? 'before' : 'after',
      });
      done.cuts++;
    },
    reload: () => (done.reloads++, write(), child.kill('SIGHUP')),
    reloadBadFile: () => (workspace.file('config.yaml', 'queue-managers: ['), child.kill('SIGHUP')),
  };

  const received = models.map(() => []);
  const consume = () =>
    models.forEach((model, index) => {
      for (const queue of TARGETS) {
        for (let taken; (taken = model.take(queue));) received[index].push(parseInt(bodyOf(taken)));
      }
    });
  const sample = async () => {
    assert.equal((await fetch(`${url}/healthz`)).status, 200, '/healthz failed');
    const series = (await (await fetch(`${url}/metrics`)).text()).split('\n').length;
    const living = childrenOf(child.pid);
    assert.ok(
      spared.every((pid) => living.includes(pid)),
      `A child ended unasked:\n${service.log().slice(-2000)}`,
    );
    return {
      parent: megabytesOf(child.pid, 'Rss'),
      child: Math.max(...spared.map((pid) => megabytesOf(pid, 'Rss'))),
      files: sum([child.pid, ...spared].map((pid) => readdirSync(`/proc/${pid}/fd`).length)),
      handles: sum(models.map(({ openHandles }) => openHandles)),
      series,
    };
  };
  const samples = [];
  for (let tick = 0, began = performance.now(); tick < ticks; tick++) {
    const nth = (step) => models[(Math.floor(tick / TICKS_PER_CYCLE) + step) % models.length];
    TROUBLE[tick % TICKS_PER_CYCLE]?.({ ...actions, nth });
    for (const model of models) for (const number of [2 * tick, 2 * tick + 1]) send(model, number);
    consume();
    if (tick % 10 === 0) samples.push(await sample());
    await sleep(began + (tick + 1) * TICK_MS - performance.now());
  }

  await service.until('the queues to empty', () =>
    models.every((model) => model.messages(DLQ).length + model.messages(BACKOUT).length === 0),
  );
  const { stderr } = await service.stop();
  const said = (pattern) => stderr.match(pattern)?.length ?? 0;
  const cycles = ticks / TICKS_PER_CYCLE;
  assert.deepEqual(
    {
      kills: said(/Its process ended with/g),
      cuts: done.cuts,
      reloads: said(/Reloaded \S+config\.yaml/g),
      badFiles: said(/Not reloaded/g),
    },
    { kills: 2 * cycles, cuts: cycles, reloads: cycles, badFiles: cycles },
    `The trouble was not as planned:\n${stderr.slice(-2000)}`,
  );
  await Promise.all(estate.standIns.map((standIn) => standIn.idle()));
  consume();
  const sent = Array.from({ length: 2 * ticks }, (_, number) => number);
  for (const numbers of received)
    assert.deepEqual(
      numbers.toSorted((a, b) => a - b),
      sent,
      'A message was lost or doubled',
    );
  return { samples, messages: sent.length * models.length, ...done };
}

export const soakOfServe: Case = {
  name: 'soak-serve',
  isLong: true,
  async run(sized) {
    const models = queueManagers(QUEUE_MANAGERS);
    for (const model of models) for (const name of [...TARGETS, BACKOUT, SPARE]) model.define(name);
    const cycles = sized(60);
    const { samples, messages, kills, reloads } = await Estate.with(models, 'lan', (estate) =>
      soakFor(cycles * TICKS_PER_CYCLE, estate),
    );

    // The first quarter is left out: caches are filling, and the code is being compiled.
    const quarter = (index) => samples.slice((index * samples.length) >> 2, ((index + 1) * samples.length) >> 2);
    const growth = (key, unit, most) => {
      const [early, late] = [1, 3].map((index) => median(quarter(index).map((sample) => sample[key])));
      const text = `more ${unit} in the last quarter than in the second (${shown(early)})`;
      return figure(late - early, text, { most, digits: 0 });
    };
    return {
      figures: [
        { text: `${shown(messages)} messages on ${models.length} queue managers, each delivered once` },
        {
          text: `${kills} kills, ${cycles} outages, ${cycles} cut connections, ${cycles} cut commits, ${reloads} reloads, ${cycles} bad files`,
        },
        growth('parent', 'MB in the parent', 15),
        growth('child', 'MB in the largest child that was never killed', 15),
        growth('files', 'open files', 10),
        growth('handles', 'MQ handles', 20),
        growth('series', 'lines of metrics', 100),
      ],
    };
  },
};
