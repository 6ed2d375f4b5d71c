/** Accumulators for any aggregate, through its definition's Fold. */
import { Batch, BATCH_ROWS } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { numberVector, vectorOf, type NumberVector, type Vector } from '../../data/vector.ts';
import type { AggregateFunction, CallSite, Fold } from '../../expr/definition.ts';
import type { Column } from '../../expr/expression.ts';
import type { AggregateCall } from '../../plan/plan.ts';
import { NO_ROW } from '../../storage/hash-index.ts';
import { grow, intAt, setInt, type Ints } from '../../storage/paged.ts';
import type { Memory } from '../../storage/pool.ts';
import { sortRows } from '../../storage/sort.ts';
import { SpillFile } from '../../storage/spill-file.ts';
import { ZSet } from '../../storage/z-set.ts';
import { sortColumns, typesOf } from '../columns.ts';
import { columnRange } from '../spill/columns.ts';
import type { Accumulator, Collection, Summary } from './accumulator.ts';
import { heapBytes } from './heap.ts';

const UNLINKED = -2;

/** About what a fold takes of the JavaScript heap, with its closures. */
const FOLD_BYTES = 256;

export function addTo(fold: Fold, definition: AggregateFunction, args: Value[]): void {
  if (definition.acceptsNull || !args.includes(null)) fold.add(...args);
}

/** One running fold for each group, for rows that are never retracted and need no sorting. */
export class RunningFolds implements Summary {
  /** An array type, since a vector of one holds any list of values. */
  readonly stateTypes = ['text[]'] as const;
  readonly #definition: AggregateFunction;
  readonly #site: CallSite;
  readonly #memory: Memory;
  readonly #folds: Fold[] = [];

  constructor(definition: AggregateFunction, site: CallSite, memory: Memory) {
    this.#definition = definition;
    this.#site = site;
    this.#memory = memory;
  }

  open(start: number, end: number): void {
    this.#memory.reserve((end - start) * FOLD_BYTES);
    for (let group = start; group < end; group++) this.#folds.push(this.#definition.start(this.#site));
  }

