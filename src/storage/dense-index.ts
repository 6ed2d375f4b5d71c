/**
 * Direct addressing for a finished column of whole numbers that lie close together, as generated keys do.
 *
 * A bit for each number in their range says whether it is there, and its rank among those that are says where its row
 * is listed. That takes a quarter of a byte for each number, so the table stays in cache where a hash table would not,
 * and keys that come in order are looked up in order.
 */
import { newInts } from '../data/scratch.ts';
import { POWERS_OF_TEN, type Exact } from '../data/exact.ts';
import type { Vector } from '../data/vector.ts';
import type { StoredColumn } from './column.ts';
import { INDEX_BYTES, NO_ROW } from './hash-index.ts';
import { PAGE_BYTES } from './page.ts';
import { byteAt, DOUBLE_SHIFT, type Doubles } from './paged.ts';
import type { Memory } from './pool.ts';

/** The range may be this much wider than the keys are many, which keeps the index within a hash table's size. */
const SPARSENESS = 4 * (INDEX_BYTES - 4);
/** A range this wide is always small enough. */
const SMALL_RANGE = 4 * PAGE_BYTES - 64;
const MAX_RANGE = 2 ** 30;

/** Plain data. */
export interface DenseIndexData {
  readonly least: number;
  readonly range: number;
  /** Two ints for each 32 numbers: their bits, and how many bits come before them. */
  readonly words: Int32Array;
  /** For each key in order, its first row. */
  readonly rows: Int32Array;
}

/** An index with room for the column's keys and no rows yet. Undefined unless they suit one. */
export function denseIndexFor(
  { cells, nulls }: StoredColumn,
  size: number,
  memory: Memory,
): DenseIndexData | undefined {
  if (cells.layout !== 'number' || cells.scale !== 0) return undefined;
  const pages = filledPages(cells.values, size);
  // A NULL holds 0, which may be far from the keys.
  if (nulls.length > 0) for (let row = 0; row < size; row++) if (byteAt(nulls, row) === 1) return undefined;
  const bounds = Float64Array.of(Infinity, -Infinity);
  for (const values of pages) widen(bounds, values);
  const [least, range] = [bounds[0], bounds[1] - bounds[0] + 1];
  if (!(range <= Math.min(Math.max(SPARSENESS * size, SMALL_RANGE), MAX_RANGE))) return undefined;

  const words = intsFor(2 * Math.ceil(range / 32), memory).fill(0);
  for (const values of pages) mark(words, values, least);
  return { least, range, words, rows: intsFor(rank(words), memory).fill(NO_ROW) };
}

/** For each key, its first row or NO_ROW. */
export function findDense({ least, range, words, rows }: DenseIndexData, vector: Vector): Int32Array {
  const values = numbersOf(vector);
  const [found, hits] = [newInts(values.length), newInts(values.length)];
  const count = locate(words, values, least, range, found, hits);
  resolve(words, rows, found, hits.subarray(0, count));
  const { nulls } = vector;
  if (nulls !== null) for (let i = 0; i < nulls.length; i++) if (nulls[i] === 1) found[i] = NO_ROW;
  return found;
}

/** Lists the stored rows from `first` on, whose keys are `values`, and gives the first row with each key. */
export function insertDense({ least, words, rows }: DenseIndexData, values: Float64Array, first: number): Int32Array {
  const heads = newInts(values.length);
  for (let i = 0; i < values.length; i++) {
    const place = rankOf(words, (values[i] - least) | 0);
    if (rows[place] === NO_ROW) rows[place] = first + i;
    heads[i] = rows[place];
  }
  return heads;
}

function filledPages(pages: Doubles, size: number): Float64Array[] {
  return pages.map((page, index) => page.subarray(0, Math.max(0, size - (index << DOUBLE_SHIFT))));
}

function intsFor(count: number, memory: Memory): Int32Array {
  if (4 * count <= PAGE_BYTES) return memory.page().ints.subarray(0, count);
  return new Int32Array(memory.oversized(4 * count).buffer);
}

/** The bounds become NaN at a value that is not a safe whole number. */
function widen(bounds: Float64Array, values: Float64Array): void {
  let [least, most] = [bounds[0], bounds[1]];
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value < least) least = value;
    if (value > most) most = value;
    if (!Number.isSafeInteger(value)) least = Number.NaN;
  }
  bounds[0] = least;
  bounds[1] = most;
}

function mark(words: Int32Array, values: Float64Array, least: number): void {
  for (let i = 0; i < values.length; i++) {
    const offset = (values[i] - least) | 0;
    words[(offset >>> 5) << 1] |= 1 << offset;
  }
}

/** Fills in the counts, and returns how many keys there are. */
function rank(words: Int32Array): number {
  let keys = 0;
  for (let at = 0; at < words.length; at += 2) {
    words[at + 1] = keys;
    keys += bitCount(words[at]);
  }
  return keys;
}

/** Sets each of `found` to NO_ROW or, for those that it lists as `hits`, to the key's offset. Returns how many. */
function locate(
  words: Int32Array,
  values: Float64Array,
  least: number,
  range: number,
  found: Int32Array,
  hits: Int32Array,
): number {
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    const distance = values[i] - least;
    const offset = distance | 0;
    let hit = 0;
    if (offset === distance && offset >>> 0 < range) hit = (words[(offset >>> 5) << 1] >>> offset) & 1;
    found[i] = offset | (hit - 1);
    hits[count] = i;
    count = (count + hit) | 0;
  }
  return count;
}

function resolve(words: Int32Array, rows: Int32Array, found: Int32Array, hits: Int32Array): void {
  for (let j = 0; j < hits.length; j++) found[hits[j]] = rows[rankOf(words, found[hits[j]])];
}

function rankOf(words: Int32Array, offset: number): number {
  const at = (offset >>> 5) << 1;
  return (words[at + 1] + bitCount(words[at] & ~(-1 << offset))) | 0;
}

function bitCount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = ((pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)) | 0;
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The keys as doubles, with NaN for those that cannot be in the index. */
function numbersOf(vector: Vector): Float64Array {
  if (vector.layout !== 'number') {
    const { values } = vector as { values: readonly (Exact | null)[] };
    return Float64Array.from(values, (value) => (typeof value === 'number' ? value : Number.NaN));
  }
  const unit = POWERS_OF_TEN[vector.scale];
  return unit === 1 ? vector.values : vector.values.map((value) => (value % unit === 0 ? value / unit : Number.NaN));
}
