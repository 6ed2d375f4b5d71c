import type { Batch } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import { retracts, type Changes } from '../../plan/changes.ts';
import type { Aggregate } from '../../plan/plan.ts';
import { batchesOf, Partitions, piecesOf } from '../../storage/partitions.ts';
import type { Holder, Memory } from '../../storage/pool.ts';
import { stepwise } from '../../storage/stepwise.ts';
import { ZSet } from '../../storage/z-set.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { positions } from '../spill/columns.ts';
import { partitionerFor } from '../spill/residency.ts';

interface Spilled {
  readonly seed: number;
  /** The weights whose effect has been given, and those that have come since. */
  readonly seen: Partitions;
  readonly fresh: Partitions;
}

/**
 * Gives a row as soon as its weight becomes positive, and takes it back if that ends.
 *
 * Once it has spilled, the set in memory only removes duplicates early, on the way to the partitions. Their rows are
 * given when it catches up.
 */
export class Distinct implements Operator, Holder {
  readonly #keys: readonly number[];
  readonly #types: readonly Type[];
  readonly #changes: Changes;
  readonly #context: Context;
  readonly #memory: Memory;
  #set: ZSet;
  #spilled: Spilled | undefined;

  constructor({ input, keys }: Aggregate, changes: Changes, context: Context) {
    this.#keys = positionsAt(input, keys);
    this.#types = typesOf(keys);
    this.#changes = changes;
    this.#context = context;
    this.#memory = context.memory.child(this);
    this.#set = new ZSet(this.#types, this.#memory, 'equal');
  }

  push(batch: Batch): Batch | undefined {
    return this.absorb(batch.pick(this.#keys));
  }

  absorb(keys: Batch): Batch | undefined {
    return this.#spilled === undefined ? this.#set.addDistinct(keys) : void this.#set.add(keys);
  }

  get spillable(): number {
    return this.#memory.bytes;
  }

  spill(): void {
    const partitions = this.#spilled?.fresh ?? this.#partition().seen;
    for (const batch of this.#set.batches()) partitions.append(batch);
    this.#set.release();
    this.#set = new ZSet(this.#types, this.#memory, 'equal');
  }

  #partition(): Spilled {
    const { memory, fired } = this.#context;
    const partitioner = partitionerFor(this.#context);
    const layout = { types: this.#types, key: positions(0, this.#types.length) };
    const [seen, fresh] = [0, 1].map(() => new Partitions(layout, partitioner, memory));
    fired?.('group overflow', `a DISTINCT spills its rows to ${partitioner.count} partitions`);
    return (this.#spilled = { seed: partitioner.seed, seen, fresh });
  }

  get behind(): boolean {
    return this.#spilled !== undefined && this.#set.size + this.#spilled.fresh.rows > 0;
  }

  *catchUp(final = false): Task {
    const { seed, seen, fresh } = this.#spilled as Spilled;
    const { memory } = this.#context;
    this.spill();
    const streams = [seen, fresh].map((each) => ({
      ...each.layout,
      partitions: each.take(),
      held: true,
      condenses: true,
    }));
    for (const piece of piecesOf(streams, seed, memory)) {
      yield undefined;
      if (piece === undefined) continue;
      const set = new ZSet(this.#types, memory, 'equal');
      yield* stepwise(batchesOf(piece.files[0]), (batch) => set.add(batch));
      for (const batch of batchesOf(piece.files[1])) yield set.addDistinct(batch);
      if (!final) yield* stepwise(set.batches(), (batch) => seen.append(batch));
      set.release();
    }
  }

  flush(final: boolean): Task | undefined {
    if (this.behind) return this.catchUp(final);
    if (!final) this.#set.compact();
    return undefined;
  }

  detach(): Detached | undefined {
    return retracts(this.#changes) ? undefined : { partial: true };
  }
}
