import { randomBytes } from 'node:crypto';
import { partOf } from '../../message/group.js';
import type { Message } from '../../message/message.js';
import { layersOf } from '../../message/parsed-message.js';
import { propertyValuesOf } from '../../message/properties.js';
import { MQ } from '../../message/symbols.js';
import { check, expectFields, expectFound, expectSame } from '../check.js';
import type { Lab } from '../lab.js';
import { AWKWARD, MAINFRAME, deadLetter, factsOf, newId, text, withProperties } from '../messages.js';
import { ALIAS, IN, MODEL, NONE, OUT, PARKED, PUBLISH, SHUT } from '../objects.js';
import { expectAliasOfInput, expectModel, expectTopic } from './naming.js';

/** Takes the messages off a queue, and compares every byte of each, in order. */
async function expectOn(lab: Lab, queue: string, expected: readonly Message[]): Promise<void> {
  const { taken } = await lab.queues.empty(queue);
  expectSame(`the number of messages on ${queue}`, taken.length, expected.length);
  for (const [index, message] of expected.entries()) {
    const what = `message ${index + 1} on ${queue}`;
    expectFields(what, factsOf(expectFound(what, taken[index])), factsOf(message));
  }
}

async function expectRetried(lab: Lab, ...originals: readonly Message[]): Promise<void> {
  await lab.send(IN, ...originals.map((message) => deadLetter(message)));
  await lab.handle('ACTION(RETRY)');
  await expectOn(lab, OUT, originals);
}

function segments(): Message[] {
  const groupId = newId();
  return [text('first ', { groupId, msgFlags: 0x2 }), text('last', { groupId, offset: 6, msgFlags: 0x6 })];
}

const UNFIT_TARGETS = [
  ['an alias of its own queue', ALIAS, 'Never in a loop', expectAliasOfInput],
  ['a topic', PUBLISH, 'Never lost, never doubled', expectTopic],
  ['a model queue', MODEL, 'Never lost, never doubled', expectModel],
] as const;

const TABLE = [
  'REASON(MQRC_NOT_AUTHORIZED) ACTION(IGNORE)',
  'REASON(MQRC_MSG_TOO_BIG_FOR_Q) ACTION(DISCARD)',
  'REASON(MQRC_PUT_INHIBITED) ACTION(FWD) FWDQ(&REPLYQ) HEADER(NO)',
  'REASON(MQRC_Q_FULL) ACTION(RETRY)',
  `ACTION(FWD) FWDQ(${PARKED})`,
];

/** A dead letter for each way through the table, and where it ends. OUT gets it without its MQDLH. */
const ROUTES = [
  { reason: MQ.MQRC_Q_FULL, destQ: OUT, endsOn: OUT },
  { reason: MQ.MQRC_PUT_INHIBITED, destQ: NONE, endsOn: OUT },
  { reason: MQ.MQRC_UNKNOWN_OBJECT_NAME, destQ: NONE, endsOn: PARKED },
  { reason: MQ.MQRC_MSG_TOO_BIG_FOR_Q, destQ: OUT, endsOn: undefined },
  { reason: MQ.MQRC_NOT_AUTHORIZED, destQ: OUT, endsOn: IN },
];
const ROUNDS = 50;

/** Of many lengths, persistent and not, with headers from either kind of platform. */
const traffic = () =>
  Array.from({ length: ROUNDS }, (_, round) =>
    ROUTES.map(({ endsOn, ...header }) => {
      const fields = { ...AWKWARD, format: '', replyToQ: OUT, persistence: round % 6 === 5 ? 0 : 1 };
      const original = text(randomBytes(round * round), fields);
      const letter = deadLetter(original, { ...header, ...(round % 4 === 3 && { own: MAINFRAME }) });
      return { letter, endsOn, endsAs: endsOn === OUT ? original : letter };
    }),
  ).flat();

export const HANDLING = [
  check('a RETRY keeps the context and the rest of the descriptor', 'Never altered', (lab) =>
    expectRetried(lab, text('body', AWKWARD), text(Buffer.from([0xc8, 0x85]), MAINFRAME)),
  ),

  check('a RETRY keeps the properties, under PROPCTL(NONE)', 'Never altered', async (lab) => {
    const properties = { region: 'north', city: 'Malmö', note: 'n'.repeat(600) };
    await lab.send(IN, deadLetter(withProperties('body', properties)));
    await lab.handle('ACTION(RETRY)');
    // MQ writes an MQRFH2 anew for each get, so its bytes may differ.
    const moved = await lab.firstOn(OUT);
    const { bodyOffset, body } = layersOf(moved);
    for (const [name, value] of Object.entries(properties)) {
      expectSame(`the property ${name}`, propertyValuesOf(moved, name), [value]);
    }
    expectFields(
      'the body',
      { ...body, text: moved.data.toString('utf8', bodyOffset) },
      { format: 'MQSTR', text: 'body' },
    );
  }),

  check('a RETRY keeps the fields of a group', 'Never torn', (lab) => {
    const groupId = newId();
    const member = (msgSeqNumber: number, msgFlags: number) => text('member', { groupId, msgSeqNumber, msgFlags });
    return expectRetried(lab, member(1, 0x8), member(2, 0x8), member(3, 0x18));
  }),

  check('a dead-lettered segment shows its place, in the MQMD or an MQMDE', 'Never torn', async (lab) => {
    const parts = segments();
    await lab.send(IN, ...parts.map((part) => deadLetter(part)));
    const place = (message: Message) => {
      const { groupId, sequence, offset, flags } = partOf(message) ?? {};
      return { groupId, sequence, offset, flags };
    };
    expectSame('the places', (await lab.queues.browse(IN)).map(place), parts.map(place));
  }),

  check('a RETRY makes a dead-lettered segment a segment again', 'Never torn', (lab) =>
    expectRetried(lab, ...segments()),
  ),

  ...UNFIT_TARGETS.map(([target, destQ, promise, expectTarget]) =>
    check(`a RETRY to ${target} leaves the message untouched`, promise, async (lab) => {
      await expectTarget(lab);
      const letter = deadLetter(text('a'), { destQ });
      await lab.send(IN, letter);
      expectFields('the totals', await lab.handle('ACTION(RETRY)'), { moved: 0, left: 1 });
      await expectOn(lab, IN, [letter]);
    }),
  ),

  check('a RETRY that is refused falls through to the next rule', 'Never discarded untried', async (lab) => {
    const letters = [SHUT, NONE].map((destQ) => deadLetter(text('a'), { destQ }));
    await lab.send(IN, ...letters);
    await lab.handle('RETRYINT(0) WAIT(NO)', ...TABLE);
    await expectOn(lab, PARKED, letters);
  }),

  check(
    `a table of every action handles ${ROUNDS * ROUTES.length} messages, byte for byte`,
    'Never altered',
    async (lab) => {
      const messages = traffic();
      await lab.send(IN, ...messages.map(({ letter }) => letter));
      const totals = await lab.handle(...TABLE);
      for (const queue of [OUT, PARKED, IN]) {
        const expected = messages.filter(({ endsOn }) => endsOn === queue).map(({ endsAs }) => endsAs);
        await expectOn(lab, queue, expected);
      }
      expectFields('the totals', totals, { moved: 3 * ROUNDS, discarded: ROUNDS, left: ROUNDS, inDoubt: 0, gone: 0 });
    },
  ),
];
