import { Lines } from '../../src/engine/scan/lines.js';
import { DLQ, Rig, letters } from '../kit/engine.js';
import { deadLetter, group, numbered } from '../kit/messages.js';

let rig: Rig;
beforeEach(() => void (rig = new Rig()));
afterEach(() => rig.clock.halt());

const at = (second, action) => rig.clock.after(second * 1000, action);
const inhibit = (queue = 'APP.IN') => rig.qm.alter(queue, { putInhibited: true });
const allow = (queue = 'APP.IN') => rig.qm.alter(queue, { putInhibited: false });
const seconds = () => rig.puts.map(({ second }) => second);
const timeline = () => rig.puts.map(({ body, second, reason }) => `${body}@${second}${reason ? '!' : ''}`);
const attemptsOf = () => rig.eventsOf('attempt').map(({ attempt }) => attempt.step.ruling.attempt);
const passes = () => rig.eventsOf('pass-began').length;
/** The time of day in UTC, so many minutes after the start. */
const minute = (minutes) => new Date(rig.clock.now() + minutes * 60_000).toISOString().slice(11, 16);
const startOnAMinute = () => rig.clock.sleep(60_000 - (rig.clock.now() % 60_000 || 60_000));

describe('a wait', () => {
  beforeEach(() => void (inhibit(), rig.add(deadLetter())));

  it('is that of the rule of the latest attempt, and needs no pass', async () => {
    await rig.run(`RETRYINT(600) WAIT(NO)
      ACTION(RETRY) RETRY(2) EVERY(2s)
      DESTQ(APP.*) ACTION(RETRY) EVERY(40s)
      ACTION(FWD) FWDQ(PARKED)`);
    expect([seconds(), passes()]).toEqual([[0, 2, 4, 44], 2]);
  });

  it('doubles up to BACKOFF', async () => {
    await rig.run('WAIT(NO)\nACTION(RETRY) RETRY(5) EVERY(2s) BACKOFF(6s)');
    expect(seconds()).toEqual([0, 2, 6, 12, 18]);
  });

  it('outlasts the run, and follows an edit of the schedule with its count', async () => {
    for (const every of ['1h', '1h', '1m']) {
      await rig.once(`ACTION(RETRY) RETRY(9) EVERY(${every})`);
      await rig.clock.sleep(100_000);
    }
    expect([seconds(), attemptsOf()]).toEqual([
      [0, 200],
      [1, 2],
    ]);
  });

  it('is given to the ledger as a time, after a run of one pass too', async () => {
    const notes = [];
    rig.ledger.note = async (some) => void notes.push(...some);
    await rig.once('ACTION(RETRY) RETRY(2) EVERY(1h)');
    expect(notes.map(({ nextAt, at }) => nextAt - at)).toEqual([3_600_000]);
  });

  it('of a moment is slept through by a run of one pass, which then ends at once', async () => {
    const [table, began] = ['RETRYINT(10)\nACTION(RETRY) RETRY(9)', rig.clock.now()];
    // A fault of its own holds up no other message, so each is due at another moment.
    rig.qm.alter('APP.IN', { putInhibited: false, maxMessageLength: 1 });
    await rig.once(table);
    await rig.clock.sleep(600);
    rig.add(deadLetter({ body: 'second' }));
    await rig.once(table);
    rig.qm.alter('APP.IN', { maxMessageLength: 100 });
    await rig.clock.sleep(began + 9990 - rig.clock.now());
    rig.intercept = (call, _, options) => call === 'browse' && options.at === 'next' && rig.clock.sleep(30);
    await rig.once(table);
    expect([rig.bodies('APP.IN'), rig.clock.now() - began]).toEqual([['body', 'second'], 10_600]);
  });

  it('is the same for the messages behind the first, which fail with no put', async () => {
    rig.add(letters(numbered(250)));
    rig.intercept = (call) => call === 'browse' && rig.clock.sleep(1);
    await rig.run('WAIT(NO)\nACTION(RETRY) RETRY(3) EVERY(10s)\nACTION(FWD) FWDQ(PARKED)');
    expect(rig.bodies('PARKED')).toEqual(['body', ...numbered(250)]);
    expect(new Set(seconds())).toEqual(new Set([0, 10, 20, 30]));
  });

  it('ends in a new browse if the message has reached an AGE, or is an incomplete group', async () => {
    rig.add(deadLetter({ body: 'young', at: rig.clock.now() }), group('G', 2, { reason: 1 })[0]);
    at(5, () => rig.add(group('G', 2, { reason: 1, md: { priority: 9 } })[1]));
    at(5, allow);
    await rig.run(`RETRYINT(600) WAIT(NO)
      BODY('young') AGE(>5s) ACTION(FWD) FWDQ(PARKED)
      ACTION(RETRY) RETRY(2) EVERY(10s)`);
    expect([rig.bodies('PARKED'), rig.bodies('APP.IN').sort()]).toEqual([['young'], ['G1', 'G2', 'body']]);
    expect(rig.seconds).toBeLessThan(15);
  });
});

