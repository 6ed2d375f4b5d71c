import { Batch } from '../../data/batch.ts';
import { newDoubles, newInts } from '../../data/scratch.ts';
import type { Type } from '../../data/types.ts';
import { numberVector, rowRange, type NumberVector } from '../../data/vector.ts';
import {
  addDouble,
  appendDoubles,
  doubleAt,
  grow,
  intAt,
  readDoubles,
  setDouble,
  setInt,
  type Doubles,
  type Ints,
} from '../../storage/paged.ts';
import type { Memory } from '../../storage/pool.ts';

/** What has been said of a row. */
const [UNSAID, MATCHED, UNMATCHED] = [0, 1, 2];

/** The columns in which a row's count and verdict are spilled. */
export const STATE_TYPES: readonly Type[] = ['bigint', 'bigint'];

/** For each stored row of one side of a join: the summed weight of its matches, and the verdict that it was given. */
export class MatchCounts {
  readonly #memory: Memory;
  readonly #counts: Doubles = [];
  readonly #said: Doubles = [];
  #size = 0;
  /** The rows below this have had a verdict. Those whose count has since left or reached zero are listed. */
  #reviewed = 0;
  readonly #doubtful: Ints = [];
  #doubts = 0;

  constructor(parent: Memory) {
    this.#memory = parent.child();
  }

  /** The state of rows that have met nothing yet. */
  static blank(rows: number): Batch {
    const zeros = numberVector(newDoubles(rows).fill(0));
    return Batch.of(rows, [zeros, zeros]);
  }

  get bytes(): number {
    return this.#memory.bytes;
  }

  save(rows: Int32Array): Batch {
    return Batch.of(
      rows.length,
      [this.#counts, this.#said].map((pages) => numberVector(readDoubles(pages, rows))),
    );
  }

  /** Adds rows with saved state. */
  restore(state: Batch): void {
    for (const [column, pages] of [this.#counts, this.#said].entries())
      appendDoubles(pages, this.#size, (state.column(column) as NumberVector).values, this.#memory);
    this.#size += state.length;
  }

  extend(rows: number): void {
    const start = this.#size;
    this.#size += rows;
    for (const pages of [this.#counts, this.#said]) grow('doubles', pages, start, this.#size, this.#memory, 0);
  }

  isMatched(row: number): boolean {
    return doubleAt(this.#counts, row) !== 0;
  }

  add(row: number, weight: number): void {
    const wasMatched = this.isMatched(row);
    addDouble(this.#counts, row, weight);
    if (row >= this.#reviewed || wasMatched === this.isMatched(row)) return;
    grow('ints', this.#doubtful, this.#doubts, this.#doubts + 1, this.#memory);
    setInt(this.#doubtful, this.#doubts++, row);
  }

  /** The rows whose verdicts may be missing or wrong, a batch at a time. Each batch must be passed to `settle`. */
  *unsettled(batchRows: number): Generator<Int32Array> {
    for (let start = 0; start < this.#doubts; start += batchRows)
      yield rowRange(start, Math.min(start + batchRows, this.#doubts)).map((i) => intAt(this.#doubtful, i));
    for (let start = this.#reviewed; start < this.#size; start += batchRows)
      yield rowRange(start, Math.min(start + batchRows, this.#size));
    [this.#doubts, this.#reviewed] = [0, this.#size];
  }

  /** Brings the rows' verdicts up to date. Gives those that get a new one, and those of them that had the opposite. */
  settle(rows: Int32Array, onlyMatched: boolean): { changed: Int32Array; reversed: Int32Array } {
    const [changed, reversed] = [newInts(rows.length), newInts(rows.length)];
    let [changes, reversals] = [0, 0];
    for (let i = 0; i < rows.length; i++) {
      const verdict = this.isMatched(rows[i]) ? MATCHED : UNMATCHED;
      const old = doubleAt(this.#said, rows[i]);
      if (old === verdict || (onlyMatched && verdict === UNMATCHED)) continue;
      setDouble(this.#said, rows[i], verdict);
      changed[changes++] = rows[i];
      if (old !== UNSAID) reversed[reversals++] = rows[i];
    }
    return { changed: changed.subarray(0, changes), reversed: reversed.subarray(0, reversals) };
  }

  /** Once all is settled: the counts of just these rows, numbered in this order. It takes the place of this object. */
  retain(rows: Int32Array, parent: Memory): MatchCounts {
    const kept = new MatchCounts(parent);
    kept.restore(this.save(rows));
    kept.#reviewed = rows.length;
    this.release();
    return kept;
  }

  release(): void {
    this.#memory.release();
  }
}
