/** A seeded random source: the small fast counting generator, sfc32. */
export class Random {
  #a = 0;
  #b: number;
  #c = 0;
  #counter = 1;

  constructor(seed: number) {
    this.#b = seed | 0;
    // Near seeds give near states until they have been mixed.
    for (let i = 0; i < 16; i++) this.fraction();
  }

  /** Uniform in [0, 1). */
  fraction(): number {
    const result = (this.#a + this.#b + this.#counter) | 0;
    this.#counter = (this.#counter + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  }

  /** A whole number from `low` to `high`, both included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)];
  }
}

/** The items numbered 1 to `count`, all drawn from one seeded source. */
export function* numbered<T>(seed: number, count: number, make: (random: Random, n: number) => T): Generator<T> {
  const random = new Random(seed);
  for (let n = 1; n <= count; n++) yield make(random, n);
}
