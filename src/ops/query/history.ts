import type * as z from 'zod';
import { type JournalCoverage, History, type Search, coverageOf } from '../../journal/history.js';
import { openStoreToRead } from '../../journal/store.js';
import { bytesOfId, idFinder } from '../../message/id.js';
import { copyFields } from '../change/kept-copies.js';
import type { Context } from '../context.js';
import { journalField, journalFile, sandboxKey } from '../recording.js';
import { asTyped, notEmpty, objectName, oneOf, optional, requestOf, toggle, wholeNumber } from '../request.js';
import { type SelectionRequest, checkSelection, destinationTest, selectionFields } from '../selection.js';
import { type Period, readPeriod } from './period.js';

const { msgid, msgids, correlid, reason, destq, owner, key } = selectionFields;

export const historyRequest = requestOf({
  qmgr: optional('Only this queue manager. Otherwise all, whatever DLQH_QMGR says', (text) =>
    text.trim() ? objectName(text) : undefined,
  ),
  queue: optional('Only this dead-letter queue. Otherwise all', objectName),
  sandbox: optional('Search the records of the sandbox in this folder, not the real ones', notEmpty),
  ...{ msgid, msgids, correlid, reason, destq, owner, key },
  'dead-since': selectionFields['dead-since'],
  'dead-until': selectionFields['dead-until'],
  since: optional('A time ago (2h), or an ISO date or time: in UTC, unless it has an offset', asTyped),
  until: optional('Likewise. A date includes the whole of that day', asTyped),
  outcome: oneOf('moved, discarded, failed or in-doubt', ['moved', 'discarded', 'failed', 'in-doubt']),
  note: optional("Words in the run's note, in any case, such as a ticket", notEmpty),
  run: copyFields.run.meta({ description: 'What one run did, by its id' }),
  latest: toggle('One row for each message, with what happened to it last'),
  limit: optional('Stop after this many records or stories', wholeNumber(1)),
  ...journalField,
});

export interface OpenHistory {
  readonly file: string;
  readonly search: Search & Period;
  readonly history: History;
  /** What the journal could have told of. */
  readonly coverage: () => JournalCoverage;
  readonly close: () => void;
}

export async function withHistory<T>(
  request: z.output<typeof historyRequest>,
  work: (history: OpenHistory) => Promise<T>,
  context: Context = {},
): Promise<T> {
  const open = await openHistory(request, context);
  return work(open).finally(open.close);
}

/** Starts a search of a journal. It needs no queue manager, and works beside running handlers. */
export async function openHistory(
  request: z.output<typeof historyRequest> & Pick<Search, 'shows'>,
  context: Context,
): Promise<OpenHistory> {
  checkSelection(request, context);
  const [file, now] = [await journalFile(request.journal, request.sandbox), Date.now()];
  const search = {
    now,
    sandbox: sandboxKey(request.sandbox, file),
    queueManager: request.qmgr,
    queue: request.queue,
    shows: request.shows,
    msgId: bytesOfId(request.msgid),
    correlId: bytesOfId(request.correlid),
    ids: idsTest(request),
    reasons: request.reason,
    destQ: destinationTest(request, context),
    key: request.key,
    deadSince: request['dead-since'],
    deadUntil: request['dead-until'],
    note: request.note === undefined ? undefined : wordsTest(request.note),
    run: request.run,
    outcome: request.outcome,
    ...readPeriod(request, now),
  };
  const store = openStoreToRead(file);
  const [coverage, close] = [() => coverageOf(store, now), () => store.close()];
  return { file, search, history: new History(store, search), coverage, close };
}

function idsTest({ msgid, msgids, correlid }: SelectionRequest): Search['ids'] {
  if ((msgid ?? msgids ?? correlid) === undefined) return undefined;
  const find = msgids && idFinder(msgids);
  return (msgId, correlId) =>
    msgId.endsWith(msgid ?? '') && correlId.endsWith(correlid ?? '') && find?.(msgId).length !== 0;
}

/** Whole words, so that INC-7 is not found in INC-70. */
function wordsTest(words: string): (text: string) => boolean {
  const spaced = (text: string) => ` ${text.toUpperCase().replace(/[^\p{L}\p{N}\s]/gu, ' $& ')} `.replace(/\s+/g, ' ');
  const wanted = spaced(words);
  return (text) => spaced(text).includes(wanted);
}
