import { type Step, msgIdOf, carriesHeader } from '../../engine/index.js';
import { GroupList } from '../../inspect/group-list.js';
import type { FoundGroup } from '../../inspect/turns.js';
import type { Erasure } from '../../journal/erase.js';
import { temporaryPattern } from '../../message/reasons.js';
import { COD, ReportCount } from '../../message/reports.js';
import { MQ, describeReason } from '../../message/symbols.js';
import type { CheckedDump } from '../../ops/change/load.js';
import type { Mapping, PlanForecast } from '../../ops/change/plan-forecast.js';
import type { PlanDetails } from '../../ops/change/search.js';
import type { SenderCount } from '../../ops/change/senders.js';
import type { StepList } from '../../ops/change/steps.js';
import type { Target } from '../../message/names.js';
import { refRecord } from '../../ops/records.js';
import { groupLines } from '../queue/groups.js';
import { REST_TEXT } from '../run/attempts.js';
import { causeText, targetText } from '../text/names.js';
import { reportLines } from '../text/reports.js';
import { type Palette, count, jsonLine, plural, printable, when } from '../text/text.js';

type PrintedPlan = StepList & Partial<PlanForecast & PlanDetails> & { readonly mapping?: Mapping | undefined };

const MAX_GROUPS = 20;
const MAX_IDS = 5;

const UNCHECKED_TEXT = {
  'may-not-put': `you may not put to it, so the real command would fail with ${describeReason(MQ.MQRC_NOT_AUTHORIZED)}`,
  'may-not-inquire': 'it opens, but without +inq dlqh cannot see whether puts are inhibited',
  remote: 'it is on another queue manager, and only the way there was found',
};

/** Each reply can name another temporary queue, so they share one line, as in a summary. */
export function foldTemporary(text: string, queue = ''): string {
  const pattern = temporaryPattern(queue);
  return pattern ? text.replaceAll(printable(queue), pattern) : text;
}

const rowOf = (amount: number, text: string, width: number, palette: Palette) =>
  `  ${palette.bold(count(amount).padStart(width))} ${text}`;

/** What a command found and would do with it: the messages by cause and fate, with their ids if they are few. */
export function planLines(plan: PrintedPlan, palette: Palette): string[] {
  const { steps, staying, senders = [], refusals, pastLimit = 0 } = plan;
  const groups = new Map<string, Step[]>();
  for (const step of steps) {
    const refusal = refusals?.get(step);
    const failure = refusal === undefined ? '' : `, ${palette.red('would fail')}: ${describeReason(refusal)}`;
    const exact = `${causeText(step.ref)}: ${intentText(step)}${failure}`;
    const title = steps.length > 1 ? foldTemporary(exact, step.ref.destQ) : exact;
    const group = groups.get(title);
    if (group) group.push(step);
    else groups.set(title, [step]);
  }
  const largest = [...groups].sort(([, a], [, b]) => b.length - a.length);
  const width = count(Math.max(largest[0]?.[1].length ?? 0, staying.length, pastLimit)).length;
  const row = (amount: number, text: string) => rowOf(amount, text, width, palette);
  const idsOf = (group: Step[]) => group.map(({ ref }) => `    ${palette.dim(msgIdOf(ref.identity))}`);
  const others = largest.slice(MAX_GROUPS);
  const unlisted = others.reduce((sum, [, group]) => sum + group.length, 0);
  return [
    `Found ${plural(steps.length + staying.length + pastLimit, 'message')}:`,
    ...largest
      .slice(0, MAX_GROUPS)
      .flatMap(([title, group]) => [row(group.length, title), ...(steps.length <= MAX_IDS ? idsOf(group) : [])]),
    ...(unlisted ? [`  and ${count(unlisted)} in ${plural(others.length, 'smaller group')}`] : []),
    ...stayingLines(plan, palette, width),
    ...mappingLines(plan),
    ...senderLines(senders, palette),
    ...noteLines(plan),
  ];
}

function mappingLines({ mapping, targets }: PrintedPlan): string[] {
  if (!mapping) return [];
  // A dry run goes on to tell of every target.
  const refusing = targets ? [] : targetLines({ targets: mapping.refusing });
  return [`Messages for ${printable(mapping.from)} go to ${targetText(mapping.to)}.`, ...refusing];
}

/** The groups that it would act on, with what is missing from each, and the reports that it would raise. */
export function noteLines({ steps, groups, confirmations, refusals }: PrintedPlan): string[] {
  const [found, reports, list] = [new Set<FoundGroup>(), new ReportCount(), new GroupList()];
  for (const step of steps) {
    const { ref, delivery } = step;
    const group = groups?.of(ref);
    if (group) found.add(group);
    const asked = confirmations?.size && !refusals?.has(step) ? (confirmations.get(ref.identity) ?? 0) : 0;
    reports.add(delivery ? asked : asked & COD);
  }
  for (const group of found) list.add(group);
  return [...groupLines(list), ...reportLines(reports)];
}

export function stayingLines({ staying, pastLimit = 0 }: PrintedPlan, palette: Palette, width = 0) {
  const amounts = new Map<string, number>();
  for (const { cause } of staying) amounts.set(REST_TEXT[cause], (amounts.get(REST_TEXT[cause]) ?? 0) + 1);
  if (pastLimit > 0) amounts.set('past --limit', pastLimit);
  return [...amounts].map(([why, amount]) => rowOf(amount, `will stay: ${why}`, width, palette));
}

