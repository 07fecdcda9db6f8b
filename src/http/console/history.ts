import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { msgIdOf } from '../../engine/index.js';
import { shortRunId } from '../../journal/attempt-log.js';
import { type RunTotal, entryAt, newestEntries, runTotals } from '../../journal/history-digest.js';
import { type HistoryEntry, type Stay, timeOfEntry } from '../../journal/history-rows.js';
import type { Story } from '../../journal/history-stories.js';
import { inTurns } from '../../ops/browse/source.js';
import { DlqhError } from '../../ops/errors.js';
import { type OpenHistories, inTimeOrder, isAbsent, withHistories } from '../../ops/query/histories.js';
import { historyRequest } from '../../ops/query/history.js';
import { journalFile } from '../../ops/recording.js';
import { parseRequest } from '../../ops/request.js';
import { historyCsv } from '../../report/history/csv.js';
import { actorText, entryLine } from '../../report/history/history.js';
import { eventsOf, whereabouts } from '../../report/history/story.js';
import { causeText } from '../../report/text/names.js';
import { paletteFor } from '../../report/text/text.js';
import type {
  HistoryPage,
  HistoryRow,
  MessageView,
  OutcomeTotals,
  QueueName,
  RunRow,
  StoryView,
} from '../api-types.js';
import { type ConsoleEstate, type ServedJournal, reasonNameOf } from './estate.js';
import { type GivenValues, except } from './backend.js';
import { problemOf } from './problems.js';
import { keyViews } from './rows.js';
import { admit, keysOf } from './selections.js';

const MAX_RUNS = 200;
const MAX_STORIES = 50;
const TOTAL_OF = { moved: 'moved', discarded: 'discarded', failed: 'failed', 'in-doubt': 'inDoubt' } as const;

const FILTER_KEYS = keysOf(historyRequest.shape).filter((key) => !['limit', 'latest'].includes(key));

type ServedHistory = OpenHistories<ServedJournal>['journals'][number];

const iso = (atMs: number) => new Date(atMs).toISOString();

/** The journals of the console's queue managers. It tells of one that has gone down too. */
export class Histories {
  constructor(private readonly estate: ConsoleEstate) {}

  page(filter: GivenValues, offset: number, limit: number): Promise<HistoryPage> {
    return this.#search(filter, (journals, notices) => {
      const totals = journals.flatMap(({ history }) => runTotals(history));
      const rows = journals
        .flatMap(({ history, place }) => newestEntries(history, offset + limit).map((key) => ({ key, history, place })))
        .sort((a, b) => b.key.at - a.key.at)
        .slice(offset, offset + limit)
        .flatMap(({ key, history, place }) => entryAt(history, key).map((entry) => this.#rowOf(entry, place)));
      return { total: totals.reduce((sum, one) => sum + one.records, 0), totals: sumOf(totals), offset, rows, notices };
    });
  }

