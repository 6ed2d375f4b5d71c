import { BATCH_ROWS, type Batch } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import type { Vector } from '../../data/vector.ts';
import type { Column } from '../../expr/expression.ts';
import type { AggregateCall } from '../../plan/plan.ts';
import { batchesOf, piecesOf } from '../../storage/partitions.ts';
import type { Memory } from '../../storage/pool.ts';
import { Sorter } from '../../storage/sort/sorter.ts';
import { SpillFile } from '../../storage/spill-file.ts';
import { stepwise } from '../../storage/stepwise.ts';
import { ZSet } from '../../storage/z-set.ts';
import { typesOf } from '../columns.ts';
import type { Task } from '../operator.ts';
import { columnRange, positions } from '../spill/columns.ts';
import type { Accumulator, Collection } from './accumulator.ts';
import { groupsOf, tagged } from './folds.ts';

/**
 * A collection for groups whose values do not fit in memory. They go to a file. To settle, duplicates and retractions
 * are removed by hash partitioning, the rest are sorted if the call has an order, and they stream through a plain
 * accumulator. It can be settled once.
 */
export class ExternalValues implements Collection {
  readonly #call: AggregateCall;
  /** Of the group's number and the inputs. */
  readonly #types: readonly Type[];
  readonly #retracting: boolean;
  readonly #plain: Accumulator;
  readonly #memory: Memory;
  readonly #file: SpillFile;

  constructor(call: AggregateCall, inputs: readonly Column[], retracting: boolean, plain: Accumulator, memory: Memory) {
    this.#call = call;
    this.#types = ['bigint', ...typesOf(inputs)];
    this.#retracting = retracting;
    this.#plain = plain;
    this.#memory = memory;
    this.#file = new SpillFile(this.#types, memory);
  }

  open(start: number, end: number): void {
    this.#plain.open(start, end);
  }

  add(groups: Int32Array, args: Batch): void {
    this.#file.append(tagged(groups, args));
  }

  entries(): Iterable<Batch> {
    return this.#file.batches();
  }

  *settle(): Task {
    const { args, distinct } = this.#call;
    const net = distinct || this.#retracting ? this.#consolidated() : this.entries();
    yield* stepwise(this.#sorted(copies(net, distinct === true)), (batch) =>
      this.#plain.add(groupsOf(batch), columnRange(batch, 1, 1 + args.length)),
    );
  }

  results(groups: Int32Array): Vector {
    return this.#plain.results(groups);
  }

  *#consolidated(): Task {
    const types = this.#types;
    const stream = { types, key: positions(0, types.length), partitions: [[this.#file]], held: true, condenses: true };
    for (const piece of piecesOf([stream], 0, this.#memory)) {
      yield undefined;
      if (piece === undefined) continue;
      const sums = new ZSet(types, this.#memory, this.#call.distinct ? 'equal' : 'identical');
      yield* stepwise(batchesOf(piece.files[0]), (batch) => sums.add(batch));
      yield* sums.batches();
      sums.release();
    }
  }

  *#sorted(rows: Task): Task {
    const { args, order } = this.#call;
    if (order.length === 0) return yield* rows;
    const keys = order.map(({ column, ...direction }, i) => ({
      ...direction,
      type: column.type,
      position: 1 + args.length + i,
    }));
    const sorter = new Sorter({ types: this.#types.slice(0, 1 + args.length), keys }, this.#memory);
    yield* stepwise(rows, (batch) => sorter.add(batch));
    yield* sorter.batches();
    sorter.release();
  }
}

/** Weighted rows as plain ones: each as many times as its weight says, or just `once`. */
function* copies(batches: Iterable<Batch | undefined>, once: boolean): Task {
  for (const batch of batches) {
    if (batch === undefined || batch.weights === null || once) {
      yield batch?.withWeights(null);
      continue;
    }
    let rows: number[] = [];
    for (const [row, weight] of batch.weights.entries()) {
      for (let copy = 0; copy < weight; copy++) {
        if (rows.push(row) < BATCH_ROWS) continue;
        yield batch.withWeights(null).take(Int32Array.from(rows));
        rows = [];
      }
    }
    yield batch.withWeights(null).take(Int32Array.from(rows));
  }
}
