/** The two ways in which a stored column lays out its values. Both are plain data over pages. */
import { EddylineError, SqlState } from '../data/errors.ts';
import { MAX_SAFE, POWERS_OF_TEN } from '../data/exact.ts';
import { newBytes, newInts } from '../data/scratch.ts';
import { repeatsSpan, textVector, type Nulls, type NumberVector, type TextVector } from '../data/vector.ts';
import { copyWords, equalWords, wordsOf } from '../data/words.ts';
import { PAGE_BYTES } from './page.ts';
import { appendDoubles, doubleAt, grow, intAt, setDouble, setInt, type Doubles, type Ints } from './paged.ts';
import type { Memory } from './pool.ts';

/** A span's ends are ints. */
const MAX_VECTOR_BYTES = 2 ** 31 - 1;

export interface NumberCells {
  readonly layout: 'number';
  readonly values: Doubles;
  scale: number;
}

/** Row i has two ints in `spans`: its page in `heap`, then its offset and length there, or -1 for the whole page. */
export interface TextCells {
  readonly layout: 'text';
  readonly spans: Ints;
  readonly heap: DataView[];
  /** The page being filled, and how much of it is. */
  page: number;
  filled: number;
  /** The length of the longest value. */
  longest: number;
}

export function textCells(): TextCells {
  return { layout: 'text', spans: [], heap: [], page: -1, filled: PAGE_BYTES, longest: 0 };
}

/** Brings the cells and the vector to one scale and appends it, or returns false if an exact number would not fit. */
export function appendNumbers(
  cells: NumberCells,
  size: number,
  { values, scale }: NumberVector,
  memory: Memory,
): boolean {
  if (scale > cells.scale) {
    const factor = POWERS_OF_TEN[scale - cells.scale];
    for (let row = 0; row < size; row++) if (Math.abs(doubleAt(cells.values, row) * factor) > MAX_SAFE) return false;
    for (let row = 0; row < size; row++) setDouble(cells.values, row, doubleAt(cells.values, row) * factor);
    cells.scale = scale;
  } else if (scale < cells.scale) {
    const factor = POWERS_OF_TEN[cells.scale - scale];
    values = values.map((value) => value * factor);
    if (values.some((value) => Math.abs(value) > MAX_SAFE)) return false;
  }
  appendDoubles(cells.values, size, values, memory);
  return true;
}

export function appendText(cells: TextCells, size: number, { bytes, starts, ends }: TextVector, memory: Memory): void {
  const { spans, heap } = cells;
  const from = wordsOf(bytes);
  grow('ints', spans, 2 * size, 2 * (size + starts.length), memory);
  for (let i = 0, at = 2 * size; i < starts.length; i++, at += 2) {
    const length = ends[i] - starts[i];
    if (repeatsSpan(starts, ends, i)) {
      setInt(spans, at, intAt(spans, at - 2));
      setInt(spans, at + 1, intAt(spans, at - 1));
      continue;
    }
    if (length > cells.longest) cells.longest = length;
    if (length >= PAGE_BYTES / 4) {
      const own = memory.oversized(length);
      own.set(bytes.subarray(starts[i], ends[i]));
      setInt(spans, at, heap.push(wordsOf(own)) - 1);
      setInt(spans, at + 1, -1);
      continue;
    }
    if (cells.filled + length >= PAGE_BYTES) {
      cells.page = heap.push(wordsOf(memory.page().bytes)) - 1;
      cells.filled = 0;
    }
    setInt(spans, at, cells.page);
    setInt(spans, at + 1, (cells.filled << 16) | length);
    copyWords(from, starts[i], length, heap[cells.page], cells.filled);
    cells.filled += length;
  }
}

/** How many bytes `readText` copies for rows[i], if it starts reading at rows[first]. */
export function copiedBytes({ spans, heap }: TextCells, rows: Int32Array, i: number, first: number): number {
  const [page, span] = [intAt(spans, 2 * rows[i]), intAt(spans, 2 * rows[i] + 1)];
  if (i > first && page === intAt(spans, 2 * rows[i - 1]) && span === intAt(spans, 2 * rows[i - 1] + 1)) return 0;
  return span === -1 ? heap[page].byteLength : span & 0xffff;
}

