import { Batch, BATCH_ROWS, type Weights } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Type } from '../data/types.ts';
import { rowRange } from '../data/vector.ts';
import { appendColumn, readColumn, storedColumn, type StoredColumn } from './column.ts';
import { appendDoubles, grow, readDoubles, type Doubles } from './paged.ts';
import type { Memory } from './pool.ts';

/** An index has up to four ints for each row, and an int must be able to count them. */
const MAX_ROWS = 2 ** 29 - 2 ** 16;

/** A store as plain data. Another thread can read it, if its pages are shared and it no longer changes. */
export interface RowStoreData {
  size: number;
  readonly columns: readonly StoredColumn[];
  /** Empty until the first weighted row. */
  readonly weights: Doubles;
}

/** Append-only weighted rows, by column, in pages. A row's id is its place in the order of arrival. */
export class RowStore {
  readonly data: RowStoreData;
  readonly #memory: Memory;

  constructor(data: RowStoreData, memory: Memory) {
    this.data = data;
    this.#memory = memory;
  }

  static empty(types: readonly Type[], memory: Memory): RowStore {
    return new RowStore({ size: 0, columns: types.map(storedColumn), weights: [] }, memory);
  }

  get size(): number {
    return this.data.size;
  }

  get weighted(): boolean {
    return this.data.weights.length > 0;
  }

  append(batch: Batch): void {
    const { size, columns, weights } = this.data;
    if (size + batch.length > MAX_ROWS)
      throw new EddylineError(SqlState.limitExceeded, `an operator cannot hold more than ${MAX_ROWS} rows`);
    for (const [index, column] of columns.entries()) appendColumn(column, size, batch.column(index), this.#memory);
    if (batch.weights !== null) {
      if (!this.weighted) grow('doubles', weights, 0, size, this.#memory, 1);
      appendDoubles(weights, size, batch.weights, this.#memory);
    } else if (this.weighted) grow('doubles', weights, size, size + batch.length, this.#memory, 1);
    this.data.size += batch.length;
  }

  weightsOf(rows: Int32Array): Weights {
    return this.weighted ? readDoubles(this.data.weights, rows) : null;
  }

  /** The batch reads the store when its columns are asked for, so it must not outlive the store's memory. */
  read(rows: Int32Array): Batch {
    const { columns } = this.data;
    return new Batch(rows.length, columns.length, (index) => readColumn(columns[index], rows), this.weightsOf(rows));
  }

  /** The given rows, or else all, a batch at a time. */
  *batches(rows?: Int32Array): Generator<Batch> {
    for (const some of this.ranges(rows)) yield this.read(some);
  }

  /** The same, as ids. */
  *ranges(rows?: Int32Array): Generator<Int32Array> {
    const length = rows?.length ?? this.size;
    for (let start = 0; start < length; start += BATCH_ROWS) {
      const end = Math.min(start + BATCH_ROWS, length);
      yield rows?.subarray(start, end) ?? rowRange(start, end);
    }
  }
}