describe('a message behind one that waits under EVERY', () => {
  const TABLE = 'RETRYINT(5)\nREASON(1) ACTION(RETRY) RETRY(2) EVERY(1h)\nACTION(RETRY) RETRY(99)';
  beforeEach(() => {
    inhibit();
    rig.add(letters(['a', 'b'], { reason: 1 }));
    at(10, () => rig.add(deadLetter({ body: 'due' })));
    rig.stopAfter(30);
  });

  it('has it tried early, at no cost to it, and all go in order when that works', async () => {
    at(17, allow);
    await rig.run(TABLE);
    expect(timeline()).toEqual(['a@0!', 'a@10!', 'a@15!', 'a@20', 'b@20', 'due@20']);
    expect(attemptsOf()).toEqual([1, 2, 2, 3]);
  });

  it('goes on if the early try shows a fault of that message alone', async () => {
    rig.qm.take(DLQ);
    rig.qm.take(DLQ);
    rig.add(deadLetter({ body: 'too long', reason: 1 }));
    at(5, () => rig.qm.alter('APP.IN', { putInhibited: false, maxMessageLength: 5 }));
    await rig.run(TABLE);
    expect(rig.bodies('APP.IN')).toEqual(['due']);
  });

  it('has it tried early by a run of one pass too', async () => {
    await rig.once(TABLE);
    allow();
    await rig.clock.sleep(11_000);
    await rig.once(TABLE);
    expect(rig.bodies('APP.IN')).toEqual(['a', 'b', 'due']);
  });

  it('waits for one that waits under RETRYINT', async () => {
    at(5, allow);
    await rig.run('RETRYINT(25)\nACTION(RETRY) RETRY(9)');
    expect(timeline()).toEqual(['a@0!', 'a@25', 'b@25', 'due@25']);
  });
});

describe('a message outside its window', () => {
  beforeEach(startOnAMinute);
  const table = (from, to, wait = 'YES') =>
    `RETRYINT(3600) WAIT(${wait})\nREASON(1) ACTION(RETRY) DURING('${minute(from)}-${minute(to)}')\nREASON(2053) ACTION(RETRY)\nACTION(DISCARD)`;

  it('holds up no other, does not fall through, and goes when the window opens', async () => {
    rig.add(deadLetter({ body: 'waits', reason: 1 }), deadLetter({ body: 'goes' }));
    rig.stopAfter(400);
    await rig.run(table(5, 10));
    expect([rig.bodies('APP.IN'), rig.puts[1].second - rig.puts[0].second]).toEqual([['goes', 'waits'], 300]);
  });

  it('holds up no other as an incomplete group either', async () => {
    at(2, () => rig.add(group('G', 2, { reason: 1 })[0], deadLetter({ body: 'goes' })));
    rig.stopAfter(5);
    await rig.run(table(5, 10));
    expect(rig.bodies('APP.IN')).toEqual(['goes']);
  });

  it('does not keep WAIT(NO) from ending', async () => {
    rig.add(deadLetter({ reason: 1 }));
    expect(await rig.run(table(5, 10, 'NO'))).toMatchObject({
      ending: 'quiet',
      resting: new Map([['outside-window', 1]]),
    });
  });

  it('is not put if the window closes while it waits for room', async () => {
    rig.qm.alter('APP.IN', { maxDepth: 5 });
    rig.add(letters(numbered(100), { reason: 1 }));
    for (let second = 2; second < 100; second += 2) at(second, () => rig.qm.take('APP.IN'));
    const start = rig.seconds;
    const { left, discarded } = await rig.run(table(0, 1, 'NO'), { batchSize: 1 });
    expect([Math.max(...seconds()) - start < 60, left > 60, discarded]).toEqual([true, true, 0]);
  });
});

