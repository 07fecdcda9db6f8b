const WORD_BITS = 32;

/** A set of array indexes that finds its next member in logarithmic time: a bit for each, and a tree of summaries. */
export class IndexSet {
  readonly #words: number[] = [];
  /** Which words are not zero, from the time that there is more than one. */
  #summary: IndexSet | undefined;

  add(index: number): void {
    const at = index >>> 5;
    while (this.#words.length <= at) this.#words.push(0);
    if (at > 0 && !this.#summary) {
      this.#summary = new IndexSet();
      if (this.#word(0)) this.#summary.add(0);
    }
    if (!this.#word(at)) this.#summary?.add(at);
    this.#words[at] = this.#word(at) | (1 << (index % WORD_BITS));
  }

  delete(index: number): void {
    const at = index >>> 5;
    if (!this.#word(at)) return;
    this.#words[at] = this.#word(at) & ~(1 << (index % WORD_BITS));
    if (!this.#word(at)) this.#summary?.delete(at);
  }

  /** The least member that is `index` or more. */
  from(index: number): number | undefined {
    const at = index >>> 5;
    const rest = this.#word(at) & (-1 << (index % WORD_BITS));
    if (rest) return at * WORD_BITS + lowestBit(rest);
    const next = this.#summary?.from(at + 1);
    return next === undefined ? undefined : next * WORD_BITS + lowestBit(this.#word(next));
  }

  #word(at: number): number {
    return this.#words[at] ?? 0;
  }
}

const lowestBit = (word: number): number => 31 - Math.clz32(word & -word);
