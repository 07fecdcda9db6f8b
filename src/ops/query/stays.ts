import { FINGERPRINT_LENGTH, type MessageRef, STAMP_RESOLUTION_MS, carriesHeader } from '../../engine/index.js';
import type { Keys } from '../../inspect/keys/extract.js';
import type { HistoryEntry, PastAttempt } from '../../journal/history-rows.js';
import { ID_LENGTH } from '../../message/descriptor.js';
import type { Target } from '../../message/names.js';
import type { Match } from './sought.js';

/** One stay of a message on a queue, as a browse or a journal shows it. */
export interface SeenStay extends Target {
  /** The folder. Blank for a real queue manager. */
  readonly sandbox: string;
  readonly ref: MessageRef;
  readonly keys: Keys;
  readonly match: Match | undefined;
  /** The browse found it. */
  readonly isOnQueue: boolean;
  readonly record?: (HistoryEntry & { readonly journal: string }) | undefined;
}

/** How far back among messages with the same ids an earlier stay is looked for. */
const MAX_LOOK_BACK = 100;

/** What two journals can say of one stay, from the least to the most telling. */
const STATES = ['present', 'missing', 'from-file', 'in-doubt', 'moved', 'discarded'];
const MATCHES = [undefined, 'text', 'id', 'key'];

const STAMP_AT = 2 * ID_LENGTH;
const LENGTH_AT = FINGERPRINT_LENGTH - 4;

/** The attempt that ended the stay, or may have. */
export function departureOf({ isOnQueue, record }: SeenStay): PastAttempt | undefined {
  if (isOnQueue || !record || ['present', 'missing'].includes(record.stay.state)) return undefined;
  return record.attempt?.outcome === 'failed' ? undefined : record.attempt;
}

/**
 * The last stay of each message that matches in any of its stays. MQ gives a message a new token for each stay, and
 * ids need not be unique, so two stays are taken for one message only if the end of one explains the other.
 */
export function lastStays(seen: readonly SeenStay[]): SeenStay[] {
  const families = new Map<string, SeenStay[]>();
  for (const later of onePerStay(seen).sort((a, b) => seenAt(a) - seenAt(b))) {
    const ids = `${later.ref.identity.slice(0, STAMP_AT)}${later.sandbox}`;
    const family = families.get(ids) ?? [];
    const recent = family.slice(-MAX_LOOK_BACK);
    const earlier = recent.find((one) => isLinked(one, later)) ?? recent.findLast((one) => leadsTo(one, later));
    if (earlier) family.splice(family.lastIndexOf(earlier), 1);
    family.push(earlier ? joined(earlier, later) : later);
    families.set(ids, family);
  }
  return [...families.values()].flat().filter(({ match }) => match);
}

function onePerStay(seen: readonly SeenStay[]): SeenStay[] {
  const weightOf = ({ isOnQueue, record }: SeenStay) =>
    isOnQueue ? STATES.length : STATES.indexOf(record?.stay.state ?? '');
  const stays = new Map<string, SeenStay>();
  for (const one of seen) {
    const key = [one.ref.identity, one.queueManager, one.sandbox].join('\0');
    const other = stays.get(key) ?? one;
    const [weak, strong] = weightOf(one) > weightOf(other) ? [other, one] : [one, other];
    stays.set(key, { ...joined(weak, strong), record: strong.record ?? weak.record });
  }
  return [...stays.values()];
}

const seenAt = ({ record }: SeenStay) => record?.stay.firstSeenAt ?? Number.MAX_SAFE_INTEGER;

const joined = (earlier: SeenStay, later: SeenStay): SeenStay => ({
  ...later,
  keys: earlier.keys.size > 0 ? new Map([...earlier.keys, ...later.keys]) : later.keys,
  match: MATCHES.indexOf(earlier.match?.by) > MATCHES.indexOf(later.match?.by) ? earlier.match : later.match,
});

/** A handler took them for one message. */
const isLinked = (earlier: SeenStay, { record, ...later }: SeenStay) =>
  !earlier.isOnQueue &&
  record !== undefined &&
  earlier.record?.journal === record.journal &&
  earlier.record.stay.nextId === record.stay.id &&
  !haveOtherKeys(earlier.keys, later.keys);

function leadsTo(earlier: SeenStay, later: SeenStay): boolean {
  const departure = departureOf(earlier);
  if (earlier.isOnQueue || later.record?.stay.state === 'from-file') return false;
  if (departure?.step.action !== 'REPAIR' && !areAlike(earlier, later)) return false;
  const { destQ, deadLetteredAt = -Infinity } = later.ref;
  const hasHeader = carriesHeader(later.ref);
  // It may never have left, and only have a new token. Or another program moved it.
  if (
    departure?.outcome !== 'moved' &&
    departure?.outcome !== 'discarded' &&
    (!hasHeader || destQ === earlier.ref.destQ)
  )
    return true;
  const target = departure?.step.delivery?.target;
  if (!target || departure.at > seenAt(later)) return false;
  const names = [target, ...(departure.reached ?? [])].map(({ queue }) => queue);
  const wasBoundThere = destQ === undefined || departure.isRemote || names.includes(destQ);
  const failedThere = wasBoundThere && (!hasHeader || deadLetteredAt >= departure.at - STAMP_RESOLUTION_MS);
  return failedThere || names.includes(later.queue);
}

function areAlike(one: SeenStay, other: SeenStay): boolean {
  const parts = (from: number, to: number) => new Set([one, other].map(({ ref }) => ref.identity.slice(from, to)));
  const stamps = parts(STAMP_AT, LENGTH_AT);
  // The fingerprint of a message with no MQDLH has no put time.
  stamps.delete('\0'.repeat(LENGTH_AT - STAMP_AT));
  return stamps.size <= 1 && parts(LENGTH_AT, FINGERPRINT_LENGTH).size === 1 && !haveOtherKeys(one.keys, other.keys);
}

const haveOtherKeys = (one: Keys, other: Keys) =>
  [...one].some(([name, value]) => (other.get(name) ?? value) !== value);
