import type { Fired } from '../../catalog/source.ts';
import { Batch, BATCH_ROWS } from '../../data/batch.ts';
import { withScratch } from '../../data/scratch.ts';
import type { Type } from '../../data/types.ts';
import { PAGE_BYTES } from '../page.ts';
import type { Holder, Memory } from '../pool.ts';
import { sortRows } from '../sort.ts';
import { ASCENDING, encodeKeys, type Direction, type SortColumn } from './keys.ts';
import { Load } from './load.ts';
import { pack, type Duplicates } from './pack.ts';
import { decodeRecords, encodeRecords, NOTE, recordsIn, SIZE, type Block } from './records.ts';
import { Runs, type RunGenerator } from './runs.ts';

export interface KeyColumn extends Direction {
  /** Where it stands in the batches. */
  readonly position: number;
  readonly type: Type;
}

/** Keys for a batch's first columns, which have these types. */
export function ascending(types: readonly Type[]): KeyColumn[] {
  return types.map((type, position) => ({ ...ASCENDING, position, type }));
}

export interface Sorting {
  /** Of the columns that are kept, which come first in the batches. Any others are there only as keys. */
  readonly types: readonly Type[];
  readonly keys: readonly KeyColumn[];
  /** How many of the keys make a group, for those who read the records' notes. */
  readonly grouping?: number;
  /** The default is `keep`. With `sum` every batch must have weights, and otherwise none may. */
  readonly duplicates?: Duplicates;
  /** How many of the first rows are wanted. Only with `keep`. */
  readonly most?: number;
  /** The default is to choose for each load. */
  readonly generator?: RunGenerator;
  /** Is told of each run, for EXPLAIN ANALYZE. */
  readonly fired?: Fired;
}

/** With `most`, the load is pruned when it holds twice that, and this many more. */
export const SLACK_ROWS = 1024;

/** A larger load would take over a second to sort and write. Runs stay in the buffer pool while it has room. */
const MAX_LOAD_BYTES = 256 << 20;

/** The size of the blocks that a reader is given. */
const OUTPUT_WORDS = PAGE_BYTES / 2;

/** A batch with more text than this is taken in pieces: a join may repeat a long value for every row. */
const PIECE_BYTES = 1 << 20;

const NO_BLOCK: Block = new Int32Array(0);

/** A stable external merge sort. It may be read any number of times, and be given more rows in between. */
export class Sorter implements Holder {
  readonly #sorting: Sorting;
  readonly #wanted: { readonly duplicates: Duplicates; readonly most: number };
  readonly #memory: Memory;
  readonly #load: Load;
  readonly #runs: Runs;
  #readings = 0;

  constructor(sorting: Sorting, memory: Memory) {
    this.#sorting = sorting;
    this.#wanted = { duplicates: sorting.duplicates ?? 'keep', most: sorting.most ?? Infinity };
    this.#memory = memory.child(this);
    this.#load = new Load(this.#memory);
    this.#runs = new Runs(this.#wanted, this.#memory);
  }

  get spillable(): number {
    return this.#load.bytes;
  }

  /** How many runs it has outside memory. */
  get runs(): number {
    return this.#runs.length;
  }

  /** Now and then it returns the last of the `most` best rows so far: none that sorts after it is wanted. */
  add(batch: Batch): Batch | undefined {
    if (batch.length > 1 && textBytes(batch) > PIECE_BYTES)
      return [...batch.chunks(Math.ceil(batch.length / 2))].map((half) => this.add(half)).findLast(Boolean);
    const { types, keys, grouping } = this.#sorting;
    const { most } = this.#wanted;
    const keysOf = (rows: Batch): SortColumn[] => keys.map((key) => ({ ...key, vector: rows.column(key.position) }));
    // A small top-k picks by the keys alone, and so copies the other columns of only a few rows.
    const picks = batch.length > 4 * most;
    const kept = picks ? batch.take(sortRows(keysOf(batch), batch.length, most).order) : batch;
    const [columns, load] = [keysOf(kept), this.#load];
    const rows = Batch.of(kept.length, kept.columns().slice(0, types.length), kept.weights);
    withScratch(() => load.add(encodeRecords(encodeKeys(columns, kept.length, grouping), rows, types)));
    const bar = picks || load.count >= 2 * most + SLACK_ROWS ? this.#prune() : undefined;
    // One step may bring more than can wait for the next safe point.
    if (load.bytes > MAX_LOAD_BYTES || (this.#memory.room < 0 && load.bytes > this.#memory.workspace)) this.spill();
    return bar;
  }

  spill(generator = this.#sorting.generator): void {
    if (this.#load.count === 0) return;
    const [before, bytes] = [this.runs, this.#load.bytes];
    this.#runs.write(this.#load, generator);
    if (this.runs > before)
      this.#sorting.fired?.('spill', `a sort began run ${this.runs}, holding ${megabytes(bytes)}`);
  }

  /** The rows in order, after the first `skip`. While runs are being merged, a step gives an empty batch. */
  *batches(skip = 0, batchRows = BATCH_ROWS): Generator<Batch> {
    const { types } = this.#sorting;
    for (const shared of this.blocks(skip)) {
      const block = shared.slice();
      const records = recordsIn(block);
      const rows = decodeRecords(block, records, types);
      if (rows.length === 0) yield rows;
      else if (this.#wanted.duplicates !== 'sum') yield* rows.chunks(batchRows);
      else yield* rows.withWeights(Float64Array.from(records, (at) => block[at + NOTE])).chunks(batchRows);
    }
  }

  /** The same as records. Each block is overwritten by the next. */
  *blocks(skip = 0): Generator<Block> {
    let passed = 0;
    const unseen = (block: Block): Block => {
      let start = 0;
      for (let at = 0; at < block.length; at += block[at + SIZE]) if (passed++ < skip) start = at + block[at + SIZE];
      return block.subarray(start);
    };
    const runs = this.#runs;
    if (runs.length === 0) {
      const words = Math.min(OUTPUT_WORDS, this.#load.words);
      for (const block of pack(this.#load.cursor(), { ...this.#wanted, words })) {
        yield unseen(block);
        if (runs.length > 0) break;
      }
      if (runs.length === 0) return;
      // It has had to give back its memory meanwhile, so the rest comes from the runs.
      [skip, passed] = [Math.max(skip, passed), 0];
    }
    this.spill('quicksort');
    // What is read twice will be read again, and rows that cancel should not be read every time.
    for (const _ of runs.reduce(this.#readings++ > 0 ? 1 : runs.fanIn)) yield NO_BLOCK;
    for (const block of pack(runs.cursor(), { ...this.#wanted, words: OUTPUT_WORDS })) yield unseen(block);
  }

  release(): void {
    this.#memory.release();
  }

  #prune(): Batch | undefined {
    const { most } = this.#wanted;
    const last = [...pack(this.#load.cursor(Math.max(most - 1, 0), most), { ...this.#wanted, words: 0 })].at(0);
    this.#load.drop(most, this.#load.count);
    return last && decodeRecords(last, Int32Array.of(0), this.#sorting.types);
  }
}

function textBytes(batch: Batch): number {
  let bytes = 0;
  for (const vector of batch.columns()) {
    if (vector.layout === 'text') for (let i = 0; i < batch.length; i++) bytes += vector.ends[i] - vector.starts[i];
    else if (vector.layout === 'object')
      for (const value of vector.values) bytes += Array.isArray(value) ? 16 * value.length : 0;
  }
  return bytes;
}

function megabytes(bytes: number): string {
  return `${Number((bytes / 2 ** 20).toPrecision(3))} MB`;
}
