import { jest } from '@jest/globals';
import { MqError } from '../../src/mq/errors.js';
import { deadLetter, group, numbered, plainMessage } from '../kit/messages.js';
import { ALL, DLQ, HERE, useConsole } from './rig.js';

const rig = useConsole();
const letters = (bodies, options = {}) => bodies.map((body) => deadLetter({ body, ...options }));
const commandOf = ({ command }) => JSON.parse(command);
const rowsOf = async ({ api, follow }) =>
  (await follow('queue', HERE), await api('queue/rows', { ...HERE, offset: 0, limit: 200 })).rows;

afterEach(() => jest.restoreAllMocks());

it('shows a move, and then acts once on exactly those messages', async () => {
  rig().add(letters(['a', 'b']), deadLetter({ body: 'c', destQ: 'NOWHERE' }), plainMessage({ body: 'd' }));
  const { api, ask, run, follow } = await rig().open();
  await follow('queue', HERE);
  const plan = await api('plans', { ...ALL, action: 'move' });
  expect(plan).toMatchObject({
    ...{ state: 'planned', count: 3, staying: [{ count: 1, why: 'no valid dead-letter header' }] },
    groups: [
      { count: 2, cause: 'MQRC_Q_FULL for APP.IN', intent: 'to APP.IN, header stripped', failure: null },
      { count: 1, target: 'NOWHERE', failure: expect.stringContaining('2085') },
    ],
    warnings: [expect.stringContaining('A put to NOWHERE would fail')],
  });
  expect(commandOf(plan)).toEqual(['move', 'QMA', DLQ, { all: true }]);
  rig().add(letters(['later']));
  const ended = await run(plan);
  expect(ended).toMatchObject({ state: 'done', isComplete: false, progress: { done: 2, failed: 1 }, canUndo: false });
  expect(ended.outcome[0]).toMatch(/^1 failed: the put to NOWHERE/);
  expect([rig().bodies('APP.IN'), rig().bodies()]).toEqual([
    ['a', 'b'],
    ['c', 'd', 'later'],
  ]);
  expect((await ask(`/api/plans/${plan.id}/run`, {})).status).toBe(409);
  expect((await follow('queue', HERE)).browsed).toBe(3);
});

it('says how much of a plan its list of groups leaves out', async () => {
  rig().add(Array.from({ length: 53 }, (_, at) => deadLetter({ destQ: `APP.${at}` })));
  const { api } = await rig().open();
  const { count, groups, warnings } = await api('plans', { ...ALL, action: 'discard' });
  expect([count, groups.length, warnings]).toEqual([
    53,
    50,
    [expect.stringContaining('3 messages in 3 smaller groups')],
  ]);
});

it('parks one cause with its headers', async () => {
  rig().add(letters(['a']), letters(['b'], { reason: 2051 }));
  const { api, run } = await rig().open();
  const plan = await api('plans', { ...HERE, action: 'park', cause: '2051:APP.IN', options: { to: 'PARKED' } });
  expect(commandOf(plan)).toEqual([
    'move',
    'QMA',
    DLQ,
    { reason: '2051', destq: 'APP.IN', to: 'PARKED', 'keep-header': true },
  ]);
  await run(plan);
  expect([rig().bodies('PARKED'), rig().qm.messages('PARKED')[0].md.text('format')]).toEqual([['b'], 'MQDEAD']);
});

it('takes a destination that looks like a pattern as the name that it is', async () => {
  const [odd] = rig().add(letters(['odd'], { destQ: '*' }), letters(['other']));
  const { api, run } = await rig().open();
  const plan = await api('plans', { ...HERE, action: 'discard', cause: '2053:*' });
  expect([commandOf(plan)[3], plan.commandFiles]).toEqual([
    { reason: '2053', msgids: 'msgids.txt' },
    [{ name: 'msgids.txt', text: `${odd.md.hex('msgId')}\n` }],
  ]);
  await run(plan);
  expect(rig().bodies()).toEqual(['other']);
});

it.each([
  ['APP.0123456789ABCDEF', `APP.${'?'.repeat(16)}`],
  ['%PATH%', '%PATH%'],
])('gives the command ids where a destination such as %s would select more, or be expanded', async (destQ, shown) => {
  const [own] = rig().add(letters(['own'], { destQ }), letters(['other'], { destQ: 'APP.PAYMENTS.INBOUND' }));
  const { api } = await rig().open();
  const plan = await api('plans', { ...HERE, action: 'discard', cause: `2053:${shown}` });
  expect([commandOf(plan)[3], plan.commandFiles[0].text, plan.warnings]).toEqual([
    { reason: '2053', msgids: 'msgids.txt' },
    `${own.md.hex('msgId')}\n`,
    [],
  ]);
});

