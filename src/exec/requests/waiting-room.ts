import type { Batch } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import type { Memory } from '../../storage/pool.ts';
import { RowStore } from '../../storage/row-store.ts';

/** Holds rows until their keys, which the caller numbers, have a verdict: to go on, or to be dropped. */
export class WaitingRoom {
  readonly #types: readonly Type[];
  readonly #parent: Memory;
  /** While a key is pending, the ids of the rows that wait for it. */
  readonly #states: (boolean | number[])[] = [];
  #store: { readonly rows: RowStore; readonly memory: Memory } | undefined;
  /** How many keys are pending, or have rows that are still on their way out. */
  #pending = 0;

  constructor(types: readonly Type[], memory: Memory) {
    this.#types = types;
    this.#parent = memory;
  }

  /** A new key, with its verdict if that is known already. */
  add(id: number, verdict?: boolean): void {
    this.#states[id] = verdict ?? [];
    if (verdict === undefined) this.#pending++;
  }

  /** Gives the rows that can go on at once. */
  enter(batch: Batch, ids: Int32Array): Batch {
    const [ready, held]: [number[], number[]] = [[], []];
    const first = this.#store?.rows.size ?? 0;
    for (const [row, id] of ids.entries()) {
      const state = this.#states[id];
      if (state === true) ready.push(row);
      else if (state !== false) state.push(first + held.push(row) - 1);
    }
    if (held.length > 0) {
      const memory = this.#store?.memory ?? this.#parent.child();
      this.#store ??= { memory, rows: RowStore.empty(this.#types, memory) };
      this.#store.rows.append(batch.take(Int32Array.from(held)));
    }
    return batch.take(Int32Array.from(ready));
  }

  /** Gives pending keys their verdict at once, and then the rows that go on. */
  settle(ids: readonly number[], verdict: boolean): Generator<Batch> {
    const rows = verdict ? ids.flatMap((id) => this.#states[id] as number[]) : [];
    for (const id of ids) this.#states[id] = verdict;
    return this.#leave(Int32Array.from(rows), ids.length);
  }

  *#leave(rows: Int32Array, keys: number): Generator<Batch> {
    yield* this.#store?.rows.batches(rows) ?? [];
    if ((this.#pending -= keys) > 0) return;
    this.#store?.memory.release();
    this.#store = undefined;
  }
}
