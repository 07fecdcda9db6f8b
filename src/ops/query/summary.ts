import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import { inquireFill } from '../../engine/index.js';
import { type Remedy, adviceFor } from '../../inspect/advice.js';
import { FACETS, type Facet } from '../../inspect/facets.js';
import { type MessageGroup, MessageGroupCounter, type MessageGroupTotals } from '../../inspect/message-groups.js';
import { type Summary, SummaryCounter, type SummaryGroup } from '../../inspect/summary.js';
import { type Target, isObjectName } from '../../message/names.js';
import { IN_TRANSIT, type Meaning } from '../../message/reasons.js';
import { bytesForSeal } from '../../message/security.js';
import { badInput, field, refused } from '../errors.js';
import { membershipOf } from '../groups.js';
import { THIS_FIELD, defaulted, requestOf } from '../request.js';
import { NO_CRITERIA, Selection, selectionFields } from '../selection.js';
import { type Source, nothingMatches, selectFrom } from './source.js';
import {
  type Narrowing,
  type SuggestContext,
  type Suggestion,
  type TextCheck,
  deadQueueOf,
  narrow,
  sandboxSuggestions,
  sealNotes,
  suggestionsFor,
} from './suggestions.js';

/** So many of the largest groups get suggestions. */
const ADVISED_GROUPS = 10;

/** The names that the selection and the rules language have for the same things. */
const SYNONYMS = new Map<string, Facet>([
  ...Object.keys(FACETS).map((facet) => [facet, facet as Facet] as const),
  ['destq', 'destination'],
  ['dest', 'destination'],
  ['app', 'application'],
  ['applname', 'application'],
  ['userid', 'user'],
]);

export const summaryRequest = requestOf({
  by: defaulted(
    `Group by these, with commas between: ${Object.keys(FACETS).join(', ')}`,
    'reason,destination',
    readFacets,
    { offers: Object.keys(FACETS) },
  ),
  ...selectionFields,
});

export interface AdvisedGroup extends Readonly<SummaryGroup> {
  /** Undefined unless messages are grouped by reason. */
  readonly meaning: Meaning | undefined;
  readonly suggestions: readonly Suggestion[];
}

export interface AdvisedMessageGroup extends Readonly<MessageGroup> {
  readonly suggestions: readonly Suggestion[];
}

export interface QueueSummary extends Omit<Summary, 'groups'>, Target {
  readonly groups: readonly AdvisedGroup[];
  /** It holds messages with no header, and is not known to be the DEADQ. */
  readonly mayBeBackoutQueue: boolean;
  readonly messageGroups: readonly AdvisedMessageGroup[];
  readonly messageGroupTotals: MessageGroupTotals;
  readonly isDump: boolean;
  readonly fill: { readonly depth: number; readonly maxDepth: number } | undefined;
  readonly isSelection: boolean;
  /** Whether the limit stopped it before the last message. */
  readonly isPartial: boolean;
  readonly nowMs: number;
}

/** Groups the messages by cause, and says what to do about each group. */
export async function summarize(
  source: Source,
  request: z.output<typeof summaryRequest>,
  context: SuggestContext & { readonly onProgress?: (done: number, total: number) => void } = {},
): Promise<QueueSummary> {
  const { connection, queueManager, queue } = source;
  const { isInert = () => true } = context;
  const selection = new Selection(request, context);
  const fill = connection && (await inquireFill(connection, queue));
  const [nowMs, isSelection] = [Date.now(), selection.narrows];
  const counter = new SummaryCounter(request.by, queueManager, nowMs);
  const groupCounter = new MessageGroupCounter();
  let isPartial = false;
  // A command leaves a message group of which it selects a part, so the parts that are not selected count too.
  const everything = new Selection({ origin: request.origin }, context);
  for await (const message of selectFrom(source, everything, selection.bytesNeeded(bytesForSeal))) {
    const isSelected = selection.decide(message, nowMs);
    if (isSelected === undefined) selection.undecided.count++;
    if (isSelected && (isPartial = counter.count === selection.limit)) break;
    const row = isSelected ? counter.add(message) : undefined;
    const member = membershipOf(message, queueManager);
    if (member) groupCounter.add(member.key, member.part, message, row);
    if (fill && !isSelection && counter.count % 64 === 0) context.onProgress?.(counter.count, fill.depth);
  }
  selection.reportUndecided();
  if (context.signal?.aborted) throw refused('stopped', `Stopped. ${field('limit')} N sums up the first N messages.`);
  if (counter.count === 0 && selection.isGiven) throw nothingMatches(source);
  const summary = counter.summary();
  const given = { reason: request.reason?.join(), destq: request.destq?.join(), where: request.where?.text };
  const groups: AdvisedGroup[] = [];
  for (const [rank, group] of summary.groups.entries()) {
    const { traits, destQMgr, sealed, count } = group;
    const cause = { reason: traits.reason, destQ: traits.destination, destQMgr, isSealed: sealed === count };
    const advice = 'reason' in traits ? adviceFor({ ...cause, isLocal: destQMgr === '', input: queue }) : undefined;
    const isAdvised = !isPartial && rank < ADVISED_GROUPS && !group.isInTransit;
    const selector = isAdvised ? narrow(given, group, summary, isInert) : undefined;
    const suggestions = isAdvised
      ? await suggest(group, advice?.remedy, selector, groupCounter.cuts(group), source, isInert)
      : [];
    groups.push({ ...group, meaning: advice && group.isInTransit ? IN_TRANSIT : advice?.meaning, suggestions });
  }
  const { groups: followed, ...messageGroupTotals } = groupCounter.summary();
  const messageGroups = followed.map((group, rank) => {
    const isAdvised = !isPartial && rank < ADVISED_GROUPS && group.isSpread;
    return { ...group, suggestions: isAdvised ? suggestWhole(group, followed, source, isInert) : [] };
  });
  const lacksHeaders =
    request.origin === undefined && groups.some((group) => group.withoutHeader > 0 && !group.isInTransit);
  const mayBeBackoutQueue = lacksHeaders && !(connection && (await deadQueueOf(connection)) === queue);
  const facts = { isDump: !connection, isSelection, isPartial, mayBeBackoutQueue };
  return { ...summary, ...facts, groups, messageGroups, messageGroupTotals, queueManager, queue, fill, nowMs };
}

