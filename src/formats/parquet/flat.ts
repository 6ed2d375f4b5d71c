import { newBytes, newDoubles, newInts } from '../../data/scratch.ts';
import type { Type } from '../../data/types.ts';
import { nullVector, numberVector, textVector, vectorOf, type Vector } from '../../data/vector.ts';
import { check } from '../columnar/damage.ts';
import type { Page, PageReader } from './pages.ts';

/** Reads one column of one row group, from its first row on. */
export interface ColumnReader {
  /** Gets ready for up to `most` more rows, and says how many it can give in one vector: at least one. */
  prepare(most: number): number;
  read(rows: number): Vector;
  /** Called after the last row. Throws if there is more. */
  finish?(): void;
}

/** A column of scalars. A vector comes from one page, so text stays where it was decompressed. */
export class FlatReader implements ColumnReader {
  readonly #pages: PageReader;
  readonly #type: Type;
  #page: Page | undefined;
  #left = 0;

  constructor(pages: PageReader, type: Type) {
    this.#pages = pages;
    this.#type = type;
  }

  prepare(most: number): number {
    if (this.#left === 0) this.#left = (this.#page = this.#pages.next()).count;
    return Math.min(most, this.#left);
  }

  read(rows: number): Vector {
    const { definitions, values } = this.#page as Page;
    this.#left -= rows;
    if (definitions === undefined || definitions.skipsRun(1, rows)) return values(rows);
    const levels = newInts(rows);
    check(definitions.read(levels) <= 1, 'a page has an invalid level');
    const nulls = newBytes(rows);
    let present = 0;
    for (let i = 0; i < rows; i++) {
      nulls[i] = 1 - levels[i];
      present += levels[i];
    }
    if (present === 0 || this.#type === 'unknown') return nullVector(this.#type, rows);
    return present === rows ? values(rows) : spread(values(present), nulls, this.#type);
  }
}

/** Puts the values in the rows that are not NULL. */
function spread(dense: Vector, nulls: Uint8Array, type: Type): Vector {
  const rows = nulls.length;
  let next = 0;
  if (dense.layout === 'object')
    return vectorOf(
      type,
      Array.from(nulls, (isNull) => (isNull ? null : dense.values[next++])),
    );
  if (dense.layout === 'text')
    return textVector(dense.bytes, spreadInts(dense.starts, nulls), spreadInts(dense.ends, nulls), nulls);
  const values = newDoubles(rows);
  for (let i = 0, from = 0; i < rows; i++) values[i] = nulls[i] === 1 ? 0 : dense.values[from++];
  return numberVector(values, nulls, dense.scale);
}

function spreadInts(dense: Int32Array, nulls: Uint8Array): Int32Array {
  const values = newInts(nulls.length);
  for (let i = 0, from = 0; i < nulls.length; i++) values[i] = nulls[i] === 1 ? 0 : dense[from++];
  return values;
}
