import { newBytes, newInts } from '../../data/scratch.ts';
import type { Type } from '../../data/types.ts';
import { nullVector, type Vector } from '../../data/vector.ts';
import { check } from '../columnar/damage.ts';
import { spread } from '../columnar/spread.ts';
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
