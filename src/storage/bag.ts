import { BATCH_ROWS, type Batch } from '../data/batch.ts';
import { hasAmbiguousEquality, type Type } from '../data/types.ts';
import type { Changes } from '../plan/changes.ts';
import type { Holder, Memory } from './pool.ts';
import { ascending, Sorter } from './sort/sorter.ts';
import { SpillFile } from './spill-file.ts';
import { withSpellings, ZSet } from './z-set.ts';

/** The rows that a stream of changes adds up to, kept in the cheapest way that its kind of change allows. */
export class Bag {
  readonly #types: readonly Type[];
  readonly #changes: Changes;
  readonly #memory: Memory;
  #rows: SpillFile | Sums;
  #size = 0;

  constructor(types: readonly Type[], changes: Changes, memory: Memory) {
    this.#types = types;
    this.#changes = changes;
    this.#memory = memory;
    this.#rows = changes === 'any' ? new Sums(types, memory) : new SpillFile(types, memory);
  }

  /** How many rows there are, copies included. */
  get size(): number {
    return this.#size;
  }

  add(batch: Batch): void {
    if (this.#changes !== 'replace' || batch.weights === null) {
      this.#rows.append(batch);
      this.#size += batch.weights?.reduce((sum, weight) => sum + weight, 0) ?? batch.length;
    } else if (this.#size > 0) {
      this.release();
      [this.#rows, this.#size] = [new SpillFile(this.#types, this.#memory), 0];
    }
  }

  /** Each row with its weight, which may be negative. A batch may be empty, and is valid until the next. */
  entries(): Generator<Batch> {
    return this.#rows.batches();
  }

  /** The first `most` rows, each as often as it counts, in batches like those of `entries`. Ask only at a quiet point. */
  *batches(most = Infinity): Generator<Batch> {
    for (const entries of this.entries()) {
      for (const batch of copiesOf(entries)) {
        if (most === 0) return;
        yield batch.slice(0, most);
        most -= Math.min(most, batch.length);
      }
    }
  }

  release(): void {
    this.#rows.release();
  }
}

function* copiesOf(entries: Batch): Generator<Batch> {
  const { weights } = entries;
  const rows = entries.withWeights(null);
  if (weights === null || weights.every((weight) => weight === 1)) return yield rows;
  let copies: number[] = [];
  for (const [row, weight] of weights.entries()) {
    if (weight < 0) throw new Error('a row was retracted more often than it was added');
    for (let copy = 0; copy < weight; copy++) {
      if (copies.push(row) < BATCH_ROWS) continue;
      yield rows.take(Int32Array.from(copies));
      copies = [];
    }
  }
  yield rows.take(Int32Array.from(copies));
}

/** Distinct rows with their weights summed: by hashing, and once memory has been short, by sorting. */
class Sums implements Holder {
  readonly #types: readonly Type[];
  readonly #memory: Memory;
  readonly #hashed: Memory;
  /** The columns whose equal values must be told apart. */
  readonly #ambiguous: readonly number[];
  #rows: ZSet | Sorter;
  #readers = 0;

  constructor(types: readonly Type[], memory: Memory) {
    this.#types = types;
    this.#memory = memory.child();
    this.#hashed = this.#memory.child(this);
    this.#ambiguous = [...types.keys()].filter((column) => hasAmbiguousEquality(types[column]));
    this.#rows = new ZSet(types, this.#hashed);
  }

  get spillable(): number {
    return this.#readers > 0 ? 0 : this.#hashed.bytes;
  }

  spill(): void {
    const hashed = this.#rows;
    const keys = ascending([...this.#types, ...this.#ambiguous.map((): Type => 'text')]);
    this.#rows = new Sorter({ types: this.#types, keys, duplicates: 'sum' }, this.#memory);
    for (const batch of hashed.batches()) this.append(batch);
    this.#hashed.release();
  }

  append(batch: Batch): void {
    if (this.#rows instanceof ZSet) return void this.#rows.add(batch);
    const weighted = batch.withWeights(batch.weights ?? new Float64Array(batch.length).fill(1));
    this.#rows.add(withSpellings(weighted, this.#types, this.#ambiguous));
  }

  *batches(): Generator<Batch> {
    if (this.#rows instanceof ZSet) this.#rows.compact();
    this.#readers++;
    try {
      yield* this.#rows.batches();
    } finally {
      this.#readers--;
    }
  }

  release(): void {
    this.#memory.release();
  }
}
