/** Decides, batch by batch, in which order to take steps that commute: a filter's tests, or an eddy's probes. */
import { newInts } from '../data/scratch.ts';
import type { Context } from './operator.ts';

/** Every so many batches, each step is tried on a few rows, so that one which has become better is noticed. */
const TRIAL_PERIOD = 32;
const TRIAL_ROWS = 32;

/** The weight of the newest measurement in a running average. */
const RECENCY = 0.4;

/** Shorter runs are too brief to time, and until one is timed a step is taken to cost this much a row. */
const TIMED_ROWS = 256;
const USUAL_COST_MS = 1e-5;

export class Step<T> {
  readonly action: T;
  /** Rows out for each row in. */
  fanOut = Number.NaN;
  /** Milliseconds for each row in. */
  cost = USUAL_COST_MS;

  constructor(action: T) {
    this.action = action;
  }

  record(rowsIn: number, rowsOut: number, ms = 0): void {
    this.fanOut = Number.isNaN(this.fanOut)
      ? rowsOut / rowsIn
      : this.fanOut + RECENCY * (rowsOut / rowsIn - this.fanOut);
    if (rowsIn >= TIMED_ROWS && ms > 0) this.cost += RECENCY * (Math.min(ms / rowsIn, 4 * this.cost) - this.cost);
  }

  /** Lowest first is the cheapest order for independent steps. Among steps that add rows, the fewest come first. */
  get rank(): number {
    return this.fanOut < 1 ? (this.fanOut - 1) / this.cost : this.fanOut;
  }
}

export class Router<T> {
  /** In the order in which they were written. */
  readonly #steps: readonly Step<T>[];
  readonly #context: Context;
  #batches = 0;

  constructor(actions: readonly T[], context: Context) {
    this.#steps = actions.map((action) => new Step(action));
    this.#context = context;
  }

  /** `trial` says how many rows a step would give for the chosen rows of the batch, and must have no other effect. */
  order(length: number, trial: (action: T, rows: Int32Array) => number): readonly Step<T>[] {
    const steps = this.#steps;
    const { routing, random } = this.#context;
    if (steps.length < 2 || routing === 'fixed') return steps;
    if (this.#batches++ % TRIAL_PERIOD === 0) {
      const rows = spread(length);
      for (const step of steps) step.record(rows.length, trial(step.action, rows));
    }
    if (routing === 'adaptive') return steps.toSorted((a, b) => a.rank - b.rank);
    // A step holds a ticket for each row that it has taken and not given back. The floor keeps every step in the draw.
    const draws = new Map(steps.map((step) => [step, -Math.log(random()) / Math.max(1 - step.fanOut, 0.1)]));
    return steps.toSorted((a, b) => (draws.get(a) as number) - (draws.get(b) as number));
  }
}

/** Rows from all over a batch, since neighbours tend to be alike. */
function spread(length: number): Int32Array {
  const rows = newInts(Math.min(length, TRIAL_ROWS));
  for (let i = 0; i < rows.length; i++) rows[i] = Math.floor((i * length) / rows.length);
  return rows;
}
