/**
 * The one inner join: an eddy over a SteM for each input.
 *
 * An arriving batch is stamped, stored, and then routed through the other SteMs in whatever order looks best, seeing
 * only rows with earlier stamps. So each result is made exactly once, by its newest row, whatever the route and
 * however late the probes run. A retraction is a row like any other, with a negative weight.
 *
 * While all inputs trickle in, this is a symmetric hash join. Once all but one have ended, that one's rows are no
 * longer stored, and it is a one-sided, pipelined hash join.
 */
import { Batch, multiplyWeights, type Weights } from '../../data/batch.ts';
import { gather, gatherDoubles, gatherInts, rowRange, type Vector } from '../../data/vector.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { readColumn } from '../../storage/column.ts';
import { typesOf } from '../columns.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { Routes, type Probe } from './routes.ts';
import { Stem, type StemData } from './stem.ts';

/** A batch that has come in, and how many rows each SteM held at that moment. */
interface Arrival {
  readonly port: number;
  readonly batch: Batch;
  readonly stamp: readonly number[];
}

/** Partly joined rows, as row ids: of the arrival's batch for its own input, and of the SteM for each other one. */
interface Tuples {
  readonly length: number;
  readonly ids: readonly (Int32Array | undefined)[];
  readonly weights: Weights;
}

export class Eddy implements Operator {
  readonly #context: Context;
  readonly #stems: readonly Stem[];
  readonly #open: Set<number>;
  readonly #routes: Routes;
  /** For each of the eddy's columns, its input and its place there. */
  readonly #origins: readonly (readonly [number, number])[];

  constructor(plan: plans.Eddy, context: Context) {
    this.#context = context;
    this.#stems = plan.inputs.map((input) => new Stem(typesOf(columnsOf(input)), context));
    this.#open = new Set(plan.inputs.keys());
    this.#routes = new Routes(plan, context);
    this.#origins = plan.inputs.flatMap((input, index) =>
      columnsOf(input).map((_, column) => [index, column] as const),
    );
  }

  push(batch: Batch, port: number): Task | undefined {
    const stamp = this.#stems.map((stem) => stem.size);
    if (this.#open.size > 1) this.#stems[port].append(batch);
    if (stamp.some((size, input) => size === 0 && input !== port)) return undefined;
    const ids = stamp.map((_, input) => (input === port ? rowRange(0, batch.length) : undefined));
    return this.#route({ port, batch, stamp }, { length: batch.length, ids, weights: batch.weights }, [port]);
  }

  *#route(arrival: Arrival, tuples: Tuples, spanned: readonly number[]): Task {
    if (spanned.length === this.#stems.length) return yield this.#batchOf(arrival, tuples);
    const { now } = this.#context;
    const [step] = this.#routes
      .from(spanned, arrival.stamp)
      .order(tuples.length, (probe, rows) => this.#trial(arrival, select(tuples, rows), probe));
    let [rows, ms, resumed] = [0, 0, now()];
    for (const { joined } of this.#probe(arrival, tuples, step.action)) {
      rows += joined.length;
      ms += now() - resumed;
      if (joined.length > 0) yield* this.#route(arrival, joined, step.action.spanned);
      else yield undefined;
      resumed = now();
    }
    step.record(tuples.length, rows, ms + now() - resumed);
  }

  /** The probe's results a piece at a time, and with each, how many of the tuples it has got through. */
  *#probe(
    arrival: Arrival,
    tuples: Tuples,
    { input, key, values, residual }: Probe,
  ): Generator<{ joined: Tuples; reached: number }> {
    const [stem, horizon] = [this.#stems[input], arrival.stamp[input]];
    const heads = stem.find(key, this.#batchOf(arrival, tuples).pick(values), horizon);
    for (const { probing, stored } of stem.pairs(key, heads, horizon)) {
      const { length, ids, weights } = select(tuples, probing);
      const joined = {
        length,
        ids: ids.with(input, stored),
        weights: multiplyWeights(weights, stem.rows.weightsOf(stored)),
      };
      const reached = length < this.#context.batchRows ? tuples.length : probing[length - 1] + 1;
      yield {
        joined: residual === undefined ? joined : select(joined, residual(this.#batchOf(arrival, joined))),
        reached,
      };
    }
  }

  /** Judges by the first piece, since the whole of an exploding probe would cost too much. */
  #trial(arrival: Arrival, tuples: Tuples, probe: Probe): number {
    for (const { joined, reached } of this.#probe(arrival, tuples, probe))
      return (joined.length * tuples.length) / reached;
    return 0;
  }

  /** Columns are fetched only now, and only those that are read. */
  #batchOf({ port, batch }: Arrival, { length, ids, weights }: Tuples): Batch {
    const produce = (index: number): Vector => {
      const [input, column] = this.#origins[index];
      const rows = ids[input] as Int32Array;
      return input === port
        ? gather(batch.column(column), rows)
        : readColumn(this.#stems[input].rows.data.columns[column], rows);
    };
    return new Batch(length, this.#origins.length, produce, weights);
  }

  end(port: number): undefined {
    this.#open.delete(port);
    if (this.#open.size === 1) for (const last of this.#open) this.#stems[last].clear();
  }

  flush(final: boolean): undefined {
    if (!final) for (const input of this.#open) this.#stems[input].compact();
  }

  detach(): Detached | undefined {
    if (this.#open.size > 1 || this.#stems.some((stem) => stem.rows.weighted)) return undefined;
    return { state: this.#stems.map((stem) => stem.data), multiplies: true };
  }

  attach(port: number, state: unknown): void {
    for (const [input, data] of (state as StemData[]).entries()) {
      if (input === port) continue;
      this.#stems[input].adopt(data);
      this.#open.delete(input);
    }
  }
}

function select({ ids, weights }: Tuples, rows: Int32Array): Tuples {
  return {
    length: rows.length,
    ids: ids.map((each) => each && gatherInts(each, rows)),
    weights: weights && gatherDoubles(weights, rows),
  };
}
