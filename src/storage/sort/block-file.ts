import type { PagedFile } from '../buffers.ts';
import type { Memory } from '../pool.ts';
import type { Block } from './records.ts';

/** Enough to write behind and read ahead. */
const STREAM_BYTES = 512 << 10;

/** Blocks of records in a temporary file, numbered from 0. */
export class BlockFile {
  readonly #memory: Memory;
  readonly #file: PagedFile;
  /** Where each block begins, and then where the last ends. */
  readonly #bounds = [0];

  constructor(memory: Memory) {
    this.#memory = memory.child();
    // Once memory is short, blocks will reach the disk before they are read again, however many are buffered.
    this.#file = this.#memory.tempFile(memory.room < 0 ? { most: memory.limit / 32 + STREAM_BYTES } : {});
  }

  get length(): number {
    return this.#bounds.length - 1;
  }

  /** The size of the blocks from one up to another. */
  bytes(from: number, to: number): number {
    return this.#bounds[to] - this.#bounds[from];
  }

  append(block: Block): void {
    this.#file.write(new Uint8Array(block.buffer, block.byteOffset, block.byteLength), this.#file.size);
    this.#bounds.push(this.#file.size);
  }

  /** Reads into `buffer` if that is large enough. */
  read(index: number, buffer?: ArrayBufferLike): Block {
    const size = this.bytes(index, index + 1);
    if (buffer === undefined || buffer.byteLength < size) buffer = new ArrayBuffer(size);
    this.#file.read(new Uint8Array(buffer, 0, size), this.#bounds[index], true);
    return new Int32Array(buffer, 0, size / 4);
  }

  /** Each is overwritten by the next. */
  *blocks(from: number, to: number): Generator<Block> {
    for (let index = from, block: Block | undefined; index < to; index++)
      yield (block = this.read(index, block?.buffer));
  }

  release(): void {
    this.#memory.release();
  }
}
