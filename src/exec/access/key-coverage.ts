import type { Batch } from '../../data/batch.ts';
import { Queue } from '../../data/queue.ts';
import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { rowRange } from '../../data/vector.ts';
import { NO_ROW } from '../../storage/hash-index.ts';
import { KeyTable } from '../../storage/key-table.ts';
import type { Memory } from '../../storage/pool.ts';

/** A key that has been `scanned` may not be wanted yet. The last three are covered. */
type State = 'wanted' | 'asked' | 'scanned' | 'wanted and scanned' | 'looked up';

/** Which keys of a table are wanted, and which access method has covered each. */
export class KeyCoverage {
  wanted = 0;
  /** Wanted, and not covered. */
  owed = 0;
  lookedUp = 0;
  readonly #types: readonly Type[];
  readonly #table: KeyTable;
  readonly #states: (State | undefined)[] = [];
  /** The wanted keys that have not had their turn. */
  readonly #queue = new Queue<number>();

  constructor(types: readonly Type[], memory: Memory) {
    this.#types = types;
    this.#table = new KeyTable(types, memory);
  }

  /** How many keys have been wanted or scanned. */
  get known(): number {
    return this.#table.size;
  }

  /** Gives their ids. A key with a NULL in it matches nothing, and is not wanted. */
  want(keys: Batch): Int32Array {
    const ids = this.#add(keys);
    const nulls = keys.columns().flatMap((vector) => (vector.nulls === null ? [] : [vector.nulls]));
    for (const [row, id] of ids.entries()) {
      const state = this.#states[id];
      if ((state !== undefined && state !== 'scanned') || nulls.some((each) => each[row] === 1)) continue;
      this.wanted++;
      this.#states[id] = state === undefined ? 'wanted' : 'wanted and scanned';
      if (state !== undefined) continue;
      this.#queue.push(id);
      this.owed++;
    }
    return ids;
  }

  /** Up to `count` keys that are owed and have not been asked for. */
  next(count: number): { id: number; key: readonly Value[] }[] {
    const ids: number[] = [];
    while (ids.length < count && this.#queue.size > 0) {
      const id = this.#queue.shift();
      if (this.#states[id] === 'wanted') ids.push(id);
    }
    const keys = ids.length === 0 ? [] : this.#table.rows.read(Int32Array.from(ids)).toRows(this.#types);
    return ids.map((id, i) => ({ id, key: keys[i] }));
  }

  asked(id: number): void {
    this.#states[id] = 'asked';
  }

  /** The key will have another turn. */
  unasked(id: number): void {
    if (this.#states[id] !== 'asked') return;
    this.#states[id] = 'wanted';
    this.#queue.push(id);
  }

  /** Covers a key by its look-up, unless the scan was first. */
  found(id: number): boolean {
    if (this.#states[id] !== 'asked') return false;
    this.#states[id] = 'looked up';
    this.owed--;
    this.lookedUp++;
    return true;
  }

  /** Covers unique keys by their scanned rows, and gives the rows that no look-up has brought. */
  scanned(keys: Batch): Int32Array {
    const ids = this.#add(keys);
    for (const id of ids) {
      const state = this.#states[id];
      if (state === undefined) this.#states[id] = 'scanned';
      if (state !== 'wanted' && state !== 'asked') continue;
      this.#states[id] = 'wanted and scanned';
      this.owed--;
    }
    return this.#notLookedUp(ids);
  }

  /** The same rows, without covering or remembering anything. */
  notLookedUp(keys: Batch): Int32Array {
    return this.#notLookedUp(this.#table.find(keys));
  }

  #notLookedUp(ids: Int32Array): Int32Array {
    return rowRange(0, ids.length).filter((row) => ids[row] === NO_ROW || this.#states[ids[row]] !== 'looked up');
  }

  #add(keys: Batch): Int32Array {
    const ids = keys.length === 0 ? new Int32Array() : this.#table.add(keys);
    while (this.#states.length < this.#table.size) this.#states.push(undefined);
    return ids;
  }
}
