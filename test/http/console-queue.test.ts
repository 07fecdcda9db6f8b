import { writableCharsetOf } from '../../src/message/charset.js';
import { MqError } from '../../src/mq/errors.js';
import { LONG_AGO, deadLetter, group, numbered, plainMessage, rfh2 } from '../kit/messages.js';
import { AT, HERE, useConsole } from './rig.js';

const rig = useConsole();
const HOUR = 3_600_000;
const OWNERS = { site: { owners: { payments: ['PAY.*'], shop: ['SHOP.*'] } } };
const PAGE = { ...HERE, offset: 0, limit: 200 };

function addMixed() {
  return rig().add(
    [0, 1, 2].map((hour) => deadLetter({ destQ: 'PAY.IN', at: LONG_AGO + hour * HOUR, body: `pay ${hour}` })),
    [1, 2].map((n) => deadLetter({ destQ: `AMQ.${n}`, reason: 2085, at: LONG_AGO + 2 * HOUR })),
    deadLetter({ destQ: 'SHOP.IN', reason: 2051, md: { userIdentifier: 'web' } }),
    plainMessage(),
  );
}

describe('a queue', () => {
  it('has its causes with their meanings, its owners, and a chart by cause', async () => {
    addMixed();
    const { follow } = await rig().open(OWNERS);
    const view = await follow('queue', HERE);
    expect(view).toMatchObject({ state: 'ready', kind: 'dead-letter', depth: 7, browsed: 7, matching: 7 });
    expect(
      view.causes.map(({ reasonName, destQ, count, owner, remedy }) => [reasonName, destQ, count, owner, remedy]),
    ).toEqual([
      ['MQRC_Q_FULL', 'PAY.IN', 3, 'payments', 'move'],
      ['MQRC_UNKNOWN_OBJECT_NAME', 'AMQ.*', 2, null, 'discard'],
      ['MQRC_PUT_INHIBITED', 'SHOP.IN', 1, 'shop', 'move'],
      [null, null, 1, null, null],
    ]);
    expect(view.causes[0].meaning).toContain('MAXDEPTH');
    const { startMs, stepMs, series } = view.chart;
    const times = series[0].counts.flatMap((count, at) => Array(count).fill(startMs + at * stepMs));
    expect([series[0].cause, times]).toEqual([view.causes[0].id, [0, 1, 2].map((hour) => LONG_AGO + hour * HOUR)]);
  });

  it('is browsed once, and filtered by its headers with no MQ call', async () => {
    addMixed();
    const { api, follow } = await rig().open(OWNERS);
    const { causes } = await follow('queue', HERE);
    rig().connects = 0;
    const matching = async (filter) => (await follow('queue', { ...HERE, ...filter })).matching;
    expect(await matching({ cause: causes[1].id })).toBe(2);
    expect(await matching({ selection: { reason: '2053' } })).toBe(3);
    expect(await matching({ selection: { destq: 'AMQ.2' } })).toBe(1);
    expect(await matching({ selection: { owner: 'payments' } })).toBe(3);
    const period = { 'dead-since': '2025-01-15T10:30:00.000Z', 'dead-until': '2025-01-15T11:30:00.000Z' };
    const during = await api('queue', { ...HERE, selection: period });
    expect([during.matching, during.causes.length, during.chart.series.length]).toEqual([4, 2, 4]);
    expect(await matching({ selection: { where: "USERID('web')" } })).toBe(1);
    expect(await matching({ cause: causes[0].id, selection: { where: "USERID('web')" } })).toBe(0);
    expect((await api('queue/rows', { ...PAGE, cause: causes[3].id })).rows).toMatchObject([{ reason: null }]);
    expect(rig().connects).toBe(0);
  });

  it('reads bodies only for a filter that needs them, and counts those it cannot decide', async () => {
    addMixed();
    rig().add(deadLetter({ ccsid: 9, body: 'pay 1' }));
    const { api, follow } = await rig().open();
    expect(await follow('queue', { ...HERE, selection: { grep: 'PAY' } })).toMatchObject({ matching: 3, undecided: 1 });
    const selection = { where: "BODY('pay 1')" };
    expect(await follow('queue', { ...HERE, selection })).toMatchObject({ matching: 1, undecided: 1 });
    expect((await api('queue/rows', { ...PAGE, selection })).rows).toMatchObject([
      { time: '2025-01-15T10:30:00.000Z' },
    ]);
  });

  it('gives any page of a deep queue, in order', async () => {
    const sent = rig().add(numbered(1500).map((body) => deadLetter({ body })));
    const { api, follow } = await rig().open();
    await follow('queue', HERE);
    for (const offset of [1400, 0, 77]) {
      const { rows, matching } = await api('queue/rows', { ...PAGE, offset });
      expect([matching, rows.map(({ msgId }) => msgId)]).toEqual([
        1500,
        sent.slice(offset, offset + 200).map(({ md }) => md.hex('msgId')),
      ]);
    }
  });

  it('answers while its browse waits, and shows arrivals after a refresh', async () => {
    rig().add(deadLetter());
    const { api, follow } = await rig().open();
    await api('status');
    let release;
    rig().beforeConnect = () => new Promise((resolve) => (release = resolve));
    expect(await api('queue', HERE)).toMatchObject({ state: 'browsing', browsed: 0, chart: null });
    rig().beforeConnect = async () => {};
    release();
    expect((await follow('queue', HERE)).browsed).toBe(1);
    rig().add(deadLetter());
    expect((await follow('queue', HERE)).browsed).toBe(1);
    await api('queue', { ...HERE, refresh: true });
    expect((await follow('queue', HERE)).browsed).toBe(2);
  });

  it('reports no failure for a browse that a refresh has replaced', async () => {
    rig().add(deadLetter());
    const { api } = await rig().open();
    await api('status');
    rig().beforeConnect = async () => {
      rig().beforeConnect = async () => {};
      await api('queue', { ...HERE, refresh: true });
    };
    expect(await api('queue', HERE)).toMatchObject({ state: 'browsing', problem: null });
  });

  it('says why a queue manager is down, and what to do', async () => {
    const { api, follow } = await rig().open();
    await api('status');
    rig().beforeConnect = () => Promise.reject(new MqError('MQCONNX', 'QMA', 2059));
    const told = { error: expect.stringContaining('2059'), advice: expect.arrayContaining([expect.any(String)]) };
    expect(await follow('queue', HERE)).toMatchObject({ state: 'failed', problem: told });
    expect(await api('status')).toMatchObject([{ qmgr: 'QMA', queue: null, ...told }]);
    expect((await api('history')).total).toBe(0);
  });

  it('takes the messages on a backout queue to be from its one origin', async () => {
    rig().qm.alter('APP.IN', { backoutQueue: 'PARKED', backoutThreshold: 3 });
    rig().qm.add('PARKED', plainMessage());
    const { follow } = await rig().open();
    const view = await follow('queue', { ...HERE, queue: 'PARKED' });
    expect(view).toMatchObject({ kind: 'backout', origin: 'APP.IN', causes: [{ reason: 2362, destQ: 'APP.IN' }] });
  });
});

