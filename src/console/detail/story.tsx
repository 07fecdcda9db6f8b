import type { ListRow, StoryView } from '../../http/api-types.js';
import { href, queueHref } from '../address.js';
import { useConsole } from '../context.js';
import { capital, reasonOf, shortId, time, visible } from '../format.js';
import { useAnswer, useTitle } from '../hooks.js';
import { Copy } from '../parts/copy.js';
import { Answered, Empty } from '../parts/states.js';

/** `arrival` is the message itself, if it is on its queue. With no story in the journal, its header tells the beginning. */
export function Story({ story, arrival }: { story: StoryView | null; arrival?: ListRow }) {
  const events =
    story?.events ??
    (arrival?.time
      ? [{ time: arrival.time, text: `Dead-lettered: ${reasonOf(arrival)}`, run: null, user: null, note: null }]
      : []);
  return (
    <ol class="timeline">
      {events.map((event) => (
        <li>
          <small>
            {time(event.time)} UTC{event.user && ` · ${visible(event.user)}`}
            {event.run && (
              <>
                {' · '}
                <a href={href(['history'], { tab: 'Records', run: event.run })}>its run</a>
              </>
            )}
          </small>
          {capital(visible(event.text))}
          {event.note && <q>{visible(event.note)}</q>}
        </li>
      ))}
      <li class="now">
        <small>Now</small>
        {story ? capital(visible(story.now)) : 'On this queue. The journal has no record of it.'}
      </li>
    </ol>
  );
}

export function Stories({ qmgr, msgid }: { qmgr: string; msgid: string }) {
  const { changes, propose } = useConsole();
  const asked = useAnswer('GET /api/history/stories', { qmgr, msgid }, { version: changes });
  const restore = ({ queue }: StoryView) =>
    propose({ action: 'restore', queues: [{ qmgr, queue }], selection: { msgid }, subject: 'this message' });
  return (
    <Answered asked={asked} doing="Reading the journal">
      {({ stories }) =>
        stories.length === 0 ? (
          <Empty title="The journal has no record of this message">
            <a href={href(['find'], { value: msgid })}>Look for it on every queue</a>
          </Empty>
        ) : (
          stories.map((story) => (
            <>
              <div class="row">
                <h2>
                  On <a href={queueHref(story)}>{story.queue}</a> <span class="muted">of {story.qmgr}</span>
                </h2>
                {story.canRestore && (
                  <button class="push" onClick={() => restore(story)}>
                    Restore…
                  </button>
                )}
              </div>
              <Story story={story} />
            </>
          ))
        )
      }
    </Answered>
  );
}

export function StoryPage({ qmgr, msgid }: { qmgr: string; msgid: string }) {
  useTitle('Story');
  return (
    <div class="page narrow">
      <div class="row heading">
        <h1>The story of {shortId(msgid)}</h1>
        <Copy what="the MsgId" text={msgid} />
      </div>
      <div class="card panel">
        <Stories qmgr={qmgr} msgid={msgid} />
      </div>
    </div>
  );
}
