import type { GroupList } from '../../inspect/group-list.js';
import type { FoundGroup } from '../../inspect/turns.js';
import { type GroupParts, type Part, isSegment } from '../../message/group.js';
import { targetText } from '../text/names.js';
import { count, plural, printable } from '../text/text.js';

/** `message 2 of group 414D…`, or `segment at 4096 of message 1 of group 414D…`. */
export const partText = (part: Part): string =>
  `${isSegment(part) ? `segment at ${part.offset} of ` : ''}message ${part.sequence} of group ${part.groupId}`;

/** How much of a group is there. Unless `isFinal`, the browse ended before the queue did. */
export function extentText(group: FoundGroup, isFinal = true): string {
  const caveat = isFinal || group.isComplete ? '' : ', unless further down the queue';
  return `${plural(group.size, 'part')}, ${missingText(group.missing())}${caveat}`;
}

/** A line for each of the first groups. Each says what is missing from it. */
export function groupLines({ listed, count: all, incomplete }: GroupList, isFinal = true): string[] {
  const lines = listed.map((group) => {
    const name = group.destQ ? printable(group.destQ) : group.remote && targetText(group.remote);
    const destination = name ? ` for ${name}` : '';
    return `Group ${group.groupId}${destination}: ${extentText(group, isFinal)}`;
  });
  if (all === listed.length) return lines;
  const lacking = Math.max(0, incomplete - listed.length);
  return [...lines, `and ${plural(all - listed.length, 'more group')}, ${count(lacking)} of them incomplete`];
}

const MAX_RANGES = 5;

/** `message 2`, or `messages 1 to 3, 7`. Sequence numbers are written as MQ shows them. */
function rangesText(ranges: readonly (readonly [from: number, to: number])[]): string {
  const texts = ranges.slice(0, MAX_RANGES).map(([from, to]) => (from === to ? String(from) : `${from} to ${to}`));
  const isOne = ranges.length === 1 && ranges.every(([from, to]) => from === to);
  const others = ranges.slice(MAX_RANGES).reduce((sum, [from, to]) => sum + to - from + 1, 0);
  return `${isOne ? 'message' : 'messages'} ${texts.join(', ')}${others > 0 ? ` and ${count(others)} more` : ''}`;
}

/** `complete`, or `missing messages 1 to 3; segments of message 5; its end`. */
export function missingText({ absent, partial, lacksEnd }: ReturnType<GroupParts['missing']>): string {
  const gaps = [
    absent.length > 0 && rangesText(absent),
    partial.length > 0 && `segments of ${rangesText(partial.map((sequence) => [sequence, sequence]))}`,
    lacksEnd && 'its end',
  ].filter(Boolean);
  return gaps.length === 0 ? 'complete' : `missing ${gaps.join('; ')}`;
}
