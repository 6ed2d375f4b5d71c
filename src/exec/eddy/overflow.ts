/**
 * What an eddy does when its SteMs outgrow memory: hybrid hashing, with XJoin's deferred probes.
 *
 * A SteM is partitioned by the key that most probes will come with, and gives up partitions as it must. Rows that probe
 * a spilled partition wait in a queue, with their stamp. Later the partition is read back, the stamp rule picks the
 * rows that they would have seen, and they go on their way, perhaps into another queue.
 *
 * Rows are renumbered by spilling, so from here on a stamp is the number of the arrival, stored beside the row.
 */
import { Batch } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import { numberVector, type NumberVector } from '../../data/vector.ts';
import type * as plans from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { KeyTable } from '../../storage/key-table.ts';
import { batchesOf, Partitions, piecesOf, type Layout, type Stream } from '../../storage/partitions.ts';
import { SpillFile } from '../../storage/spill-file.ts';
import { typesOf } from '../columns.ts';
import type { Context, Task } from '../operator.ts';
import { columnRange } from '../spill/columns.ts';
import { Residency } from '../spill/residency.ts';
import type { Probe } from './routes.ts';
import { Stem } from './stem.ts';

/** Waiting rows, on their way again. They have the columns of the inputs that they span, in order. */
export interface Resumed {
  readonly batch: Batch;
  readonly stamps: Float64Array;
  readonly probe: Probe;
  /** What they are to probe: some of the spilled rows. */
  readonly stem: Stem;
}

interface Spilled {
  readonly residency: Residency;
  readonly rows: Partitions;
  /** By the columns of a key, how many rows a sample had for each of its values. */
  readonly repeats: Map<string, number>;
}

/** The rows that wait for one probe. */
interface Queue {
  readonly probe: Probe;
  readonly layout: Layout;
  /** Partitioned like the SteM, if the probe has the key for that. Otherwise each row must meet every partition. */
  readonly rows: Partitions | SpillFile;
  /** For the second kind, how many partitions they have met already, in memory. */
  readonly met: number;
}

export class Overflow {
  readonly #plan: plans.Eddy;
  readonly #stems: readonly Stem[];
  readonly #context: Context;
  readonly #spilled = new Map<number, Spilled>();
  readonly #queues = new Map<string, Queue>();

  constructor(plan: plans.Eddy, stems: readonly Stem[], context: Context) {
    this.#plan = plan;
    this.#stems = stems;
    this.#context = context;
  }

  get behind(): boolean {
    return this.#queues.size > 0;
  }

