import { statSync } from 'node:fs';
import type * as z from 'zod';
import { JournalError } from '../../journal/errors.js';
import type { QueueTest } from '../../journal/history.js';
import type { Context } from '../context.js';
import { journalFile } from '../recording.js';
import { type OpenHistory, type historyRequest, openHistory } from './history.js';

/** A journal, and whose records to read in it. With neither, it is the user's own. */
export interface JournalPlace {
  readonly journal: string | undefined;
  readonly sandbox: string | undefined;
  /** Without it, every queue is shown. */
  readonly shows?: QueueTest | undefined;
}

export interface OpenHistories<Place> {
  /** At least one. */
  readonly journals: readonly (OpenHistory & { readonly place: Place })[];
  /** Why each of the others that exists could not be read. */
  readonly failures: readonly JournalError[];
}

/** One search of several journals. One that is not there yet is only a notice, unless none is. */
export async function withHistories<Place extends JournalPlace, T>(
  request: z.output<typeof historyRequest>,
  places: readonly Place[],
  context: Context,
  work: (histories: OpenHistories<Place>) => Promise<T>,
): Promise<T> {
  const journals: (OpenHistory & { place: Place })[] = [];
  const failed: { error: JournalError; isAbsent: boolean; isNamed: boolean }[] = [];
  try {
    for (const place of places) {
      try {
        journals.push({ ...(await openHistory({ ...request, ...place }, context)), place });
      } catch (error) {
        if (!(error instanceof JournalError)) throw error;
        const file = await journalFile(place.journal, place.sandbox);
        failed.push({ error, isAbsent: isAbsent(file), isNamed: place.journal !== undefined });
      }
    }
    const failures = failed.filter((one) => !one.isAbsent).map(({ error }) => error);
    const fatal = journals.length === 0 ? (failures[0] ?? failed[0]?.error) : undefined;
    for (const { error, isAbsent, isNamed } of failed) {
      if (isAbsent && isNamed && error !== fatal) context.notify?.({ code: 'no-journal', text: error.message });
    }
    if (fatal) throw fatal;
    return await work({ journals, failures });
  } finally {
    for (const { close } of journals) close();
  }
}

/** A journal in a folder that this user may not enter can still be there. */
export function isAbsent(file: string): boolean {
  try {
    return !statSync(file, { throwIfNoEntry: false });
  } catch {
    return false;
  }
}

/** Merges what each journal gives, oldest first. It holds one item of each. */
export function* inTimeOrder<Journal, Item>(
  journals: readonly Journal[],
  read: (journal: Journal) => Iterator<Item, unknown>,
  timeOf: (item: Item) => number,
): Generator<readonly [Item, Journal]> {
  const heads = journals.map((journal) => {
    const items = read(journal);
    return { journal, items, next: items.next() };
  });
  const timeAt = ({ next }: (typeof heads)[number]) => (next.done ? Infinity : timeOf(next.value));
  while (true) {
    const first = heads.reduce((best, head) => (timeAt(head) < timeAt(best) ? head : best));
    if (first.next.done) return;
    yield [first.next.value, first.journal];
    first.next = first.items.next();
  }
}
