/**
 * Hash aggregation in memory. A flush gives the rows of the groups that have changed. When input next touches such a
 * group, its row is computed once more and retracted, so no copy of what was shown is kept.
 */
import { Batch } from '../../data/batch.ts';
import { newInts } from '../../data/scratch.ts';
import type { Type } from '../../data/types.ts';
import { gatherInts, numberVector } from '../../data/vector.ts';
import { compilePredicate, type Predicate } from '../../expr/compile.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { KeyTable } from '../../storage/key-table.ts';
import { byteAt, doubleAt, grow, setByte, type Bytes } from '../../storage/paged.ts';
import type { Memory } from '../../storage/pool.ts';
import { isMostlyDead } from '../../storage/z-set.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Task } from '../operator.ts';
import { tolerating } from '../provisional-errors.ts';
import { columnRange } from '../spill/columns.ts';
import type { Collection, Summary } from './accumulator.ts';
import { accumulatorFor, inputsOf, type Circumstances } from './choose.ts';
import { Count } from './count.ts';
import { groupsOf, untagged } from './folds.ts';

interface Call {
  readonly accumulator: Summary | Collection;
  readonly args: readonly number[];
  readonly types: readonly Type[];
  readonly filter: Predicate | undefined;
}

export class GroupTable {
  readonly memory: Memory;
  /** The part of it that stands for JavaScript objects. */
  readonly heap: Memory;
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

  constructor(plan: plans.Aggregate, circumstances: Circumstances, context: Context) {
    const { input } = plan;
    const memory = context.memory.child();
    this.memory = memory;
    this.heap = memory.child();
    this.#plan = plan;
    this.#context = { ...context, memory };
    this.#keys = positionsAt(input, plan.keys);
    this.#calls = plan.calls.map((call) => ({
      accumulator: accumulatorFor(call, circumstances, this.#context, this.heap),
      args: positionsAt(input, inputsOf(call)),
      types: typesOf(inputsOf(call)),
      filter: call.filter && compilePredicate(call.filter, columnsOf(input), context.environment),
    }));
    this.#groupMemory = memory.child();
    this.#groups = new KeyTable(typesOf(plan.keys), this.#groupMemory);
    this.#sizes = circumstances.retracting ? new Count(memory) : undefined;
    if (plan.keys.length === 0) this.#find(Batch.of(1, []));
  }

  get size(): number {
    return this.#groups.size;
  }

  /** Whether copies that each saw some of the rows can be absorbed. */
  get mergeable(): boolean {
    return this.#sizes === undefined && this.#calls.every(({ accumulator }) => 'merge' in accumulator);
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

  #accumulators(): (Summary | Collection)[] {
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
    // A copy, since the table may be spilled while the rows are on their way.
    return count === 0 ? undefined : Batch.fromData(this.#rows(stale.subarray(0, count), true).toData());
  }

  /** Takes back every row that stands. */
  *retractAll(): Task {
    if (this.#flushed > 0) for (const groups of this.#groups.rows.ranges()) yield this.#retract(groups);
  }

  /**
   * The state is spilled as streams of rows that start with the key. The first has a row for each group, with all its
   * summaries. Each collection has another.
   */
  get streams(): Type[][] {
    const summaries = this.#summaries().flatMap(({ stateTypes }) => stateTypes);
    return [summaries, ...this.#collections().map(({ types }) => types)].map((types) => [
      ...typesOf(this.#plan.keys),
      ...types,
    ]);
  }

  *save(stream: number): Generator<Batch> {
    const keys = this.#groups.rows;
    if (stream === 0) {
      for (const groups of keys.ranges())
        yield keys.read(groups).beside(
          Batch.of(
            groups.length,
            this.#summaries().flatMap((each) => each.save(groups)),
          ),
        );
    } else {
      for (const entries of this.#collections()[stream - 1].accumulator.entries())
        yield keys.read(groupsOf(entries)).beside(untagged(entries)).withWeights(entries.weights);
    }
  }

  /** Adds saved state to a table that has not been flushed. */
  restore(stream: number, saved: Batch): void {
    let start = this.#keys.length;
    const groups = this.#find(columnRange(saved, 0, start));
    if (stream > 0) return this.#collections()[stream - 1].accumulator.add(groups, columnRange(saved, start));
    for (const summary of this.#summaries())
      summary.restore(groups, columnRange(saved, start, (start += summary.stateTypes.length)));
  }

  #summaries(): Summary[] {
    return this.#accumulators().filter((accumulator) => 'save' in accumulator);
  }

  #collections(): (Call & { readonly accumulator: Collection })[] {
    return this.#calls.filter((call): call is Call & { accumulator: Collection } => 'entries' in call.accumulator);
  }

  *flush(final: boolean): Task {
    const { batchRows, memory } = this.#context;
    if (!final && isMostlyDead(this.#net + this.#retracted, this.#net)) this.#compact();
    for (const { accumulator } of this.#calls) yield* accumulator.settle?.() ?? [];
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
}

function tallyOf(groups: Int32Array, count: number): Int32Array {
  const tally = newInts(count).fill(0);
  for (let i = 0; i < groups.length; i++) tally[groups[i]]++;
  return tally;
}
