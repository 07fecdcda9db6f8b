import { randomBytes } from 'node:crypto';
import { deadLetter } from '../kit/messages.js';
import { type Application, local, refused, text } from './application.js';
import { ALIAS, IN, MODEL, OUT, PUBLISH, REMOTE, SHUT, SMALL } from './queues.js';

const next = (input, maxBytes = 100) => input.browse({ at: 'next', maxBytes });

/** The part of the contract that needs no administrator, so that it can run on a real queue manager. */
export function applicationCases(app: () => Application) {
  describe('browsing', () => {
    test('goes by priority, then in order of arrival, and takes nothing', async () => {
      await app().send(IN, 'a', text('urgent', { priority: 7 }), 'b');
      expect(await app().bodies(IN)).toEqual(['urgent', 'a', 'b']);
      expect(await app().bodies(IN)).toEqual(['urgent', 'a', 'b']);
    });

    test('gives just the bytes that came, and the whole length', async () => {
      const { input } = await app().reading('0123456789');
      for (const [maxBytes, data] of [
        [4, '0123'],
        [10, '0123456789'],
        [500, '0123456789'],
        [0, ''],
      ] as const) {
        const found = await input.browse({ at: 'first', maxBytes });
        expect([found.data.toString(), found.length]).toEqual([data, 10]);
      }
    });

    test('moves past a message that it cut short', async () => {
      const { input } = await app().reading('x'.repeat(500), 'y'.repeat(500), 'z');
      expect((await next(input, 1)).data.toString()).toBe('y');
      expect((await next(input, 1)).data.toString()).toBe('z');
      expect(await next(input)).toBeUndefined();
    });

    test('puts the cursor on a token, and goes on from there', async () => {
      const { input, first } = await app().reading('a', 'b', 'c');
      await next(input);
      await next(input);
      expect((await input.browse({ at: first.token, maxBytes: 9, waitMs: 5 })).data.toString()).toBe('a');
      expect((await next(input)).data.toString()).toBe('b');
    });

    test('waits for an arrival', async () => {
      const input = await (await app().connect()).openInput(IN, 'browse');
      expect(await input.browse({ at: 'first', maxBytes: 9, waitMs: 1.5 })).toBeUndefined();
      const waiting = input.browse({ at: 'next', maxBytes: 9, waitMs: 30_000 });
      await app().send(IN, 'late');
      expect((await waiting).data.toString()).toBe('late');
    });

    test('finds a message that commits behind the cursor only from the head', async () => {
      const { connection, output } = await app().writing(IN);
      await output.put(text('slow'));
      const { input, first } = await app().reading('quick');
      expect(first.data.toString()).toBe('quick');
      await connection.commit();
      expect(await next(input)).toBeUndefined();
      expect((await input.browse({ at: 'first', maxBytes: 9 })).data.toString()).toBe('slow');
    });
  });

  describe('getting', () => {
    test('takes the message of the token, though another has its id', async () => {
      const { connection, input } = await app().reading(text('a', { msgId: 'twin' }), text('b', { msgId: 'twin' }));
      const second = await next(input);
      expect((await input.get(second.token, 1)).data.toString()).toBe('b');
      await connection.commit();
      expect(await app().bodies(IN)).toEqual(['a']);
    });

    test('finds nothing for a message that has gone, or for a token of zeros', async () => {
      const { input, first, take } = await app().reading('a', 'b');
      await take();
      for (const token of [first.token, Buffer.alloc(16), Buffer.alloc(0)]) {
        expect(await input.get(token, 9)).toBeUndefined();
        expect(await input.browse({ at: token, maxBytes: 9 })).toBeUndefined();
      }
    });

    test('leaves a message that is longer than expected', async () => {
      const { connection, input, first } = await app().reading('0123456789');
      await refused(input.get(first.token, 9), 'MQGET', 'MQRC_TRUNCATED_MSG_FAILED');
      await connection.commit();
      expect(await app().bodies(IN)).toEqual(['0123456789']);
    });

    test('gives no more than a message that is shorter than expected', async () => {
      const { input, first } = await app().reading('abc');
      expect(await input.get(first.token, 50)).toMatchObject({ data: Buffer.from('abc'), length: 3 });
    });

    test('needs a queue that is open for it, and that allows it', async () => {
      const { connection, first } = await app().reading('a');
      const browser = await connection.openInput(IN, 'browse');
      await refused(browser.get(first.token, 1), 'MQGET', 'MQRC_NOT_OPEN_FOR_INPUT');
      await refused(next(await connection.openInput(SHUT, 'get')), 'MQGET', 'MQRC_GET_INHIBITED');
    });
  });

  describe('moving', () => {
    const awkward = {
      report: 0x80,
      feedback: 65540,
      priority: 6,
      correlId: Buffer.from([0, 255, 32, 0, 1]),
      replyToQ: 'REPLY.TO',
      replyToQMgr: 'ELSEWHERE',
      applIdentityData: '  padded in front',
      applOriginData: 'o',
      accountingToken: Buffer.alloc(32, 0xf1),
      groupId: 'group',
      msgSeqNumber: 3,
      msgFlags: 8,
    };

    test.each([
      ['an empty message', () => text('')],
      ['every field of the descriptor', () => text('body', awkward)],
      ['EBCDIC text', () => text(Buffer.from([0xc8, 0x85, 0x93, 0x15]), { ccsid: 500, encoding: 785 })],
      ['a dead letter', () => deadLetter({ md: { persistence: 0 } })],
      ['a megabyte', () => text(randomBytes(2 ** 20), { format: '' })],
    ])('keeps %s as it was', async (_, make) => {
      const { connection, take, passingTo } = await app().reading(make());
      const [before] = await app().messages(IN);
      const output = await passingTo(OUT);
      const got = await take();
      await output.put(got);
      await connection.commit();
      const [after] = await app().messages(OUT);
      expect(after.md.bytes).toEqual(before.md.bytes);
      expect([got.data.equals(before.data), after.data.equals(before.data)]).toEqual([true, true]);
      expect(await app().messages(IN)).toEqual([]);
    });

    test('sets the ids, context, group fields and data that it is given', async () => {
      const sent = text(randomBytes(200_000), { ...awkward, format: '' });
      await app().send(IN, sent, text(randomBytes(200_000), { format: '' }));
      const [found] = await app().messages(IN);
      // The queue manager works out OriginalLength, the last field.
      expect(found.md.bytes.subarray(0, 360)).toEqual(sent.md.bytes.subarray(0, 360));
      expect(found.data.equals(sent.data)).toBe(true);
    });

    test('passes the context of the message got, whatever the descriptor says', async () => {
      const { connection, take, passingTo } = await app().reading(text('a', { userIdentifier: 'alice' }));
      const output = await passingTo(OUT);
      await take();
      await output.put(text('b', { userIdentifier: 'bob' }));
      await connection.commit();
      expect((await app().messages(OUT))[0].md.text('userIdentifier')).toBe('alice');
    });

    test('has no context to pass after a browse', async () => {
      const { input, take, passingTo } = await app().reading('a', 'b');
      const output = await passingTo(OUT);
      const got = await take();
      await next(input);
      await refused(output.put(got), 'MQPUT', 'MQRC_CONTEXT_NOT_AVAILABLE');
    });

    test("gives default context and a new id to the message, not to the caller's descriptor", async () => {
      const connection = await app().connect();
      const message = text('a', { msgId: '', putApplName: 'billing' });
      const before = Buffer.from(message.md.bytes);
      await (await connection.openOutput(local(OUT), { context: 'default' })).put(message);
      await connection.commit();
      expect(message.md.bytes).toEqual(before);
      const [{ md }] = await app().messages(OUT);
      expect(md.hex('msgId')).toMatch(/[^0]/);
      expect(md.text('putApplName')).not.toBe('billing');
    });

    test.each(['backout', 'disconnect'])('is undone by %s, which counts a backout', async (ending) => {
      const { connection, take, passingTo } = await app().reading('a', 'b');
      await (await passingTo(OUT)).put(await take());
      expect([await app().bodies(IN), await app().bodies(OUT)]).toEqual([['b'], []]);
      await connection[ending]();
      expect([await app().bodies(IN), await app().bodies(OUT)]).toEqual([['a', 'b'], []]);
      expect((await app().messages(IN))[0].md.integer('backoutCount')).toBe(1);
    });

    test('keeps a token through a backout', async () => {
      const { connection, take } = await app().reading('a');
      await take();
      await connection.backout();
      expect((await take()).data.toString()).toBe('a');
    });
  });

  describe('putting', () => {
    test('is refused at once by a full, small or inhibited queue', async () => {
      const { connection, output } = await app().writing(SMALL);
      await refused(output.put(text('x'.repeat(1001))), 'MQPUT', 'MQRC_MSG_TOO_BIG_FOR_Q');
      for (const body of ['a', 'b']) await output.put(text(body));
      await refused(output.put(text('c', { persistence: 0 })), 'MQPUT', 'MQRC_Q_FULL');
      await connection.commit();
      expect(await app().bodies(SMALL)).toEqual(['a', 'b']);
      await refused((await app().writing(SHUT)).output.put(text('a')), 'MQPUT', 'MQRC_PUT_INHIBITED');
    });

    test('is refused at once for a fault of the message, though the queue is DEFPRESP(ASYNC)', async () => {
      const { output } = await app().writing(OUT);
      await refused(output.put(text('request', { msgType: 1 })), 'MQPUT', 'MQRC_MISSING_REPLY_TO_Q');
    });

    test('takes a warning for success', async () => {
      await app().send(OUT, text('too urgent', { priority: 12 }));
      expect(await app().bodies(OUT)).toEqual(['too urgent']);
    });

    test('counts asynchronous puts, large and small, until it is asked', async () => {
      const { connection, output } = await app().writing(OUT);
      const bodies = ['a', 'b'.repeat(300_000), 'c'];
      for (const body of bodies) await output.put(text(body), 'async');
      expect(await connection.asyncPutCounts()).toEqual({ succeeded: 3, warned: 0, failed: 0 });
      expect(await connection.asyncPutCounts()).toEqual({ succeeded: 0, warned: 0, failed: 0 });
      await connection.commit();
      expect(await app().bodies(OUT)).toEqual(bodies);
    });

    test('cannot commit after an asynchronous put of a persistent message has failed', async () => {
      const { connection, output } = await app().writing(SMALL);
      for (const body of ['a', 'b', 'c']) await output.put(text(body), 'async');
      expect(await connection.asyncPutCounts()).toEqual({ succeeded: 2, warned: 0, failed: 1 });
      await refused(connection.commit(), 'MQCMIT', 'MQRC_BACKED_OUT');
      expect(await app().bodies(SMALL)).toEqual([]);
    });
  });

  describe('names', () => {
    const open = async (target) => (await app().connect()).openOutput(target, { context: 'default' });

    test('resolve through aliases and remote definitions', async () => {
      const connection = await app().connect();
      const base = { queue: IN, queueManager: (await connection.inquireQueueManager()).name };
      expect(connection.queueManager).toBe(base.queueManager);
      expect((await connection.openInput(ALIAS, 'browse')).resolved).toEqual(base);
      expect((await open(local(ALIAS))).resolved).toEqual(base);
      expect((await open(base)).resolved).toEqual(base);
      expect((await open(local(REMOTE))).resolved).toEqual({ queue: 'FAR.QUEUE', queueManager: 'DLQH.FAR' });
    });

    test('resolve to a blank queue for a topic', async () => {
      expect((await open(local(PUBLISH))).resolved.queue).toBe('');
    });

    test.each([
      ['an unknown queue', local('DLQH.TEST.NONE'), 'MQRC_UNKNOWN_OBJECT_NAME'],
      ['a model queue', local(MODEL), 'MQRC_DYNAMIC_Q_NAME_ERROR'],
      ['an unknown queue manager', { queue: IN, queueManager: 'DLQH.NOWHERE' }, 'MQRC_UNKNOWN_REMOTE_Q_MGR'],
      ['a queue too long for its field', local('é'.repeat(48)), 'MQRC_UNKNOWN_OBJECT_NAME'],
      [
        'a queue manager too long for its field',
        { queue: IN, queueManager: 'Q'.repeat(49) },
        'MQRC_UNKNOWN_REMOTE_Q_MGR',
      ],
    ] as const)('are refused for %s', (_, target, reason) => refused(open(target), 'MQOPEN', reason));

    test('of remote queues cannot be read', async () => {
      await refused((await app().connect()).openInput(REMOTE, 'get'), 'MQOPEN', 'MQRC_OPTION_NOT_VALID_FOR_TYPE');
    });
  });

  describe('inquiring', () => {
    test('describes a local queue, with uncommitted puts in its depth', async () => {
      const { connection, output } = await app().writing(SMALL);
      await output.put(text('a'));
      expect(await connection.inquireQueue(SMALL)).toEqual({
        type: 'local',
        depth: 1,
        maxDepth: 2,
        maxMessageLength: 1000,
        putInhibited: false,
        getInhibited: false,
        keepsNonPersistent: true,
        backoutQueue: OUT,
        backoutThreshold: 3,
      });
      const shut = { putInhibited: true, getInhibited: true, keepsNonPersistent: false, backoutQueue: '' };
      expect(await connection.inquireQueue(SHUT)).toMatchObject(shut);
    });

    test('describes the other types', async () => {
      const connection = await app().connect();
      expect(await connection.inquireQueue(ALIAS)).toEqual({ type: 'alias', baseQueue: IN, putInhibited: false });
      expect(await connection.inquireQueue(REMOTE)).toEqual({ type: 'remote' });
      expect(await connection.inquireQueue(MODEL)).toEqual({ type: 'model' });
      await refused(connection.inquireQueue('DLQH.TEST.NONE'), 'MQOPEN', 'MQRC_UNKNOWN_OBJECT_NAME');
    });
  });

  describe('handles', () => {
    test('that are closed never stand for the next queue opened', async () => {
      const { connection, output } = await app().writing(IN);
      await output.close();
      await connection.openOutput(local(OUT), { context: 'set' });
      await refused(output.put(text('a')), 'MQPUT', 'MQRC_HOBJ_ERROR');
    });

    test('that are disconnected, even twice, never stand for the next connection', async () => {
      const old = await app().connect();
      await old.disconnect();
      const { connection, output } = await app().writing(OUT);
      await output.put(text('a'));
      await old.disconnect();
      await refused(old.backout(), 'MQBACK', 'MQRC_HCONN_ERROR');
      await connection.commit();
      expect(await app().bodies(OUT)).toEqual(['a']);
    });
  });
}
