/**
 * One column of a batch. Vectors are immutable plain data in one of three layouts; the SQL type is in the plan.
 *
 *   number   boolean (0 or 1), double precision, date, time, unknown, and exact types while they fit
 *   text     text and json, always
 *   object   intervals, arrays, and exact types that do not fit
 *
 * Build them only with the functions here: loops stay fast while every vector of a layout has one hidden class.
 */
import { fromScaled, MAX_SAFE, POWERS_OF_TEN, scaleOf, type Exact } from './exact.ts';
import { newBytes, newDoubles, newInts } from './scratch.ts';
import { isArrayType, isExactType, isTextual, type Type } from './types.ts';
import { decodeUtf8, encodeUtf8Into } from './utf8.ts';
import type { Value } from './value.ts';
import { copyWords, wordsOf } from './words.ts';

/** 1 where the row is NULL, or null when no row is. A NULL row holds 0, an empty span, or null. */
export type Nulls = Uint8Array | null;

/** For exact types, row i is values[i] / 10^scale, and every values[i] is a safe integer. Other types have scale 0. */
export interface NumberVector {
  readonly layout: 'number';
  readonly nulls: Nulls;
  readonly values: Float64Array;
  readonly scale: number;
}

/** Row i is bytes[starts[i] .. ends[i]), valid UTF-8. Spans may overlap and leave gaps, so a scan need not copy. */
export interface TextVector {
  readonly layout: 'text';
  readonly nulls: Nulls;
  readonly bytes: Uint8Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

export interface ObjectVector {
  readonly layout: 'object';
  readonly nulls: Nulls;
  readonly values: readonly Value[];
}

export type Vector = NumberVector | TextVector | ObjectVector;

export function numberVector(values: Float64Array, nulls: Nulls = null, scale = 0): NumberVector {
  return { layout: 'number', nulls, values, scale };
}

export function textVector(bytes: Uint8Array, starts: Int32Array, ends: Int32Array, nulls: Nulls = null): TextVector {
  return { layout: 'text', nulls, bytes, starts, ends };
}

function objectVector(values: readonly Value[]): ObjectVector {
  return { layout: 'object', nulls: nullsOf(values), values };
}

export function lengthOf(vector: Vector): number {
  return vector.layout === 'text' ? vector.starts.length : vector.values.length;
}

export function nullVector(type: Type, length: number): Vector {
  return gather(vectorOf(type, [null]), newInts(length).fill(0));
}

/** Packs values into the fastest layout that holds them. */
export function vectorOf(type: Type, values: readonly Value[]): Vector {
  if (isTextual(type)) return packStrings(values as readonly (string | null)[]);
  if (isExactType(type)) return packExact(values as readonly (Exact | null)[]);
  if (type === 'interval' || isArrayType(type)) return objectVector(values);
  const numbers = newDoubles(values.length);
  for (let i = 0; i < values.length; i++) numbers[i] = Number(values[i]);
  return numberVector(numbers, nullsOf(values));
}

function nullsOf(values: readonly Value[]): Nulls {
  if (!values.includes(null)) return null;
  const nulls = newBytes(values.length);
  for (let i = 0; i < values.length; i++) nulls[i] = values[i] === null ? 1 : 0;
  return nulls;
}

function packStrings(values: readonly (string | null)[]): TextVector {
  let units = 0;
  for (let i = 0; i < values.length; i++) if (i === 0 || values[i] !== values[i - 1]) units += values[i]?.length ?? 0;
  const packed = textVector(newBytes(units * 3), newInts(values.length), newInts(values.length), nullsOf(values));
  for (let i = 0, start = 0, end = 0; i < values.length; i++) {
    if (i === 0 || values[i] !== values[i - 1]) end = encodeUtf8Into(values[i] ?? '', packed.bytes, (start = end));
    packed.starts[i] = start;
    packed.ends[i] = end;
  }
  return packed;
}

function packExact(values: readonly (Exact | null)[]): Vector {
  let scale = 0;
  for (const value of values) scale = Math.max(scale, scaleOf(value ?? 0));
  if (scale >= POWERS_OF_TEN.length) return objectVector(values);
  const units = newDoubles(values.length);
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? 0;
    units[i] = (typeof value === 'number' ? value : Number(value.digits)) * POWERS_OF_TEN[scale - scaleOf(value)];
    if (Math.abs(units[i]) > MAX_SAFE) return objectVector(values);
  }
  return numberVector(units, nullsOf(values), scale);
}

export function valueAt(type: Type, vector: Vector, row: number): Value {
  if (vector.nulls?.[row] === 1) return null;
  if (vector.layout === 'object') return vector.values[row];
  if (vector.layout === 'text') return decodeUtf8(vector.bytes, vector.starts[row], vector.ends[row]);
  if (type === 'boolean') return vector.values[row] !== 0;
  return vector.scale === 0 ? vector.values[row] : fromScaled(vector.values[row], vector.scale);
}

