import type { Batch } from '../../data/batch.ts';
import { compilePredicate, type Layout, type Predicate } from '../../expr/compile.ts';
import { and, canThrow, columnsIn, FALSE, isCheap, isVolatile, lenient, type Expr } from '../../expr/expression.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { mayContain, type Bloom } from '../../storage/bloom.ts';
import { hashKeys } from '../../storage/hash.ts';
import { positionsAt } from '../columns.ts';
import type { Context, Detached, Operator } from '../operator.ts';
import { toleratingTest } from '../provisional-errors.ts';
import { flowOf } from '../profile.ts';
import { Router, Step } from '../router.ts';

/** Applies its tests and key filters one after another, in the order that the router finds best. Weights pass through. */
export class Filter implements Operator {
  readonly #plan: plans.Filter;
  readonly #context: Context;
  readonly #steps: Step<Predicate>[];
  #router: Router<Predicate>;
  /** For each key filter, once its keys are all known. */
  readonly #blooms: (Bloom | undefined)[] = [];
  /** The tests that can throw, or must not run on more rows than they have to. */
  readonly #last: Predicate | undefined;

  constructor(plan: plans.Filter, context: Context) {
    const layout = columnsOf(plan.input);
    const delicate = plan.tests.filter((test) => canThrow(test) || isVolatile(test));
    const free = plan.tests.filter((test) => !delicate.includes(test));
    this.#plan = plan;
    this.#context = context;
    this.#steps = withRanges(free).map((tests) => {
      const places = tests.map((test) => plan.tests.indexOf(test));
      return new Step(compilePredicate(and(tests), layout, context.environment), flowOf(context.profile, [], places));
    });
    this.#router = new Router([...this.#steps], context);
    this.#last = delicate.length === 0 ? undefined : compileConjunction(delicate, layout, context);
  }

  push(input: Batch): Batch | undefined {
    if (this.#plan.keyFilters !== undefined) this.#takeOn(this.#readyBlooms());
    let batch = input;
    for (const step of this.#router.order(input.length, (test, rows) => test(input.take(rows)).length)) {
      const start = this.#context.now();
      const rows = step.action(batch);
      step.record(batch.length, rows.length, this.#context.now() - start);
      if (rows.length === 0) return undefined;
      if (rows.length < batch.length) batch = batch.take(rows);
    }
    return this.#last === undefined ? batch : batch.take(this.#last(batch));
  }

  detach(): Detached {
    return { state: this.#readyBlooms() };
  }

  attach(_: number, state: unknown): void {
    this.#takeOn(state as (Bloom | undefined)[]);
  }

  #readyBlooms(): (Bloom | undefined)[] {
    return (this.#plan.keyFilters ?? []).map(({ keys }) => this.#context.keySets?.get(keys)?.bloom);
  }

  #takeOn(blooms: readonly (Bloom | undefined)[]): void {
    const { input, tests, keyFilters = [] } = this.#plan;
    for (const [i, bloom] of blooms.entries()) {
      if (bloom === undefined || this.#blooms[i] !== undefined) continue;
      const columns = positionsAt(input, keyFilters[i].columns);
      const test: Predicate = (batch) =>
        mayContain(bloom, hashKeys(batch.pick(columns).columns(), batch.length).hashes);
      this.#blooms[i] = bloom;
      this.#steps.push(new Step(test, flowOf(this.#context.profile, [], [tests.length + i]), true));
      this.#router = new Router([...this.#steps], this.#context);
    }
  }
}

/** Joins the cheap tests of one column, such as the two ends of a range, so that they share a pass over it. */
function withRanges(tests: readonly Expr[]): Expr[][] {
  const groups = new Map<unknown, Expr[]>();
  for (const test of tests) {
    const key = isCheap(test)
      ? columnsIn([test])
          .map(({ id }) => id)
          .join()
      : test;
    groups.set(key, [...(groups.get(key) ?? []), test]);
  }
  return [...groups.values()];
}

/** One loop for several tests, in which a row's error counts only if no other test rejects the row. */
export function compileConjunction(
  tests: readonly Expr[],
  layout: Layout,
  { environment, errors }: Context,
): Predicate {
  const steady = tests.filter((test) => !isVolatile(test));
  const throwing = steady.filter(canThrow);
  const screens = throwing.length > 1 ? throwing.map(lenient) : [];
  const ordered = [...steady.filter((test) => !canThrow(test)), ...screens, ...throwing, ...tests.filter(isVolatile)];
  // AND would go on past a NULL.
  const strict = ordered.map((test): Expr =>
    ordered.length > 1 ? { kind: 'coalesce', type: 'boolean', args: [test, FALSE] } : test,
  );
  return toleratingTest(errors, compilePredicate(and(strict), layout, environment));
}
