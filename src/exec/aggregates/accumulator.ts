import type { Batch } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import type { Vector } from '../../data/vector.ts';
import type { Task } from '../operator.ts';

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
  /** Does the long part of the work for `results`, if there is one, once all rows have been added. */
  settle?(): Task;
  /** The same rows give the same results, so that a row can be retracted by computing it again. */
  results(groups: Int32Array): Vector;
  /** Keeps just these groups, and numbers them from 0 in this order. Absent if it cannot follow retractions. */
  retain?(groups: Int32Array): void;
}

/** One whose state has a fixed size, and is spilled as a few columns. */
export interface Summary extends Accumulator {
  readonly stateTypes: readonly Type[];
  save(groups: Int32Array): Vector[];
  /** Adds saved state to what the groups have. */
  restore(groups: Int32Array, state: Batch): void;
}

/** One whose state grows with the rows, and is spilled as rows. */
export interface Collection extends Accumulator {
  /** Arguments that `add` would make the same state from, each after its group's number. */
  entries(): Iterable<Batch>;
}