it('warns if the ids of one cause are those of another too', async () => {
  const md = { msgId: 'TWIN' };
  rig().add(plainMessage({ md }), deadLetter({ md }));
  const { api } = await rig().open();
  const plan = await api('plans', { ...HERE, action: 'discard', cause: 'none:' });
  expect(plan).toMatchObject({ count: 1, warnings: [expect.stringContaining('The command goes by MsgId')] });
});

it('acts on the marked rows, and not on their twins or on others with no id', async () => {
  rig().add(letters(['a', 'b'], { md: { msgId: 'TWIN' } }), letters(['c', 'd'], { md: { msgId: '' } }));
  const client = await rig().open();
  const rows = await rowsOf(client);
  const twin = await client.api('plans', { ...HERE, action: 'discard', rows: [rows[1].id] });
  expect(twin.warnings).toEqual([expect.stringContaining('The command goes by MsgId')]);
  await client.run(twin);
  await client.run(await client.api('plans', { ...HERE, action: 'discard', rows: [rows[2].id] }));
  expect(rig().bodies()).toEqual(['a', 'd']);
});

it('takes a marked set, or a list of ids, and gives the command its file', async () => {
  rig().add(letters(['a', 'b'], { reason: 2035 }), letters(['c']));
  const client = await rig().open();
  const rows = (await rowsOf(client)).slice(0, 2);
  const msgids = rows.map(({ msgId }) => msgId);
  for (const request of [{ rows: rows.map(({ id }) => id) }, { selection: { msgids } }]) {
    const plan = await client.api('plans', { ...HERE, action: 'move', ...request });
    expect([commandOf(plan)[3], plan.commandFiles[0].text]).toEqual([
      { msgids: 'msgids.txt' },
      `${msgids.join('\n')}\n`,
    ]);
    expect(plan).toMatchObject({ count: 2, warnings: [expect.stringContaining('Security refused 2')] });
  }
});

it('leaves a group of which only a part is marked', async () => {
  rig().add(group('G', 2));
  const client = await rig().open();
  const plan = await client.api('plans', { ...HERE, action: 'move', rows: [(await rowsOf(client))[0].id] });
  expect(plan).toMatchObject({ count: 0, staying: [{ count: 1, why: expect.stringContaining('part of its group') }] });
});

it('undoes exactly its own discard', async () => {
  rig().add(letters(['a'], { reason: 2051 }), letters(['b', 'c']));
  const { api, ask, run } = await rig().open();
  await run(await api('plans', { ...HERE, action: 'discard', selection: { reason: 2051 } }));
  const plan = await api('plans', { ...ALL, action: 'discard' });
  expect((await ask(`/api/plans/${plan.id}/undo`, {})).status).toBe(400);
  const ended = await run(plan);
  expect([ended.canUndo, rig().bodies()]).toEqual([true, []]);
  const [undo, again] = [await api(`plans/${plan.id}/undo`, {}), await api(`plans/${plan.id}/undo`, {})];
  expect([undo.count, commandOf(undo)]).toEqual([2, ['restore', 'QMA', DLQ, { run: ended.run }]]);
  expect(await run(undo)).toMatchObject({ state: 'done', isComplete: true });
  expect((await run(again)).isComplete).toBe(false);
  expect(rig().bodies()).toEqual(['b', 'c']);
});

it('shows the diff of a repair, and puts what it showed', async () => {
  rig().add(letters(['one\nEURO\nthree']));
  const client = await rig().open();
  const [{ id, msgId }] = await rowsOf(client);
  const plan = await client.api('plans', {
    ...HERE,
    action: 'repair',
    rows: [id],
    options: { text: 'one\nEUR\nthree' },
  });
  expect(plan.diffs).toEqual([{ msgId, lines: expect.arrayContaining(['-EURO', '+EUR']) }]);
  expect([commandOf(plan)[3], plan.commandFiles]).toEqual([
    { msgid: msgId, convert: true, body: 'body.txt' },
    [{ name: 'body.txt', text: 'one\nEUR\nthree' }],
  ]);
  await client.run(plan);
  expect(rig().bodies('APP.IN')).toEqual(['one\nEUR\nthree']);
});

