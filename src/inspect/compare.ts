import { EXPIRY_UNIT_MS } from '../message/descriptor.js';
import type { Target } from '../message/names.js';
import { type DeadLetter, type ParsedMessage, deadLetteredAt, isDeadLetter } from '../message/parsed-message.js';
import type { CompiledTable } from '../rules/compile/compile.js';
import type { Rule } from '../rules/compile/table.js';
import { turningAges } from '../rules/match/ages.js';
import { canRoute } from '../rules/match/route.js';
import { type Fate, type Forecast, type Put, type ForecastContext, forecast, together } from './forecast.js';
import { type GroupOf, turnsOf } from './turns.js';

/** Past this many groups, further causes share one for each pair of routes. */
const MAX_GROUPS = 1000;

interface Pair<T> {
  readonly before: T;
  readonly after: T;
}

/** What a table does with a message: each different put that it tries, and then what happens if they all fail. */
export interface Fates {
  readonly rules: readonly Rule[];
  readonly fates: readonly Fate[];
  /** Each fate as text, with this message's own targets, so that two rules which do the same to it compare equal. */
  readonly keys: readonly string[];
}

export type TimeToDiscard = Pick<Forecast, 'attempts' | 'ms'>;

/** How two tables differ for one message. */
interface Difference extends Pair<Fates> {
  /** There is some set of failing targets under which the new table discards it and the old one did not. */
  readonly newlyDiscards: boolean;
  /** The age at which the tables begin to differ, if the message is still younger than that. */
  readonly fromAgeMs: number | undefined;
  /** If both tables can discard it, and the new one does so after fewer attempts or less time. */
  readonly sooner: Pair<TimeToDiscard> | undefined;
}

/** A group of messages. The figures in `sooner` are those of the first. */
export interface FateChange extends Difference {
  /** Undefined for a group of mixed causes. */
  readonly cause: { readonly reason: number; readonly destQ: string } | undefined;
  count: number;
}

export interface Comparison {
  /** Those that can newly be discarded come first, then those that can be sooner, and then the largest. */
  readonly changes: readonly FateChange[];
  readonly seen: number;
  /** Messages of which a table or the selection needs more than there is, as in a dump of headers alone. */
  readonly undecided: number;
  /** Whether any message can newly be discarded, or it cannot be ruled out for the undecided ones. */
  readonly isUnsafe: boolean;
}

interface CompareOptions extends ForecastContext {
  readonly limit: number;
  /** Without it, each part of a group stands by itself. */
  readonly groupOf?: GroupOf | undefined;
  /** How many messages the selection left out because it could not decide. It is final once all messages are read. */
  readonly passedOver?: { readonly count: number };
}

/** What both tables would do with a message, or with a group. */
interface Outlook extends Pair<Forecast> {
  readonly cause: NonNullable<FateChange['cause']>;
  readonly isHeaderAssumed: boolean;
  readonly expiresInMs: number;
  /** If it kept the route that it has now, and then each route that a later age gives it. */
  readonly moments: readonly Moment[];
}

type Looked = Outlook | 'undecided' | 'no-header';

interface Moment extends Pair<Forecast> {
  readonly fromAgeMs: number | undefined;
  readonly inMs: number;
}

export async function compareTables(
  messages: AsyncIterable<ParsedMessage>,
  tables: Pair<CompiledTable>,
  options: CompareOptions,
): Promise<Comparison> {
  const ages = turningAges(tables.before, tables.after);
  const look = async (message: ParsedMessage): Promise<Looked> => {
    if (!canRoute(tables.before, message) || !canRoute(tables.after, message)) return 'undecided';
    return isDeadLetter(message) ? outlookOf(message, tables, ages, options) : 'no-header';
  };
  const join = (a: Looked, b: Looked) => (typeof a === 'string' ? a : typeof b === 'string' ? b : shared(a, b));
  const groups = new Map<string, FateChange>();
  let [seen, undecided] = [0, 0];
  for await (const { value, group } of turnsOf(messages, options.groupOf, { look, join, settle: (turn) => turn })) {
    const { size = 1, selected = 1 } = group ?? {};
    if (seen + selected > options.limit) break;
    seen += selected;
    if (value === 'undecided') undecided += selected;
    // Neither table acts on a group that is selected in part.
    else if (value !== 'no-header' && selected === size)
      addToGroup(groups, value.cause, differenceOf(value, options.input), size);
  }
  const severity = ({ newlyDiscards, sooner }: FateChange) => (newlyDiscards ? 2 : Number(sooner !== undefined));
  const changes = [...groups.values()].sort((a, b) => severity(b) - severity(a) || b.count - a.count);
  const passedOver = options.passedOver?.count ?? 0;
  const isUnsafe =
    changes.some(({ newlyDiscards }) => newlyDiscards) || passedOver > 0 || (undecided > 0 && mayDiscardMore(tables));
  return { changes, seen: seen + passedOver, undecided: undecided + passedOver, isUnsafe };
}

