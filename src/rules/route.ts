import { type DeadLetter, type Letter, isDeadLetter, isHeaderCut } from '../message/letter.js';
import type { Target } from '../message/names.js';
import { Fields } from './fields.js';
import type { PutAction, Rule, Table } from './table.js';

export const endsSearch = ({ action }: Rule): boolean => action.kind === 'IGNORE' || action.kind === 'DISCARD';

/** The rules that a message meets: those that match, up to the first IGNORE or DISCARD. None without an MQDLH. */
export function route(table: Table, letter: Letter, nowMs: number, shared?: Fields): readonly Rule[] {
  if (!isDeadLetter(letter)) return [];
  const met: Rule[] = [];
  const fields = shared ?? new Fields(letter);
  for (const rule of table.shortlist?.(fields) ?? table.rules) {
    if (!rule.matches(letter, nowMs, fields)) continue;
    met.push(rule);
    if (endsSearch(rule)) break;
  }
  return met;
}

/** How many of its leading bytes `route` needs, beyond the fixed part of each header. */
export const bytesToRoute = ({ bytesNeeded }: Pick<Table, 'bytesNeeded'>, letter: Letter): number =>
  bytesNeeded && isDeadLetter(letter) ? bytesNeeded(letter) : 0;

/** Whether all that is at hand. A pattern that cannot see what it asks about does not match, which could be fatal. */
export const canRoute = (table: Table, letter: Letter): boolean =>
  !isHeaderCut(letter) && bytesToRoute(table, letter) <= letter.data.length;

/** Where an action puts this message. The queue is blank if the message lacks the field that the action names. */
export function targetOf(action: PutAction, letter: DeadLetter): Target {
  return { queue: substitute(action.queue, letter), queueManager: substitute(action.queueManager, letter) };
}

function substitute(name: string, { md, header }: DeadLetter): string {
  switch (name) {
    case '&DESTQ':
      return header.destQ;
    case '&DESTQM':
      return header.destQMgr;
    case '&REPLYQ':
      return md.text('replyToQ');
    case '&REPLYQM':
      return md.text('replyToQMgr');
    default:
      return name;
  }
}
