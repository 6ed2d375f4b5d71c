/**
 * The spilled partitions of a CountingJoin. Both sides give up the same ones, and each row takes its count of matches
 * and its verdict along. The old rows of a partition have all met each other; a fresh one has met nothing.
 */
import type { Batch } from '../../data/batch.ts';
import type { Changes } from '../../plan/changes.ts';
import type { Join } from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { batchesOf, Partitions, piecesOf, rowsIn, type Piece } from '../../storage/partitions.ts';
import { SpillFile } from '../../storage/spill-file.ts';
import { typesOf } from '../columns.ts';
import type { Context, Task } from '../operator.ts';
import { Residency } from '../spill/residency.ts';
import { CountingJoin, type Verdicts } from './counting-join.ts';
import { MatchCounts, STATE_TYPES } from './match-counts.ts';

interface Side {
  readonly fresh: Partitions;
  readonly old: Partitions;
}

export class JoinOverflow {
  /** Whether a drain would give certain rows. */
  behind = false;
  readonly #plan: Join;
  readonly #context: Context;
  readonly #resident: CountingJoin;
  /** Where spilled rows are joined. */
  readonly #bench: CountingJoin;
  readonly #residency: Residency;
  readonly #sides: readonly Side[];
  /** Whether a drain for a snapshot would give anything. */
  #changed = false;

  constructor(plan: Join, changes: readonly Changes[], resident: CountingJoin, context: Context) {
    this.#plan = plan;
    this.#context = context;
    this.#resident = resident;
    this.#bench = new CountingJoin(plan, changes, context);
    this.#residency = new Residency(context);
    this.#sides = [plan.left, plan.right].map((input, port) => {
      const layout = { types: [...typesOf(columnsOf(input)), ...STATE_TYPES], key: resident.sides[port].key.columns };
      const [fresh, old] = [0, 1].map(() => new Partitions(layout, this.#residency.partitioner, context.memory));
      return { fresh, old };
    });
  }

  /** Spills more of the resident join, which has had a `progress` share of its rows. */
  evict(progress: number): void {
    const join = this.#resident;
    this.#residency.shrink(this.#plan.keys.length === 0 ? 0 : progress, `the ${this.#plan.type} join`);
    for (const [port, { old }] of this.#sides.entries()) {
      this.#residency.evict(
        { rows: () => join.save(port), clear: () => join.clear(port), restore: (batch) => join.restore(batch, port) },
        old,
      );
    }
    this.#changed = true;
  }

  /** Takes the rows of spilled partitions, and gives back the others. */
  divert(batch: Batch, port: number): Batch {
    const saved = batch.beside(MatchCounts.blank(batch.length));
    const staying = this.#sides[port].fresh.append(saved, this.#residency.resident);
    if (staying.length < batch.length) this.behind = this.#changed = true;
    return batch.take(staying);
  }

  end(port: number): void {
    if (this.#sides[1 - port].old.rows > 0) this.behind = this.#changed = true;
  }

  /** Joins the fresh rows. It gives the verdicts that are certain, or for a `flush`, all. */
  *drain(flush: boolean): Task {
    if (!this.#changed) return;
    [this.behind, this.#changed] = [false, !flush];
    const [left, right] = this.#sides.map(({ fresh, old }) => fresh.rows + old.rows);
    const held = left < right ? 0 : 1;
    const streams = [held, 1 - held].flatMap((port) =>
      [this.#sides[port].fresh, this.#sides[port].old].map((partitions) => ({
        ...partitions.layout,
        partitions: partitions.take(),
        held: port === held,
      })),
    );
    for (const piece of piecesOf(streams, this.#residency.partitioner.seed, this.#context.memory)) {
      if (piece === undefined) yield undefined;
      else yield* this.#join(piece, held, flush);
    }
  }

  /**
   * The held side is read into memory, fresh rows first, and the other side visits it. If it does not fit, it comes
   * a block at a time, and the visitors' counts are carried from one block to the next in a file.
   */
  *#join({ files, fits }: Piece, held: number, flush: boolean): Task {
    const { memory } = this.#context;
    const [bench, passing] = [this.#bench, 1 - held];
    const { stem } = bench.sides[held];
    const [freshRows, allRows] = [rowsIn(files[0]), rowsIn(files[0]) + rowsIn(files[1])];
    const rows = batchesOf([...files[0], ...files[1]]);
    let visitors = [files[2], files[3]];
    for (let done = 0, last = false; !last;) {
      while (done + stem.size < allRows && (fits || stem.size === 0 || stem.bytes < memory.workspace)) {
        bench.restore(rows.next().value as Batch, held);
        yield undefined;
      }
      last = done + stem.size === allRows;
      const horizons = [stem.size, Math.min(Math.max(freshRows - done, 0), stem.size)];
      const next = [...visitors];
      for (const [age, horizon] of horizons.entries()) {
        const carries = !last && bench.sides[passing].judged;
        const carried = carries ? new SpillFile(this.#sides[passing].old.layout.types, memory) : undefined;
        for (const batch of batchesOf(visitors[age])) {
          const visited = yield* bench.visit(
            batch,
            passing,
            horizon,
            last ? this.#verdicts(passing, flush) : 'certain',
          );
          if (last) this.#keep([visited], passing);
          carried?.append(visited);
          yield undefined;
        }
        if (carried === undefined) continue;
        for (const file of visitors[age]) file.release();
        next[age] = [carried];
      }
      visitors = next;
      yield* bench.judge(held, this.#verdicts(held, flush));
      this.#keep(bench.save(held), held);
      done += stem.size;
      bench.clear(held);
    }
    for (const file of visitors.flat()) file.release();
  }

  #verdicts(port: number, flush: boolean): Verdicts {
    return flush || !this.#resident.sides[1 - port].open ? 'all' : 'certain';
  }

  /** Rows are kept only while the other side can bring more for them to meet. */
  #keep(batches: Iterable<Batch>, port: number): void {
    if (this.#resident.sides[1 - port].open) for (const batch of batches) this.#sides[port].old.append(batch);
  }
}
