import type { Fired } from '../catalog/source.ts';
import { Batch } from '../data/batch.ts';
import type { Type } from '../data/types.ts';
import { TreeReader } from './btree/reader.ts';
import { TreeWriter } from './btree/writer.ts';
import { PAGE_BYTES } from './page.ts';
import type { Holder, Memory } from './pool.ts';
import { LoserTree } from './sort/merge.ts';
import { pack } from './sort/pack.ts';
import { decodeRecords, recordsIn, SIZE } from './sort/records.ts';
import { ascending, Sorter } from './sort/sorter.ts';
import { ZSet } from './z-set.ts';

interface Level {
  readonly tree: TreeReader;
  readonly memory: Memory;
}

/**
 * The rows that a recursion has found, which is asked again and again which of a few more are new.
 *
 * Once it has spilled, rows wait to be sorted and then looked for in B+-trees, each less than half the size of the one
 * before. So a round costs in proportion to its own rows, and not to all that came before it.
 */
export class RowSet implements Holder {
  readonly #types: readonly Type[];
  readonly #memory: Memory;
  readonly #fired: Fired | undefined;
  readonly #hashing: Memory;
  #hashed: ZSet | undefined;
  #waiting: Sorter | undefined;
  readonly #levels: Level[] = [];

  constructor(types: readonly Type[], memory: Memory, fired?: Fired) {
    this.#types = types;
    this.#memory = memory;
    this.#fired = fired;
    this.#hashing = memory.child(this);
    this.#hashed = new ZSet(types, this.#hashing, 'equal');
  }

  get spillable(): number {
    return this.#hashing.bytes;
  }

  spill(): void {
    const hashed = this.#hashed as ZSet;
    this.#fired?.('spill', `a recursion moves the ${hashed.size} rows that it has found out of memory`);
    this.#hashed = undefined;
    for (const batch of hashed.batches()) this.add(batch.withWeights(null));
    this.#hashing.release();
    const settling = this.settle();
    while (settling.next().done !== true);
  }

  /** Gives the rows that are new, unless that has to wait for `settle`. */
  add(batch: Batch): Batch {
    const fresh = this.#hashed?.addDistinct(batch);
    if (fresh !== undefined) return Batch.of(fresh.length, fresh.columns());
    const types = this.#types;
    (this.#waiting ??= new Sorter({ types, keys: ascending(types), duplicates: 'remove' }, this.#memory)).add(batch);
    return batch.slice(0, 0);
  }

  /** Gives the new ones among the rows that are waiting, and among those that come meanwhile. */
  *settle(): Generator<Batch | undefined> {
    for (let waiting = this.#waiting; waiting !== undefined; waiting = this.#waiting) {
      this.#waiting = undefined;
      const { writer, finish } = this.#begin();
      for (const shared of waiting.blocks()) {
        const block = shared.slice();
        const fresh = recordsIn(block).filter((at) => !this.#levels.some(({ tree }) => tree.has(block, at)));
        for (const at of fresh) writer.add(block.subarray(at, at + block[at + SIZE]));
        yield decodeRecords(block, fresh, this.#types);
      }
      waiting.release();
      finish();
      yield* this.#merge();
    }
  }

  *#merge(): Generator<undefined> {
    const levels = this.#levels;
    while (levels.length > 1 && levels[levels.length - 2].tree.count <= 2 * levels[levels.length - 1].tree.count) {
      const pair = levels.splice(-2);
      const { writer, finish } = this.#begin();
      const merged = new LoserTree(pair.map(({ tree }) => tree.blocks()));
      for (const block of pack(merged, { duplicates: 'keep', most: Infinity, words: PAGE_BYTES / 4 })) {
        writer.add(block);
        yield;
      }
      finish();
      for (const { memory } of pair) memory.release();
    }
  }

  #begin(): { writer: TreeWriter; finish: () => void } {
    const memory = this.#memory.child();
    const file = memory.tempFile();
    const writer = new TreeWriter((bytes) => file.write(bytes, file.size));
    const finish = (): void => {
      const tree = new TreeReader(file, writer.finish());
      if (tree.count > 0) this.#levels.push({ tree, memory });
      else memory.release();
    };
    return { writer, finish };
  }
}
