import { journalsFor } from '../../estate/config-journals.js';
import { settingsFor } from '../../estate/config-settings.js';
import { configField } from '../../estate/config-file.js';
import { type HistoryEntry, type Stay, timeOfEntry } from '../../journal/history-rows.js';
import { type Story, latestOf } from '../../journal/history-stories.js';
import type { History } from '../../journal/history.js';
import { refused } from '../../ops/errors.js';
import { type JournalPlace, inTimeOrder, withHistories } from '../../ops/query/histories.js';
import { historyRequest } from '../../ops/query/history.js';
import { periodText, searchedLines } from '../../report/history/coverage.js';
import { historyCsv } from '../../report/history/csv.js';
import { entryJson, entryLine, factsText } from '../../report/history/history.js';
import { storyLines } from '../../report/history/story.js';
import { HistoryTotals } from '../../report/history/totals.js';
import { count, printable } from '../../report/text/text.js';
import { type CliCall, defineCommand } from '../command.js';
import { csv, json } from '../flags/shared.js';
import { tuneV8 } from '../v8.js';
import { explainFailure } from '../hints/failure.js';
import { idsOf, restoreCommand } from '../hints/follow-up.js';
import { Exit, report } from '../terminal/exit.js';

const timeOf = (one: HistoryEntry | Story) => ('stays' in one ? one.stays[0].stay.firstSeenAt : timeOfEntry(one));

export default defineCommand({
  request: historyRequest.safeExtend({ json, csv, ...configField }),
  coversAll: ['qmgr', 'queue'],
  examples: [
    ['dlqh history --msgid 414D5120514D41…', "Tell one message's story"],
    ['dlqh history --outcome discarded --since 2d', 'List recent discards'],
    ['dlqh history --owner orders --dead-since 7d --latest --csv', "Last week's messages, for a team's spreadsheet"],
  ],
  async run(request, call) {
    const { out, err, settings } = call;
    const { limit = Infinity } = request;
    tuneV8();
    const places = await journalsFor(settings.config, request.qmgr, { flags: call.given, env: call.env });
    return withHistories(request, places, call.context, async ({ journals, failures }) => {
      for (const { file, search, place } of journals) {
        const period = (search.since ?? search.until) === undefined ? '' : `, ${periodText(search)}`;
        const where = `In the journal ${file}${place.sandbox ? `, for the sandbox ${place.sandbox}` : ''}${period}`;
        err.line(err.palette.dim(printable(where)));
      }
      const { latest = false } = request;
      const tellsStories =
        !(request.json || request.csv || latest) && (request.msgid ?? request.correlid) !== undefined;
      const totals = new HistoryTotals();
      function* found<T extends HistoryEntry | Story>(read: (history: History) => Iterator<T>) {
        for (const pair of inTimeOrder(journals, ({ history }) => read(history), timeOf)) {
          if (totals.count === limit) return err.line(`Stopped after the oldest ${count(limit)}. There are more.`);
          const one: HistoryEntry | Story = pair[0];
          totals.add('stays' in one ? latestOf(one) : one);
          yield pair;
        }
      }
      const entries = () => found((history) => (latest ? history.latest() : history.entries(limit + 1)));
      function* records() {
        for (const [entry] of entries()) yield entry;
      }
      function* texts() {
        for (const [entry, { file }] of entries()) {
          yield request.json
            ? entryJson(entry, file)
            : entryLine(entry, out.palette, out.columns) + factsText(entry, latest);
        }
        if (!request.json && totals.count > 0) yield out.palette.bold(totals.line(latest ? 'message' : 'record'));
      }
      function* stories() {
        for (const [story, journal] of found((history) => history.stories())) {
          if (totals.count > 1) yield '';
          yield* storyLines(story, { palette: out.palette, restoreCommand: restorer(journal, call) });
        }
        if (totals.count > 1) yield* ['', out.palette.bold(totals.line('message'))];
      }
      if (request.csv) await out.pour(historyCsv(records(), call.context));
      else await out.print(tellsStories ? stories() : texts());
      for (const failure of failures) report(explainFailure(failure), call);
      if (failures.length > 0) return Exit.failed;
      if (totals.count > 0) return Exit.done;
      const searched = journals.flatMap(({ search, coverage, file }) => searchedLines(search, coverage(), file));
      const advice = searched.filter((line, at) => searched.lastIndexOf(line) === at);
      const where =
        journals.length > 1 ? `these ${journals.length} journals` : `the journal ${journals[0]?.file ?? ''}`;
      throw refused('nothing-matches', `Nothing in ${where} matches.`, ...advice);
    });
  },
});

/** `restore` reads one journal, so the command names this one unless it would choose it anyway. */
const restorer =
  ({ file, place }: { readonly file: string; readonly place: JournalPlace }, { given, settings, env }: CliCall) =>
  (stay: Stay, force: boolean) => {
    const flags = { ...given, sandbox: place.sandbox };
    const usual = settingsFor(settings.config, { qmgr: stay.queueManager, queue: stay.queue }, { flags, env }).settings;
    const journal = usual['journal'] === place.journal ? {} : { journal: file };
    return restoreCommand(stay, idsOf(stay.ref), { ...flags, ...journal }) + (force ? ' --force' : '');
  };
