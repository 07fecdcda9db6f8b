import { JournalError } from '../../journal/errors.js';
import { findStays } from '../../journal/find.js';
import { journalFile, readJournal, sandboxKey } from '../recording.js';
import { type JournalPlace, isAbsent } from './histories.js';
import { type SeenStay, departureOf } from './stays.js';
import type { Sought } from './sought.js';

export interface JournalFindings {
  readonly seen: SeenStay[];
  /** How many journals were searched. */
  read: number;
  readonly unread: JournalError[];
  /** The files that are not there yet. */
  readonly absent: string[];
}

/** With `queueManagers`, the records of any other real one are left out, and do not count towards the limit. */
export async function findInJournals(
  places: readonly JournalPlace[],
  sought: Sought,
  limit: number,
  queueManagers?: readonly string[],
) {
  const findings: JournalFindings = { seen: [], read: 0, unread: [], absent: [] };
  for (const { journal: named, sandbox, shows } of places) {
    // A user with no home folder has no journal but those that are named.
    const journal = await journalFile(named, sandbox).catch(() => undefined);
    if (journal === undefined) continue;
    const scope = { now: Date.now(), sandbox: sandboxKey(sandbox, journal), shows };
    const names = sandbox === undefined && queueManagers ? [...new Set(queueManagers)] : [undefined];
    try {
      for (const { matches, ...entry } of await readJournal(journal, (store) =>
        names.flatMap((queueManager) => findStays(store, { ...scope, queueManager }, sought, limit)),
      )) {
        const { queueManager, queue, ref, keys, state } = entry.stay;
        const match = matches ? (sought.keyMatch(keys) ?? ({ by: 'id' } as const)) : undefined;
        const record = { ...entry, journal };
        const one = { queueManager, queue, sandbox: sandbox ?? '', ref, keys, match, isOnQueue: false, record };
        // After a load that failed, the message is still only in its file.
        if (state !== 'from-file' || departureOf(one)) findings.seen.push(one);
      }
      findings.read++;
    } catch (error) {
      if (!(error instanceof JournalError)) throw error;
      if (isAbsent(journal)) findings.absent.push(journal);
      else findings.unread.push(error);
    }
  }
  return findings;
}
