import type { Comparison, FateChange, Fates, TimeToDiscard } from '../../inspect/compare.js';
import { causeText } from '../text/names.js';
import { type Palette, count, jsonLine, plural, when } from '../text/text.js';
import { durationText } from '../text/time.js';
import { addressed, fateName, fateText, rulesText } from './routes.js';

export function comparisonLines({ changes, seen, undecided, isUnsafe }: Comparison, palette: Palette): string[] {
  const sum = (groups: readonly FateChange[]) => groups.reduce((total, group) => total + group.count, 0);
  const discardable = sum(changes.filter(({ newlyDiscards }) => newlyDiscards));
  const verdict = `${plural(seen, 'message')}: ${count(sum(changes))} with another fate, ${count(discardable)} that can newly be discarded`;
  const missing = 'could not be compared: a rule or the selection asks about bytes that are missing.';
  return [
    ...changes.flatMap((change) => changeLines(change, palette)),
    ...when(undecided > 0, `${plural(undecided, 'message')} ${missing}`),
    (isUnsafe ? palette.red : palette.bold)(verdict),
  ];
}

/** Two rules can spell FWDQ alike and still build different names, so the messages of one destination show theirs. */
const shownFates = ({ fates }: Fates, cause: FateChange['cause']) =>
  fates.map((fate) => (cause && fate.kind === 'put' && fate.action.rename ? addressed(fate) : fate));

function changeLines(change: FateChange, palette: Palette): string[] {
  const { cause, before, after, newlyDiscards, fromAgeMs, sooner, count: amount } = change;
  const age = fromAgeMs === undefined ? '' : `, once ${durationText(fromAgeMs)} old`;
  const title = `${palette.bold(plural(amount, 'message'))}, ${cause ? causeText(cause) : 'of other causes'}${age}`;
  const fatesOf = (label: string, side: Fates) => [
    `  ${label}, ${rulesText(side.rules)}:`,
    ...shownFates(side, cause).map((fate, at) => `    ${at > 0 ? 'failing that, ' : ''}${fateText(fate, palette)}`),
  ];
  const who = amount > 1 ? 'the first' : 'it';
  const timeToDiscard = (one: TimeToDiscard | undefined) =>
    one ? [`    ${who} gets ${plural(one.attempts, 'attempt')} and ${durationText(one.ms)} before its discard`] : [];
  const warning = newlyDiscards ? palette.red('can newly be discarded') : sooner && 'can be discarded sooner';
  return [
    warning ? `${title}: ${warning}` : title,
    ...fatesOf('before', before),
    ...timeToDiscard(sooner?.before),
    ...fatesOf('after', after),
    ...timeToDiscard(sooner?.after),
  ];
}

export function comparisonJson({ changes, seen, undecided, isUnsafe }: Comparison): string[] {
  const fatesOf = (side: Fates, cause: FateChange['cause']) => ({
    ruleLines: side.rules.map(({ line }) => line),
    fates: shownFates(side, cause).map((fate) => {
      if (fate.kind !== 'put') return { fate: fateName(fate) };
      const { queue, queueManager, keepHeader } = fate.action;
      return { fate: fateName(fate), target: queue, targetQMgr: queueManager || null, keepHeader };
    }),
  });
  const timeToDiscard = ({ attempts, ms }: TimeToDiscard) => ({ attempts, seconds: Math.floor(ms / 1000) });
  const records = changes.map(({ cause, before, after, newlyDiscards, fromAgeMs, sooner, count: amount }) =>
    jsonLine({
      type: 'change',
      reason: cause?.reason ?? null,
      destQ: cause?.destQ ?? null,
      count: amount,
      newlyDiscards,
      fromAgeSeconds: fromAgeMs === undefined ? null : Math.floor(fromAgeMs / 1000),
      sooner: sooner ? { before: timeToDiscard(sooner.before), after: timeToDiscard(sooner.after) } : null,
      before: fatesOf(before, cause),
      after: fatesOf(after, cause),
    }),
  );
  return [...records, jsonLine({ type: 'comparison', seen, undecided, unsafe: isUnsafe })];
}
