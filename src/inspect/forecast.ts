import { DEAD_LETTER_FORMAT } from '../message/dead-letter-header.js';
import { partOf } from '../message/group.js';
import { type Target, namesLocalQueue } from '../message/names.js';
import { type DeadLetter, type ParsedMessage, isDeadLetter, layersOf } from '../message/parsed-message.js';
import { sealedFor } from '../message/security.js';
import { whyUnputtable } from '../message/unputtable.js';
import type { PutAction, Rule, Table } from '../rules/compile/table.js';
import { type NoRuleLeft, UNTRIED, afterFailure, decide } from '../rules/match/attempts.js';
import { canRoute, route, targetOf } from '../rules/match/route.js';
import { failuresUnder, opensAt } from './attempt-times.js';
import type { Definitions } from './definitions.js';
import { nameRefusal } from './target-check.js';

/** `undecided`: a rule asks about a part of the message that is not at hand. */
export type WhyLeft =
  | NoRuleLeft
  | 'no-header'
  | 'undecided'
  | 'own-queue'
  | 'other-origin'
  | 'restored'
  | 'no-room'
  | 'mixed-group'
  | 'part-selected'
  | 'group-too-large'
  | 'discard-limit';

export interface Put {
  readonly kind: 'put';
  readonly action: PutAction;
  /** With the message's own names for `&DESTQ`, `*` and the like. */
  readonly target: Target;
}

export type ForecastEnding = { readonly kind: 'discarded' } | { readonly kind: 'rests'; readonly cause: WhyLeft };

/** Where a message ends up. */
export type Fate = Put | ForecastEnding;

/** A rule's put, and whether it can ever succeed. */
interface Try {
  readonly rule: Rule;
  readonly put: Put;
  readonly isFutile: boolean;
  readonly isSealed: boolean;
}

/** What a table does with a message that has used no attempts. */
export interface Forecast {
  /** The rules that it meets. */
  readonly rules: readonly Rule[];
  /** Where each of them would put it, and as whom. Members of a group have one route if these agree. */
  readonly addresses: string;
  readonly tries: readonly Try[];
  /** The puts that can succeed, in the order in which they are tried. */
  readonly puts: readonly Put[];
  /** The rules that it passes because their puts can never succeed. */
  readonly futile: readonly Rule[];
  /** Those of them whose puts are not made, because AMS would seal the body again. */
  readonly sealed: readonly Rule[];
  readonly ifPutsSucceed: Fate;
  readonly ifPutsFail: ForecastEnding;
  /** How long it lasts if every put fails. The time is Infinity if it is never discarded. */
  readonly attempts: number;
  readonly ms: number;
  /** When a window opens, if nothing can move or discard it before that. */
  readonly waitsUntil?: number | undefined;
}

export interface ForecastContext {
  readonly input: Target;
  readonly now: number;
  /** The later times at which its route can change. Without them, it keeps the route that it has now. */
  readonly turns?: readonly number[];
  /** Without them, as for a dump, a target is judged by its name alone. */
  readonly definitions?: Definitions | undefined;
  readonly retrySealed?: boolean | undefined;
}

/** Follows a message through the engine's own decisions, with every put failing. */
export async function forecast(table: Table, message: ParsedMessage, setting: ForecastContext): Promise<Forecast> {
  const { now, turns = [], definitions } = setting;
  const tried: Try[] = [];
  let rules: readonly Rule[] = [];
  let [attemptState, at, attempts] = [UNTRIED, now, 0];
  let waitsUntil: number | undefined;
  const endsAs = (ending: ForecastEnding) => {
    const met = turns.length === 0 ? rules : [...new Set([...tried.map(({ rule }) => rule), ...rules])];
    return forecastOf({ rules: met, addresses: addressesOf(met, message) }, tried, ending, {
      attempts,
      ms: at - now,
      waitsUntil,
    });
  };
  if (!canRoute(table, message)) return endsAs({ kind: 'rests', cause: 'undecided' });
  if (!isDeadLetter(message)) return endsAs({ kind: 'rests', cause: 'no-header' });

  let cause: WhyLeft = 'no-rule';
  for (const until of [...turns, Infinity]) {
    if (at < until) rules = route(table, message, at);
    while (at < until) {
      const decision = decide(rules, attemptState);
      if (decision.kind === 'rest') {
        cause = decision.cause;
        break;
      }
      const target = decision.kind === 'put' ? targetOf(decision.action, message) : undefined;
      if (message.isHeaderAssumed && (await definitions?.origins.forbidding(message, target))) {
        cause = 'other-origin';
        break;
      }
      const openAt = opensAt(decision.rule, at);
      if (openAt > at) {
        if (openAt < until && tried.every(({ isFutile }) => isFutile)) waitsUntil ??= openAt;
        at = Math.min(openAt, until);
        continue;
      }
      if (decision.kind === 'discard') return endsAs({ kind: 'discarded' });
      const { rule, action } = decision;
      const put: Put = { kind: 'put', action, target: targetOf(action, message) };
      const isSealed = !setting.retrySealed && sealsTwice(put, message);
      const prospect = isSealed ? 'declined' : await prospectOf(put, message, setting);
      if (prospect === 'own-queue') {
        cause = prospect;
        break;
      }
      if (decision.attempt === 1) tried.push({ rule, put, isFutile: prospect !== 'open', isSealed });
      const { tries, dueAt } = failuresUnder(table, rule, decision.attempt - 1, at, until);
      attemptState = afterFailure(
        attemptState,
        rule,
        at,
        { putFailed: prospect !== 'topic' && !isSealed, refusedBy: undefined },
        tries,
      );
      attempts += tries;
      at = dueAt;
    }
    at = Math.max(at, until);
  }
  return endsAs({ kind: 'rests', cause });
}

