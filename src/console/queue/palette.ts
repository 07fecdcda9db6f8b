/** Each can be told from the others, and from the background of both themes. */
const COLOURS = ['#4c84e8', '#e8963a', '#2fa596', '#a574dc', '#de6a86', '#9aae3c'];
const OTHER = '#8f98a6';

/** Gives the charted causes their colours. A cause keeps its colour while filters change, if there are enough. */
export class CauseColours {
  /** By colour. */
  readonly #causes: string[] = [];

  cover(causes: string[]): void {
    for (const cause of causes.filter((each) => !this.#causes.includes(each))) {
      const isFull = this.#causes.length === COLOURS.length;
      const free = isFull ? this.#causes.findIndex((holder) => !causes.includes(holder)) : this.#causes.length;
      if (free >= 0) this.#causes[free] = cause;
    }
  }

  colourOf(cause: string | null): string {
    return COLOURS[this.#causes.indexOf(cause ?? '')] ?? OTHER;
  }
}