  /** The probes that rows are waiting for. */
  get pending(): Probe[] {
    return [...this.#queues.values()].map((queue) => queue.probe);
  }

  has(input: number): boolean {
    return this.#spilled.has(input);
  }

  /** For routing, which cannot wait to see: how many spilled rows a probe will find, if it finds its key. */
  fanOut({ input, key }: Probe): number {
    const spilled = this.#spilled.get(input);
    if (spilled === undefined) return 0;
    const { residency, rows, repeats } = spilled;
    if (!repeats.has(key.columns.join())) {
      const [sample] = batchesOf(rows.list().flat());
      if (sample === undefined) return 0;
      const memory = this.#context.memory.child();
      const keys = new KeyTable(
        key.columns.map((column) => rows.layout.types[column]),
        memory,
      );
      keys.add(sample.pick(key.columns));
      repeats.set(key.columns.join(), sample.length / keys.size);
      memory.release();
    }
    return (repeats.get(key.columns.join()) as number) * (1 - residency.resident / residency.partitioner.count);
  }

  /** Spills more of a SteM, which has had a `progress` share of its rows. */
  evict(input: number, progress: number): void {
    const stem = this.#stems[input];
    const { residency, rows } = this.#spilled.get(input) ?? this.#partition(input);
    residency.shrink(rows.layout.key.length === 0 ? 0 : progress, `input ${input + 1} of an eddy`);
    residency.evict(
      {
        rows: () => stampedRows(stem),
        clear: () => stem.clear(),
        restore: (batch) => stem.append(...unstamped(batch)),
      },
      rows,
    );
  }

  #partition(input: number): Spilled {
    const residency = new Residency(this.#context);
    const layout = { types: this.#stampedTypes([input]), key: likeliestKey(this.#plan, input, this.#context) };
    const spilled = {
      residency,
      rows: new Partitions(layout, residency.partitioner, this.#context.memory),
      repeats: new Map(),
    };
    this.#spilled.set(input, spilled);
    return spilled;
  }

  /** Stores an arrival's rows, each where its partition is. */
  store(input: number, batch: Batch, stamp: number): void {
    const spilled = this.#spilled.get(input);
    const stamps = new Float64Array(batch.length).fill(stamp);
    const staying = spilled && batch.take(spilled.rows.append(stamped(batch, stamps), spilled.residency.resident));
    if (staying?.length !== 0) this.#stems[input].append(staying ?? batch, stamps.subarray(0, staying?.length));
  }

  /**
   * Queues the rows whose probe may match spilled rows. Gives those that may match rows in memory, or undefined if
   * all may. `values` says where the probe's key stands in the batch.
   */
  defer(probe: Probe, batch: Batch, stamps: Float64Array, values: readonly number[]): Int32Array | undefined {
    const { residency, rows: stored } = this.#spilled.get(probe.input) as Spilled;
    const key = stored.layout.key.map((column) => values[probe.key.columns.indexOf(column)] as number | undefined);
    const aligned = key.every((column) => column !== undefined);
    const met = aligned ? 0 : residency.resident;
    const name = [probe.input, met, ...probe.spanned].join();
    let queue = this.#queues.get(name);
    if (queue === undefined) {
      const { memory } = this.#context;
      const types = this.#stampedTypes(probe.spanned.filter((input) => input !== probe.input));
      const rows = aligned
        ? new Partitions({ types, key }, residency.partitioner, memory)
        : new SpillFile(types, memory);
      this.#queues.set(name, (queue = { probe, layout: { types, key: values }, rows, met }));
    }
    if (queue.rows instanceof Partitions) return queue.rows.append(stamped(batch, stamps), residency.resident);
    queue.rows.append(stamped(batch, stamps));
    return undefined;
  }

  /**
   * Empties the queue whose rows span the fewest inputs, so that they can only join queues that are yet to be emptied.
   * `isWanted` says whether an input may get new probes.
   */
  *drainOne(resume: (rows: Resumed) => Task, isWanted: (input: number) => boolean): Task {
    const [[name, queue]] = [...this.#queues].toSorted(
      ([, a], [, b]) => a.probe.spanned.length - b.probe.spanned.length,
    );
    this.#queues.delete(name);
    const { probe, rows, met } = queue;
    const { residency, rows: stored } = this.#spilled.get(probe.input) as Spilled;
    const aligned = rows instanceof Partitions;
    const probing = aligned ? rows.take() : [[rows]];
    const probed = aligned ? stored.list() : [stored.list().slice(met).flat()];
    const streams: Stream[] = [
      {
        types: stored.layout.types,
        key: probe.key.columns,
        partitions: probed.map((files, partition) => (probing[partition].length === 0 ? [] : files)),
        held: true,
        kept: isWanted(probe.input) || this.pending.some(({ input }) => input === probe.input),
      },
      { ...queue.layout, partitions: probing },
    ];
    const stem = new Stem(stored.layout.types.slice(0, -1), this.#context);
    for (const piece of piecesOf(streams, residency.partitioner.seed, this.#context.memory)) {
      yield undefined;
      if (piece === undefined || piece.files[1].length === 0) continue;
      const [build, waiting] = piece.files;
      const meet = function* (): Task {
        for (const stampedBatch of batchesOf(waiting)) {
          const [batch, stamps] = unstamped(stampedBatch);
          yield* resume({ batch, stamps, probe, stem });
        }
        stem.clear();
      };
      // One hot key, or no key at all, is joined a block at a time.
      for (const batch of batchesOf(build)) {
        stem.append(...unstamped(batch));
        yield undefined;
        if (!piece.fits && stem.bytes >= this.#context.memory.workspace) yield* meet();
      }
      if (stem.size > 0) yield* meet();
    }
  }

  /** Drops an input's spilled rows, unless some are waiting for them. */
  drop(input: number): void {
    if (this.pending.some((probe) => probe.input === input)) return;
    for (const file of this.#spilled.get(input)?.rows.take().flat() ?? []) file.release();
    this.#spilled.delete(input);
  }

  #stampedTypes(inputs: readonly number[]): Type[] {
    return [...inputs.flatMap((input) => typesOf(columnsOf(this.#plan.inputs[input]))), 'bigint'];
  }
}

/** The columns that join an input to the largest of its neighbours. */
function likeliestKey({ inputs, keys }: plans.Eddy, input: number, { rowsOf = () => 0 }: Context): number[] {
  const placeIn = (owner: plans.Plan, { columns }: plans.JoinKey): number =>
    columnsOf(owner).findIndex(({ id }) => columns.some((column) => column.id === id));
  const candidates = inputs
    .toSpliced(input, 1)
    .toSorted((a, b) => rowsOf(b) - rowsOf(a))
    .map((other) => keys.filter((key) => placeIn(other, key) >= 0).map((key) => placeIn(inputs[input], key)))
    .map((columns) => columns.filter((column) => column >= 0));
  return candidates.find((columns) => columns.length > 0) ?? [];
}

function stamped(batch: Batch, stamps: Float64Array): Batch {
  return batch.beside(Batch.of(batch.length, [numberVector(stamps)]));
}

function unstamped(batch: Batch): [Batch, Float64Array] {
  return [columnRange(batch, 0, batch.width - 1), (batch.column(batch.width - 1) as NumberVector).values];
}

function* stampedRows(stem: Stem): Generator<Batch> {
  for (const rows of stem.rows.ranges()) yield stamped(stem.rows.read(rows), stem.stampsOf(rows));
}
