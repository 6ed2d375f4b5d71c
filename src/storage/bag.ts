import { BATCH_ROWS, type Batch } from '../data/batch.ts';
import type { Type } from '../data/types.ts';
import { rowRange } from '../data/vector.ts';
import type { Changes } from '../plan/changes.ts';
import type { Memory } from './pool.ts';
import { RowStore } from './row-store.ts';
import { ZSet } from './z-set.ts';

/** The rows that a stream of changes adds up to, kept in the cheapest way that its kind of change allows. */
export class Bag {
  readonly #types: readonly Type[];
  readonly #changes: Changes;
  readonly #parent: Memory;
  #memory: Memory;
  #rows: RowStore | ZSet;

  constructor(types: readonly Type[], changes: Changes, memory: Memory) {
    this.#types = types;
    this.#changes = changes;
    this.#parent = memory;
    this.#memory = memory.child();
    this.#rows = changes === 'any' ? new ZSet(types, this.#memory) : RowStore.empty(types, this.#memory);
  }

  /** How many entries are stored. */
  get size(): number {
    return this.#rows.size;
  }

  add(batch: Batch): void {
    if (this.#rows instanceof ZSet) this.#rows.add(batch);
    else if (this.#changes !== 'replace' || batch.weights === null) this.#rows.append(batch);
    else if (this.size > 0) this.retain(new Int32Array(0));
  }

  /** An id for each row, repeated for its copies. Ask only at a quiet point; earlier ids and batches become invalid. */
  ids(): Int32Array {
    const rows = this.#rows;
    if (rows instanceof RowStore) return rowRange(0, rows.size);
    rows.compact();
    const live = rows.liveIds();
    if (live.some((id) => rows.weightOf(id) < 0)) throw new Error('a row was retracted more often than it was added');
    const ids = new Int32Array(live.reduce((sum, id) => sum + rows.weightOf(id), 0));
    let count = 0;
    for (const id of live) for (let copies = rows.weightOf(id); copies > 0; copies--) ids[count++] = id;
    return ids;
  }

  read(ids: Int32Array): Batch {
    return this.#rows.read(ids).withWeights(null);
  }

  *batches(ids = this.ids()): Generator<Batch> {
    for (let start = 0; start < ids.length; start += BATCH_ROWS)
      yield this.read(ids.subarray(start, start + BATCH_ROWS));
  }

  /** Keeps just these rows, in this order. Not for `any` changes. */
  retain(ids: Int32Array): void {
    const memory = this.#parent.child();
    const rows = RowStore.empty(this.#types, memory);
    for (const batch of this.batches(ids)) rows.append(batch);
    this.release();
    [this.#memory, this.#rows] = [memory, rows];
  }

  release(): void {
    this.#memory.release();
  }
}
