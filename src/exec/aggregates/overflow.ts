/**
 * The spilled state of an aggregation. The table in memory goes on condensing rows (early aggregation), and each time
 * it is full its state is added to hash partitions. A flush merges these, a piece at a time.
 *
 * What snapshots have shown is partitioned too, so that each piece can give just the difference.
 */
import type { EddylineError } from '../../data/errors.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { batchesOf, Partitions, piecesOf, type Partitioner, type Piece } from '../../storage/partitions.ts';
import { stepwise } from '../../storage/stepwise.ts';
import { ZSet } from '../../storage/z-set.ts';
import { typesOf } from '../columns.ts';
import type { Context, Task } from '../operator.ts';
import { ProvisionalErrors } from '../provisional-errors.ts';
import { positions } from '../spill/columns.ts';
import { partitionerFor } from '../spill/residency.ts';
import { GroupTable } from './group-table.ts';

export class GroupOverflow {
  readonly #plan: plans.Aggregate;
  readonly #retracting: boolean;
  readonly #context: Context;
  readonly #partitioner: Partitioner;
  readonly #state: readonly Partitions[];
  /** The retractions of the rows that stand. */
  readonly #shown: Partitions;
  #changed = false;
  /** What the last flush raised. */
  #error: EddylineError | undefined;

  constructor(plan: plans.Aggregate, { streams }: GroupTable, retracting: boolean, context: Context) {
    this.#plan = plan;
    this.#retracting = retracting;
    this.#context = context;
    this.#partitioner = partitionerFor(context);
    const key = positions(0, plan.keys.length);
    [this.#shown, ...this.#state] = [typesOf(columnsOf(plan)), ...streams].map(
      (types) => new Partitions({ types, key }, this.#partitioner, context.memory),
    );
    context.fired?.('group overflow', `an aggregation spills its groups to ${this.#partitioner.count} partitions`);
  }

  /** Takes a table's state. */
  add(table: GroupTable): void {
    for (const batch of table.retractAll()) if (batch !== undefined) this.#shown.append(batch);
    for (const [stream, partitions] of this.#state.entries())
      for (const batch of table.save(stream)) partitions.append(batch);
    this.#changed = true;
  }

  *flush(final: boolean): Task {
    if (!this.#changed) return;
    this.#changed = false;
    const { errors, memory } = this.#context;
    const streams = [
      { ...this.#shown.layout, partitions: this.#shown.take(), held: true },
      ...this.#state.map((each, i) => ({
        ...each.layout,
        partitions: each.list(),
        held: true,
        condenses: i === 0,
        kept: !final,
      })),
    ];
    const raised = errors && new ProvisionalErrors();
    for (const piece of piecesOf(streams, this.#partitioner.seed, memory)) {
      if (piece === undefined) yield undefined;
      else yield* this.#merge(piece, final, raised);
    }
    if (this.#error !== undefined) errors?.add(this.#error, -1);
    this.#error = raised?.standing;
    if (this.#error !== undefined) errors?.add(this.#error, 1);
  }

  *#merge({ files: [shown, ...state], fits }: Piece, final: boolean, errors: ProvisionalErrors | undefined): Task {
    const table = new GroupTable(
      this.#plan,
      { retracting: this.#retracting, oversized: !fits },
      { ...this.#context, errors },
    );
    for (const [stream, files] of state.entries())
      yield* stepwise(batchesOf(files), (batch) => table.restore(stream, batch));
    const change = shown.length === 0 ? undefined : new ZSet(this.#shown.layout.types, table.memory);
    yield* stepwise(batchesOf(shown), (batch) => change?.add(batch));
    for (const batch of table.flush(true)) {
      if (batch !== undefined && !final) this.#shown.append(batch.negated());
      yield batch === undefined || change === undefined ? batch : void change.add(batch);
    }
    yield* change?.batches() ?? [];
    table.memory.release();
  }
}
