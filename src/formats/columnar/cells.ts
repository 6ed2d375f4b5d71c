/** Vectors as the little-endian values of fixed width that both formats store. */
import { digitsAt, MAX_SAFE, POWERS_OF_TEN, type Exact } from '../../data/exact.ts';
import type { Interval } from '../../data/value.ts';
import { lengthOf, valuesOf, type NumberVector, type TextVector, type Vector } from '../../data/vector.ts';
import { wordsOf } from '../../data/words.ts';
import type { Form, Limits } from './forms.ts';

const WORD = 2 ** 32;

/** A NULL is stored as zero. */
export function fixedCells(vector: Vector, form: Form, limits: Limits): Uint8Array {
  const { type, width, scale } = form;
  if (vector.layout === 'number') {
    const { values } = vector;
    if (type === 'double precision') return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    if (type === 'boolean') return new Uint8Array(values);
    if (width === 4) return new Uint8Array(new Int32Array(values).buffer);
  }
  const cells = new Uint8Array(lengthOf(vector) * width);
  const view = wordsOf(cells);
  if (vector.layout === 'number' && putSafe(vector, form, new Int32Array(cells.buffer))) return cells;
  for (const [row, value] of valuesOf(type, vector).entries()) {
    if (value === null) continue;
    if (type === 'interval') limits.putInterval(value as Interval, view, row * width);
    else putWide(digitsAt(value as Exact, scale), width, view, row * width);
  }
  return cells;
}

/** False if some value is no safe integer at the form's scale. */
function putSafe({ values, scale: from }: NumberVector, { width, scale }: Form, words: Int32Array): boolean {
  const factor = POWERS_OF_TEN.at(Math.abs(scale - from));
  if (factor === undefined) return false;
  const step = width >> 2;
  for (let i = 0; i < values.length; i++) {
    const value = scale >= from ? values[i] * factor : values[i] / factor;
    if (Math.abs(value) > MAX_SAFE) return false;
    const high = Math.floor(value / WORD);
    words[i * step] = value - high * WORD;
    words[i * step + 1] = high;
    if (high < 0) words.fill(-1, i * step + 2, (i + 1) * step);
  }
  return true;
}

function putWide(digits: bigint, width: number, view: DataView, at: number): void {
  for (let part = 0; part < width; part += 8) view.setBigInt64(at + part, digits >> BigInt(8 * part), true);
}

/** One bit for each byte, which is flipped if `flip` is 1. */
export function packBits(bytes: Uint8Array, flip: number): Uint8Array {
  const bits = new Uint8Array(Math.ceil(bytes.length / 8));
  for (let i = 0; i < bytes.length; i++) bits[i >>> 3] |= (bytes[i] ^ flip) << (i & 7);
  return bits;
}

export function textBytes({ starts, ends }: TextVector): number {
  let size = 0;
  for (let i = 0; i < starts.length; i++) size += ends[i] - starts[i];
  return size;
}
