import type { Plan } from '../engine/errand.js';
import { correlIdOf, msgIdOf } from '../engine/identity.js';
import { type Sender, carriesHeader } from '../engine/senders.js';
import type { Step } from '../engine/step.js';
import { REST_TEXT } from './attempts.js';
import { causeText, targetText } from './names.js';
import { type Palette, count, jsonLine, plural, printable } from './text.js';

const MAX_GROUPS = 20;
const MAX_IDS = 5;

/** What a command found and would do with it: the messages by cause and fate, with their ids if they are few. */
export function planLines({ steps, staying, senders = [] }: Plan, palette: Palette): string[] {
  const groups = new Map<string, Step[]>();
  for (const step of steps) {
    const title = `${causeText(step.sighting)}: ${intentText(step)}`;
    const group = groups.get(title);
    if (group) group.push(step);
    else groups.set(title, [step]);
  }
  const largest = [...groups].sort(([, a], [, b]) => b.length - a.length);
  const width = count(Math.max(largest[0]?.[1].length ?? 0, staying.length)).length;
  const row = (amount: number, text: string) => `  ${palette.bold(count(amount).padStart(width))} ${text}`;
  const idsOf = (group: Step[]) => group.map(({ sighting }) => `    ${palette.dim(msgIdOf(sighting.identity))}`);
  const others = largest.slice(MAX_GROUPS);
  const unlisted = others.reduce((sum, [, group]) => sum + group.length, 0);
  return [
    `Found ${plural(steps.length + staying.length, 'message')}:`,
    ...largest
      .slice(0, MAX_GROUPS)
      .flatMap(([title, group]) => [row(group.length, title), ...(steps.length <= MAX_IDS ? idsOf(group) : [])]),
    ...(unlisted ? [`  and ${count(unlisted)} in ${plural(others.length, 'smaller group')}`] : []),
    ...[...new Set(staying.map(({ cause }) => cause))].map((cause) =>
      row(staying.filter((one) => one.cause === cause).length, `will stay: ${REST_TEXT[cause]}`),
    ),
    ...senderLines(senders, palette),
  ];
}

/** Several queues can share a backout queue, and only this shows that a message is not from the one that was named. */
function senderLines(senders: readonly Sender[], palette: Palette): string[] {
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

/** The largest of these groups, and a line for the rest of `total`. */
export function countLines(groups: Iterable<readonly [string, number]>, total: number, palette: Palette): string[] {
  const largest = [...groups].sort(([, a], [, b]) => b - a).slice(0, MAX_GROUPS);
  const width = count(largest[0]?.[1] ?? 0).length;
  const unlisted = largest.reduce((rest, [, amount]) => rest - amount, total);
  return [
    ...largest.map(([title, amount]) => `  ${palette.bold(count(amount).padStart(width))} ${title}`),
    ...(unlisted ? [`  and ${count(unlisted)} in other groups`] : []),
  ];
}

/** What a move does with a header that the message really has. */
export function headerText({ action, delivery, sighting }: Step): string {
  if (!delivery || action === 'RESTORE' || action === 'LOAD' || !carriesHeader(sighting)) return '';
  return `, header ${delivery.keepHeader ? 'kept' : 'stripped'}`;
}

function intentText(step: Step): string {
  const { action, delivery } = step;
  if (!delivery) return 'discard';
  if (action === 'RESTORE') return `back to ${targetText(delivery.target)}`;
  return `to ${targetText(delivery.target)}${headerText(step)}`;
}

export function plannedJson({ sighting, action, delivery }: Step): string {
  return jsonLine({
    type: 'planned',
    msgId: msgIdOf(sighting.identity),
    correlId: correlIdOf(sighting.identity),
    reason: sighting.reason ?? null,
    destQ: sighting.destQ ?? null,
    action,
    target: delivery?.target.queue || null,
    targetQMgr: delivery?.target.queueManager || null,
  });
}
