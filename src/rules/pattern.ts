import { Fields, NUMBER_FIELDS, type NumberKeyword, TEXT_FIELDS, type TextKeyword } from './fields.js';
import type { Matcher } from './table.js';
import { compileWildcard } from './wildcard.js';

/** One condition of a rule, in one spelling. A lone `*` asks for nothing, and is not kept as a pattern. */
export type Pattern =
  | { readonly kind: 'text'; readonly keyword: TextKeyword; readonly wildcard: string }
  | { readonly kind: 'number'; readonly keyword: NumberKeyword; readonly value: number };

export const quote = (text: string): string => `'${text.replaceAll("'", "''") || ' '}'`;

/** A pattern as a table would say it. */
export const spellPattern = (pattern: Pattern): string =>
  `${pattern.keyword}(${pattern.kind === 'text' ? quote(pattern.wildcard) : pattern.value})`;

export function testOf(pattern: Pattern): (fields: Fields, nowMs: number) => boolean {
  if (pattern.kind === 'number') {
    const [field, value] = [NUMBER_FIELDS[pattern.keyword], pattern.value];
    return ({ letter }) => field.read(letter) === value;
  }
  const field = TEXT_FIELDS[pattern.keyword];
  const matches = compileWildcard(pattern.wildcard, field.width);
  return (fields) => fields.texts(field).some(matches);
}

export function matcherOf(patterns: readonly Pattern[]): Matcher {
  // Numbers first: they need no decoding.
  const tests = patterns.toSorted((a, b) => Number(a.kind !== 'number') - Number(b.kind !== 'number')).map(testOf);
  return (letter, nowMs, fields = new Fields(letter)) => {
    for (const test of tests) if (!test(fields, nowMs)) return false;
    return true;
  };
}
