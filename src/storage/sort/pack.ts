import { compareKeys, NOTE, SIZE, type Block, type Cursor } from './records.ts';

/** What becomes of records with equal keys: all stay, the first stays, or it stays with the sum of their weights, unless that is 0. */
export type Duplicates = 'keep' | 'remove' | 'sum';

export interface Packing {
  readonly duplicates: Duplicates;
  /** How many records are wanted in all. */
  readonly most: number;
  /** The size of a block, unless one record is larger. */
  readonly words: number;
}

/** Copies sorted records into blocks. No block is empty, and each is overwritten by the next. */
export function* pack(cursor: Cursor, packing: Packing): Generator<Block> {
  const packer = new Packer(cursor, packing);
  for (let block = packer.fill(); block !== undefined; block = packer.fill()) if (block.length > 0) yield block;
}

class Packer {
  readonly #cursor: Cursor;
  readonly #duplicates: Duplicates;
  readonly #words: number;
  #buffer: Int32Array;
  #wanted: number;
  /** The cursor stands at a record that has not been taken. */
  #more: boolean;

  constructor(cursor: Cursor, { duplicates, most, words }: Packing) {
    this.#cursor = cursor;
    this.#duplicates = duplicates;
    this.#words = words;
    this.#buffer = new Int32Array(words);
    this.#wanted = most;
    this.#more = cursor.next();
  }

  fill(): Block | undefined {
    const cursor = this.#cursor;
    if (!this.#more || this.#wanted === 0) return undefined;
    const room = Math.max(this.#words, cursor.words[cursor.at + SIZE]);
    if (room > this.#buffer.length) this.#buffer = new Int32Array(room);
    const block = this.#buffer;
    let end = 0;
    while (this.#more && this.#wanted > 0) {
      const { words, at } = cursor;
      const size = words[at + SIZE];
      if (end + size > room) break;
      let i = 0;
      for (; i + 4 <= size; i += 4) {
        block[end + i] = words[at + i];
        block[end + i + 1] = words[at + i + 1];
        block[end + i + 2] = words[at + i + 2];
        block[end + i + 3] = words[at + i + 3];
      }
      for (; i < size; i++) block[end + i] = words[at + i];
      this.#more = cursor.next();
      if (this.#duplicates !== 'keep' && !this.#absorb(block, end)) continue;
      end += size;
      this.#wanted--;
    }
    return block.subarray(0, end);
  }

  /** Moves past the duplicates of a record, and returns whether it stays. */
  #absorb(block: Block, at: number): boolean {
    const cursor = this.#cursor;
    const sums = this.#duplicates === 'sum';
    for (; this.#more && compareKeys(block, at, cursor.words, cursor.at) === 0; this.#more = cursor.next())
      if (sums) block[at + NOTE] += cursor.words[cursor.at + NOTE];
    return !sums || block[at + NOTE] !== 0;
  }
}
