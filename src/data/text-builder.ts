import { newBytes, newInts } from './scratch.ts';
import { copyBytes } from './utf8.ts';
import { textVector, type Nulls, type TextVector } from './vector.ts';

/** Collects a known number of spans into a text vector. A span that is given twice running is copied once. */
export class TextBuilder {
  #bytes: Uint8Array;
  readonly #starts: Int32Array;
  readonly #ends: Int32Array;
  #rows = 0;
  #size = 0;
  #lastBytes: Uint8Array | undefined;
  #lastStart = 0;
  #lastEnd = 0;

  constructor(length: number) {
    this.#bytes = newBytes(length * 16);
    this.#starts = newInts(length);
    this.#ends = newInts(length);
  }

  append(bytes: Uint8Array, start: number, end: number): void {
    if (start !== this.#lastStart || end !== this.#lastEnd || bytes !== this.#lastBytes) {
      if (this.#size + end - start > this.#bytes.length) {
        const larger = newBytes(2 * (this.#size + end - start));
        larger.set(this.#bytes);
        this.#bytes = larger;
      }
      this.#size = copyBytes(bytes, start, end, this.#bytes, this.#size);
      this.#lastBytes = bytes;
      this.#lastStart = start;
      this.#lastEnd = end;
    }
    this.#starts[this.#rows] = this.#size - (end - start);
    this.#ends[this.#rows++] = this.#size;
  }

  /** Adds an empty span, as a NULL row has. */
  skip(): void {
    this.#starts[this.#rows] = this.#ends[this.#rows++] = 0;
  }

  finish(nulls: Nulls): TextVector {
    return textVector(this.#bytes, this.#starts, this.#ends, nulls);
  }
}
