import { MemoryQueueManager } from '../../../src/mq/memory/queue-manager.js';
import { bodyOf, deadLetter, plainMessage } from '../../kit/messages.js';
import { ManualTimer, application, bodies, reasonOf } from './rig.js';

let timer, queueManager, events, app;

beforeEach(async () => {
  timer = new ManualTimer();
  queueManager = new MemoryQueueManager({ name: 'QM', deadLetterQueue: 'DLQ', timer });
  queueManager.define('APP');
  events = [];
  queueManager.observe((event) => events.push(event));
  app = await application(queueManager);
});

const add = (body, md = {}, queue = 'DLQ') => queueManager.add(queue, plainMessage({ body, md }));
const story = () => events.map(({ type, queue, reason, message }) => `${type} ${queue ?? reason} ${bodyOf(message)}`);

describe('observers', () => {
  test('hear of a put at the call, and of a move only at its commit', async () => {
    add('a');
    await (await app.open('APP')).put(await app.getFirst());
    expect(story()).toEqual(['arrived DLQ a', 'put 0 a']);
    expect([bodies(queueManager, 'DLQ'), bodies(queueManager, 'APP')]).toEqual([['a'], []]);
    await app.connection.commit();
    expect(story().slice(2)).toEqual(['left DLQ a', 'arrived APP a']);
  });

  test('can send a message straight back', async () => {
    queueManager.observe(({ type, queue }) => {
      if (type === 'arrived' && queue === 'APP') queueManager.add('DLQ', queueManager.take('APP'));
    });
    add('a');
    await (await app.open('APP')).put(await app.getFirst());
    await app.connection.commit();
    expect([bodies(queueManager, 'DLQ'), bodies(queueManager, 'APP')]).toEqual([['a'], []]);
  });

  test('see the reason for an asynchronous put that its caller does not', async () => {
    queueManager.alter('APP', { maxDepth: 0 });
    await (await app.open('APP')).put(plainMessage({ body: 'a' }), 'async');
    expect(story()).toEqual(['put 2053 a']);
    expect(queueManager.calls).toMatchObject({ connect: 1, open: 2, put: 0, asyncPut: 1 });
  });
});

describe('add', () => {
  test('ignores limits, and keeps the id and the backout count', () => {
    queueManager.alter('APP', { maxDepth: 0, maxMessageLength: 0, putInhibited: true });
    const { md, data, length } = plainMessage({ md: { msgId: '', backoutCount: 3 } });
    queueManager.add('APP', { md, data, length });
    expect(queueManager.messages('APP')).toEqual([{ md, data, length }]);
  });

  test('fills a cut message to its length, unless the cut is in its dead-letter header', () => {
    const { md, data, length } = deadLetter({ body: 'twelve bytes' });
    for (const kept of [174, 100]) queueManager.add('DLQ', { md, data: data.subarray(0, kept), length });
    const [filled, short] = queueManager.messages('DLQ');
    expect([bodyOf(filled), filled.length, short.length]).toEqual(['tw[cut][cut]', length, 100]);
  });
});

describe('time', () => {
  test('a message shows what is left of its expiry, then goes at the next browse', async () => {
    add('brief', { expiry: 50 });
    add('lasting');
    timer.advance(2000);
    expect((await app.browse('first')).md.integer('expiry')).toBe(30);
    timer.advance(3000);
    expect([bodies(queueManager, 'DLQ'), queueManager.depth('DLQ')]).toEqual([['lasting'], 2]);
    expect(bodyOf(await app.browse('first'))).toBe('lasting');
    expect([story().at(-1), queueManager.depth('DLQ')]).toEqual(['expired DLQ brief', 1]);
  });

  test('a waiting browse sits out arrivals on other queues, and ends at its deadline', async () => {
    const ends = [];
    const waiting = app.browse('next', 1000).then((found) => ends.push(found));
    timer.advance(600);
    add('elsewhere', {}, 'APP');
    await new Promise(setImmediate);
    expect(ends).toEqual([]);
    timer.advance(400);
    await waiting;
    expect(ends).toEqual([undefined]);
  });

  test.each([
    ['an arrival', () => add('a'), 0],
    ['a quiesce', () => queueManager.quiesce(), 2161],
    ['a stop', () => queueManager.stop(), 2009],
    ['GET(DISABLED)', () => queueManager.alter('DLQ', { getInhibited: true }), 2016],
    ['the deletion of its queue', () => queueManager.remove('DLQ'), 2052],
  ])('a waiting browse ends at once on %s', async (_, happen, reason) => {
    const waiting = reasonOf(app.browse('next', 60_000));
    happen();
    expect(await waiting).toBe(reason);
  });
});

