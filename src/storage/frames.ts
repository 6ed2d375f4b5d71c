/**
 * Batches as bytes. A frame holds some rows, column after column, and every part of it starts at a multiple of 8.
 *
 *   frame    its size and its number of rows (ints), the columns, and the weights as one more column
 *   column   its form and whether it has NULLs (bytes), its scale (byte), a gap, and the size of its values (int);
 *            the values; a flag for each row if it has NULLs
 */
import { Batch } from '../data/batch.ts';
import { newBytes, newDoubles, newInts } from '../data/scratch.ts';
import type { Type } from '../data/types.ts';
import {
  gather,
  numberVector,
  rowRange,
  textVector,
  type NumberVector,
  type TextVector,
  type Vector,
} from '../data/vector.ts';
import { copyWords, wordsOf } from '../data/words.ts';
import { decode, encode } from './column.ts';

const HEADER_BYTES = 8;

/** Numbers take the first of three forms that holds them. Text is each row's length, and then the bytes. */
const [ABSENT, CONSTANT, INTS, DOUBLES, TEXT, ENCODED] = [0, 1, 2, 3, 4, 5];

/** In place of a length: the row has the same text as the one before. */
const REPEAT = -1;

/** A buffer that one large frame has grown past this is not kept. */
const KEPT_BYTES = 4 << 20;

/** One buffer, seen as each kind of array. */
class Views {
  readonly bytes: Uint8Array;
  readonly ints: Int32Array;
  readonly doubles: Float64Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.ints = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
    this.doubles = new Float64Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 3);
  }
}

let out = new Views(new Uint8Array(0));

function padded(bytes: number): number {
  return (bytes + 7) & ~7;
}

function makeRoom(end: number): void {
  if (end <= out.bytes.length) return;
  const larger = new Uint8Array(padded(Math.ceil(1.5 * end)));
  larger.set(out.bytes);
  out = new Views(larger);
}

/** The given rows as a frame, which is valid until the next call. */
export function encodeFrame(types: readonly Type[], batch: Batch, rows: Int32Array): Uint8Array {
  const vectors = batch.columns();
  if (out.bytes.length > KEPT_BYTES) out = new Views(new Uint8Array(0));
  let at = HEADER_BYTES;
  for (const [index, vector] of vectors.entries()) {
    at =
      vector.layout === 'object'
        ? putColumn(at, encode(types[index], gather(vector, rows)), rowRange(0, rows.length), ENCODED)
        : putColumn(at, vector, rows, TEXT);
  }
  at = putColumn(at, batch.weights === null ? undefined : numberVector(batch.weights), rows, TEXT);
  out.ints[0] = at;
  out.ints[1] = rows.length;
  return out.bytes.subarray(0, at);
}

/** Returns where the column ends. */
function putColumn(
  at: number,
  vector: NumberVector | TextVector | undefined,
  rows: Int32Array,
  textForm: number,
): number {
  const start = at + HEADER_BYTES;
  makeRoom(start + padded(9 * rows.length));
  let [form, size] = [ABSENT, 0];
  if (vector?.layout === 'text') [form, size] = [textForm, putText(start, vector, rows)];
  else if (vector !== undefined) {
    form = putNumbers(start, vector.values, rows);
    size = form === CONSTANT ? 8 : padded((form === INTS ? 4 : 8) * rows.length);
  }
  const nulls = vector?.nulls ?? null;
  const { bytes, ints } = out;
  bytes[at] = form;
  bytes[at + 1] = Number(nulls !== null);
  bytes[at + 2] = vector?.layout === 'number' ? vector.scale : 0;
  ints[at / 4 + 1] = size;
  if (nulls === null) return start + size;
  for (let i = 0; i < rows.length; i++) bytes[start + size + i] = nulls[rows[i]];
  return start + size + padded(rows.length);
}

/** Returns the form. */
function putNumbers(at: number, values: Float64Array, rows: Int32Array): number {
  const { ints, doubles } = out;
  const [intsAt, doublesAt] = [at >>> 2, at >>> 3];
  const first = values[rows[0]] | 0;
  let [i, differences] = [0, 0];
  for (; i < rows.length; i++) {
    const value = values[rows[i]];
    const int = value | 0;
    if (int !== value || (int === 0 && 1 / value < 0)) break;
    ints[intsAt + i] = int;
    differences |= int ^ first;
  }
  if (i === rows.length) return differences === 0 ? CONSTANT : INTS;
  for (i = 0; i < rows.length; i++) doubles[doublesAt + i] = values[rows[i]];
  return DOUBLES;
}

