/**
 * The one inner join: an eddy over a SteM for each input.
 *
 * An arriving batch is stamped, stored, and then routed through the other SteMs in whatever order looks best, seeing
 * only rows with earlier stamps. So each result is made exactly once, by its newest row, whatever the route and
 * however late the probes run. A retraction is a row like any other, with a negative weight.
 *
 * While all inputs trickle in, this is a symmetric hash join. Once all but one have ended, that one's rows are no
 * longer stored, and it is a one-sided, pipelined hash join. When memory runs short, it is a hybrid one: see Overflow.
 */
import { Batch, multiplyWeights, type Weights } from '../../data/batch.ts';
import { newDoubles, newInts } from '../../data/scratch.ts';
import { gather, gatherDoubles, gatherInts, rowRange, type Vector } from '../../data/vector.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { readColumn } from '../../storage/column.ts';
import type { Holder } from '../../storage/pool.ts';
import { typesOf } from '../columns.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { Activity } from '../spill/activity.ts';
import { Overflow, type Resumed } from './overflow.ts';
import { Routes, type Probe } from './routes.ts';
import { Stem, type Pairs, type StemData } from './stem.ts';

/** A SteM is not spilled while another is this many times as large. */
const VICTIM_RATIO = 4;

/** A batch on its way through: one that has come in, or rows that have waited for a spilled partition. */
interface Arrival {
  readonly batch: Batch;
  /** The input whose ids are the batch's rows. */
  readonly port: number;
  /** For each input that the batch has the columns of, where they start. */
  readonly starts: readonly (number | undefined)[];
  readonly stems: readonly Stem[];
  /** How many rows each SteM held when it set out. */
  readonly horizons: readonly number[];
  /** The number of the arrival, or for rows that have waited, of each one's. */
  readonly stamp: number | Float64Array;
}

/** Partly joined rows, as row ids: of the arrival's batch for its own input, and of the SteM for each other one. */
interface Tuples {
  readonly length: number;
  readonly ids: readonly (Int32Array | undefined)[];
  readonly weights: Weights;
}

export class Eddy implements Operator, Holder {
  readonly #plan: plans.Eddy;
  readonly #context: Context;
  readonly #stems: readonly Stem[];
  readonly #open: Set<number>;
  readonly #routes: Routes;
  /** For each of the eddy's columns, its input and its place there. */
  readonly #origins: readonly (readonly [number, number])[];
  /** For each input, how many rows it has brought, and how many have lately probed it. */
  readonly #arrived: number[];
  readonly #probed: number[];
  readonly #activity = new Activity();
  #arrivals = 0;
  #overflow: Overflow | undefined;
  /** Other threads may be reading the SteMs. */
  #shared = false;

