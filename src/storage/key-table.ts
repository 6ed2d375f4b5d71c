import type { Batch } from '../data/batch.ts';
import { newInts } from '../data/scratch.ts';
import type { Type } from '../data/types.ts';
import { AscendingKeys } from './ascending-keys.ts';
import { HashIndex, IndexRoom } from './hash-index.ts';
import type { Memory } from './pool.ts';
import { RowStore } from './row-store.ts';

const SEED_ROWS = 512;

/** Distinct rows, numbered from 0 as they first appear. Weights are ignored. While they come in order, nothing is hashed. */
export class KeyTable {
  readonly rows: RowStore;
  readonly #room: IndexRoom;
  readonly #index: HashIndex;
  #ascending: AscendingKeys | undefined = new AscendingKeys();

  constructor(types: readonly Type[], memory: Memory) {
    this.rows = RowStore.empty(types, memory);
    this.#room = new IndexRoom(memory);
    this.#index = new HashIndex(this.rows.data.columns, this.#room.memory);
  }

  get size(): number {
    return this.rows.size;
  }

  /** The id of each row, or NO_ROW. The keys must have a column. */
  find(batch: Batch): Int32Array {
    this.#startHashing();
    return this.#index.find(batch.columns(), batch.length);
  }

  /** The id of each row. */
  add(batch: Batch): Int32Array {
    const keys = batch.withWeights(null);
    if (keys.width === 0 || keys.length === 0) {
      if (this.size === 0 && keys.width === 0) this.rows.append(keys.slice(0, 1));
      return newInts(keys.length).fill(0);
    }
    const numbered = this.#ascending?.add(keys);
    if (numbered !== undefined) this.rows.append(keys.take(numbered.fresh));
    const ids = numbered?.ids ?? this.#hash(keys);
    this.#room.expect(this.size);
    return ids;
  }

  #hash(keys: Batch): Int32Array {
    this.#startHashing();
    // The index makes room for every row whose key it lacks. If the keys are few, the first rows will show it nearly all.
    if (this.size === 0 && keys.length > SEED_ROWS) this.#hash(keys.slice(0, SEED_ROWS));
    this.#room.expect(0);
    return this.#index.insert(keys.columns(), keys.length, { store: (rows) => this.rows.append(keys.take(rows)) });
  }

  #startHashing(): void {
    if (this.#ascending === undefined) return;
    this.#ascending = undefined;
    if (this.size === 0) return;
    this.#room.expect(0);
    this.#index.reserve(this.size);
    for (const rows of this.rows.ranges())
      this.#index.insert(this.rows.read(rows).columns(), rows.length, { first: rows[0] });
    this.#room.expect(this.size);
  }
}
