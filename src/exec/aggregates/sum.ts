import { Batch, type Weights } from '../../data/batch.ts';
import { add, fromScaled, MAX_SAFE, multiply, POWERS_OF_TEN, type Exact } from '../../data/exact.ts';
import { newBytes, newDoubles } from '../../data/scratch.ts';
import type { Type } from '../../data/types.ts';
import { numberVector, rowRange, valueAt, vectorOf, type NumberVector, type Vector } from '../../data/vector.ts';
import {
  addDouble,
  DOUBLE_MASK,
  DOUBLE_SHIFT,
  doubleAt,
  grow,
  readDoubles,
  retainDoubles,
  setDouble,
  type Doubles,
} from '../../storage/paged.ts';
import type { Memory } from '../../storage/pool.ts';
import type { Summary } from './accumulator.ts';

/**
 * A sum in two limbs. The low one is a double, at the largest scale seen so far. For exact types, whatever would take
 * it past a safe integer is carried into the high one, which has no limit and which few groups ever need.
 */
export class Sum implements Summary {
  readonly stateTypes: readonly Type[];
  readonly #type: Type;
  readonly #memory: Memory;
  /** Two for each group: its low limb, and the weight of its values that are not NULL. */
  readonly #cells: Doubles = [];
  #carried = new Map<number, Exact>();
  #scale = 0;
  #groups = 0;

  constructor(type: Type, memory: Memory) {
    this.stateTypes = [type, 'bigint'];
    this.#type = type;
    this.#memory = memory;
  }

