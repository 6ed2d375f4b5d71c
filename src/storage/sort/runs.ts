/** The part of a sort that has left memory: how runs are made from a load, and in what order they are merged. */
import { PAGE_BYTES } from '../page.ts';
import type { Memory } from '../pool.ts';
import { BlockFile } from './block-file.ts';
import type { Load } from './load.ts';
import { LoserTree } from './merge.ts';
import { pack, type Packing } from './pack.ts';
import { keyOf, type Block, type Cursor } from './records.ts';

/**
 * quicksort     sorts the load and writes it all
 * replacement   replacement selection, in batches: writes the least records that can still extend the run, and holds
 *               back up to half the load. Input that is out of order by less than that makes one run
 */
export type RunGenerator = 'quicksort' | 'replacement';

/** Holding records back means sorting them twice, which pays only where it leaves next to nothing to merge. */
const NEARLY_SORTED = 1 / 16;

/** A run ends once this share of the load is waiting for the next one. */
const MOST_BEHIND = 7 / 8;

/** Even under a tiny budget a merge may use this much, or it would pass over the data many times. */
const MIN_MERGE_BYTES = 16 * PAGE_BYTES;

interface Run {
  readonly file: BlockFile;
  readonly from: number;
  to: number;
}

export class Runs {
  readonly #memory: Memory;
  /** What counts the blocks that a merge is reading. */
  #reading: Memory | undefined;
  readonly #packing: Packing;
  /** In order of arrival. Only neighbours are merged, which keeps the sort stable. */
  readonly #runs: Run[] = [];
  /** The last key of the last run, while that can be extended. */
  #last: Int32Array | undefined;
  #largestBlock = PAGE_BYTES;

  constructor(packing: Omit<Packing, 'words'>, memory: Memory) {
    this.#memory = memory;
    this.#packing = { ...packing, words: PAGE_BYTES / 4 };
  }

  get length(): number {
    return this.#runs.length;
  }

  get bytes(): number {
    return bytesIn(this.#runs);
  }

  /** An input takes a block, and the page of its file in which that block ends. */
  get fanIn(): number {
    return Math.max(
      2,
      Math.floor(Math.max(this.#memory.workspace, MIN_MERGE_BYTES) / (this.#largestBlock + PAGE_BYTES)),
    );
  }

  /** Moves records out of a load that has some. Unless told how, it goes by how nearly sorted they are. */
  write(
    load: Load,
    generator: RunGenerator = load.disorder(1 / 4) < NEARLY_SORTED ? 'replacement' : 'quicksort',
  ): void {
    const holding = generator === 'replacement';
    const behind = this.#last === undefined ? Infinity : load.rankOf(this.#last, holding ? load.count : 1);
    const extending = behind <= (holding ? MOST_BEHIND * load.count : 0);
    if (!extending) {
      const file = this.#last === undefined ? new BlockFile(this.#memory) : this.#runs[this.length - 1].file;
      this.#runs.push({ file, from: file.length, to: file.length });
    }
    const [run, from] = [this.#runs[this.length - 1], extending ? behind : 0];
    const heldShare = !holding ? 0 : load.disorder(1 / 16) === 0 ? 1 / 8 : 1 / 2;
    const count = Math.min(Math.ceil((1 - heldShare) * load.count), load.count - from);
    for (const block of pack(load.cursor(from, from + count), this.#packing)) this.#append(run, block);
    const last = load.cursor(from + count - 1);
    last.next();
    this.#last = keyOf(last.words, last.at);
    load.drop(from, from + count);
  }

  /**
   * Merges until at most `most` runs are left, a block at each step. The smallest go first, and the first merge takes
   * only so many that all later ones are full.
   */
  *reduce(most: number): Generator<undefined> {
    const runs = this.#runs;
    const { fanIn } = this;
    while (runs.length > most) {
      const count = ((runs.length - most - 1) % (fanIn - 1)) + 2;
      const start = smallestStretch(runs, count);
      const merged = { file: new BlockFile(this.#memory), from: 0, to: 0 };
      for (const block of pack(this.#merge(runs.slice(start, start + count)), this.#packing)) {
        this.#append(merged, block);
        yield;
      }
      if (start + count === runs.length) this.#last = undefined;
      const files = new Set(runs.splice(start, count, merged).map(({ file }) => file));
      for (const file of files) if (!runs.some((run) => run.file === file)) file.release();
    }
  }

  /** All the records, in order. */
  cursor(): Cursor {
    return this.#merge(this.#runs);
  }

  #merge(runs: readonly Run[]): Cursor {
    this.#reading?.release();
    this.#reading = this.#memory.child();
    this.#reading.reserve(runs.length * this.#largestBlock);
    return new LoserTree(runs.map(({ file, from, to }) => file.blocks(from, to)));
  }

  #append(run: Run, block: Block): void {
    run.file.append(block);
    run.to++;
    this.#largestBlock = Math.max(this.#largestBlock, block.byteLength);
  }
}

function bytesIn(runs: readonly Run[]): number {
  return runs.reduce((sum, { file, from, to }) => sum + file.bytes(from, to), 0);
}

/** Where the `count` neighbouring runs with the fewest bytes begin. */
function smallestStretch(runs: readonly Run[], count: number): number {
  let [best, least, excess] = [0, 0, 0];
  for (let start = 1; start + count <= runs.length; start++) {
    excess += bytesIn([runs[start + count - 1]]) - bytesIn([runs[start - 1]]);
    if (excess < least) [best, least] = [start, excess];
  }
  return best;
}
