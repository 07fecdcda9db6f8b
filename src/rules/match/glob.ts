/** The characters of a pattern between two `*`s, as code points. */
type CodePoints = readonly number[];

const ANY = 0x3f;

/** `indexOf` can take quadratic time on a long needle, so it is given no more than this many characters. */
const MAX_NEEDLE = 64;

const widthOf = (codePoint: number): number => (codePoint > 0xffff ? 2 : 1);

/**
 * A test of free text, whole and with no padding: `*` is any run, and `?` any one character. It goes through the
 * text once, because a body can be 100 MB.
 */
export function compileGlob(pattern: string): (text: string) => boolean {
  const [first = [], ...middle] = pattern.split('*').map((run) => Array.from(run, (one) => one.codePointAt(0) ?? 0));
  const last = middle.pop();
  if (!last) return (text) => endOfRunAt(first, text, 0) === text.length;
  const finders = middle.map(finderOf);
  return (text) => {
    let next = endOfRunAt(first, text, 0);
    const lastStart = startOfLast(last.length, text);
    if (next < 0 || lastStart < next || endOfRunAt(last, text, lastStart) < 0) return false;
    // Taking each run as early as it fits leaves the most room for the rest, so nothing is ever tried again.
    for (const find of finders) if ((next = find(text, next)) < 0) return false;
    return next <= lastStart;
  };
}

/** Where a run ends if it stands at `start`, or -1. */
function endOfRunAt(run: CodePoints, text: string, start: number): number {
  let at = start;
  for (const wanted of run) {
    const found = text.codePointAt(at);
    if (found === undefined || (wanted !== ANY && wanted !== found)) return -1;
    at += widthOf(found);
  }
  return at;
}

/** Where the last `count` characters start. Negative if there are fewer. */
function startOfLast(count: number, text: string): number {
  let at = text.length;
  for (let left = count; left > 0; left--) at -= widthOf(text.codePointAt(at - 2) ?? 0);
  return at;
}

/** A search that gives the end of the first place, at or after `from`, where a run fits; or -1. */
type PieceFinder = (text: string, from: number) => number;

function finderOf(run: CodePoints): PieceFinder {
  const firstLiteral = run.findIndex((wanted) => wanted !== ANY);
  if (firstLiteral < 0) return (text, from) => endOfRunAt(run, text, from);
  // `*?A` is `?*A`, and a search is quicker for a run that starts with a known character.
  const [skipped, find] = [run.slice(0, firstLiteral), shiftAndFinderOf(run.slice(firstLiteral))];
  return (text, from) => {
    const start = endOfRunAt(skipped, text, from);
    return start < 0 ? -1 : find(text, start);
  };
}

/** Shift-and: bit n of the state is set while the run's first n + 1 characters fit the text just read. */
function shiftAndFinderOf(run: CodePoints): PieceFinder {
  const literals = run.includes(ANY) ? run.indexOf(ANY) : run.length;
  const needle = String.fromCodePoint(...run.slice(0, Math.min(literals, MAX_NEEDLE)));
  const words = Math.ceil(run.length / 32);
  const maskOf = (found: number) => {
    const mask = new Int32Array(words);
    run.forEach((wanted, bit) => {
      if (wanted === ANY || wanted === found) mask[bit >> 5] = (mask[bit >> 5] ?? 0) | (1 << bit);
    });
    return mask;
  };
  const masks = new Map([...new Set(run)].map((found) => [found, maskOf(found)]));
  const [otherMask, lastBit] = [maskOf(ANY), 1 << (run.length - 1)];

  return (text, from) => {
    let at = text.indexOf(needle, from);
    if (at < 0) return -1;
    const state = new Int32Array(words);
    while (at >= 0 && at < text.length) {
      const found = text.codePointAt(at) ?? 0;
      const mask = masks.get(found) ?? otherMask;
      let carry = 1;
      let live = 0;
      for (let word = 0; word < words; word++) {
        const before = state[word] ?? 0;
        live |= state[word] = ((before << 1) | carry) & (mask[word] ?? 0);
        carry = before >>> 31;
      }
      at += widthOf(found);
      if ((state[words - 1] ?? 0) & lastBit) return at;
      if (live === 0) at = text.indexOf(needle, at);
    }
    return -1;
  };
}
