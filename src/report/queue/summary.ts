import type { Facet } from '../../inspect/facets.js';
import { type GroupFamily, familiesOf } from '../../inspect/families.js';
import { MAX_GROUPS } from '../../inspect/summary.js';
import { describeReason, reasonName } from '../../message/symbols.js';
import { MAX_DEPTH } from '../../mq/memory/settings.js';
import type { AdvisedGroup, AdvisedMessageGroup, QueueSummary } from '../../ops/query/summary.js';
import { type NextStep, stepLines } from '../text/steps.js';
import { type Palette, count, plural, printable, when } from '../text/text.js';
import { ageText, isoTime } from '../text/time.js';
import { missingText } from './groups.js';

const COLUMNS = 80;
const BAR_COLUMNS = 10;
const ROWS = 20;
const FAMILY_ROWS = 30;
const MESSAGE_GROUP_ROWS = 10;
const NEARLY_FULL_PERCENT = 80;

const ORIGIN_ADVICE = [
  'If this is a backout queue, add --origin QUEUE, with the queue that its',
  'messages came from. Those with no header can then be sent back there.',
];

/** A group with its suggestions as the user can type them. */
type GroupRow = AdvisedGroup & { readonly steps: readonly NextStep[] };

type MessageGroupRow = AdvisedMessageGroup & { readonly steps: readonly NextStep[] };

export type SummaryView = Omit<QueueSummary, 'groups' | 'messageGroups'> & {
  readonly groups: readonly GroupRow[];
  readonly messageGroups: readonly MessageGroupRow[];
};

export function summaryLines(findings: SummaryView, palette: Palette): string[] {
  const shown = findings.groups.slice(0, ROWS);
  if (shown.length === 0) return headline(findings, palette);
  const hidden = findings.groups.slice(ROWS);
  const families = findings.by.some((facet) => facet === 'reason' || facet === 'destination')
    ? familiesOf(hidden).slice(0, FAMILY_ROWS)
    : [];
  const explained = hidden.filter(({ traits }) => families.some(({ reason }) => reason === traits.reason));
  return [
    ...headline(findings, palette),
    '',
    ...table(shown, findings, palette),
    ...remainder(findings, families),
    ...advice([...shown, ...explained], findings.by, palette),
    ...sealLines(findings),
    ...messageGroupLines(findings, palette),
    ...when(findings.mayBeBackoutQueue, '', ...ORIGIN_ADVICE),
  ];
}

function headline(view: SummaryView, palette: Palette): string[] {
  const { queue, isDump, fill, count: amount, isSelection, isPartial } = view;
  const name = isDump ? 'The dump' : printable(queue);
  const part = isPartial
    ? [`These are the first ${count(amount)}. Without --limit, groups come with commands.`]
    : when(isSelection, `The selection matches ${plural(amount, 'message')}.`);
  if (!fill) return part.length > 0 ? part : [palette.bold(`${name} holds ${plural(amount, 'message')}.`)];
  const { depth, maxDepth } = fill;
  const percent = depth >= maxDepth ? 100 : Math.floor((100 * depth) / maxDepth);
  const limit = maxDepth === MAX_DEPTH ? ['with no limit.'] : [`of at most ${count(maxDepth)}`, `(${percent}% full).`];
  const paint = percent >= NEARLY_FULL_PERCENT ? palette.bold.red : palette.bold;
  const lines = fit([`${name} holds`, `${plural(depth, 'message')},`, ...limit], COLUMNS);
  const unseen = part.length === 0 && amount !== depth;
  return [
    ...lines.map((line) => paint(line)),
    ...part,
    ...(unseen ? [`${count(amount)} could be browsed: the queue is changing, or some are uncommitted.`] : []),
  ];
}

/** Joins phrases into lines of at most `width`, and breaks only between them. */
function fit(phrases: readonly string[], width: number): string[] {
  const lines: string[] = [];
  for (const phrase of phrases) {
    const last = lines.at(-1);
    if (last === undefined || last.length + 1 + phrase.length > width) lines.push(phrase);
    else lines[lines.length - 1] = `${last} ${phrase}`;
  }
  return lines;
}

