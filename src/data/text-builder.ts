import { newBytes, newInts } from './scratch.ts';
import { copyBytes } from './utf8.ts';
import { textVector, type Nulls, type TextVector } from './vector.ts';

/** Collects a known number of spans into a text vector. */
export class TextBuilder {
  #bytes: Uint8Array;
  readonly #offsets: Int32Array;
  #rows = 0;

  constructor(length: number, expectedBytes = length * 16) {
    this.#bytes = newBytes(expectedBytes);
    this.#offsets = newInts(length + 1);
    this.#offsets[0] = 0;
  }

  append(bytes: Uint8Array, start: number, end: number): void {
    const offset = this.#offsets[this.#rows];
    if (offset + end - start > this.#bytes.length) {
      const larger = newBytes(2 * (offset + end - start));
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    this.#offsets[++this.#rows] = copyBytes(bytes, start, end, this.#bytes, offset);
  }

  /** Adds an empty span, as a NULL row has. */
  skip(): void {
    this.#offsets[this.#rows + 1] = this.#offsets[this.#rows];
    this.#rows++;
  }

  finish(nulls: Nulls): TextVector {
    return textVector(this.#bytes, this.#offsets.subarray(0, -1), this.#offsets.subarray(1), nulls);
  }
}
