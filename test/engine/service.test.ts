import { DiscardLimiter } from '../../src/engine/scan/discard-limiter.js';
import { takeCensus } from '../../src/engine/tracking/census.js';
import { DLQ, Rig, letters, tableOf } from '../kit/engine.js';
import { LONG_AGO, deadLetter, numbered, plainMessage } from '../kit/messages.js';

let rig: Rig;
beforeEach(() => void (rig = new Rig()));

const at = (seconds, action) => rig.clock.after(seconds * 1000, action);
const reload = (rules) => rig.handler.reload(tableOf(rules), () => rig.events.push({ type: 'swapped' }));

describe('a reload', () => {
  it('takes effect after the open unit of work, even in the middle of a flood', async () => {
    rig.add(letters(numbered(500)));
    rig.intercept = (call, count) => void (call === 'get' && count === 150 && reload('WAIT(NO)\nACTION(RETRY)'));
    expect(await rig.run('ACTION(DISCARD)')).toMatchObject({ seen: 500, discarded: 150, moved: 350 });
    expect(rig.bodies('APP.IN')).toEqual(numbered(500).slice(150));
    const told = rig.events.filter(({ type }) => type === 'attempt' || type === 'swapped');
    expect(told.findIndex(({ type }) => type === 'swapped')).toBe(150);
  });

  it('carries counts and waits over to the same rule on another line', async () => {
    rig.qm.alter('APP.IN', { putInhibited: true });
    rig.add(deadLetter());
    at(70, () =>
      reload('RETRYINT(60) WAIT(NO)\nREASON(1) ACTION(IGNORE)\nACTION(RETRY) RETRY(3)\nACTION(FWD) FWDQ(PARKED)'),
    );
    await rig.run('ACTION(RETRY) RETRY(9)');
    expect(rig.puts.map(({ queue, second }) => `${queue}@${second}`)).toEqual([
      'APP.IN@0',
      'APP.IN@60',
      'APP.IN@120',
      'PARKED@180',
    ]);
  });

  it.each([
    ['shortens', 600, 30, [0, 30]],
    ['lengthens', 20, 100, [0, 100]],
  ])('%s a wait that has begun', async (_, before, after, seconds) => {
    rig.qm.alter('APP.IN', { putInhibited: true });
    rig.add(deadLetter());
    const rules = (interval) => `RETRYINT(${interval}) WAIT(NO)\nACTION(RETRY) RETRY(2)`;
    at(10, () => reload(rules(after)));
    await rig.run(rules(before));
    expect(rig.puts.map(({ second }) => second)).toEqual(seconds);
  });

  it('does not take the twins that a pass had not reached for returns', async () => {
    rig.add(letters(Array(300).fill('twin'), { md: { msgId: 'same' } }));
    rig.intercept = (call, count) => void (call === 'get' && count === 50 && reload('WAIT(NO)\nACTION(RETRY)'));
    expect(await rig.run('ACTION(RETRY)')).toMatchObject({ moved: 300, left: 0 });
  });
});

describe('a limit on discards', () => {
  const limit = { count: 10, periodMs: 100_000 };

  it('allows so many in any one period, counting those of earlier runs', async () => {
    const { clock } = rig;
    const earlier = [clock.now()];
    const limiter = new DiscardLimiter({ count: 2, periodMs: 1000 }, { discardTimes: () => earlier }, clock);
    const remainingAfter = async (ms) => (await clock.sleep(ms), limiter.remaining);
    await clock.sleep(600);
    expect([limiter.reserve(1), limiter.reserve(1)]).toEqual([true, false]);
    limiter.settle(true);
    expect([await remainingAfter(399), await remainingAfter(1), await remainingAfter(600)]).toEqual([0, 1, 2]);
  });

  it('counts, from the next pass on, what another handler records during the run', async () => {
    const recorded = [];
    rig.ledger.discardTimes = (since) => recorded.filter((time) => time > since);
    at(5, () => recorded.push(...Array(7).fill(rig.clock.now())));
    at(15, () => rig.add(letters(numbered(25))));
    rig.stopAfter(18);
    expect(await rig.run('RETRYINT(10)\nACTION(DISCARD)', { discardLimit: limit })).toMatchObject({ discarded: 3 });
  });

  it('leaves further messages resting while others move, and lets more go as the period passes', async () => {
    rig.add(letters(numbered(25), { reason: 1 }), deadLetter({ body: 'good' }));
    const { qm } = rig;
    const depths = [];
    for (const second of [1, 99, 101]) at(second, () => depths.push(qm.depth(DLQ)));
    rig.stopAfter(150);
    const { resting } = await rig.run('RETRYINT(10)\nREASON(1) ACTION(DISCARD)\nACTION(RETRY)', {
      discardLimit: limit,
    });
    expect([depths, rig.bodies(DLQ), rig.bodies('APP.IN')]).toEqual([[15, 15, 5], numbered(25).slice(20), ['good']]);
    expect([resting.get('discard-limit'), rig.eventsOf('rest').length]).toEqual([5, 15]);
  });

  it('is not used up, pass after pass, by a message that cannot be got', async () => {
    rig.qm.channelMaxMessageLength = 10_000;
    rig.add(letters(['x'.repeat(20_000), 'first', 'second']));
    await rig.once('ACTION(DISCARD)', { discardLimit: { ...limit, count: 1 } });
    expect(rig.bodies(DLQ).map((body) => body.slice(0, 6))).toEqual(['xxxxxx', 'second']);
  });

  it('is not charged for discards that a lost connection undid', async () => {
    rig.add(letters(numbered(25)));
    rig.intercept = (call, count) => void (call === 'get' && count === 5 && rig.qm.breakConnections());
    await expect(rig.once('ACTION(DISCARD)', { discardLimit: limit })).rejects.toMatchObject({ reason: 2009 });
    await rig.handler.serve(await rig.connect(), DLQ);
    expect(rig.handler.totals().discarded).toBe(10);
  });
});

