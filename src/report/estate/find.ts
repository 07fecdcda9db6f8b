import { correlIdOf, msgIdOf } from '../../engine/index.js';
import type { Findings, Found, Unsearched } from '../../estate/find.js';
import type { PastAttempt } from '../../journal/history-rows.js';
import { departureOf } from '../../ops/query/stays.js';
import { actorText } from '../history/history.js';
import { causeText, idText, keysText, targetText } from '../text/names.js';
import { type Palette, plural, printable, when } from '../text/text.js';
import { isoTime, timeText } from '../text/time.js';
import { noticeText } from './log.js';

const STATES = { 'on-record': 'present', vanished: 'in-doubt' } as const;

export function foundRecord(found: Found) {
  const { qmgr, queue, ref, keys, match, fate, at, isOnQueue } = found;
  const { step, run } = departureOf(found) ?? {};
  return {
    type: 'found',
    qmgr,
    queue,
    msgId: msgIdOf(ref.identity),
    correlId: correlIdOf(ref.identity),
    key: match?.key ?? null,
    match: match?.by ?? null,
    keys: Object.fromEntries(keys),
    state: fate === 'on-record' || fate === 'vanished' ? STATES[fate] : fate,
    onQueue: isOnQueue,
    action: step?.action ?? null,
    target: step?.delivery?.target.queue ?? null,
    targetQMgr: step?.delivery?.target.queueManager ?? null,
    time: isoTime(at),
    user: run?.user ?? null,
    sudoUser: run?.sudoUser ?? null,
    note: run?.note ?? null,
    reason: ref.reason ?? null,
    destQ: ref.destQ ?? null,
  };
}

export function foundLine(found: Found, columns: number, palette: Palette): string {
  const { ref, keys, match } = found;
  const parts = [palette.dim(idText(msgIdOf(ref.identity), columns)), `[${match?.by ?? ''}]`.padEnd(6)];
  return [...parts, ...when(keys.size > 0, keysText(keys)), printable(fateText(found))].join('  ');
}

function fateText(found: Found): string {
  const { qmgr, queue, ref, fate, at } = found;
  const [place, time] = [`${queue} at ${qmgr}`, at === undefined ? 'an unknown time' : `${timeText(at)}Z`];
  const departure = departureOf(found);
  if (fate === 'present') return `On ${place}, since ${time}: ${causeText(ref)}`;
  if (fate === 'on-record') return `On ${place} when dlqh last looked, since ${time}: ${causeText(ref)}`;
  if (!departure) return `Gone from ${place} by ${time}. Another program took it, or it expired`;
  const { run, ruleLine } = departure;
  const facts = [
    departureText(departure, place, found.queueManager),
    time,
    run && `by ${actorText(run)}`,
    ruleLine !== undefined && `rule on line ${ruleLine}`,
    run?.note && `note: ${run.note}`,
  ];
  const text = facts.filter(Boolean).join(', ');
  return fate === 'in-doubt' ? `In doubt: perhaps ${text}` : text.replace(/^./, (first) => first.toUpperCase());
}

function departureText({ step: { action, delivery }, isRemote }: PastAttempt, place: string, local: string): string {
  if (!delivery) return `discarded from ${place}`;
  if (action === 'RESTORE' || action === 'LOAD') return `${action === 'LOAD' ? 'loaded' : 'restored'} to ${place}`;
  const verb = `${action === 'REPAIR' ? 'repaired and ' : ''}${isRemote ? 'sent on' : 'moved'}`;
  return `${verb} from ${place} to ${targetText(delivery.target, local)}`;
}

export const unsearchedText = ({ qmgr, queue, problem }: Unsearched): string =>
  noticeText(qmgr === '' ? 'The default queue manager' : (qmgr ?? ''), { text: problem }, queue);

export const journalNotices = ({ absentJournals }: Findings): string[] =>
  absentJournals.map((file) => printable(`There is no journal at ${file} yet.`));

export function totalText({ found, isCut, unsearched, searched }: Findings): string {
  const where = `${plural(searched.queues, 'queue')} and ${plural(searched.journals, 'journal')}`;
  const result = found.length === 0 ? 'Not found' : `Found ${plural(found.length, 'message')}`;
  const gaps = unsearched.length > 0 ? ` ${plural(unsearched.length, 'place')} could not be searched.` : '';
  return `${result} in ${where}.${isCut ? ' That is the limit, and there are more.' : ''}${gaps}`;
}
