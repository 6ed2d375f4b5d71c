/** The rows that a table has given so far, so that another member can go on without repeating any. */
import type { Batch } from '../../data/batch.ts';
import type { Type } from '../../data/types.ts';
import { rowRange } from '../../data/vector.ts';
import { hashKeys } from '../../storage/hash.ts';
import { NO_ROW } from '../../storage/hash-index.ts';
import { KeyTable } from '../../storage/key-table.ts';
import type { Memory } from '../../storage/pool.ts';

/** One mirror's turn, from its first row. */
export interface Turn {
  /** The rows that have not been given, or undefined if this mirror cannot go on from those that have. */
  fresh(batch: Batch): Batch | undefined;
  /** Whether the table would be whole if the mirror ended here. */
  readonly whole: boolean;
}

export interface Given {
  /** How many rows have been given, at least. */
  readonly rows: number;
  turn(): Turn;
}

/** Without a key, a mirror must begin with the very rows that were given, in their order. */
export class GivenPrefix implements Given {
  #rows = 0;
  #digest = 0;

  get rows(): number {
    return this.#rows;
  }

  turn(): Turn {
    let [rows, digest] = [0, 0];
    const isWhole = (): boolean => rows >= this.#rows;
    return {
      get whole() {
        return isWhole();
      },
      fresh: (batch) => {
        const old = batch.slice(0, this.#rows - rows);
        digest = digestOf(old, digest);
        rows += old.length;
        if (rows === this.#rows && digest !== this.#digest) return undefined;
        const fresh = batch.slice(old.length, batch.length);
        if (fresh.length === 0) return fresh;
        this.#digest = digest = digestOf(fresh, digest);
        this.#rows = rows += fresh.length;
        return fresh;
      },
    };
  }
}

/** It depends on each value and its place, but not on how the rows were cut into batches. */
function digestOf(batch: Batch, before: number): number {
  const columns = batch.columns().map((vector) => hashKeys([vector], batch.length).hashes);
  let digest = before;
  for (let row = 0; row < batch.length; row++) {
    for (const hashes of columns) digest = Math.imul(((digest << 13) | (digest >>> 19)) ^ hashes[row], 0x85ebca6b) + 1;
  }
  return digest | 0;
}

/** With a key, rows may come in any order. */
export class GivenKeys implements Given {
  readonly #key: readonly number[];
  readonly #keys: KeyTable;

  /** `key` says which of the columns make it up. */
  constructor(types: readonly Type[], key: readonly number[], memory: Memory) {
    this.#key = key;
    this.#keys = new KeyTable(
      key.map((index) => types[index]),
      memory,
    );
  }

  get rows(): number {
    return this.#keys.size;
  }

  /** Each key that earlier mirrors gave must come once. If it comes twice, nothing tells which of its rows that was. */
  turn(): Turn {
    const met = new Uint8Array(this.#keys.size);
    const fresh = (batch: Batch): Batch | undefined => {
      const keys = batch.pick(this.#key);
      const ids = this.#keys.find(keys);
      const isOld = (id: number): boolean => id !== NO_ROW && id < met.length;
      if (ids.some((id) => isOld(id) && met[id]++ > 0)) return undefined;
      this.#keys.add(keys);
      return batch.take(rowRange(0, batch.length).filter((row) => !isOld(ids[row])));
    };
    return {
      fresh,
      get whole() {
        return !met.includes(0);
      },
    };
  }

  /** The first row with each key. A key with a NULL in it equals no other. */
  firsts(batch: Batch): Batch {
    const keys = batch.pick(this.#key);
    const before = this.#keys.size;
    const ids = this.#keys.add(keys);
    const met = new Uint8Array(this.#keys.size - before);
    const nulls = keys.columns().flatMap((vector) => (vector.nulls === null ? [] : [vector.nulls]));
    const isFirst = (row: number): boolean => {
      const index = ids[row] - before;
      if (index < 0 || met[index] === 1) return nulls.some((isNull) => isNull[row] === 1);
      met[index] = 1;
      return true;
    };
    return batch.take(rowRange(0, batch.length).filter(isFirst));
  }
}