/** Neighbouring rows that share their bytes in the store share them in the vector too. */
export function readText({ spans, heap }: TextCells, rows: Int32Array, nulls: Nulls): TextVector {
  const [starts, ends] = [newInts(rows.length), newInts(rows.length)];
  let size = 0;
  for (let i = 0, lastPage = -1, lastSpan = 0; i < rows.length; i++) {
    const page = intAt(spans, 2 * rows[i]);
    const span = intAt(spans, 2 * rows[i] + 1);
    const length = span === -1 ? heap[page].byteLength : span & 0xffff;
    if (page !== lastPage || span !== lastSpan) size += length;
    starts[i] = size - length;
    ends[i] = size;
    lastPage = page;
    lastSpan = span;
  }
  if (size > MAX_VECTOR_BYTES)
    throw new EddylineError(
      SqlState.limitExceeded,
      'a column of one batch, sort or window holds more than 2 GB of text',
    );
  const bytes = newBytes(size);
  const to = wordsOf(bytes);
  for (let i = 0; i < rows.length; i++) {
    if (repeatsSpan(starts, ends, i)) continue;
    const span = intAt(spans, 2 * rows[i] + 1);
    copyWords(heap[intAt(spans, 2 * rows[i])], span === -1 ? 0 : span >>> 16, ends[i] - starts[i], to, starts[i]);
  }
  return textVector(bytes, starts, ends, nulls);
}

// These two set differs[i] for each listed row i of the vector that is not equal to the stored row stored[i].

export function compareNumbers(
  cells: NumberCells,
  { values, scale }: NumberVector,
  listed: Int32Array,
  stored: Int32Array,
  differs: Uint8Array,
): void {
  // One factor is 1. If the other's product is rounded, it is past every safe integer, and so still unequal.
  const given = POWERS_OF_TEN[Math.max(cells.scale - scale, 0)];
  const kept = POWERS_OF_TEN[Math.max(scale - cells.scale, 0)];
  const pages = cells.values;
  for (let j = 0; j < listed.length; j++) {
    const i = listed[j];
    const a = values[i] * given;
    const b = doubleAt(pages, stored[i]) * kept;
    if (a !== b && !(Number.isNaN(a) && Number.isNaN(b))) differs[i] = 1;
  }
}

export function compareText(
  { spans, heap }: TextCells,
  { bytes, starts, ends }: TextVector,
  listed: Int32Array,
  stored: Int32Array,
  differs: Uint8Array,
): void {
  const given = wordsOf(bytes);
  let equal = true;
  for (let j = 0; j < listed.length; j++) {
    const i = listed[j];
    if (j > 0 && listed[j - 1] === i - 1 && stored[i - 1] === stored[i] && repeatsSpan(starts, ends, i)) {
      if (!equal) differs[i] = 1;
      continue;
    }
    const page = heap[intAt(spans, 2 * stored[i])];
    const span = intAt(spans, 2 * stored[i] + 1);
    const start = span === -1 ? 0 : span >>> 16;
    const length = span === -1 ? page.byteLength : span & 0xffff;
    equal = length === ends[i] - starts[i] && equalWords(given, starts[i], page, start, length);
    if (!equal) differs[i] = 1;
  }
}

/** Negative, zero or positive as a span sorts before, with or after a stored row. */
export function orderText(
  given: DataView,
  start: number,
  end: number,
  { spans, heap }: TextCells,
  row: number,
): number {
  const page = heap[intAt(spans, 2 * row)];
  const span = intAt(spans, 2 * row + 1);
  const from = span === -1 ? 0 : span >>> 16;
  return orderWords(given, start, end, page, from, span === -1 ? page.byteLength : from + (span & 0xffff));
}

/** The same for two spans. The order of UTF-8's bytes is that of its code points. */
export function orderWords(
  a: DataView,
  aStart: number,
  aEnd: number,
  b: DataView,
  bStart: number,
  bEnd: number,
): number {
  const shared = Math.min(aEnd - aStart, bEnd - bStart);
  let i = 0;
  while (i + 4 <= shared && a.getInt32(aStart + i, true) === b.getInt32(bStart + i, true)) i += 4;
  while (i < shared && a.getUint8(aStart + i) === b.getUint8(bStart + i)) i++;
  return i < shared ? a.getUint8(aStart + i) - b.getUint8(bStart + i) : aEnd - aStart - (bEnd - bStart);
}
