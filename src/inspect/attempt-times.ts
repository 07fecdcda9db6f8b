import type { Rule, Table } from '../rules/compile/table.js';
import { MIN_PASS_SPACING_MS, waitUnder } from '../rules/match/attempts.js';

/** A rule can have a billion attempts. After this many openings of its window, the rest are taken to go at that rate. */
const MAX_OPENINGS = 400;

/** Past this, a time is too large to tell its day. */
const LAST_TIME = 8e15;

/** The first time from `at` on at which a rule may act. */
export const opensAt = ({ window }: Rule, at: number): number =>
  !window || at > LAST_TIME || window.isOpen(at) ? at : window.nextChange(at);

interface Failures {
  readonly tries: number;
  /** When the wait after the last of them ends. */
  readonly dueAt: number;
}

/** Each rule's last result. Most messages of a queue have the same arguments. */
const latest = new WeakMap<Rule, Failures & { readonly question: string }>();

/** The attempts that a rule makes from `from`, when it is open, and before `until`, if `used` are gone and all fail. */
export function failuresUnder(table: Table, rule: Rule, used: number, from: number, until: number): Failures {
  const question = `${used} ${from} ${until}`;
  const known = latest.get(rule);
  const answer = known?.question === question ? known : { question, ...follow(table, rule, used, from, until) };
  latest.set(rule, answer);
  return answer;
}

function follow(table: Table, rule: Rule, used: number, from: number, until: number): Failures {
  const { attempts, backoffMs, window } = rule;
  let [tries, dueAt] = [0, from];
  for (let at = from, openings = 0; at < until && used + tries < attempts; at = opensAt(rule, dueAt), openings++) {
    const isEstimate = openings === MAX_OPENINGS;
    const waitMs = Math.max(MIN_PASS_SPACING_MS, waitUnder(table, rule, used + tries + 1));
    const gapMs = isEstimate ? (at - from) / tries : waitMs;
    const end = Math.min(until, window && !isEstimate && at <= LAST_TIME ? window.nextChange(at) : Infinity);
    const isDoubling = backoffMs !== undefined && waitMs < backoffMs;
    const more = isDoubling ? 1 : Math.min(attempts - used - tries, Math.ceil((end - at) / gapMs));
    tries += more;
    dueAt = at + Math.ceil(more * gapMs);
  }
  return { tries, dueAt };
}
