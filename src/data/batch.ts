import { withHeap } from './scratch.ts';
import type { Type } from './types.ts';
import type { Value } from './value.ts';
import {
  copyVector,
  gather,
  gatherDoubles,
  gatherInts,
  sliceVector,
  valuesOf,
  vectorOf,
  type Vector,
} from './vector.ts';

/** The most rows that an operator should put in a batch of its own making: its columns then stay in cache. */
export const BATCH_ROWS = 2048;

/** How many times each row counts, negative for a retraction; null when every row counts once. */
export type Weights = Float64Array | null;

export function multiplyWeights(a: Weights, b: Weights): Weights {
  return a === null || b === null ? (a ?? b) : a.map((weight, i) => weight * b[i]);
}

/** A batch as plain data, for crossing threads. */
export interface BatchData {
  readonly length: number;
  readonly columns: readonly Vector[];
  readonly weights: Weights;
}

/**
 * Weighted rows, by column. A column is produced when it is first asked for, so a selection or a join costs
 * nothing for the columns that are not read afterwards, and one gather for those that are.
 */
export class Batch {
  readonly length: number;
  readonly width: number;
  readonly weights: Weights;
  readonly #produce: (index: number) => Vector;
  readonly #columns: (Vector | undefined)[] = [];
  /** Set when this batch is a selection of another, so that selections compose instead of stacking. */
  #origin: { readonly batch: Batch; readonly rows: Int32Array } | undefined;

  constructor(length: number, width: number, produce: (index: number) => Vector, weights: Weights = null) {
    this.length = length;
    this.width = width;
    this.weights = weights;
    this.#produce = produce;
  }

  static of(length: number, columns: readonly Vector[], weights: Weights = null): Batch {
    return new Batch(length, columns.length, (index) => columns[index], weights);
  }

  static fromRows(types: readonly Type[], rows: readonly (readonly Value[])[]): Batch {
    const columns = types.map((type, index) =>
      vectorOf(
        type,
        rows.map((row) => row[index]),
      ),
    );
    return Batch.of(rows.length, columns);
  }

  column(index: number): Vector {
    return (this.#columns[index] ??= this.#produce(index));
  }

  columns(): Vector[] {
    return Array.from({ length: this.width }, (_, index) => this.column(index));
  }

  /** The given rows, in that order. */
  take(rows: Int32Array): Batch {
    const origin = this.#origin;
    const batch = origin?.batch ?? this;
    const originRows = origin === undefined ? rows : gatherInts(origin.rows, rows);
    const weights = this.weights && gatherDoubles(this.weights, rows);
    const taken = new Batch(rows.length, this.width, (index) => gather(batch.column(index), originRows), weights);
    taken.#origin = { batch, rows: originRows };
    return taken;
  }

  slice(start: number, end: number): Batch {
    if (start === 0 && end >= this.length) return this;
    const stop = Math.min(end, this.length);
    const weights = this.weights?.subarray(start, stop) ?? null;
    return new Batch(stop - start, this.width, (index) => sliceVector(this.column(index), start, stop), weights);
  }

  /** The same rows, in even batches of at most `most`. */
  *chunks(most = BATCH_ROWS): Generator<Batch> {
    const size = Math.ceil(this.length / Math.ceil(this.length / most));
    for (let start = 0; start < this.length; start += size) yield this.slice(start, start + size);
  }

  /** The given columns, in that order. */
  pick(indexes: readonly number[]): Batch {
    return new Batch(this.length, indexes.length, (index) => this.column(indexes[index]), this.weights);
  }

  /** This batch's columns and then another's, for the same rows. The weights are this batch's. */
  beside(right: Batch): Batch {
    const produce = (index: number): Vector =>
      index < this.width ? this.column(index) : right.column(index - this.width);
    return new Batch(this.length, this.width + right.width, produce, this.weights);
  }

  withWeights(weights: Weights): Batch {
    return new Batch(this.length, this.width, (index) => this.column(index), weights);
  }

  /** The batch that takes this one back. */
  negated(): Batch {
    return this.withWeights(this.weights?.map((weight) => -weight) ?? new Float64Array(this.length).fill(-1));
  }

  /** A copy that depends on no scratch memory, store or other batch. */
  toData(): BatchData {
    const columns = this.columns();
    return {
      length: this.length,
      columns: withHeap(() => columns.map(copyVector)),
      weights: this.weights?.slice() ?? null,
    };
  }

  static fromData({ length, columns, weights }: BatchData): Batch {
    return Batch.of(length, columns, weights);
  }

  /** The rows as arrays of values. Weights are not applied. */
  toRows(types: readonly Type[]): Value[][] {
    const columns = types.map((type, index) => valuesOf(type, this.column(index)));
    return Array.from({ length: this.length }, (_, row) => columns.map((values) => values[row]));
  }
}