async function suggest(
  group: Readonly<SummaryGroup>,
  remedy: Remedy | undefined,
  request: Narrowing | undefined,
  cutsMessageGroup: boolean,
  source: Source,
  isInert: TextCheck,
): Promise<Suggestion[]> {
  const { traits, destQMgr, count, withoutHeader } = group;
  if (!request) return remedy || ('destination' in traits && withoutHeader > 0) ? sample(group, remedy) : [];
  // Its reasons may differ, so no one remedy fits.
  if (!remedy) return [{ notes: [], operation: 'list', request }];
  if (cutsMessageGroup) {
    const notes = [
      'This can select only part of a message group, which "move" would leave.',
      `Deal with those by ${field('groupid')} first, or select them with the other parts.`,
    ];
    return [{ notes: [...sealNotes(remedy), ...notes], operation: 'show', request }];
  }
  const suggestions = suggestionsFor(remedy, request, source, isInert);
  const { destination = '' } = traits;
  const isLocalRetry = remedy.kind === 'retry' && (destQMgr === '' || remedy.to) && isObjectName(destination);
  if (!isLocalRetry || source.sandbox === undefined) return suggestions;
  return [...(await sandboxSuggestions(source.connection, destination, count)), ...suggestions];
}

/** For a message group that no row holds whole. It is moved or discarded only if that suits every part. */
function suggestWhole(
  group: MessageGroup,
  all: readonly MessageGroup[],
  source: Source,
  isInert: TextCheck,
): Suggestion[] {
  const { groupId: groupid, destQ, destQMgr, reasons, sealed, parts } = group;
  const namesakes = all.filter((other) => other !== group && other.groupId === groupid);
  // A selection knows only the destination in an MQDLH.
  const isDistinct =
    destQ &&
    !reasons.has(undefined) &&
    isObjectName(destQ) &&
    isInert(destQ) &&
    namesakes.every((other) => other.destQ !== destQ);
  if (namesakes.length > 0 && !isDistinct) return [];
  const cause = { destQ, destQMgr, isLocal: !destQMgr || destQMgr === source.queueManager, input: source.queue };
  const [remedy, ...others] = [...reasons].map(
    (reason) => adviceFor({ ...cause, reason, isSealed: sealed > 0 }).remedy,
  );
  const isAgreed =
    remedy && others.every((other) => isDeepStrictEqual(other, remedy)) && [0, parts.size].includes(sealed);
  const request = { ...NO_CRITERIA, groupid, destq: isDistinct ? destQ : undefined };
  return suggestionsFor(isAgreed ? remedy : { kind: 'look' }, request, source, isInert);
}

/** For a group that nothing selects. */
function sample(
  { withoutHeader, firstMsgId: msgid, count, traits }: Readonly<SummaryGroup>,
  remedy: Remedy | undefined,
): Suggestion[] {
  if ('age' in traits) return [{ notes: sealNotes(remedy) }];
  if (withoutHeader === 0 || !/[^0]/.test(msgid)) {
    return [{ notes: [...sealNotes(remedy), 'No flags select just one of these groups. "list" gives its ids.'] }];
  }
  const notes = count > 1 ? ['The first of them. "list" gives the ids of the others.'] : [];
  return [{ notes, operation: 'show', request: { msgid } }];
}

function readFacets(text: string): Facet[] {
  const facets = text.split(',').map((typed) => {
    const facet = SYNONYMS.get(typed.trim().toLowerCase());
    if (facet) return facet;
    throw badInput(`${THIS_FIELD} cannot group by "${typed}".`, `It takes: ${Object.keys(FACETS).join(', ')}.`);
  });
  return [...new Set(facets)];
}
