/** Accumulators for any aggregate, through its definition's Fold. */
import { Batch } from '../../data/batch.ts';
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
import { ZSet } from '../../storage/z-set.ts';
import { sortColumns, typesOf } from '../columns.ts';
import type { Accumulator } from './accumulator.ts';

const UNLINKED = -2;

export function addTo(fold: Fold, definition: AggregateFunction, args: Value[]): void {
  if (definition.acceptsNull || !args.includes(null)) fold.add(...args);
}

/** One running fold for each group, for rows that are never retracted and may come in any order. */
export class RunningFolds implements Accumulator {
  readonly #definition: AggregateFunction;
  readonly #site: CallSite;
  readonly #folds: Fold[] = [];

  constructor(definition: AggregateFunction, site: CallSite) {
    this.#definition = definition;
    this.#site = site;
  }

  open(start: number, end: number): void {
    for (let group = start; group < end; group++) this.#folds.push(this.#definition.start(this.#site));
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

/** Puts each row's group before its values, so that one table can hold every group's. */
export function tagged(groups: Int32Array, values: Batch): Batch {
  return Batch.of(groups.length, [numberVector(Float64Array.from(groups))], values.weights).beside(values);
}

export function groupsOf(entries: Batch): Int32Array {
  return Int32Array.from((entries.column(0) as NumberVector).values);
}

/** Hands over the live entries, under the numbers that their groups get when just `groups` are kept, and frees them. */
export function renumbered(entries: ZSet, groups: Int32Array, add: (groups: Int32Array, values: Batch) => void): void {
  const numbers = new Map(Array.from(groups, (old, group) => [old, group]));
  for (const batch of entries.batches()) {
    const values = batch.pick(Array.from({ length: batch.width - 1 }, (_, i) => i + 1));
    add(
      groupsOf(batch).map((old) => numbers.get(old) as number),
      values,
    );
  }
  entries.release();
}

/**
 * Keeps every group's distinct values with their weights, and folds them when a result is wanted. This is how an
 * aggregate gets its rows in order, and how min, max or a sum of doubles survives a retraction.
 */
export class DeferredFolds implements Accumulator {
  readonly #call: AggregateCall;
  readonly #definition: AggregateFunction;
  readonly #site: CallSite;
  /** The arguments, and then the sort keys. */
  readonly #layout: readonly Column[];
  readonly #types: readonly Type[];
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
    this.#types = ['bigint', ...typesOf(this.#layout)];
    this.#parent = memory;
    this.#memory = memory.child();
    this.#entries = new ZSet(this.#types, this.#memory);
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
    const ids: number[] = [];
    const owners: number[] = [];
    for (let i = groups.length - 1; i >= 0; i--) {
      for (let id = intAt(this.#newest, groups[i]); id !== NO_ROW; id = intAt(this.#previous, id)) {
        if (this.#entries.weightOf(id) <= 0) continue;
        ids.push(id);
        owners.push(i);
      }
    }
    owners.reverse();
    const entries = this.#entries.read(Int32Array.from(ids).toReversed()).pick(this.#layout.map((_, i) => i + 1));
    const rows = entries.toRows(this.#site.types);
    const folds = Array.from(groups, () => this.#definition.start(this.#site));
    const once =
      this.#call.distinct || this.#definition.accumulator === 'min' || this.#definition.accumulator === 'max';
    for (const row of sortRows(sortColumns(this.#call.order, this.#layout, entries), entries.length).order) {
      for (let copies = once ? 1 : (entries.weights as Float64Array)[row]; copies > 0; copies--)
        addTo(folds[owners[row]], this.#definition, rows[row]);
    }
    return vectorOf(
      this.#site.returns,
      folds.map((fold) => fold.result()),
    );
  }

  retain(groups: Int32Array): void {
    const [old, oldMemory] = [this.#entries, this.#memory];
    [this.#memory, this.#newest, this.#previous] = [this.#parent.child(), [], []];
    this.#entries = new ZSet(this.#types, this.#memory);
    this.open(0, groups.length);
    renumbered(old, groups, (each, values) => this.add(each, values));
    oldMemory.release();
  }
}