  runs(filter: GivenValues): Promise<{ runs: RunRow[]; notices: string[] }> {
    return this.#search(filter, (journals, notices) => {
      const byRun = new Map<string, [RunTotal, ...RunTotal[]]>();
      for (const { history, place } of journals) {
        for (const total of runTotals(history)) {
          if (total.runId === null) continue;
          const [run, named] = [shortRunId(total.runId), { ...total, queueManager: place.nameOf(total.queueManager) }];
          byRun.set(run, [named, ...(byRun.get(run) ?? [])]);
        }
      }
      const runs = [...byRun].map(([run, totals]) => runOf(run, totals)).sort((a, b) => b.last.localeCompare(a.last));
      const cut = runs.length > MAX_RUNS ? [`These are the newest ${MAX_RUNS} runs. A filter finds older ones.`] : [];
      return { runs: runs.slice(0, MAX_RUNS), notices: [...notices, ...cut] };
    });
  }

  async stories(filter: GivenValues): Promise<{ stories: StoryView[] }> {
    return { stories: (await this.#stories(filter)).map(({ view }) => view) };
  }

  /** Of messages with its MsgId, the story is that of the one with its CorrelId and its token, if one has that. */
  async withStory({ qmgr }: QueueName, message: Omit<MessageView, 'story'>): Promise<MessageView> {
    const { id, msgId, correlId } = message;
    const problems = [...message.problems];
    const unread = (error: unknown) => (problems.push(problemOf(error).error), []);
    const stories = /[^0]/.test(msgId) ? await this.#stories({ qmgr, msgid: msgId }).catch(unread) : [];
    const having = (isIt: (identity: string) => boolean) =>
      stories.findLast(({ story }) => story.stays.some(({ stay }) => isIt(hexOf(stay))));
    const found = having((hex) => hex.endsWith(id.slice(-32))) ?? having((hex) => hex.startsWith(msgId + correlId));
    return { ...message, problems, story: found?.view ?? null };
  }

  /** It resolves once the journals are open. They stay so until the file has been read, or its reader has gone. */
  csv({ latest = 'false', ...filter }: GivenValues): Promise<ReadableStream> {
    const { context, bodies } = this.estate;
    const read = ({ history }: ServedHistory) => (latest === 'true' ? history.latest() : history.entries());
    function* entries(journals: readonly ServedHistory[]) {
      if (journals.length > 0) for (const [entry] of inTimeOrder(journals, read, timeOfEntry)) yield entry;
    }
    return new Promise((resolve, reject) => {
      const send = async (journals: readonly ServedHistory[], [unread]: readonly string[]) => {
        // A file cannot say that a part of it is missing.
        if (unread !== undefined) throw new DlqhError('failed', 'journal', unread);
        const text = historyCsv(inTurns(entries(journals)), context, { hidesKeys: !bodies });
        const file = Readable.from(text, { objectMode: false });
        resolve(Readable.toWeb(file) as ReadableStream);
        await finished(file);
      };
      this.#search(filter, send).catch(reject);
    });
  }

  #stories(filter: GivenValues) {
    return this.#search(filter, (journals) => {
      const found: { story: Story; view: StoryView }[] = [];
      for (const { history, place } of journals) {
        for (const story of history.stories()) {
          if (found.push({ story, view: storyOf(story, place) }) === MAX_STORIES) return found;
        }
      }
      return found;
    });
  }

  async #search<T>(
    filter: GivenValues,
    work: (journals: readonly ServedHistory[], notices: string[]) => T | Promise<T>,
  ): Promise<T> {
    const { estate } = this;
    admit(filter, FILTER_KEYS, estate);
    const request = parseRequest(historyRequest, except(filter, ['qmgr']));
    const served: ServedJournal[] = [];
    // Before the first change there is no journal, and that is an empty history.
    for (const one of await estate.journals(filter['qmgr'] as string | undefined)) {
      if (!isAbsent(await journalFile(one.journal, one.sandbox))) served.push(one);
    }
    if (served.length === 0) return work([], []);
    return withHistories(request, served, estate.context, async ({ journals, failures }) => {
      const notices = new Set([...failures.map(({ message }) => message), ...journals.flatMap(hiddenNotices)]);
      return work(journals, [...notices]);
    });
  }

  #rowOf(entry: HistoryEntry, { nameOf }: ServedJournal): HistoryRow {
    const { stay, attempt } = entry;
    const { reason = null, destQ = null, identity } = stay.ref;
    const [line, cause] = [entryLine(entry, paletteFor(false)), `${causeText(stay.ref)}: `];
    return {
      ...{ qmgr: nameOf(stay.queueManager), queue: stay.queue, time: iso(timeOfEntry(entry)) },
      ...{ msgId: msgIdOf(identity), reason, reasonName: reasonNameOf(reason), destQ },
      action: attempt?.step.action ?? null,
      outcome: attempt?.outcome ?? null,
      target: attempt?.step.delivery?.target.queue ?? null,
      text: line.slice(line.indexOf(cause) + cause.length).replace(/; run \w+$/, ''),
      run: attempt?.run ? shortRunId(attempt.run.id) : null,
      user: attempt?.run ? actorText(attempt.run) : null,
      note: attempt?.run?.note ?? null,
      keys: this.estate.bodies ? keyViews(stay.keys) : null,
      canRestore: attempt?.outcome === 'discarded' && stay.copyUntil !== undefined,
    };
  }
}

/** Only a queue manager knows its DEADQ and its backout queues, so until it answers they are not served. */
function hiddenNotices({ place, search, coverage }: ServedHistory): string[] {
  return coverage()
    .queues.filter(({ sandbox, queue }) => sandbox === search.sandbox && queue === (search.queue ?? queue))
    .filter(({ queueManager, queue }) => place.isUnknown(queueManager, queue))
    .map(
      ({ queueManager }) =>
        `${place.nameOf(queueManager)} has not answered, so only the queues that are named for it are shown. "dlqh history" has the rest.`,
    );
}

const hexOf = ({ ref }: Stay) => Buffer.from(ref.identity, 'latin1').toString('hex').toUpperCase();

function sumOf(all: readonly RunTotal[]): OutcomeTotals {
  const totals = { moved: 0, discarded: 0, failed: 0, inDoubt: 0 };
  for (const { outcome, records } of all) if (outcome) totals[TOTAL_OF[outcome]] += records;
  return totals;
}

function runOf(run: string, totals: readonly [RunTotal, ...RunTotal[]]): RunRow {
  const [{ host, command, note, sudoUser, mqUser, ...first }] = totals;
  const user = actorText({ user: first.user, sudoUser: sudoUser ?? undefined, mqUser: mqUser ?? undefined });
  const queues = new Map(totals.map(({ queueManager: qmgr, queue }) => [`${qmgr} ${queue}`, { qmgr, queue }]));
  return {
    ...{ run, user, host, command, note, queues: [...queues.values()], ...sumOf(totals) },
    first: iso(Math.min(...totals.map(({ first }) => first))),
    last: iso(Math.max(...totals.map(({ last }) => last))),
    restorable: totals.reduce((sum, { restorable }) => sum + restorable, 0),
  };
}

function storyOf(story: Story, { nameOf }: ServedJournal): StoryView {
  const last = story.stays.at(-1) ?? story.stays[0];
  const qmgr = nameOf(last.stay.queueManager);
  // A later record may be on a queue that is not served.
  const { text, restore } = whereabouts(last, false);
  return {
    ...{ qmgr, queue: last.stay.queue, msgId: msgIdOf(last.stay.ref.identity), canRestore: restore === 'plain' },
    events: eventsOf(story).map(([at, event, run]) => ({
      ...{ time: iso(at), text: event, run: run ? shortRunId(run.id) : null },
      ...{ user: run ? actorText(run) : null, note: run?.note ?? null },
    })),
    // Its last sentence leads up to a command, for which the page has a button.
    now: restore ? text.slice(0, text.lastIndexOf('. ') + 1) : text,
  };
}
