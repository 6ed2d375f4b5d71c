/**
 * A join to a table that must be asked for its rows by key.
 *
 * Each distinct key that is not NULL is asked for once. The replies fill a SteM, and a row probes that as soon as its
 * own key is covered: rows whose keys are still out wait here, and hold up no others. So a row is never padded while
 * its key is pending, and padding is certain at once. A row whose look-up has failed is withheld for good.
 */
import type { Found } from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { rowRange } from '../../data/vector.ts';
import type { Changes } from '../../plan/changes.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { KeyTable } from '../../storage/key-table.ts';
import { RowStore } from '../../storage/row-store.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Operator, Task } from '../operator.ts';
import { Filter } from '../operators/filter.ts';
import { OuterJoin } from '../operators/outer-join.ts';
import { Project } from '../operators/project.ts';
import type { Inbox } from './inbox.ts';
import type { Reply } from './requests.ts';
import { WaitingRoom } from './waiting-room.ts';

export class Lookup implements Operator {
  readonly #plan: plans.Lookup;
  readonly #context: Context;
  readonly #inbox: Inbox;
  readonly #keyColumns: readonly number[];
  readonly #keys: KeyTable;
  readonly #room: WaitingRoom;
  readonly #prepare: (batch: Batch) => Batch | undefined;
  readonly #fetched: RowStore;
  readonly #join: OuterJoin | undefined;

  constructor(plan: plans.Lookup, changes: Changes, context: Context) {
    const { input, table, type, keys, tests, mark } = plan;
    this.#plan = plan;
    this.#context = context;
    this.#inbox = context.inbox as Inbox;
    this.#keyColumns = positionsAt(input, plan.key);
    this.#keys = new KeyTable(typesOf(plan.key), context.memory);
    this.#room = new WaitingRoom(typesOf(columnsOf(input)), context.memory);
    this.#prepare = preparation(table, context);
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
    const fresh = this.#keys.rows.read(rowRange(known, this.#keys.size)).toRows(types);
    const found = fresh.map((key, i) => {
      const id = known + i;
      const reply = key.includes(null) ? undefined : this.#inbox.lookUp(this.#plan, key, types);
      const rows = reply && this.#install(reply);
      const pending = reply !== undefined && reply.outcome === undefined;
      this.#room.add(id, pending ? undefined : reply === undefined || rows !== undefined);
      if (pending) this.#context.wait(reply, () => this.#arrive(id, reply));
      return rows;
    });
    yield* this.#plan.type === 'table' ? found : this.#pass(this.#room.enter(batch, ids));
  }

  /** Takes in a reply's rows and gives them back, unless it has failed or has yet to come. */
  #install(reply: Reply<Found>): Batch | undefined {
    const rows = this.#inbox.rowsOf(this.#plan, reply);
    const prepared = rows?.length && this.#join ? this.#prepare(rows) : undefined;
    if (prepared !== undefined) this.#fetched.append(prepared);
    return rows;
  }

  *#arrive(id: number, reply: Reply<Found>): Task {
    const rows = this.#install(reply);
    const leaving = this.#room.settle([id], rows !== undefined);
    if (this.#plan.type === 'table') yield rows;
    for (const batch of leaving) yield* this.#pass(batch);
  }

  *#pass(batch: Batch): Task {
    if (this.#join === undefined) yield batch;
    else if (batch.length > 0) yield* this.#join.push(batch, 0);
  }
}

/** The filters and projections between a scan and its join, as a function of a reply's rows. */
export function preparation(plan: plans.Plan, context: Context): (batch: Batch) => Batch | undefined {
  if (plan.kind !== 'filter' && plan.kind !== 'project') return (batch) => batch;
  const before = preparation(plan.input, context);
  const own = { ...context, errors: undefined, profile: undefined };
  const operator = plan.kind === 'filter' ? new Filter(plan, own) : new Project(plan, own);
  return (batch) => {
    const input = before(batch);
    return input && operator.push(input);
  };
}
