import type { Batch } from '../../data/batch.ts';
import { gatherInts, valueAt } from '../../data/vector.ts';
import { compilePredicate, type Predicate } from '../../expr/compile.ts';
import { constant, isNull, or } from '../../expr/expression.ts';
import { Typer } from '../../expr/resolve.ts';
import { retracts, type Changes } from '../../plan/changes.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { Bag } from '../../storage/bag.ts';
import { sortRows } from '../../storage/sort.ts';
import { positionsAt, sortColumns, typesOf } from '../columns.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { replacement } from '../revision.ts';

/** A top-k is pruned when it holds twice its k, and this many more. */
const SLACK_ROWS = 1024;

/**
 * Sort and top-k. Each flush replaces the last one's rows. While input is only added, a top-k keeps little more than
 * its k best rows; if rows can be retracted it must keep the losers, since any of them may come back in.
 */
export class Sort implements Operator {
  readonly #plan: plans.Sort;
  readonly #context: Context;
  readonly #rows: Bag;
  /** How many of the best rows are enough to keep. */
  readonly #enough: number;
  /** Passes the rows whose first key is no worse than that of the last row kept. */
  #contends: Predicate | undefined;
  #changed = false;
  #shown: Bag | undefined;

  constructor(plan: plans.Sort, changes: Changes, context: Context) {
    this.#plan = plan;
    this.#context = context;
    this.#rows = new Bag(typesOf(columnsOf(plan)), changes, context.memory);
    this.#enough = retracts(changes) ? Infinity : plan.offset + plan.count;
  }

  push(input: Batch): undefined {
    const batch = this.#contends === undefined ? input : input.take(this.#contends(input));
    if (batch.length === 0) return;
    this.#rows.add(batch);
    this.#changed = true;
    if (this.#rows.size >= 2 * this.#enough + SLACK_ROWS) this.#prune();
  }

  *flush(final: boolean): Task {
    if (!this.#changed) return;
    this.#changed = false;
    const { offset, count } = this.#plan;
    const ids = this.#best(offset + count).subarray(offset);
    const old = this.#shown;
    yield* replacement(old, this.#rows.batches(ids));
    old?.release();
    if (final) return;
    this.#shown = new Bag(typesOf(columnsOf(this.#plan)), 'append', this.#context.memory);
    for (const batch of this.#rows.batches(ids)) this.#shown.add(batch);
  }

  detach(): Detached | undefined {
    return this.#enough <= SLACK_ROWS
      ? { plan: { ...this.#plan, offset: 0, count: this.#enough }, partial: true }
      : undefined;
  }

  /** The ids of the first rows, in order. */
  #best(count: number): Int32Array {
    const ids = this.#rows.ids();
    const keys = sortColumns(this.#plan.keys, columnsOf(this.#plan), this.#rows.read(ids));
    return gatherInts(ids, sortRows(keys, ids.length, count).order.subarray(0, count));
  }

  #prune(): void {
    const best = this.#best(this.#enough);
    const [key] = this.#plan.keys;
    if (key !== undefined && best.length > 0) {
      const { column, descending, nullsFirst } = key;
      const { environment } = this.#context;
      const bar = valueAt(
        column.type,
        this.#rows.read(best.subarray(-1)).column(positionsAt(this.#plan, [column])[0]),
        0,
      );
      const noWorse = new Typer(environment).call(descending ? '>=' : '<=', [column, constant(column.type, bar)]);
      const test = nullsFirst ? or([isNull(column), noWorse]) : noWorse;
      if (bar !== null || nullsFirst) this.#contends = compilePredicate(test, columnsOf(this.#plan), environment);
    }
    this.#rows.retain(best);
  }
}
