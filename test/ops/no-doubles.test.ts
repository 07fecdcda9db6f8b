import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SimulatedClock } from '../../src/cases/simulated-clock.js';
import { planDiscard, planRestore } from '../../src/index.js';
import { LoadOrder } from '../../src/ops/change/load-order.js';
import { checkDump, planLoad } from '../../src/ops/change/load.js';
import { holdDumpFile } from '../../src/ops/dump-file.js';
import { forecastTable } from '../../src/ops/query/dry-run.js';
import { DLQ, letters, tableOf } from '../kit/engine.js';
import { type JournalRig, useJournalRig } from '../kit/journal.js';
import { deadLetter } from '../kit/messages.js';

let rig: JournalRig;
useJournalRig((fresh) => (rig = Object.assign(fresh, { clock: new SimulatedClock(Date.now()) })));

const open = async () => ({ ...rig.key, sandbox: undefined, connection: await rig.connect(), connect: rig.connect });

/** Gives the code or the MQ call that it failed with, if it did. */
const outcomeOf = (planning) =>
  planning
    .then((plan) => plan.execute({ consent: true }))
    .then(
      () => 'done',
      (error) => error.code ?? error.call ?? Promise.reject(error),
    );

const discard = async (request: object = { all: true }) =>
  outcomeOf(planDiscard(await open(), { journal: rig.file, ...request }));
const restore = async (request: object = { all: true }) =>
  outcomeOf(planRestore(await open(), { journal: rig.file, ...request }));
const FORCE = { all: true, force: true };

async function load(body, msgId = '', request: object = { journal: rig.file }) {
  const file = join(rig.folder, 'dump');
  writeFileSync(file, `A FMT MQSTR\n${msgId && `A MSI ${msgId.padEnd(48, '0')}\n`}S "${body}"\n`);
  const dump = new LoadOrder(await holdDumpFile(file, {}));
  const parsed = { batch: 100, 'max-fill': 80, ...request } as never;
  return outcomeOf(planLoad(await open(), parsed, await checkDump(dump, parsed))).finally(() => dump.close());
}

describe('a unit of work in doubt', () => {
  it('is not restored again if one message shows that its restore committed', async () => {
    rig.add(letters(['taken', 'b']));
    await discard();
    rig.loseCommit('after');
    await restore();
    rig.qm.take(DLQ);
    expect([await restore(FORCE), rig.bodies(DLQ)]).toEqual(['in-doubt', ['b']]);
  });

  it('is not restored if a message with a new token, chosen or not, shows that its discard failed', async () => {
    const [taken] = rig.add(letters(['taken', 'b']));
    rig.loseCommit('before');
    await discard();
    rig.restartQueueManager();
    rig.qm.take(DLQ);
    expect(await restore(FORCE)).toBe('in-doubt');
    expect(await restore({ msgid: taken.md.hex('msgId'), force: true })).toBe('in-doubt');
    expect(rig.bodies(DLQ)).toEqual(['b']);
  });
});

describe('a discarded message', () => {
  beforeEach(() => load('a', 'AA', { 'no-journal': true }));

  it('is not restored once a load has put it back', async () => {
    await discard();
    await load('a', 'AA');
    expect([await restore(), await restore(FORCE), rig.bodies(DLQ)]).toEqual(['in-doubt', 'in-doubt', ['a']]);
  });

  it('is restored once if it was loaded and discarded again', async () => {
    await discard();
    await load('a', 'AA');
    await discard();
    await restore(FORCE);
    expect(rig.bodies(DLQ)).toEqual(['a']);
  });

  it('is restored after a load of another body, or of its neighbour in a unit of work in doubt', async () => {
    await load('b', 'BB', { 'no-journal': true });
    rig.loseCommit('after');
    await discard();
    await load('x', 'AA');
    await load('b', 'BB');
    await restore(FORCE);
    expect(rig.bodies(DLQ)).toEqual(['x', 'b', 'a']);
  });

  it('is looked for on the queue with force, and restored beside its twin without', async () => {
    await discard();
    await load('a', 'AA', { 'no-journal': true });
    expect([await restore(FORCE), await restore(), rig.bodies(DLQ)]).toEqual(['in-doubt', 'done', ['a', 'a']]);
  });
});

describe('a message with no MsgId', () => {
  it('is told from another of the same length by its body', async () => {
    await load('aaa');
    expect(await load('bbb')).toBe('done');
    while (rig.qm.take(DLQ));
    expect(await load('aaa')).toBe('already-loaded');
  });

  it('is found on the queue after a load in doubt', async () => {
    rig.loseCommit('after');
    await load('aaa');
    expect([await load('aaa'), rig.bodies(DLQ)]).toEqual(['already-loaded', ['aaa']]);
  });

  it('counts as loaded if format 1 recorded it, with no digest', async () => {
    await load('aaa');
    rig.qm.take(DLQ);
    rig.store.database.exec(`UPDATE messages SET identity = unhex(hex(substr(identity, 1, 68)) || hex(zeroblob(16)))`);
    expect(await load('aaa')).toBe('already-loaded');
  });
});

it('forecasts the discards that a run leaves: those that were restored, and those with no room', async () => {
  rig.add(letters(['restored']));
  await discard();
  await restore();
  rig.add([1, 1, 1, 0].map((persistence) => deadLetter({ body: 'x'.repeat(4000), md: { persistence } })));
  rig.retention.maxBytes = 10_000;
  const { routes } = await forecastTable(await open(), tableOf('ACTION(DISCARD)'), {
    journal: rig.file,
    'max-kept': 10_000,
  });
  await rig.once('ACTION(DISCARD)');
  const left = routes.find(({ ifPutsSucceed }) => ifPutsSucceed.kind === 'rests');
  expect(left.left).toEqual({ restored: 1, 'no-room': 2 });
  expect(rig.bodies(DLQ)).toHaveLength(left.count);
});
