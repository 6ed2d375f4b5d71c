/**
 * A stable sort of records by their keys, most significant bits first. It sorts only as far as it is asked to, so a
 * top-k pays for little more than its k, and a reader finds the records that were just sorted still in the cache.
 *
 * A range of records whose keys begin alike takes the next word of each key as its code. It is then distributed by the
 * highest bits in which the codes differ, or if it is short, sorted by insertion.
 */
import { INT_MASK, INT_SHIFT } from '../paged.ts';
import { KEY, KEY_SIZE, SIZE } from './records.ts';

const INSERTION_ROWS = 24;
/** More buckets than this make, and writing to them all misses the cache. */
const MAX_DIGIT_BITS = 11;
/** The records of a range this short all stay in the cache until they have been read. */
const CACHED_ROWS = 1024;
/** The codes that a range takes are for its depth only if it is a part of a range of that depth. */
const [STALE, CODED] = [0, 1];

/** What sorting takes for each record, besides the record. */
export const WORK_BYTES = 16;

const counts = new Int32Array((1 << MAX_DIGIT_BITS) + 1);

export class RadixSort {
  /** Each record as a page and an offset, as paged.ts would number it. */
  readonly order: Int32Array;
  /** Kept only so that the reads which warm the cache are not optimised away. */
  touched = 0;
  readonly #pages: readonly Int32Array[];
  readonly #codes: Int32Array;
  readonly #spareOrder: Int32Array;
  readonly #spareCodes: Int32Array;
  /** What is left to sort, leftmost last. Four numbers a range: start, end, words shared, and whether it is coded. */
  readonly #ranges: number[];
  /** The records before this place have been brought into the cache. */
  #warm = 0;

  constructor(pages: readonly Int32Array[], order: Int32Array) {
    const { length } = order;
    const work = new Int32Array(3 * length);
    this.order = order;
    this.#pages = pages;
    this.#codes = work.subarray(0, length);
    this.#spareOrder = work.subarray(length, 2 * length);
    this.#spareCodes = work.subarray(2 * length);
    this.#ranges = length > 1 ? [0, length, 0, STALE] : [];
  }

  /** Puts at least the first `count` records in their places. */
  sort(count: number): void {
    const ranges = this.#ranges;
    while (ranges.length > 0 && ranges[ranges.length - 4] < count) {
      const state = ranges.pop() as number;
      const depth = ranges.pop() as number;
      const end = ranges.pop() as number;
      const start = ranges.pop() as number;
      if (end - start <= CACHED_ROWS && end > this.#warm) this.touch(start, (this.#warm = end));
      if (state === STALE && !this.#code(start, end, depth)) continue;
      if (end - start <= INSERTION_ROWS) this.#insert(start, end, depth);
      else this.#distribute(start, end, depth);
    }
  }

  /** Brings records into the cache. The misses of a tight loop overlap, where those of sorting or copying would not. */
  touch(start: number, end: number): void {
    const pages = this.#pages;
    const order = this.order;
    let touched = 0;
    for (let i = start; i < end; i++) {
      const words = pages[order[i] >>> INT_SHIFT];
      const at = order[i] & INT_MASK;
      const size = words[at + SIZE];
      touched ^= words[at + (size >> 1)] ^ words[at + size - 1];
    }
    this.touched = touched;
  }

  /** False if the keys have ended. No key is the beginning of another, so they all end together. */
  #code(start: number, end: number, depth: number): boolean {
    const [pages, order, codes] = [this.#pages, this.order, this.#codes];
    if (pages[order[start] >>> INT_SHIFT][(order[start] & INT_MASK) + KEY_SIZE] === depth) return false;
    for (let i = start; i < end; i++) codes[i] = pages[order[i] >>> INT_SHIFT][(order[i] & INT_MASK) + KEY + depth];
    return true;
  }

  #insert(start: number, end: number, depth: number): void {
    const order = this.order;
    const codes = this.#codes;
    for (let i = start + 1; i < end; i++) {
      const code = codes[i];
      const record = order[i];
      let j = i;
      for (; j > start && codes[j - 1] >>> 0 > code >>> 0; j--) {
        codes[j] = codes[j - 1];
        order[j] = order[j - 1];
      }
      codes[j] = code;
      order[j] = record;
    }
    this.#descend(start, end, depth);
  }

  /** Leaves each run of equal codes, in a range that is sorted by them, to the next word. */
  #descend(start: number, end: number, depth: number): void {
    const codes = this.#codes;
    for (let to = end, from = end - 1; from > start; to = from--) {
      while (from > start && codes[from - 1] === codes[from]) from--;
      if (to - from > 1) this.#ranges.push(from, to, depth + 1, STALE);
    }
  }

  #distribute(start: number, end: number, depth: number): void {
    const order = this.order;
    const codes = this.#codes;
    let differing = 0;
    let descents = 0;
    for (let i = start + 1; i < end; i++) {
      differing |= codes[i] ^ codes[i - 1];
      descents |= Number(codes[i] >>> 0 < codes[i - 1] >>> 0);
    }
    if (descents === 0) return this.#descend(start, end, depth);

    const top = 32 - Math.clz32(differing);
    const bits = Math.min(top, MAX_DIGIT_BITS, 31 - Math.clz32(end - start));
    const shift = top - bits;
    const mask = (1 << bits) - 1;
    const spareOrder = this.#spareOrder;
    const spareCodes = this.#spareCodes;
    for (let digit = 0; digit <= mask; digit++) counts[digit] = 0;
    for (let i = start; i < end; i++) {
      counts[(codes[i] >>> shift) & mask]++;
      spareCodes[i - start] = codes[i];
      spareOrder[i - start] = order[i];
    }
    let stop = end;
    for (let digit = mask; digit >= 0; digit--) {
      const from = stop - counts[digit];
      if (stop - from > 1) this.#ranges.push(from, stop, depth, CODED);
      counts[digit] = stop = from;
    }
    for (let i = 0; i < end - start; i++) {
      const to = counts[(spareCodes[i] >>> shift) & mask]++;
      codes[to] = spareCodes[i];
      order[to] = spareOrder[i];
    }
  }
}
