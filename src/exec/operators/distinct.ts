import type { Batch } from '../../data/batch.ts';
import { retracts, type Changes } from '../../plan/changes.ts';
import type { Aggregate } from '../../plan/plan.ts';
import { ZSet } from '../../storage/z-set.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Detached, Operator } from '../operator.ts';

/** Gives a row as soon as its weight becomes positive, and takes it back if that ends. */
export class Distinct implements Operator {
  readonly #keys: readonly number[];
  readonly #seen: ZSet;
  readonly #changes: Changes;

  constructor({ input, keys }: Aggregate, changes: Changes, { memory }: Context) {
    this.#keys = positionsAt(input, keys);
    this.#seen = new ZSet(typesOf(keys), memory, 'equal');
    this.#changes = changes;
  }

  push(batch: Batch): Batch {
    return this.absorb(batch.pick(this.#keys));
  }

  absorb(keys: Batch): Batch {
    return this.#seen.addDistinct(keys);
  }

  flush(final: boolean): undefined {
    if (!final) this.#seen.compact();
  }

  detach(): Detached | undefined {
    return retracts(this.#changes) ? undefined : { partial: true };
  }
}
