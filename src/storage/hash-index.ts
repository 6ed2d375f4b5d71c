/**
 * An open-addressing hash table from keys to the first stored row that has them. NULL equals NULL here.
 *
 * A slot holds a hash and a row; the key itself stays in the row store. Work goes a batch at a time and in stages
 * (hash, find a slot with that hash, compare each column), so that cache misses overlap and no loop sees two types.
 */
import { newBytes, newInts } from '../data/scratch.ts';
import type { Vector } from '../data/vector.ts';
import { compareColumn, type StoredColumn } from './column.ts';
import { hashKeys } from './hash.ts';
import { grow, INT_MASK, INT_SHIFT, intAt, setInt, type Ints } from './paged.ts';
import type { Memory } from './pool.ts';

export const NO_ROW = -1;

/** The most that an index takes for each key. */
export const INDEX_BYTES = 32;

/**
 * The memory of some indexes. An index is built or doubled in one step, which could overdraw the budget by far. So
 * room is set aside as the keys come, and their holder feels the pressure while it can still spill.
 */
export class IndexRoom {
  readonly memory: Memory;
  #spare = 0;

  constructor(parent: Memory) {
    this.memory = parent.child();
  }

  /** Sets aside what this many keys may need, beyond what is in use. Call it with 0 before an index grows. */
  expect(keys: number): void {
    const spare = Math.max(0, keys * INDEX_BYTES - (this.memory.bytes - this.#spare));
    if (spare !== this.#spare) this.memory.reserve(spare - this.#spare);
    this.#spare = spare;
  }
}

export interface HashIndexData {
  /** Two ints a slot: the hash, then the row or NO_ROW. There are 2^bits slots, at most half of them in use. */
  slots: Ints;
  bits: number;
  keys: number;
  /** Every stored key has a perfect hash. */
  perfect: boolean;
}

export function emptyHashIndex(): HashIndexData {
  return { slots: [], bits: 0, keys: 0, perfect: true };
}

/** How rows with new keys get their ids. */
export type Admission =
  /** The batch is stored already, from this row on. */
  | { readonly first: number }
  /** Only rows with new keys are stored, by this function, so a key's id is the number of keys before it. */
  | { readonly store: (rows: Int32Array) => void };

export class HashIndex {
  readonly data: HashIndexData;
  readonly #columns: readonly StoredColumn[];
  readonly #memory: Memory;
  #slotMemory: Memory | undefined;

  constructor(columns: readonly StoredColumn[], memory: Memory, data = emptyHashIndex()) {
    this.#columns = columns;
    this.#memory = memory;
    this.data = data;
  }

  /** For each row of the keys, the stored row or NO_ROW. */
  find(keys: readonly Vector[], length: number): Int32Array {
    return this.data.keys === 0 ? newInts(length).fill(NO_ROW) : this.#locate(keys, length, undefined);
  }

  /** The same, but a new key is added, with the first row that has it. */
  insert(keys: readonly Vector[], length: number, admission: Admission): Int32Array {
    this.reserve(1);
    return this.#locate(keys, length, admission);
  }

  /** Makes room for this many keys, and returns whether the table had to grow. */
  reserve(keys: number): boolean {
    const { data } = this;
    if (data.bits > 0 && 2 * keys <= 2 ** data.bits) return false;
    const bits = Math.max(8, Math.ceil(Math.log2(2 * keys)));
    const [old, oldMemory] = [data.slots, this.#slotMemory];
    this.#slotMemory = this.#memory.child();
    data.slots = [];
    grow('ints', data.slots, 0, 2 * 2 ** bits, this.#slotMemory, NO_ROW);
    if (data.keys > 0) rehash(old, data.bits, data.slots, bits);
    data.bits = bits;
    oldMemory?.release();
    return true;
  }

  #locate(keys: readonly Vector[], length: number, admission: Admission | undefined): Int32Array {
    const { data } = this;
    const { hashes, perfect } = hashKeys(keys, length);
    if (admission !== undefined) data.perfect &&= perfect;
    const [found, slots] = [newInts(length), newInts(length)];
    const [trusted, shift] = [perfect && data.perfect, 32 - data.bits];
    let pending = newInts(length);
    const unsettled =
      trusted && admission !== undefined && data.slots.length === 1
        ? firstTryInPage(data.slots[0], shift, hashes, found, pending)
        : firstTry(data.slots, shift, hashes, found, pending, Number(trusted), Number(admission === undefined));
    pending = pending.subarray(0, unsettled);
    for (let j = 0; j < unsettled; j++) slots[pending[j]] = hashes[pending[j]] >>> shift;
    if (admission !== undefined && this.reserve(data.keys + unsettled)) return this.#locate(keys, length, admission);
    while (pending.length > 0) {
      const claimed = admission && newInts(pending.length);
      const before = data.keys;
      const candidates = advance(
        data,
        hashes,
        pending,
        slots,
        found,
        claimed,
        admission && 'first' in admission ? admission.first : NO_ROW,
      );
      if (claimed && data.keys > before && 'store' in admission)
        admission.store(claimed.subarray(0, data.keys - before));
      if (trusted) break;
      const differs = newBytes(length).fill(0);
      for (const [index, column] of this.#columns.entries())
        compareColumn(column, keys[index], candidates, found, differs);
      pending = retry(candidates, differs, slots);
    }
    return found;
  }
}

/**
 * Looks in each row's home slot, lists the rows that this does not settle, and returns how many. The loop has no
 * branch that depends on what it reads, so that its cache misses overlap and the next stage finds its slots in cache.
 */
function firstTry(
  pages: Ints,
  shift: number,
  hashes: Int32Array,
  found: Int32Array,
  pending: Int32Array,
  hitSettles: number,
  missSettles: number,
): number {
  let count = 0;
  for (let i = 0; i < hashes.length; i++) {
    const hash = hashes[i];
    const slot = hash >>> shift;
    const page = pages[slot >>> (INT_SHIFT - 1)];
    const at = (slot << 1) & INT_MASK;
    const row = page[at + 1];
    const empty = row >>> 31;
    found[i] = row;
    pending[count] = i;
    count = (count + (1 ^ ((empty & missSettles) | (~empty & hitSettles & +(page[at] === hash))))) | 0;
  }
  return count;
}

/** The same for a table of one page and keys that mostly hit, as with few groups. Then a branch is the cheaper. */
function firstTryInPage(
  page: Int32Array,
  shift: number,
  hashes: Int32Array,
  found: Int32Array,
  pending: Int32Array,
): number {
  let count = 0;
  for (let i = 0; i < hashes.length; i++) {
    const hash = hashes[i];
    const at = (hash >>> shift) << 1;
    const row = page[at + 1];
    found[i] = row;
    if (page[at] !== hash || row === NO_ROW) pending[count++] = i;
  }
  return count;
}

/**
 * Moves each pending row on to a slot that has its hash or is empty, and returns the rows for which it has the hash.
 * With `claimed`, a row takes the empty slot and is listed there.
 */
function advance(
  data: HashIndexData,
  hashes: Int32Array,
  pending: Int32Array,
  slots: Int32Array,
  found: Int32Array,
  claimed: Int32Array | undefined,
  first: number,
): Int32Array {
  const pages = data.slots;
  const mask = (1 << data.bits) - 1;
  let candidates = 0;
  let claims = 0;
  for (let j = 0; j < pending.length; j++) {
    const i = pending[j];
    const hash = hashes[i];
    for (let slot = slots[i] & mask; ; slot = (slot + 1) & mask) {
      const page = pages[slot >>> (INT_SHIFT - 1)];
      const at = (slot << 1) & INT_MASK;
      const row = page[at + 1];
      if (row === NO_ROW) {
        if (claimed === undefined) found[i] = NO_ROW;
        else {
          page[at] = hash;
          found[i] = page[at + 1] = first === NO_ROW ? data.keys + claims : first + i;
          claimed[claims++] = i;
        }
        break;
      }
      if (page[at] === hash) {
        found[i] = row;
        slots[i] = slot;
        pending[candidates++] = i;
        break;
      }
    }
  }
  data.keys += claims;
  return pending.subarray(0, candidates);
}

/** The candidates whose keys turned out to differ, each moved past its slot. */
function retry(candidates: Int32Array, differs: Uint8Array, slots: Int32Array): Int32Array {
  let count = 0;
  for (let j = 0; j < candidates.length; j++) {
    const i = candidates[j];
    if (differs[i] === 0) continue;
    slots[i]++;
    candidates[count++] = i;
  }
  return candidates.subarray(0, count);
}

/** A slot's place comes from the high bits of its hash, so this reads and writes both tables nearly in order. */
function rehash(from: Ints, fromBits: number, to: Ints, toBits: number): void {
  const mask = (1 << toBits) - 1;
  for (let old = 0; old < 1 << fromBits; old++) {
    const row = intAt(from, 2 * old + 1);
    if (row === NO_ROW) continue;
    const hash = intAt(from, 2 * old);
    let slot = hash >>> (32 - toBits);
    while (intAt(to, 2 * slot + 1) !== NO_ROW) slot = (slot + 1) & mask;
    setInt(to, 2 * slot, hash);
    setInt(to, 2 * slot + 1, row);
  }
}
