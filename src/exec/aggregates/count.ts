import type { Batch } from '../../data/batch.ts';
import { numberVector, type NumberVector, type Vector } from '../../data/vector.ts';
import { addDouble, grow, readDoubles, retainDoubles, type Doubles } from '../../storage/paged.ts';
import type { Memory } from '../../storage/pool.ts';
import type { Summary } from './accumulator.ts';

/** count(*), or with an argument, count of the rows where it is not NULL. */
export class Count implements Summary {
  readonly stateTypes = ['bigint'] as const;
  readonly counts: Doubles = [];
  readonly #memory: Memory;

  constructor(memory: Memory) {
    this.#memory = memory;
  }

  open(start: number, end: number): void {
    grow('doubles', this.counts, start, end, this.#memory, 0);
  }

  add(groups: Int32Array, args: Batch, tally?: Int32Array): void {
    const { counts } = this;
    const { weights } = args;
    const nulls = args.width === 0 ? null : args.column(0).nulls;
    if (tally !== undefined && nulls === null) return tally.forEach((rows, group) => addDouble(counts, group, rows));
    for (let i = 0; i < groups.length; i++) {
      if (nulls === null || nulls[i] === 0) addDouble(counts, groups[i], weights === null ? 1 : weights[i]);
    }
  }

  merge(groups: Int32Array, results: Batch): void {
    this.add(groups, results.withWeights((results.column(0) as NumberVector).values));
  }

  results(groups: Int32Array): Vector {
    return numberVector(readDoubles(this.counts, groups));
  }

  save(groups: Int32Array): Vector[] {
    return [this.results(groups)];
  }

  restore(groups: Int32Array, state: Batch): void {
    this.merge(groups, state);
  }

  retain(groups: Int32Array): void {
    retainDoubles(this.counts, groups);
  }
}