describe('a message', () => {
  const idOf = ({ md }) => md.hex('msgId');

  it('has its headers, properties and rule, and no body until that is asked for', async () => {
    const body = Buffer.concat([rfh2(['<usr><shop>&lt;b></shop></usr>']), Buffer.from('{"id":12345678901234567890}')]);
    const [sent] = rig().add(deadLetter({ body, format: 'MQHRF2' }));
    const { api } = await rig().open({
      table: "REASON(2051) ACTION(DISCARD)\nPROPERTY('shop=*') ACTION(RETRY)",
      site: { keys: { shop: ['property:shop'] } },
    });
    const message = await api(`message?${AT}&id=${idOf(sent)}`);
    expect(message.headers.map(({ kind }) => kind)).toEqual(['MQMD', 'MQDLH', 'MQRFH2']);
    expect(message.headers[1].fields).toContainEqual({ name: 'Reason', value: '2053', gloss: 'MQRC_Q_FULL' });
    expect(message).toMatchObject({
      properties: [{ name: 'shop', value: '<b>' }],
      keys: [{ name: 'shop', value: '<b>' }],
      rule: {
        table: 'site.rul',
        line: 2,
        rules: [{ verdict: 'fails', why: 'it is MQRC_Q_FULL (2053)' }, { verdict: 'matches' }],
      },
    });
    expect(JSON.stringify(message)).not.toContain('12345678901234567890');
    expect(await api(`message/body?${AT}&id=${message.id}`)).toMatchObject({
      kind: 'json',
      laidOut: '{\n  "id": 12345678901234567890\n}',
    });
  });

  it('gives EBCDIC as text, other bytes as hex, and the first megabyte of a long body', async () => {
    const sent = rig().add(
      deadLetter({ body: writableCharsetOf(500).encode('SETTLE'), ccsid: 500 }),
      deadLetter({ body: Buffer.from([0, 1, 255]), format: '' }),
      deadLetter({ body: 'x'.repeat(3 << 20) }),
    );
    const { api } = await rig().open();
    expect(await Promise.all(sent.map((one) => api(`message/body?${AT}&id=${idOf(one)}`)))).toMatchObject([
      { kind: 'text', text: 'SETTLE' },
      { kind: 'binary', text: null, hex: [expect.stringMatching(/^0000 {2}0001 FF/)] },
      { length: 3 << 20, shown: 1 << 20, problems: [expect.stringContaining('first')] },
    ]);
  });

  it('has its group, and the fate that the group shares', async () => {
    const [first, , third] = group('G', 3);
    rig().add(first, deadLetter(), third);
    const { api } = await rig().open({ table: "BODY('G1') ACTION(DISCARD)\nACTION(RETRY)" });
    const { group: found, rule } = await api(`message?${AT}&id=${idOf(third)}`);
    expect(found.members.map(({ msgId }) => msgId)).toEqual([first, third].map(idOf));
    expect(found.text[1]).toBe('The group has 2 parts, missing message 2.');
    expect(rule.conclusion[0]).toContain('different routes');
  });

  it('is told from its twin, and has its story until it leaves and after', async () => {
    rig().add(
      ['one', 'two'].map((body) => deadLetter({ body, destQ: 'NOWHERE', md: { msgId: 'TWIN', correlId: body } })),
    );
    const { api, ask, follow, run } = await rig().open();
    await follow('queue', HERE);
    const [, { id, msgId }] = (await api('queue/rows', PAGE)).rows;
    expect((await api(`message/body?${AT}&id=${id}`)).text).toBe('two');
    await run(await api('plans', { ...HERE, action: 'move', rows: [id] }), { note: 'first try' });
    const { story } = await api(`message?${AT}&id=${id}`);
    expect(story.events.at(-1)).toMatchObject({ text: expect.stringContaining('NOWHERE failed'), note: 'first try' });
    await run(await api('plans', { ...HERE, action: 'discard', rows: [id] }));
    expect((await ask(`/api/message?${AT}&id=${id}`)).status).toBe(404);
    const { stories } = await api(`history/stories?msgid=${msgId}`);
    expect(stories).toMatchObject([
      { canRestore: true, now: expect.stringMatching(/^Discarded\. A copy is kept.*\.$/) },
    ]);
  });
});

