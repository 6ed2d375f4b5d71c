/**
 * Routes rows among look-ups that can each reject them, by measured latency and selectivity.
 *
 * The unit is a tuple: one combination of the look-ups' keys, with all the rows that have it. Tuples wait here, not in
 * a source's queue, and go to a look-up only when it has room, so a change of speeds applies to all that are left.
 * Those that have passed one look-up go before new ones. The joins above then find every reply already in.
 */
import type { Found } from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { grouped } from '../../data/counted.ts';
import { Queue } from '../../data/queue.ts';
import { rowRange } from '../../data/vector.ts';
import { columnsIn } from '../../expr/expression.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { KeyTable } from '../../storage/key-table.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { Context, Operator, Task } from '../operator.ts';
import { byLottery, rankOf } from '../router.ts';
import type { Inbox } from './inbox.ts';
import { LookupStep, type Key } from './lookup-step.ts';
import type { Reply } from './requests.ts';
import { WaitingRoom } from './waiting-room.ts';

/** New tuples also go to a look-up that is within this factor of the best, since look-ups work side by side. */
const NEARLY_AS_GOOD = 2;
/** One new tuple in so many may go to an idle look-up, however bad it was. */
const EXPLORATION_PERIOD = 64;

export class Reducer implements Operator {
  readonly #context: Context;
  readonly #inbox: Inbox;
  readonly #steps: readonly LookupStep[];
  readonly #tupleColumns: readonly number[];
  readonly #table: KeyTable;
  readonly #room: WaitingRoom;
  /** For each pending tuple, its key at each step. */
  readonly #tuples = new Map<number, readonly Key[]>();
  readonly #fresh = new Queue<number>();
  /** Rows whose verdicts are in. */
  readonly #leaving: Iterable<Batch>[] = [];
  #sinceExploring = 0;
  #best: LookupStep | undefined;

  constructor(plan: plans.Reducer, context: Context) {
    const tuple = columnsIn(plan.steps.flatMap(({ key }) => key));
    this.#context = context;
    this.#inbox = context.inbox as Inbox;
    this.#steps = plan.steps.map((step, index) => new LookupStep(step, index, tuple, context));
    this.#tupleColumns = positionsAt(plan.input, tuple);
    this.#table = new KeyTable(typesOf(tuple), context.memory);
    this.#room = new WaitingRoom(typesOf(columnsOf(plan)), context.memory);
  }

  get backlog(): number {
    return this.#tuples.size;
  }

  push(batch: Batch): Task {
    const known = this.#table.size;
    const ids = this.#table.add(batch.pick(this.#tupleColumns));
    const fresh = this.#table.rows.read(rowRange(known, this.#table.size));
    const keysAt = fresh.length === 0 ? [] : this.#steps.map((step) => this.#keysOf(step, fresh.pick(step.columns)));
    for (let row = 0; row < fresh.length; row++) {
      const [id, keys] = [known + row, keysAt.map((each) => each[row])];
      for (const [i, { verdict }] of keys.entries()) if (verdict !== undefined) this.#steps[i].record(1, verdict);
      const verdict = verdictOf(keys);
      this.#room.add(id, verdict);
      if (verdict !== undefined) continue;
      this.#tuples.set(id, keys);
      for (const key of keys) if (key.verdict === undefined) key.tuples.push(id);
      this.#fresh.push(id);
    }
    const ready = this.#room.enter(batch, ids);
    this.#leaving.push([ready]);
    return this.#proceed();
  }

  #keysOf(step: LookupStep, values: Batch): Key[] {
    const types = typesOf(step.plan.key);
    const ids = step.table.add(values);
    for (const key of step.table.rows.read(rowRange(step.keys.length, step.table.size)).toRows(types)) {
      const added: Key = { values: key, asked: false, tuples: [], verdict: key.includes(null) ? false : undefined };
      step.keys.push(added);
      // An earlier plan may have asked, and what it gave must be given again.
      if (added.verdict === undefined && this.#inbox.hasAsked(step.plan, key, types)) this.#ask(step, added);
    }
    return Array.from(ids, (id) => step.keys[id]);
  }

