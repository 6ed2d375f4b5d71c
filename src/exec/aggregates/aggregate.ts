/** The aggregation operator: a table of groups, and its overflow once it must spill. */
import { BATCH_ROWS, type Batch } from '../../data/batch.ts';
import type { Column } from '../../expr/expression.ts';
import { retracts, type Changes } from '../../plan/changes.ts';
import type * as plans from '../../plan/plan.ts';
import { KeyTable } from '../../storage/key-table.ts';
import type { Holder } from '../../storage/pool.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Detached, Operator, Output, Task } from '../operator.ts';
import { Activity } from '../spill/activity.ts';
import { GroupTable } from './group-table.ts';
import { GroupOverflow } from './overflow.ts';

/** JavaScript's heap has a limit of its own, about a quarter of the machine's memory and at most 4 GB. */
const HEAP_SHARE = 1 / 3;
const MAX_HEAP_BYTES = 2 ** 31;

export class Aggregate implements Operator, Holder {
  readonly #plan: plans.Aggregate;
  readonly #retracting: boolean;
  readonly #context: Context;
  /** Each group's rows come together, so it can be given and forgotten as soon as another begins. */
  readonly #streaming: boolean;
  readonly #activity = new Activity();
  #table: GroupTable;
  #isEmpty = true;
  #overflow: GroupOverflow | undefined;

  constructor(plan: plans.Aggregate, changes: Changes, context: Context) {
    this.#plan = plan;
    this.#retracting = retracts(changes);
    this.#context = { ...context, memory: context.memory.child(this) };
    this.#streaming = !this.#retracting && plan.keys.length > 0 && isSortedBy(plan.input, plan.keys);
    this.#table = this.#newTable();
  }

  push(batch: Batch): Output {
    this.#admit();
    return this.#streaming ? this.#activity.track(this.#stream(batch)) : this.#table.push(batch);
  }

  absorb(partial: Batch): Output {
    this.#admit();
    return this.#table.absorb(partial);
  }

  #admit(): void {
    const { limit, room } = this.#context.memory;
    const crowdsHeap = this.#table.heap.bytes > Math.min(HEAP_SHARE * limit, MAX_HEAP_BYTES);
    if (crowdsHeap && room < Infinity && this.spillable > 0) this.spill();
    this.#isEmpty = false;
  }

  /** Once the table has a batch of groups, or a fair share of memory, it is emptied where the key next changes. */
  *#stream(batch: Batch): Task {
    const { size, memory } = this.#table;
    const due = this.#overflow === undefined && (size >= BATCH_ROWS || memory.bytes > memory.workspace);
    const cut = due ? this.#lastChange(batch) : 0;
    if (cut > 0) {
      this.#table.push(batch.slice(0, cut));
      yield* this.#table.flush(true);
      this.#renew();
    }
    this.#table.push(batch.slice(cut, batch.length));
  }

  /** Where the rows of the batch's last group begin. */
  #lastChange(batch: Batch): number {
    const { input, keys } = this.#plan;
    const memory = this.#context.memory.child();
    const ids = new KeyTable(typesOf(keys), memory).add(batch.pick(positionsAt(input, keys)));
    memory.release();
    return ids.indexOf(ids[ids.length - 1]);
  }

  flush(final: boolean): Task {
    if (this.#overflow === undefined) return this.#activity.track(this.#table.flush(final));
    if (!this.#isEmpty) this.spill();
    return this.#overflow.flush(final);
  }

  get spillable(): number {
    return this.#activity.idle && !this.#isEmpty ? this.#table.memory.bytes : 0;
  }

  spill(): void {
    this.#overflow ??= new GroupOverflow(this.#plan, this.#table, this.#retracting, this.#context);
    this.#overflow.add(this.#table);
    this.#renew();
    this.#isEmpty = true;
  }

  #renew(): void {
    this.#table.memory.release();
    this.#table = this.#newTable();
  }

  #newTable(): GroupTable {
    return new GroupTable(this.#plan, { retracting: this.#retracting }, this.#context);
  }

  detach(): Detached | undefined {
    return this.#table.mergeable ? { partial: true } : undefined;
  }
}

/** Whether these columns, in some order, are the first keys of a sort that the rows come from. */
function isSortedBy(plan: plans.Plan, columns: readonly Column[]): boolean {
  if (plan.kind === 'filter' || plan.kind === 'limit') return isSortedBy(plan.input, columns);
  if (plan.kind === 'project') {
    const sources = columns.map(({ id }) => plan.exprs[plan.columns.findIndex((column) => column.id === id)]);
    return sources.every((source) => source.kind === 'column') && isSortedBy(plan.input, sources);
  }
  const ids = new Set(columns.map(({ id }) => id));
  const leading = plan.kind === 'sort' ? plan.keys.slice(0, ids.size) : [];
  return [...ids].every((id) => leading.some(({ column }) => column.id === id));
}
