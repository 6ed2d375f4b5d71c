/**
 * A join to a table that must be asked for its rows by key.
 *
 * Each distinct key that is not NULL is asked for once. The replies fill a SteM, and a row probes that as soon as its
 * own key is covered: rows whose keys are still out wait here, and hold up no others. So a row is never padded while
 * its key is pending, and padding is certain at once. A row whose look-up has failed is withheld for good.
 */
import type { Found } from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import type { Changes } from '../../plan/changes.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { KeyTable } from '../../storage/key-table.ts';
import type { Memory } from '../../storage/pool.ts';
import { RowStore } from '../../storage/row-store.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Operator, Task } from '../operator.ts';
import { Filter } from '../operators/filter.ts';
import { OuterJoin } from '../operators/outer-join.ts';
import { Project } from '../operators/project.ts';
import type { Inbox } from './inbox.ts';
import type { Reply } from './requests.ts';

/** While a key is pending, its state is the ids of the rows that wait for it. */
type KeyState = 'covered' | 'failed' | number[];

export class Lookup implements Operator {
  readonly #plan: plans.Lookup;
  readonly #context: Context;
  readonly #inbox: Inbox;
  readonly #keyColumns: readonly number[];
  readonly #keys: KeyTable;
  readonly #states: KeyState[] = [];
  /** The filters and projections between the scan and the join. */
  readonly #prepare: (batch: Batch) => Batch | undefined;
  readonly #fetched: RowStore;
  readonly #join: OuterJoin | undefined;
  #waiting: { readonly rows: RowStore; readonly memory: Memory } | undefined;
  /** How many keys are pending, or have rows that are still on their way out. */
  #pending = 0;

  constructor(plan: plans.Lookup, changes: Changes, context: Context) {
    const { input, table, type, keys, tests, mark } = plan;
    this.#plan = plan;
    this.#context = context;
    this.#inbox = context.inbox as Inbox;
    this.#keyColumns = positionsAt(input, plan.key);
    this.#keys = new KeyTable(typesOf(plan.key), context.memory);
    this.#prepare = preparation(table, { ...context, errors: undefined });
    this.#fetched = RowStore.empty(typesOf(columnsOf(table)), context.memory);
    if (type === 'input' || type === 'table') return;
    this.#join = new OuterJoin(
      { kind: 'join', type, left: input, right: table, keys, tests, mark },
      [changes, 'append'],
      context,
    );
    this.#join.attach(0, { rows: this.#fetched.data, indexes: new Map() });
  }

  *push(batch: Batch): Task {
    const known = this.#keys.size;
    const ids = this.#keys.add(batch.pick(this.#keyColumns));
    const types = typesOf(this.#plan.key);
    const fresh = this.#keys.rows.read(Int32Array.from({ length: this.#keys.size - known }, (_, i) => known + i));
    const found = fresh.toRows(types).map((key, i) => {
      const id = known + i;
      if (key.includes(null)) return void (this.#states[id] = 'covered');
      const reply = this.#inbox.lookUp(this.#plan, key, types);
      if (reply.outcome !== undefined) return this.#install(id, reply);
      this.#states[id] = [];
      this.#pending++;
      this.#context.wait(reply, () => this.#arrive(id, reply));
      return undefined;
    });
    if (this.#plan.type === 'table') return yield* found;

    const [ready, held]: [number[], number[]] = [[], []];
    for (const [row, id] of ids.entries()) {
      const state = this.#states[id];
      if (state === 'covered') ready.push(row);
      else if (state !== 'failed') state.push((this.#waiting?.rows.size ?? 0) + held.push(row) - 1);
    }
    if (held.length > 0) this.#waitingRows().append(batch.take(Int32Array.from(held)));
    yield* this.#pass(batch.take(Int32Array.from(ready)));
  }

  /** Takes in a reply's rows, and gives them back if they are what this operator is for. */
  #install(id: number, reply: Reply<Found>): Batch | undefined {
    const rows = this.#inbox.rowsOf(this.#plan, reply);
    this.#states[id] = rows === undefined ? 'failed' : 'covered';
    if (rows === undefined || rows.length === 0 || this.#join === undefined) return rows;
    const prepared = this.#prepare(rows);
    if (prepared !== undefined) this.#fetched.append(prepared);
    return undefined;
  }

  *#arrive(id: number, reply: Reply<Found>): Task {
    const waiters = Int32Array.from(this.#states[id] as number[]);
    const rows = this.#install(id, reply);
    if (this.#plan.type === 'table') yield rows;
    else if (this.#states[id] === 'covered')
      for (const batch of this.#waitingRows().batches(waiters)) yield* this.#pass(batch);
    if (--this.#pending > 0) return;
    this.#waiting?.memory.release();
    this.#waiting = undefined;
  }

  *#pass(batch: Batch): Task {
    if (this.#join === undefined) yield batch;
    else if (batch.length > 0) yield* this.#join.push(batch, 0);
  }

  #waitingRows(): RowStore {
    if (this.#waiting === undefined) {
      const memory = this.#context.memory.child();
      this.#waiting = { memory, rows: RowStore.empty(typesOf(columnsOf(this.#plan.input)), memory) };
    }
    return this.#waiting.rows;
  }
}

function preparation(plan: plans.Plan, context: Context): (batch: Batch) => Batch | undefined {
  if (plan.kind !== 'filter' && plan.kind !== 'project') return (batch) => batch;
  const before = preparation(plan.input, context);
  const operator = plan.kind === 'filter' ? new Filter(plan, context) : new Project(plan, context);
  return (batch) => {
    const input = before(batch);
    return input && operator.push(input);
  };
}
