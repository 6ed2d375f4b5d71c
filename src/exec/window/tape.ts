/** The sorted rows that a window is working on, by number. Only a few stretches of them are in memory at a time. */
import type { Batch } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { valuesOf } from '../../data/vector.ts';
import type { Memory } from '../../storage/pool.ts';
import { BlockFile } from '../../storage/sort/block-file.ts';
import {
  decodeRecords,
  KEY_SIZE,
  keyOf,
  NOTE,
  recordsIn,
  sharedWords,
  SIZE,
  type Block,
} from '../../storage/sort/records.ts';

/** What a row begins, if anything. The first row of a partition also begins a group of peers. */
export const [PARTITION, PEERS] = [0, 1];
const NOTHING = 2;

/** A frame has two ends, and its row may be far from both. */
const MIN_HELD = 8;
const MAX_HELD_BYTES = 32 << 20;
/** A stretch takes about this many times its block's size, once its columns have been read. */
const EXPANSION = 4;

/** The rows of one block. */
export class Stretch {
  readonly index: number;
  readonly start: number;
  readonly end: number;
  /** Each record's note says what its row begins. */
  readonly block: Block;
  readonly records: Int32Array;
  readonly #types: readonly Type[];
  readonly #values: (readonly Value[] | undefined)[] = [];
  #rows: Batch | undefined;

  constructor(index: number, start: number, block: Block, types: readonly Type[]) {
    this.index = index;
    this.start = start;
    this.block = block;
    this.records = recordsIn(block);
    this.end = start + this.records.length;
    this.#types = types;
  }

  get rows(): Batch {
    return (this.#rows ??= decodeRecords(this.block, this.records, this.#types));
  }

  values(column: number): readonly Value[] {
    return (this.#values[column] ??= valuesOf(this.#types[column], this.rows.column(column)));
  }
}

export class Tape {
  readonly types: readonly Type[];
  /** Where the last partition begins. Those before it are whole. */
  lastPartition = 0;
  readonly #memory: Memory;
  readonly #file: BlockFile;
  /** Each stretch's first row, and then the number of rows. */
  readonly #starts = [0];
  /** For each stretch, the most that any of its rows begins. */
  readonly #begins: number[] = [];
  /** By index, the least recently used first. */
  readonly #held = new Map<number, Stretch>();
  /** The number in the file of each stretch that is there. */
  readonly #filed = new Map<number, number>();
  #heldBytes = 0;
  #lastKey: Int32Array | undefined;

  constructor(types: readonly Type[], memory: Memory) {
    this.types = types;
    this.#memory = memory;
    this.#file = new BlockFile(memory);
  }

  get size(): number {
    return this.startOf(this.#begins.length);
  }

  /** Infinity if no stretch before it has that index. */
  startOf(index: number): number {
    return this.#starts.at(index) ?? Infinity;
  }

  /** Copies a block whose notes give the size of the partition's key. */
  append(sorted: Block): void {
    const block = sorted.slice();
    let [before, beforeAt, row, most] = [this.#lastKey, 0, this.size, NOTHING];
    for (let at = 0; at < block.length; at += block[at + SIZE], row++) {
      const shared = before === undefined ? -1 : sharedWords(block, at, before, beforeAt);
      const begins = shared < block[at + NOTE] ? PARTITION : shared < block[at + KEY_SIZE] ? PEERS : NOTHING;
      if (begins === PARTITION) this.lastPartition = row;
      most = Math.min(most, (block[at + NOTE] = begins));
      before = block;
      beforeAt = at;
    }
    this.#lastKey = keyOf(block, beforeAt);
    this.#starts.push(row);
    this.#hold(this.#begins.push(most) - 1, block);
  }

  stretch(index: number): Stretch {
    const held = this.#held.get(index);
    if (held === undefined) return this.#hold(index, this.#file.read(this.#filed.get(index) as number));
    this.#held.delete(index);
    this.#held.set(index, held);
    return held;
  }

  stretchAt(row: number): Stretch {
    let [low, high] = [0, this.#begins.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.#starts[middle] <= row) low = middle;
      else high = middle - 1;
    }
    return this.stretch(low);
  }

  /** The first stretch after the given one in which some row begins `what`, or more. */
  stretchBeginning(what: number, after: number): Stretch | undefined {
    for (let index = after + 1; index < this.#begins.length; index++)
      if (this.#begins[index] <= what) return this.stretch(index);
    return undefined;
  }

  /** The rows before this one will not be read again. */
  forget(row: number): void {
    for (const stretch of this.#held.values()) if (stretch.end <= row) this.#drop(stretch);
  }

  #hold(index: number, block: Block): Stretch {
    const room = Math.min(MAX_HELD_BYTES, this.#memory.limit / 8);
    for (const oldest of this.#held.values()) {
      if (this.#heldBytes <= room || this.#held.size < (this.#heldBytes > MAX_HELD_BYTES ? 2 : MIN_HELD)) break;
      if (!this.#filed.has(oldest.index)) {
        this.#filed.set(oldest.index, this.#file.length);
        this.#file.append(oldest.block);
      }
      this.#drop(oldest);
    }
    const stretch = new Stretch(index, this.#starts[index], block, this.types);
    this.#held.set(index, stretch);
    this.#count(stretch, 1);
    return stretch;
  }

  #drop(stretch: Stretch): void {
    this.#held.delete(stretch.index);
    this.#count(stretch, -1);
  }

  #count({ block }: Stretch, sign: number): void {
    this.#heldBytes += sign * EXPANSION * block.byteLength;
    this.#memory.reserve(sign * block.byteLength);
  }
}

/** Reads a tape, fastest where each row is near the last. */
export class Head {
  readonly #tape: Tape;
  #stretch: Stretch | undefined;

  constructor(tape: Tape) {
    this.#tape = tape;
  }

  seek(row: number): Stretch {
    const stretch = this.#stretch;
    if (stretch !== undefined && row >= stretch.start && row < stretch.end) return stretch;
    return (this.#stretch = this.#tape.stretchAt(row));
  }

  value(column: number, row: number): Value {
    const stretch = this.seek(row);
    return stretch.values(column)[row - stretch.start];
  }

  /** The first row after the given one that begins `what`, or more; or else the end of the tape. */
  next(what: number, row: number): number {
    for (let stretch: Stretch | undefined = this.seek(row); stretch !== undefined;) {
      const { block, records, start }: Stretch = stretch;
      for (let i = Math.max(row + 1 - start, 0); i < records.length; i++)
        if (block[records[i] + NOTE] <= what) return start + i;
      stretch = this.#tape.stretchBeginning(what, stretch.index);
    }
    return this.#tape.size;
  }
}
