import { type DeadLetter, type Letter, isDeadLetter } from '../message/letter.js';
import { type Target, namesLocalQueue } from '../message/names.js';
import { canRoute, route, targetOf } from '../rules/route.js';
import type { Rule, Table } from '../rules/table.js';
import type { Fate } from './routes.js';

/** Past this many groups, further causes share one for each pair of routes. */
const MAX_GROUPS = 1000;

/** What a table does with a message: each put that it tries, in order, and then what happens if they all fail. */
export interface Course {
  readonly rules: readonly Rule[];
  readonly fates: readonly Fate[];
}

export interface Change {
  /** Undefined for a group of mixed causes. */
  readonly cause: { readonly reason: number; readonly destQ: string } | undefined;
  readonly before: Course;
  readonly after: Course;
  /** There is some set of failing targets under which the new table discards them and the old one did not. */
  readonly newlyDiscards: boolean;
  count: number;
}

export interface Comparison {
  /** Those that can newly be discarded come first, and then the largest. */
  readonly changes: readonly Change[];
  readonly seen: number;
  /** Messages of which a table needs more than there is, as in a dump of headers alone. */
  readonly undecided: number;
  /** Whether any message can newly be discarded, or it cannot be ruled out for the undecided ones. */
  readonly isUnsafe: boolean;
}

export async function compareTables(
  letters: AsyncIterable<Letter>,
  tables: { readonly before: Table; readonly after: Table },
  { input, now, limit }: { readonly input: Target; readonly now: number; readonly limit: number },
): Promise<Comparison> {
  const groups = new Map<string, Change>();
  let [seen, undecided] = [0, 0];
  for await (const letter of letters) {
    if (seen === limit) break;
    seen++;
    if (!isDeadLetter(letter)) continue;
    if (!canRoute(tables.before, letter) || !canRoute(tables.after, letter)) {
      undecided++;
      continue;
    }
    const [before, after] = [courseOf(tables.before, letter, input, now), courseOf(tables.after, letter, input, now)];
    if (before.deeds.join() === after.deeds.join()) continue;
    const newlyDiscards = after.deeds.includes(DISCARDED) && before.deeds.some((deed) => !after.deeds.includes(deed));
    const { reason, destQ } = letter.header;
    const routes = [linesOf(before), linesOf(after), before.fates.length, after.fates.length, newlyDiscards].join(' ');
    const own = `${routes} ${reason} ${destQ}`;
    const key = groups.has(own) || groups.size < MAX_GROUPS ? own : routes;
    const group = groups.get(key) ?? {
      cause: key === own ? { reason, destQ } : undefined,
      before,
      after,
      newlyDiscards,
      count: 0,
    };
    groups.set(key, group);
    group.count++;
  }
  const changes = [...groups.values()].sort(
    (a, b) => Number(b.newlyDiscards) - Number(a.newlyDiscards) || b.count - a.count,
  );
  const isUnsafe = changes.some(({ newlyDiscards }) => newlyDiscards) || (undecided > 0 && mayDiscardMore(tables));
  return { changes, seen, undecided, isUnsafe };
}

const DISCARDED = 'discarded';
const RESTS = 'rests';

/** `deeds` spells each fate for this very message, so that two rules which do the same to it compare equal. */
function courseOf(table: Table, letter: DeadLetter, input: Target, now: number): Course & { deeds: string[] } {
  const rules = route(table, letter, now);
  const puts = new Map<string, Fate>();
  const ending = (kind: typeof DISCARDED | typeof RESTS) => ({
    rules,
    fates: [...puts.values(), { kind }],
    deeds: [...puts.keys(), kind],
  });
  for (const { action } of rules) {
    if (action.kind === 'DISCARD') return ending(DISCARDED);
    if (action.kind === 'IGNORE') break;
    const target = targetOf(action, letter);
    if (namesLocalQueue(target, input)) break;
    const queueManager = target.queueManager === input.queueManager ? '' : target.queueManager;
    const deed = JSON.stringify([
      target.queue,
      queueManager,
      action.keepHeader && !letter.isHeaderAssumed,
      action.asSender,
    ]);
    if (!puts.has(deed)) puts.set(deed, { kind: 'put', action });
  }
  return ending(RESTS);
}

const linesOf = ({ rules }: Course) => rules.map(({ line }) => line).join();

function mayDiscardMore({ before, after }: { readonly before: Table; readonly after: Table }): boolean {
  const keysOf = ({ rules }: Table) => rules.map(({ key }) => key).join('\n');
  return after.rules.some(({ action }) => action.kind === 'DISCARD') && keysOf(before) !== keysOf(after);
}