  save(groups: Int32Array): Vector[] {
    return [
      vectorOf(
        this.stateTypes[0],
        Array.from(groups, (group) => this.#folds[group].save?.() ?? []),
      ),
    ];
  }

  restore(groups: Int32Array, state: Batch): void {
    for (const [i, [saved]] of state.toRows(this.stateTypes).entries())
      this.#folds[groups[i]].merge?.(saved as Value[]);
  }

  add(groups: Int32Array, args: Batch): void {
    for (const [i, row] of args.toRows(this.#site.types).entries())
      addTo(this.#folds[groups[i]], this.#definition, row);
  }

  results(groups: Int32Array): Vector {
    return vectorOf(
      this.#site.returns,
      Array.from(groups, (group) => this.#folds[group].result()),
    );
  }
}

/** Folds that keep all their values, as array_agg does. They cannot be read back, so the rows are logged too. */
export class LoggedFolds implements Collection {
  readonly #folds: Accumulator;
  readonly #memory: Memory;
  readonly #log: SpillFile;

  constructor(folds: Accumulator, types: readonly Type[], memory: Memory) {
    this.#folds = folds;
    this.#memory = memory;
    this.#log = new SpillFile(['bigint', ...types], memory);
  }

  open(start: number, end: number): void {
    this.#folds.open(start, end);
  }

  add(groups: Int32Array, args: Batch): void {
    for (const vector of args.columns()) this.#memory.reserve(heapBytes(vector));
    this.#log.append(tagged(groups, args));
    this.#folds.add(groups, args);
  }

  results(groups: Int32Array): Vector {
    return this.#folds.results(groups);
  }

  entries(): Iterable<Batch> {
    return this.#log.batches();
  }
}

/** Puts each row's group before its values, so that one table can hold every group's. */
export function tagged(groups: Int32Array, values: Batch): Batch {
  return Batch.of(groups.length, [numberVector(Float64Array.from(groups))], values.weights).beside(values);
}

export function untagged(entries: Batch): Batch {
  return columnRange(entries, 1);
}

export function groupsOf(entries: Batch): Int32Array {
  return Int32Array.from((entries.column(0) as NumberVector).values);
}

/**
 * Keeps every group's distinct values with their weights, and folds them when a result is wanted. This is how an
 * aggregate gets its rows in order, and how min, max or a sum of doubles survives a retraction.
 */
export class DeferredFolds implements Collection {
  readonly #call: AggregateCall;
  readonly #definition: AggregateFunction;
  readonly #site: CallSite;
  /** The arguments, and then the sort keys. */
  readonly #layout: readonly Column[];
  readonly #parent: Memory;
  #memory: Memory;
  #entries: ZSet;
  /** Each group's newest entry, and each entry's predecessor in its group. */
  #newest: Ints = [];
  #previous: Ints = [];

  constructor(call: AggregateCall, definition: AggregateFunction, site: CallSite, memory: Memory) {
    this.#call = call;
    this.#definition = definition;
    this.#site = site;
    this.#layout = [...call.args, ...call.order.map((key) => key.column)];
    this.#parent = memory;
    this.#memory = memory.child();
    this.#entries = this.#noEntries();
  }

  open(start: number, end: number): void {
    grow('ints', this.#newest, start, end, this.#memory, NO_ROW);
  }

  add(groups: Int32Array, args: Batch): void {
    const known = this.#entries.size;
    const { ids } = this.#entries.add(tagged(groups, args));
    grow('ints', this.#previous, known, this.#entries.size, this.#memory, UNLINKED);
    for (let i = 0; i < ids.length; i++) {
      if (intAt(this.#previous, ids[i]) !== UNLINKED) continue;
      setInt(this.#previous, ids[i], intAt(this.#newest, groups[i]));
      setInt(this.#newest, groups[i], ids[i]);
    }
  }

  results(groups: Int32Array): Vector {
    const { entries, owners } = this.#entriesOf(groups);
    const folds = Array.from(groups, () => this.#definition.start(this.#site));
    const once =
      this.#call.distinct || this.#definition.accumulator === 'min' || this.#definition.accumulator === 'max';
    const { order } = sortRows(sortColumns(this.#call.order, this.#layout, entries), entries.length);
    for (let start = 0; start < order.length; start += BATCH_ROWS) {
      const some = order.subarray(start, start + BATCH_ROWS);
      for (const [i, row] of entries.take(some).toRows(this.#site.types).entries()) {
        for (let copies = once ? 1 : (entries.weights as Float64Array)[some[i]]; copies > 0; copies--)
          addTo(folds[owners[some[i]]], this.#definition, row);
      }
    }
    return vectorOf(
      this.#site.returns,
      folds.map((fold) => fold.result()),
    );
  }

  entries(): Iterable<Batch> {
    return this.#entries.batches();
  }

  /** Each group's entries stay in their order, since a result that has been shown may depend on it. */
  retain(groups: Int32Array): void {
    const { entries, owners } = this.#entriesOf(groups);
    const old = this.#memory;
    [this.#memory, this.#newest, this.#previous] = [this.#parent.child(), [], []];
    this.#entries = this.#noEntries();
    this.open(0, groups.length);
    if (entries.length > 0) this.add(owners, entries);
    old.release();
  }

  /** The groups' live entries, oldest first, and for each the place of its group in the list. */
  #entriesOf(groups: Int32Array): { entries: Batch; owners: Int32Array } {
    const ids: number[] = [];
    const owners: number[] = [];
    for (let i = groups.length - 1; i >= 0; i--) {
      for (let id = intAt(this.#newest, groups[i]); id !== NO_ROW; id = intAt(this.#previous, id)) {
        if (this.#entries.weightOf(id) <= 0) continue;
        ids.push(id);
        owners.push(i);
      }
    }
    return {
      entries: untagged(this.#entries.read(Int32Array.from(ids).toReversed())),
      owners: Int32Array.from(owners).toReversed(),
    };
  }

  #noEntries(): ZSet {
    return new ZSet(['bigint', ...typesOf(this.#layout)], this.#memory, this.#call.distinct ? 'equal' : 'identical');
  }
}
