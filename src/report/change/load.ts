import { MQ, describeReason } from '../../message/symbols.js';
import type { NumberSpan, planLoad } from '../../ops/change/load.js';
import type { PlanResult } from '../../ops/change/plan.js';
import { hasCriteria } from '../../ops/selection.js';
import { count } from '../text/text.js';

export type LoadPlan = Awaited<ReturnType<typeof planLoad>>;

const spanText = ({ first, last }: NumberSpan) =>
  first === last ? `message ${count(first)}` : `messages ${count(first)} to ${count(last)}`;

const subjectOf = (span: NumberSpan) =>
  span.first === span.last ? `Message ${count(span.first)}` : `The group of ${spanText(span)}`;

export const tooLongLine = (span: NumberSpan): string =>
  `${subjectOf(span)} would be refused: ${describeReason(MQ.MQRC_MSG_TOO_BIG_FOR_Q)}.`;

/** Which messages of the file a load that ended early has put, and how to put only the others. */
export function unfinishedLoadLines(
  plan: LoadPlan,
  { totals, refused }: PlanResult,
  request: Parameters<typeof planLoad>[1],
  commandFor: (skip: number, limit: number) => string,
): string[] {
  if (totals.moved === plan.steps.length) return [];
  const { moved: loaded, 'in-doubt': inDoubt } = plan.reach;
  const isAtLimit = totals.resting.has('group-past-limit');
  const resume = (skip: number) =>
    commandFor(skip, isAtLimit ? 0 : plan.limit - totals.moved - (skip === inDoubt?.last ? totals.inDoubt : 0));
  const order = plan.isReordered ? ", with each group in its first member's place" : '';
  const selected = hasCriteria(request) ? ', as far as selected' : '';
  const which = (span: NumberSpan) => `${spanText(span)} of the file${order}${selected}`;
  const done = loaded ? `Loaded ${which(loaded)}.` : undefined;
  const rest = `  ${resume(loaded?.last ?? request.skip ?? 0)}`;
  if (inDoubt) {
    return [
      ...(done ? [done] : []),
      `In doubt: ${which(inDoubt)}. All of those were loaded, or none, and no later one.`,
      'Look for them on the queue, and ask its consumer. If they did not arrive, load the rest with:',
      rest,
      'If they did:',
      `  ${resume(inDoubt.last)}`,
    ];
  }
  const lines = [done ? `${done} To load only the rest:` : 'Nothing was loaded. To try again:', rest];
  if (!refused?.isOwnFault || isAtLimit) return lines;
  const span = plan.spanOf(refused.step);
  const what = subjectOf(span);
  return [...lines, `${what} was refused for a reason of its own. To go on without it:`, `  ${resume(span.last)}`];
}
