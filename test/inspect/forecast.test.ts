import fc from 'fast-check';
import { Definitions } from '../../src/inspect/definitions.js';
import { forecast } from '../../src/inspect/forecast.js';
import { MQ } from '../../src/message/symbols.js';
import { browseAll } from '../../src/mq/cursor.js';
import { DLQ, Rig, tableOf } from '../kit/engine.js';
import { deadLetter, rfh2 } from '../kit/messages.js';

const OPEN = ['APP.IN', 'PARKED'];
const name = fc.constantFrom(...OPEN, ...OPEN, DLQ, 'DLQ.ALIAS', 'TOPIC', '', 'NOT VALID');

const rule = fc
  .tuple(
    fc.constantFrom('', '', 'REASON(2053)', "BODY('*keep*')", 'DESTQ(APP.*)'),
    fc.constantFrom(
      'ACTION(RETRY)',
      'ACTION(RETRY) RETRY(3)',
      'ACTION(FWD) FWDQ(&REPLYQ) HEADER(NO)',
      'ACTION(FWD) FWDQ(&REPLYQ) FWDQM(&REPLYQM) RETRY(2)',
      'ACTION(FWD) FWDQ(&DESTQ)',
      ...['PARKED', DLQ, 'DLQ.ALIAS', 'TOPIC'].map((queue) => `ACTION(FWD) FWDQ(${queue})`),
      'ACTION(IGNORE)',
      'ACTION(DISCARD)',
    ),
  )
  .map((words) => words.join(' '));

const rules = fc
  .tuple(fc.array(rule, { minLength: 1, maxLength: 3 }), fc.constantFrom('', 'ACTION(DISCARD)'))
  .map(([some, last]) => ['RETRYINT(1) WAIT(NO)', ...some, last].join('\n'));

const recipe = fc.record({
  reason: fc.constantFrom(2053, 2035),
  destQ: name,
  destQMgr: fc.constantFrom('', '', 'QMA', 'NOT VALID'),
  md: fc.record({ replyToQ: name, msgType: fc.constantFrom(MQ.MQMT_DATAGRAM, MQ.MQMT_DATAGRAM, MQ.MQMT_REQUEST) }),
  content: fc.constantFrom(
    { body: 'keep this' },
    { body: 'other' },
    { format: 'MQHRF2', body: rfh2([]) },
    { format: 'MQDEAD', body: 'no MQDLH' },
  ),
  missingBytes: fc.constantFrom(0, 0, 0, 2),
});

/** What is foreseen for a message, and then what the engine does with it. */
async function foreseenAndDone(text, { content, missingBytes, ...fields }, putInhibited) {
  const rig = new Rig();
  for (const queue of OPEN) rig.qm.alter(queue, { putInhibited });
  rig.qm.define('DLQ.ALIAS', { type: 'alias', baseQueue: DLQ });
  rig.qm.define('TOPIC', { type: 'topic-alias' });
  const sent = deadLetter({ ...fields, ...content });
  rig.add({ ...sent, length: sent.length + missingBytes });

  const connection = await rig.connect();
  const { value: sample } = await browseAll(connection, DLQ).next();
  const foreseen = await forecast(tableOf(text), sample as never, {
    input: { queue: DLQ, queueManager: 'QMA' },
    now: rig.clock.now(),
    definitions: new Definitions(connection, DLQ),
  });
  await connection.disconnect();
  const { discarded } = await rig.run(text);
  const done = OPEN.find((queue) => rig.qm.depth(queue) > 0) ?? (discarded ? 'discarded' : 'rests');
  return { foreseen, done, failures: rig.eventsOf('attempt').filter(({ attempt }) => attempt.outcome === 'failed') };
}

describe('a forecast agrees with the engine', () => {
  it('when every queue takes what it is given', async () => {
    const ends = new Set();
    const property = fc.asyncProperty(rules, recipe, async (text, message) => {
      const { foreseen, done } = await foreseenAndDone(text, message, false);
      const fate = foreseen.ifPutsSucceed;
      expect(fate.kind === 'put' ? fate.target.queue : fate.kind).toBe(done);
      ends.add(fate.kind === 'rests' ? fate.cause : `${fate.kind}${foreseen.futile.length > 0 ? ' at last' : ''}`);
    });
    await fc.assert(property, { numRuns: 500 });
    const expected = ['put', 'put at last', 'discarded', 'discarded at last', 'own-queue', 'untried', 'undecided'];
    expect([...ends]).toEqual(expect.arrayContaining(expected));
  });

  it('when every put fails', async () => {
    const property = fc.asyncProperty(rules, recipe, async (text, message) => {
      const { foreseen, done, failures } = await foreseenAndDone(text, message, true);
      expect([foreseen.ifPutsFail.kind, foreseen.attempts]).toEqual([done, failures.length]);
    });
    await fc.assert(property, { numRuns: 300 });
  });
});

it('foresees both fates for a message with a broken MQRFH2, which a queue manager may take or refuse', async () => {
  const message = deadLetter({ format: 'MQHRF2', body: 'no MQRFH2' });
  const setting = { input: { queue: DLQ, queueManager: 'QMA' }, now: Date.now() };
  expect(await forecast(tableOf('ACTION(RETRY)\nACTION(DISCARD)'), message, setting)).toMatchObject({
    ifPutsSucceed: { kind: 'put', target: { queue: 'APP.IN' } },
    ifPutsFail: { kind: 'discarded' },
  });
});