function table(groups: readonly GroupRow[], { by, nowMs }: SummaryView, palette: Palette): string[] {
  const amountOf = ({ count: amount, missed }: GroupRow) => `${count(amount)}${missed > 0 ? '+' : ''}`;
  const width = Math.max('COUNT'.length, ...groups.map((group) => amountOf(group).length));
  const figures = (amount: string, bar: string, oldest: string, newest: string) =>
    `${amount.padStart(width)} ${bar} ${oldest.padStart(6)} ${newest.padStart(6)}  `;
  const heading = figures('COUNT', ' '.repeat(BAR_COLUMNS), 'OLDEST', 'NEWEST');
  const largest = groups[0]?.count ?? 1;
  // The tail of a label is set against the right edge if it is too long for its column.
  const under = (line: string) => ' '.repeat(Math.max(2, Math.min(heading.length, COLUMNS - line.length))) + line;
  const rowOf = (start: string, phrases: string[]) => {
    const [first = '', ...rest] = fit(phrases, COLUMNS - heading.length);
    const isLong = heading.length + first.length > COLUMNS;
    return isLong ? [start.trimEnd(), ...[first, ...rest].map(under)] : [start + first, ...rest.map(under)];
  };
  const titles = by.map((facet, at) => facet.toUpperCase() + (at < by.length - 1 ? ',' : ''));
  return [
    ...rowOf(heading, titles).map((line) => palette.bold(line)),
    ...groups.flatMap((group) => {
      const bar = '█'.repeat(Math.ceil((BAR_COLUMNS * group.count) / largest)).padEnd(BAR_COLUMNS);
      const ages = [ageText(group.oldestMs, nowMs), ageText(group.newestMs, nowMs)] as const;
      return rowOf(figures(amountOf(group), palette.yellow(bar), ...ages), labelOf(group, by));
    }),
  ];
}

const NO_HEADER = 'no dead-letter header';

const reasonLabel = (reason: number | undefined) => (reason === undefined ? NO_HEADER : describeReason(reason));

function labelOf(
  { traits, destQMgr, sealed, count: amount }: Pick<GroupRow, 'traits' | 'destQMgr' | 'sealed' | 'count'>,
  by: readonly Facet[],
): string[] {
  const { reason, destination, application, user, format, age } = traits;
  const at = destQMgr === undefined ? ['at several queue managers'] : destQMgr ? [`at ${destQMgr}`] : [];
  const named = (word: string, text = '') => [`${by.length > 1 ? `${word} ` : ''}${text || '(blank)'}`];
  const phrases: Record<Facet, string[]> = {
    reason: [reasonLabel(reason)],
    destination:
      destination === undefined ? (by.includes('reason') ? [] : [NO_HEADER]) : [...named('for', destination), ...at],
    application: named('from', application),
    user: named('user', user),
    format: named('format', format),
    age: [age === undefined ? 'of unknown age' : `${age} old`],
  };
  return [...by.flatMap((facet) => phrases[facet]), ...when(sealed === amount, '(sealed)')].map(printable);
}

function remainder({ groups, folded, by }: SummaryView, families: readonly GroupFamily[]): string[] {
  const total = (parts: readonly { readonly count: number }[]) => parts.reduce((sum, part) => sum + part.count, 0);
  const hidden = groups.slice(ROWS);
  const left = total(hidden) - total(families) + folded;
  const facets = by.filter((facet) => facet === 'reason' || facet === 'destination');
  const width = Math.max('COUNT'.length, count(groups[0]?.count ?? 0).length, count(families[0]?.count ?? 0).length);
  const familyLines = families.flatMap((family) => {
    const label = labelOf({ traits: family, destQMgr: '', sealed: 0, count: family.count }, facets);
    const phrases = family.groups > 1 ? [...label, `(${plural(family.groups, 'group')})`] : label;
    return fit(phrases, COLUMNS - width - 2).map(
      (line, at) => `${(at > 0 ? '' : count(family.count)).padStart(width)}  ${line}`,
    );
  });
  const fewer = by.length > 1 ? `--by ${by[0] ?? ''} makes fewer groups` : 'a selection makes fewer groups';
  return [
    ...when(
      families.length > 0,
      `The other ${plural(hidden.length, 'group')}, folded (--json has each):`,
      ...familyLines,
    ),
    ...when(left > 0, `and ${count(left)} more in smaller groups (${fewer})`),
    ...when(
      folded > 0,
      `There were over ${count(MAX_GROUPS)} groups, so the smallest were folded together as they`,
      'came. A count with a + may be short by some of those.',
    ),
  ];
}

function sealLines({ sealed }: SummaryView): string[] {
  if (sealed === 0) return [];
  return [
    '',
    `AMS has sealed ${plural(sealed, 'message')}. A retry would seal twice, so go through an alias`,
    'with no policy. If AMS does not intercept dlqh, use --retry-sealed.',
  ];
}