function forecastOf(
  { rules, addresses }: Pick<Forecast, 'rules' | 'addresses'>,
  tries: readonly Try[],
  ending: ForecastEnding,
  { attempts, ms, waitsUntil }: Pick<Forecast, 'attempts' | 'ms' | 'waitsUntil'> = { attempts: 0, ms: 0 },
): Forecast {
  const puts = tries.filter(({ isFutile }) => !isFutile).map(({ put }) => put);
  const futile = tries.filter(({ isFutile }) => isFutile).map(({ rule }) => rule);
  const sealed = tries.filter(({ isSealed }) => isSealed).map(({ rule }) => rule);
  const fates = { sealed, waitsUntil, ifPutsSucceed: puts[0] ?? ending, ifPutsFail: ending };
  return { rules, addresses, tries, puts, futile, ...fates, attempts, ms: ending.kind === 'discarded' ? ms : Infinity };
}

function addressesOf(rules: readonly Rule[], message: ParsedMessage): string {
  if (!isDeadLetter(message) || !partOf(message)) return '';
  const addressOf = (action: PutAction) => [
    targetOf(action, message),
    action.asSender && message.md.text('userIdentifier'),
  ];
  return JSON.stringify(rules.map(({ key, action }) => [key, 'queue' in action && addressOf(action)]));
}

/** For a message that meets these rules, and on which none of them acts. */
export const resting = (rules: readonly Rule[], cause: WhyLeft): Forecast =>
  forecastOf({ rules, addresses: '' }, [], { kind: 'rests', cause });

/** The fate that two members of a group share. It rests if their routes differ, and a put that fails one fails both. */
export function together(a: Forecast, b: Forecast): Forecast {
  const undecided = [a, b].find(({ ifPutsFail: end }) => end.kind === 'rests' && end.cause === 'undecided');
  if (undecided) return undecided;
  if (a.addresses !== b.addresses) {
    const rules = [...new Set([...a.rules, ...b.rules])].sort((x, y) => x.line - y.line);
    return resting(rules, 'mixed-group');
  }
  const stopsSooner = b.tries.length < a.tries.length || (b.tries.length === a.tries.length && a.ms < Infinity);
  const [first, other] = stopsSooner ? [b, a] : [a, b];
  const tries = first.tries.map((one, at) =>
    other.tries[at]?.isFutile ? { ...one, isFutile: true, isSealed: one.isSealed || other.tries[at].isSealed } : one,
  );
  return forecastOf(first, tries, first.ifPutsFail, first);
}

const sealsTwice = ({ action, target }: Put, message: DeadLetter) =>
  (!action.keepHeader || message.isHeaderAssumed) && sealedFor(message, message.header.destQ) === target.queue;

/** What is sure of a put before it is made. The checks are in the engine's order. */
async function prospectOf({ action, target }: Put, message: DeadLetter, { input, definitions }: ForecastContext) {
  if (nameRefusal(target)) return 'refused';
  if (namesLocalQueue(target, input)) return 'own-queue';
  const lead = await definitions?.leadOf(target);
  return lead ?? (whyUnputtable(message) || leadsWithBrokenHeader(message, action) ? 'refused' : 'open');
}

/** MQ refuses a put that begins with a broken MQDLH. One with a broken MQRFH2 can fail, but need not. */
function leadsWithBrokenHeader(message: DeadLetter, { keepHeader }: PutAction): boolean {
  if (message.header.format !== DEAD_LETTER_FORMAT || (keepHeader && !message.isHeaderAssumed)) return false;
  const { headers, bytesNeeded } = layersOf(message);
  return bytesNeeded === 0 && headers.length === (message.isHeaderAssumed ? 0 : 1);
}