it('repairs in bulk, leaves what has no change, and keeps the edits out of the history', async () => {
  rig().add(letters(['1 EURO', '2 GBP', '3 EURO']));
  const { api, run } = await rig().open();
  const plan = await api('plans', { ...ALL, action: 'repair', options: { replace: 'EURO', with: '-EUR' } });
  expect(plan).toMatchObject({
    count: 2,
    staying: [{ count: 1 }],
    diffs: [{ lines: expect.arrayContaining(['+1 -EUR']) }, {}],
  });
  expect(plan.details[0]).toBe('2 changed, 1 unchanged, 0 refused.');
  await run(plan);
  expect([rig().bodies('APP.IN'), rig().bodies()]).toEqual([['1 -EUR', '3 -EUR'], ['2 GBP']]);
  expect((await api('history/runs')).runs[0].command).not.toContain('EUR');
});

it('stops a run between units of work, and loses nothing', async () => {
  rig().add(letters(numbered(200)));
  const { api, follow } = await rig().open();
  const { id } = await api('plans', { ...ALL, action: 'move', options: { rate: '10' } });
  await api(`plans/${id}/run`, {});
  while ((await api(`plans/${id}`)).progress.done === 0);
  await api(`plans/${id}/stop`, {});
  const { state, progress } = await follow(`plans/${id}`);
  expect([state, progress.done]).toEqual(['stopped', rig().bodies('APP.IN').length]);
  expect([...rig().bodies('APP.IN'), ...rig().bodies()]).toEqual(numbered(200));
});

it('lets a plan lapse after 15 minutes', async () => {
  rig().add(deadLetter());
  const { api, ask } = await rig().open();
  const { id, lapsesAt } = await api('plans', { ...ALL, action: 'discard' });
  expect(Math.round((Date.parse(lapsesAt) - Date.now()) / 60_000)).toBe(15);
  jest.spyOn(Date, 'now').mockReturnValue(Date.parse(lapsesAt));
  for (const one of [id, '0-x', '7-x', 'x']) expect((await ask(`/api/plans/${one}/run`, {})).status).toBe(404);
  expect(rig().bodies()).toEqual(['body']);
});

it("holds a run to the site's require-note and audit queue", async () => {
  rig().qm.define('AUDIT');
  rig().add(deadLetter());
  const { api, ask, run } = await rig().open({ entry: { 'require-note': true, 'audit-queue': 'AUDIT' } });
  const plan = await api('plans', { ...ALL, action: 'discard' });
  for (const request of [{}, { note: ' ' }, { note: 'x'.repeat(1001) }, { note: 'x', 'require-note': false }]) {
    expect((await ask(`/api/plans/${plan.id}/run`, request)).status).toBe(400);
  }
  expect([plan.requireNote, rig().bodies()]).toEqual([true, ['body']]);
  await run(plan, { note: 'CHG-1' });
  expect(
    rig()
      .bodies('AUDIT')
      .map((body) => JSON.parse(body).note),
  ).toEqual(['CHG-1']);
});

it("keeps the default queue manager's settings when the first request is for an old plan", async () => {
  rig().add(deadLetter());
  const { api, ask } = await rig().open({ qmgr: '', entry: { 'require-note': true } });
  expect((await ask('/api/plans/0-old')).status).toBe(404);
  const { id, qmgr } = await api('plans', { ...ALL, action: 'discard' });
  expect([qmgr, (await ask(`/api/plans/${id}/run`, {})).status, rig().bodies()]).toEqual(['QMA', 400, ['body']]);
});