  constructor(plan: plans.Eddy, context: Context) {
    this.#plan = plan;
    this.#context = { ...context, memory: context.memory.child(this) };
    this.#stems = plan.inputs.map((input) => new Stem(typesOf(columnsOf(input)), this.#context));
    this.#open = new Set(plan.inputs.keys());
    this.#routes = new Routes(plan, context);
    this.#origins = plan.inputs.flatMap((input, index) =>
      columnsOf(input).map((_, column) => [index, column] as const),
    );
    this.#arrived = plan.inputs.map(() => 0);
    this.#probed = plan.inputs.map(() => 0);
  }

  push(batch: Batch, port: number): Task | undefined {
    const stems = this.#stems;
    const horizons = stems.map((stem) => stem.size);
    const stamp = ++this.#arrivals;
    if (this.#open.size > 1) {
      // A stamp only hides its row from probes that are under way.
      if (this.#overflow === undefined) stems[port].append(batch);
      else this.#overflow.store(port, batch, this.behind || !this.#activity.idle ? stamp : 0);
    }
    this.#arrived[port] += batch.length;
    if (this.#arrived.includes(0)) return undefined;
    const starts = stems.map((_, input) => (input === port ? 0 : undefined));
    const arrival = { batch, port, starts, stems, horizons, stamp };
    return this.#activity.track(this.#route(arrival, tuplesOf(arrival), [port]));
  }

  *#route(arrival: Arrival, tuples: Tuples, spanned: readonly number[]): Task {
    if (spanned.length === this.#stems.length) return yield this.#batchOf(arrival, tuples);
    const { now } = this.#context;
    const [step] = this.#routes
      .from(spanned, this.#arrived)
      .order(tuples.length, (probe, rows) => this.#trial(arrival, select(tuples, rows), probe));
    const probe = step.action;
    let [rows, ms, resumed] = [this.#unseenMatches(tuples, probe), 0, now()];
    this.#probed[probe.input] += tuples.length;
    for (const { joined } of this.#probe(arrival, this.#defer(arrival, tuples, probe, spanned), probe)) {
      rows += joined.length;
      ms += now() - resumed;
      if (joined.length > 0) yield* this.#route(arrival, joined, probe.spanned);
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
    const [stem, horizon] = [arrival.stems[input], arrival.horizons[input]];
    const heads = stem.find(key, this.#batchOf(arrival, tuples).pick(values), horizon);
    const stamps = stem.hasStamps && typeof arrival.stamp !== 'number' ? stampsOf(arrival, tuples) : undefined;
    for (const pairs of stem.pairs(key, heads, horizon)) {
      const { probing, stored } = stamps === undefined ? pairs : earlier(pairs, stem.stampsOf(pairs.stored), stamps);
      const { length, ids, weights } = select(tuples, probing);
      const joined = {
        length,
        ids: ids.with(input, stored),
        weights: multiplyWeights(weights, stem.rows.weightsOf(stored)),
      };
      const found = pairs.probing.length;
      const reached = pairs.last ? tuples.length : pairs.probing[found - 1] + 1;
      yield {
        joined: residual === undefined ? joined : select(joined, residual(this.#batchOf(arrival, joined))),
        reached,
      };
    }
  }

  /** Judges by the first piece, since the whole of an exploding probe would cost too much. */
  #trial(arrival: Arrival, tuples: Tuples, probe: Probe): number {
    const [piece] = this.#probe(arrival, tuples, probe);
    const matches = piece === undefined ? 0 : (piece.joined.length * tuples.length) / piece.reached;
    return matches + this.#unseenMatches(tuples, probe);
  }

  #unseenMatches({ length }: Tuples, probe: Probe): number {
    return length * (this.#overflow?.fanOut(probe) ?? 0);
  }

  /** Columns are fetched only now, and only those that are read. */
  #batchOf({ batch, port, starts, stems }: Arrival, { length, ids, weights }: Tuples): Batch {
    const produce = (index: number): Vector => {
      const [input, column] = this.#origins[index];
      const start = starts[input];
      return start === undefined
        ? readColumn(stems[input].rows.data.columns[column], ids[input] as Int32Array)
        : gather(batch.column(start + column), ids[port] as Int32Array);
    };
    return new Batch(length, this.#origins.length, produce, weights);
  }

  /** Queues the tuples that must wait for spilled rows, and gives those that have something to probe now. */
  #defer(arrival: Arrival, tuples: Tuples, probe: Probe, spanned: readonly number[]): Tuples {
    if (!this.#overflow?.has(probe.input)) return tuples;
    const columns = [...this.#origins.keys()].filter((index) => spanned.includes(this.#origins[index][0]));
    const values = probe.values.map((index) => columns.indexOf(index));
    const batch = this.#batchOf(arrival, tuples).pick(columns);
    const rest = this.#overflow.defer(probe, batch, stampsOf(arrival, tuples), values);
    return rest === undefined ? tuples : select(tuples, rest);
  }

  *#resume({ batch, stamps, probe, stem }: Resumed): Task {
    const carried = probe.spanned.filter((input) => input !== probe.input);
    const stems = this.#stems.with(probe.input, stem);
    const starts = stems.map((_, input) =>
      carried.includes(input)
        ? this.#origins.filter(([owner]) => owner < input && carried.includes(owner)).length
        : undefined,
    );
    const arrival = { batch, port: carried[0], starts, stems, horizons: stems.map(({ size }) => size), stamp: stamps };
    for (const { joined } of this.#probe(arrival, tuplesOf(arrival), probe)) {
      if (joined.length > 0) yield* this.#route(arrival, joined, probe.spanned);
      else yield undefined;
    }
  }

  get behind(): boolean {
    return this.#overflow?.behind ?? false;
  }

  *catchUp(): Task {
    while (this.#overflow?.behind) {
      yield* this.#overflow.drainOne(
        (rows) => this.#activity.track(this.#resume(rows)),
        (input) => this.#isWanted(input),
      );
      this.#dropUnwanted();
    }
  }

  end(port: number): undefined {
    this.#open.delete(port);
    this.#stems[port].sealed = true;
    this.#dropUnwanted();
  }

  /** Whether rows that are yet to come, or are waiting for another input, may probe this one. */
  #isWanted(input: number): boolean {
    const waiting = this.#overflow?.pending ?? [];
    return [...this.#open].some((other) => other !== input) || waiting.some(({ spanned }) => !spanned.includes(input));
  }

  #dropUnwanted(): void {
    for (const [input, stem] of this.#stems.entries()) {
      if (this.#isWanted(input)) continue;
      stem.clear();
      this.#overflow?.drop(input);
    }
  }

  *flush(final: boolean): Task {
    yield* this.catchUp();
    if (!final) for (const input of this.#open) this.#stems[input].compact();
  }

  get spillable(): number {
    return this.#activity.idle && !this.#shared ? this.#stems.reduce((sum, stem) => sum + stem.bytes, 0) : 0;
  }

  /**
   * The victim is the SteM that frees the most for each probe that it will hold up. So inputs that come at one rate
   * are flushed alike, and of a fast and a slow one only the fast, whose rows can then still be joined as they come.
   */
  spill(): void {
    const sizes = this.#stems.map((stem) => stem.bytes);
    const worth = sizes.map((bytes, input) =>
      VICTIM_RATIO * bytes < Math.max(...sizes) ? 0 : bytes / (1 + this.#probed[input]),
    );
    const victim = worth.indexOf(Math.max(...worth));
    for (const input of this.#probed.keys()) this.#probed[input] /= 2;
    const expected = this.#open.has(victim) ? this.#context.rowsOf?.(this.#plan.inputs[victim]) : undefined;
    this.#overflow ??= new Overflow(this.#plan, this.#stems, this.#context);
    this.#overflow.evict(victim, this.#arrived[victim] / (expected ?? 1));
  }

  detach(): Detached | undefined {
    if (this.#open.size > 1 || this.#stems.some((stem, input) => stem.rows.weighted || this.#overflow?.has(input)))
      return undefined;
    this.#shared = true;
    return { state: this.#stems.map((stem) => stem.share()), multiplies: true };
  }

  attach(port: number, state: unknown): void {
    this.#shared = true;
    for (const [input, data] of (state as StemData[]).entries()) {
      if (input === port) continue;
      this.#stems[input].adopt(data);
      this.#arrived[input] = data.rows.size;
      this.#open.delete(input);
    }
  }
}

function tuplesOf({ batch: { length, weights }, port, stems }: Arrival): Tuples {
  return { length, ids: stems.map((_, input) => (input === port ? rowRange(0, length) : undefined)), weights };
}

function stampsOf({ port, stamp }: Arrival, { length, ids }: Tuples): Float64Array {
  return typeof stamp === 'number' ? newDoubles(length).fill(stamp) : gatherDoubles(stamp, ids[port] as Int32Array);
}

/** The stamp rule: the pairs whose stored row came before the probing one. */
function earlier(
  { probing, stored }: Pairs,
  storedStamps: Float64Array,
  probeStamps: Float64Array,
): Omit<Pairs, 'last'> {
  const kept = newInts(probing.length);
  let count = 0;
  for (let i = 0; i < probing.length; i++) if (storedStamps[i] < probeStamps[probing[i]]) kept[count++] = i;
  return {
    probing: gatherInts(probing, kept.subarray(0, count)),
    stored: gatherInts(stored, kept.subarray(0, count)),
  };
}

function select({ ids, weights }: Tuples, rows: Int32Array): Tuples {
  return {
    length: rows.length,
    ids: ids.map((each) => each && gatherInts(each, rows)),
    weights: weights && gatherDoubles(weights, rows),
  };
}
