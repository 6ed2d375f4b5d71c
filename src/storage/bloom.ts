/** A Bloom filter over hashes, blocked so that a test reads one word. It is plain data: the words themselves. */
import { newInts } from '../data/scratch.ts';

export type Bloom = Int32Array;

/** With at most this many hashes in a word, about one stranger in a hundred passes. */
const HASHES_PER_WORD = 2;

export function bloomOf(hashes: readonly Int32Array[]): Bloom {
  const count = hashes.reduce((sum, { length }) => sum + length, 0);
  const words = new Int32Array(2 ** Math.max(6, Math.ceil(Math.log2(count / HASHES_PER_WORD))));
  const shift = shiftFor(words);
  for (const some of hashes) for (let i = 0; i < some.length; i++) words[some[i] >>> shift] |= bitsOf(some[i]);
  return words;
}

/** The rows whose hashes may be among the filter's. */
export function mayContain(words: Bloom, hashes: Int32Array): Int32Array {
  const rows = newInts(hashes.length);
  const shift = shiftFor(words);
  let count = 0;
  for (let i = 0; i < hashes.length; i++) {
    const bits = bitsOf(hashes[i]);
    rows[count] = i;
    count += +((words[hashes[i] >>> shift] & bits) === bits);
  }
  return rows.subarray(0, count);
}

function shiftFor(words: Bloom): number {
  return Math.clz32(words.length) + 1;
}

/** The hash's high bits choose the word, so it is mixed again to choose three bits in that. */
function bitsOf(hash: number): number {
  const mixed = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17));
}
