import { randomBytes } from 'node:crypto';
import { MQ } from '../../message/symbols.js';
import { failedWith } from '../../mq/errors.js';
import { Skip, check, expectFields, expectSame, refused } from '../check.js';
import { local } from '../lab.js';
import { AWKWARD, MAINFRAME, deadLetter, factsOf, newId, text } from '../messages.js';
import { IN, OUT } from '../objects.js';

const inGroup = () => ({ groupId: newId(), msgSeqNumber: 3, msgFlags: 8 });

const KINDS = {
  'an empty message': () => text(''),
  'every field of the descriptor': () => text('body', { ...AWKWARD, ...inGroup() }),
  'EBCDIC text': () => text(Buffer.from([0xc8, 0x85, 0x93, 0x15]), MAINFRAME),
  'a non-persistent dead letter': () => deadLetter(text('body', { persistence: 0 })),
  'a megabyte': () => text(randomBytes(2 ** 20), { format: '' }),
};

/** An hour, in tenths of a second. */
const EXPIRY = 36_000;

export const MOVING = [
  ...Object.entries(KINDS).map(([kind, make]) =>
    check(`a move keeps ${kind} as it was`, 'Never altered', async (lab) => {
      const sent = make();
      const { connection, take, passingTo } = await lab.reading(sent);
      await (await passingTo(OUT)).put(await take());
      await connection.commit();
      expectFields('the message moved', factsOf(await lab.firstOn(OUT)), factsOf(sent));
      expectSame('the messages left', await lab.bodies(IN), []);
    }),
  ),

  check('a move keeps what remains of the expiry', 'Never altered', async (lab) => {
    const { connection, take, passingTo } = await lab.reading(text('a', { expiry: EXPIRY }));
    await (await passingTo(OUT)).put(await take());
    await connection.commit();
    const expiry = (await lab.firstOn(OUT)).md.integer('expiry');
    if (expiry > EXPIRY || expiry < EXPIRY / 2) expectSame('an Expiry just under', expiry, EXPIRY);
  }),

  check('a put can set the ids, context and group fields', 'Never altered', async (lab) => {
    const sent = text(randomBytes(200_000), { ...AWKWARD, ...inGroup(), format: '' });
    // The second shows that reading it does not overwrite the first.
    await lab.send(IN, sent, text(randomBytes(200_000), { ...AWKWARD, format: '' }));
    expectFields('the message', factsOf(await lab.firstOn(IN)), factsOf(sent));
  }),

  check('a put passes the context of the last get, whatever its descriptor says', 'Never altered', async (lab) => {
    const { connection, input, take, next, passingTo } = await lab.reading('a', text('b', { userIdentifier: 'alice' }));
    const second = await next();
    await take();
    if (second) await input.get(second.token, second.length);
    await (await passingTo(OUT)).put(text('c', { userIdentifier: 'bob', putApplName: 'other' }));
    await connection.commit();
    expectFields('the context', factsOf(await lab.firstOn(OUT)), { userIdentifier: 'alice', putApplName: 'billing' });
  }),

  check('a put has no context to pass after a browse', 'Never altered', async (lab) => {
    const { take, next, passingTo } = await lab.reading('a', 'b');
    const output = await passingTo(OUT);
    const got = await take();
    await next();
    await refused(output.put(got), 'MQPUT', 'MQRC_CONTEXT_NOT_AVAILABLE');
  }),

  check("a put with default context has a new id, and the connection's identity", 'The record is true', async (lab) => {
    const connection = await lab.connect();
    const message = text('a', { msgId: '' });
    const before = factsOf(message);
    await (await connection.openOutput(local(OUT), { context: 'default' })).put(message);
    await connection.commit();
    expectFields("the caller's descriptor", factsOf(message), before);
    const { md } = await lab.firstOn(OUT);
    const changes = { hasNewId: md.raw('msgId').some(Boolean), hasNewContext: md.text('putApplName') !== 'billing' };
    expectFields('the message', changes, { hasNewId: true, hasNewContext: true });
  }),

  check("a put under an alternate user keeps the message's context", 'Never altered', async (lab) => {
    const { connection, input, take } = await lab.reading('a');
    // The one user who is sure to exist, and to be allowed the queue, is the connection's own.
    await (await connection.openOutput(local(OUT), { context: 'default' })).put(text('whose'));
    await connection.commit();
    const alternateUser = (await lab.queues.empty(OUT)).taken[0]?.md.text('userIdentifier');
    const opening = connection.openOutput(local(OUT), { context: { passFrom: input }, alternateUser });
    const output = await opening.catch((error: unknown) => {
      throw failedWith(error, MQ.MQRC_NOT_AUTHORIZED) ? new Skip('It needs +altusr, as only PUTAUT(CTX) does.') : error;
    });
    await output.put(await take());
    await connection.commit();
    expectFields('the context', factsOf(await lab.firstOn(OUT)), { userIdentifier: 'sender' });
  }),

  ...(['backout', 'disconnect'] as const).map((ending) =>
    check(`a move is hidden until its commit, and undone by a ${ending}`, 'Never lost, never doubled', async (lab) => {
      const { connection, take, passingTo } = await lab.reading('a', text('b', { persistence: 0 }));
      const queues = async () => ({ source: await lab.bodies(IN), target: await lab.bodies(OUT) });
      const output = await passingTo(OUT);
      await output.put(await take());
      await output.put(text('c', { persistence: 0 }));
      expectFields('before the commit', await queues(), { source: ['b'], target: [] });
      await connection[ending]();
      expectFields(`after the ${ending}`, await queues(), { source: ['a', 'b'], target: [] });
      expectSame('BackoutCount', (await lab.firstOn(IN)).md.integer('backoutCount'), 1);
    }),
  ),
];
