/**
 * A state module: one join input's rows, in order of arrival, with a hash index for each key that is probed.
 *
 * Row ids only grow, so the size of a SteM at some moment is that moment's stamp: a probe that is given it as its
 * horizon sees exactly the rows that had arrived by then, however late it runs.
 */
import type { Batch } from '../../data/batch.ts';
import { newDoubles, newInts, withScratch } from '../../data/scratch.ts';
import type { Type } from '../../data/types.ts';
import { rowRange, type NumberVector } from '../../data/vector.ts';
import { denseIndexFor, findDense, insertDense, type DenseIndexData } from '../../storage/dense-index.ts';
import { emptyHashIndex, HashIndex, IndexRoom, NO_ROW, type HashIndexData } from '../../storage/hash-index.ts';
import { appendDoubles, grow, intAt, readDoubles, setInt, type Doubles, type Ints } from '../../storage/paged.ts';
import type { Memory } from '../../storage/pool.ts';
import { RowStore, type RowStoreData } from '../../storage/row-store.ts';
import { isMostlyDead, ZSet } from '../../storage/z-set.ts';
import type { Context } from '../operator.ts';

/** The columns that a probe must match. With none, every row matches. */
export interface StemKey {
  readonly columns: readonly number[];
  readonly nullsMatch: readonly boolean[];
}

interface IndexData {
  readonly table: HashIndexData | DenseIndexData;
  /** How many rows are indexed. An index catches up when it is probed, so one that never is costs nothing. */
  rows: number;
  /** The rows of one key: the oldest, which the table finds, and then the others from the newest back. */
  readonly next: Ints;
}

export interface StemData {
  readonly rows: RowStoreData;
  readonly indexes: Map<string, IndexData>;
  readonly sealed?: boolean;
}

/** Row probing[i] of a batch matches the stored row stored[i]. */
export interface Pairs {
  readonly probing: Int32Array;
  readonly stored: Int32Array;
  /** No more follow. */
  readonly last: boolean;
}

/** For joins that ask only whether a row has any match. */
export interface Shortcuts {
  /** The most matches to give for each probe. */
  readonly most?: number;
  /** Stored rows that no probe need ever meet again. */
  readonly retired?: (row: number) => boolean;
}

const INDEXING_ROWS = 4096;

/** An index that a copy on this thread builds is shared with the original, and so must live as long as that does. */
const ORIGINALS = new WeakMap<RowStoreData, IndexRoom>();

export class Stem {
  rows: RowStore;
  /** A hint that its input has ended. */
  sealed = false;
  readonly #types: readonly Type[];
  readonly #context: Context;
  #memory: Memory;
  #room: IndexRoom;
  /** Only an eddy that has spilled needs these. Empty until the first that is not 0. */
  #stamps: Doubles = [];
  #indexes = new Map<string, IndexData>();
  readonly #tables = new Map<HashIndexData, HashIndex>();
  /** The sum of the weights, which is how many rows there are once retractions have cancelled theirs. */
  #net = 0;