export function valuesOf(type: Type, vector: Vector): readonly Value[] {
  if (vector.layout === 'object') return vector.values;
  if (vector.layout === 'text') return stringsOf(vector);
  const values: Value[] = [];
  for (let row = 0; row < vector.values.length; row++) values.push(valueAt(type, vector, row));
  return values;
}

/** One decoder call for the whole vector, then cheap slices, wherever it is all ASCII. */
export function stringsOf(vector: TextVector): (string | null)[] {
  const { bytes, starts, ends, nulls } = compactText(vector);
  const all = decodeUtf8(bytes);
  const ascii = all.length === bytes.length;
  const strings: (string | null)[] = [];
  for (let row = 0; row < starts.length; row++) {
    if (nulls !== null && nulls[row] === 1) strings.push(null);
    else if (repeatsSpan(starts, ends, row) && strings[row - 1] !== null) strings.push(strings[row - 1]);
    else strings.push(ascii ? all.slice(starts[row], ends[row]) : decodeUtf8(bytes, starts[row], ends[row]));
  }
  return strings;
}

/** The given rows, in that order. Text keeps pointing at the same bytes. */
export function gather(vector: Vector, rows: Int32Array): Vector {
  if (vector.layout === 'object') return objectVector(Array.from(rows, (row) => vector.values[row]));
  const nulls = vector.nulls && gatherBytes(vector.nulls, rows);
  return vector.layout === 'number'
    ? numberVector(gatherDoubles(vector.values, rows), nulls, vector.scale)
    : textVector(vector.bytes, gatherInts(vector.starts, rows), gatherInts(vector.ends, rows), nulls);
}

/** The rows from start up to end, sharing the vector's arrays. */
export function sliceVector(vector: Vector, start: number, end: number): Vector {
  if (vector.layout === 'object') return objectVector(vector.values.slice(start, end));
  const nulls = vector.nulls?.subarray(start, end) ?? null;
  return vector.layout === 'number'
    ? numberVector(vector.values.subarray(start, end), nulls, vector.scale)
    : textVector(vector.bytes, vector.starts.subarray(start, end), vector.ends.subarray(start, end), nulls);
}

// One loop for each kind of array: a loop that sees several kinds runs many times slower. V8 checks the
// arrays again at every step, so the two hottest take four rows a step, which halves their time.

export function gatherDoubles(from: Float64Array, rows: Int32Array): Float64Array {
  const to = newDoubles(rows.length);
  let i = 0;
  for (; i + 4 <= rows.length; i += 4) {
    to[i] = from[rows[i]];
    to[i + 1] = from[rows[i + 1]];
    to[i + 2] = from[rows[i + 2]];
    to[i + 3] = from[rows[i + 3]];
  }
  for (; i < rows.length; i++) to[i] = from[rows[i]];
  return to;
}

export function gatherInts(from: Int32Array, rows: Int32Array): Int32Array {
  const to = newInts(rows.length);
  let i = 0;
  for (; i + 4 <= rows.length; i += 4) {
    to[i] = from[rows[i]];
    to[i + 1] = from[rows[i + 1]];
    to[i + 2] = from[rows[i + 2]];
    to[i + 3] = from[rows[i + 3]];
  }
  for (; i < rows.length; i++) to[i] = from[rows[i]];
  return to;
}

function gatherBytes(from: Uint8Array, rows: Int32Array): Uint8Array {
  const to = newBytes(rows.length);
  for (let i = 0; i < rows.length; i++) to[i] = from[rows[i]];
  return to;
}

/** The row numbers start, start + 1, ... up to end. */
export function rowRange(start: number, end: number): Int32Array {
  const rows = newInts(end - start);
  for (let i = 0; i < rows.length; i++) rows[i] = start + i;
  return rows;
}

/** A copy that shares no array with the original, and holds no byte that it does not use. */
export function copyVector(vector: Vector): Vector {
  const nulls = vector.nulls?.slice() ?? null;
  if (vector.layout === 'object') return objectVector(vector.values);
  if (vector.layout === 'number') return numberVector(vector.values.slice(), nulls, vector.scale);
  const { bytes, starts, ends } = compactText(vector);
  return textVector(bytes, starts, ends, nulls);
}

/** Whether a row has the very span of the one before. A join repeats values so, and a long one must not be copied each time. */
export function repeatsSpan(starts: Int32Array, ends: Int32Array, row: number): boolean {
  return row > 0 && starts[row] === starts[row - 1] && ends[row] === ends[row - 1];
}

function compactText({ bytes, starts, ends, nulls }: TextVector): TextVector {
  let size = 0;
  for (let i = 0; i < starts.length; i++) if (!repeatsSpan(starts, ends, i)) size += ends[i] - starts[i];
  const packed = textVector(newBytes(size), newInts(starts.length), newInts(starts.length), nulls);
  const [from, to] = [wordsOf(bytes), wordsOf(packed.bytes)];
  for (let i = 0, at = 0; i < starts.length; i++) {
    const length = ends[i] - starts[i];
    if (!repeatsSpan(starts, ends, i)) {
      copyWords(from, starts[i], length, to, at);
      at += length;
    }
    packed.starts[i] = at - length;
    packed.ends[i] = at;
  }
  return packed;
}
