/**
 * Hash aggregation. A flush gives the rows of the groups that have changed. When input next touches such a group, its
 * row is computed once more and retracted, so no copy of what was shown is kept.
 */
import { Batch } from '../../data/batch.ts';
import { newInts } from '../../data/scratch.ts';
import { gatherInts, numberVector } from '../../data/vector.ts';
import { compilePredicate, type Predicate } from '../../expr/compile.ts';
import { AGGREGATES, siteOf } from '../../expr/registry.ts';
import { retracts, type Changes } from '../../plan/changes.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { KeyTable } from '../../storage/key-table.ts';
import { byteAt, doubleAt, grow, setByte, type Bytes } from '../../storage/paged.ts';
import type { Memory } from '../../storage/pool.ts';
import { isMostlyDead } from '../../storage/z-set.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { tolerating } from '../provisional-errors.ts';
import type { Accumulator } from './accumulator.ts';
import { Count } from './count.ts';
import { DistinctValues } from './distinct-values.ts';
import { Extremum } from './extremum.ts';
import { DeferredFolds, groupsOf, RunningFolds } from './folds.ts';
import { Sum } from './sum.ts';

interface Call {
  readonly accumulator: Accumulator;
  readonly args: readonly number[];
  readonly filter: Predicate | undefined;
}

export class Aggregate implements Operator {
  readonly #plan: plans.Aggregate;
  readonly #context: Context;
  readonly #keys: readonly number[];
  readonly #calls: readonly Call[];
  #groups: KeyTable;
  #groupMemory: Memory;
  /** Under retraction, how many rows each group has. A group with none is not shown. */
  readonly #sizes: Count | undefined;
  /** For the groups that existed at the last flush: 1 while the row that it gave still stands. */
  readonly #shown: Bytes = [];
  #flushed = 0;
  /** How many rows have been retracted since dead state was last cleared out. */
  #retracted = 0;
  #net = 0;

