import type * as z from 'zod';
import { msgIdOf } from '../../engine/index.js';
import { isObjectName } from '../../message/names.js';
import type { ParsedMessage } from '../../message/parsed-message.js';
import { temporaryPattern } from '../../message/reasons.js';
import { causeIdOf } from '../../ops/browse/causes.js';
import { discardRequest, planDiscard } from '../../ops/change/discard.js';
import { destinationOf, moveRequest, planMove } from '../../ops/change/move.js';
import type { Plan } from '../../ops/change/plan.js';
import { hasEdits } from '../../ops/change/repair-edits.js';
import { planRepair, repairRequest } from '../../ops/change/repair.js';
import { planRestore, restoreRequest } from '../../ops/change/restore.js';
import type { PlanDetails } from '../../ops/change/search.js';
import type { StepList } from '../../ops/change/steps.js';
import type { OpenQueue } from '../../ops/connect/open-queue.js';
import type { Context } from '../../ops/context.js';
import { badInput, field } from '../../ops/errors.js';
import { parseRequest } from '../../ops/request.js';
import { notDeadQueueLines } from '../../report/change/plan.js';
import { bulkLines, countLines, originalText, repairLines } from '../../report/change/repair.js';
import { keepingLines } from '../../report/run/attempts.js';
import { plural, printable, when } from '../../report/text/text.js';
import type { PlanRequest, PlanView } from '../api-types.js';
import { type GivenValues, except, settingsIn } from './backend.js';
import { readRowId, rowIdOf } from './rows.js';

const [BODY_FILE, IDS_FILE] = ['body.txt', 'msgids.txt'];
const PACE = ['rate', 'split-groups'];

/** What a request may say beside its selection. All else is the site's to set. */
export const OPTIONS: Readonly<Record<PlanRequest['action'], readonly string[]>> = {
  move: ['to', 'to-qmgr', 'strip-header', 'keep-header', ...PACE],
  park: ['to', 'to-qmgr', ...PACE],
  discard: ['split-groups'],
  repair: ['text', 'replace', 'with', 'set-property', ...PACE],
  restore: ['force', 'split-groups'],
};

/** A request whose keys have been checked. */
export interface ChangeRequest extends Pick<PlanRequest, 'action' | 'queue' | 'cause' | 'rows'> {
  readonly selection: GivenValues;
  readonly options: GivenValues;
}

/** A plan, and what its kind of change has to say about it. */
export interface Planned extends Partial<Pick<PlanView, 'warnings' | 'details' | 'diffs'>> {
  readonly plan: Plan & StepList & Partial<PlanDetails>;
}

type Planner = (queue: OpenQueue, context: Context) => Promise<Planned>;

/** The flags that select a cause. They are exact only if they have both its reason and its destination. */
function flagsOfCause(cause: string): GivenValues {
  const [, reason, destq = ''] = /^([1-9]\d{0,8}):(.*)$/s.exec(cause) ?? [];
  // A pattern with ? matches more than temporary queues, and cmd.exe expands %NAME% even inside quotes.
  const isPlain = /^[\w./]+\*?$/.test(destq) && (isObjectName(destq) || temporaryPattern(destq) === destq);
  return reason === undefined ? {} : { reason, ...(isPlain && { destq }) };
}

/** The selection, as flags. Where flags cannot say it exactly, `isMarked` does. */
function selectionOf({ selection, cause, rows }: ChangeRequest) {
  const marked = rows && new Set(rows.map((id) => id.toUpperCase()));
  const msgids = rows && [...new Set(rows.map((id) => readRowId(id).msgId))];
  const byCause = cause === undefined ? {} : flagsOfCause(cause);
  // To MQ, an id of zeros means any message.
  const [msgid, another] = msgids ?? [];
  const byId = !msgids ? {} : msgids.every((id) => /[^0]/.test(id)) && (another ? { msgids } : { msgid });
  const added: GivenValues = { ...byCause, ...byId };
  const isSaid =
    (cause === undefined || 'destq' in byCause) &&
    byId !== false &&
    Object.keys(added).every((key) => !(key in selection));
  const flags: GivenValues = { ...added, ...(isSaid ? {} : { all: true }), ...selection };
  /** The MsgIds of the messages that it leaves, where the command goes by id. */
  const left = new Set<string>();
  function isMarked(message: ParsedMessage): boolean {
    const msgId = message.md.hex('msgId');
    const isRow = !marked || marked.has(rowIdOf(message)) || marked.has(msgId);
    const isTaken = isRow && (cause === undefined || causeIdOf(message) === cause);
    if (!isTaken && (marked || !isSaid)) left.add(msgId);
    return isTaken;
  }
  return { flags, isSaid, msgids, left, isMarked: cause === undefined && !marked ? undefined : isMarked };
}

