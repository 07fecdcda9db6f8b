import { type Query, queueHref, storyHref } from '../address.js';
import { useConsole } from '../context.js';
import { count, shortId, time, visible } from '../format.js';
import { useAnswer, useTitle } from '../hooks.js';
import { Pager, pageOf } from '../parts/navigation.js';
import { Answered, Empty, Notes } from '../parts/states.js';
import { Fate, Head } from '../parts/values.js';

export function Find({ value, query }: { value: string; query: Query }) {
  useTitle('Find');
  const { changes } = useConsole();
  const asked = useAnswer('POST /api/find', { value }, { version: changes });
  return (
    <div class="page">
      <div class="row heading">
        <h1>Find “{value}”</h1>
        <span class="muted push">{asked.answer && count(asked.answer.found.length)}</span>
        <button onClick={asked.retry}>Look again</button>
      </div>
      <Answered asked={asked} doing="Looking on every queue, and in the journals">
        {({ found, isCut, problems }) => (
          <>
            <Notes tone="warning" lines={problems.length > 0 ? ['Some places could not be read:', ...problems] : []} />
            <Notes lines={isCut ? ['There are more than these. Search for something more exact.'] : []} />
            <div class="card">
              {found.length === 0 ? (
                <Empty title={problems.length > 0 ? 'Not found in the places that could be read' : 'Not found'}>
                  Check the spelling, or try its MsgId or CorrelId. A message that has left its queue is found only by
                  an id or a whole business key.
                </Empty>
              ) : (
                <table>
                  <Head names={['Message', 'State', 'Queue', 'Went to', 'Time (UTC)', 'By', 'Key']} />
                  <tbody>
                    {pageOf(found, query).map((one) => (
                      <tr>
                        <td class="mono">
                          <a href={one.state === 'present' ? queueHref(one, { message: one.msgId }) : storyHref(one)}>
                            {shortId(one.msgId)}
                          </a>
                        </td>
                        <td>
                          <Fate of={one.state} />
                        </td>
                        <td>
                          {one.queue} <span class="muted">on {one.qmgr}</span>
                        </td>
                        <td>{visible(one.target)}</td>
                        <td class="time">{time(one.time)}</td>
                        <td>{visible(one.user)}</td>
                        <td>{one.key}</td>
                      </tr>
                    ))}
                  </tbody>
                </table>
              )}
              <Pager total={found.length} query={query} />
            </div>
          </>
        )}
      </Answered>
    </div>
  );
}
