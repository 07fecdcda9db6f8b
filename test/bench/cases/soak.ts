import assert from 'node:assert/strict';
import { readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { MemoryQueueManager } from '../../../src/mq/memory/queue-manager.js';
import { bodyOf, deadLetter } from '../../kit/messages.js';
import { Workspace } from '../../kit/program.js';
import { StandIn } from '../../stand-in/server.js';
import { type Case, MEGABYTE, figure, median, shown } from '../case.js';
import { DLQ } from '../flood.js';
import { LINKS } from '../rig.js';

const TICK_MS = 100;
const TICKS_PER_CYCLE = 300;
const ARRIVALS_PER_TICK = 10;
const TARGETS = ['STEADY', 'FLAKY', 'PARKED'];

const table = (edition) => `* Edition ${edition}
RETRYINT(2)
DESTQ(AMQ.*) ACTION(DISCARD)
ACTION(RETRY) RETRY(${2 + (edition % 2)})
ACTION(FWD) FWDQ(PARKED) RETRY(999)`;

/** Temporary and missing queues get a new name each time, which is what could make a cache or a metric grow. */
const destinationOf = (number) => [`AMQ.${number}`, `MISSING.${number}`, 'FLAKY', 'FLAKY'][number % 20] ?? 'STEADY';

/** What happens at each tick of a half-minute cycle. */
const TROUBLE = {
  20: ({ queueManager }) => queueManager.alter('FLAKY', { putInhibited: true }),
  60: ({ reload }) => reload(table),
  100: ({ queueManager }) => queueManager.alter('FLAKY', { putInhibited: false }),
  130: ({ reload }) => reload(() => 'ACTION(DISCARD'),
  160: ({ queueManager }) => queueManager.quiesce(),
  170: ({ queueManager }) => queueManager.stop(),
  200: ({ queueManager }) => queueManager.start(),
  260: ({ queueManager }) => queueManager.breakConnections(),
};

function resourcesOf(pid, queueManager) {
  const link = (fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return '';
    }
  };
  const files = readdirSync(`/proc/${pid}/fd`).map(link);
  const [, kilobytes] = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'));
  const sockets = files.filter((file) => file.startsWith('socket:')).length;
  return {
    megabytes: (1024 * Number(kilobytes)) / MEGABYTE,
    files: files.length,
    sockets,
    handles: queueManager.openHandles,
  };
}

async function soakFor(ticks: number, standIn: StandIn, workspace: Workspace) {
  const { queueManager } = standIn;
  const flags = ['--listen', '0', '--json', '--max-discards', '1000/1m'];
  const handler = workspace.start(['run', '-f', workspace.file('soak.rul', table(0)), ...flags], { env: standIn.env });
  let [log, edition, sent] = ['', 0, 0];
  handler.child.stderr.on('data', (chunk) => (log += chunk));
  await handler.printed(/On MY/);
  const [url] = /http:\S+/.exec(log);
  const reload = (text) => (workspace.file('soak.rul', text(++edition)), handler.child.kill('SIGHUP'));

  const received: number[] = [];
  const consume = () => {
    for (const queue of TARGETS)
      for (let taken; (taken = queueManager.take(queue));) received.push(parseInt(bodyOf(taken)));
  };
  const samples = [];
  for (let tick = 0, began = performance.now(); tick < ticks; tick++) {
    TROUBLE[tick % TICKS_PER_CYCLE]?.({ queueManager, reload });
    for (let count = 0; count < ARRIVALS_PER_TICK; count++, sent++) {
      queueManager.add(
        DLQ,
        deadLetter({ body: String(sent).padEnd(2048), destQ: destinationOf(sent), at: Date.now() }),
      );
    }
    consume();
    if (tick % 10 === 0) {
      assert.equal((await fetch(`${url}/healthz`)).status, 200, '/healthz failed');
      const series = (await (await fetch(`${url}/metrics`)).text()).split('\n').length;
      samples.push({ ...resourcesOf(handler.child.pid, queueManager), series, depth: queueManager.depth(DLQ) });
    }
    await sleep(began + (tick + 1) * TICK_MS - performance.now());
  }

  queueManager.start();
  queueManager.alter('FLAKY', { putInhibited: false });
  for (const deadline = performance.now() + 60_000; queueManager.depth(DLQ) > 0; await sleep(TICK_MS)) {
    assert.ok(
      performance.now() < deadline,
      `${queueManager.depth(DLQ)} messages are stuck on ${DLQ}:\n${log.slice(-3000)}`,
    );
  }
  await sleep(1000);
  const metrics = await (await fetch(`${url}/metrics`)).text();
  assert.doesNotMatch(metrics, /^dlqh_messages\{/m, 'A series has outlived its messages');
  handler.child.kill('SIGTERM');
  const { status, json } = await handler.ended;
  assert.equal(status, 0, log.slice(-2000));
  consume();
  return { sent, received, samples, totals: json('totals')[0], log };
}

export const soak: Case = {
  name: 'soak',
  isLong: true,
  async run(sized) {
    const queueManager = new MemoryQueueManager({ name: 'QMA', deadLetterQueue: DLQ });
    for (const queue of TARGETS) queueManager.define(queue);
    const [standIn, workspace] = [Object.assign(await StandIn.start(queueManager), LINKS.lan), new Workspace()];
    const { sent, received, samples, totals, log } = await soakFor(sized(6000, 40), standIn, workspace).finally(() => {
      workspace.remove();
      return standIn.close();
    });

    const wanted = Array.from({ length: sent }, (_, number) => number).filter((number) => number % 20 !== 0);
    assert.deepEqual(
      received.toSorted((a, b) => a - b),
      wanted,
      'A message was lost or doubled',
    );
    const { seen, moved, discarded, inDoubt, gone, left } = totals;
    assert.deepEqual(
      [seen, moved + discarded + inDoubt, gone, left],
      [sent, sent, 0, 0],
      `The totals are off: ${JSON.stringify(totals)}`,
    );
    assert.ok(moved <= wanted.length && discarded <= sent - wanted.length, 'The totals claim too much');

    // The first quarter is left out: caches are filling, and the code is being compiled.
    const quarter = (index) => samples.slice((index * samples.length) >> 2, ((index + 1) * samples.length) >> 2);
    const growth = (key, unit, most, of = (values) => Math.max(...values)) => {
      const [early, late] = [1, 3].map((index) => of(quarter(index).map((sample) => sample[key])));
      return figure(late - early, `more ${unit} in the last quarter than in the second (${shown(early)})`, {
        most,
        digits: 0,
      });
    };
    const times = (pattern) => log.split(pattern).length - 1;
    return {
      figures: [
        { text: `${shown(sent)} messages: ${shown(moved)} moved, ${shown(discarded)} discarded, ${inDoubt} in doubt` },
        {
          text: `${times('Connected again')} reconnections, ${times('Reloaded')} reloads, ${times('Not reloaded')} bad tables`,
        },
        { text: `${shown(Math.max(...samples.map(({ depth }) => depth)))} messages on the queue at most` },
        growth('megabytes', 'MB', 15, median),
        growth('files', 'open files', 2),
        growth('sockets', 'sockets', 1),
        growth('handles', 'MQ handles', 3),
        growth('series', 'lines of metrics', 10),
      ],
    };
  },
};
