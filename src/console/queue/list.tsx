import { useRef, useState } from 'preact/hooks';
import type { Filter, ListRow, QueueView } from '../../http/api-types.js';
import { go, hrefWith } from '../address.js';
import { ask } from '../api.js';
import { type QueueAction, useActions } from '../change/actions.js';
import { reasonOf, shortId, size, time, visible } from '../format.js';
import { useAnswer, useTask } from '../hooks.js';
import { Failed } from '../parts/states.js';
import type { CauseColours } from './palette.js';
import { FETCHED_ROWS, MAX_LIST_HEIGHT, ROW_HEIGHT, useRowWindow } from './row-window.js';

const COLUMNS = ['Dead-lettered (UTC)', 'Reason', 'Destination', 'Owner', 'Sender', 'Size', 'MsgId'];

interface Props {
  view: QueueView;
  filter: Filter;
  palette: CauseColours;
  opened: string | undefined;
  marked: ReadonlySet<string>;
  onMark: (marked: ReadonlySet<string>) => void;
  onAct: (action: QueueAction, rows?: string[]) => void;
}

export function MessageList({ view, filter, palette, opened, marked, onMark, onAct }: Props) {
  const { qmgr, queue, matching, browsedAt } = view;
  const { ref, indexes, offset, perPage, height, topOf, onScroll, reveal } = useRowWindow(matching);
  const request = { qmgr, queue, ...filter, offset, limit: FETCHED_ROWS };
  // While the queue is browsed, these rows are asked for again only if more of them have come.
  const version = [browsedAt, Math.min(matching, offset + FETCHED_ROWS)];
  const { answer, failure, retry } = useAnswer('POST /api/queue/rows', request, { version });
  const rowAt = (index: number) => answer?.rows[index - answer.offset];

  const [wanted, setCursor] = useState(0);
  const cursor = Math.min(wanted, matching - 1);
  const open = (row: ListRow | undefined) => row && go(hrefWith({ message: row.id }));
  const moveTo = (index: number) => {
    const next = Math.max(0, Math.min(matching - 1, index));
    setCursor(next);
    reveal(next);
    // Back leaves the message, and does not step through each that was passed.
    const row = rowAt(next);
    if (opened && row) location.replace(hrefWith({ message: row.id }));
  };

  const anchor = useRef<number | null>(null);
  const marking = useTask();
  const markRange = async (from: number, to: number) => {
    const ids = new Set(marked);
    for (let at = from; at <= to; at += FETCHED_ROWS) {
      const limit = Math.min(FETCHED_ROWS, to + 1 - at);
      for (const { id } of (await ask('POST /api/queue/rows', { ...request, offset: at, limit })).rows) ids.add(id);
    }
    onMark(ids);
  };
  const mark = (index: number, isRange: boolean) => {
    const [row, from] = [rowAt(index), anchor.current];
    anchor.current = index;
    if (isRange && from !== null) marking.start(() => markRange(Math.min(from, index), Math.max(from, index)));
    else if (row) {
      const ids = new Set(marked);
      if (!ids.delete(row.id)) ids.add(row.id);
      onMark(ids);
    }
  };

  const actions = useActions();
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const steps = {
      arrowdown: 1,
      j: 1,
      arrowup: -1,
      k: -1,
      pagedown: perPage,
      pageup: -perPage,
      end: matching,
      home: -matching,
    };
    const [action, row] = [actions.find((name) => name.charAt(0) === key), rowAt(cursor)];
    if (key in steps) moveTo(cursor + steps[key as keyof typeof steps]);
    else if (key === 'enter') open(row);
    else if (key === ' ' || key === 'x') mark(cursor, event.shiftKey);
    else if (action && marked.size > 0) onAct(action);
    else if (action && row) onAct(action, [row.id]);
    else return;
    event.preventDefault();
  };

  return (
    <>
      <Failed failure={failure ?? marking.failure} retry={retry} />
      <div
        ref={ref}
        class="list"
        style={{ '--row': `${ROW_HEIGHT}px`, maxHeight: `${MAX_LIST_HEIGHT}px` }}
        role="grid"
        tabIndex={0}
        aria-label="Messages"
        aria-multiselectable
        aria-rowcount={matching + 1}
        aria-activedescendant={indexes.includes(cursor) ? `row-${cursor}` : undefined}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div role="row" class="list-head" aria-rowindex={1}>
          <span role="columnheader">
            <span class="unseen">Mark</span>
          </span>
          {COLUMNS.map((name) => (
            <span role="columnheader">{name}</span>
          ))}
        </div>
        <div role="rowgroup" style={{ height: `${height}px` }}>
          {indexes.map((index) => {
            const row = rowAt(index);
            const isOpen = row !== undefined && (row.id === opened || row.msgId === opened);
            const onClick = (event: MouseEvent) => {
              setCursor(index);
              ref.current?.focus();
              if (event.shiftKey || (event.target as Element).closest('.mark')) mark(index, event.shiftKey);
              else open(row);
            };
            return (
              <div
                key={index}
                id={`row-${index}`}
                role="row"
                class={`${index === cursor ? 'cursor' : ''} ${isOpen ? 'open' : ''}`}
                style={{ top: `${topOf(index)}px` }}
                aria-rowindex={index + 2}
                aria-selected={row !== undefined && marked.has(row.id)}
                onClick={onClick}
              >
                {row ? (
                  <Cells row={row} isMarked={marked.has(row.id)} colour={palette.colourOf(row.cause)} />
                ) : (
                  <span role="gridcell" class="awaited" aria-label="Loading" />
                )}
              </div>
            );
          })}
        </div>
      </div>
    </>
  );
}

const Cells = ({ row, isMarked, colour }: { row: ListRow; isMarked: boolean; colour: string }) => (
  <>
    <span role="gridcell" class="mark">
      <input type="checkbox" tabIndex={-1} aria-label={`Mark ${shortId(row.msgId)}`} checked={isMarked} />
    </span>
    <span role="gridcell" class="time">
      {time(row.time)}
    </span>
    <span role="gridcell">
      <span class="dot" style={{ background: colour }} />
      {reasonOf(row)}
    </span>
    <span role="gridcell">
      {visible(row.destQ)} {row.groupId && <span class="badge">Group</span>}
    </span>
    <span role="gridcell">{row.owner}</span>
    <span role="gridcell">{visible(row.application)}</span>
    <span role="gridcell" class="muted">
      {size(row.length)}
    </span>
    <span role="gridcell" class="mono muted">
      {shortId(row.msgId)}
    </span>
  </>
);