describe('the workbench', () => {
  const IN_USE = 'ACTION(RETRY)\n';

  it("gives the table in use, and a draft's diagnostics", async () => {
    const { api } = await rig().open({ table: `\uFEFF${IN_USE}` });
    expect(await api(`table?${AT}`)).toEqual({ name: 'site.rul', text: IN_USE });
    const checked = { isValid: false, diagnostics: [{ code: 'unknown-keyword', line: 2, column: 1, fix: 'REASON' }] };
    const text = '\nRAESON(2053) ACTION(RETRY)';
    expect(await api('table/check', { text })).toMatchObject(checked);
    expect(await api('table/routes', { ...HERE, text })).toMatchObject({ ...checked, routes: [] });
  });

  it('routes by the headers already browsed, and reads content only in a trial', async () => {
    addMixed();
    const body = Buffer.concat([rfh2(['<usr><a>1</a></usr>']), Buffer.from('x')]);
    rig().add(deadLetter({ destQ: 'SHOP.IN', format: 'MQHRF2', body }));
    const { api, follow } = await rig().open({ table: IN_USE });
    await follow('queue', HERE);
    rig().connects = 0;
    const text = "DESTQ(PAY.*) BODY('pay 1') ACTION(DISCARD)\nPROPERTY('a=1') ACTION(DISCARD)\nACTION(RETRY)";
    const fates = ({ routes }) => routes.map(({ count, fate }) => `${count} ${fate}`).sort();
    const draft = await api('table/routes', { ...HERE, text });
    expect([draft.seen, draft.undecided, draft.comparison.isUnsafe, rig().connects]).toEqual([8, 4, true, 0]);
    const trial = await api('table/routes', { ...HERE, text, trial: true });
    expect(fates(trial)).toEqual(['1 discarded', '1 discarded', '1 left', '5 moved']);
    expect(trial.comparison.changes[0]).toMatchObject({
      count: 1,
      warning: 'can newly be discarded',
      after: ['line 1: discarded'],
    });
    expect(rig().bodies()).toHaveLength(8);
  });
});
