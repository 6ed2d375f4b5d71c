import type { TempFile } from '../../host/host.ts';
import { KEY, KEY_SIZE, type Block, recordsIn } from '../sort/records.ts';
import { checksumOf, pointerAt, type Pointer, type Tree } from './node.ts';

/** A node could not be read, or is not as it was written. */
export class Damage extends Error {}

interface Node {
  readonly pointer: Pointer;
  readonly block: Block;
  readonly records: Int32Array;
}

/**
 * Reads a B+-tree. A record's rank is its place in the order of keys, so two searches count a range exactly.
 * Searches in ascending order share most of their paths. Any method may throw Damage.
 */
export class TreeReader {
  readonly #file: Pick<TempFile, 'read'>;
  readonly #tree: Tree;
  /** The node last read at each level. */
  readonly #path: (Node | undefined)[] = [];

  constructor(file: Pick<TempFile, 'read'>, tree: Tree) {
    this.#file = file;
    this.#tree = tree;
  }

  get count(): number {
    return this.#tree.count;
  }

  /** How many keys are below that of the record at `at`, which may be the mere beginning of one. */
  rank(words: Block, at: number): number {
    const isBelow = (block: Block, own: number): boolean => compare(block, own, words, at) < 0;
    const leaf = this.#descend(isBelow);
    return leaf.pointer.rank + countWhile(leaf, isBelow);
  }

  /** For a tree whose keys are distinct: whether it has that of the record at `at`. */
  has(words: Block, at: number): boolean {
    const reaches = (block: Block, own: number): boolean => compare(block, own, words, at) <= 0;
    const leaf = this.#descend(reaches);
    const count = countWhile(leaf, reaches);
    return count > 0 && compare(leaf.block, leaf.records[count - 1], words, at) === 0;
  }

  /** The records from one rank up to another. The blocks never change. */
  *blocks(from = 0, to = this.count): Generator<Block> {
    for (let rank = from; rank < to;) {
      const wanted = rank;
      const { block, records, pointer } = this.#descend((branch, at) => pointerAt(branch, at).rank <= wanted);
      yield block.subarray(records[rank - pointer.rank], records.at(to - pointer.rank));
      rank = pointer.rank + records.length;
    }
  }

  /** In each branch it takes the last child whose record passes, or else the first. */
  #descend(passes: (block: Block, at: number) => boolean): Node {
    let node = this.#node(this.#tree.height, this.#tree.root);
    for (let level = this.#tree.height - 1; level >= 0; level--)
      node = this.#node(level, pointerAt(node.block, node.records[Math.max(countWhile(node, passes) - 1, 0)]));
    return node;
  }

  #node(level: number, pointer: Pointer): Node {
    const last = this.#path[level];
    if (last?.pointer.position === pointer.position) return last;
    const block = new Int32Array(pointer.words);
    this.#file.read(new Uint8Array(block.buffer), pointer.position);
    if (checksumOf(block) !== pointer.checksum) throw new Damage(`the node at byte ${pointer.position} is damaged`);
    return (this.#path[level] = { pointer, block, records: recordsIn(block) });
  }
}

/** By binary search, so those that pass must come first. */
function countWhile({ block, records }: Node, passes: (block: Block, at: number) => boolean): number {
  let [low, high] = [0, records.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(block, records[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A key comes before those that it is the beginning of. */
function compare(a: Block, aAt: number, b: Block, bAt: number): number {
  const [aSize, bSize] = [a[aAt + KEY_SIZE], b[bAt + KEY_SIZE]];
  for (let i = KEY; i < KEY + Math.min(aSize, bSize); i++)
    if (a[aAt + i] !== b[bAt + i]) return (a[aAt + i] >>> 0) - (b[bAt + i] >>> 0);
  return aSize - bSize;
}