  constructor(plan: plans.Aggregate, changes: Changes, context: Context) {
    const { input } = plan;
    this.#plan = plan;
    this.#context = context;
    this.#keys = positionsAt(input, plan.keys);
    this.#calls = plan.calls.map((call) => ({
      accumulator: accumulatorFor(call, retracts(changes), context),
      args: positionsAt(input, [...call.args, ...call.order.map((key) => key.column)]),
      filter: call.filter && compilePredicate(call.filter, columnsOf(input), context.environment),
    }));
    this.#groupMemory = context.memory.child();
    this.#groups = new KeyTable(typesOf(plan.keys), this.#groupMemory);
    this.#sizes = retracts(changes) ? new Count(context.memory) : undefined;
    if (plan.keys.length === 0) this.#find(Batch.of(1, []));
  }

  push(batch: Batch): Batch | undefined {
    const groups = this.#find(batch.pick(this.#keys));
    const stale = this.#retract(groups);
    if (this.#sizes !== undefined) {
      this.#sizes.add(groups, batch.pick([]));
      for (const weight of batch.weights ?? [batch.length]) {
        this.#net += weight;
        this.#retracted -= Math.min(weight, 0);
      }
    }
    const tally =
      batch.weights === null && 16 * this.#groups.size <= batch.length ? tallyOf(groups, this.#groups.size) : undefined;
    for (const { accumulator, args, filter } of this.#calls) {
      const rows = filter?.(batch);
      if (rows === undefined) accumulator.add(groups, batch.pick(args), tally);
      else accumulator.add(gatherInts(groups, rows), batch.take(rows).pick(args));
    }
    return stale;
  }

  absorb(partial: Batch): Batch | undefined {
    const width = this.#keys.length;
    const groups = this.#find(partial.pick(this.#keys.map((_, i) => i)));
    const stale = this.#retract(groups);
    for (const [i, { accumulator }] of this.#calls.entries()) accumulator.merge?.(groups, partial.pick([width + i]));
    return stale;
  }

  #find(keys: Batch): Int32Array {
    const before = this.#groups.size;
    const groups = this.#groups.add(keys);
    if (this.#groups.size > before)
      for (const accumulator of this.#accumulators()) accumulator.open(before, this.#groups.size);
    return groups;
  }

  #accumulators(): Accumulator[] {
    return [...this.#calls.map((call) => call.accumulator), ...(this.#sizes ? [this.#sizes] : [])];
  }

  /** Takes back the rows that stand for these groups, which are about to change. */
  #retract(groups: Int32Array): Batch | undefined {
    if (this.#flushed === 0) return undefined;
    const stale = newInts(groups.length);
    let count = 0;
    for (let i = 0; i < groups.length; i++) {
      if (groups[i] >= this.#flushed || byteAt(this.#shown, groups[i]) === 0) continue;
      setByte(this.#shown, groups[i], 0);
      stale[count++] = groups[i];
    }
    return count === 0 ? undefined : this.#rows(stale.subarray(0, count), true);
  }

  *flush(final: boolean): Task {
    const { batchRows, memory } = this.#context;
    if (!final && isMostlyDead(this.#net + this.#retracted, this.#net)) this.#compact();
    const [size, flushed] = [this.#groups.size, this.#flushed];
    if (!final) grow('bytes', this.#shown, flushed, (this.#flushed = size), memory, 0);
    for (let start = 0; start < size; start += batchRows) {
      const due = newInts(Math.min(batchRows, size - start));
      let count = 0;
      for (let group = start; group < start + due.length; group++) {
        if ((group < flushed && byteAt(this.#shown, group) === 1) || !this.#isLive(group)) continue;
        if (!final) setByte(this.#shown, group, 1);
        due[count++] = group;
      }
      yield count === 0 ? undefined : this.#rows(due.subarray(0, count), false);
    }
  }

  #isLive(group: number): boolean {
    return this.#sizes === undefined || this.#keys.length === 0 || doubleAt(this.#sizes.counts, group) !== 0;
  }

  #rows(groups: Int32Array, retraction: boolean): Batch {
    const compute = (groupIds: Batch): Batch => {
      const ids = groupIds.length === groups.length ? groups : groupsOf(groupIds);
      const results = Batch.of(
        ids.length,
        this.#calls.map(({ accumulator }) => accumulator.results(ids)),
      );
      return this.#groups.rows.read(ids).beside(results).withWeights(groupIds.weights);
    };
    const ids = new Batch(groups.length, 1, () => numberVector(Float64Array.from(groups)));
    return tolerating(this.#context.errors, compute)(retraction ? ids.negated() : ids);
  }

  /** Forgets the groups that have emptied, and the values that have been retracted. */
  #compact(): void {
    const live = Int32Array.from({ length: this.#groups.size }, (_, group) => group).filter((group) =>
      this.#isLive(group),
    );
    const [old, oldMemory] = [this.#groups, this.#groupMemory];
    this.#groupMemory = this.#context.memory.child();
    this.#groups = new KeyTable(typesOf(this.#plan.keys), this.#groupMemory);
    const numbers = [...old.rows.batches(live)].flatMap((keys) => [...this.#groups.add(keys)]);
    oldMemory.release();
    // A collision can number a key out of its turn.
    const kept = new Int32Array(live.length);
    for (const [i, group] of numbers.entries()) kept[group] = live[i];
    const shown = kept.map((group) => (group < this.#flushed ? byteAt(this.#shown, group) : 0));
    grow('bytes', this.#shown, 0, (this.#flushed = kept.length), this.#context.memory);
    for (const [group, flag] of shown.entries()) setByte(this.#shown, group, flag);
    for (const accumulator of this.#accumulators()) accumulator.retain?.(kept);
    this.#retracted = 0;
  }

  detach(): Detached | undefined {
    return this.#sizes === undefined && this.#calls.every(({ accumulator }) => 'merge' in accumulator)
      ? { partial: true }
      : undefined;
  }
}

function tallyOf(groups: Int32Array, count: number): Int32Array {
  const tally = newInts(count).fill(0);
  for (let i = 0; i < groups.length; i++) tally[groups[i]]++;
  return tally;
}

function accumulatorFor(call: plans.AggregateCall, retracting: boolean, { environment, memory }: Context): Accumulator {
  const definition = AGGREGATES.get(call);
  const { type } = call.column;
  const site = siteOf(call.args, type, environment);
  const kind = definition.accumulator;
  // Sums of doubles do not cancel exactly, and NaN and infinity never do.
  const subtracts = kind === 'count' || (kind === 'sum' && type !== 'double precision');
  if (call.order.length > 0 || (retracting && !subtracts)) return new DeferredFolds(call, definition, site, memory);
  if (kind === 'min' || kind === 'max') return new Extremum(kind, type, memory);
  const plain =
    kind === 'count' ? new Count(memory) : kind === 'sum' ? new Sum(type, memory) : new RunningFolds(definition, site);
  return call.distinct ? new DistinctValues(plain, site.types, memory) : plain;
}
