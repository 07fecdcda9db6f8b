import type { StatusRecord } from '../../http/api-types.js';
import { type Query, go, queueHref } from '../address.js';
import { useConsole } from '../context.js';
import { count, kindOf, number, reasonOf, visible } from '../format.js';
import { useTitle } from '../hooks.js';
import { ChoiceFilter, setFilter } from '../parts/filters.js';
import { Pager, pageOf } from '../parts/navigation.js';
import { Empty, Failed, Loading, Trouble } from '../parts/states.js';
import { Age, Bar, Head } from '../parts/values.js';
import { useStatuses } from './statuses.js';

type QueueRecord = StatusRecord & { queue: string };

const fullness = ({ depth, maxDepth }: StatusRecord) => (depth && maxDepth ? depth / maxDepth : 0);

const isInTrouble = ({ depth, error }: StatusRecord) => Boolean(depth) || error !== null;

const tenths = (record: StatusRecord) => Math.floor(10 * Math.min(1, fullness(record)));

/** Merges the queue managers' answers in the order of `dlqh status`. */
const worstFirst = (a: StatusRecord, b: StatusRecord) =>
  Number(isInTrouble(b)) - Number(isInTrouble(a)) ||
  tenths(b) - tenths(a) ||
  (b.depth ?? 0) - (a.depth ?? 0) ||
  (a.oldest ?? 'never').localeCompare(b.oldest ?? 'never') ||
  a.qmgr.localeCompare(b.qmgr);

export function Estate({ query }: { query: Query }) {
  useTitle('Estate');
  const { session } = useConsole();
  const { statuses, waiting, refresh } = useStatuses();
  const answers = [...statuses.values()];
  const records = answers.flatMap((answer) => answer.records).sort(worstFirst);
  const queues = records.filter((record): record is QueueRecord => record.queue !== null);
  const down = records.filter(({ queue }) => queue === null);
  const failures = new Map(answers.flatMap(({ failure }) => (failure ? [[failure.message, failure]] : [])));
  const troubled = queues.filter(isInTrouble);
  const listed = (query.empty ? queues : troubled).filter(({ owner }) => !query.owner || owner === query.owner);
  const [oldest] = queues.flatMap((record) => record.oldest ?? []).sort();
  const [askedAt] = answers.map(({ at }) => at).sort();
  const answering = answers.filter(({ failure }) => !failure).length - down.length;

  return (
    <div class="page">
      <div class="row heading">
        <h1>Estate</h1>
        <span class="muted push" role="status">
          {waiting.length > 0
            ? `Asking ${waiting.length > 3 ? count(waiting.length, 'queue manager') : waiting.join(', ')}…`
            : askedAt && (
                <>
                  Asked <Age of={askedAt} ago />
                </>
              )}
        </span>
        <button onClick={refresh}>Refresh</button>
      </div>
      <dl class="totals card">
        <div>
          <dt>Dead messages</dt>
          <dd>{number(queues.reduce((sum, { depth }) => sum + (depth ?? 0), 0))}</dd>
        </div>
        <div>
          <dt>Queues in trouble</dt>
          <dd>
            {number(troubled.length)} <small>of {number(queues.length)}</small>
          </dd>
        </div>
        <div>
          <dt>Oldest message</dt>
          <dd>{oldest ? <Age of={oldest} /> : 'None'}</dd>
        </div>
        <div>
          <dt>Queue managers that answer</dt>
          <dd>
            {answering} <small>of {session.queueManagers.length}</small>
          </dd>
        </div>
      </dl>
      {[...failures.values()].map((failure) => (
        <Failed failure={failure} retry={refresh} />
      ))}
      {down.map(({ qmgr, error, advice }) => (
        <Trouble
          key={qmgr}
          problem={{ code: 'down', error: `${qmgr} cannot be reached`, advice: [error ?? '', ...advice] }}
          retry={refresh}
        />
      ))}
      <section class="card" aria-label="Queues">
        <div class="row card-head">
          <h2>Queues, the worst first</h2>
          <label class="check push">
            <input
              type="checkbox"
              checked={Boolean(query.empty)}
              onChange={() => setFilter({ empty: query.empty ? undefined : 'yes' })}
            />
            Show empty queues
          </label>
          <ChoiceFilter query={query} name="owner" label="Owner" choices={session.owners} />
        </div>
        {listed.length > 0 ? (
          <table class="roomy">
            <Head names={['Queue', 'Queue manager', '#Depth', 'Full', '#Oldest', 'Top cause', 'Owner']} />
            <tbody>
              {pageOf(listed, query).map((record) => (
                <QueueRow key={`${record.qmgr} ${record.queue}`} record={record} />
              ))}
            </tbody>
          </table>
        ) : waiting.length > 0 ? (
          <Loading doing="Asking the queue managers" />
        ) : query.owner ? (
          <Empty title={`No queue's top cause belongs to ${query.owner}`}>Choose another owner.</Empty>
        ) : answering === 0 ? (
          <Empty title="No queue manager answers">Put right what is shown above, and then refresh.</Empty>
        ) : (
          <Empty title="No dead messages">
            Every queue that could be read is empty. Refresh to look again, or search above for a message that has left.
          </Empty>
        )}
        <Pager total={listed.length} query={query} />
      </section>
    </div>
  );
}

function QueueRow({ record }: { record: QueueRecord }) {
  const { qmgr, queue, kind, origins, depth, maxDepth, oldest, topReason, topReasonName, topDestQ, error } = record;
  const share = fullness(record);
  return (
    <tr class="opens" onClick={({ target }) => !(target instanceof HTMLAnchorElement) && go(queueHref(record))}>
      <td>
        <a class="name" href={queueHref(record)}>
          {queue}
        </a>
        <small>
          {kindOf(kind)}
          {origins.length > 0 && ` of ${origins.length > 2 ? count(origins.length, 'queue') : origins.join(' and ')}`}
        </small>
      </td>
      <td>{qmgr}</td>
      <td class="figure name">{depth !== null && number(depth)}</td>
      <td class="fullness" title={maxDepth ? `It holds at most ${count(maxDepth)}` : undefined}>
        {maxDepth !== null && (
          <div class="row">
            <Bar share={share} colour={share >= 0.8 ? 'var(--danger)' : undefined} />
            <span class="muted">{share > 0 && share < 0.01 ? '<1' : Math.floor(100 * share)}%</span>
          </div>
        )}
      </td>
      <td class="figure">{oldest && <Age of={oldest} />}</td>
      <td>
        {error !== null ? (
          <>
            <span class="danger-text">{error}</span>
            <small>{record.advice.join(' ')}</small>
          </>
        ) : (
          Boolean(depth) && (
            <>
              {reasonOf({ reason: topReason, reasonName: topReasonName })}
              <small>
                {[topDestQ && `to ${visible(topDestQ)}`, record.sampled && 'from a sample'].filter(Boolean).join(' · ')}
              </small>
            </>
          )
        )}
      </td>
      <td>{record.owner}</td>
    </tr>
  );
}