  open(start: number, end: number): void {
    grow('doubles', this.#cells, 2 * start, 2 * end, this.#memory, 0);
    this.#groups = end;
  }

  add(groups: Int32Array, args: Batch, tally?: Int32Array): void {
    const vector = args.column(0);
    const limit = this.#type === 'double precision' ? Infinity : MAX_SAFE;
    if (tally !== undefined && vector.layout === 'number' && vector.nulls === null) {
      const sums = condense(groups, vector.values, tally.length, limit);
      if (sums !== undefined) {
        this.add(rowRange(0, tally.length), Batch.of(tally.length, [numberVector(sums, null, vector.scale)]));
        return tally.forEach((rows, group) => addDouble(this.#cells, 2 * group + 1, rows - 1));
      }
    }
    if (vector.layout === 'number' && vector.scale > this.#scale) this.#rescale(vector.scale);
    for (let i = 0; i < groups.length; i++) {
      if (vector.layout === 'number')
        i = accumulate(this.#cells, groups, vector, args.weights, POWERS_OF_TEN[this.#scale - vector.scale], limit, i);
      const value = i < groups.length ? (valueAt(this.#type, vector, i) as Exact | null) : null;
      if (value === null) continue;
      const weight = args.weights?.[i] ?? 1;
      this.#carry(groups[i], multiply(value, weight));
      addDouble(this.#cells, 2 * groups[i] + 1, weight);
    }
  }

  merge(groups: Int32Array, results: Batch): void {
    this.add(groups, results);
  }

  /** The total is saved even where its weight is zero: rows and retractions may have come in any order. */
  save(groups: Int32Array): Vector[] {
    const [totals, weights] = [0, 1].map((cell) =>
      readDoubles(
        this.#cells,
        groups.map((group) => 2 * group + cell),
      ),
    );
    const exact = this.#anyCarried(groups) && Array.from(groups, (group) => this.#total(group));
    return [exact ? vectorOf(this.#type, exact) : numberVector(totals, null, this.#scale), numberVector(weights)];
  }

  restore(groups: Int32Array, state: Batch): void {
    this.add(groups, state);
    const { values: weights } = state.column(1) as NumberVector;
    for (let i = 0; i < groups.length; i++) addDouble(this.#cells, 2 * groups[i] + 1, weights[i] - 1);
  }

  #anyCarried(groups: Int32Array): boolean {
    return this.#carried.size > 0 && groups.some((group) => this.#carried.has(group));
  }

  /** Moves the low limb into the high one, with something more. */
  #carry(group: number, more: Exact): void {
    this.#carried.set(group, add(this.#total(group), more));
    setDouble(this.#cells, 2 * group, 0);
  }

  #total(group: number): Exact {
    return add(this.#carried.get(group) ?? 0, fromScaled(doubleAt(this.#cells, 2 * group), this.#scale));
  }

  #rescale(scale: number): void {
    const factor = POWERS_OF_TEN[scale - this.#scale];
    for (let group = 0; group < this.#groups; group++) {
      const scaled = doubleAt(this.#cells, 2 * group) * factor;
      if (Math.abs(scaled) > MAX_SAFE) this.#carry(group, 0);
      else setDouble(this.#cells, 2 * group, scaled);
    }
    this.#scale = scale;
  }

  results(groups: Int32Array): Vector {
    const cells = this.#cells;
    if (this.#anyCarried(groups)) {
      return vectorOf(
        this.#type,
        Array.from(groups, (group) => (doubleAt(cells, 2 * group + 1) === 0 ? null : this.#total(group))),
      );
    }
    const [sums, nulls] = [newDoubles(groups.length), newBytes(groups.length)];
    let anyNull = 0;
    for (let i = 0; i < groups.length; i++) {
      anyNull |= nulls[i] = Number(doubleAt(cells, 2 * groups[i] + 1) === 0);
      sums[i] = nulls[i] === 1 ? 0 : doubleAt(cells, 2 * groups[i]);
    }
    return numberVector(sums, anyNull === 0 ? null : nulls, this.#scale);
  }

  retain(groups: Int32Array): void {
    retainDoubles(
      this.#cells,
      Int32Array.from({ length: 2 * groups.length }, (_, i) => 2 * groups[i >> 1] + (i & 1)),
    );
    const carried = new Map<number, Exact>();
    for (const [group, old] of groups.entries())
      if (this.#carried.has(old)) carried.set(group, this.#carried.get(old) as Exact);
    this.#carried = carried;
    this.#groups = groups.length;
  }
}

/**
 * Each of a few groups' sum over one batch, unless some sum might pass the limit. Neighbouring rows go to different
 * partial sums: they are often of one group, and each addition would otherwise wait for the one before.
 */
function condense(groups: Int32Array, values: Float64Array, count: number, limit: number): Float64Array | undefined {
  const lanes = newDoubles(4 * count).fill(0);
  let i = 0;
  let magnitude = 0;
  for (; i + 4 <= values.length; i += 4) {
    const a = values[i];
    const b = values[i + 1];
    const c = values[i + 2];
    const d = values[i + 3];
    magnitude += Math.abs(a) + Math.abs(b) + (Math.abs(c) + Math.abs(d));
    lanes[groups[i] << 2] += a;
    lanes[(groups[i + 1] << 2) | 1] += b;
    lanes[(groups[i + 2] << 2) | 2] += c;
    lanes[(groups[i + 3] << 2) | 3] += d;
  }
  for (; i < values.length; i++) {
    magnitude += Math.abs(values[i]);
    lanes[groups[i] << 2] += values[i];
  }
  if (magnitude > limit) return undefined;
  for (let group = 0; group < count; group++)
    lanes[group] = lanes[4 * group] + lanes[4 * group + 1] + lanes[4 * group + 2] + lanes[4 * group + 3];
  return lanes.subarray(0, count);
}

/** Adds rows from `start` on, and returns the first that would pass the limit, or the end. */
function accumulate(
  cells: Doubles,
  groups: Int32Array,
  { values, nulls }: NumberVector,
  weights: Weights,
  factor: number,
  limit: number,
  start: number,
): number {
  for (let i = start; i < groups.length; i++) {
    if (nulls !== null && nulls[i] === 1) continue;
    const page = cells[groups[i] >>> (DOUBLE_SHIFT - 1)];
    const at = (groups[i] << 1) & DOUBLE_MASK;
    const weight = weights === null ? 1 : weights[i];
    const term = values[i] * factor * weight;
    const sum = page[at] + term;
    if (Math.abs(sum) > limit || Math.abs(term) > limit) return i;
    page[at] = sum;
    page[at + 1] += weight;
  }
  return groups.length;
}
