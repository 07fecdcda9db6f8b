import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { Filter, QueueName, QueueView } from '../../http/api-types.js';
import { type Query, go, hrefWith, pick } from '../address.js';
import { ask } from '../api.js';
import { ActionButtons, type QueueAction } from '../change/actions.js';
import { useConsole } from '../context.js';
import { count, number, shortId } from '../format.js';
import { useAnswer, useShortcuts, useTask, useTitle } from '../hooks.js';
import { Message } from '../detail/message.js';
import { ChoiceFilter, ClearFilters, FilterChip, TextFilter } from '../parts/filters.js';
import { Empty, Failed, Loading, Notes, Trouble } from '../parts/states.js';
import { Age } from '../parts/values.js';
import { Causes } from './causes.js';
import { TimeChart } from './chart.js';
import { CauseColours } from './palette.js';
import { QueueHeading } from './heading.js';
import { MessageList } from './list.js';

const SELECTORS = ['owner', 'grep', 'where', 'dead-since', 'dead-until', 'groupid'] as const;
const FILTERS = ['cause', ...SELECTORS];

const isWorking = ({ state }: QueueView) => state === 'browsing' || state === 'searching';

const focus = (selector: string) => document.querySelector<HTMLElement>(selector)?.focus();

export function Queue({ name, query }: { name: QueueName; query: Query }) {
  useTitle(name.queue);
  const { session, changes } = useConsole();
  const filter: Filter = { ...pick(query, ['cause']), selection: pick(query, [...SELECTORS, 'origin']) };
  const asked = useAnswer('POST /api/queue', { ...name, ...filter }, { isGoing: isWorking, version: changes });
  const view = asked.failure ? undefined : asked.answer;
  const palette = useMemo(() => new CauseColours(), []);
  palette.cover(view?.chart?.series.flatMap(({ cause }) => cause ?? []) ?? []);

  const refreshing = useTask();
  const refresh = () => refreshing.start(() => ask('POST /api/queue', { ...name, refresh: true }).then(asked.retry));
  const closeMessage = () => {
    go(hrefWith({ message: undefined, tab: undefined }));
    focus('.list');
  };
  useShortcuts({ f: () => focus('.filters input'), l: () => focus('.list'), Escape: closeMessage });
  const origins = asked.answer?.origins ?? [];

  return (
    <div class="page fills">
      <QueueHeading name={name} current="Messages">
        {view && <Freshness view={view} />}
        <button onClick={refresh}>Refresh</button>
      </QueueHeading>
      <div class="row filters" role="group" aria-label="Filters">
        {session.bodies && <TextFilter query={query} name="grep" label="Text" hint="in a body or property" />}
        <TextFilter query={query} name="where" label="Where" hint="DESTQ(PAY.*) PERSIST(1)" />
        <TextFilter query={query} name="dead-since" label="From" hint="2h, or a date" />
        <TextFilter query={query} name="dead-until" label="Until" hint="now" />
        <ChoiceFilter query={query} name="owner" label="Owner" choices={session.owners} />
        {origins.length > 1 && (
          <ChoiceFilter query={query} name="origin" label="Origin" choices={origins} none="Not chosen" />
        )}
        <FilterChip query={query} name="groupid" label={`Group ${shortId(query.groupid ?? '')}`} />
        <ClearFilters query={query} names={FILTERS} />
      </div>
      <Failed failure={asked.failure ?? refreshing.failure} retry={refresh} />
      {view?.problem && <Trouble problem={view.problem} retry={refresh} />}
      <Notes lines={view?.notices ?? []} />
      <div class="split">
        <div class="queue">
          {view ? (
            <>
              {(view.causes.length > 0 || view.chart) && (
                <div class="overview">
                  <Causes view={view} chosen={query.cause} palette={palette} />
                  <TimeChart chart={view.chart} query={query} palette={palette} />
                </div>
              )}
              <Messages view={view} filter={filter} query={query} palette={palette} />
            </>
          ) : (
            !asked.failure && <Loading doing="Opening the queue" />
          )}
        </div>
        {query.message && (
          <Message key={query.message} name={name} id={query.message} query={query} onClose={closeMessage} />
        )}
      </div>
    </div>
  );
}

function Freshness({ view: { state, browsed, depth, browsedAt } }: { view: QueueView }) {
  if (state === 'searching') return <Loading doing="Searching" />;
  if (state === 'browsing')
    return <Loading doing={`Browsing: ${number(browsed)}${depth ? ` of ${number(depth)}` : ''}`} />;
  return (
    <span class="muted" role="status">
      {state === 'failed' && 'Only '}
      {count(browsed)}, browsed <Age of={browsedAt} ago />
    </span>
  );
}

function Messages({
  view,
  filter,
  query,
  palette,
}: {
  view: QueueView;
  filter: Filter;
  query: Query;
  palette: CauseColours;
}) {
  const { changes, propose } = useConsole();
  const name = { qmgr: view.qmgr, queue: view.queue };
  const filterKey = JSON.stringify(filter);
  const [marked, setMarked] = useState<ReadonlySet<string>>(new Set());
  // A mark that can no longer be seen must not be acted on.
  useLayoutEffect(() => setMarked(new Set()), [filterKey, changes]);

  const isFiltered = FILTERS.some((key) => query[key]);
  const act = (action: QueueAction, rows = [...marked]) => {
    const common = { action, queues: [name] };
    if (rows.length > 0) {
      const subject = marked.size > 0 ? count(rows.length, 'marked message') : 'this message';
      propose({ ...common, rows, selection: pick(query, ['origin']), subject });
    } else if (isFiltered) propose({ ...common, ...filter, subject: 'everything that matches' });
    else propose({ ...common, selection: { ...filter.selection, all: true }, subject: 'everything on the queue' });
  };
  const remedy = view.causes.find(({ id }) => id === filter.cause)?.remedy;

  return (
    <section class="card messages" aria-label="Messages">
      <div class="row card-head">
        <h2 aria-live="polite">
          {isFiltered ? `${number(view.matching)} of ${count(view.browsed)}` : count(view.matching)}
        </h2>
        {view.undecided > 0 && <span class="badge warning">{number(view.undecided)} more could not be decided</span>}
        {marked.size > 0 && (
          <button class="chip" title="Clear the marks" onClick={() => setMarked(new Set())}>
            {number(marked.size)} marked <span aria-hidden="true">×</span>
          </button>
        )}
        {view.matching > 0 && (
          <ActionButtons
            scope={marked.size > 0 ? 'Marked' : isFiltered ? 'All that match' : 'All'}
            remedy={remedy}
            onAct={act}
          />
        )}
      </div>
      {view.matching > 0 ? (
        <MessageList
          key={filterKey}
          view={view}
          filter={filter}
          palette={palette}
          opened={query.message}
          marked={marked}
          onMark={setMarked}
          onAct={act}
        />
      ) : isWorking(view) ? (
        <Loading doing="Looking for messages" />
      ) : view.state === 'failed' ? (
        <Empty title="The queue could not be read">Put right what is shown above, and then try again.</Empty>
      ) : view.browsed > 0 ? (
        <Empty title="No message matches">
          <ClearFilters query={query} names={FILTERS} /> to see all {count(view.browsed)}.
        </Empty>
      ) : (
        <Empty title="This queue is empty">
          Refresh to look again, or <a href="#/">go back to the estate</a>.
        </Empty>
      )}
    </section>
  );
}
