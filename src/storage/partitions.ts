/** Hash partitioning into spill files, and the cutting of partitions to a size that can be worked on in memory. */
import type { Batch } from '../data/batch.ts';
import { newInts } from '../data/scratch.ts';
import type { Type } from '../data/types.ts';
import { INDEX_BYTES } from './hash-index.ts';
import { hashKeys } from './hash.ts';
import { KeyTable } from './key-table.ts';
import { PAGE_BYTES } from './page.ts';
import type { Memory } from './pool.ts';
import { SpillFile } from './spill-file.ts';
import { stepwise } from './stepwise.ts';

/** Each partition that is being written needs a page, and together they may have an eighth of the budget. */
const BUDGET_PER_PARTITION = 8 * PAGE_BYTES;
const [MIN_PARTITIONS, MAX_PARTITIONS] = [4, 32];

/** Small partitions are merged up to this size. Beyond it, a table only misses the cache more. */
const MERGED_BYTES = 4 << 20;

/** A partition that is left with more than this share of the rows is mostly one key, which no hash will split. */
const HOT_SHARE = 0.9;

/** One way of dealing keys out to partitions. Each seed gives another, unrelated to the rest and to a hash index's. */
export class Partitioner {
  readonly count: number;
  readonly seed: number;

  constructor(seed: number, { limit }: Memory) {
    this.seed = seed;
    this.count = Math.max(MIN_PARTITIONS, Math.min(MAX_PARTITIONS, Math.floor(limit / BUDGET_PER_PARTITION)));
  }

  /** The rows of each partition, in order. Those of all partitions below `resident` come together, as the first. */
  split(keys: Batch, resident: number): Int32Array[] {
    const { hashes: targets } = hashKeys(keys.columns(), keys.length);
    const [count, seed] = [this.count, this.seed | 0];
    const ends = newInts(count).fill(0);
    for (let i = 0; i < targets.length; i++) {
      let hash = Math.imul(targets[i] ^ seed, 0x85ebca6b);
      hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
      const partition = ((hash >>> 16) * count) >>> 16;
      ends[(targets[i] = partition < resident ? 0 : partition)]++;
    }
    for (let partition = 0, start = 0; partition < count; partition++) {
      const size = ends[partition];
      ends[partition] = start;
      start += size;
    }
    const rows = newInts(targets.length);
    for (let i = 0; i < targets.length; i++) rows[ends[targets[i]]++] = i;
    return Array.from(ends, (end, partition) => rows.subarray(partition === 0 ? 0 : ends[partition - 1], end));
  }
}

/** The rows of some stream, and the columns that they are partitioned by. */
export interface Layout {
  readonly types: readonly Type[];
  readonly key: readonly number[];
}

/** One stream of rows, in a file for each partition that has any. */
export class Partitions {
  readonly layout: Layout;
  readonly #partitioner: Partitioner;
  readonly #memory: Memory;
  #files: (SpillFile | undefined)[] = [];

  constructor(layout: Layout, partitioner: Partitioner, memory: Memory) {
    this.layout = layout;
    this.#partitioner = partitioner;
    this.#memory = memory;
  }

  get rows(): number {
    return this.#files.reduce((sum, file) => sum + (file?.rows ?? 0), 0);
  }