function messageGroupLines({ messageGroups, messageGroupTotals, isPartial }: SummaryView, palette: Palette): string[] {
  const { count: amount, incomplete, unfollowed } = messageGroupTotals;
  if (amount + unfollowed === 0) return [];
  const shown = messageGroups.slice(0, MESSAGE_GROUP_ROWS);
  const lines = shown.flatMap(({ groupId, destQ, parts, steps }) => {
    const state = isPartial && !parts.isComplete ? 'not all of it is within --limit' : missingText(parts.missing());
    const facts = `${plural(parts.size, 'part')}${destQ ? ` for ${printable(destQ)}` : ''}: ${state}`;
    return [
      `  ${groupId}`,
      ...fit(facts.split(' '), COLUMNS - 4).map((line) => `    ${line}`),
      ...stepLines(steps, palette),
    ];
  });
  return [
    '',
    palette.bold(
      plural(amount, 'message group') + (incomplete > 0 && !isPartial ? `, ${count(incomplete)} incomplete` : ''),
    ),
    ...lines,
    ...when(amount > shown.length, `  and ${count(amount - shown.length)} more`),
    ...when(
      unfollowed > 0,
      `  Too many were incomplete at once to follow those of ${plural(unfollowed, 'more message')}.`,
    ),
  ];
}

/** Each meaning once, with the steps for its groups. */
function advice(groups: readonly GroupRow[], by: readonly Facet[], palette: Palette): string[] {
  const blocks = new Map<string, string[]>();
  for (const { traits, meaning, steps } of groups) {
    const title = by.includes('reason') ? reasonLabel(traits.reason) : 'To list a group';
    const key = `${title}\n${meaning?.text ?? ''}`;
    if (!meaning && steps.length === 0) continue;
    const block = blocks.get(key) ?? [palette.bold(title), ...(meaning ? [`  ${meaning.text}`] : [])];
    blocks.set(key, [...block, ...stepLines(steps, palette)]);
  }
  return blocks.size > 0 ? ['', ...[...blocks.values()].flat()] : [];
}

export const summaryRecords = (view: SummaryView) => [
  ...view.groups.map(groupRecord),
  ...view.messageGroups.map((group) => messageGroupRecord(group, view.isPartial)),
  summaryRecord(view),
];

function groupRecord({ traits, meaning, steps, ...group }: GroupRow) {
  return {
    type: 'group',
    reason: traits.reason ?? null,
    reasonName: (traits.reason === undefined ? undefined : reasonName(traits.reason)) ?? null,
    destQ: traits.destination ?? null,
    destQMgr: (traits.destination === undefined ? undefined : group.destQMgr) ?? null,
    application: traits.application ?? null,
    user: traits.user ?? null,
    format: traits.format ?? null,
    age: traits.age ?? null,
    count: group.count,
    missed: group.missed,
    sealed: group.sealed,
    oldest: isoTime(group.oldestMs),
    newest: isoTime(group.newestMs),
    meaning: meaning?.text ?? null,
    retry: meaning?.retry ?? null,
    command: steps.at(-1)?.command ?? null,
    notes: steps.flatMap(({ notes }) => notes),
  };
}

function messageGroupRecord({ groupId, destQ, destQMgr, parts, steps }: MessageGroupRow, isPartial: boolean) {
  const isUnknown = isPartial && !parts.isComplete;
  return {
    type: 'message-group',
    groupId,
    destQ: destQ ?? null,
    destQMgr: destQMgr ?? null,
    count: parts.size,
    complete: isUnknown ? null : parts.isComplete,
    missing: isUnknown ? null : parts.missing(),
    command: steps.at(-1)?.command ?? null,
  };
}

function summaryRecord({ queueManager, queue, fill, count: amount, groups, folded, ...rest }: SummaryView) {
  return {
    type: 'summary',
    qmgr: queueManager || null,
    queue: queue || null,
    depth: fill?.depth ?? null,
    maxDepth: fill?.maxDepth ?? null,
    count: amount,
    groups: groups.length,
    folded,
    sealed: rest.sealed,
    messageGroups: rest.messageGroupTotals.count,
    incompleteMessageGroups: rest.isPartial ? null : rest.messageGroupTotals.incomplete,
    unfollowed: rest.messageGroupTotals.unfollowed,
  };
}
