/** A seeded generator: a Weyl sequence through MurmurHash3's finaliser. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = mix(seed);
  }

  /** From 0 to just under 1. */
  next = () => mix((this.#state = (this.#state + 0x9e3779b9) | 0)) / 2 ** 32;

  /** Both ends included. */
  between = (least: number, most: number) => least + Math.floor(this.next() * (most - least + 1));

  chance = (probability: number) => this.next() < probability;

  pick = <T>(choices: readonly T[]) => choices[this.between(0, choices.length - 1)];

  several = <T>(least: number, most: number, make: () => T) => Array.from({ length: this.between(least, most) }, make);
}

function mix(value: number) {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}
