import type * as z from 'zod';
import { flawOf } from '../../dump/flaws.js';
import { parseDumped } from '../../dump/headers-only.js';
import { type Event, type Job, type Step, type Worklist, deliveryTo, identify, refOf } from '../../engine/index.js';
import { Loading, PastLoads, madeUpToken } from '../../journal/loading.js';
import type { ParsedMessage } from '../../message/parsed-message.js';
import { COA, confirmationsOf } from '../../message/reports.js';
import type { OpenQueue } from '../connect/open-queue.js';
import type { Context } from '../context.js';
import { badInput, field, refused } from '../errors.js';
import { type RecordContext, Recording, checkRecordRequest, recordFields } from '../recording.js';
import { optional, requestOf, toggle, wholeNumber } from '../request.js';
import { Selection, selectionFields } from '../selection.js';
import { count, plural } from '../words.js';
import { paceFields } from '../work.js';
import type { LoadOrder, Members } from './load-order.js';
import { makePlan } from './plan.js';
import { QueueContents } from './queue-contents.js';
import { SelectedGroups } from './whole-groups.js';

/** Temporary reply queues can give each message a cause of its own. */
const MAX_CAUSES = 1000;

export const loadRequest = requestOf(
  {
    skip: optional("Pass over this many of the file's messages, to go on after a stop", wholeNumber(0)),
    again: toggle('Load them even if they are on the queue, or were loaded there before'),
    ...paceFields,
    ...selectionFields,
    ...recordFields,
    'no-journal': toggle('Keep no record'),
  },
  checkRecordRequest,
);

type LoadRequest = z.output<typeof loadRequest>;

/** The numbers of the first and last of some messages. They count all of a file's messages, in the order of a load. */
export interface NumberSpan {
  readonly first: number;
  readonly last: number;
}

type Read = () => ParsedMessage;

/** The selected members of a group, or one selected message. */
interface Selected extends NumberSpan {
  readonly members: readonly Read[];
  /** `part`: its group has other members, which are not selected or are skipped. */
  readonly fate: 'load' | 'skip' | 'part';
}

/** A dump whose selected messages are all fit to be put. */
export interface CheckedDump {
  readonly name: string;
  /** How many messages are to be put. */
  readonly total: number;
  /** How many of them will raise a report of their arrival. */
  readonly coa: number;
  /** The length of the longest of them. */
  readonly longest: number;
  readonly causes: readonly { reason: number | undefined; destQ: string | undefined; count: number }[];
  readonly groups: SelectedGroups;
  readonly staying: Worklist['staying'];
  readonly isReordered: boolean;
  selected(): AsyncIterable<Selected>;
}

const refFromFile = (message: ParsedMessage) => refOf(message, identify(message, madeUpToken(message)));

/** Reads the whole file, so that any fault in it is found before the first put. */
export async function checkDump(dump: LoadOrder, request: LoadRequest, context: Context = {}): Promise<CheckedDump> {
  // The time is fixed, so that each reading selects the same messages.
  const [selection, now, { skip = 0 }] = [new Selection(request, context), Date.now(), request];
  async function* selected(undecided = { count: 0 }, groups?: SelectedGroups): AsyncIterable<Selected> {
    let last = 0;
    for await (const all of dump) {
      const first = last + 1;
      const [skipped, chosen]: [Read[], Read[]] = [[], []];
      for (const read of all) {
        const dumped = read();
        const message = parseDumped(dumped, selection.origin);
        const [isChosen, isSkipped] = [selection.decide(message, now), ++last <= skip];
        if (!isSkipped && isChosen === undefined) undecided.count++;
        const flaw = (isChosen && !isSkipped) || dumped.isHeadersOnly ? flawOf(dumped) : undefined;
        if (flaw) throw badInput(`${dump.name}:${dumped.line}: ${flaw}. Nothing was loaded.`);
        groups?.add(message, isChosen === true && !isSkipped);
        if (isChosen) (isSkipped ? skipped : chosen).push(all.length === 1 ? () => message : parser(read, selection));
      }
      if (skipped.length > 0) yield { first, last, members: skipped, fate: 'skip' };
      if (chosen.length > 0) yield { first, last, members: chosen, fate: chosen.length < all.length ? 'part' : 'load' };
    }
  }
  const causes = new Map<string, CheckedDump['causes'][number]>();
  const [groups, staying] = [new SelectedGroups(), [] as Worklist['staying'][number][]];
  let [total, coa, longest] = [0, 0, 0];
  for await (const { members, fate } of selected(selection.undecided, dump.splitsGroups ? undefined : groups)) {
    if (fate === 'part') for (const read of members) staying.push({ ref: refFromFile(read()), cause: 'part-selected' });
    for (const read of fate === 'load' ? members : []) {
      const message = read();
      total++;
      longest = Math.max(longest, message.length);
      if (confirmationsOf(message) & COA) coa++;
      const cause = { reason: message.header?.reason, destQ: message.header?.destQ, count: 1 };
      const known = causes.get(JSON.stringify(cause));
      if (known) known.count++;
      else if (causes.size < MAX_CAUSES) causes.set(JSON.stringify(cause), cause);
    }
  }
  selection.reportUndecided();
  selection.checkIds();
  const found = { total, coa, longest, causes: [...causes.values()], groups, staying, isReordered: dump.isChanged };
  if (total + staying.length > 0) return { name: dump.name, ...found, selected: () => selected() };
  const past = skip > 0 ? ` past the first ${count(skip)}` : '';
  throw refused(
    'nothing-matches',
    `${dump.name} has no message${past}${selection.narrows ? ' that matches the selection' : ''}.`,
  );
}