describe('accidents', () => {
  test('a restart backs out, renews tokens, and drops what is not persistent or kept', async () => {
    queueManager.alter('APP', { keepsNonPersistent: true });
    add('persistent');
    add('fleeting', { persistence: 0 });
    add('kept', { persistence: 0 }, 'APP');
    const late = queueManager.addUncommitted('DLQ', plainMessage());
    const { token } = await app.browse('first');
    await app.getFirst();
    queueManager.stop();
    expect(await reasonOf(queueManager.connect())).toBe(2059);
    queueManager.start();
    late.commit();

    expect([bodies(queueManager, 'DLQ'), bodies(queueManager, 'APP')]).toEqual([['persistent'], ['kept']]);
    expect(story()).toContain('dropped DLQ fleeting');
    expect(await reasonOf(app.connection.commit())).toBe(2009);
    const again = await application(queueManager);
    expect(await again.browse(token)).toBeUndefined();
    expect((await again.browse('first')).md.integer('backoutCount')).toBe(1);
  });

  test('a broken connection frees its messages and handles, and leaves tokens valid', async () => {
    add('a');
    const { token } = await app.browse('first');
    await app.getFirst();
    expect([queueManager.connections, queueManager.openHandles]).toEqual([1, 1]);
    queueManager.breakConnections();
    expect([queueManager.connections, queueManager.openHandles]).toEqual([0, 0]);
    expect(bodyOf(await (await application(queueManager)).browse(token))).toBe('a');
  });

  test('while it quiesces, work can be committed but not begun', async () => {
    add('a');
    await app.getFirst();
    queueManager.quiesce();
    expect([await reasonOf(app.open('APP')), await reasonOf(queueManager.connect())]).toEqual([2161, 2161]);
    await app.connection.commit();
    expect(bodies(queueManager, 'DLQ')).toEqual([]);
  });

  test('a full log backs out the whole unit of work, and says so until it is ended', async () => {
    queueManager.maxLogBytes = 5;
    add('four');
    const output = await app.open('APP');
    await output.put(await app.getFirst());
    expect(await reasonOf(output.put(plainMessage()))).toBe(2003);
    expect([queueManager.depth('DLQ'), queueManager.depth('APP')]).toEqual([1, 0]);
    expect([await reasonOf(app.getFirst()), await reasonOf(app.connection.commit())]).toEqual([2003, 2003]);
    expect(await reasonOf(output.put(plainMessage()))).toBe(0);
  });

  test('a second call is refused while one is in flight, even one that will fail', async () => {
    const calls = [app.open('MISSING'), app.connection.commit()];
    expect(await Promise.all(calls.map(reasonOf))).toEqual([2085, 2219]);
  });

  test('a handle goes stale when its alias is pointed elsewhere, but not when a limit changes', async () => {
    queueManager.define('ALIAS', { type: 'alias', baseQueue: 'APP' });
    const output = await app.open('ALIAS');
    queueManager.alter('APP', { maxDepth: 9 });
    expect(await reasonOf(output.put(plainMessage()))).toBe(0);
    queueManager.alter('ALIAS', { baseQueue: 'DLQ' });
    expect(await reasonOf(output.put(plainMessage()))).toBe(2041);
  });

  test('a queue that is deleted and defined again is a new one, without the uncommitted puts of the old', async () => {
    const output = await app.open('APP');
    await output.put(plainMessage());
    queueManager.remove('APP');
    queueManager.define('APP');
    expect(await reasonOf(output.put(plainMessage()))).toBe(2052);
    await app.connection.commit();
    expect(queueManager.depth('APP')).toBe(0);
  });
});

describe('puts', () => {
  test('for other queue managers wait on the transmission queue, with their targets', async () => {
    expect(await reasonOf(app.open('FAR', 'QM2'))).toBe(2087);
    queueManager.remoteQueueManagers = ['QM2'];
    queueManager.define('REMOTE', { type: 'remote', remoteQueue: 'AWAY', remoteQueueManager: 'QM3' });
    for (const output of [await app.open('FAR', 'QM2'), await app.open('REMOTE')]) await output.put(plainMessage());
    expect(queueManager.remoteMessages()).toEqual([]);
    await app.connection.commit();
    expect(queueManager.remoteMessages().map(({ target }) => target)).toEqual([
      { queue: 'FAR', queueManager: 'QM2' },
      { queue: 'AWAY', queueManager: 'QM3' },
    ]);
  });

  test.each([
    [{ expiry: 0 }, 2013],
    [{ priority: -2 }, 2050],
    [{ persistence: 3 }, 2047],
    [{ msgType: 1 }, 2027],
    [{ report: 0x100 }, 2027],
    [{ msgType: 1, replyToQ: 'REPLY' }, 0],
    [{ format: 'MQDEAD' }, 2141],
    [{ format: 'MQHRF2' }, 2334],
  ])('of a message with %j end with reason %d', async (md, reason) => {
    expect(await reasonOf((await app.open('APP')).put(plainMessage({ md })))).toBe(reason);
  });

  test('keep their own copy of the data', async () => {
    const message = plainMessage({ body: 'sent' });
    await (await app.open('APP')).put(message);
    message.data.fill('x');
    await app.connection.commit();
    expect(bodies(queueManager, 'APP')).toEqual(['sent']);
  });
});
