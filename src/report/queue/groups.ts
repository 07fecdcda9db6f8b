import type { GroupList } from '../../inspect/group-list.js';
import type { FoundGroup } from '../../inspect/turns.js';
import { type Part, isSegment } from '../../message/group.js';
import { missingText } from '../text/groups.js';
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