/** Returns the size. */
function putText(at: number, { bytes, starts, ends }: TextVector, rows: Int32Array): number {
  const lengthsAt = at >>> 2;
  let size = 4 * rows.length;
  for (let i = 0, lengths = out.ints, start = -1, end = -1; i < rows.length; i++) {
    const repeats = starts[rows[i]] === start && ends[rows[i]] === end;
    start = starts[rows[i]];
    end = ends[rows[i]];
    lengths[lengthsAt + i] = repeats ? REPEAT : end - start;
    if (!repeats) size += end - start;
  }
  makeRoom(at + padded(size) + padded(rows.length));
  const [from, to, lengths] = [wordsOf(bytes), wordsOf(out.bytes), out.ints];
  for (let i = 0, offset = at + 4 * rows.length; i < rows.length; i++) {
    const length = lengths[lengthsAt + i];
    if (length === REPEAT) continue;
    copyWords(from, starts[rows[i]], length, to, offset);
    offset += length;
  }
  return padded(size);
}

/** One column of one frame. */
interface Part {
  readonly form: number;
  readonly scale: number;
  readonly rows: number;
  readonly values: number;
  /** Where its flags are, or -1. */
  readonly nulls: number;
}

/**
 * Whole frames as batches. Partitioning makes small frames, so neighbours are joined wherever
 * their layouts and scales agree. A column is decoded when it is asked for, and text is not copied.
 */
export function* decodeFrames(types: readonly Type[], bytes: Uint8Array): Generator<Batch> {
  const views = new Views(bytes);
  let run: Part[][] = [];
  for (let at = 0; at < bytes.length; at += views.ints[at / 4]) {
    const parts = partsOf(views, at, types.length + 1);
    if (run.length > 0 && !parts.every((part, index) => agree(part, run[0][index]))) {
      yield batchOf(types, views, run);
      run = [];
    }
    run.push(parts);
  }
  yield batchOf(types, views, run);
}

function partsOf({ bytes, ints }: Views, frame: number, count: number): Part[] {
  const rows = ints[frame / 4 + 1];
  const parts: Part[] = [];
  for (let at = frame + HEADER_BYTES; parts.length < count;) {
    const [values, hasNulls] = [at + HEADER_BYTES, bytes[at + 1] === 1];
    const end = values + ints[at / 4 + 1];
    parts.push({ form: bytes[at], scale: bytes[at + 2], rows, values, nulls: hasNulls ? end : -1 });
    at = hasNulls ? end + padded(rows) : end;
  }
  return parts;
}

function agree(a: Part, b: Part): boolean {
  const areNumbers = a.form !== ABSENT && b.form !== ABSENT && a.form <= DOUBLES && b.form <= DOUBLES;
  return a.scale === b.scale && (a.form === b.form || areNumbers);
}

function batchOf(types: readonly Type[], views: Views, frames: readonly (readonly Part[])[]): Batch {
  const length = frames.reduce((sum, [{ rows }]) => sum + rows, 0);
  const partsAt = (index: number): Part[] => frames.map((parts) => parts[index]);
  const produce = (index: number): Vector => {
    const parts = partsAt(index);
    const [{ form, scale }, nulls] = [parts[0], getNulls(views, parts, length)];
    if (form < TEXT) return numberVector(getNumbers(views, parts, length), nulls, scale);
    const text = getText(views, parts, length, nulls);
    return form === TEXT ? text : decode(types[index], text);
  };
  const weights = partsAt(types.length);
  return new Batch(
    length,
    types.length,
    produce,
    weights[0].form === ABSENT ? null : getNumbers(views, weights, length),
  );
}

function getNulls({ bytes }: Views, parts: readonly Part[], length: number): Uint8Array | null {
  if (parts.every((part) => part.nulls < 0)) return null;
  const flags = newBytes(length).fill(0);
  let row = 0;
  for (const { rows, nulls } of parts) {
    if (nulls >= 0) flags.set(bytes.subarray(nulls, nulls + rows), row);
    row += rows;
  }
  return flags;
}

function getNumbers({ ints, doubles }: Views, parts: readonly Part[], length: number): Float64Array {
  const numbers = newDoubles(length);
  let row = 0;
  for (const { form, rows, values } of parts) {
    if (form === CONSTANT) numbers.fill(ints[values / 4], row, row + rows);
    else if (form === INTS) numbers.set(ints.subarray(values / 4, values / 4 + rows), row);
    else numbers.set(doubles.subarray(values / 8, values / 8 + rows), row);
    row += rows;
  }
  return numbers;
}

function getText({ bytes, ints }: Views, parts: readonly Part[], length: number, nulls: Uint8Array | null): TextVector {
  const [starts, ends] = [newInts(length), newInts(length)];
  let row = 0;
  for (const { rows, values } of parts) {
    for (let i = 0, start = 0, end = values + 4 * rows; i < rows; i++, row++) {
      const size = ints[(values >>> 2) + i];
      if (size !== REPEAT) end = (start = end) + size;
      starts[row] = start;
      ends[row] = end;
    }
  }
  return textVector(bytes, starts, ends, nulls);
}
