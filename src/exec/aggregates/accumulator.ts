import type { Batch } from '../../data/batch.ts';
import type { Vector } from '../../data/vector.ts';

/** One aggregate's state for every group. Groups are numbered from 0. */
export interface Accumulator {
  /** Makes empty state for the groups from `start` to `end`. */
  open(start: number, end: number): void;
  /**
   * Adds row i of the arguments, with its weight, to group groups[i]. When the rows have no weights and far outnumber
   * the groups, `tally` says how many each group has.
   */
  add(groups: Int32Array, args: Batch, tally?: Int32Array): void;
  /** Adds the results of copies that each saw some of the rows. Absent if those do not determine the whole. */
  merge?(groups: Int32Array, results: Batch): void;
  /** The same rows give the same results, so that a row can be retracted by computing it again. */
  results(groups: Int32Array): Vector;
  /** Keeps just these groups, and numbers them from 0 in this order. Absent if it cannot follow retractions. */
  retain?(groups: Int32Array): void;
}
