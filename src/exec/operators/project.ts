import { Batch } from '../../data/batch.ts';
import { compileProjection } from '../../expr/compile.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { positionsAt } from '../columns.ts';
import type { Context, Detached, Operator } from '../operator.ts';
import { tolerating } from '../provisional-errors.ts';

/** Computes all new columns in one loop. Those that only pass through are not touched. */
export class Project implements Operator {
  readonly push: (batch: Batch) => Batch;

  constructor(plan: plans.Project, { environment, errors }: Context) {
    const { input, exprs } = plan;
    const computed = exprs.filter((expr) => expr.kind !== 'column');
    const passed = positionsAt(
      input,
      exprs.filter((expr) => expr.kind === 'column'),
    );
    let [nextPassed, nextComputed] = [0, columnsOf(input).length];
    const picks = exprs.map((expr) => (expr.kind === 'column' ? passed[nextPassed++] : nextComputed++));
    if (computed.length === 0) this.push = (batch) => batch.pick(picks);
    else {
      const compute = compileProjection(computed, columnsOf(input), environment);
      this.push = tolerating(errors, (batch) => batch.beside(Batch.of(batch.length, compute(batch))).pick(picks));
    }
  }

  detach(): Detached {
    return {};
  }
}
