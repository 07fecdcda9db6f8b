import { appendFileSync, existsSync } from 'node:fs';
import { dumpMessage } from '../../src/dump/write.js';
import { type Site, useConnectedProgram } from '../kit/connected.js';
import { letters } from '../kit/engine.js';
import { deadLetter, group, numbered, plainMessage } from '../kit/messages.js';
import { describeWithStandIn } from '../stand-in/index.js';
import { suggestedIn } from './suggested.js';

const dumpOf = (messages) => Buffer.concat(messages.flatMap((message) => [...dumpMessage(message)]));

describeWithStandIn('dlqh load', () => {
  let site: Site;
  useConnectedProgram((fresh) => (site = fresh));

  const dlqh = (words, status = 0) => site.workspace.dlqh(words, { status });
  const command = (dump, words) => ['load', 'QMA', 'PARKED', '--from', site.workspace.file('in', dump), ...words];
  const load = (messages, words, status = 0) => dlqh(command(dumpOf(messages), words), status);
  const story = async ({ md }) => (await dlqh(['history', '--msgid', md.hex('msgId')])).stdout.replace(/\s+/g, ' ');

  it('puts back what dump wrote, byte for byte and in order, from stdin too', async () => {
    const twin = deadLetter({
      body: Buffer.from([0, 255, 10]),
      md: { encoding: 785, ccsid: 500, putApplName: 'a\nb' },
    });
    const sent = site.add(twin, twin, plainMessage({ body: '', md: { persistence: 0 } }), letters(numbered(250)));
    const input = (await dlqh(['dump'])).bytes;
    const { json } = await site.workspace.dlqh(['load', 'QMA', 'PARKED', '--from', '-', '--yes', '--json'], { input });
    const bytes = ({ md, data }) => md.bytes.toString('hex') + data.toString('hex');
    expect(site.qm.messages('PARKED').map(bytes)).toEqual(sent.map(bytes));
    expect(json('totals')).toMatchObject([{ seen: 253, moved: 253, left: 0 }]);
    expect(await story(sent[2])).toMatch(/Read from a dump.*loaded to PARKED\..*Now: Loaded to PARKED/);
  });

  it('loads nothing if a message is on the queue, or was loaded there, unless --again', async () => {
    const messages = letters(['a', 'b']);
    site.qm.add('PARKED', messages[1]);
    for (const words of [['--yes'], ['--dry-run'], ['--yes', '--no-journal']]) {
      expect((await load(messages, words, 1)).stderr).toMatch(
        /1 message is on PARKED already[^]*message 2 of the file/,
      );
    }
    await load(messages, ['--yes', '--limit', '1']);
    while (site.qm.take('PARKED'));
    site.qm.alter('PARKED', { deny: ['browse'] });
    expect((await load(messages, ['--yes'], 1)).stderr).toMatch(/cannot be browsed[^]*1 message was loaded/);
    await load(messages, ['--yes', '--again']);
    expect(site.bodies('PARKED')).toEqual(['a', 'b']);
  });

  it('goes on with --skip past the twins that it has loaded, and after a doubt', async () => {
    const twins = Array(3).fill(deadLetter());
    await load(twins, ['--yes', '--limit', '1']);
    site.mq.next('commit', { cut: 'before' });
    await load(twins, ['--yes', '--skip', '1'], 3);
    site.mq.next('commit', { cut: 'after' });
    await load(twins, ['--yes', '--skip', '1'], 3);
    await load(twins, ['--yes', '--skip', '1'], 1);
    expect(site.bodies('PARKED')).toHaveLength(3);
  });

  it('puts a message once when two loads run at once', async () => {
    const words = command(dumpOf(letters(['a'])), ['--yes']);
    const put = site.mq.hold('put');
    const loser = dlqh(words, 1);
    await put.reached;
    await dlqh(words);
    put.release();
    expect((await loser).stderr).toContain('Another load has claimed');
    expect(site.bodies('PARKED')).toEqual(['a']);
  });

  it.each([
    ['a bad line', () => 'A FMT MQSTR\nX 4\n'],
    ['a Persistence that MQ refuses', () => dumpOf([deadLetter({ md: { persistence: 7 } })])],
    ['a request with no reply queue', () => dumpOf([deadLetter({ md: { msgType: 1 } })])],
    ['part of an MQDLH', () => 'A FMT MQDEAD\nX 444C4820\n'],
    ['part of an MQRFH2', () => 'A FMT MQHRF2\nX 52464820'],
    ['part of a text column', () => 'A FMT MQSTR\nX 4142 <A'],
    ['a cut message', () => dumpOf([{ ...deadLetter(), length: 999 }])],
    ['a message without its properties', () => dumpOf([{ ...deadLetter(), lacksProperties: true }])],
  ])('does not even connect if the file ends with %s', async (_, ending) => {
    const dump = Buffer.concat([dumpOf(letters(numbered(150))), Buffer.from(ending())]);
    expect((await dlqh(command(dump, ['--yes', '--limit', '1']), 2)).stderr).toMatch(/in:\d+: /);
    expect(site.mq.calls.connect).toBe(0);
  });

  it('refuses a file that ends in the middle of a line of data', async () => {
    const { stderr } = await dlqh(command('A FMT MQSTR\nX 4142', ['--yes']), 2);
    expect([site.bodies('PARKED'), stderr]).toEqual([[], expect.stringMatching(/ends in line 2.*add a line break/)]);
  });

  it.each(['X 4142\n', 'X 4142 <AB>', 'S "AB"'])('loads a file that ends in %j', async (ending) => {
    await dlqh(command(`A FMT MQSTR\n${ending}`, ['--yes']));
    expect(site.bodies('PARKED')).toEqual(['AB']);
  });

  it('loads dumps that were joined, and says how to use a shortened one', async () => {
    site.add(letters(['a']));
    const dump = (await dlqh(['dump'])).stdout;
    const { stderr } = await dlqh(command(dump.replace('* End of dump\n', ''), ['--yes']), 2);
    expect(stderr).toContain('on purpose, add that line');
    await dlqh(command(`${dump}\uFEFF${dump.trimEnd()}${dump}A FMT MQSTR\nX 62\n`, ['--yes']));
    expect(site.bodies('PARKED')).toEqual(['a', 'a', 'a', 'b']);
  });

  it('puts and records nothing without consent, or in a dry run', async () => {
    const sent = [...letters(['a', 'b']), deadLetter({ destQ: 'OTHER' })];
    expect((await load(sent, [], 1)).stderr).toMatch(/2 MQRC_Q_FULL for APP\.IN[^]*PARKED at QMA[^]*--yes/);
    const { json } = await load(sent, ['--dry-run', '--json', '--destq', 'OTHER']);
    expect(json('planned')).toMatchObject([{ action: 'LOAD', target: 'PARKED', destQ: 'OTHER' }]);
    expect([site.bodies('PARKED'), existsSync(site.journal)]).toEqual([[], false]);
  });

  it('says in a dry run where a message that is too long for the queue would stop it', async () => {
    site.qm.alter('PARKED', { maxMessageLength: 200 });
    const sent = letters(['a', 'x'.repeat(28), 'x'.repeat(29), 'b']);
    const { stdout } = await load(sent, ['--dry-run'], 1);
    expect(stdout).toMatch(/stop after 2 messages[^]*Message 3 would be refused: MQRC_MSG_TOO_BIG_FOR_Q/);
    const { json } = await load(sent, ['--dry-run', '--json'], 1);
    expect(json('planned').map(({ mqReason }) => mqReason)).toEqual([null, null, 2030]);
    await load(sent, ['--dry-run', '--limit', '2']);
    await load(sent, ['--dry-run', '--skip', '3']);
    expect((await load(sent, ['--yes'], 1)).stderr).toMatch(/Loaded messages 1 to 2 of/);
  });

  it('stops at the first message that is refused, and says how to go on', async () => {
    site.qm.alter('PARKED', { maxMessageLength: 200 });
    const sent = letters(['a', 'b', 'c', 'x'.repeat(100), 'd', 'e']);
    const { stderr } = await load(sent, ['--yes', '--limit', '4'], 1);
    expect(stderr).toMatch(/Loaded messages 1 to 3 of the file[^]*--limit 1 --skip 3\n[^]*Message 4 /);
    expect(await story(sent[3])).toMatch(/MQRC_MSG_TOO_BIG_FOR_Q.*Now: That load did not put it/);
    const rest = await dlqh([...suggestedIn(stderr)[1], '--yes']);
    await dlqh([...suggestedIn(rest.stderr)[0], '--yes']);
    expect(site.bodies('PARKED')).toEqual(['a', 'b', 'c', 'd', 'e']);
  });

  it.each([
    ['before', 0],
    ['after', 1],
  ])('gives both ways on when the connection is lost %s a commit', async (cut, way) => {
    const sent = letters(['a', 'b', 'c']);
    site.mq.next('commit', { cut });
    const { stderr } = await load(sent, ['--yes', '--batch', '1'], 3);
    expect(stderr).toContain('In doubt: message 1 of the file');
    expect(await story(sent[0])).toContain('either put on PARKED at QMA or not loaded');
    await dlqh([...suggestedIn(stderr)[way], '--yes']);
    expect(site.bodies('PARKED')).toEqual(['a', 'b', 'c']);
  });

  describe('with groups', () => {
    const mixed = () => {
      const [a, b] = [group('A', 3), group('B', 2)];
      return [deadLetter({ body: 'x' }), a[0], b[0], deadLetter({ body: 'y' }), a[1], b[1], a[2]];
    };
    const GATHERED = ['x', 'A1', 'A2', 'A3', 'B1', 'B2', 'y'];

    it('puts each in one unit of work, in the place of its first member', async () => {
      const { stderr } = await load(mixed(), ['--yes', '--batch', '1']);
      expect([site.bodies('PARKED'), site.mq.calls.commit]).toEqual([GATHERED, 4]);
      expect(stderr).toMatch(/Group 410+ for APP.IN: 3 parts/);
    });

    it('keeps the order of the file with --split-groups', async () => {
      await load(mixed(), ['--yes', '--split-groups', '--limit', '4']);
      expect(site.bodies('PARKED')).toEqual(['x', 'A1', 'B1', 'y']);
    });

    it('puts none of one that the target cannot take, and goes on with it or without it', async () => {
      const sent = mixed().with(4, group('A', 3, { body: 'long'.repeat(20) })[1]);
      site.qm.alter('PARKED', { maxMessageLength: 200 });
      const { stderr } = await load(sent, ['--yes'], 1);
      expect([site.bodies('PARKED'), stderr]).toEqual([['x'], expect.stringContaining('group of messages 2 to 4')]);
      await dlqh([...suggestedIn(stderr)[1], '--yes']);
      expect(site.bodies('PARKED')).toEqual(['x', 'B1', 'B2', 'y']);
    });

    it('goes on after a commit in doubt with no member lost or doubled', async () => {
      site.mq.next('commit', { cut: 'after' });
      const { stderr } = await load(mixed(), ['--yes', '--batch', '4'], 3);
      await dlqh([...suggestedIn(stderr)[1], '--yes']);
      expect(site.bodies('PARKED')).toEqual(GATHERED);
    });

    it('stops before one that --limit would cut', async () => {
      const sent = mixed();
      expect((await load(sent, ['--limit', '3', '--dry-run', '--json'])).json('planned')).toHaveLength(1);
      const { stderr } = await load(sent, ['--limit', '3', '--yes']);
      expect(site.bodies('PARKED')).toEqual(['x']);
      await dlqh([...suggestedIn(stderr)[0], '--yes']);
      expect(site.bodies('PARKED')).toEqual(GATHERED);
    });

    it('leaves one that the selection or --skip takes a part of', async () => {
      const sent = mixed();
      await load(sent, ['--grep', 'A2', '--dry-run'], 1);
      await load(sent, ['--grep', 'A2', '--yes'], 1);
      const { stderr } = await load(sent, ['--skip', '2', '--yes'], 1);
      expect([site.bodies('PARKED'), stderr]).toEqual([['B1', 'B2', 'y'], expect.stringContaining('2 of the 3')]);
      await dlqh([...suggestedIn(stderr).at(-1), '--yes']);
      expect(site.bodies('PARKED').slice(3)).toEqual(['A1', 'A2', 'A3']);
    });

    it('refuses a file with a fault behind a group as bad input', async () => {
      await dlqh(command(`${dumpOf(mixed()).toString()}A FMT MQSTR\nX 4\n`, ['--yes']), 2);
    });
  });

  it('waits for a consumer to make room', async () => {
    site.qm.alter('PARKED', { maxDepth: 5 });
    const { printed, ended } = site.workspace.start(command(dumpOf(letters(numbered(6))), ['--yes', '--batch', '2']));
    await printed(/filling up/);
    expect([1, 2, 3, 4].map(() => site.qm.take('PARKED'))).not.toContain(undefined);
    expect([(await ended).status, site.bodies('PARKED')]).toEqual([0, ['m4', 'm5']]);
  });

  it('puts nothing from a file that has changed since it was checked', async () => {
    const connect = site.mq.hold('connect');
    const loading = load(letters(['a']), ['--yes'], 1);
    await connect.reached;
    appendFileSync(site.workspace.path('in'), 'X 00\n');
    connect.release();
    expect([(await loading).stderr, site.bodies('PARKED')]).toEqual([expect.stringContaining('has changed'), []]);
  });

  it('audits each put, and calls one to another queue manager sent on', async () => {
    site.qm.alter('PARKED', { type: 'remote', remoteQueue: 'FAR', remoteQueueManager: 'QMB' });
    expect((await load(letters(['a']), ['--yes', '--audit-queue', 'APP.IN'])).stdout).toContain('loaded and sent on');
    expect(site.bodies('APP.IN').map(JSON.parse)).toMatchObject([{ action: 'LOAD', remote: true }]);
  });

  it('leaves a handler to meet a loaded message as a new one, in the same story', async () => {
    const sent = letters(['a']);
    await load(sent, ['--yes']);
    await site.once('ACTION(RETRY)', ['PARKED']);
    const told = await story(sent[0]);
    expect(told).toMatch(/loaded to PARKED.*Now: Moved to APP\.IN/);
    expect(told).not.toContain('Twin');
  });
});
