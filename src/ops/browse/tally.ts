import type { Period } from '../query/period.js';
import type { Cause } from './causes.js';
import type { IndexKind, QueueIndex } from './queue-index.js';

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
// prettier-ignore
const STEPS = [
  SECOND, 5 * SECOND, 15 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY,
];
const MAX_BUCKETS = 200;
const CHARTED_CAUSES = 6;

/** A filter, in the parts that an index can try at different costs. */
export interface IndexFilter {
  readonly cause: string | undefined;
  readonly takesKind: (kind: IndexKind) => boolean;
  readonly period: Period;
  /** From a search, by position. */
  readonly matches: readonly boolean[] | undefined;
}

export interface CauseTotal {
  readonly cause: Cause;
  count: number;
  /** Infinite if none has a time. */
  oldestMs: number;
  newestMs: number;
  /** Undefined if they have none, or several. */
  owner: string | undefined;
}

export interface TimeChart {
  readonly startMs: number;
  readonly stepMs: number;
  /** The last has no cause if it stands for all others. */
  readonly series: readonly { readonly cause: Cause | undefined; readonly counts: number[] }[];
}

/** Visits the messages that pass, in order. It reads only the index's columns. */
function each(
  index: QueueIndex,
  filter: IndexFilter,
  visit: (position: number, kind: IndexKind, atMs: number) => void,
) {
  const { cause, takesKind, matches, period } = filter;
  const { since = -Infinity, until = Infinity } = period;
  const isTimeless = since === -Infinity && until === Infinity;
  const kinds = index.kinds.map((kind) =>
    kind.cause.id === (cause ?? kind.cause.id) && takesKind(kind) ? kind : null,
  );
  index.kindAt.forEach((number, position) => {
    const kind = kinds[number];
    const atMs = index.timeAt[position] ?? NaN;
    if (!kind || (matches && !matches[position])) return;
    if (isTimeless || (atMs >= since && atMs <= until)) visit(position, kind, atMs);
  });
}

/** How many match, and the positions of one page of them. */
export function pageOf(index: QueueIndex, filter: IndexFilter, offset = 0, limit = 0) {
  const page = { matching: 0, positions: [] as number[] };
  each(index, filter, (position) => {
    if (page.matching++ >= offset && page.positions.length < limit) page.positions.push(position);
  });
  return page;
}

/** The causes of those that match, the largest first. */
export function tally(index: QueueIndex, filter: IndexFilter) {
  const causes = new Map<Cause, CauseTotal>();
  each(index, filter, (_, { cause, owner }, atMs) => {
    let row = causes.get(cause);
    if (!row) causes.set(cause, (row = { cause, count: 0, oldestMs: Infinity, newestMs: -Infinity, owner }));
    row.count++;
    if (atMs < row.oldestMs) row.oldestMs = atMs;
    if (atMs > row.newestMs) row.newestMs = atMs;
    if (row.owner !== owner) row.owner = undefined;
  });
  return [...causes.values()].sort((a, b) => b.count - a.count);
}

/** It ignores the filter's period, which is chosen on it. Undefined if no message has a time. */
export function chartOf(index: QueueIndex, given: IndexFilter): TimeChart | undefined {
  const filter = { ...given, period: { since: undefined, until: undefined } };
  const timed = tally(index, filter).filter(({ oldestMs }) => oldestMs < Infinity);
  if (timed.length === 0) return undefined;
  const firstMs = timed.reduce((least, { oldestMs }) => Math.min(least, oldestMs), Infinity);
  const lastMs = timed.reduce((most, { newestMs }) => Math.max(most, newestMs), -Infinity);
  const leastStepMs = (lastMs - firstMs) / (MAX_BUCKETS - 2);
  const stepMs = STEPS.find((step) => step >= leastStepMs) ?? DAY * Math.ceil(leastStepMs / DAY);
  const startMs = Math.floor(firstMs / stepMs) * stepMs;
  const bucketOf = (atMs: number) => Math.floor((atMs - startMs) / stepMs);
  const series = timed.slice(0, CHARTED_CAUSES + 1).map(({ cause }, rank) => ({
    cause: rank < CHARTED_CAUSES ? cause : undefined,
    counts: Array<number>(bucketOf(lastMs) + 1).fill(0),
  }));
  const countsOf = new Map(series.map(({ cause, counts }) => [cause, counts]));
  each(index, filter, (_, { cause }, atMs) => {
    const counts = countsOf.get(cause) ?? countsOf.get(undefined);
    if (counts && !Number.isNaN(atMs)) counts[bucketOf(atMs)] = (counts[bucketOf(atMs)] ?? 0) + 1;
  });
  return { startMs, stepMs, series };
}
