import type { Batch } from '../../data/batch.ts';
import type { Keys } from '../../plan/plan.ts';
import { bloomOf, type Bloom } from '../../storage/bloom.ts';
import { hashKeys } from '../../storage/hash.ts';
import { KeyTable } from '../../storage/key-table.ts';
import type { Memory } from '../../storage/pool.ts';
import { positionsAt, typesOf } from '../columns.ts';

/** With more rows than this, a filter would no longer fit the processor's cache. */
const MAX_HASHES = 1 << 20;

/**
 * The operator of a Keys node: the keys that one input of a join has given. Retractions are ignored, since a key too
 * many only costs time. Once no taker is left it collects nothing, and lets fragments pass.
 */
export class KeySet {
  readonly plan: Keys;
  /** The nodes that make use of it. */
  readonly takers: { readonly state: string }[] = [];
  /** The input has ended, so these are all its keys. */
  complete = false;
  /** The distinct keys so far, unless they are not wanted or have become too many. */
  values: KeyTable | undefined;
  readonly #columns: readonly number[];
  readonly #memory: Memory;
  #hashes: Int32Array[] | undefined = [];
  #rows = 0;
  #bloom: Bloom | undefined;

  /** `memory` must outlast the node. */
  constructor(plan: Keys, memory: Memory) {
    this.plan = plan;
    this.#columns = positionsAt(plan.input, plan.key);
    this.#memory = memory.child();
    if (plan.listed > 0) this.values = new KeyTable(typesOf(plan.key), this.#memory);
  }

  /** Undefined until the keys are complete, or if they are too many. */
  get bloom(): Bloom | undefined {
    if (this.complete && this.#hashes !== undefined) [this.#bloom, this.#hashes] = [bloomOf(this.#hashes), undefined];
    return this.#bloom;
  }

  push(batch: Batch): Batch {
    this.#dropIfUnwanted();
    const keys = batch.pick(this.#columns);
    if ((this.#rows += batch.length) > MAX_HASHES) this.#hashes = undefined;
    this.#hashes?.push(hashKeys(keys.columns(), keys.length).hashes.slice());
    this.values?.add(keys);
    if ((this.values?.size ?? 0) > this.plan.listed) this.#dropValues();
    return batch;
  }

  end(): undefined {
    this.complete = true;
  }

  detach(): object | undefined {
    this.#dropIfUnwanted();
    return this.#hashes === undefined && this.values === undefined ? {} : undefined;
  }

  #dropIfUnwanted(): void {
    if (this.takers.some(({ state }) => state === 'open')) return;
    this.#hashes = undefined;
    this.#dropValues();
  }

  #dropValues(): void {
    this.values = undefined;
    this.#memory.release();
  }
}
