import { Batch } from '../../data/batch.ts';
import type { Value } from '../../data/value.ts';
import { rowRange, valuesOf, vectorOf } from '../../data/vector.ts';
import type { Column } from '../../expr/expression.ts';
import { AGGREGATES, siteOf, WINDOWS } from '../../expr/registry.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { RowStore } from '../../storage/row-store.ts';
import { sortRows } from '../../storage/sort.ts';
import { positionsAt, sortColumns, typesOf } from '../columns.ts';
import type { Context, Operator, Task } from '../operator.ts';
import { frameAggregate } from './frame-aggregate.ts';
import { Framer } from './frames.ts';
import { Partition } from './partition.ts';

/** One row's frame may be the whole partition, so a step must not wait for a full batch. */
const ROWS_PER_STEP = 128;

/** Computes one call for each row of a partition in turn. */
type Evaluator = (partition: Partition) => () => Value;

/** Sorts all its input and computes window functions along it. It runs once: for snapshots, it is re-evaluated. */
export class Window implements Operator {
  readonly #plan: plans.Window;
  readonly #context: Context;
  readonly #rows: RowStore;

  constructor(plan: plans.Window, context: Context) {
    this.#plan = plan;
    this.#context = context;
    this.#rows = RowStore.empty(typesOf(columnsOf(plan.input)), context.memory);
  }

  push(batch: Batch): undefined {
    this.#rows.append(batch);
  }

  *flush(): Task {
    const { input, partition: partitionBy, order: orderBy, calls } = this.#plan;
    const { size } = this.#rows;
    const keys = [...partitionBy.map((column) => ({ column, descending: false, nullsFirst: false })), ...orderBy];
    const { order, ties } = sortRows(sortColumns(keys, columnsOf(input), this.#rows.read(rowRange(0, size))), size);
    const sorted = this.#rows.read(order);
    const boxed = new Map<number, readonly Value[]>();
    const valuesFor = (column: Column): readonly Value[] => {
      if (!boxed.has(column.id))
        boxed.set(column.id, valuesOf(column.type, sorted.column(positionsAt(input, [column])[0])));
      return boxed.get(column.id) as readonly Value[];
    };
    const evaluators = calls.map((call) => this.#evaluator(call, valuesFor));

    let results = calls.map((): Value[] => []);
    let given = 0;
    const give = (end: number): Batch => {
      const computed = Batch.of(
        end - given,
        calls.map((call, i) => vectorOf(call.column.type, results[i])),
      );
      const rows = this.#rows.read(order.subarray(given, end));
      [given, results] = [end, calls.map(() => [])];
      return rows.beside(computed);
    };
    for (let start = 0; start < size;) {
      const partition = new Partition(ties, start, partitionBy.length, keys.length);
      const computers = evaluators.map((evaluator) => evaluator(partition));
      for (; partition.row < partition.size; partition.advance()) {
        for (let i = 0; i < computers.length; i++) results[i].push(computers[i]());
        if (++start - given === this.#context.batchRows) yield give(start);
        else if (start % ROWS_PER_STEP === 0) yield undefined;
      }
    }
    yield give(size);
  }

  #evaluator(call: plans.WindowCall, valuesFor: (column: Column) => readonly Value[]): Evaluator {
    const args = call.args.map(valuesFor);
    const framer = new Framer(call.frame, this.#plan.order[0], valuesFor);
    if (WINDOWS.named(call.name).length === 0) {
      const site = siteOf(call.args, call.column.type, this.#context.environment);
      const aggregate = frameAggregate(
        AGGREGATES.get(call),
        site,
        call.frame,
        args,
        call.filter && valuesFor(call.filter),
      );
      return (partition) => {
        const over = aggregate(partition);
        return () => over(framer.spans(partition));
      };
    }
    const definition = WINDOWS.get(call);
    return (partition) => {
      const access = {
        argument: (index: number, row: number) => args[index][partition.start + row],
        inFrame: (place: number) => framer.rowAt(partition, place),
      };
      return () => definition.compute(partition, access);
    };
  }
}
