import type { Batch } from '../../data/batch.ts';
import { isOrdered, type Changes } from '../../plan/changes.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { Bag } from '../../storage/bag.ts';
import { typesOf } from '../columns.ts';
import type { Dataflow } from '../dataflow.ts';
import type { Context, Operator, Task } from '../operator.ts';
import type { Reply } from '../requests/requests.ts';
import { difference, replacement } from '../revision.ts';

/** Builds a dataflow that runs inside an operator, and takes no snapshots. */
export type Nested = (program: plans.Program, changed: Partial<Context>) => Dataflow;

/** Runs a dataflow to its end on whole inputs, smallest first, so that its joins store as little as they can. */
export function* evaluate(dataflow: Dataflow, inputs: ReadonlyMap<number, Bag>): Task {
  const leaves = dataflow.nodes.flatMap((node) =>
    node.plan.kind === 'input' ? [{ node, rows: inputs.get(node.plan.id) as Bag }] : [],
  );
  yield* dataflow.run();
  for (const { node, rows } of leaves.toSorted((a, b) => a.rows.size - b.rows.size)) {
    for (const batch of rows.batches()) {
      if (node.state !== 'open') break;
      dataflow.admit(node, batch);
      yield* dataflow.run();
      yield undefined;
    }
    dataflow.cover(node);
    yield* dataflow.run();
  }
}

/** Makes any plan refinable: keeps its inputs, runs it afresh at each flush, and gives the change in its result. */
export class Reevaluate implements Operator {
  readonly #plan: plans.Reevaluate;
  readonly #nested: Nested;
  readonly #context: Context;
  readonly #inputs: readonly Bag[];
  /** The replies that rows of earlier runs were left waiting for. */
  readonly #awaited = new Set<Reply>();
  #changed = true;
  #shown: Bag | undefined;
  /** What the last run threw. */
  #error: unknown;

  constructor(plan: plans.Reevaluate, changes: readonly Changes[], nested: Nested, context: Context) {
    this.#plan = plan;
    this.#nested = nested;
    this.#context = context;
    this.#inputs = plan.inputs.map((input, port) => new Bag(typesOf(columnsOf(input)), changes[port], context.memory));
  }

  push(batch: Batch, port: number): undefined {
    this.#inputs[port].add(batch);
    this.#changed = true;
  }

  #runAgainAfter(reply: Reply): void {
    if (this.#awaited.has(reply)) return;
    this.#awaited.add(reply);
    this.#context.wait(reply, () => {
      this.#awaited.delete(reply);
      this.#changed = true;
      return undefined;
    });
  }

  *flush(): Task {
    if (!this.#changed) return;
    this.#changed = false;
    const { body, ids } = this.#plan;
    const { errors, memory } = this.#context;
    const types = typesOf(columnsOf(this.#plan));
    const [working, result] = [memory.child(), new Bag(types, 'append', memory)];
    if (this.#error !== undefined) errors?.add(this.#error, -1);
    this.#error = undefined;
    try {
      for (const batch of evaluate(
        this.#nested(body, { memory: working, hasty: true, wait: (reply) => this.#runAgainAfter(reply) }),
        new Map(ids.map((id, port) => [id, this.#inputs[port]])),
      )) {
        if (batch !== undefined) result.add(batch);
        yield undefined;
      }
    } catch (error) {
      errors?.add(error, 1);
      this.#error = error;
      return result.release();
    } finally {
      working.release();
    }
    const old = this.#shown;
    yield* isOrdered(body) ? replacement(old, result.batches()) : difference(old, result.batches(), types, memory);
    old?.release();
    this.#shown = result;
  }
}
