import { isHeaderCut } from '../message/letter.js';
import { extentOf } from './content.js';
import { Fields } from './fields.js';
import type { Entry } from './parse.js';
import { type Pattern, cheapestFirst, isContent, testOf } from './pattern.js';
import type { Matcher } from './table.js';

const isOfHeader = (keyword: string | undefined) => keyword === 'DESTQ' || keyword === 'DESTQM' || keyword === 'REASON';

/** Patterns as a selection. Unlike a rule it can match a message with no MQDLH, and it says when it cannot tell. */
export function selectorOf(patterns: readonly Pattern[], entries: readonly Entry[]): Matcher {
  // A lone `*` leaves no pattern, but DESTQ(*) still asks for a message that has a destination.
  const needsHeader = entries.some(({ clauses }) => clauses.some(({ keyword }) => isOfHeader(keyword)));
  const tests = cheapestFirst(patterns).map((pattern) => ({ pattern, holds: testOf(pattern) }));
  return (letter, nowMs, fields = new Fields(letter)) => {
    let isDecided = true;
    if (needsHeader && !letter.header) {
      if (!isHeaderCut(letter)) return false;
      isDecided = false;
    }
    for (const { pattern, holds } of tests) {
      if (holds(fields, nowMs)) continue;
      if (isAtHand(pattern, fields)) return false;
      isDecided = false;
    }
    return isDecided || undefined;
  };
}

function isAtHand(pattern: Pattern, fields: Fields): boolean {
  const { letter } = fields;
  if (isContent(pattern)) return extentOf(pattern.kind, letter, fields.layers) <= letter.data.length;
  if (pattern.keyword === 'SIZE' || pattern.keyword === 'FORMAT') return fields.layers.bytesNeeded === 0;
  return !(isOfHeader(pattern.keyword) || pattern.keyword === 'AGE') || !isHeaderCut(letter);
}
