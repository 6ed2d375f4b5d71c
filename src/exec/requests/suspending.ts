import { Batch } from '../../data/batch.ts';
import { unsupported } from '../../data/errors.ts';
import { argsOf, type Expr } from '../../expr/expression.ts';
import { USER_KEY } from '../../expr/registry.ts';
import type { Plan } from '../../plan/plan.ts';
import { exprsOf } from '../../plan/tree.ts';
import type { Context, Operator, Output, Task } from '../operator.ts';
import { Suspension } from './requests.ts';

interface Held {
  readonly batch: Batch;
  /** For each row, whether every call that it makes has been answered. */
  readonly ready: boolean[];
  /** How many rows have gone on. */
  passed: number;
}

/**
 * A filter or projection that may call async functions. A call with no result yet suspends its row, which is
 * evaluated again when the result is in, until it gets through. So CASE, AND and nesting need no special care: a
 * function is called just for the rows that reach it. All rows make their calls at once, and go on in their order.
 */
export class Suspending implements Operator {
  readonly #plan: Plan;
  readonly #evaluate: (batch: Batch) => Batch | undefined;
  readonly #context: Context;
  readonly #held: Held[] = [];
  /** One task at a time lets rows go, so that they keep their order. */
  #releasing = false;

  constructor(plan: Plan, inner: { push(batch: Batch): Batch | undefined }, context: Context) {
    this.#plan = plan;
    this.#evaluate = (batch) => inner.push(batch);
    this.#context = context;
  }

  push(input: Batch): Output {
    try {
      if (this.#held.length === 0) return this.#evaluate(input);
    } catch (error) {
      if (!(error instanceof Suspension)) throw error;
      if (exprsOf(this.#plan).some(isRandom))
        throw unsupported(
          'an async function beside one such as random()',
          undefined,
          'Compute the random value in a subquery.',
        );
    }
    const held = {
      batch: Batch.fromData(input.toData()),
      ready: Array.from({ length: input.length }, () => false),
      passed: 0,
    };
    this.#held.push(held);
    for (let row = 0; row < input.length; row++) this.#attempt(held, row);
    return undefined;
  }

  #attempt(held: Held, row: number): void {
    try {
      this.#evaluate(held.batch.slice(row, row + 1));
      held.ready[row] = true;
    } catch (error) {
      if (!(error instanceof Suspension)) throw error;
      this.#context.wait(error.reply, () => {
        this.#attempt(held, row);
        return this.#release();
      });
    }
  }

  *#release(): Task {
    if (this.#releasing) return;
    this.#releasing = true;
    for (let held = this.#held.at(0); held?.ready[held.passed]; held = this.#held.at(0)) {
      const start = held.passed;
      while (held.ready[held.passed]) held.passed++;
      const rows = held.batch.slice(start, held.passed);
      yield this.#evaluate(rows);
      if (held.passed === held.batch.length) this.#held.shift();
    }
    this.#releasing = false;
  }
}

/** Each evaluation of such a row could ask for something new, without end. */
function isRandom(expr: Expr): boolean {
  return (expr.kind === 'call' && expr.volatile && expr.key !== USER_KEY) || argsOf(expr).some(isRandom);
}
