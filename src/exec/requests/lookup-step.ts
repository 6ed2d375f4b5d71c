import type { Batch } from '../../data/batch.ts';
import { Queue } from '../../data/queue.ts';
import type { Value } from '../../data/value.ts';
import type * as plans from '../../plan/plan.ts';
import { KeyTable } from '../../storage/key-table.ts';
import { DEFAULT_CONCURRENCY } from '../access/race.ts';
import { typesOf } from '../columns.ts';
import type { Context } from '../operator.ts';
import { flowOf, type Flow } from '../profile.ts';
import type { Inbox } from './inbox.ts';
import { preparation } from './lookup.ts';

/** With each reply, what was measured before counts for this much. */
const DECAY = 0.8;

export interface Key {
  readonly values: readonly Value[];
  /** Whether rows with it may match. A failed look-up says so, and is left to its join. */
  verdict?: boolean;
  asked: boolean;
  /** The tuples that have it, until its verdict. */
  tuples: number[];
}

/** One of a Reducer's look-ups, and what has been measured of it. */
export class LookupStep {
  readonly plan: plans.Lookup;
  readonly flow: Flow;
  readonly columns: readonly number[];
  readonly table: KeyTable;
  readonly keys: Key[] = [];
  readonly prepare: (batch: Batch) => Batch | undefined;
  /** How many keys it can have in flight. */
  readonly width: number;
  /** When each key in flight was sent, oldest first. */
  readonly flying = new Map<Key, number>();
  /** The tuples that have passed another step, and are for this one next. */
  readonly queue = new Queue<number>();
  /** Sums that fade, which start from an even guess. */
  #tuples = 1;
  #passed = 0.5;
  #ms = 0;
  #keys = 0;
  readonly #now: () => number;

  constructor(plan: plans.Lookup, index: number, tuple: readonly { id: number }[], context: Context) {
    const { batch = 1, concurrency = DEFAULT_CONCURRENCY } = (context.inbox as Inbox).capacityOf(plan);
    this.plan = plan;
    this.flow = flowOf(context.profile, [], [index]);
    this.columns = plan.key.map((column) => tuple.findIndex(({ id }) => id === column.id));
    this.table = new KeyTable(typesOf(plan.key), context.memory);
    this.prepare = preparation(plan.table, context);
    this.width = batch * concurrency;
    this.#now = context.now;
  }

  get fanOut(): number {
    return Math.min(this.#passed / this.#tuples, 0.99);
  }

  /** A look-up that has stalled is slow before it has answered. */
  get latencyMs(): number {
    const [oldest = Infinity] = this.flying.values();
    return Math.max(this.#keys === 0 ? 0 : this.#ms / this.#keys, this.#now() - oldest, 1e-3);
  }

  /** The time that a tuple takes up, which is less where many share a key. */
  get cost(): number {
    return (this.latencyMs / this.width) * (Math.max(this.#keys, 1) / this.#tuples);
  }

  /** `ms` is given if a request was made for them. */
  record(tuples: number, passed: boolean, ms?: number): void {
    const kept = ms === undefined ? 1 : DECAY;
    this.#tuples = this.#tuples * kept + tuples;
    this.#passed = this.#passed * kept + (passed ? tuples : 0);
    this.#ms = this.#ms * kept + (ms ?? 0);
    this.#keys = this.#keys * kept + Number(ms !== undefined);
    this.flow.rowsIn += tuples;
    if (passed) this.flow.rowsOut += tuples;
  }
}