  /** Writes the rows of the partitions from `resident` on, and gives back the rest. */
  append(batch: Batch, resident = 0): Int32Array {
    const split = this.#partitioner.split(batch.pick(this.layout.key), resident);
    for (let partition = resident; partition < split.length; partition++) {
      if (split[partition].length === 0) continue;
      (this.#files[partition] ??= new SpillFile(this.layout.types, this.#memory)).append(batch, split[partition]);
    }
    return resident === 0 ? split[0].subarray(0, 0) : split[0];
  }

  /** Each partition's files. */
  list(): SpillFile[][] {
    return Array.from({ length: this.#partitioner.count }, (_, partition) => {
      const file = this.#files.at(partition);
      return file === undefined ? [] : [file];
    });
  }

  /** The same, but the files become the caller's, and this is empty again. */
  take(): SpillFile[][] {
    const files = this.list();
    this.#files = [];
    return files;
  }
}

/** One of several streams that are partitioned alike. */
export interface Stream extends Layout {
  readonly partitions: readonly (readonly SpillFile[])[];
  /** Its rows have to be in memory together. Otherwise they only pass by. */
  readonly held?: boolean;
  /** Held rows with one key become one. */
  readonly condenses?: boolean;
  /** Its files will be read again. Otherwise each is released as soon as it has been dealt with. */
  readonly kept?: boolean;
}

/** For each stream, its files. All rows with one key are in one piece. */
type Files = readonly (readonly SpillFile[])[];

export interface Piece {
  readonly files: Files;
  /** False if it is too large for the workspace, and cannot be split. */
  readonly fits: boolean;
}

export function* batchesOf(files: readonly SpillFile[]): Generator<Batch> {
  for (const file of files) yield* file.batches();
}

export function rowsIn(files: readonly SpillFile[]): number {
  return files.reduce((sum, file) => sum + file.rows, 0);
}

/**
 * Goes through the partitions in pieces that fit the workspace: it merges small ones, and partitions large ones
 * again, with a new seed each time. It also gives `undefined` after each bounded step of that work.
 */
export function piecesOf(streams: readonly Stream[], seed: number, memory: Memory): Generator<Piece | undefined> {
  return cut(streams, undefined, seed, memory);
}

function* cut(
  streams: readonly Stream[],
  whole: number[] | undefined,
  seed: number,
  memory: Memory,
): Generator<Piece | undefined> {
  const release = (files: Files): void => {
    for (const [i, { kept }] of streams.entries()) if (!kept) for (const file of files[i]) file.release();
  };
  for (const files of merged(streams, Math.min(MERGED_BYTES, memory.workspace))) {
    const fits = footprint(streams, files) <= memory.workspace || (yield* fitsCondensed(streams, files, memory));
    const rows = files.map(rowsIn);
    const shrank = streams.some(({ held }, i) => held && (whole === undefined || rows[i] < HOT_SHARE * whole[i]));
    if (fits || !shrank || streams[0].key.length === 0) {
      yield { files, fits };
      release(files);
      continue;
    }
    const partitioner = new Partitioner(Math.imul(seed, 0x9e3779b1) + 1, memory);
    const parts: Stream[] = [];
    for (const [i, stream] of streams.entries()) {
      const partitions = new Partitions(stream, partitioner, memory);
      yield* stepwise(batchesOf(files[i]), (batch) => partitions.append(batch));
      parts.push({ ...stream, partitions: partitions.take(), kept: false });
    }
    release(files);
    yield* cut(parts, rows, partitioner.seed, memory);
  }
}

function* merged(streams: readonly Stream[], most: number): Generator<Files> {
  let run: Files | undefined;
  for (let partition = 0; partition < streams[0].partitions.length; partition++) {
    const files = streams.map(({ partitions }) => partitions[partition]);
    if (files.every((each) => each.length === 0)) continue;
    const together = run?.map((each, i) => [...each, ...files[i]]);
    if (together !== undefined && footprint(streams, together) <= most) run = together;
    else {
      if (run !== undefined) yield run;
      run = files;
    }
  }
  if (run !== undefined) yield run;
}

/** About how much memory the held rows will take, with an index. A file packs most numbers into half their size. */
function footprint(streams: readonly Stream[], files: Files): number {
  let bytes = 0;
  for (const [i, { held, types }] of streams.entries())
    if (held) for (const file of files[i]) bytes += file.bytes + file.rows * (4 * types.length + INDEX_BYTES);
  return bytes;
}

/** Counts the distinct keys, until they prove too many. That costs less than partitioning in vain. */
function* fitsCondensed(streams: readonly Stream[], files: Files, memory: Memory): Generator<undefined, boolean> {
  let room =
    memory.workspace -
    footprint(
      streams,
      files.map((each, i) => (streams[i].condenses ? [] : each)),
    );
  for (const [i, stream] of streams.entries()) {
    if (!stream.condenses || files[i].length === 0) continue;
    const rowBytes = footprint([stream], [files[i]]) / rowsIn(files[i]);
    const own = memory.child();
    const keys = new KeyTable(
      stream.key.map((column) => stream.types[column]),
      own,
    );
    for (const batch of batchesOf(files[i])) {
      if (keys.size * rowBytes > room) break;
      keys.add(batch.pick(stream.key));
      yield undefined;
    }
    own.release();
    room -= keys.size * rowBytes;
  }
  return room >= 0;
}
