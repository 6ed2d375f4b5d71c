import { Batch } from '../../data/batch.ts';
import { AGGREGATES, siteOf, WINDOWS } from '../../expr/registry.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { ASCENDING } from '../../storage/sort/keys.ts';
import { Sorter } from '../../storage/sort/sorter.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Operator, Task } from '../operator.ts';
import { keyColumns } from '../operators/sort.ts';
import { evaluatorOf, type Evaluator } from './evaluator.ts';
import { frameAggregate } from './frame-aggregate.ts';
import { Framer, type View } from './frames.ts';
import { Partition } from './partition.ts';
import { canSlide, SlidingSum } from './sliding-sum.ts';
import { Head, Tape } from './tape.ts';

/** One row's frame may be the whole partition, so a step must not wait for a full batch. */
const ROWS_PER_STEP = 128;

/**
 * Sorts all its input and computes window functions along it, as each partition becomes whole. It runs once: for
 * snapshots, it is re-evaluated.
 */
export class Window implements Operator {
  readonly #plan: plans.Window;
  readonly #context: Context;
  readonly #sorter: Sorter;
  readonly #view: View;
  /** How many stretches of the tape have been given. */
  #given = 0;

  constructor(plan: plans.Window, context: Context) {
    const { input, partition, order } = plan;
    const { memory, fired } = context;
    const types = typesOf(columnsOf(input));
    const keys = keyColumns([...partition.map((column) => ({ column, ...ASCENDING })), ...order], input);
    const tape = new Tape(types, memory);
    this.#plan = plan;
    this.#context = context;
    this.#sorter = new Sorter({ types, keys, grouping: partition.length, fired }, memory);
    this.#view = { tape, partition: new Partition(tape), positionOf: (column) => positionsAt(input, [column])[0] };
  }

  push(batch: Batch): undefined {
    this.#sorter.add(batch);
  }

  *flush(): Task {
    const { tape } = this.#view;
    const evaluators = this.#plan.calls.map((call) => this.#evaluator(call));
    for (const block of this.#sorter.blocks()) {
      if (block.length > 0) tape.append(block);
      yield* this.#give(tape.lastPartition, evaluators);
      yield undefined;
    }
    this.#sorter.release();
    yield* this.#give(tape.size, evaluators);
  }

  /** Gives the stretches that end by this row. */
  *#give(end: number, evaluators: readonly Evaluator[]): Task {
    const { tape, partition } = this.#view;
    while (tape.startOf(this.#given + 1) <= end) {
      const { rows } = tape.stretch(this.#given++);
      for (let done = 0; done < rows.length; done += ROWS_PER_STEP) {
        evaluate(partition, evaluators, Math.min(ROWS_PER_STEP, rows.length - done));
        yield undefined;
      }
      const results = evaluators.map((evaluator) => evaluator.take());
      yield* rows.beside(Batch.of(rows.length, results)).chunks(this.#context.batchRows);
      tape.forget(partition.start);
    }
  }

  #evaluator(call: plans.WindowCall): Evaluator {
    const view = this.#view;
    const { type } = call.column;
    const framer = new Framer(call.frame, this.#plan.order[0], view);
    if (WINDOWS.named(call.name).length === 0) {
      const definition = AGGREGATES.get(call);
      if (canSlide(definition, call)) return new SlidingSum(definition, call, framer, view);
      const over = frameAggregate(definition, siteOf(call.args, type, this.#context.environment), call, view);
      return evaluatorOf(type, () => over(framer.spans()));
    }
    const { partition } = view;
    const definition = WINDOWS.get(call);
    const args = call.args.map((column) => ({ head: new Head(view.tape), position: view.positionOf(column) }));
    const access = {
      argument: (index: number, row: number) => args[index].head.value(args[index].position, partition.start + row),
      inFrame: (place: number) => framer.rowAt(place),
    };
    return evaluatorOf(type, () => definition.compute(partition, access));
  }
}

function evaluate(partition: Partition, evaluators: readonly Evaluator[], rows: number): void {
  for (let row = 0; row < rows; row++) {
    partition.advance();
    for (const evaluator of evaluators) evaluator.step();
  }
}
