import type { Batch } from '../../data/batch.ts';
import { Partitioner, type Partitions } from '../../storage/partitions.ts';
import { SpillFile } from '../../storage/spill-file.ts';
import type { Context } from '../operator.ts';

/** Those that stay have to be copied, so each eviction must free enough to pay for that. */
const KEPT_SHARE = 3 / 4;

/** Each operator has its own hash, since its input may come from another's partitions, one after the other. */
export function partitionerFor({ random, memory }: Context): Partitioner {
  return new Partitioner(random() * 2 ** 32, memory);
}

/** Rows in memory, some of which are to leave. */
export interface Evictable {
  rows(): Iterable<Batch>;
  clear(): void;
  /** Takes back rows in the form that `rows` gave them. */
  restore(batch: Batch): void;
}

/** Which partitions of a hybrid hash join are in memory: always the first so many. */
export class Residency {
  readonly partitioner: Partitioner;
  resident: number;
  readonly #context: Context;

  constructor(context: Context) {
    this.partitioner = partitionerFor(context);
    this.resident = this.partitioner.count;
    this.#context = context;
  }

  /**
   * Gives up some partitions. If only a `progress` share of the rows has come, it makes room for the rest at once, so
   * that those go straight to their files.
   */
  shrink(progress: number, what: string): void {
    const { count } = this.partitioner;
    const first = this.resident === count;
    this.resident = Math.floor(this.resident * KEPT_SHARE * Math.min(progress, 1));
    if (first)
      this.#context.fired?.(
        'join overflow',
        `${what} spills, at first ${count - this.resident} of ${count} partitions`,
      );
  }

  /** Moves the rows of the partitions that were given up. The others wait in the buffer pool while pages are freed. */
  evict(store: Evictable, spilled: Partitions): void {
    const staying = new SpillFile(spilled.layout.types, this.#context.memory);
    for (const batch of store.rows()) staying.append(batch, spilled.append(batch, this.resident));
    store.clear();
    for (const batch of staying.batches()) store.restore(batch);
    staying.release();
  }
}
