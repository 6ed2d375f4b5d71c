/**
 * Rows as a sort holds them: each in one piece, so that moving it misses the cache once, however many columns it has.
 *
 * A record is whole words: its size, its key's size, a note, the key, and then the columns, one after another. A key's
 * words compare as unsigned numbers. Each value begins with a byte that says what follows.
 */
import { Batch } from '../../data/batch.ts';
import { fromScaled, MAX_SAFE, POWERS_OF_TEN } from '../../data/exact.ts';
import { newBytes, newDoubles, newInts } from '../../data/scratch.ts';
import { isArrayType, isExactType, isTextual, type Type } from '../../data/types.ts';
import {
  numberVector,
  textVector,
  valuesOf,
  vectorOf,
  type NumberVector,
  type TextVector,
  type Vector,
} from '../../data/vector.ts';
import { copyWords, wordsOf } from '../../data/words.ts';
import { decode, encode } from '../column.ts';
import { layOut, type Keys } from './keys.ts';

/** Where the parts of a record stand. The note is its weight, if it has one, and otherwise the words in its group's key. */
export const [SIZE, KEY_SIZE, NOTE, KEY] = [0, 1, 2, 3];

/** Whole records, end to end. */
export type Block = Int32Array;

/** Stands at one record after another, each valid until the next. It begins before the first. */
export interface Cursor {
  readonly words: Int32Array;
  readonly at: number;
  next(): boolean;
}

/** A number's first byte is its scale, plus this if an int follows instead of a double. Short text's is its length. */
const INT = 0x20;
/** Four bytes of length follow, and then text, or the spelling of a value that is no number. */
const LONG = 0xfe;
const NULL = 0xff;

/** How many words two records' keys begin with alike, given that the first `from` are. */
export function sharedWords(a: Int32Array, aAt: number, b: Int32Array, bAt: number, from = 0): number {
  const size = a[aAt + KEY_SIZE];
  while (from < size && a[aAt + KEY + from] === b[bAt + KEY + from]) from++;
  return from;
}

export function compareKeys(a: Int32Array, aAt: number, b: Int32Array, bAt: number): number {
  const shared = sharedWords(a, aAt, b, bAt);
  return shared === a[aAt + KEY_SIZE] ? 0 : (a[aAt + KEY + shared] >>> 0) - (b[bAt + KEY + shared] >>> 0);
}

/** A copy of a record as far as the end of its key. */
export function keyOf(words: Int32Array, at: number): Int32Array {
  return words.slice(at, at + KEY + words[at + KEY_SIZE]);
}

/** Where each record begins. */
export function recordsIn(block: Block): Int32Array {
  let count = 0;
  for (let at = 0; at < block.length; at += block[at + SIZE]) count++;
  const records = newInts(count);
  for (let i = 0, at = 0; i < count; at += block[at + SIZE]) records[i++] = at;
  return records;
}

/** The block comes from data/scratch.ts. */
export function encodeRecords(keys: Keys, rows: Batch, types: readonly Type[]): Block {
  const { length, weights } = rows;
  const vectors = rows.columns().map((each, i) => (each.layout === 'object' ? encode(types[i], each) : each));
  const narrow = vectors.map((each, i) => each.layout === 'number' && types[i] !== 'double precision' && areInts(each));
  const longFrom = types.map((type) => (isTextual(type) ? LONG : 0));
  const ends = newInts(length);
  for (let i = 0; i < length; i++) ends[i] = keys.ends[i] - keys.starts[i];
  let fixed = 4 * KEY + vectors.length;
  for (const [index, vector] of vectors.entries()) {
    if (vector.layout === 'text') measureTexts(ends, vector, longFrom[index]);
    else fixed += narrow[index] ? 4 : 8;
  }
  const block = newInts(layOut(ends, fixed) / 4);
  writeHeads(block, ends, keys);
  if (weights !== null) for (let i = 0, at = 0; i < length; at += block[at + SIZE]) block[at + NOTE] = weights[i++];
  const view = new DataView(block.buffer, block.byteOffset, block.byteLength);
  for (const [index, vector] of vectors.entries()) {
    if (vector.layout === 'text') writeTexts(view, ends, vector, longFrom[index]);
    else writeNumbers(view, ends, vector, narrow[index]);
  }
  return block;
}

function areInts({ values }: NumberVector): boolean {
  for (let i = 0; i < values.length; i++) if (Math.abs(values[i]) >= 2 ** 31) return false;
  return true;
}

function measureTexts(sizes: Int32Array, { starts, ends }: TextVector, longFrom: number): void {
  for (let i = 0; i < sizes.length; i++) sizes[i] += ends[i] - starts[i] + (ends[i] - starts[i] < longFrom ? 0 : 4);
}

// Each of these reads or writes at the byte offsets `ends`, and moves them on.

function writeHeads(block: Block, ends: Int32Array, { view, starts, ends: stops, groupEnds }: Keys): void {
  for (let i = 0; i < ends.length; i++) {
    let at = ends[i] >> 2;
    block[at + SIZE] = (i + 1 < ends.length ? ends[i + 1] >> 2 : block.length) - at;
    block[at + KEY_SIZE] = (stops[i] - starts[i]) >> 2;
    block[at + NOTE] = (groupEnds[i] - starts[i]) >> 2;
    at += KEY;
    for (let from = starts[i], stop = stops[i]; from < stop; from += 4) block[at++] = view.getInt32(from);
    ends[i] = at << 2;
  }
}