/** It stands alone so that the function which it gives holds none of the message's bytes. */
const parser =
  (read: Members[number], { origin }: Selection) =>
  () =>
    parseDumped(read(), origin);

/** Puts a file's messages on a queue, as they were, and each group whole. It ends at the first that is not taken. */
export async function planLoad(queue: OpenQueue, request: LoadRequest, dump: CheckedDump, context: RecordContext = {}) {
  const recording = await Recording.of(request, queue.sandbox, context);
  const delivery = deliveryTo({ queue: queue.queue, queueManager: '' }, true, 'set');
  const spans = new WeakMap<Step, NumberSpan>();
  const spanOf = (step: Step) => spans.get(step) ?? { first: 0, last: 0 };
  async function* jobs(): AsyncGenerator<Job> {
    for await (const { members, fate, ...span } of dump.selected()) {
      const [first, ...others] = (fate === 'load' ? members : []).map((source) => {
        const step: Step = { ref: refFromFile(source()), action: 'LOAD', source, delivery, ruling: undefined };
        spans.set(step, span);
        return step;
      });
      if (first) yield [first, ...others];
    }
  }
  const { limit = Infinity } = request;
  const withinLimit = limit < dump.total ? await upTo(limit, jobs()) : { allowed: dump.total, cut: undefined };
  const checkedUpTo = request.again
    ? undefined
    : await refuseDoubles(queue, withinLimit.allowed, dump, recording, context);
  /** How far it has got. No message after these was put. */
  const reach: { moved?: NumberSpan; 'in-doubt'?: NumberSpan } = {};
  const onEvent = (event: Event) => {
    if (event.type !== 'attempt') return;
    const [{ outcome }, { first, last }] = [event.attempt, spanOf(event.attempt.step)];
    if (outcome === 'moved' || outcome === 'in-doubt') reach[outcome] = { first: reach[outcome]?.first ?? first, last };
  };
  /** The job within the limit at which a queue with this MAXMSGL ends the load, and how many steps come before it. */
  async function firstTooLong(maxLength = Infinity) {
    if (dump.longest <= maxLength) return undefined;
    let before = 0;
    for await (const job of jobs()) {
      if (before + job.length > withinLimit.allowed) break;
      if (job.some(({ ref }) => ref.length > maxLength)) return { before, span: spanOf(job[0]) };
      before += job.length;
    }
    return undefined;
  }
  const { staying, groups, isReordered } = dump;
  return makePlan(
    {
      ...{ action: 'load', queue, staying, needsConsent: true, request, recording, onEvent, withinLimit },
      steps: { length: dump.total, [Symbol.asyncIterator]: jobs },
      record: (log) => Loading.open(log, recording.keyOf(queue), checkedUpTo),
    },
    { reach, spanOf, jobs, firstTooLong, groups, isReordered },
    context,
  );
}

/** How many steps a limit allows, and the group before which it stops. */
async function upTo(limit: number, jobs: AsyncIterable<Job>) {
  let allowed = 0;
  for await (const job of jobs) {
    if (allowed + job.length > limit) return { allowed, cut: allowed < limit ? job : undefined };
    allowed += job.length;
  }
  return { allowed, cut: undefined };
}

/** Returns how far the journal went when it was checked. */
function refuseDoubles(place: OpenQueue, allowed: number, dump: CheckedDump, recording: Recording, context: Context) {
  const { queue, connection } = place;
  return recording.peek(async (store) => {
    const past = store && new PastLoads(store, recording.keyOf(place));
    if (store && !(await store.haveCommitsEnded())) {
      throw refused('busy', 'Another dlqh is in a commit, which may put these messages. Try again.');
    }
    const doubles = { onQueue: 0, loaded: 0, first: 0 };
    await QueueContents.during(connection, queue, async (contents) => {
      if (!(contents instanceof QueueContents)) {
        const text = `${queue} cannot be browsed, so ${recording.file ? 'only the journal' : 'nothing'} can show that a message is there already.`;
        context.notify?.({ code: 'not-browsed', text, details: [contents.message] });
      }
      let room = allowed;
      for await (const { members, fate, first } of dump.selected()) {
        if (room === 0) break;
        for (const read of fate === 'part' ? [] : members) {
          const message = read();
          const isThere = contents instanceof QueueContents && (await contents.take(message));
          const wasLoaded = past?.take(message);
          // Those that are skipped account for their own loads, which their twins must not be taken for.
          if (fate === 'skip') continue;
          room--;
          if (!isThere && !wasLoaded) continue;
          doubles[isThere ? 'onQueue' : 'loaded']++;
          doubles.first ||= first;
        }
      }
    });
    if (doubles.first === 0) return past?.lastId ?? 0;
    const facts = [
      doubles.onQueue > 0 && `${plural(doubles.onQueue, 'message is', 'messages are')} on ${queue} already`,
      doubles.loaded > 0 && `${plural(doubles.loaded, 'message was', 'messages were')} loaded onto ${queue} before`,
    ];
    throw refused(
      'already-loaded',
      `Nothing was loaded: ${facts.filter(Boolean).join(', and ')}.`,
      `The first is message ${count(doubles.first)} of the file. Leave them out with ${field('skip')} or a selection.`,
      `To put them a second time, add ${field('again')}.`,
    );
  });
}
