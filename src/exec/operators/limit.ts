import type { Batch } from '../../data/batch.ts';
import type { RowRange } from '../../plan/plan.ts';
import type { Operator } from '../operator.ts';

/** Passes a range of rows that cannot be retracted, and then has no more use for its input. */
export class Limit implements Operator {
  #toSkip: number;
  #toPass: number;

  constructor({ offset, count }: RowRange) {
    this.#toSkip = offset;
    this.#toPass = count;
  }

  get satisfied(): boolean {
    return this.#toPass === 0;
  }

  push(batch: Batch): Batch {
    const start = Math.min(this.#toSkip, batch.length);
    const passed = batch.slice(start, start + this.#toPass);
    this.#toSkip -= start;
    this.#toPass -= passed.length;
    return passed;
  }
}
