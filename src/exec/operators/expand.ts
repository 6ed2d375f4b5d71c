import { Batch } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { compileProjection } from '../../expr/compile.ts';
import { GENERATORS, siteOf } from '../../expr/registry.ts';
import type * as plans from '../../plan/plan.ts';
import { callsUser, columnsOf } from '../../plan/tree.ts';
import { typesOf } from '../columns.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { tolerating } from '../provisional-errors.ts';

type Row = readonly Value[];

/** Pairs each row with the rows that its table functions give. */
export class Expand implements Operator {
  readonly #plan: plans.Expand;
  readonly #context: Context;
  readonly #width: number;
  readonly #argumentTypes: readonly Type[];
  /** Adds every call's arguments to a batch. */
  readonly #withArguments: (batch: Batch) => Batch;
  readonly #calls: readonly ((args: Row) => Iterable<Row>)[];

  constructor(plan: plans.Expand, context: Context) {
    const args = plan.calls.flatMap((call) => call.args);
    const compute = compileProjection(args, columnsOf(plan.input), context.environment);
    this.#plan = plan;
    this.#context = context;
    this.#width = columnsOf(plan.input).length;
    this.#argumentTypes = args.map((arg) => arg.type);
    this.#withArguments = tolerating(context.errors, (batch) => batch.beside(Batch.of(batch.length, compute(batch))));
    let end = 0;
    this.#calls = plan.calls.map((call) => {
      const [from, to] = [end, (end += call.args.length)];
      const [definition, site] = [GENERATORS.get(call), siteOf(call.args, call.columns[0].type, context.environment)];
      return (all) => {
        const own = all.slice(from, to);
        return own.includes(null) ? [] : definition.rows(site, ...own);
      };
    });
  }

  *push(input: Batch): Task {
    const { errors, batchRows } = this.#context;
    const all = this.#withArguments(input);
    const batch = all.pick(Array.from({ length: this.#width }, (_, i) => i));
    const args = all.pick(this.#argumentTypes.map((_, i) => this.#width + i)).toRows(this.#argumentTypes);
    const types = typesOf(columnsOf(this.#plan).slice(this.#width));
    let [parents, rows]: [number[], Row[]] = [[], []];
    const take = (): Batch => {
      const output = batch.take(Int32Array.from(parents)).beside(Batch.fromRows(types, rows));
      [parents, rows] = [[], []];
      return output;
    };
    for (let parent = 0; parent < batch.length; parent++) {
      try {
        for (const row of this.#rowsFor(args[parent])) {
          parents.push(parent);
          if (rows.push(row) === batchRows) yield take();
        }
      } catch (error) {
        if (errors === undefined) throw error;
        errors.add(error, batch.weights?.[parent] ?? 1);
      }
    }
    yield take();
  }

  #rowsFor(args: Row): Iterable<Row> {
    const each = this.#calls.map((call) => call(args));
    return each.length === 1 && this.#plan.ordinality === undefined ? each[0] : this.#sideBySide(each);
  }

  *#sideBySide(each: readonly Iterable<Row>[]): Generator<Row> {
    const { calls, ordinality } = this.#plan;
    const iterators = each.map((rows) => rows[Symbol.iterator]());
    for (let count = 1; ; count++) {
      const steps = iterators.map((iterator) => iterator.next());
      if (steps.every((step) => step.done)) return;
      const row = steps.flatMap((step, i): Row => (step.done ? calls[i].columns.map(() => null) : step.value));
      yield ordinality === undefined ? row : [...row, count];
    }
  }

  detach(): Detached | undefined {
    return callsUser(this.#plan) ? undefined : { multiplies: true };
  }
}