  constructor(types: readonly Type[], context: Context) {
    this.#types = types;
    this.#context = context;
    this.#memory = context.memory.child();
    this.#room = new IndexRoom(this.#memory);
    this.rows = RowStore.empty(types, this.#memory);
  }

  get size(): number {
    return this.rows.size;
  }

  get bytes(): number {
    return this.#memory.bytes;
  }

  get hasStamps(): boolean {
    return this.#stamps.length > 0;
  }

  stampsOf(rows: Int32Array): Float64Array {
    return this.hasStamps ? readDoubles(this.#stamps, rows) : newDoubles(rows.length).fill(0);
  }

  /** For copies to adopt. */
  share(): StemData {
    ORIGINALS.set(this.rows.data, this.#room);
    // An index that is behind would have to be written to, while others are reading it.
    for (const [name, index] of this.#indexes) if (index.rows < this.size) this.#indexes.delete(name);
    return { rows: this.rows.data, indexes: this.#indexes, sealed: this.sealed };
  }

  /** Takes on the rows and indexes of a SteM that no longer changes. */
  adopt({ rows, indexes, sealed }: StemData): void {
    this.rows = new RowStore(rows, this.#memory);
    this.#room = ORIGINALS.get(rows) ?? this.#room;
    this.#indexes = indexes;
    this.sealed = sealed ?? false;
  }

  append(batch: Batch, stamps?: Float64Array): void {
    if (this.hasStamps || stamps?.some((stamp) => stamp > 0)) {
      if (!this.hasStamps) grow('doubles', this.#stamps, 0, this.size, this.#memory, 0);
      appendDoubles(this.#stamps, this.size, stamps ?? new Float64Array(batch.length), this.#memory);
    }
    this.rows.append(batch);
    this.#room.expect(this.size);
    this.#net += batch.weights?.reduce((sum, weight) => sum + weight, 0) ?? batch.length;
  }

  /** For each row of `values`, the oldest stored row with that key if it is below the horizon, or else NO_ROW. */
  find(key: StemKey, values: Batch, horizon: number): Int32Array {
    if (horizon === 0 || key.columns.length === 0) return newInts(values.length).fill(horizon === 0 ? NO_ROW : 0);
    const vectors = values.columns();
    const { table } = this.#index(key);
    const heads =
      'words' in table ? findDense(table, vectors[0]) : this.#hashIndex(key, table).find(vectors, values.length);
    if (horizon < this.size) for (let i = 0; i < heads.length; i++) if (heads[i] >= horizon) heads[i] = NO_ROW;
    for (const [index, { nulls }] of vectors.entries()) {
      if (nulls !== null && !key.nullsMatch[index])
        for (let i = 0; i < nulls.length; i++) if (nulls[i] === 1) heads[i] = NO_ROW;
    }
    return heads;
  }

  /**
   * Every match below the horizon, from the result of `find`, in pieces no larger than a batch. A probe whose matches
   * have all been given has its head set to NO_ROW.
   */
  *pairs(
    key: StemKey,
    heads: Int32Array,
    horizon: number,
    { most = Infinity, retired }: Shortcuts = {},
  ): Generator<Pairs> {
    const next = key.columns.length === 0 ? undefined : this.#indexes.get(key.columns.join())?.next;
    const walk: Walk = { heads, next, horizon, most, retired, probe: 0, row: heads.at(0) ?? NO_ROW, taken: 0 };
    // The room grows with the matches, since a small batch seldom has many.
    for (let fanOut = next?.length === 0 ? 1 : 8; walk.probe < heads.length; fanOut *= 8) {
      const room = Math.min(this.#context.batchRows, heads.length * Math.min(fanOut, Math.max(horizon, 1)));
      const [probing, stored] = [newInts(room), newInts(room)];
      const count = followChains(walk, probing, stored);
      if (count === 0) return;
      const ended = walk.probe === heads.length;
      for (const [from, to] of this.rows.pieces(stored.subarray(0, count)))
        yield { probing: probing.subarray(from, to), stored: stored.subarray(from, to), last: ended && to === count };
    }
  }

  /** Brought up to date. One that is far behind when the SteM is sealed may give way to a dense one, which cannot grow. */
  #index(key: StemKey): IndexData {
    const { columns } = key;
    const name = columns.join();
    let index = this.#indexes.get(name);
    if (index?.rows === this.size) return index;
    this.#room.expect(0);
    const { memory } = this.#room;
    const direct = this.sealed && columns.length === 1 && (index === undefined || 2 * index.rows < this.size);
    const dense = direct ? denseIndexFor(this.rows.data.columns[columns[0]], this.size, memory) : undefined;
    if (index === undefined || dense !== undefined || 'words' in index.table) {
      index = { table: dense ?? emptyHashIndex(), rows: 0, next: [] };
      this.#indexes.set(name, index);
    }
    const { table, next } = index;
    while (index.rows < this.size) {
      const [first, end] = [index.rows, Math.min(index.rows + INDEXING_ROWS, this.size)];
      // While every key has been new, the rest probably are too, and growing once beats doubling many times.
      if (!('words' in table) && first > 0 && next.length === 0) this.#hashIndex(key, table).reserve(this.size);
      withScratch(() => {
        const vectors = this.rows.read(rowRange(first, end)).pick(columns).columns();
        const heads =
          'words' in table
            ? insertDense(table, (vectors[0] as NumberVector).values, first)
            : this.#hashIndex(key, table).insert(vectors, end - first, { first });
        if ('words' in table ? table.rows.length < this.size : table.keys < end) chain(next, heads, first, memory);
      });
      index.rows = end;
    }
    return index;
  }

  #hashIndex({ columns }: StemKey, data: HashIndexData): HashIndex {
    if (!this.#tables.has(data)) {
      const stored = columns.map((column) => this.rows.data.columns[column]);
      this.#tables.set(data, new HashIndex(stored, this.#room.memory, data));
    }
    return this.#tables.get(data) as HashIndex;
  }

  /**
   * At a quiet point no probe is pending, so entries that cancel can go. If enough would, this rebuilds the SteM and
   * returns, for each row that it now has, an old id of that row.
   */
  compact(): Int32Array | undefined {
    if (!this.rows.weighted || !isMostlyDead(this.size, this.#net)) return undefined;
    const sums = new ZSet(this.#types, this.#context.memory);
    const firstIds = new Int32Array(this.size).fill(NO_ROW);
    let row = 0;
    for (const batch of this.rows.batches()) {
      for (const id of sums.add(batch).ids) {
        if (firstIds[id] === NO_ROW) firstIds[id] = row;
        row++;
      }
    }
    this.clear();
    for (const batch of sums.batches()) this.append(batch);
    const survivors = sums.liveIds().map((id) => firstIds[id]);
    sums.release();
    return survivors;
  }

  clear(): void {
    this.#memory.release();
    this.#memory = this.#context.memory.child();
    this.#room = new IndexRoom(this.#memory);
    this.#stamps = [];
    this.rows = RowStore.empty(this.#types, this.#memory);
    this.#indexes = new Map();
    this.#tables.clear();
    this.#net = 0;
  }
}

/** Links each row that is not the first of its key in behind the one that is. `next` stays empty until there is one. */
function chain(next: Ints, heads: Int32Array, first: number, memory: Memory): void {
  grow('ints', next, next.length === 0 ? 0 : first, first + heads.length, memory, NO_ROW);
  for (let i = 0; i < heads.length; i++) {
    if (heads[i] === first + i) continue;
    setInt(next, first + i, intAt(next, heads[i]));
    setInt(next, heads[i], first + i);
  }
}

/** Where a batch's probes have got to. Without `next`, all rows form one chain. */
interface Walk extends Shortcuts {
  readonly heads: Int32Array;
  readonly next: Ints | undefined;
  readonly horizon: number;
  readonly most: number;
  probe: number;
  row: number;
  /** How many matches the current probe has had. */
  taken: number;
}

/** Fills in more matches, and returns how many. */
function followChains(walk: Walk, probing: Int32Array, stored: Int32Array): number {
  const { heads, next, horizon, most, retired } = walk;
  const unique = next?.length === 0;
  let { probe, row, taken } = walk;
  let count = 0;
  while (count < probing.length) {
    if (row === NO_ROW || taken >= most) {
      if (row === NO_ROW) heads[probe] = NO_ROW;
      if (++probe === heads.length) break;
      row = heads[probe];
      taken = 0;
      continue;
    }
    if (row < horizon) {
      probing[count] = probe;
      stored[count++] = row;
      taken++;
    }
    if (next === undefined) row = row + 1 < horizon ? row + 1 : NO_ROW;
    else row = unique ? NO_ROW : retired === undefined ? intAt(next, row) : unlinkAfter(next, row, retired);
  }
  walk.probe = probe;
  walk.row = row;
  walk.taken = taken;
  return count;
}

/** The next row of a chain that is not retired, with those before it taken out for good. */
function unlinkAfter(next: Ints, row: number, retired: (row: number) => boolean): number {
  let following = intAt(next, row);
  while (following !== NO_ROW && retired(following)) following = intAt(next, following);
  setInt(next, row, following);
  return following;
}