function writeTexts(view: DataView, ends: Int32Array, text: TextVector, longFrom: number): void {
  const { starts, ends: stops, nulls } = text;
  const from = wordsOf(text.bytes);
  for (let i = 0; i < ends.length; i++) {
    const length = stops[i] - starts[i];
    let at = ends[i];
    if (nulls !== null && nulls[i] === 1) view.setUint8(at++, NULL);
    else if (length < longFrom) view.setUint8(at++, length);
    else {
      view.setUint8(at, LONG);
      view.setInt32(at + 1, length, true);
      at += 5;
    }
    copyWords(from, starts[i], length, view, at);
    ends[i] = at + length;
  }
}

function writeNumbers(view: DataView, ends: Int32Array, { values, nulls, scale }: NumberVector, narrow: boolean): void {
  for (let i = 0; i < ends.length; i++) {
    const at = ends[i];
    if (nulls !== null && nulls[i] === 1) {
      view.setUint8(at, NULL);
      ends[i] = at + 1;
    } else if (narrow) {
      view.setUint8(at, INT + scale);
      view.setInt32(at + 1, values[i], true);
      ends[i] = at + 5;
    } else {
      view.setUint8(at, scale);
      view.setFloat64(at + 1, values[i], true);
      ends[i] = at + 9;
    }
  }
}

/** The rows of some of a block's records. Their text points into the block, which must not change afterward. */
export function decodeRecords(block: Block, records: Int32Array, types: readonly Type[]): Batch {
  const bytes = new Uint8Array(block.buffer, block.byteOffset, block.byteLength);
  const view = wordsOf(bytes);
  const ends = newInts(records.length);
  for (let i = 0; i < ends.length; i++) ends[i] = (records[i] + KEY + block[records[i] + KEY_SIZE]) << 2;
  const read = (type: Type): Vector => {
    if (isTextual(type)) return readTexts(bytes, view, ends);
    if (type === 'interval' || isArrayType(type)) return decode(type, readTexts(bytes, view, ends));
    const before = isExactType(type) ? ends.slice() : ends;
    const numbers = readNumbers(view, ends);
    if (numbers !== undefined) return numbers;
    ends.set(before);
    return readExacts(type, bytes, view, ends);
  };
  return Batch.of(records.length, types.map(read));
}

function readTexts(bytes: Uint8Array, view: DataView, ends: Int32Array): TextVector {
  const [starts, stops] = [newInts(ends.length), newInts(ends.length)];
  let nulls: Uint8Array | null = null;
  for (let i = 0; i < ends.length; i++) {
    let at = ends[i];
    let length = bytes[at++];
    if (length === NULL) {
      (nulls ??= newBytes(ends.length).fill(0))[i] = 1;
      length = 0;
    } else if (length === LONG) {
      length = view.getInt32(at, true);
      at += 4;
    }
    starts[i] = at;
    stops[i] = ends[i] = at + length;
  }
  return textVector(bytes, starts, stops, nulls);
}

/** Brings the numbers to the largest scale among them. Undefined if some do not fit a double. */
function readNumbers(view: DataView, ends: Int32Array): NumberVector | undefined {
  const values = newDoubles(ends.length);
  let nulls: Uint8Array | null = null;
  let scale = 0;
  for (let i = 0; i < ends.length; i++) {
    const at = ends[i];
    const tag = view.getUint8(at);
    if (tag === LONG) return undefined;
    if (tag === NULL) {
      (nulls ??= newBytes(ends.length).fill(0))[i] = 1;
      values[i] = 0;
      ends[i] = at + 1;
      continue;
    }
    values[i] = tag >= INT ? view.getInt32(at + 1, true) : view.getFloat64(at + 1, true);
    ends[i] = at + (tag >= INT ? 5 : 9);
    const own = tag & (INT - 1);
    if (own === scale) continue;
    if (!(own < scale ? rescale(values, i, i + 1, scale - own) : rescale(values, 0, i, own - scale))) return undefined;
    scale = Math.max(scale, own);
  }
  return numberVector(values, nulls, scale);
}

function rescale(values: Float64Array, start: number, end: number, places: number): boolean {
  for (let i = start; i < end; i++) if (Math.abs((values[i] *= POWERS_OF_TEN[places])) > MAX_SAFE) return false;
  return true;
}

/** The general path, a value at a time. */
function readExacts(type: Type, bytes: Uint8Array, view: DataView, ends: Int32Array): Vector {
  const values = Array.from(ends, (at, i) => {
    const one = ends.subarray(i, i + 1);
    if (bytes[at] >= LONG) return valuesOf(type, decode(type, readTexts(bytes, view, one)))[0];
    const { values: units, scale } = readNumbers(view, one) as NumberVector;
    return fromScaled(units[0], scale);
  });
  return vectorOf(type, values);
}
