/** Decides, batch by batch, in which order to take steps that commute: a filter's tests, or an eddy's probes. */
import { newInts } from '../data/scratch.ts';
import { movingAverage } from './moving-average.ts';
import type { Context } from './operator.ts';
import type { Flow } from './profile.ts';

/** After so many rows or batches, each step is tried on a few rows, so that one which has become better is noticed. */
const TRIAL_PERIOD_ROWS = 8192;
const TRIAL_PERIOD_BATCHES = 32;
const TRIAL_ROWS = 32;
/** The period doubles up to this factor while trials only confirm what is known. */
const MAX_BACK_OFF = 8;

/** A fan-out is the average over about this many of the latest rows. */
const MEMORY_ROWS = 1024;
/** A count this many standard deviations from what was expected means that the past no longer holds. */
const SURPRISE = 3;

/** The weight of the newest timing in a running average. */
const RECENCY = 0.4;
/** Shorter runs are too brief to time, and until one is timed a step is taken to cost this much a row. */
const TIMED_ROWS = 256;
const USUAL_COST_MS = 1e-5;

/** An optional step is left out while it passes more than this share of the rows. */
const MAX_USEFUL_FAN_OUT = 0.7;

export class Step<T> {
  readonly action: T;
  /** Leaving it out costs only time. */
  readonly optional: boolean;
  /** Rows out for each row in. */
  fanOut = 0;
  /** Milliseconds for each row in. */
  cost = USUAL_COST_MS;
  /** Set when a count is far from the expected, and cleared by whoever has acted on it. */
  surprised = false;
  readonly #flow: Flow;
  /** How many rows `fanOut` rests on. */
  #evidence = 0;

  constructor(action: T, flow: Flow, optional = false) {
    this.action = action;
    this.#flow = flow;
    this.optional = optional;
  }

  record(rowsIn: number, rowsOut: number, ms = 0): void {
    this.#flow.rowsIn += rowsIn;
    this.#flow.rowsOut += Math.round(rowsOut);
    const expected = this.fanOut * rowsIn;
    if ((rowsOut - expected) ** 2 > SURPRISE ** 2 * Math.max(expected, rowsOut)) {
      this.#evidence = 0;
      this.surprised = true;
    }
    this.fanOut = (this.fanOut * this.#evidence + rowsOut) / (this.#evidence + rowsIn);
    this.#evidence = Math.min(this.#evidence + rowsIn, MEMORY_ROWS);
    if (rowsIn >= TIMED_ROWS && ms > 0)
      this.cost = movingAverage(this.cost, Math.min(ms / rowsIn, 4 * this.cost), RECENCY);
  }
}

export class Router<T> {
  /** In the order in which they were written. */
  readonly #steps: readonly Step<T>[];
  readonly #context: Context;
  /** How much of the period between trials has passed. */
  #sinceTrial = 1;
  #backOff = 1;

  constructor(steps: readonly Step<T>[], context: Context) {
    this.#steps = steps;
    this.#context = context;
  }

  /** `trial` says how many rows a step would give for the chosen rows of the batch, and must have no other effect. */
  order(length: number, trial: (action: T, rows: Int32Array) => number): readonly Step<T>[] {
    const steps = this.#steps;
    const { routing, random } = this.#context;
    if (routing === 'fixed' || (steps.length < 2 && !steps.at(0)?.optional) || length === 0) return steps;
    this.#sinceTrial += Math.max(length / TRIAL_PERIOD_ROWS, 1 / TRIAL_PERIOD_BATCHES);
    if (steps.some(({ surprised }) => surprised)) this.#backOff = 1;
    if (this.#sinceTrial >= this.#backOff) {
      this.#sinceTrial = 0;
      this.#backOff = Math.min(2 * this.#backOff, MAX_BACK_OFF);
      for (const step of steps) step.surprised = false;
      const rows = spread(length);
      for (const step of steps) step.record(rows.length, trial(step.action, rows));
    }
    const useful = steps.filter((step) => !step.optional || step.fanOut <= MAX_USEFUL_FAN_OUT);
    return routing === 'adaptive' ? useful.sort((a, b) => rankOf(a) - rankOf(b)) : byLottery(useful, random);
  }
}

type Measured = Pick<Step<unknown>, 'fanOut' | 'cost'>;

/** Lowest first is the cheapest order for independent steps. Among steps that add rows, the fewest come first. */
export function rankOf({ fanOut, cost }: Measured): number {
  return fanOut < 1 ? (fanOut - 1) / cost : fanOut;
}

/** A step holds a ticket for each row that it has taken and not given back. The floor keeps every step in the draw. */
export function byLottery<T extends Measured>(steps: readonly T[], random: () => number): T[] {
  const draws = new Map(steps.map((step) => [step, -Math.log(random()) / Math.max(1 - step.fanOut, 0.1)]));
  return steps.toSorted((a, b) => (draws.get(a) as number) - (draws.get(b) as number));
}

/** Rows from all over a batch, since neighbours tend to be alike. Their gaps are uneven, so as to fit no period in the data. */
function spread(length: number): Int32Array {
  const rows = newInts(Math.min(length, TRIAL_ROWS));
  const stride = length / rows.length;
  for (let i = 0; i < rows.length; i++)
    rows[i] = Math.floor(i * stride) + Math.floor(((i * i * Math.SQRT2) % 1) * Math.floor(stride));
  return rows;
}
