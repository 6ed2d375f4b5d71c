import { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { isLinear } from '../../plan/changes.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { Bag } from '../../storage/bag.ts';
import { RowSet } from '../../storage/row-set.ts';
import { typesOf } from '../columns.ts';
import type { Dataflow, Node } from '../dataflow.ts';
import type { Context, Operator, Output, Task } from '../operator.ts';
import { evaluate, type Nested } from './reevaluate.ts';

/**
 * Semi-naive recursion: each round runs the step on the rows that the last round found.
 *
 * Nearly every step treats those rows one by one. One dataflow then serves all rounds, its joins' other sides are
 * stored once, and rows flow while the inputs still arrive. Any other step is run afresh each round, on whole inputs.
 */
export class Recursive implements Operator {
  readonly #plan: plans.Recursive;
  readonly #nested: Nested;
  readonly #context: Context;
  readonly #seen: RowSet | undefined;
  readonly #standing: Dataflow | undefined;
  /** The other inputs, by id, when there is no standing dataflow. */
  readonly #invariants = new Map<number, Bag>();
  /** The rows found and not yet given to the step. */
  #frontier: Bag;
  #rows = 0;
  /** Rows for the standing dataflow's other inputs, which must wait while a task of ours is running it. */
  readonly #inbox: { readonly leaf: Node; readonly batch: Batch }[] = [];
  #running = false;

  constructor(plan: plans.Recursive, nested: Nested, context: Context) {
    this.#plan = plan;
    this.#nested = nested;
    this.#context = context;
    this.#seen = plan.distinct ? new RowSet(typesOf(plan.columns), context.memory, context.fired) : undefined;
    this.#frontier = this.#bagFor(plan);
    // What waits in the step is waited for here too, so the recursion ends only when no work and no request remains.
    const wait: Context['wait'] = (reply, resume) =>
      context.wait(reply, () => {
        resume();
        return this.#iterate();
      });
    if (isLinear(plan.step, plan.ids[0])) this.#standing = nested({ root: plan.step, shared: new Map() }, { wait });
    else
      for (let port = 1; port < plan.inputs.length; port++)
        this.#invariants.set(plan.ids[port], this.#bagFor(plan.inputs[port]));
  }

  push(batch: Batch, port: number): Output {
    if (port === 0) return this.#start(batch);
    if (this.#standing === undefined) {
      this.#invariants.get(this.#plan.ids[port])?.add(batch);
      return undefined;
    }
    this.#inbox.push({ leaf: this.#leaf(port), batch: Batch.fromData(batch.toData()) });
    return this.#iterate();
  }

  end(port: number): Output {
    if (port === 0 || this.#standing === undefined) return undefined;
    this.#standing.cover(this.#leaf(port));
    return this.#iterate();
  }

  flush(): Task {
    return this.#iterate();
  }

  *#start(batch: Batch): Task {
    yield this.#found(batch);
    if (this.#standing !== undefined) yield* this.#iterate();
  }

  *#iterate(): Task {
    if (this.#running) return;
    this.#running = true;
    const { maxRecursionDepth } = this.#context;
    for (let depth = 0; ; depth++) {
      for (const fresh of this.#seen?.settle() ?? []) yield fresh && this.#note(fresh);
      if (depth > 0 && this.#frontier.size === 0 && this.#inbox.length === 0) break;
      if (depth > maxRecursionDepth) throw this.#runaway(`${maxRecursionDepth} rounds`, 'max_recursion_depth');
      const working = this.#frontier;
      this.#frontier = this.#bagFor(this.#plan);
      for (const batch of this.#round(working)) yield batch && this.#found(batch);
      working.release();
    }
    this.#running = false;
  }

  *#round(working: Bag): Task {
    const standing = this.#standing;
    if (standing === undefined) {
      if (working.size === 0) return;
      const memory = this.#context.memory.child();
      const dataflow = this.#nested({ root: this.#plan.step, shared: new Map() }, { memory });
      yield* evaluate(dataflow, new Map([...this.#invariants, [this.#plan.ids[0], working]]));
      if (dataflow.root.state !== 'ended')
        throw unsupported(
          'a look-up or async function in a recursive step that groups, sorts or has a correlated subquery',
        );
      return memory.release();
    }
    for (const { leaf, batch } of this.#inbox.splice(0)) standing.admit(leaf, batch);
    yield* standing.run();
    for (const batch of working.batches()) {
      standing.admit(this.#leaf(0), batch);
      yield* standing.run();
    }
    while (standing.behind) {
      yield* standing.catchUp();
      yield* standing.run();
    }
  }

  /** Gives the rows that are known to belong in the result. */
  #found(batch: Batch): Batch {
    return this.#note(this.#seen?.add(batch) ?? batch);
  }

  /** Keeps rows of the result for the next round. */
  #note(fresh: Batch): Batch {
    const { maxRecursionRows } = this.#context;
    if ((this.#rows += bulkOf(fresh)) > maxRecursionRows)
      throw this.#runaway(`${maxRecursionRows} rows, or their worth of long values`, 'max_recursion_rows');
    this.#frontier.add(fresh);
    return fresh;
  }

  #leaf(port: number): Node {
    return this.#standing?.nodes.find(({ plan }) => plan.kind === 'input' && plan.id === this.#plan.ids[port]) as Node;
  }

  #bagFor(plan: plans.Plan): Bag {
    return new Bag(typesOf(columnsOf(plan)), 'append', this.#context.memory);
  }

  #runaway(limit: string, setting: string): EddylineError {
    return new EddylineError(
      SqlState.limitExceeded,
      `recursive query "${this.#plan.name}" has not ended after ${limit}`,
      {
        hint: `Check its stopping condition; for data with cycles, use UNION instead of UNION ALL. SET ${setting} raises the limit.`,
      },
    );
  }
}

/** The rows, and one more for each 64 bytes of text or element of an array: a path that grows for ever has few rows. */
function bulkOf(batch: Batch): number {
  let bulk = batch.length;
  for (const vector of batch.columns()) {
    if (vector.layout === 'text')
      for (let i = 0; i < batch.length; i++) bulk += (vector.ends[i] - vector.starts[i]) >> 6;
    else if (vector.layout === 'object')
      for (const value of vector.values) bulk += Array.isArray(value) ? value.length : 0;
  }
  return bulk;
}
