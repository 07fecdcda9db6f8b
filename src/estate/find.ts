import { setTimeout } from 'node:timers/promises';
import { MAX_UNIT_OF_WORK_MS, msgIdOf } from '../engine/index.js';
import type { KeyDefinitions } from '../inspect/keys/definitions.js';
import { type JournalFindings, findInJournals } from '../ops/query/find-in-journals.js';
import type { JournalPlace } from '../ops/query/histories.js';
import { type SeenStay, departureOf, lastStays } from '../ops/query/stays.js';
import { Sought } from '../ops/query/sought.js';
import { journalsFor } from './config-journals.js';
import type { Overrides } from './config-settings.js';
import type { Config } from './config.js';
import type { Answer, Estate } from './estate.js';
import type { Member } from './members.js';

export interface FindRequest {
  readonly value: string;
  readonly members: readonly Member[];
  readonly journals: readonly JournalPlace[];
  readonly keys: KeyDefinitions | undefined;
  /** Leaves out what the journals know of other queue managers. */
  readonly isOnlyMembers: boolean;
  /** Text in a body or a property is no match. */
  readonly isExact: boolean;
  readonly limit: number;
  readonly signal?: AbortSignal | undefined;
}

/** The last that is known of one message. */
export interface Found extends SeenStay {
  /** What the configuration or the user calls its queue manager. */
  readonly qmgr: string;
  /** `on-record` was on its queue when dlqh last looked, and that queue was not read now. `vanished` is there no more. */
  readonly fate: 'present' | 'on-record' | 'vanished' | 'moved' | 'discarded' | 'in-doubt';
  /** When it was dead-lettered if it is on a queue, else when it left or was missed. */
  readonly at: number | undefined;
}

/** A place that could not be searched. A journal has no queue manager. */
export interface Unsearched {
  readonly qmgr?: string | undefined;
  readonly queue?: string | undefined;
  readonly problem: string;
  readonly advice?: readonly string[];
  readonly isBug?: boolean;
}

export interface Findings {
  /** Exact matches first, and then the oldest. */
  readonly found: readonly Found[];
  /** There are more than the limit. */
  readonly isCut: boolean;
  /** If there are any, "not found" is not certain. */
  readonly unsearched: readonly Unsearched[];
  readonly searched: { readonly queues: number; readonly journals: number };
  readonly absentJournals: readonly string[];
}

const sandboxOf = ({ route }: Member) => route.settings.sandbox ?? '';

/** Every journal that may tell of these queue managers. */
export async function journalsOf(config: Config | undefined, members: readonly Member[], overrides: Overrides) {
  // Any real queue manager has them all, and each sandbox its own.
  const samples = [...new Map(members.map((member) => [sandboxOf(member), member])).values()];
  const lists = samples.map(async ({ name, route }) =>
    (await journalsFor(config, name, overrides)).map((place) => ({ ...place, sandbox: route.settings.sandbox })),
  );
  return (await Promise.all(lists)).flat();
}

/** Looks for a value on every queue that `status` covers, and in the journals. It changes nothing. */
export async function findInEstate(estate: Estate, request: FindRequest): Promise<Findings> {
  const { value, members, keys = new Map(), isExact, limit, signal } = request;
  const sought = new Sought(value);
  const readJournals = (only?: readonly string[]) => findInJournals(request.journals, sought, limit + 1, only);
  // A message on record is followed by its id, because it may have been repaired, or the keys may have changed.
  const known = new Set((await readJournals()).seen.map(({ ref }) => msgIdOf(ref.identity)));
  const search = { value, keys, isExact, limit, known, discoveryMs: estate.timeoutMs / 2 };
  const answers = await estate.onEach(members, 'find', ({ listed }) => ({ ...search, listed }), { signal });
  signal?.throwIfAborted();
  const only = request.isOnlyMembers ? answers.filter(({ member }) => !sandboxOf(member)).map(realNameOf) : undefined;
  // The journals come last, so that a message which has moved meanwhile is in one of them.
  const first = findingsOf(limit, answers, await readJournals(only), known);
  const isSure = first.found.length > 0 && !first.found.some((one) => isUnaccounted(one));
  if (isSure || first.searched.journals === 0) return first;
  // From its get until just before the commit, a message is neither on its queue nor on record as moved.
  await setTimeout(MAX_UNIT_OF_WORK_MS);
  return findingsOf(limit, answers, await readJournals(only), known);
}

const realNameOf = (answer: Answer<'find'>) => ('result' in answer ? answer.result.name : answer.member.name);

const isUnaccounted = ({ fate, record }: Found) => fate === 'vanished' && record?.stay.state === 'present';

function findingsOf(
  limit: number,
  answers: readonly Answer<'find'>[],
  journals: JournalFindings,
  known: ReadonlySet<string>,
): Findings {
  const results = answers.flatMap((one) => ('result' in one ? { ...one.result, member: one.member } : []));
  const answerFor = ({ sandbox, queueManager }: SeenStay) =>
    answers.find((one) => sandboxOf(one.member) === sandbox && (sandbox !== '' || queueManager === realNameOf(one)));
  const onQueues = results.flatMap(({ messages, name, member }) =>
    messages.map((one) => ({ ...one, queueManager: name, sandbox: sandboxOf(member), isOnQueue: true })),
  );
  const found = lastStays([...onQueues, ...journals.seen]).map((one): Found => {
    const answer = answerFor(one);
    const result = answer && 'result' in answer && !answer.result.isCut ? answer.result : undefined;
    const wasLookedFor = [...(result?.read ?? [])].flat().includes(one.queue) && known.has(msgIdOf(one.ref.identity));
    return { ...one, qmgr: answer?.member.name || one.queueManager, ...fateOf(one, wasLookedFor) };
  });
  const isText = ({ match }: Found) => Number(match?.by === 'text');
  return {
    found: found.sort((a, b) => isText(a) - isText(b) || (a.at ?? 0) - (b.at ?? 0)).slice(0, limit),
    isCut: found.length > limit || results.some(({ isCut }) => isCut),
    unsearched: [
      ...answers.flatMap((answer) => unsearchedIn(answer, found.length === 0)),
      ...journals.unread.map(({ message, advice }) => ({ problem: message, advice: advice.slice(0, 1) })),
    ],
    searched: {
      queues: results.reduce((sum, { read }) => sum + new Set(read.values()).size, 0),
      journals: journals.read,
    },
    absentJournals: journals.absent,
  };
}

function fateOf(stay: SeenStay, wasLookedFor: boolean): Pick<Found, 'fate' | 'at'> {
  const { isOnQueue, ref, record } = stay;
  if (isOnQueue) return { fate: 'present', at: ref.deadLetteredAt };
  const departure = departureOf(stay);
  if (departure && departure.outcome !== 'failed') return { fate: departure.outcome, at: departure.at };
  if (record?.stay.state === 'missing') return { fate: 'vanished', at: record.stay.stateAt };
  return wasLookedFor ? { fate: 'vanished', at: Date.now() } : { fate: 'on-record', at: ref.deadLetteredAt };
}

function unsearchedIn(answer: Answer<'find'>, isNothingFound: boolean): Unsearched[] {
  const { name } = answer.member;
  if ('result' in answer) {
    const { unread, undecoded, name: realName } = answer.result;
    return [...unread, ...(isNothingFound ? undecoded : [])].map((one) => ({ qmgr: name || realName, ...one }));
  }
  const { message, advice, code } = answer.error;
  return [{ qmgr: name, problem: message, advice, isBug: code === 'bug' }];
}