async function outlookOf(
  message: DeadLetter,
  tables: Pair<CompiledTable>,
  ages: readonly number[],
  { input, now, definitions, retrySealed }: CompareOptions,
): Promise<Outlook> {
  const forecastBoth = async (times: Pick<ForecastContext, 'now' | 'turns'>): Promise<Pair<Forecast>> => ({
    before: await forecast(tables.before, message, { input, definitions, retrySealed, ...times }),
    after: await forecast(tables.after, message, { input, definitions, retrySealed, ...times }),
  });
  const since = (ages.length > 0 ? deadLetteredAt(message) : undefined) ?? -Infinity;
  const turns = ages.map((age) => since + age).filter((at) => at > now);
  const forecasts = await forecastBoth({ now, turns });
  const moments: Moment[] = [];
  for (const at of [now, ...turns]) {
    const pair = turns.length === 0 ? forecasts : await forecastBoth({ now: at });
    moments.push({ ...pair, fromAgeMs: at === now ? undefined : at - since, inMs: at - now });
  }
  const { md, header, isHeaderAssumed } = message;
  const expiresInMs = md.integer('expiry') > 0 ? md.integer('expiry') * EXPIRY_UNIT_MS : Infinity;
  return { ...forecasts, moments, expiresInMs, isHeaderAssumed, cause: { reason: header.reason, destQ: header.destQ } };
}

/** For two members of a group. The older one keeps its present route through the ages that it has passed. */
function shared(a: Outlook, b: Outlook): Outlook {
  const [younger, older] = a.moments.length >= b.moments.length ? [a, b] : [b, a];
  const join = (x: Pair<Forecast>, y: Pair<Forecast>) => ({
    before: together(x.before, y.before),
    after: together(x.after, y.after),
  });
  const moments = younger.moments.map((moment) => {
    const other = older.moments.find(({ fromAgeMs }) => fromAgeMs === moment.fromAgeMs) ?? older.moments[0];
    return { ...moment, ...join(moment, other ?? older) };
  });
  return { ...a, ...join(a, b), moments, expiresInMs: Math.max(a.expiresInMs, b.expiresInMs) };
}

/** The most serious difference, now or at any age that the message can reach on the queue. */
function differenceOf(forecasts: Outlook, input: Target): Difference | undefined {
  const { expiresInMs, isHeaderAssumed } = forecasts;
  const bothFates = (pair: Pair<Forecast>) => both(pair, (one) => fatesOf(one, isHeaderAssumed, input));
  const lastsMs = Math.min(forecasts.before.ms, forecasts.after.ms, expiresInMs);
  const moments = forecasts.moments
    .filter(({ inMs }) => inMs <= lastsMs)
    .map((moment) => ({ ...bothFates(moment), fromAgeMs: moment.fromAgeMs }));
  const isDiscarded = forecasts.after.ms < expiresInMs;
  // Fewer attempts can bring a message to a DISCARD before a rule that waits for an age has had its turn.
  const whole = { ...bothFates(forecasts), fromAgeMs: undefined };
  const newDiscard = (isDiscarded ? [...moments, whole] : moments).find(discardsMore);
  const isCutShort = forecasts.after.ms < forecasts.before.ms || forecasts.after.attempts < forecasts.before.attempts;
  const isSooner = !newDiscard && isDiscarded && forecasts.before.ms < Infinity && isCutShort;
  const other = moments.find(({ before, after }) => before.keys.join() !== after.keys.join());
  const shown = newDiscard ?? other ?? (isSooner ? whole : undefined);
  const sooner = isSooner ? both(forecasts, ({ attempts, ms }) => ({ attempts, ms })) : undefined;
  return shown && { ...shown, newlyDiscards: newDiscard !== undefined, sooner };
}

function fatesOf({ rules, puts, ifPutsFail }: Forecast, isHeaderAssumed: boolean, input: Target): Fates {
  const different = new Map<string, Put>();
  for (const put of puts) {
    const { target, action } = put;
    const queueManager = target.queueManager === input.queueManager ? '' : target.queueManager;
    const keepsHeader = action.keepHeader && !isHeaderAssumed;
    const key = JSON.stringify([target.queue, queueManager, keepsHeader, action.asSender]);
    if (!different.has(key)) different.set(key, put);
  }
  return { rules, fates: [...different.values(), ifPutsFail], keys: [...different.keys(), ifPutsFail.kind] };
}

const both = <T, U>({ before, after }: Pair<T>, make: (one: T) => U): Pair<U> => ({
  before: make(before),
  after: make(after),
});

const discardsMore = ({ before, after }: Pair<Fates>) =>
  after.fates.at(-1)?.kind === 'discarded' && before.keys.some((key) => !after.keys.includes(key));

function addToGroup(
  groups: Map<string, FateChange>,
  cause: Outlook['cause'],
  difference: Difference | undefined,
  messages: number,
): void {
  if (!difference) return;
  const { before, after, newlyDiscards, fromAgeMs, sooner } = difference;
  const routes = [shapeOf(before), shapeOf(after), newlyDiscards, fromAgeMs, sooner !== undefined].join(' ');
  const own = `${routes} ${cause.reason} ${cause.destQ}`;
  const key = groups.has(own) || groups.size < MAX_GROUPS ? own : routes;
  const group = groups.get(key) ?? { ...difference, cause: key === own ? cause : undefined, count: 0 };
  groups.set(key, group);
  group.count += messages;
}

const shapeOf = ({ rules, fates }: Fates) =>
  `${rules.map(({ line }) => line).join()} ${fates.map(({ kind }) => kind).join()}`;

function mayDiscardMore({ before, after }: Pair<CompiledTable>): boolean {
  const keysOf = ({ rules }: CompiledTable) => rules.map(({ key }) => key).join('\n');
  return after.rules.some(({ action }) => action.kind === 'DISCARD') && keysOf(before) !== keysOf(after);
}
