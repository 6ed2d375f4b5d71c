/** The rows of a table in memory. Most lie in segments: large batches in shared memory, which any thread can read. */
import { Batch, BATCH_ROWS, type BatchData } from '../data/batch.ts';
import { concatenated, rowsIn, SharedStorage, textBytesIn } from '../data/concatenate.ts';
import { withScratch } from '../data/scratch.ts';
import type { Type } from '../data/types.ts';
import type { SplitReader, SplitScan } from './split-scan.ts';

const SEGMENT_ROWS = 1 << 16;
const SEGMENT_BYTES = 32 << 20;
/** With no decoding to do, what each batch costs counts for more than whether its columns stay in cache. */
const CHUNK_ROWS = 1 << 14;
/** Each split has a cost of its own, so a table is cut into about this many, if they are not too long to hold. */
const SPLITS = 24;
const MAX_SPLIT_ROWS = 1 << 18;
/** About as much work as a split of a CSV file. */
const ROWS_PER_WORK = 100_000;

/** Immutable, so that a running query keeps the rows that it began with. */
export class Segments {
  readonly #types: readonly Type[];
  readonly #sealed: readonly Batch[];
  /** The rows that follow them, too few yet for a segment. */
  readonly #tail: readonly Batch[];

  constructor(types: readonly Type[], sealed: readonly Batch[] = [], tail: readonly Batch[] = []) {
    this.#types = types;
    this.#sealed = sealed;
    this.#tail = tail;
  }

  get batches(): Batch[] {
    return [...this.#sealed, ...this.#tail];
  }

  /** The batches must own their memory. */
  with(rows: readonly Batch[]): Segments {
    let [sealed, tail] = [this.#sealed, [...this.#tail]];
    for (let batch of rows) {
      // Small batches merge as a binary counter carries, so that inserting row by row neither is quadratic nor slows scans.
      for (
        let last = tail.at(-1);
        last && last.length <= 4 * batch.length + 64 && last.length + batch.length <= BATCH_ROWS;
        last = tail.at(-1)
      ) {
        batch = concatenated([tail.pop() as Batch, batch], this.#types);
      }
      tail.push(batch);
      if (rowsIn(tail) < SEGMENT_ROWS && textBytesIn(tail) < SEGMENT_BYTES) continue;
      [sealed, tail] = [[...sealed, concatenated(tail, this.#types, SharedStorage)], []];
    }
    return new Segments(this.#types, sealed, tail);
  }

  /** Undefined if there are too few rows to divide. */
  splits(columns: readonly number[]): SplitScan | undefined {
    if (this.#sealed.length === 0) return undefined;
    const rows = rowsIn(this.batches);
    const runs: Batch[][] = [[]];
    for (const segment of this.#sealed) {
      const run = runs[runs.length - 1];
      run.push(segment);
      if (rowsIn(run) + SEGMENT_ROWS > Math.min(rows / SPLITS, MAX_SPLIT_ROWS)) runs.push([]);
    }
    runs[runs.length - 1].push(...this.#tail);
    const dataOf = (batch: Batch): BatchData => ({
      length: batch.length,
      columns: batch.pick(columns).columns(),
      weights: null,
    });
    return {
      count: runs.length,
      work: rows / ROWS_PER_WORK,
      split: (index) => ({ index, batches: runs[index].map(dataOf) }),
      accept: () => undefined,
    };
  }
}

export interface MemorySplit {
  readonly index: number;
  readonly batches: readonly BatchData[];
}

export function memoryReader({ index, batches }: MemorySplit): SplitReader {
  return (_, consume) => {
    for (const data of batches)
      for (const chunk of Batch.fromData(data).chunks(CHUNK_ROWS)) withScratch(() => consume(chunk));
    return { index, rows: rowsIn(batches) };
  };
}