describe('a slow target', () => {
  const consume = (everySeconds, count) => {
    const taken = [];
    for (let index = 1; index <= count; index++) at(index * everySeconds, () => taken.push(rig.qm.take('APP.IN')));
    return () => [...taken.filter(Boolean).map(({ data }) => data.toString()), ...rig.bodies('APP.IN')];
  };

  it('delays no retry for another', async () => {
    rig.qm.alter('APP.IN', { maxDepth: 10 });
    inhibit('PARKED');
    rig.add(letters(numbered(100)), deadLetter({ body: 'other', destQ: 'PARKED' }));
    const delivered = consume(1, 100);
    at(10, () => allow('PARKED'));
    await rig.run('RETRYINT(4) WAIT(NO)\nACTION(RETRY) RETRY(9)', { batchSize: 5 });
    expect(timeline().filter((put) => put.startsWith('other'))).toEqual([
      'other@0!',
      'other@4!',
      'other@8!',
      'other@12',
    ]);
    expect(delivered()).toEqual(numbered(100));
  });

  it('costs no attempt while it makes room, though its depth cannot be read', async () => {
    rig.qm.alter('APP.IN', { maxDepth: 10, deny: ['inquire'] });
    rig.add(letters(numbered(20)));
    for (const second of [41, 43]) at(second, () => rig.add(deadLetter({ body: `late${second}` })));
    const delivered = consume(4, 30);
    await rig.run('RETRYINT(1) WAIT(60)\nACTION(RETRY)\nACTION(DISCARD)');
    expect(delivered()).toEqual([...numbered(20), 'late41', 'late43']);
  });

  it('is tried again after RETRYINT, though messages for it keep arriving', async () => {
    rig.qm.alter('APP.IN', { maxDepth: 10 });
    rig.add(letters(numbered(15)));
    numbered(9, 'late').forEach((body, index) => at(3 * index + 1, () => rig.add(deadLetter({ body }))));
    at(8, () => rig.qm.alter('APP.IN', { maxDepth: 100 }));
    rig.stopAfter(27);
    await rig.run('RETRYINT(10)\nACTION(RETRY) RETRY(9)', { batchSize: 5 });
    expect(rig.bodies('APP.IN')).toEqual([...numbered(15), ...numbered(9, 'late')]);
  });

  it('keeps its order when a pass lets go the messages that waited behind a group', async () => {
    rig.qm.alter('PARKED', { maxDepth: 5 });
    at(2, () => rig.add(group('G', 2)[0], letters(numbered(10), { destQ: 'PARKED' })));
    at(11, () => rig.add(letters(numbered(10, 'late'), { destQ: 'PARKED' })));
    const taken = [];
    for (let second = 12; second < 40; second++) at(second, () => taken.push(rig.qm.take('PARKED')?.data.toString()));
    rig.stopAfter(40);
    await rig.run('RETRYINT(10)\nACTION(RETRY) RETRY(9)\nACTION(FWD) FWDQ(PARKED)');
    expect(taken.filter(Boolean)).toEqual([...numbered(10), ...numbered(10, 'late')]);
  });

  it('costs attempts once it has stopped making room', async () => {
    rig.qm.alter('APP.IN', { maxDepth: 10 });
    rig.add(letters(numbered(15)));
    await rig.run('RETRYINT(1) WAIT(NO)\nACTION(RETRY)\nACTION(FWD) FWDQ(PARKED)');
    expect([rig.bodies('PARKED'), rig.seconds >= 5]).toEqual([numbered(15).slice(10), true]);
  });
});

describe('a pass', () => {
  const passesIn = async (table, options = {}) => {
    rig.stopAfter(25.5);
    await rig.run(`RETRYINT(1)\n${table}`, options);
    return passes();
  };

  it('is skipped while the depth is that of the known messages, but for every tenth', async () => {
    rig.add(letters(numbered(3)));
    expect(await passesIn('ACTION(IGNORE)')).toBe(3);
  });

  it('finds a message behind the cursor, and one that has reached an AGE', async () => {
    rig.add(deadLetter({ body: 'aged', at: rig.clock.now() }));
    at(2.5, () => rig.add(deadLetter({ body: 'urgent', md: { priority: 9 } })));
    await passesIn('AGE(>6s) ACTION(RETRY)');
    expect(timeline()).toEqual(['urgent@3', 'aged@7']);
  });

  it('is not skipped while a message rests under a limit on discards', async () => {
    rig.add(letters(numbered(3)));
    expect(await passesIn('ACTION(DISCARD)', { discardLimit: { count: 1, periodMs: 60_000 } })).toBe(26);
  });
});

it.each([
  [10, 1000],
  [1_000_000, 20_000],
])('leaves a line of %i messages alone for %i ms after its round begins', (length, spacingMs) => {
  const lines = new Lines();
  lines.wake('T', 0, true);
  lines.takeDue(0, () => true);
  lines.space('T', 0, length);
  lines.wake('T', 0, true);
  expect([spacingMs - 1, spacingMs].map((now) => lines.takeDue(now, () => true))).toEqual([[], ['T']]);
});

it('begins the rounds of many refusing targets together, though each falls due by itself', async () => {
  rig.add(numbered(300).map((body, index) => deadLetter({ body, destQ: `T${index}` })));
  rig.intercept = (call) => call === 'openOutput' && rig.clock.sleep(1);
  const times = new Set();
  const takeDue = Lines.prototype.takeDue;
  Lines.prototype.takeDue = function (now, mayBegin) {
    times.add(now);
    return takeDue.call(this, now, mayBegin);
  };
  await rig.run('RETRYINT(5) WAIT(NO)\nACTION(RETRY) RETRY(2)').finally(() => (Lines.prototype.takeDue = takeDue));
  expect([attemptsOf().length, times.size < 150]).toEqual([600, true]);
});

it('keeps each of many targets in order, with few opens and under MAXHANDS', async () => {
  for (const name of numbered(600, 'T')) rig.qm.define(name);
  rig.add(numbered(3000).map((body, index) => deadLetter({ body, destQ: `T${index % 600}` })));
  let [opens, most] = [0, 0];
  rig.intercept = (call) =>
    void (call === 'openOutput' && ([opens, most] = [opens + 1, Math.max(most, rig.qm.openHandles)]));
  await rig.once('ACTION(RETRY)');
  expect(rig.bodies('T599')).toEqual(['m599', 'm1199', 'm1799', 'm2399', 'm2999']);
  expect([opens, most < 250]).toEqual([600, true]);
});
