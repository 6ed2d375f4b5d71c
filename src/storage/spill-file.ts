import { BATCH_ROWS, type Batch } from '../data/batch.ts';
import { newBytes } from '../data/scratch.ts';
import type { Type } from '../data/types.ts';
import { rowRange } from '../data/vector.ts';
import type { PagedFile } from './buffers.ts';
import { decodeFrames, encodeFrame } from './frames.ts';
import type { Memory } from './pool.ts';

/** Small frames are read back together, until they have a batch's rows or this many bytes. */
const BLOCK_BYTES = 256 << 10;

/** Weighted rows in a temporary file, read back in order, any number of times. It is gone with its `memory`. */
export class SpillFile {
  readonly #types: readonly Type[];
  readonly #memory: Memory;
  readonly #file: PagedFile;
  /** Under a tiny budget, a reader must be able to take only a few rows at a time. */
  readonly #blockBytes: number;
  /** Where each block of frames ends, but for the last while it has room. */
  readonly #ends: number[] = [];
  #rows = 0;
  #blockRows = 0;

  constructor(types: readonly Type[], memory: Memory) {
    this.#types = types;
    this.#memory = memory.child();
    this.#file = this.#memory.tempFile();
    this.#blockBytes = Math.min(BLOCK_BYTES, memory.limit / 32);
  }

  get rows(): number {
    return this.#rows;
  }

  get bytes(): number {
    return this.#file.size;
  }

  /** Adds the given rows of the batch, or else all. */
  append(batch: Batch, rows = rowRange(0, batch.length)): void {
    for (let start = 0; start < rows.length; start += BATCH_ROWS) {
      const some = rows.subarray(start, start + BATCH_ROWS);
      this.#file.write(encodeFrame(this.#types, batch, some), this.bytes);
      this.#rows += some.length;
      this.#blockRows += some.length;
      if (this.#blockRows < BATCH_ROWS && this.bytes - (this.#ends.at(-1) ?? 0) < this.#blockBytes) continue;
      this.#ends.push(this.bytes);
      this.#blockRows = 0;
    }
  }

  /** The batches depend on no page, and so outlive the file. None has more than twice BATCH_ROWS rows. */
  *batches(): Generator<Batch> {
    for (let block = 0, start = 0; start < this.bytes; block++) {
      const end = this.#ends.at(block) ?? this.bytes;
      const bytes = newBytes(end - start);
      this.#file.read(bytes, start, true);
      yield* decodeFrames(this.#types, bytes);
      start = end;
    }
  }

  /** Gives back its pages and its space on disk. */
  release(): void {
    this.#memory.release();
  }
}
