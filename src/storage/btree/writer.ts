import { SIZE, type Block } from '../sort/records.ts';
import { branchRecord, checksumOf, type Pointer, type Tree } from './node.ts';

/** A node is closed once it has this many words, and two records. */
const NODE_WORDS = 2048;

/** A node that is being filled. */
class Draft {
  words = new Int32Array(2 * NODE_WORDS);
  used = 0;
  records = 0;
  /** As its pointer will have it. */
  rank = 0;
}

/** Bulk-loads a B+-tree from sorted records. Every node is written once, after its children, so it needs no seeking. */
export class TreeWriter {
  readonly #append: (bytes: Uint8Array) => void;
  /** From the leaves up. */
  readonly #levels = [new Draft()];
  #position = 0;
  #count = 0;

  /** `append` must copy what it keeps. */
  constructor(append: (bytes: Uint8Array) => void) {
    this.#append = append;
  }

  add(block: Block): void {
    for (let at = 0; at < block.length; at += block[at + SIZE]) this.#put(0, block, at, this.#count++);
  }

  finish(): Tree {
    for (let level = 0; level < this.#levels.length - 1; level++) this.#close(level);
    const height = this.#levels.length - 1;
    return { root: this.#write(this.#levels[height]), height, count: this.#count };
  }

  #put(level: number, block: Block, at: number, rank: number): void {
    const draft = (this.#levels[level] ??= new Draft());
    if (draft.used >= NODE_WORDS && draft.records >= 2) this.#close(level);
    const size = block[at + SIZE];
    if (draft.used + size > draft.words.length) {
      const larger = new Int32Array(draft.used + size);
      larger.set(draft.words);
      draft.words = larger;
    }
    if (draft.records++ === 0) draft.rank = rank;
    const { words, used } = draft;
    for (let i = 0; i < size; i++) words[used + i] = block[at + i];
    draft.used += size;
  }

  #close(level: number): void {
    const draft = this.#levels[level];
    this.#put(level + 1, branchRecord(draft.words, this.#write(draft)), 0, draft.rank);
    draft.used = draft.records = 0;
  }

  #write({ words, used, rank }: Draft): Pointer {
    const pointer = { position: this.#position, words: used, checksum: checksumOf(words.subarray(0, used)), rank };
    this.#append(new Uint8Array(words.buffer, 0, 4 * used));
    this.#position += 4 * used;
    return pointer;
  }
}