describe('a monitored handler', () => {
  it('pauses under GET(DISABLED), and goes on when that is lifted', async () => {
    at(2, () => rig.qm.alter(DLQ, { getInhibited: true }));
    at(5, () => rig.add(deadLetter()));
    at(20, () => rig.qm.alter(DLQ, { getInhibited: false }));
    rig.stopAfter(30);
    expect(await rig.run('ACTION(RETRY)', { isMonitored: true })).toMatchObject({ ending: 'stopped', moved: 1 });
    expect([rig.puts[0].second, rig.eventsOf('paused').length, rig.eventsOf('resumed').length]).toEqual([20, 1, 1]);
  });

  it('goes on reading its depth while it is paused', async () => {
    rig.qm.alter(DLQ, { getInhibited: true });
    at(1, () => rig.add(letters(['a', 'b'])));
    rig.stopAfter(10);
    await rig.run('ACTION(RETRY)', { isMonitored: true });
    expect(rig.eventsOf('depth').at(-1).fill.depth).toBe(2);
  });

  it('keeps its depth fresh between passes', async () => {
    rig.add(letters(['a', 'b']));
    at(1, () => rig.qm.take(DLQ));
    rig.stopAfter(10);
    await rig.run('RETRYINT(600)\nACTION(IGNORE)', { isMonitored: true });
    expect(rig.eventsOf('depth').at(-1).fill.depth).toBe(1);
  });

  it('moves an arrival before it reads its depth again', async () => {
    const calls = [];
    at(3, () => {
      rig.intercept = (call) => void calls.push(call);
      rig.add(deadLetter());
    });
    rig.stopAfter(4);
    await rig.run('ACTION(RETRY)', { isMonitored: true });
    expect(calls.filter((call) => call === 'commit' || call === 'inquireQueue')[0]).toBe('commit');
  });

  it('asks for a depth that it is refused only once a pass', async () => {
    rig.qm.alter(DLQ, { deny: ['inquire'] });
    let asked = 0;
    rig.intercept = (call) => void (call === 'inquireQueue' && asked++);
    rig.stopAfter(50);
    await rig.run('ACTION(IGNORE)', { isMonitored: true });
    expect(asked).toBe(1);
  });

  it('has a census of what is left, and of nothing that has gone', async () => {
    rig.add(
      deadLetter({ reason: 1, at: 0 }),
      letters(['a', 'b'], { destQ: 'AMQ.1' }),
      deadLetter({ destQ: 'AMQ.2' }),
      plainMessage(),
    );
    await rig.once('REASON(1) ACTION(RETRY)', { isMonitored: true });
    expect(rig.handler.census()).toEqual({
      causes: [
        { reason: 2053, destQ: 'AMQ.*', count: 3 },
        { reason: undefined, destQ: undefined, count: 1 },
      ],
      others: 0,
      oldestAt: LONG_AGO - 60_000,
      resting: new Map([
        ['no-rule', 3],
        ['no-header', 1],
      ]),
    });
  });
});

it('a census holds a bounded number of causes', () => {
  const { causes, others } = takeCensus(
    numbered(2500).map((destQ) => ({ cause: { reason: 1, destQ }, rest: undefined })),
  );
  expect([causes.length, others]).toEqual([2000, 500]);
});
