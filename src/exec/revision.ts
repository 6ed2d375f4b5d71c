import type { Batch } from '../data/batch.ts';
import type { Type } from '../data/types.ts';
import { Bag } from '../storage/bag.ts';
import type { Memory } from '../storage/pool.ts';
import type { Task } from './operator.ts';

/** Takes back all of the old rows, and gives all of the new, in order. */
export function* replacement(old: Bag | undefined, rows: Iterable<Batch>): Task {
  for (const batch of old?.batches() ?? []) yield batch.negated();
  yield* rows;
}

/** Gives only the rows that have come or gone. */
export function* difference(old: Bag | undefined, rows: Iterable<Batch>, types: readonly Type[], memory: Memory): Task {
  if (old === undefined) return yield* rows;
  const change = new Bag(types, 'any', memory);
  for (const batch of replacement(old, rows)) {
    change.add(batch as Batch);
    yield undefined;
  }
  yield* change.entries();
  change.release();
}