/** Checks a change before any connect. It gives the operation that plans it, and the command that does the same. */
export function prepare(change: ChangeRequest, settings: GivenValues) {
  const { action, queue } = change;
  const { flags: selection, isSaid, msgids, left, isMarked } = selectionOf(change);
  const { text, ...own } = change.options;
  if (action === 'park' && own['to'] === undefined)
    throw badInput(`Name the queue to park them on, as ${field('to')}.`);
  const options = {
    ...own,
    ...(action === 'park' && { 'keep-header': true }),
    ...(text !== undefined && { convert: true }),
  };
  const read = <S extends z.ZodObject>(schema: S, more?: GivenValues) =>
    parseRequest(schema, { ...settingsIn(settings, schema), ...options, ...selection, ...more });
  const planners: Record<ChangeRequest['action'], () => Planner> = {
    move: () => mover(read(moveRequest)),
    park: () => mover(read(moveRequest)),
    discard: () => discarder(read(discardRequest)),
    repair: () => repairer(read(repairRequest), text),
    restore: () => restorer(read(restoreRequest, { queue })),
  };
  const verb = action === 'park' ? 'move' : action;
  const flags = { ...selection, ...options, ...(text !== undefined && { body: BODY_FILE }) };

  /** With the plan's steps, it lists their ids wherever no other flags select just them. */
  function command(steps?: StepList['steps']) {
    const listed = selection['msgids'] as string[] | undefined;
    const ids = isSaid ? listed : [...new Set(steps?.map(({ ref }) => msgIdOf(ref.identity)))];
    const files = [
      ...(ids ? [{ name: IDS_FILE, text: ids.map((id) => `${id}\n`).join('') }] : []),
      ...(typeof text === 'string' ? [{ name: BODY_FILE, text }] : []),
    ];
    const isInexact = (ids ?? msgids)?.some((id) => left.has(id) || !/[^0]/.test(id));
    // The plan outlives this, and would hold them all.
    left.clear();
    const isEscaped = Object.values(except(flags, ['msgids'])).some(
      (value) => printable(String(value)) !== String(value),
    );
    const warnings = [
      ...when(isInexact, 'The command goes by MsgId, which does not tell these messages from all others.'),
      ...when(
        isEscaped,
        'The command shows a line break or an invisible character by its code. Type the character itself.',
      ),
    ];
    return { verb, files, warnings, flags: ids ? { ...except(flags, ['all']), msgids: IDS_FILE } : flags };
  }
  return { planner: planners[action](), isMarked, command };
}

function mover(request: z.output<typeof moveRequest>): Planner {
  destinationOf(request);
  return async (queue, context) => {
    const plan = await planMove(queue, request, context);
    const overruled = `Security refused ${plural(plan.overruled, 'message')}, which this move puts under the console's authority.`;
    return { plan, warnings: when(plan.overruled > 0, overruled) };
  };
}

const discarder =
  (request: z.output<typeof discardRequest>): Planner =>
  async (queue, context) => {
    const plan = await planDiscard(queue, request, context);
    const { otherDeadQueue, keeping } = plan;
    return {
      plan,
      warnings: [...notDeadQueueLines(queue, otherDeadQueue), ...when(!keeping, ...keepingLines(keeping))],
      details: when(keeping, ...keepingLines(keeping)),
    };
  };

function repairer(request: z.output<typeof repairRequest>, text: unknown): Planner {
  if (text !== undefined && typeof text !== 'string') throw badInput('The new body, "text", is not a string.');
  if (text === undefined && !hasEdits(request)) {
    const edits = `${field('replace')} or ${field('set-property')}`;
    throw badInput('Say what to change.', `Give the new text of one message, or ${edits}.`);
  }
  const file = text === undefined ? undefined : { name: 'the new text', bytes: Buffer.from(text) };
  return async (queue, context) => {
    const plan = await planRepair(queue, request, file, context);
    const { change, keeping } = plan;
    const ofOne = change && [
      ...repairLines(change.message, change.body, 'the new text'),
      originalText(change.message, keeping),
    ];
    return {
      plan,
      details: file ? (ofOne ?? []) : [...countLines(plan), ...bulkLines(plan)],
      diffs: plan.diffs.map(({ msgId, lines }) => ({ msgId, lines: [...lines] })),
    };
  };
}

/** A restore gets nothing, so it opens no input queue. */
const restorer =
  (request: z.output<typeof restoreRequest>): Planner =>
  async (queue, context) => ({ plan: await planRestore(Object.assign(queue, { queue: '' }), request, context) });
