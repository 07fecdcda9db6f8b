import assert from 'node:assert';
import type * as z from 'zod';
import { type DeadLetter, isDeadLetter } from '../../message/parsed-message.js';
import { isSealed } from '../../message/security.js';
import type { BrowsedMessage } from '../../mq/cursor.js';
import type { OpenQueue } from '../connect/open-queue.js';
import { badInput, field, refused } from '../errors.js';
import { type RecordContext, Recording, checkRecordRequest, journalFields } from '../recording.js';
import { refuseWith, requestOf, toggle } from '../request.js';
import { Selection, requireSelection, selectionFields } from '../selection.js';
import { paceFields, sealField } from '../work.js';
import { type BodyFile, bodyFor } from './body-file.js';
import { makePlan } from './plan.js';
import { BulkRepair } from './repair-bulk.js';
import { diffsOf } from './repair-diff.js';
import { type BodyFilter, checkEdits, editFields, hasEdits } from './repair-edits.js';
import { type Irreparable, repairStep, whyIrreparable, withBody } from './repair-step.js';
import { search, withinRoom } from './search.js';
import type { StepList } from './steps.js';

/** It names no file and no command: a front end that offers those hands them to `planRepair`. */
export const repairRequest = requestOf(
  {
    ...editFields,
    convert: toggle("Read the file as Unicode text, and write it in the body's CCSID"),
    'as-is': toggle("Put the file's bytes even if they are none, or do not look like the body's CCSID"),
    ...sealField,
    ...paceFields,
    ...selectionFields,
    ...journalFields,
  },
  (request) => {
    checkEdits(request);
    refuseWith(request, 'convert', ['as-is']);
    checkRecordRequest(request);
  },
);

type RepairRequest = z.output<typeof repairRequest>;

/** Whether the request goes with a whole new body, a filter or neither. It needs no connection. */
export function checkRepair(request: RepairRequest, has: { body: boolean; filter: boolean }, context: RecordContext) {
  const edits = `${field('replace')}, ${field('set-property')} or ${field('filter')}`;
  if (has.body) {
    if (has.filter || hasEdits(request)) throw badInput(`${field('body')} does not go with ${edits}.`);
    if (!request.msgid && !context.isMarked) throw badInput(`Say which message to repair, with ${field('msgid')}.`);
    return;
  }
  if (!has.filter && !hasEdits(request))
    throw badInput('Say what to change.', `Name the file with the new body, with ${field('body')}. Or give ${edits}.`);
  const forFile = (['convert', 'as-is'] as const).find((name) => request[name]);
  if (forFile) throw badInput(`${field(forFile)} needs ${field('body')}.`);
  requireSelection(request, 'repair');
}

/**
 * Sends messages to their destinations, changed, under the operator's identity. With a file, one message gets that
 * body. Otherwise each selected one gets the request's edits, and goes through the filter if there is one.
 */
export async function planRepair(
  queue: OpenQueue,
  request: RepairRequest,
  source?: BodyFile | BodyFilter,
  context: RecordContext = {},
) {
  const [file, filter] = source && 'bytes' in source ? [source, undefined] : [undefined, source];
  checkRepair(request, { body: file !== undefined, filter: filter !== undefined }, context);
  const selection = new Selection(request, context);
  const recording = await Recording.of(request, queue.sandbox, context);
  const bulk = new BulkRepair(queue, selection, request, filter, context.signal);
  const one = file && oneRepair(queue, request, file);
  const selected = await search(queue, selection, context, (one ?? bulk).stepsFor, ({ length }) => length);
  const found = await withinRoom(selected, recording, selection.limit);
  const [{ steps }, { pastLimit }] = [found, bulk];
  // A repair has only one route for a group, so that is not why it stays.
  const staying = found.staying.map((left) =>
    left.cause === 'mixed-group' ? { ...left, cause: 'member-left' as const } : left,
  );
  const unchanged = staying.filter(({ cause }) => cause === 'unchanged').length;
  const properties = request['set-property'].map(({ name }) => name);
  const details = {
    ...found,
    staying,
    pastLimit,
    counts: { changed: steps.length, unchanged, refused: staying.length - unchanged },
    diffs: await diffsOf(steps.slice(0, selection.limit), queue, properties),
    filterFailures: bulk.filterFailures,
    /** How many of the changed messages security refused. For a new body, `change` shows it. */
    overruled: steps.filter((step) => bulk.overruled.has(step)).length,
    change: steps.length > 0 ? one?.change : undefined,
  };
  return makePlan(
    { steps, staying, pastLimit, action: 'repair', queue, needsConsent: true, request, recording },
    details,
    context,
  );
}

export type RepairPlan = Awaited<ReturnType<typeof planRepair>>;

/** Works out the repair of the one message that gets a file as its body. */
function oneRepair(queue: OpenQueue, request: RepairRequest, file: BodyFile) {
  const repair = {
    change: undefined as { readonly message: DeadLetter; readonly body: Buffer } | undefined,
    stepsFor: async (messages: AsyncIterable<BrowsedMessage>): Promise<StepList> => {
      const message = await onlyOne(messages, queue);
      if (!message) return { steps: [], staying: [] };
      assert(isDeadLetter(message), 'A message with no header has no destination');
      const body = bodyFor(message, file, request.convert ? 'convert' : request['as-is'] ? 'as-is' : 'checked');
      repair.change = { message, body };
      const step = repairStep(message, body);
      // A new body that is not sealed is sealed once, as it should be.
      const isSealedTwice = !request['retry-sealed'] && isSealed(withBody(message, body));
      return isSealedTwice
        ? { steps: [], staying: [{ ref: step.ref, cause: 'sealed' }] }
        : { steps: [step], staying: [] };
    },
  };
  return repair;
}

/** Each completes "It cannot be repaired:", and may be followed by advice. */
const IRREPARABLE_TEXT: Readonly<Record<Irreparable, readonly [string, ...string[]]>> = {
  'no-destination': [
    'it has no valid dead-letter header that names a destination',
    `On a backout queue, name the queue that it came from with ${field('origin')}.`,
  ],
  'own-queue': ['its destination is this queue itself'],
  segment: ['it is a segment of a longer message, whose other segments depend on its bytes'],
  'too-long': [
    'only a part of it can be read',
    "If it is longer than the channel's MAXMSGL, raise that at both ends.",
    'A sandbox has only as much of it as its dump had.',
  ],
  'broken-header': ['one of its headers is broken, so it cannot be kept', '"dlqh show" says what is wrong with it.'],
  'buried-header': [
    'it has a dead-letter header behind an MQRFH2 or another header, which the new message would still carry',
  ],
  'broken-rfh2': ['its MQRFH2 is broken, so its properties cannot be kept', '"dlqh show" says what is wrong with it.'],
};

/** The message that was selected, if there is one. It refuses several, and one that cannot be repaired. */
async function onlyOne(messages: AsyncIterable<BrowsedMessage>, queue: OpenQueue): Promise<BrowsedMessage | undefined> {
  let found: BrowsedMessage | undefined;
  for await (const message of messages) {
    if (found) {
      const ways = `${['correlid', 'reason', 'destq'].map(field).join(', ')} or ${field('where')}`;
      const advice = `A MsgId need not be unique. See them with "dlqh list", and add ${ways}.`;
      throw refused('several-match', `More than one message on ${queue.queue} matches. Nothing was changed.`, advice);
    }
    found = message;
  }
  const fault = found && whyIrreparable(found, queue);
  if (!fault) return found;
  const [problem, ...advice] = IRREPARABLE_TEXT[fault];
  throw refused(fault, `The message cannot be repaired: ${problem}.`, ...advice);
}
