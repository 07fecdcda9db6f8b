import { type Letter, isDeadLetter } from '../message/letter.js';
import { type Target, namesLocalQueue } from '../message/names.js';
import { canRoute, route, targetOf } from '../rules/route.js';
import type { PutAction, Rule, Table } from '../rules/table.js';

/** Where a message ends up. */
export type Fate = { readonly kind: 'put'; readonly action: PutAction } | { readonly kind: 'discarded' | 'rests' };

export interface Fates {
  readonly ifPutsSucceed: Fate;
  readonly ifPutsFail: Fate;
}

export interface RouteCount extends Fates {
  /** Empty when no rule matches. */
  readonly rules: readonly Rule[];
  count: number;
  /** Of `count`, those that have no valid MQDLH. */
  headerless: number;
  /** Of `count`, those that stay where the others are put, because their own target is the input queue. */
  homebound: number;
  /** Of `count`, those of which a rule needs more than could be read. A run leaves such a message where it is. */
  undecided: number;
}

export function fatesOf(rules: readonly Rule[], input: Target): Fates {
  const fates = rules.map(({ action }): Fate => {
    if (action.kind === 'IGNORE' || action.kind === 'DISCARD')
      return { kind: action.kind === 'IGNORE' ? 'rests' : 'discarded' };
    return namesLocalQueue(action, input) ? { kind: 'rests' } : { kind: 'put', action };
  });
  const rests = { kind: 'rests' } as const;
  return { ifPutsSucceed: fates[0] ?? rests, ifPutsFail: fates.find(({ kind }) => kind !== 'put') ?? rests };
}

/** Counts messages by route, most travelled first. It stops once `limit` of them would be moved or discarded. */
export async function countRoutes(
  letters: AsyncIterable<Letter>,
  table: Table,
  { input, now, limit }: { readonly input: Target; readonly now: number; readonly limit: number },
): Promise<RouteCount[]> {
  const routes = new Map<string, RouteCount>();
  let removed = 0;
  for await (const letter of letters) {
    const isUndecided = !canRoute(table, letter);
    const rules = isUndecided ? [] : route(table, letter, now);
    const key = rules.map(({ line }) => line).join();
    let entry = routes.get(key);
    if (!entry)
      routes.set(
        key,
        (entry = { rules, ...fatesOf(rules, input), count: 0, headerless: 0, homebound: 0, undecided: 0 }),
      );
    entry.count++;
    if (isUndecided) entry.undecided++;
    if (!letter.header) entry.headerless++;
    const fate = entry.ifPutsSucceed;
    if (fate.kind === 'put' && isDeadLetter(letter) && namesLocalQueue(targetOf(fate.action, letter), input))
      entry.homebound++;
    else if (fate.kind !== 'rests' && ++removed >= limit) break;
  }
  return [...routes.values()].sort((a, b) => b.count - a.count);
}
