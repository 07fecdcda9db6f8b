import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Session } from '../http/api-types.js';
import { type ViewAddress, currentAddress } from './address.js';
import { ChangeDialog } from './change/dialog.js';
import { ConsoleContext, type ProposedChange } from './context.js';
import { Estate } from './overview/estate.js';
import { Find } from './overview/find.js';
import { History } from './history/history.js';
import { useAnswer, useWindowEvent } from './hooks.js';
import { StoryPage } from './detail/story.js';
import { Answered, Empty } from './parts/states.js';
import { Queue } from './queue/queue.js';
import { TopBar } from './top-bar.js';
import { Workbench } from './workbench/workbench.js';

export function App() {
  const asked = useAnswer('GET /api/session', undefined);
  if (asked.answer) return <Console session={asked.answer} />;
  return (
    <main class="page narrow">
      <h1>dlqh console</h1>
      <Answered asked={asked} doing="Starting">
        {() => null}
      </Answered>
    </main>
  );
}

function Console({ session }: { session: Session }) {
  const [address, setAddress] = useState(currentAddress);
  const [changes, setChanges] = useState(0);
  // A string is the id of a plan that was running when the page was loaded again.
  const [change, setChange] = useState<ProposedChange | string | undefined>(address.query.plan);
  useWindowEvent('hashchange', () => setAddress(currentAddress()));

  const main = useRef<HTMLElement>(null);
  const view = address.path.join('/');
  useLayoutEffect(() => {
    // The link that led here is gone, and the keyboard would start again from the top.
    if (document.activeElement === document.body) main.current?.focus();
  }, [view]);

  return (
    <ConsoleContext.Provider value={{ session, changes, propose: setChange }}>
      <TopBar address={address} />
      <main key={view} ref={main} tabIndex={-1}>
        <View {...address} />
      </main>
      {change && (
        <ChangeDialog
          change={change}
          onEnd={() => setChanges((count) => count + 1)}
          onClose={() => setChange(undefined)}
        />
      )}
    </ConsoleContext.Provider>
  );
}

function View({ path: [view, qmgr, name], query }: ViewAddress) {
  if (view === '') return <Estate query={query} />;
  if (view === 'find' && query.value) return <Find key={query.value} value={query.value} query={query} />;
  if (view === 'history') return <History query={query} />;
  if (qmgr && name) {
    if (view === 'queue') return <Queue name={{ qmgr, queue: name }} query={query} />;
    if (view === 'table') return <Workbench name={{ qmgr, queue: name }} />;
    if (view === 'story') return <StoryPage qmgr={qmgr} msgid={name} />;
  }
  return (
    <Empty title="There is no such page">
      Check the address, or <a href="#/">start from the estate</a>.
    </Empty>
  );
}