/** The targets that would refuse, and then those that may. */
export function targetLines({ targets }: Pick<PlanForecast, 'targets'>): string[] {
  const refusing = targets.flatMap(({ target, refusal }) => {
    const name = targets.length > 1 ? foldTemporary(targetText(target), target.queue) : targetText(target);
    return refusal ? `A put to ${name} would fail: ${describeReason(refusal)}.` : [];
  });
  const doubtful = targets.flatMap(({ target, isFull, unchecked }) => [
    ...when(isFull, `${targetText(target)} is full now, so a put to it fails until it has room.`),
    ...(unchecked ? [`${targetText(target)} could not be checked: ${UNCHECKED_TEXT[unchecked]}.`] : []),
  ]);
  const lines = [...new Set(refusing), ...doubtful];
  const more = lines.length - MAX_GROUPS;
  return more > 0 ? [...lines.slice(0, MAX_GROUPS), `and ${count(more)} more like these`] : lines;
}

/** Several queues can share a backout queue, and only this shows that a message is not from the one that was named. */
export function senderLines(senders: readonly SenderCount[], palette: Palette): string[] {
  if (senders.length === 0) return [];
  const total = senders.reduce((sum, { messages }) => sum + messages, 0);
  const rows = senders.map(({ application, destination, isForOther, messages }) => {
    const to = destination === undefined ? 'no JMS destination' : printable(destination);
    const warning = isForOther ? palette.yellow(' (not the --origin queue)') : '';
    return [`${printable(application) || '(no name)'}, ${to}${warning}`, messages] as const;
  });
  return [
    `The ${count(total)} with no header, by putting application and JMS destination:`,
    ...countLines(rows, total, palette),
  ];
}

/** The largest of these groups, with those of one title added up, and a line for the rest of `total`. */
function countLines(groups: readonly (readonly [string, number])[], total: number, palette: Palette): string[] {
  const sums = new Map<string, number>();
  for (const [title, amount] of groups) sums.set(title, (sums.get(title) ?? 0) + amount);
  const largest = [...sums].sort(([, a], [, b]) => b - a).slice(0, MAX_GROUPS);
  const width = count(largest[0]?.[1] ?? 0).length;
  const unlisted = largest.reduce((rest, [, amount]) => rest - amount, total);
  return [
    ...largest.map(([title, amount]) => rowOf(amount, title, width, palette)),
    ...(unlisted ? [`  and ${count(unlisted)} in other groups`] : []),
  ];
}

export const notDeadQueueLines = ({ queue, queueManager }: Target, deadQueue: string): string[] =>
  when(deadQueue, printable(`Take care: ${queue} is not the DEADQ of ${queueManager}, which is ${deadQueue}.`));

/** What a move does with a header that the message really has. */
export function headerText({ action, delivery, ref }: Step): string {
  if (!delivery || action === 'RESTORE' || action === 'LOAD' || !carriesHeader(ref)) return '';
  return `, header ${delivery.keepHeader ? 'kept' : 'stripped'}`;
}

export function intentText(step: Step): string {
  const { action, delivery } = step;
  if (!delivery) return 'discard';
  if (action === 'RESTORE') return `back to ${targetText(delivery.target)}`;
  return `to ${targetText(delivery.target)}${headerText(step)}`;
}

export function plannedJson({ ref, action, delivery }: Step, refusal?: number): string {
  return jsonLine({
    type: 'planned',
    ...refRecord(ref),
    groupId: ref.groupId ?? null,
    action,
    target: delivery?.target.queue || null,
    targetQMgr: delivery?.target.queueManager || null,
    mqReason: refusal ?? null,
  });
}

export function loadLines(dump: CheckedDump, queue: Target, palette: Palette): string[] {
  const [{ name, total, causes, coa, staying }, list] = [dump, new GroupList()];
  for (const group of dump.groups.whole) list.add(group);
  const groups = causes.map((cause) => [foldTemporary(causeText(cause), cause.destQ), cause.count] as const);
  return [
    `Found ${plural(total + staying.length, 'message')} in ${printable(name)}:`,
    ...countLines(groups, total, palette),
    ...stayingLines({ steps: [], staying }, palette),
    ...groupLines(list),
    `Each is put on ${targetText(queue)} as it is, with its own headers and context.`,
    ...reportLines({ coa, cod: 0 }),
  ];
}

/** `3 copies and the keys of 5 messages`. */
export function erasureText(erasures: readonly Erasure[]): string {
  const copies = erasures.filter(({ hasCopy }) => hasCopy).length;
  const keyed = erasures.filter(({ keyedStays }) => keyedStays.length > 0).length;
  const parts = [
    ...when(copies > 0 || keyed === 0, plural(copies, 'copy', 'copies')),
    ...when(keyed > 0, `the keys of ${plural(keyed, 'message')}`),
  ];
  return parts.join(' and ');
}

export function eraseLines(erasures: readonly Erasure[], file: string, palette: Palette): string[] {
  const titleOf = (one: Erasure) => `${foldTemporary(causeText(one.ref), one.ref.destQ)}, from ${targetText(one)}`;
  const groups = erasures.map((one) => [titleOf(one), 1] as const);
  return [
    printable(`Found ${erasureText(erasures)} in ${file}:`),
    ...countLines(groups, erasures.length, palette),
    'An erased message can never be restored. Its history stays.',
  ];
}

export const erasureJson = (type: string, { queueManager: qmgr, queue, ref, hasCopy, keyedStays }: Erasure): string =>
  jsonLine({ type, qmgr, queue, ...refRecord(ref), action: 'ERASE', hasCopy, hasKeys: keyedStays.length > 0 });
