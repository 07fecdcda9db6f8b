/** The steps left for a proof. A proof that runs out of them fails. */
export interface Budget {
  steps: number;
}

/** Stands for a blank that only blanks and `*`s follow: it may be padding, which `?` does not match. */
const MAYBE_PADDING = '';

/** Characters with no `*` among them, and the least number of characters between them and the part before. */
interface WildcardPart {
  readonly gap: number;
  readonly characters: readonly string[];
}

/** A wildcard pattern, ready to be either side of `contains`. */
export interface WildcardShape {
  readonly wildcard: string;
  /** Its longest run of plain characters, which any pattern that it contains has too. */
  readonly run: string;
  readonly characters: readonly string[];
  readonly parts: readonly [WildcardPart, ...WildcardPart[]];
}

export function shapeOf(wildcard: string, isPadded: boolean): WildcardShape {
  const characters = Array.from(wildcard);
  for (let at = characters.length - 1; isPadded && (characters[at] === ' ' || characters[at] === '*'); at--) {
    if (characters[at] === ' ') characters[at] = MAYBE_PADDING;
  }
  // A `?` beside a `*` only asks for a longer gap: `*?`, `?*` and `*?*` are one pattern.
  let last = { gap: 0, characters: [] as string[] };
  const parts: [WildcardPart, ...WildcardPart[]] = [last];
  for (const [run] of wildcard.matchAll(/[*?]+|[^*?]+/g)) {
    if (run.includes('*')) parts.push((last = { gap: run.replaceAll('*', '').length, characters: [] }));
    else last.characters.push(...Array.from(run));
  }
  const run = wildcard.split(/[*?]/).reduce((longest, one) => (one.length > longest.length ? one : longest));
  return { wildcard, run, characters, parts };
}

/** Whether `wide` is sure to match all that `narrow` matches, whatever the wildcards of `narrow` stand for. */
export function contains(
  { run, parts }: WildcardShape,
  { wildcard, characters: narrow }: WildcardShape,
  budget: Budget,
): boolean {
  budget.steps -= wildcard.length >> 3;
  if (!wildcard.includes(run)) return false;
  const fitsAt = ({ characters }: WildcardPart, start: number) =>
    characters.every((wanted, index) => --budget.steps > 0 && admits(wanted, narrow[start + index]));
  if (!fitsAt(parts[0], 0)) return false;
  let next = parts[0].characters.length;
  for (const [index, part] of parts.entries()) {
    if (index === 0) continue;
    for (let gap = part.gap; gap > 0; next++) {
      if (next >= narrow.length || --budget.steps <= 0) return false;
      if (admits('?', narrow[next])) gap--;
    }
    const latest = narrow.length - part.characters.length;
    if (index === parts.length - 1) return latest >= next && fitsAt(part, latest);
    // Taking each part as early as it fits leaves the most room for the rest.
    while (!fitsAt(part, next)) if (++next > latest) return false;
    next += part.characters.length;
  }
  return next === narrow.length;
}

function admits(wanted: string, found: string | undefined): boolean {
  if (found === MAYBE_PADDING) return wanted === ' ';
  return wanted === '?' ? found !== undefined && found !== '*' : wanted === found;
}
