import { RFH2_FORMAT } from '../../message/rfh2.js';
import type { Pattern } from '../compile/pattern.js';
import { TEXT_FIELDS } from '../match/fields.js';
import { compileWildcard } from '../match/wildcard.js';
import { type Budget, type WildcardShape, contains, shapeOf } from './containment.js';

type Wild = Extract<Pattern, { wildcard: string }>;

const shapes = new WeakMap<Wild, WildcardShape>();

function shapeFor(pattern: Wild): WildcardShape {
  let shape = shapes.get(pattern);
  if (!shape) shapes.set(pattern, (shape = shapeOf(pattern.wildcard, pattern.kind === 'text')));
  return shape;
}

const isLiteral = (wildcard: string): boolean => !/[*?]/.test(wildcard);

/**
 * Whether every message that matches `narrow` is sure to match `wide`. FORMAT and PROPERTY can have several values,
 * and the one that satisfies `narrow` satisfies `wide` too, unless it is the MQHRF2 that no wildcard matches.
 */
export function implies(narrow: Pattern, wide: Pattern, budget: Budget): boolean {
  budget.steps--;
  if (narrow.keyword !== wide.keyword) return false;
  if (narrow.kind === 'number' && wide.kind === 'number') return narrow.value === wide.value;
  if (narrow.kind === 'id' && wide.kind === 'id') return narrow.hex === wide.hex;
  if (narrow.kind === 'bound' && wide.kind === 'bound') {
    return narrow.sign === wide.sign && (wide.sign === '>' ? narrow.limit >= wide.limit : narrow.limit <= wide.limit);
  }
  if (!('wildcard' in narrow && 'wildcard' in wide)) return false;
  if (narrow.kind === 'property' && wide.kind === 'property' && narrow.name !== wide.name) return false;
  if (narrow.keyword === 'FORMAT' && narrow.wildcard === RFH2_FORMAT) return wide.wildcard === RFH2_FORMAT;
  if (wide.kind === 'text' && wide.wildcard.endsWith(' *') && isLiteral(narrow.wildcard)) {
    // The blank can match padding, of which the narrow pattern says nothing.
    budget.steps -= wide.wildcard.length * (narrow.wildcard.length + 1);
    return compileWildcard(wide.wildcard, TEXT_FIELDS[wide.keyword].width)(narrow.wildcard);
  }
  return contains(shapeFor(wide), shapeFor(narrow), budget);
}

/** A pattern that matches every message that this one does not, if the language has one. */
export function oppositeOf(pattern: Pattern, known: readonly Pattern[]): Pattern | undefined {
  if (pattern.kind === 'number') {
    const isPersistence = pattern.keyword === 'PERSIST' && !isImpossible(pattern);
    return isPersistence ? { ...pattern, value: 1 - pattern.value } : undefined;
  }
  if (pattern.kind === 'text') {
    if (pattern.wildcard === '') return { ...pattern, wildcard: '?*' };
    return /^(?:\*?\?\*|\*\?)$/.test(pattern.wildcard) ? { ...pattern, wildcard: '' } : undefined;
  }
  if (pattern.kind !== 'bound') return undefined;
  // A message with no readable time is neither older nor younger than anything.
  if (pattern.keyword === 'AGE' && !known.some(({ keyword }) => keyword === 'AGE')) return undefined;
  const { sign, limit } = pattern;
  return sign === '>' ? { ...pattern, sign: '<', limit: limit + 1 } : { ...pattern, sign: '>', limit: limit - 1 };
}

/** A put settles persistence, so MQPER_PERSISTENCE_AS_Q_DEF is never found on a queue. */
export const isImpossible = (pattern: Pattern): boolean =>
  pattern.kind === 'number' && pattern.keyword === 'PERSIST' && pattern.value !== 0 && pattern.value !== 1;
