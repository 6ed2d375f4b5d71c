import type { Batch } from '../../data/batch.ts';
import { valueAt } from '../../data/vector.ts';
import { compilePredicate, type Predicate } from '../../expr/compile.ts';
import { constant, isNull, or } from '../../expr/expression.ts';
import { Typer } from '../../expr/resolve.ts';
import { retracts, type Changes } from '../../plan/changes.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { Bag } from '../../storage/bag.ts';
import { SLACK_ROWS, Sorter, type KeyColumn } from '../../storage/sort/sorter.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { replacement } from '../revision.ts';

/** Where the keys stand in the batches of `input`. */
export function keyColumns(keys: readonly plans.SortKey[], input: plans.Plan): KeyColumn[] {
  return keys.map(({ column, ...direction }) => ({
    ...direction,
    position: positionsAt(input, [column])[0],
    type: column.type,
  }));
}

/**
 * Sort and top-k. Each flush replaces the last one's rows. While input is only added, a top-k keeps little more than
 * its k best rows; if rows can be retracted it must keep the losers, since any of them may come back in.
 */
export class Sort implements Operator {
  readonly #plan: plans.Sort;
  readonly #context: Context;
  /** A bag if rows can be retracted. It is sorted afresh at each flush. */
  readonly #rows: Ranking | Bag;
  #changed = false;
  #shown: Bag | undefined;

  constructor(plan: plans.Sort, changes: Changes, context: Context) {
    this.#plan = plan;
    this.#context = context;
    this.#rows = retracts(changes)
      ? new Bag(typesOf(columnsOf(plan)), changes, context.memory)
      : new Ranking(plan, context);
  }

  push(batch: Batch): undefined {
    this.#rows.add(batch);
    this.#changed = true;
  }

  *flush(final: boolean): Task {
    if (!this.#changed) return;
    this.#changed = false;
    const [rows, old] = [this.#rows, this.#shown];
    const ranking = rows instanceof Bag ? new Ranking(this.#plan, this.#context) : rows;
    for (const batch of rows instanceof Bag ? rows.batches() : []) {
      ranking.add(batch);
      yield undefined;
    }
    yield* replacement(old, []);
    old?.release();
    this.#shown = final ? undefined : new Bag(typesOf(columnsOf(this.#plan)), 'append', this.#context.memory);
    for (const batch of ranking.sorter.batches(this.#plan.offset, this.#context.batchRows)) {
      this.#shown?.add(batch);
      yield batch;
    }
    if (ranking !== rows) ranking.sorter.release();
  }

  detach(): Detached | undefined {
    const count = this.#plan.offset + this.#plan.count;
    return count <= SLACK_ROWS ? { plan: { ...this.#plan, offset: 0, count }, partial: true } : undefined;
  }
}

/** A sorter behind a filter, which turns away the rows whose first key shows that they cannot be among the best. */
class Ranking {
  readonly sorter: Sorter;
  readonly #plan: plans.Sort;
  readonly #context: Context;
  #contends: Predicate | undefined;

  constructor(plan: plans.Sort, context: Context) {
    const { fired, memory } = context;
    const keys = keyColumns(plan.keys, plan);
    this.sorter = new Sorter({ types: typesOf(columnsOf(plan)), keys, most: plan.offset + plan.count, fired }, memory);
    this.#plan = plan;
    this.#context = context;
  }

  add(input: Batch): void {
    const batch = this.#contends === undefined ? input : input.take(this.#contends(input));
    if (batch.length === 0) return;
    const bar = this.sorter.add(batch);
    if (bar !== undefined && this.#plan.keys.length > 0) this.#raise(bar);
  }

  #raise(row: Batch): void {
    const [{ column, descending, nullsFirst }] = this.#plan.keys;
    const { environment } = this.#context;
    const bar = valueAt(column.type, row.column(positionsAt(this.#plan, [column])[0]), 0);
    const noWorse = new Typer(environment).call(descending ? '>=' : '<=', [column, constant(column.type, bar)]);
    const test = nullsFirst ? or([isNull(column), noWorse]) : noWorse;
    if (bar !== null || nullsFirst) this.#contends = compilePredicate(test, columnsOf(this.#plan), environment);
  }
}
