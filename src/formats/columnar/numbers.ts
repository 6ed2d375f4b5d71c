/** Integers, decimals and floats. */
import { exact, MAX_SAFE, POWERS_OF_TEN } from '../../data/exact.ts';
import { newDoubles } from '../../data/scratch.ts';
import type { ScalarType } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { numberVector, vectorOf, type Nulls, type Vector } from '../../data/vector.ts';
import { wordsOf } from '../../data/words.ts';
import { check } from './damage.ts';
import type { FixedScalar, SpanScalar } from './scalar.ts';

export interface IntegerForm {
  readonly width: number;
  readonly unsigned?: boolean;
  readonly bigEndian?: boolean;
}

const WORD = 2 ** 32;
/** A 64-bit integer is surely safe if its high word is nearer to zero than this. */
const SAFE_HIGH = 2 ** 21 - 1;

/** Undefined if a value may not be a safe integer. */
export function safeIntegers(cells: Uint8Array, form: IntegerForm, nulls: Nulls): Float64Array | undefined {
  const { width, unsigned = false, bigEndian = false } = form;
  const values = newDoubles(cells.length / width);
  if (width === 4 && !bigEndian) (unsigned ? readUnsigned : readSigned)(wordsOf(cells), values);
  else if (
    (width !== 8 && width !== 16) ||
    bigEndian ||
    !readLongs(wordsOf(cells), values, width, unsigned ? 0 : -SAFE_HIGH)
  ) {
    if (!readBytewise(cells, values, form, nulls)) return undefined;
  }
  return zeroed(values, nulls);
}

function readSigned(view: DataView, values: Float64Array): void {
  for (let i = 0; i < values.length; i++) values[i] = view.getInt32(i * 4, true);
}

function readUnsigned(view: DataView, values: Float64Array): void {
  for (let i = 0; i < values.length; i++) values[i] = view.getUint32(i * 4, true);
}

function readLongs(view: DataView, values: Float64Array, width: number, leastHigh: number): boolean {
  for (let i = 0, at = 0; i < values.length; i++, at += width) {
    const high = view.getInt32(at + 4, true);
    if (high < leastHigh || high > SAFE_HIGH) return false;
    if (width === 16 && (view.getInt32(at + 8, true) !== high >> 31 || view.getInt32(at + 12, true) !== high >> 31))
      return false;
    values[i] = high * WORD + view.getUint32(at, true);
  }
  return true;
}

function readBytewise(cells: Uint8Array, values: Float64Array, form: IntegerForm, nulls: Nulls): boolean {
  const { width, unsigned = false, bigEndian = false } = form;
  const step = bigEndian ? 1 : -1;
  for (let i = 0; i < values.length; i++) {
    let at = i * width + (bigEndian ? 0 : width - 1);
    const fill = !unsigned && cells[at] >= 0x80 ? 0xff : 0;
    let left = width;
    for (; left > 0 && cells[at] === fill; left--) at += step;
    let value = fill === 0 ? 0 : -1;
    for (; left > 0; left--, at += step) value = value * 256 + cells[at];
    // Past -2^53 a step may round, but never back into the safe range.
    if (Math.abs(value) > MAX_SAFE - 256 && nulls?.[i] !== 1) return false;
    values[i] = value;
  }
  return true;
}

function zeroed(values: Float64Array, nulls: Nulls): Float64Array {
  if (nulls !== null) for (let i = 0; i < values.length; i++) if (nulls[i] === 1) values[i] = 0;
  return values;
}

export function bigIntegerAt(view: DataView, at: number, { width, unsigned, bigEndian }: IntegerForm): bigint {
  let value = 0n;
  if (width === 8) value = view.getBigUint64(at, bigEndian !== true);
  else
    for (let i = 0; i < width; i++) value = (value << 8n) | BigInt(view.getUint8(at + (bigEndian ? i : width - 1 - i)));
  return unsigned === true ? value : BigInt.asIntN(width * 8, value);
}

/** The slow way, for what the loops cannot do: `convert` gives the value of the cell that starts at `at`. */
export function oneByOne(type: ScalarType, width: number, convert: (view: DataView, at: number) => Value): FixedScalar {
  const decode = (cells: Uint8Array, nulls: Nulls): Vector => {
    const view = wordsOf(cells);
    const values: Value[] = [];
    for (let i = 0; i * width < cells.length; i++) values.push(nulls?.[i] === 1 ? null : convert(view, i * width));
    return vectorOf(type, values);
  };
  return { type, width, decode };
}

/** With a `scale`, they are decimals. */
export function integers(form: IntegerForm, scale?: number): FixedScalar {
  const places = scale ?? 0;
  const type = scale === undefined ? 'bigint' : 'numeric';
  const slow = oneByOne(type, form.width, (view, at) => exact(bigIntegerAt(view, at, form), places));
  return {
    ...slow,
    scale: scale && Math.max(0, scale),
    decode(cells, nulls) {
      const values = places >= 0 && places < POWERS_OF_TEN.length ? safeIntegers(cells, form, nulls) : undefined;
      return values === undefined ? slow.decode(cells, nulls) : numberVector(values, nulls, places);
    },
  };
}

export const BOOLEANS: FixedScalar = { ...integers({ width: 1 }), type: 'boolean' };

/** No format has a wider decimal, and the work on one grows with the square of its length. */
const MAX_DECIMAL_BYTES = 1024;

/** Big-endian, each in as many bytes as it needs. */
export function spanDecimals(scale: number): SpanScalar {
  return {
    type: 'numeric',
    scale,
    decode({ bytes, starts, ends }) {
      const view = wordsOf(bytes);
      const values = Array.from(starts, (start, i) => {
        check(ends[i] - start <= MAX_DECIMAL_BYTES, 'a decimal is too long');
        return exact(bigIntegerAt(view, start, { width: ends[i] - start, bigEndian: true }), scale);
      });
      return vectorOf('numeric', values);
    },
  };
}

function halfAt(view: DataView, at: number): number {
  const bits = view.getUint16(at, true);
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 0x1f, (bits & 0x3ff) / 1024];
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

export function floats(width: number): FixedScalar {
  const type = 'double precision';
  if (width === 2) return oneByOne(type, width, halfAt);
  const decode = (cells: Uint8Array, nulls: Nulls): Vector => {
    if (width === 8 && nulls === null && cells.byteOffset % 8 === 0)
      return numberVector(new Float64Array(cells.buffer, cells.byteOffset, cells.length / 8));
    const values = newDoubles(cells.length / width);
    if (width === 8) new Uint8Array(values.buffer, values.byteOffset).set(cells);
    else readSingles(wordsOf(cells), values);
    return numberVector(zeroed(values, nulls), nulls);
  };
  return { type, width, decode };
}

function readSingles(view: DataView, values: Float64Array): void {
  for (let i = 0; i < values.length; i++) values[i] = view.getFloat32(i * 4, true);
}
