import type { Change, Comparison, Course } from '../inspect/compare.js';
import { causeText } from './names.js';
import { fateName, fateText, rulesText } from './routes.js';
import { type Palette, count, jsonLine, plural } from './text.js';

export function comparisonLines({ changes, seen, undecided, isUnsafe }: Comparison, palette: Palette): string[] {
  const sum = (groups: readonly Change[]) => groups.reduce((total, group) => total + group.count, 0);
  const discardable = sum(changes.filter(({ newlyDiscards }) => newlyDiscards));
  const verdict = `${plural(seen, 'message')}: ${count(sum(changes))} with another fate, ${count(discardable)} that can newly be discarded`;
  return [
    ...changes.flatMap((change) => changeLines(change, palette)),
    ...(undecided > 0
      ? [`${plural(undecided, 'message')} could not be compared: a rule asks about bytes that are missing.`]
      : []),
    (isUnsafe ? palette.red : palette.bold)(verdict),
  ];
}

function changeLines({ cause, before, after, newlyDiscards, count: amount }: Change, palette: Palette): string[] {
  const title = `${palette.bold(plural(amount, 'message'))}, ${cause ? causeText(cause) : 'of other causes'}`;
  const course = (label: string, { rules, fates }: Course) => [
    `  ${label}, ${rulesText(rules)}:`,
    ...fates.map((fate, at) => `    ${at > 0 ? 'failing that, ' : ''}${fateText(fate, palette)}`),
  ];
  return [
    newlyDiscards ? `${title}: ${palette.red('can newly be discarded')}` : title,
    ...course('before', before),
    ...course('after', after),
  ];
}

export function comparisonJson({ changes, seen, undecided, isUnsafe }: Comparison): string[] {
  const course = ({ rules, fates }: Course) => ({
    ruleLines: rules.map(({ line }) => line),
    fates: fates.map((fate) =>
      fate.kind === 'put'
        ? {
            fate: fateName(fate),
            target: fate.action.queue,
            targetQMgr: fate.action.queueManager || null,
            keepHeader: fate.action.keepHeader,
          }
        : { fate: fateName(fate) },
    ),
  });
  const records = changes.map(({ cause, before, after, newlyDiscards, count: amount }) =>
    jsonLine({
      type: 'change',
      reason: cause?.reason ?? null,
      destQ: cause?.destQ ?? null,
      count: amount,
      newlyDiscards,
      before: course(before),
      after: course(after),
    }),
  );
  return [...records, jsonLine({ type: 'comparison', seen, undecided, unsafe: isUnsafe })];
}
