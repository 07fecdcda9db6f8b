import Denque from 'denque';
import type * as z from 'zod';
import { adviceFor } from '../../inspect/advice.js';
import { type Anatomy, anatomyOf, bytesToShow } from '../../inspect/anatomy.js';
import { Definitions } from '../../inspect/definitions.js';
import { type Explanation, explain, ifDecided } from '../../inspect/explain.js';
import { type Forecast, forecast, together } from '../../inspect/forecast.js';
import type { Keys } from '../../inspect/keys/extract.js';
import type { FoundGroup } from '../../inspect/turns.js';
import { DESCRIPTOR_LENGTH } from '../../message/descriptor.js';
import { isWhole } from '../../message/message.js';
import { isObjectName } from '../../message/names.js';
import { type ParsedMessage, layersOf } from '../../message/parsed-message.js';
import type { Meaning } from '../../message/reasons.js';
import { isSealed } from '../../message/security.js';
import type { CompiledTable } from '../../rules/compile/compile.js';
import { bytesToRoute } from '../../rules/match/route.js';
import type { Context } from '../context.js';
import { badInput, field, refused } from '../errors.js';
import { requestOf, toggle } from '../request.js';
import { NO_CRITERIA, type SelectionRequest, selectionFields } from '../selection.js';
import { count } from '../words.js';
import { GroupedListing, type ListedMessage } from './listing.js';
import { type Source, listMessages, placeText } from './source.js';
import { type SuggestContext, type Suggestion, suggestionsFor } from './suggestions.js';

const MAX_HELD_BYTES = 16 * 1024 * 1024;

export const showRequest = requestOf({
  full: toggle('Show all of a long body, and every header and property'),
  hex: toggle('Show the body in hex, even if it is text'),
  ...selectionFields,
});

export interface Shown {
  readonly message: ParsedMessage;
  readonly keys: Keys;
  readonly anatomy: Anatomy;
  readonly meaning: Meaning;
  readonly localQueueManager: string;
  readonly nowMs: number;
  /** `isFinal` is false if more of the group may lie further down the queue. */
  readonly group?: { readonly found: FoundGroup; readonly isFinal: boolean } | undefined;
  /** What the table makes of it, and of its group. */
  readonly explanation?: Explanation | undefined;
  /** They hold if it is the only message to match, so that its id and the same selection pick out no other. */
  readonly suggestions: readonly Suggestion[];
}

/** Each selected message in full. A member of a group comes once the rest of the group has been looked for. */
export async function* showMessages(
  source: Source,
  request: z.output<typeof showRequest>,
  table?: CompiledTable,
  context: SuggestContext = {},
): AsyncIterable<Shown> {
  const { connection, queueManager: localQueueManager, queue } = source;
  const definitions = connection && new Definitions(connection, queue);
  const setting = () => ({ input: source, definitions, now: Date.now() });
  const shared = new WeakMap<FoundGroup, Forecast>();
  const members = table && {
    needs: (message: ParsedMessage) => bytesToRoute(table, message),
    async look(message: ParsedMessage, group: FoundGroup) {
      const [others, own] = [shared.get(group), await forecast(table, message, setting())];
      shared.set(group, others ? together(others, own) : own);
    },
  };
  const needs = (message: ParsedMessage) => Math.max(bytesToShow(message, request), members?.needs(message) ?? 0);
  const listing = new GroupedListing(source, request, context, { needs, members });
  for await (const { message, keys, group } of onceGroupsAreKnown(listing)) {
    const [nowMs, { header }] = [Date.now(), message];
    const isLocal = !header?.destQMgr || header.destQMgr === localQueueManager;
    const cause = { reason: header?.reason, destQ: header?.destQ, destQMgr: header?.destQMgr, isLocal };
    const { meaning, remedy } = adviceFor({ ...cause, isSealed: isSealed(message), input: queue });
    const [own, fates] = [table && (await explain(table, message, setting())), group && shared.get(group)];
    const selection = group && group.size > 1 ? wholeGroup(group) : { msgid: message.md.hex('msgId') };
    yield {
      message,
      keys,
      anatomy: anatomyOf(message, request),
      meaning,
      localQueueManager,
      nowMs,
      group: group && { found: group, isFinal: group.isComplete || listing.hasReadAll },
      explanation: own && fates ? { ...own, fates: ifDecided(fates) } : own,
      suggestions: connection ? suggest(selection, remedy, source, context) : [],
    };
  }
}

/** The same messages in the same order. It holds them behind a group that is not complete yet, as far as it may. */
async function* onceGroupsAreKnown(listing: AsyncIterable<ListedMessage>): AsyncIterable<ListedMessage> {
  const held = new Denque<ListedMessage>();
  const weightOf = ({ message }: ListedMessage) => message.data.length + DESCRIPTOR_LENGTH;
  let bytes = 0;
  for await (const listed of listing) {
    held.push(listed);
    bytes += weightOf(listed);
    for (let first; (first = held.peekFront()); held.shift()) {
      if (first.group?.isComplete === false && (bytes <= MAX_HELD_BYTES || held.length === 1)) break;
      bytes -= weightOf(first);
      yield first;
    }
  }
  yield* held.toArray();
}

/** In place of the selection that was given, which may take only a part of it. */
const wholeGroup = ({ groupId, destQ = '' }: FoundGroup) => ({
  ...NO_CRITERIA,
  groupid: groupId,
  destq: isObjectName(destQ) ? destQ : undefined,
});

function suggest(
  request: { readonly msgid: string } | ReturnType<typeof wholeGroup>,
  remedy: ReturnType<typeof adviceFor>['remedy'],
  source: Source,
  { isInert = () => true }: SuggestContext,
): Suggestion[] {
  if (!/[^0]/.test('groupid' in request ? request.groupid : request.msgid)) return [];
  const [it, when] = 'groupid' in request ? ['its whole group', 'asks first'] : ['it', 'acts at once'];
  const discard = {
    notes: [`Discard ${it}. This asks first, and the journal keeps a copy.`],
    operation: 'discard',
    request,
  } as const;
  if (remedy.kind !== 'retry' && remedy.kind !== 'bypass-policy') {
    return [discard, { notes: [`To keep it elsewhere, put "move ${field('to')} QUEUE" in place of "discard".`] }];
  }
  const notes = remedy.kind === 'retry' ? [`Send ${it} to its destination. This ${when}.`] : [];
  return [{ notes }, ...suggestionsFor(remedy, request, source, isInert), discard];
}

/** The one message that is selected, whole, and the bytes of its body. */
export async function readBody(source: Source, request: SelectionRequest, context: Context = {}) {
  let message: ParsedMessage | undefined;
  for await (const found of listMessages(source, request, context, ({ length }) => length)) {
    if (message) {
      const advice = `Narrow the selection ("list" gives the ids), or take the first with ${field('limit')} 1.`;
      throw badInput(`${field('body')} writes one body, and more than one message matches.`, advice);
    }
    message = found;
  }
  if (!message) throw refused('nothing-matches', `There are no messages ${placeText(source)}.`);
  if (isWhole(message)) return { message, body: message.data.subarray(layersOf(message).bodyOffset) };
  throw refused(
    'not-whole',
    `Only ${count(message.data.length)} of its ${count(message.length)} bytes can be read.`,
    source.connection && source.sandbox === undefined
      ? "It is longer than the channel's MAXMSGL. Raise that at both ends."
      : 'The dump cuts it short.',
    `Nothing was written. Without ${field('body')}, "show" gives what there is.`,
  );
}
