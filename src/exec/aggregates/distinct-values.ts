import type { Batch } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import type { Vector } from '../../data/vector.ts';
import type { Memory } from '../../storage/pool.ts';
import { ZSet } from '../../storage/z-set.ts';
import type { Accumulator, Collection } from './accumulator.ts';
import { groupsOf, tagged, untagged } from './folds.ts';

/** count(DISTINCT x) and its kin: passes a value on when it first enters a group, and retracts it when it has left. */
export class DistinctValues implements Collection {
  readonly #inner: Accumulator;
  readonly #types: readonly Type[];
  readonly #memory: Memory;
  #seen: ZSet;

  constructor(inner: Accumulator, types: readonly Type[], memory: Memory) {
    this.#inner = inner;
    this.#types = ['bigint', ...types];
    this.#memory = memory;
    this.#seen = new ZSet(this.#types, memory, 'equal');
  }

  open(start: number, end: number): void {
    this.#inner.open(start, end);
  }

  add(groups: Int32Array, args: Batch): void {
    const changes = this.#seen.addDistinct(tagged(groups, args));
    this.#inner.add(groupsOf(changes), untagged(changes));
  }

  results(groups: Int32Array): Vector {
    return this.#inner.results(groups);
  }

  entries(): Iterable<Batch> {
    return this.#seen.batches();
  }

  retain(groups: Int32Array): void {
    const old = this.#seen;
    this.#seen = new ZSet(this.#types, this.#memory, 'equal');
    const numbers = new Map(Array.from(groups, (before, after) => [before, after]));
    for (const entries of old.batches()) {
      const renumbered = groupsOf(entries).map((group) => numbers.get(group) as number);
      this.#seen.add(tagged(renumbered, untagged(entries)));
    }
    old.release();
    this.#inner.retain?.(groups);
  }
}
