/**
 * The nodes of a B+-tree are blocks of the sort's records, of any size, one after another in a file. A leaf has the
 * records as they were given. A branch has one for each child: the child's first key, and then a pointer.
 */
import { KEY, KEY_SIZE, SIZE, type Block } from '../sort/records.ts';

/** It has the checksum of the node that it leads to, so a node that is damaged or misplaced is known as it is read. */
export interface Pointer {
  /** In bytes. */
  readonly position: number;
  readonly words: number;
  readonly checksum: number;
  /** How many records of the tree come before those below the node. */
  readonly rank: number;
}

/** Plain data: all that is needed to read a tree from its file. */
export interface Tree {
  readonly root: Pointer;
  /** The levels of branches. */
  readonly height: number;
  readonly count: number;
}

const POINTER_WORDS = 6;
const TWO_32 = 2 ** 32;

/** The record for a child that begins with the given one. */
export function branchRecord(first: Block, { position, words, checksum, rank }: Pointer): Block {
  const keyEnd = KEY + first[KEY_SIZE];
  const record = new Int32Array(keyEnd + POINTER_WORDS);
  record.set(first.subarray(0, keyEnd));
  record.set([position / TWO_32, position, rank / TWO_32, rank, words, checksum], keyEnd);
  record[SIZE] = record.length;
  return record;
}

export function pointerAt(branch: Block, at: number): Pointer {
  const start = at + KEY + branch[at + KEY_SIZE];
  return {
    position: branch[start] * TWO_32 + (branch[start + 1] >>> 0),
    rank: branch[start + 2] * TWO_32 + (branch[start + 3] >>> 0),
    words: branch[start + 4],
    checksum: branch[start + 5],
  };
}

/** Each step is a bijection, so a change to any one word always shows. */
export function checksumOf(node: Block): number {
  let sum = node.length;
  for (let i = 0; i < node.length; i++) {
    sum = Math.imul(sum ^ node[i], 0x9e3779b1);
    sum ^= sum >>> 15;
  }
  return sum;
}
