import { Batch, BATCH_ROWS } from '../data/batch.ts';
import { newDoubles, newInts } from '../data/scratch.ts';
import { hasAmbiguousEquality, type Type } from '../data/types.ts';
import { valuesOf, vectorOf } from '../data/vector.ts';
import { KeyTable } from './key-table.ts';
import { addDouble, doubleAt, grow, readDoubles, type Doubles } from './paged.ts';
import type { Memory } from './pool.ts';

/** Whether a store holds enough dead entries to be worth rebuilding: the cost is then paid for by their making. */
export function isMostlyDead(size: number, live: number): boolean {
  return size > 2 * live + (live === 0 ? 0 : 256);
}

/**
 * What makes two rows one entry. A month equals 30 days but does not behave like them, so DISTINCT, which goes by
 * `equal`, may merge what a store of changes must keep apart.
 */
type Sameness = 'identical' | 'equal';

const INTERVAL_PARTS = ['months', 'days', 'micros'];

/** Adds a text column for each of the given ones, which tells apart its equal values that are not identical. */
export function withSpellings(batch: Batch, types: readonly Type[], columns: readonly number[]): Batch {
  const spellings = columns.map((column) =>
    vectorOf(
      'text',
      valuesOf(types[column], batch.column(column)).map((value) => JSON.stringify(value, INTERVAL_PARTS)),
    ),
  );
  return batch.beside(Batch.of(batch.length, spellings));
}

/** Distinct rows, each with the sum of its weights. */
export class ZSet {
  readonly #types: readonly Type[];
  readonly #sameness: Sameness;
  /** The columns in which equal values may differ. */
  readonly #ambiguous: readonly number[];
  readonly #parent: Memory;
  #memory: Memory;
  #table: KeyTable;
  #weights: Doubles = [];
  #live = 0;

  constructor(types: readonly Type[], memory: Memory, sameness: Sameness = 'identical') {
    this.#types = types;
    this.#sameness = sameness;
    this.#ambiguous = [...types.keys()].filter((column) => hasAmbiguousEquality(types[column]));
    this.#parent = memory;
    this.#memory = memory.child();
    this.#table = new KeyTable([...types, ...this.#spelt.map((): Type => 'text')], this.#memory);
  }

  /** How many entries there are, dead ones included. */
  get size(): number {
    return this.#table.size;
  }

  /** The columns whose spellings are stored after the row, as part of its key. */
  get #spelt(): readonly number[] {
    return this.#sameness === 'identical' ? this.#ambiguous : [];
  }

  weightOf(id: number): number {
    return doubleAt(this.#weights, id);
  }

  /** Adds the rows. Gives their ids, and for each +1 if it made its weight positive, -1 if it ended that, or else 0. */
  add(batch: Batch): { ids: Int32Array; crossings: Float64Array } {
    const before = this.size;
    const ids = this.#table.add(withSpellings(batch, this.#types, this.#spelt));
    const [sums, { weights }] = [this.#weights, batch];
    grow('doubles', sums, before, this.size, this.#memory, 0);
    const crossings = newDoubles(ids.length);
    for (let i = 0; i < ids.length; i++) {
      const old = doubleAt(sums, ids[i]);
      const weight = weights === null ? 1 : weights[i];
      addDouble(sums, ids[i], weight);
      crossings[i] = Number(old + weight > 0) - Number(old > 0);
      this.#live += Number(old + weight !== 0) - Number(old !== 0);
    }
    return { ids, crossings };
  }

  /** Adds the rows, and gives the change in the set of rows with a positive weight. */
  addDistinct(batch: Batch): Batch {
    const { ids, crossings } = this.add(batch);
    const rows = newInts(batch.length);
    let [count, retracts] = [0, false];
    for (let i = 0; i < crossings.length; i++) {
      if (crossings[i] !== 0) rows[count++] = i;
      retracts ||= crossings[i] < 0;
    }
    // A row must be taken back as it was given, which is as it is stored. The copy outlives a spill of the set.
    const changed = this.#ambiguous.length === 0 ? batch : Batch.of(ids.length, this.read(ids).columns());
    return changed.withWeights(retracts ? crossings : null).take(rows.subarray(0, count));
  }

  /** The ids of the entries whose weight is not zero. */
  liveIds(): Int32Array {
    const ids = newInts(this.#live);
    for (let id = 0, count = 0; count < ids.length; id++) if (this.weightOf(id) !== 0) ids[count++] = id;
    return ids;
  }

  /** Entries with their weights. The batch must not outlive the next `compact` or `release`. */
  read(ids: Int32Array): Batch {
    return this.#table.rows
      .read(ids)
      .pick([...this.#types.keys()])
      .withWeights(readDoubles(this.#weights, ids));
  }

  *batches(): Generator<Batch> {
    const ids = this.liveIds();
    for (let start = 0; start < ids.length; start += BATCH_ROWS)
      yield this.read(ids.subarray(start, start + BATCH_ROWS));
  }

  /** Drops the dead entries if they are most of it. Ids change. */
  compact(): void {
    if (!isMostlyDead(this.size, this.#live)) return;
    const fresh = new ZSet(this.#types, this.#parent, this.#sameness);
    for (const batch of this.batches()) fresh.add(batch);
    this.release();
    [this.#memory, this.#table, this.#weights] = [fresh.#memory, fresh.#table, fresh.#weights];
  }

  release(): void {
    this.#memory.release();
  }
}
