import { Batch, BATCH_ROWS, type Weights } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Type } from '../data/types.ts';
import { rowRange } from '../data/vector.ts';
import { copiedBytes } from './cells.ts';
import { appendColumn, readColumn, storedColumn, type StoredColumn } from './column.ts';
import { appendDoubles, grow, readDoubles, type Doubles } from './paged.ts';
import type { Memory } from './pool.ts';

/** An index has up to four ints for each row, and an int must be able to count them. */
const MAX_ROWS = 2 ** 29 - 2 ** 16;

/** About the most text that should be read into one batch. */
const BATCH_BYTES = 2 << 20;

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
      const some = rows?.subarray(start, end) ?? rowRange(start, end);
      for (const [from, to] of this.pieces(some)) yield some.subarray(from, to);
    }
  }

  /** Cuts a list of rows so that no piece has too much text. A row that only repeats its neighbour adds none. */
  pieces(rows: Int32Array): [from: number, to: number][] {
    const texts = this.data.columns.map(({ cells }) => cells).filter((cells) => cells.layout === 'text');
    const widest = texts.reduce((sum, { longest }) => sum + longest, 0);
    if (widest * rows.length <= BATCH_BYTES) return [[0, rows.length]];
    const pieces: [number, number][] = [];
    for (let from = 0, to = 0; from < rows.length; from = to) {
      for (let bytes = 0; to < rows.length; to++) {
        let added = 0;
        for (const cells of texts) added += copiedBytes(cells, rows, to, from);
        if (added > 0 && bytes >= BATCH_BYTES) break;
        bytes += added;
      }
      pieces.push([from, to]);
    }
    return pieces;
  }
}
