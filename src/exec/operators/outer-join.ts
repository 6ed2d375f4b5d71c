/** The operator for left, full, semi, anti and mark joins: a CountingJoin, and its overflow once it must spill. */
import type { Batch } from '../../data/batch.ts';
import type { Changes } from '../../plan/changes.ts';
import type { Join } from '../../plan/plan.ts';
import { callsUser } from '../../plan/tree.ts';
import type { Holder } from '../../storage/pool.ts';
import type { StemData } from '../eddy/stem.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { Activity } from '../spill/activity.ts';
import { CountingJoin } from './counting-join.ts';
import { JoinOverflow } from './join-overflow.ts';

export class OuterJoin implements Operator, Holder {
  readonly #plan: Join;
  readonly #changes: readonly Changes[];
  readonly #context: Context;
  readonly #resident: CountingJoin;
  readonly #activity = new Activity();
  /** How many rows each input has brought. */
  readonly #arrived = [0, 0];
  #overflow: JoinOverflow | undefined;
  /** Others may be reading the stored rows. */
  #shared = false;

  constructor(plan: Join, changes: readonly Changes[], context: Context) {
    this.#plan = plan;
    this.#changes = changes;
    this.#context = { ...context, memory: context.memory.child(this) };
    this.#resident = new CountingJoin(plan, changes, this.#context);
  }

  push(batch: Batch, port: number): Task {
    this.#arrived[port] += batch.length;
    return this.#activity.track(this.#resident.push(this.#overflow?.divert(batch, port) ?? batch, port));
  }

  end(port: number): Task {
    this.#overflow?.end(port);
    return this.#activity.track(this.#resident.end(port));
  }

  get behind(): boolean {
    return this.#overflow?.behind ?? false;
  }

  catchUp(): Task | undefined {
    return this.#overflow?.drain(false);
  }

  *flush(final: boolean): Task {
    // In this order, since more may be spilled during the drain.
    if (!final) yield* this.#activity.track(this.#resident.flush());
    yield* this.#overflow?.drain(true) ?? [];
  }

  get spillable(): number {
    if (!this.#activity.idle || this.#shared) return 0;
    return this.#resident.sides.reduce((sum, { stem, matches }) => sum + stem.bytes + matches.bytes, 0);
  }

  spill(): void {
    const [left, right] = this.#resident.sides;
    const port = left.stem.bytes > right.stem.bytes ? 0 : 1;
    const input = port === 0 ? this.#plan.left : this.#plan.right;
    const expected = this.#resident.sides[port].open ? this.#context.rowsOf?.(input) : undefined;
    this.#overflow ??= new JoinOverflow(this.#plan, this.#changes, this.#resident, this.#context);
    this.#overflow.evict(this.#arrived[port] / (expected ?? 1));
  }

  detach(port: number): Detached | undefined {
    const { open, judged, stem } = this.#resident.sides[1 - port];
    if (open || judged || stem.rows.weighted || this.#overflow !== undefined || callsUser(this.#plan)) return undefined;
    this.#shared = true;
    return { state: stem.share(), multiplies: true };
  }

  attach(port: number, state: unknown): void {
    const other = this.#resident.sides[1 - port];
    this.#shared = true;
    other.open = false;
    other.stem.adopt(state as StemData);
  }
}
