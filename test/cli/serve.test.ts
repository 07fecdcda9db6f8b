import { readFileSync } from 'node:fs';
import { letters } from '../kit/engine.js';
import { useEstate } from '../kit/estate.js';
import { outcomesIn } from '../kit/journal.js';
import { deadLetter, numbered } from '../kit/messages.js';
import { useSandbox } from '../kit/sandbox.js';
import { describeWithStandIn } from '../stand-in/index.js';

const RETRY = 'ACTION(RETRY)';
const PARK = 'ACTION(FWD) FWDQ(PARKED)';

const childrenOf = ({ pid }) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g).map(Number);
const connected = (qmgr, queue = 'MY.DLQ') => new RegExp(`^dlqh_connected{qmgr="${qmgr}",queue="${queue}"} 1`, 'm');

describeWithStandIn('dlqh serve', () => {
  const site = useEstate();
  const handling = (rules = RETRY, file = 'site.rul') => ({
    queues: { 'MY.DLQ': { rules: site().file(file, rules) } },
  });

  it('handles and watches behind one port, whose probes pass while a queue manager is down', async () => {
    const [a, down] = await site().managers(['QMA', 'DOWN']);
    down.qm.stop();
    a.qm.define('APP.BO');
    a.qm.alter('APP.IN', { backoutQueue: 'APP.BO' });
    a.qm.add('APP.BO', deadLetter());
    a.qm.addAll('MY.DLQ', [deadLetter({ reason: 2035, destQ: 'PAY.IN' }), deadLetter()]);
    site().configure({ QMA: handling(`WAIT(NO)\nREASON(2053) ${RETRY}`), DOWN: {} }, { owners: { pay: ['PAY.*'] } });
    const service = await site().serve();
    await service.printed(/DOWN: MQCONNX.*Trying again/);
    await a.holds('APP.IN', 1);
    const text = await service.shows(
      /^dlqh_messages\{.*destination="PAY\.IN",owner="pay",qmgr="QMA",queue="MY\.DLQ"\} 1/m,
      /^dlqh_attempts_total\{.*"moved",qmgr="QMA".* 1/m,
      /^dlqh_queue_depth\{qmgr="QMA",queue="APP\.BO"\} 1/m,
      /^dlqh_oldest_message_age_seconds\{qmgr="QMA",queue="APP\.BO"\} \d/m,
      /^dlqh_connected\{qmgr="DOWN"\} 0/m,
    );
    expect(text.match(/^# TYPE dlqh_queue_depth /gm)).toHaveLength(1);
    for (const probe of ['/healthz', '/readyz']) expect((await service.ask(probe)).status).toBe(200);
    a.qm.add('MY.DLQ', deadLetter());
    await a.holds('APP.IN', 2);
    const { status, stdout } = await service.stop();
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^(\S+Z QMA MY\.DLQ: .*\n){3,}$/)]);
  });

  it('counts each committed attempt in the middle of a drain', async () => {
    const { mq, qm, bodies } = await site().manager('QMA');
    qm.addAll('MY.DLQ', letters(numbered(1200)));
    site().configure({ QMA: handling() });
    const held = new Promise<void>((reached) => {
      mq.intercept = ({ verb, count }) =>
        verb === 'commit' && count === 5 ? (reached(), { hold: new Promise(() => {}) }) : undefined;
    });
    const service = await site().serve();
    await held;
    await service.shows(new RegExp(`^dlqh_attempts_total.*"moved".* ${bodies('APP.IN').length}$`, 'm'));
    service.child.kill('SIGKILL');
    await mq.idle();
    expect(bodies('APP.IN').length).toBeGreaterThan(20);
  });

  it('serves only its operands, and names the queue in each JSON record', async () => {
    const [a, b] = await site().managers(['QMA', 'QMB']);
    a.qm.add('MY.DLQ', deadLetter());
    site().configure({ QMA: handling(), QMB: { ...handling(), user: 'dlqh', 'password-file': 'on-another-machine' } });
    const service = await site().serve('QMA', '--json');
    await a.holds('APP.IN', 1);
    const { json } = await service.stop();
    const place = { qmgr: 'QMA', queue: 'MY.DLQ' };
    expect([json('attempt'), json('totals'), b.mq.calls.connect]).toMatchObject([[place], [{ ...place, moved: 1 }], 0]);
  });

  it('connects to nothing if a table or an operand is bad', async () => {
    const { mq } = await site().manager('QMA');
    expect((await site().dlqh(['serve'], { status: 2 })).stderr).toContain('no configuration file');
    site().configure({ QMA: handling(), QMB: handling('ACTION(RETRI)', 'bad.rul') });
    expect((await site().dlqh(['serve'], { status: 2 })).stderr).toContain('bad.rul:1');
    expect((await site().dlqh(['serve', 'QMAA'], { status: 2 })).stderr).toContain('Did you mean QMA?');
    expect(mq.calls.connect).toBe(0);
  });

  it("lets no queue wait for another's browse", async () => {
    const { mq, qm, holds, bodies } = await site().manager('QMA');
    const stuck = new Set(numbered(12, 'Q'));
    for (const name of stuck) qm.define(name);
    const { queues } = handling();
    site().configure({
      QMA: { queues: { ...queues, ...Object.fromEntries([...stuck].map((name) => [name, queues['MY.DLQ']])) } },
    });
    mq.intercept = ({ verb, queue }) => {
      if (verb !== 'browse' || !stuck.delete(queue)) return undefined;
      if (stuck.size === 0) qm.add('MY.DLQ', deadLetter());
      return { hold: new Promise(() => {}) };
    };
    const service = await site().serve();
    await holds('APP.IN', 1);
    expect(bodies('APP.IN')).toEqual(['body']);
    service.child.kill('SIGKILL');
    await mq.idle();
  });

  it("lets no queue wait for another's commit", async () => {
    const { mq, qm, holds, bodies } = await site().manager('QMA');
    const { queues } = handling();
    site().configure({ QMA: { queues: { ...queues, PARKED: queues['MY.DLQ'] } } });
    qm.add('MY.DLQ', deadLetter({ body: 'held' }));
    const { reached, release } = mq.hold('commit');
    const service = await site().serve();
    await reached;
    qm.add('PARKED', deadLetter({ body: 'free' }));
    await service.printed(/QMA PARKED: .* moved/);
    expect(bodies('APP.IN')).toEqual(['free']);
    release();
    await holds('APP.IN', 2);
    expect((await service.stop()).status).toBe(0);
  });

  it('stops although a commit hangs, and loses nothing', async () => {
    const { mq, qm, bodies } = await site().manager('QMA');
    qm.add('MY.DLQ', deadLetter());
    site().configure({ QMA: handling() });
    const { reached } = mq.hold('commit');
    const service = await site().serve();
    await reached;
    expect(await service.stop()).toMatchObject({ status: 0, stderr: expect.stringMatching(/QMA: .*unanswered/) });
    await mq.idle();
    expect([bodies('MY.DLQ'), bodies('APP.IN')]).toEqual([['body'], []]);
  });

  it('keeps the old table over a bad one, also for a process that starts again', async () => {
    const { mq, qm, holds } = await site().manager('QMA');
    site().configure({ QMA: handling() });
    const service = await site().serve();
    await service.shows(connected('QMA'));
    site().file('site.rul', 'ACTION(FWD)');
    service.reload();
    await service.printed(/site\.rul:1[^]*Not reloaded/);
    expect(await service.metrics()).toMatch(/^dlqh_last_reload_successful\{.*\} 0/m);
    for (const round of [1, 2, 3]) {
      process.kill(childrenOf(service.child)[0], 'SIGKILL');
      await mq.idle();
      qm.add('MY.DLQ', deadLetter());
      await holds('APP.IN', round);
    }
    expect(
      (await service.stop()).stderr.match(/(?<=QMA: Its process ended with SIGKILL\. Trying again in )\d/g),
    ).toEqual(['1', '1', '2']);
  });

  it('reloads only what has changed', async () => {
    const names = ['SAME', 'TABLE', 'TUNED', 'GONE', 'NEW'];
    const all = await site().managers(names);
    const [same, table, tuned, gone, added] = all;
    const own = handling(RETRY, 'own.rul');
    site().configure({ SAME: handling(), TABLE: own, TUNED: handling(), GONE: handling() });
    const service = await site().serve();
    await service.shows(...names.slice(0, 4).map((name) => connected(name)));
    site().configure({
      SAME: handling(),
      TABLE: handling(PARK, 'own.rul'),
      TUNED: { ...handling(), batch: 5 },
      NEW: handling(),
    });
    service.reload();
    await Promise.all([/TABLE MY\.DLQ: Reloaded/, /TUNED MY\.DLQ: 0 seen/].map(service.printed));
    await gone.mq.idle();
    for (const { qm } of all) qm.add('MY.DLQ', deadLetter());
    await Promise.all([table.holds('PARKED', 1), ...[same, tuned, added].map(({ holds }) => holds('APP.IN', 1))]);
    expect([same, table, tuned].map(({ mq }) => mq.calls.connect)).toEqual([2, 2, 3]);
    expect([gone.bodies('MY.DLQ'), await service.metrics()]).toEqual([['body'], expect.not.stringContaining('GONE')]);
  });

  it('lets a reload wait for a handler whose call hangs, and touches no other', async () => {
    const { mq, qm, holds, bodies } = await site().manager('QMA');
    const { rules } = handling().queues['MY.DLQ'];
    qm.define('ADDED');
    site().configure({ QMA: { queues: { 'MY.DLQ': { rules }, PARKED: { rules } } } });
    qm.add('MY.DLQ', deadLetter({ body: 'held' }));
    const { reached, release } = mq.hold('commit');
    const service = await site().serve();
    await reached;
    site().configure({ QMA: { queues: { 'MY.DLQ': { rules, batch: 5 }, PARKED: { rules }, ADDED: { rules } } } });
    service.reload();
    qm.add('MY.DLQ', deadLetter({ body: 'behind' }));
    qm.add('ADDED', deadLetter({ body: 'added' }));
    await service.printed(/QMA ADDED: .* moved/);
    expect(bodies('APP.IN')).toEqual(['added']);
    release();
    await holds('APP.IN', 3);
    expect((await service.stop()).stderr).not.toMatch(/unanswered/);
    expect(bodies('APP.IN').filter((body) => body !== 'added')).toEqual(['held', 'behind']);
  });

  it('has a thread for each queue that a reload adds, in the same process', async () => {
    const { mq, qm, holds } = await site().manager('QMA');
    const stuck = new Set(numbered(40, 'Q'));
    for (const name of stuck) qm.define(name);
    const { queues } = handling();
    site().configure({ QMA: { queues } });
    const service = await site().serve();
    await service.shows(connected('QMA'));
    const before = childrenOf(service.child);
    site().configure({
      QMA: { queues: { ...queues, ...Object.fromEntries([...stuck].map((name) => [name, queues['MY.DLQ']])) } },
    });
    mq.intercept = ({ verb, queue }) => {
      if (verb !== 'browse' || !stuck.delete(queue)) return undefined;
      if (stuck.size === 0) qm.add('MY.DLQ', deadLetter());
      return { hold: new Promise(() => {}) };
    };
    service.reload();
    await holds('APP.IN', 1);
    expect(childrenOf(service.child)).toEqual(before);
    service.child.kill('SIGKILL');
    await mq.idle();
  });

  it('tries a handler again whose queue is missing, and the others carry on', async () => {
    const { qm, holds } = await site().manager('QMA');
    const { queues } = handling();
    site().configure({ QMA: { queues: { ...queues, LATE: queues['MY.DLQ'] } } });
    const service = await site().serve();
    await service.printed(/QMA LATE: MQOPEN.*2085/);
    qm.define('LATE');
    for (const queue of ['LATE', 'MY.DLQ']) qm.add(queue, deadLetter());
    await holds('APP.IN', 2);
    expect((await service.stop()).stderr.match(/2085/g)).toHaveLength(1);
  });

  it('sends a password that has gone stale twice in all, and the new one after a reload', async () => {
    const names = numbered(4, 'QM');
    const all = await site().managers(names);
    const defaults = { user: 'dlqh', 'password-file': site().file('secret', 'old') };
    site().configure(Object.fromEntries(names.map((name) => [name, handling()])), { defaults });
    const service = await site().serve();
    await service.shows(...names.map((name) => connected(name)));
    const connects = () => all.reduce((sum, { mq }) => sum + mq.calls.connect, 0);
    const before = connects();
    for (const { mq, qm } of all) {
      mq.credentials = { user: 'dlqh', password: 'new' };
      qm.breakConnections();
    }
    await service.printed(/(until a reload[^]*){4}/);
    expect(connects() - before).toBe(2);
    site().file('secret', 'new');
    service.reload();
    for (const { qm } of all) qm.add('MY.DLQ', deadLetter());
    await Promise.all(all.map(({ holds }) => holds('APP.IN', 1)));
  });

  it('drains ten queues at once on one new journal', async () => {
    const names = numbered(5, 'QM');
    const all = await site().managers(names);
    const sent = numbered(600);
    for (const { qm } of all) {
      qm.addAll('MY.DLQ', letters(sent.slice(0, 300)));
      qm.addAll('PARKED', letters(sent.slice(300)));
    }
    const { rules } = handling().queues['MY.DLQ'];
    const entry = { queues: { 'MY.DLQ': { rules }, PARKED: { rules } } };
    site().configure(Object.fromEntries(names.map((name) => [name, entry])), {
      defaults: { journal: 'all.db', batch: 10 },
    });
    const service = await site().serve();
    await Promise.all(all.map(({ holds }) => holds('APP.IN', 600)));
    expect((await service.stop()).stderr).not.toMatch(/journal|Trying again/);
    for (const { bodies } of all) expect(bodies('APP.IN').sort()).toEqual(sent.toSorted());
    expect(outcomesIn(site().path('all.db'))).toHaveLength(3000);
  });
});

describe('dlqh serve on a sandbox', () => {
  const box = useSandbox();

  it('handles two of its queues, under the name of its entry', async () => {
    box().add(deadLetter());
    box().change((qm) => qm.add('PARKED', deadLetter()));
    box().file('site.rul', RETRY);
    box().file(
      'c.yaml',
      'queue-managers: { LAB: { sandbox: box, queues: { MY.DLQ: { rules: site.rul }, PARKED: { rules: site.rul } } } }',
    );
    const { child, printed, ended } = box().start(['serve', '--config', 'c.yaml']);
    await Promise.all([/LAB MY\.DLQ: .* moved/, /LAB PARKED: .* moved/].map(printed));
    child.kill('SIGTERM');
    expect([(await ended).status, box().bodies('APP.IN')]).toEqual([0, ['body', 'body']]);
  });
});
