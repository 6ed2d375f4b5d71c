import { Batch } from '../../data/batch.ts';
import type * as plans from '../../plan/plan.ts';
import { typesOf } from '../columns.ts';
import type { Context, Operator, Task } from '../operator.ts';

/** Having no inputs, it is flushed once, as soon as the dataflow runs. */
export class Values implements Operator {
  readonly #plan: plans.Values;
  readonly #batchRows: number;

  constructor(plan: plans.Values, context: Context) {
    this.#plan = plan;
    this.#batchRows = context.batchRows;
  }

  push(): undefined {}

  flush(): Task {
    return Batch.fromRows(typesOf(this.#plan.columns), this.#plan.rows).chunks(this.#batchRows);
  }
}