describe('the history', () => {
  it('has the runs with their totals, and pages of records, the newest first', async () => {
    const sent = rig().add(letters(['a', 'b']), letters(['c'], { reason: 2051, destQ: 'OTHER' }));
    const { api, run } = await rig().open();
    const moved = await run(
      await api('plans', { ...HERE, action: 'move', selection: { where: "BODY('?') REASON(2053)" } }),
      { note: 'INC-1' },
    );
    const discarded = await run(await api('plans', { ...ALL, action: 'discard' }));
    expect((await api('history/runs')).runs).toMatchObject([
      { run: discarded.run, discarded: 1, restorable: 1, note: null, queues: [HERE] },
      {
        run: moved.run,
        moved: 2,
        note: 'INC-1',
        command: "console: dlqh move QMA MY.DLQ --where 'BODY(<hidden>) REASON(2053)'",
      },
    ]);
    const page = await api('history?offset=1&limit=1');
    expect(page).toMatchObject({ total: 3, totals: { moved: 2, discarded: 1 } });
    expect(page.rows).toMatchObject([{ msgId: sent[1].md.hex('msgId'), text: 'moved to APP.IN', note: 'INC-1' }]);
    expect((await api('history?outcome=discarded&destq=OTH*&qmgr=QMA')).rows).toMatchObject([{ canRestore: true }]);
  });

  it('is a CSV file with keys, in which no cell is a formula', async () => {
    rig().add(letters(['{"id":"=1+1"}', '{"id":"4711"}']));
    const { api, ask, run } = await rig().open({ site: { keys: { order: ['json:$.id'] } } });
    expect((await ask('/api/history.csv')).content).toMatch(/^timeUtc,.*key:order.*\r\n$/);
    await run(await api('plans', { ...ALL, action: 'discard' }));
    const { headers, content } = await ask('/api/history.csv?latest=true&outcome=discarded');
    expect([headers['content-type'], content.split('\r\n').length]).toEqual(['text/csv; charset=utf-8', 4]);
    expect(content).toContain(",'=1+1,");
    expect((await api('history?key=order=4711')).rows).toMatchObject([{ keys: [{ name: 'order', value: '4711' }] }]);
    expect((await ask('/api/history.csv?since=never')).status).toBe(400);
  });

  describe('of a queue that is not served', () => {
    /** One console parks a message and discards it from there. The next does not reach PARKED. */
    async function discardedFromParked() {
      const [{ md }] = rig().add(deadLetter());
      const { api, run } = await rig().open({ queue: 'PARKED' });
      await run(await api('plans', { ...ALL, action: 'park', options: { to: 'PARKED' } }));
      await run(await api('plans', { ...ALL, queue: 'PARKED', action: 'discard' }));
      expect((await api('history')).total).toBe(2);
      await rig().close();
      return md.hex('msgId');
    }

    it('is in no page, run, story, file or search', async () => {
      const msgId = await discardedFromParked();
      const { api, ask } = await rig().open();
      expect(await api('history')).toMatchObject({ total: 1, rows: [HERE], notices: [] });
      expect((await api('history?queue=PARKED')).total).toBe(0);
      expect((await api('history/runs')).runs).toMatchObject([{ queues: [HERE] }]);
      expect((await api(`history/stories?msgid=${msgId}`)).stories).toMatchObject([
        { ...HERE, now: 'Moved to PARKED.' },
      ]);
      for (const query of ['', '?latest=true']) {
        expect((await ask(`/api/history.csv${query}`)).content).toMatch(/^.*\r\n.*,MY\.DLQ,.*\r\n$/);
      }
      expect((await api('find', { value: msgId })).found).toMatchObject([{ ...HERE, state: 'moved' }]);
    });

    it('stays hidden while the queue manager has never answered, and it says so', async () => {
      await discardedFromParked();
      rig().beforeConnect = () => Promise.reject(new MqError('MQCONNX', 'QMA', 2059));
      const { api } = await rig().open({ entry: { queues: { [DLQ]: {} } } });
      expect(await api('history')).toMatchObject({ rows: [HERE], notices: [expect.stringContaining('not answered')] });
    });
  });

  it('says so if the journal cannot be read, and still shows a message', async () => {
    const [{ md }] = rig().add(deadLetter());
    rig().workspace.file('journal.db', 'This is not a database.'.repeat(20));
    const { api, ask } = await rig().open();
    for (const path of ['history', 'history.csv']) expect((await ask(`/api/${path}`)).status).toBe(502);
    const message = await api(`message?qmgr=QMA&queue=${DLQ}&id=${md.hex('msgId')}`);
    expect(message).toMatchObject({ story: null, problems: [expect.stringContaining('journal.db')] });
  });
});

it('finds a message on its queue, and after it has left', async () => {
  rig().add(letters(['{"id":"4711"}', 'about 4711', 'other']));
  const { api, ask, run } = await rig().open({ site: { keys: { order: ['json:$.id'] } } });
  await run(await api('plans', { ...HERE, action: 'move', selection: { key: 'order=4711' } }));
  expect((await api('find', { value: '4711' })).found).toMatchObject([
    { ...HERE, key: 'order', state: 'moved', target: 'APP.IN' },
    { ...HERE, key: null, state: 'present' },
  ]);
  expect((await ask('/api/find', { value: ' ' })).status).toBe(400);
});
