/**
 * One stored column, of any type. Values that fit neither kind of cell (intervals, arrays, exact numbers beyond a
 * double) are kept as text, and a numeric column moves over to that when its first such value arrives.
 */
import { BATCH_ROWS } from '../data/batch.ts';
import { formatExact, parseExact, type Exact } from '../data/exact.ts';
import { newBytes } from '../data/scratch.ts';
import { isArrayType, isExactType, isTextual, type Type } from '../data/types.ts';
import { comparatorOf, type Value } from '../data/value.ts';
import {
  gather,
  gatherInts,
  lengthOf,
  numberVector,
  rowRange,
  stringsOf,
  valuesOf,
  vectorOf,
  type Nulls,
  type TextVector,
  type Vector,
} from '../data/vector.ts';
import {
  appendNumbers,
  appendText,
  compareNumbers,
  compareText,
  readText,
  textCells,
  type NumberCells,
  type TextCells,
} from './cells.ts';
import { byteAt, grow, readDoubles, setByte, type Bytes } from './paged.ts';
import type { Memory } from './pool.ts';

export interface StoredColumn {
  readonly type: Type;
  cells: NumberCells | TextCells;
  /** Empty until the first NULL. */
  readonly nulls: Bytes;
}

export function storedColumn(type: Type): StoredColumn {
  const numeric = !isTextual(type) && !isArrayType(type) && type !== 'interval';
  return { type, cells: numeric ? { layout: 'number', values: [], scale: 0 } : textCells(), nulls: [] };
}

/** Adds a vector to a column that has `size` rows. */
export function appendColumn(column: StoredColumn, size: number, vector: Vector, memory: Memory): void {
  const { type, cells } = column;
  if (cells.layout === 'number' && !(vector.layout === 'number' && appendNumbers(cells, size, vector, memory))) {
    const text = textCells();
    for (let start = 0; start < size; start += BATCH_ROWS) {
      appendText(
        text,
        start,
        encode(type, readColumn(column, rowRange(start, Math.min(start + BATCH_ROWS, size)))),
        memory,
      );
    }
    column.cells = text;
  }
  if (column.cells.layout === 'text')
    appendText(column.cells, size, vector.layout === 'text' ? vector : encode(type, vector), memory);

  const { nulls } = vector;
  if (nulls === null && column.nulls.length === 0) return;
  grow('bytes', column.nulls, column.nulls.length === 0 ? 0 : size, size + lengthOf(vector), memory, 0);
  if (nulls !== null) for (let i = 0; i < nulls.length; i++) setByte(column.nulls, size + i, nulls[i]);
}

export function readColumn({ type, cells, nulls: flags }: StoredColumn, rows: Int32Array): Vector {
  const nulls = readNulls(flags, rows);
  if (cells.layout === 'number') return numberVector(readDoubles(cells.values, rows), nulls, cells.scale);
  const text = readText(cells, rows, nulls);
  return isTextual(type) ? text : decode(type, text);
}

function readNulls(flags: Bytes, rows: Int32Array): Nulls {
  if (flags.length === 0) return null;
  const nulls = newBytes(rows.length);
  for (let i = 0; i < rows.length; i++) nulls[i] = byteAt(flags, rows[i]);
  return nulls;
}

/** Sets differs[i] for each listed row i of the vector that is distinct from the stored row stored[i]. */
export function compareColumn(
  column: StoredColumn,
  vector: Vector,
  listed: Int32Array,
  stored: Int32Array,
  differs: Uint8Array,
): void {
  const { type, cells, nulls } = column;
  if (vector.nulls !== null || nulls.length > 0) {
    for (let j = 0; j < listed.length; j++) {
      const i = listed[j];
      differs[i] |= (vector.nulls === null ? 0 : vector.nulls[i]) ^ (nulls.length === 0 ? 0 : byteAt(nulls, stored[i]));
    }
  }
  if (cells.layout === 'number' && vector.layout === 'number')
    return compareNumbers(cells, vector, listed, stored, differs);
  if (cells.layout === 'text' && vector.layout === 'text') return compareText(cells, vector, listed, stored, differs);
  const compare = comparatorOf(type);
  const [given, kept] = [gather(vector, listed), readColumn(column, gatherInts(stored, listed))].map((each) =>
    valuesOf(type, each),
  );
  for (let j = 0, order = 0; j < listed.length; j++) {
    const repeated = j > 0 && given[j] === given[j - 1] && kept[j] === kept[j - 1];
    if (!repeated) order = given[j] === null || kept[j] === null ? 0 : compare(given[j], kept[j]);
    if (order !== 0) differs[listed[j]] = 1;
  }
}

/** Values of any layout as text, which `decode` reads back. */
export function encode(type: Type, vector: Vector): TextVector {
  const spell = isExactType(type)
    ? (value: Value): string => formatExact(value as Exact)
    : (value: Value): string => JSON.stringify(value, tag);
  return converted(valuesOf(type, vector), 'text', spell) as TextVector;
}

export function decode(type: Type, vector: TextVector): Vector {
  const read = isExactType(type) ? parseExact : (text: string): unknown => JSON.parse(text, untag);
  return converted(stringsOf(vector), type, (text) => read(text) as Value);
}

/** Converts each run of one value once: a join may repeat a long array for every row. */
function converted<T extends Value>(values: readonly (T | null)[], type: Type, convert: (value: T) => Value): Vector {
  const results: Value[] = [];
  const runs = Int32Array.from(values, (value, i) => {
    if (i === 0 || value !== values[i - 1]) results.push(value === null ? null : convert(value));
    return results.length - 1;
  });
  return gather(vectorOf(type, results), runs);
}

/** JSON has no way to write these two. */
function tag(_: string, part: unknown): unknown {
  if (typeof part === 'bigint') return { bigint: String(part) };
  return typeof part === 'number' && !Number.isFinite(part) ? { number: String(part) } : part;
}

function untag(_: string, part: unknown): unknown {
  if (typeof part !== 'object' || part === null) return part;
  return 'bigint' in part ? BigInt(part.bigint as string) : 'number' in part ? Number(part.number) : part;
}
