import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { split } from 'shlex';
import { openSandbox } from '../../src/sandbox/sandbox.js';
import { deadLetter, numbered, plainMessage } from '../kit/messages.js';
import { useWorkspace } from '../kit/program.js';

const workspace = useWorkspace();
const sandbox = (words, options = {}) => workspace().dlqh(['sandbox', ...words], options);

/** A dmpmqmsg file of these messages, under these comments. */
function dump(messages, ...comments) {
  const lines = messages.flatMap(({ md, data }) => [
    ...['A PER 1', 'A ENC 546', 'A CCS 819', `A FMT ${md.text('format')}`, `A EXP ${md.integer('expiry')}`],
    `X ${data.toString('hex')}`,
  ]);
  return ['* DMPMQMSG Version:9.3', ...comments, ...lines, ''].join('\n');
}

async function createFrom(input, ...flags) {
  const result = await sandbox(['create', 'box', '--from', '-', '--json', ...flags], { input });
  const depths = Object.fromEntries(result.json('queue').map(({ queue, depth }) => [queue, depth]));
  return { ...result.json('sandbox')[0], depths };
}

describe('sandbox create', () => {
  test('takes its names from the dump, and defines the local destinations', async () => {
    const messages = [
      deadLetter({ destQ: 'BLANK.QMGR', md: { expiry: 6000 } }),
      deadLetter({ destQ: 'own.qmgr', destQMgr: 'QM1' }),
      deadLetter({ destQ: 'FAR', destQMgr: 'QM2' }),
      deadLetter({ destQ: 'MY.DLQ' }),
      deadLetter({ destQ: 'BAD\x1b[2J' }),
      plainMessage(),
    ];
    const made = await createFrom(dump(messages, '* Qmgr  = QM1', '* Queue = MY.DLQ'));
    expect(made).toMatchObject({ qmgr: 'QM1', queue: 'MY.DLQ', remote: 1, misaddressed: 1, withoutHeader: 1 });
    expect(made).toMatchObject({ messages: 6, expiring: 1, cut: 0 });
    expect(made.depths).toEqual({ 'MY.DLQ': 6, 'BLANK.QMGR': 0, 'own.qmgr': 0, 'DEFAULT.XMITQ': 0 });
  });

  const unnamed = dump(
    ['QM2', 'QM1', '', '', '', 'QM1'].map((destQMgr) => deadLetter({ destQ: `Q${destQMgr}`, destQMgr })),
  );

  test('failing that, is the queue manager that most dead letters were bound for', async () => {
    const { qmgr, depths } = await createFrom(unnamed);
    expect([qmgr, depths]).toEqual(['QM1', { 'SYSTEM.DEAD.LETTER.QUEUE': 6, Q: 0, QQM1: 0, 'DEFAULT.XMITQ': 0 }]);
  });

  test('lets --qmgr decide the name, and so which destinations are local', async () => {
    expect(await createFrom(unnamed, '--qmgr', 'QM2')).toMatchObject({ qmgr: 'QM2', remote: 2, depths: { QQM2: 0 } });
  });

  test('loads a long dump in order', async () => {
    const texts = numbered(2500);
    await createFrom(dump(texts.map((body) => plainMessage({ body }))));
    const box = openSandbox(workspace().path('box'), 'read');
    const loaded = box.queueManager.messages('SYSTEM.DEAD.LETTER.QUEUE').map(({ data }) => data.toString());
    box.close();
    expect(loaded).toEqual(texts);
  });

  test('suggests commands that quote the folder', async () => {
    const { stdout, stderr } = await sandbox(['create', "it's a $box"]);
    expect(stdout).toContain('with queue manager SANDBOX');
    const [, ...words] = split(stderr.trim().split('\n').at(-1));
    expect((await workspace().dlqh(words)).stdout).toMatch(/^SYSTEM.DEAD.LETTER.QUEUE +0 +none +enabled$/m);
  });

  test('leaves nothing behind when the dump is bad, however late the fault', async () => {
    const text = `${dump(numbered(1200).map(() => plainMessage()))}X 4Z\n`;
    const { stderr } = await sandbox(['create', 'new/box', '--from', workspace().file('bad.txt', text)], { status: 2 });
    expect(stderr).toContain(`bad.txt:${text.split('\n').length - 1}:`);
    expect(existsSync(workspace().path('new'))).toBe(false);
  });

  test('leaves an empty folder empty when the dump is missing', async () => {
    mkdirSync(workspace().path('box'));
    await sandbox(['create', 'box', '--from', 'missing.txt'], { status: 2 });
    expect(readdirSync(workspace().path('box'))).toEqual([]);
  });

  test('starts again where one was interrupted', async () => {
    mkdirSync(workspace().path('box'));
    workspace().file('box/queues.db.draft', 'half written');
    expect((await sandbox(['queue', 'box'], { status: 2 })).stderr).toContain('no sandbox');
    expect((await createFrom(unnamed)).messages).toBe(6);
  });

  test('never overwrites a sandbox', async () => {
    await createFrom(unnamed);
    expect((await sandbox(['create', 'box'], { status: 2 })).stderr).toContain('already a sandbox');
    expect((await sandbox(['queue', 'box'])).stdout).toMatch(/QUEUE +6 /);
  });

  test.each([
    [['.'], 'holds other things, such as notes.txt'],
    [['notes.txt'], 'not a folder'],
    [[''], 'is empty'],
    [['box', '--qmgr', 'Q M'], 'not a name that MQ allows'],
  ])('refuses %j', async (words, problem) => {
    workspace().file('notes.txt', 'mine');
    expect((await sandbox(['create', ...words], { status: 2 })).stderr).toContain(problem);
    expect(readdirSync(workspace().folder)).toEqual(['notes.txt']);
  });
});

