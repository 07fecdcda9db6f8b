import type { DeadLetter } from '../message/letter.js';
import { type Target, namesLocalQueue } from '../message/names.js';
import { route, targetOf } from '../rules/route.js';
import type { PutAction, Rule, Table } from '../rules/table.js';
import type { Fate } from './routes.js';

/** Passes begin at least this far apart, whatever RETRYINT says. */
const MIN_INTERVAL_MS = 1000;

/** What a table does with a message: each put that it tries, in order, and then what happens if they all fail. */
export interface Course {
  readonly rules: readonly Rule[];
  readonly fates: readonly Fate[];
  /** Each fate spelt for this very message, so that two rules which do the same to it compare equal. */
  readonly deeds: readonly string[];
}

/** How long a message lasts if every put fails. The time is Infinity if it is never discarded. */
export interface Respite {
  readonly attempts: number;
  readonly ms: number;
}

export const discards = ({ fates }: Course): boolean => fates.at(-1)?.kind === 'discarded';

/** The course of a message that has used no attempts, under the rules that it meets at one moment. */
export const courseAt = (table: Table, letter: DeadLetter, input: Target, at: number): Course =>
  courseThrough(route(table, letter, at), letter, input);

/** Follows a message from `now` on, with every put failing. `turns` are the later times at which its route can change. */
export function lifeOf(
  table: Table,
  letter: DeadLetter,
  { input, now, turns }: { readonly input: Target; readonly now: number; readonly turns: readonly number[] },
): Respite & { readonly course: Course } {
  const intervalMs = Math.max(table.control.retryIntervalMs, MIN_INTERVAL_MS);
  const used = new Map<Rule, number>();
  let [at, attempts] = [now, 0];
  for (const until of [...turns, Infinity]) {
    for (const rule of at < until ? route(table, letter, at) : []) {
      const { action } = rule;
      if (action.kind === 'DISCARD')
        return { attempts, ms: at - now, course: courseThrough([...used.keys(), rule], letter, input) };
      if (action.kind === 'IGNORE' || namesLocalQueue(targetOf(action, letter), input)) break;
      const before = used.get(rule) ?? 0;
      const tries = Math.min(rule.attempts - before, Math.ceil((until - at) / intervalMs));
      used.set(rule, before + tries);
      attempts += tries;
      at += tries * intervalMs;
      if (at >= until) break;
    }
    at = Math.max(at, until);
  }
  return { attempts, ms: Infinity, course: courseThrough([...used.keys()], letter, input) };
}

function courseThrough(rules: readonly Rule[], letter: DeadLetter, input: Target): Course {
  const puts = new Map<string, Fate>();
  const ending = (kind: 'discarded' | 'rests') => ({
    rules,
    fates: [...puts.values(), { kind }],
    deeds: [...puts.keys(), kind],
  });
  for (const { action } of rules) {
    if (action.kind === 'DISCARD') return ending('discarded');
    if (action.kind === 'IGNORE' || namesLocalQueue(targetOf(action, letter), input)) break;
    const deed = deedOf(action, letter, input);
    if (!puts.has(deed)) puts.set(deed, { kind: 'put', action });
  }
  return ending('rests');
}

function deedOf(action: PutAction, letter: DeadLetter, input: Target): string {
  const target = targetOf(action, letter);
  const queueManager = target.queueManager === input.queueManager ? '' : target.queueManager;
  return JSON.stringify([target.queue, queueManager, action.keepHeader && !letter.isHeaderAssumed, action.asSender]);
}
