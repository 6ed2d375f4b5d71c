import { INT_MASK, INT_SHIFT } from '../paged.ts';
import { PAGE_BYTES } from '../page.ts';
import type { Memory } from '../pool.ts';
import { RadixSort, WORK_BYTES } from './radix.ts';
import { compareKeys, KEY_SIZE, SIZE, type Block, type Cursor } from './records.ts';

/** In place of a record's key size, while `drop` is at work. */
const DROPPED = -1;

/** A reader has this many records sorted, and brought into the cache, at a time. */
const STRIDE = 64;

/** How many records of a page are looked at to tell how far the input is from being sorted. */
const SAMPLE = 8;

/** A page, or the room for one record that is larger. */
interface Extent {
  readonly memory: Memory;
  readonly words: Int32Array;
  used: number;
}

/** The records that a sort has in memory. They stay in their order of arrival, and a rank is a place in sorted order. */
export class Load {
  readonly #memory: Memory;
  #extents: Extent[] = [];
  #pages: Int32Array[] = [];
  #count = 0;
  #words = 0;
  #sort: RadixSort | undefined;

  constructor(memory: Memory) {
    this.#memory = memory.child();
  }

  get count(): number {
    return this.#count;
  }

  get words(): number {
    return this.#words;
  }

  get bytes(): number {
    return 4 * this.#words + WORK_BYTES * this.#count;
  }

  add(block: Block): void {
    this.#sort = undefined;
    const before = this.#count;
    for (let start = 0, end = 0; start < block.length; start = end) {
      let extent = this.#extents.at(-1);
      if (extent === undefined || !fits(extent, 0, block[start + SIZE])) extent = this.#extend(block[start + SIZE]);
      for (; end < block.length && fits(extent, end - start, block[end + SIZE]); end += block[end + SIZE])
        this.#count++;
      extent.words.set(block.subarray(start, end), extent.used);
      extent.used += end - start;
    }
    this.#words += block.length;
    this.#memory.reserve(WORK_BYTES * (this.#count - before));
  }

  /** The records from one rank up to another. It is valid until the load changes. */
  cursor(from = 0, to = this.#count): Cursor {
    return new RankCursor(this.#pages, this.#sorted(0), from, to);
  }

  /** How many records have a key below that of the given one. It counts no further than `most`. */
  rankOf(record: Int32Array, most: number): number {
    const { order } = this.#sorted(most);
    let [low, high] = [0, most];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compareKeys(this.#pages[order[middle] >>> INT_SHIFT], order[middle] & INT_MASK, record, 0) < 0)
        low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** How often a record sorts after one that came this share of the load later: half the time, for random input. */
  disorder(distance: number): number {
    const extents = this.#extents;
    const gap = Math.floor(extents.length * distance);
    if (gap === 0) return 1;
    let [pairs, inverted] = [0, 0];
    for (const [i, late] of extents.slice(gap).entries()) {
      const { words, used } = extents[i];
      for (let n = 0, at = 0, lateAt = 0; n < SAMPLE && at < used && lateAt < late.used; n++, pairs++) {
        inverted += Number(compareKeys(words, at, late.words, lateAt) > 0);
        at += words[at + SIZE];
        lateAt += late.words[lateAt + SIZE];
      }
    }
    return inverted / pairs;
  }

  /** Removes the records from one rank up to another. The rest close up where they are, so this takes no memory. */
  drop(from: number, to: number): void {
    const extents = this.#extents;
    if (to - from === this.#count) for (const extent of extents) extent.used = 0;
    else {
      const { order } = this.#sorted(to === this.#count ? from : to);
      for (let i = from; i < to; i++) this.#pages[order[i] >>> INT_SHIFT][(order[i] & INT_MASK) + KEY_SIZE] = DROPPED;
      closeUp(extents);
    }
    for (const { memory, used } of extents) if (used === 0) memory.release();
    this.#extents = extents.filter(({ used }) => used > 0);
    this.#pages = this.#extents.map(({ words }) => words);
    this.#words = this.#extents.reduce((sum, { used }) => sum + used, 0);
    this.#count -= to - from;
    this.#memory.reserve(-WORK_BYTES * (to - from));
    this.#sort = undefined;
  }

  #extend(size: number): Extent {
    const memory = this.#memory.child();
    const words = 4 * size > PAGE_BYTES ? new Int32Array(memory.oversized(4 * size).buffer) : memory.page().ints;
    this.#pages.push(words);
    this.#extents.push({ memory, words, used: 0 });
    return this.#extents[this.#extents.length - 1];
  }

  #sorted(count: number): RadixSort {
    this.#sort ??= new RadixSort(this.#pages, numbered(this.#extents, this.#count));
    this.#sort.sort(count);
    return this.#sort;
  }
}

/** Whether a record can follow `ahead` more words. Its offset must be one that a page could have. */
function fits({ words, used }: Extent, ahead: number, size: number): boolean {
  return used + ahead <= INT_MASK && used + ahead + size <= words.length;
}

function numbered(extents: readonly Extent[], count: number): Int32Array {
  const records = new Int32Array(count);
  let i = 0;
  for (const [page, { words, used }] of extents.entries())
    for (let at = 0; at < used; at += words[at + SIZE]) records[i++] = (page << INT_SHIFT) | at;
  return records;
}

/** A record fits where it is, so none moves past its own place. */
function closeUp(extents: readonly Extent[]): void {
  let target = 0;
  for (const extent of extents) {
    const { words, used } = extent;
    extent.used = 0;
    for (let at = 0, size = 0; at < used; at += size) {
      size = words[at + SIZE];
      if (words[at + KEY_SIZE] === DROPPED) continue;
      while (!fits(extents[target], 0, size)) target++;
      const { words: to, used: offset } = extents[target];
      for (let i = 0; i < size; i++) to[offset + i] = words[at + i];
      extents[target].used += size;
    }
  }
}

class RankCursor implements Cursor {
  words: Int32Array = new Int32Array(0);
  at = 0;
  readonly #pages: readonly Int32Array[];
  readonly #sort: RadixSort;
  readonly #end: number;
  #rank: number;
  #ready: number;

  constructor(pages: readonly Int32Array[], sort: RadixSort, from: number, to: number) {
    this.#pages = pages;
    this.#sort = sort;
    this.#rank = this.#ready = from;
    this.#end = to;
  }

  next(): boolean {
    if (this.#rank === this.#ready && !this.#prepare()) return false;
    const record = this.#sort.order[this.#rank++];
    this.words = this.#pages[record >>> INT_SHIFT];
    this.at = record & INT_MASK;
    return true;
  }

  #prepare(): boolean {
    this.#ready = Math.min(this.#rank + STRIDE, this.#end);
    this.#sort.sort(this.#ready);
    this.#sort.touch(this.#rank, this.#ready);
    return this.#rank < this.#ready;
  }
}
