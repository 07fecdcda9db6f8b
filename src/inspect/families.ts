import type { SummaryGroup } from './summary.js';

const MAX_PER_REASON = 8;

/** Some small groups of a summary that have one reason, and destinations that start alike. */
export interface GroupFamily {
  readonly reason: number | undefined;
  /** Their one destination, or the common prefix and `*`. Undefined if they have none, or are not grouped by it. */
  readonly destination: string | undefined;
  readonly count: number;
  readonly groups: number;
}

type CountedGroups = readonly Pick<SummaryGroup, 'traits' | 'count'>[];

const nameOf = ({ traits }: CountedGroups[number]) => traits.destination ?? '';
const total = (groups: CountedGroups) => groups.reduce((sum, { count }) => sum + count, 0);

function divide<Key>(groups: CountedGroups, keyOf: (group: CountedGroups[number]) => Key): Map<Key, CountedGroups> {
  const parts = new Map<Key, CountedGroups[number][]>();
  for (const group of groups) {
    const part = parts.get(keyOf(group)) ?? [];
    parts.set(keyOf(group), part);
    part.push(group);
  }
  return parts;
}

function commonPrefix(groups: CountedGroups): string {
  return groups.map(nameOf).reduce((prefix, name) => {
    let length = 0;
    while (length < prefix.length && prefix[length] === name[length]) length++;
    return prefix.slice(0, length);
  });
}

/** The largest first. */
export function familiesOf(groups: CountedGroups): GroupFamily[] {
  return [...divide(groups, ({ traits }) => traits.reason)]
    .flatMap(([reason, alike]) => byNextWord(alike).map((members) => familyOf(reason, members)))
    .sort((a, b) => b.count - a.count);
}

/** Divides them at the first word in which names differ. Numbers do not divide: STORE.001 and STORE.002 are a family. */
function byNextWord(groups: CountedGroups): CountedGroups[] {
  const start = commonPrefix(groups).replace(/[A-Za-z]+$/, '').length;
  const byWord = divide(groups, (group) => /^[A-Za-z]*/.exec(nameOf(group).slice(start))?.[0]);
  const families = [...byWord.values()].filter(({ length }) => length > 1).sort((a, b) => total(b) - total(a));
  const kept = families.slice(0, MAX_PER_REASON);
  const taken = new Set(kept.flat());
  return [...kept, groups.filter((group) => !taken.has(group))].filter(({ length }) => length > 0);
}

function familyOf(reason: number | undefined, members: CountedGroups): GroupFamily {
  const names = new Set(members.map(({ traits }) => traits.destination));
  const destination = names.size === 1 ? [...names][0] : `${commonPrefix(members)}*`;
  return { reason, destination, count: total(members), groups: members.length };
}
