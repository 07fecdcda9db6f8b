import { type Site, useConnectedProgram } from '../kit/connected.js';
import { deadLetter, plainMessage } from '../kit/messages.js';
import { useSandbox } from '../kit/sandbox.js';
import { describeWithStandIn } from '../stand-in/index.js';

describe('in a sandbox', () => {
  const box = useSandbox();
  const doctor = (words, status) => box().dlqh(['doctor', '--sandbox', 'box', ...words], { status });

  test('exits 0 on notes, and 1 on a fault, which it gives with its line and its MQSC', async () => {
    expect((await doctor([], 0)).stdout).toContain('No faults, 1 note.');
    const { stdout } = await doctor(['-f', box().file('t.rul', "\nACTION(FWD) FWDQ('gone')")], 1);
    expect(stdout).toMatch(/FAULT +line 2: FWDQ gone does not exist\.\n +DEFINE QLOCAL\('gone'\)/);
  });

  test('takes --origin and several --app-queue, and writes JSON', async () => {
    box().add(plainMessage());
    const { json } = await doctor(['--app-queue', 'PARKED', '--app-queue', 'X', '--origin', 'APP.IN', '--json'], 1);
    expect(json('finding').filter(({ severity }) => severity === 'fault')).toMatchObject([
      { code: 'no-backout-queue', queue: 'PARKED' },
      { code: 'unknown-queue', queue: 'X' },
      { code: 'no-backout-queue', queue: 'APP.IN' },
    ]);
    expect(json('verdict')).toEqual([{ type: 'verdict', faults: 3, notes: 1, unchecked: 0 }]);
  });

  test('refuses a name that MQ would', async () => {
    expect((await doctor(['--app-queue', 'A B'], 2)).stderr).toContain('--app-queue "A B"');
  });
});

describeWithStandIn('on a queue manager', () => {
  let site: Site;
  useConnectedProgram((made) => (site = made));
  const faults = async (...words) => {
    const { json } = await site.workspace.dlqh(['doctor', 'QMA', ...words, '--json'], { status: 1 });
    return json('finding').flatMap(({ severity, code }) => (severity === 'fault' ? [code] : []));
  };

  test('a DEADQ that is unset, unknown or hidden is a fault, not a failure', async () => {
    site.qm.deadLetterQueue = '';
    expect(await faults()).toEqual(['no-deadq']);
    site.qm.deadLetterQueue = 'GONE';
    expect(await faults()).toEqual(['unknown-queue']);
    site.qm.deny = ['inquire'];
    expect(await faults()).toEqual(['no-inquire-authority']);
    expect(await faults('GONE')).toEqual(['unknown-queue']);
  });

  test('reports every fault in one run, with no get and no put', async () => {
    site.add(deadLetter());
    site.qm.define('MODEL', { type: 'model' });
    site.qm.define('TOPIC', { type: 'topic-alias' });
    site.qm.alter('PARKED', { deny: ['passContext'] });
    const rules = ['MODEL', 'TOPIC', 'PARKED'].map((queue) => `ACTION(FWD) FWDQ(${queue})`).join('\n');
    expect(await faults('-f', site.workspace.file('t.rul', rules))).toEqual([
      'model-queue',
      'topic-alias',
      'no-context-authority',
      'no-backout-queue',
    ]);
    expect(site.qm.calls).toMatchObject({ get: 0, put: 0, asyncPut: 0 });
  });
});