describe('sandbox queue', () => {
  beforeEach(() => sandbox(['create', 'box']));
  const queue = async (...words) => (await sandbox(['queue', 'box', ...words, '--json'])).json('queue');

  test('defines a queue, then alters only what is named', async () => {
    expect(await queue('007', '--max-depth', '0')).toMatchObject([{ queue: '007', maxDepth: 0, putInhibited: false }]);
    await queue('007', '--put', 'DISABLED');
    expect((await queue())[0]).toMatchObject({ queue: '007', usage: 'normal', maxDepth: 0, putInhibited: true });
  });

  test('points out a name that differs only in case', async () => {
    await queue('APP.IN');
    expect((await sandbox(['queue', 'box', 'app.in'])).stderr).toContain('APP.IN is another queue');
  });

  test('lines up a long list within 80 columns, the dead-letter queue first', async () => {
    const box = openSandbox(workspace().path('box'), 'write');
    for (const name of numbered(60)) box.queueManager.define(name);
    box.queueManager.define('z'.repeat(48), { maxDepth: 999_999_998, putInhibited: true });
    box.close();
    const lines = (await sandbox(['queue', 'box'])).stdout.trimEnd().split('\n');
    expect([lines.length, lines[1].split(' ')[0]]).toEqual([64, 'SYSTEM.DEAD.LETTER.QUEUE']);
    expect(new Set(lines.map((line) => line.lastIndexOf(' '))).size).toBe(1);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
  });

  test('lists beside a writer, but changes nothing', async () => {
    const box = openSandbox(workspace().path('box'), 'write');
    try {
      expect(await queue('DEFAULT.XMITQ')).toMatchObject([{ usage: 'transmission' }]);
      expect((await sandbox(['queue', 'box', 'NEW'], { status: 3 })).stderr).toContain('in use');
    } finally {
      box.close();
    }
  });

  test.each([
    [['--put', 'disabled'], 'Name the queue'],
    [['Q', '--put', 'off'], 'enabled or disabled'],
    [['Q', '--max-depth', '1e3'], 'whole number'],
    [['A*'], 'not a name that MQ allows'],
  ])('refuses %j', async (words, problem) => {
    expect((await sandbox(['queue', 'box', ...words], { status: 2 })).stderr).toContain(problem);
    expect(await queue()).toHaveLength(2);
  });
});