  /** Fills the look-ups' room, and gives the rows that can go on. */
  #proceed(): Task {
    do this.#dispatch();
    while (this.#tuples.size > 0 && this.#steps.every(({ flying }) => flying.size === 0));
    return chained(this.#leaving.splice(0));
  }

  #dispatch(): void {
    const { routing, random } = this.#context;
    const steps = routing === 'lottery' ? byLottery(this.#steps, random) : this.#ranked();
    for (const step of steps) {
      this.#fill(step, step.queue, step.width);
      const good = routing === 'lottery' || rankOf(step) * NEARLY_AS_GOOD <= rankOf(steps[0]);
      if (good) this.#sinceExploring += this.#fill(step, this.#fresh, step.width);
      else if (this.#sinceExploring >= EXPLORATION_PERIOD && this.#fill(step, this.#fresh, 1) > 0)
        this.#sinceExploring = 0;
    }
  }

  #ranked(): LookupStep[] {
    const steps = this.#steps.toSorted((a, b) => rankOf(a) - rankOf(b));
    const [best] = steps;
    const old = (this.#best ??= best);
    if (rankOf(old) * NEARLY_AS_GOOD ** 2 > rankOf(best)) {
      const described = ({ plan, latencyMs, fanOut }: LookupStep): string =>
        `${plan.scan.name} takes ${grouped(latencyMs)} ms and keeps ${Math.round(100 * fanOut)}%`;
      this.#context.fired?.(
        'reorder look-ups',
        `${best.plan.scan.name} goes first: ${described(best)}, and ${described(old)}`,
      );
      this.#best = best;
    }
    return steps;
  }

  /** Sends tuples to the step until it has `width` keys in flight, and returns how many. */
  #fill(step: LookupStep, queue: Queue<number>, width: number): number {
    let sent = 0;
    while (step.flying.size < width && queue.size > 0) {
      const id = queue.shift();
      const keys = this.#tuples.get(id);
      // One that has a key in flight is routed again when that is answered.
      if (keys === undefined || keys.some((key) => key.asked && key.verdict === undefined)) continue;
      const key = keys[this.#steps.indexOf(step)];
      if (key.verdict === undefined) this.#ask(step, key);
      else this.#advance(id, keys);
      sent++;
    }
    return sent;
  }

  #advance(id: number, keys: readonly Key[]): void {
    const left = this.#steps.filter((_, i) => keys[i].verdict === undefined);
    left.reduce((a, b) => (rankOf(b) < rankOf(a) ? b : a)).queue.push(id);
  }

  #ask(step: LookupStep, key: Key): void {
    const reply = this.#inbox.lookUp(step.plan, key.values, typesOf(step.plan.key));
    key.asked = true;
    if (reply.outcome !== undefined) return this.#learn(step, key, reply);
    const since = this.#context.now();
    step.flying.set(key, since);
    this.#context.wait(reply, () => {
      step.flying.delete(key);
      this.#learn(step, key, reply, this.#context.now() - since);
      return this.#proceed();
    });
  }

  #learn(step: LookupStep, key: Key, reply: Reply<Found>, ms?: number): void {
    const rows = this.#inbox.rowsOf(step.plan, reply);
    const passed = rows === undefined || (rows.length > 0 && Boolean(step.prepare(rows)?.length));
    const pending = key.tuples.filter((id) => this.#tuples.has(id));
    [key.verdict, key.tuples] = [passed, []];
    step.record(pending.length, passed, ms);
    const settled = pending.filter((id) => {
      const keys = this.#tuples.get(id) as readonly Key[];
      if (verdictOf(keys) !== undefined) return this.#tuples.delete(id);
      this.#advance(id, keys);
      return false;
    });
    if (settled.length > 0) this.#leaving.push(this.#room.settle(settled, passed));
  }
}

function* chained(parts: readonly Iterable<Batch>[]): Task {
  for (const part of parts) yield* part;
}

function verdictOf(keys: readonly Key[]): boolean | undefined {
  if (keys.some(({ verdict }) => verdict === false)) return false;
  return keys.every(({ verdict }) => verdict === true) ? true : undefined;
}
