import { useRef, useState } from 'preact/hooks';
import { type ViewAddress, go, href } from './address.js';
import { useConsole } from './context.js';
import { useShortcuts } from './hooks.js';
import { Dialog } from './parts/dialog.js';
import { Icon, IconButton } from './parts/icon.js';
import { Tabs } from './parts/navigation.js';
import { switchTheme } from './theme.js';

const KEYS: [keys: string[], does: string][] = [
  [['/'], 'Find a message'],
  [['f'], "Go to a queue's filters"],
  [['l'], "Go to a queue's list"],
  [['↓', '↑', 'j', 'k'], 'Next or previous message'],
  [['PgDn', 'PgUp', 'Home', 'End'], 'Go further in the list'],
  [['Enter'], 'Open the message'],
  [['Space', 'x'], 'Mark it. With Shift, mark up to it.'],
  [['m', 'p', 'd', 'r'], 'Plan to move, park, discard or repair the marked messages, or else this one'],
  [['Esc'], 'Close the message or the plan'],
  [['?'], 'Show these keys'],
];

export function TopBar({ address: { path, query } }: { address: ViewAddress }) {
  const { session } = useConsole();
  const [showsKeys, setShowsKeys] = useState(false);
  const search = useRef<HTMLInputElement>(null);
  useShortcuts({ '/': () => search.current?.select(), '?': () => setShowsKeys(true) });
  const isDump = session.source === 'dump';
  const find = (event: Event) => {
    event.preventDefault();
    const value = search.current?.value.trim();
    if (value) go(href(['find'], { value }));
  };
  const sought = session.bodies
    ? [...session.keys.slice(0, 2), 'id'].join(', ') + ' or text'
    : 'its MsgId or CorrelId, in hex';

  return (
    <header class="top-bar">
      <a class="brand" href="#/" title={`dlqh ${session.version}`}>
        <img src="icon.svg" alt="" width="20" height="20" />
        dlqh
      </a>
      <Tabs
        label="Console"
        current={path[0] === 'history' || path[0] === 'story' ? 'History' : 'Estate'}
        tabs={{ Estate: '#/', History: !isDump && '#/history' }}
      />
      <form role="search" onSubmit={find}>
        <Icon name="search" />
        <input
          ref={search}
          type="search"
          aria-label="Find a message"
          placeholder={`Find a message by ${sought}`}
          defaultValue={path[0] === 'find' ? query.value : ''}
          spellcheck={false}
        />
        <kbd aria-hidden="true">/</kbd>
      </form>
      {session.queueManagers.every(({ isSandbox }) => isSandbox) && !isDump && <span class="badge">Sandbox</span>}
      {!session.bodies && <span class="badge">Bodies hidden</span>}
      {session.allowChanges && !isDump ? (
        <span class="badge warning">Changes allowed</span>
      ) : (
        <span class="badge">{isDump ? 'Dump' : 'Read-only'}</span>
      )}
      <IconButton name="theme" label="Switch between light and dark" onClick={switchTheme} />
      <IconButton name="keys" label="Keys" onClick={() => setShowsKeys(true)} />
      {showsKeys && (
        <Dialog title="Keys" onClose={() => setShowsKeys(false)}>
          <dl class="facts keys dialog-body">
            {KEYS.map(([keys, does]) => (
              <div>
                <dt>
                  {keys.map((key) => (
                    <kbd>{key}</kbd>
                  ))}
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </header>
  );
}
