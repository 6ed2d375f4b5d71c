/**
 * Sort keys as bytes that compare as the values do, whatever layout or scale their vectors had.
 *
 *   NULL       00 or FF, which no value begins with
 *   text       each byte plus 2, for which UTF-8 leaves room, and then 01
 *   double     80, and its bits with the sign turned so that they count upward
 *   number     80 + n; n bytes of twice the whole part, plus 1 if a fraction follows; then the fraction's digits in
 *              pairs, each doubled, plus 1 if more follow. A negative number is the complement of its magnitude
 *   interval   its length in microseconds, as a number
 *   array      02 before each element, and then 01
 *
 * A descending value is complemented. No key is the beginning of another, so keys may be padded and strung together.
 */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { abs, digitsAt, exact, POWERS_OF_TEN, scaleOf, sign, type Exact } from '../../data/exact.ts';
import { newBytes, newInts } from '../../data/scratch.ts';
import { elementType, isArrayType, isTextual, type Type } from '../../data/types.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import { MICROS_PER_DAY, type Interval, type Value } from '../../data/value.ts';
import type { NumberVector, TextVector, Vector } from '../../data/vector.ts';
import { wordsOf } from '../../data/words.ts';

export interface Direction {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export const ASCENDING: Direction = { descending: false, nullsFirst: false };

export interface SortColumn extends Direction {
  readonly vector: Vector;
  readonly type: Type;
}

/** Row i's key is view[starts[i] .. ends[i]), a whole number of 4-byte words. */
export interface Keys {
  readonly view: DataView;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** Where the leading columns end, also at a whole word. */
  readonly groupEnds: Int32Array;
}

const VALUE = 0x80;
/** In place of the length of a whole part that has this many bytes or more. Two bytes then give the length. */
const LONG = 0x70;
const [END, ELEMENT] = [1, 2];
/** For padding twice, and for writing a whole word where less is needed. */
const SLACK_BYTES = 12;
const DOUBLE_BYTES = 9;
/** Offsets are ints. */
const MAX_BYTES = 2 ** 31 - 1;
const TWO_32 = 2 ** 32;

/** Rows that are equal in the first `grouping` columns make a group. The arrays come from data/scratch.ts. */
export function encodeKeys(columns: readonly SortColumn[], length: number, grouping = 0): Keys {
  const spelt = columns.map(({ vector, type }) => (vector.layout === 'object' ? spellAll(type, vector.values) : []));
  const starts = newInts(length).fill(0);
  let fixed = SLACK_BYTES;
  for (const [index, { vector }] of columns.entries()) {
    if (vector.layout === 'text') for (let i = 0; i < length; i++) starts[i] += vector.ends[i] - vector.starts[i];
    if (vector.layout === 'object') for (let i = 0; i < length; i++) starts[i] += spelt[index][i].length;
    fixed += vector.layout === 'number' ? DOUBLE_BYTES + Math.ceil(vector.scale / 2) : 1;
  }
  const view = wordsOf(newBytes(layOut(starts, fixed)));
  const [ends, groupEnds] = [newInts(length), newInts(length)];
  ends.set(starts);
  groupEnds.set(starts);
  for (const [index, { vector, type, descending, nullsFirst }] of columns.entries()) {
    const mask = descending ? -1 : 0;
    const { nulls } = vector;
    if (vector.layout === 'text') writeTexts(view, ends, vector, mask);
    else if (vector.layout === 'object') writeSpelt(view, ends, spelt[index], mask);
    else if (type === 'double precision') writeDoubles(view, ends, vector, mask);
    else writeNumbers(view, ends, vector, mask);
    if (nulls !== null)
      for (let i = 0; i < length; i++) if (nulls[i] === 1) view.setUint8(ends[i]++, nullsFirst ? 0 : 0xff);
    if (index === grouping - 1) groupEnds.set(pad(view, ends));
  }
  return { view, starts, ends: pad(view, ends), groupEnds };
}

/** Turns each row's size, with `fixed` more, into where it starts, at a whole word. Returns the total. */
export function layOut(sizes: Int32Array, fixed: number): number {
  let total = 0;
  for (let i = 0; i < sizes.length; i++) {
    const size = (sizes[i] + fixed + 3) & ~3;
    sizes[i] = total;
    total += size;
  }
  if (total > MAX_BYTES)
    throw new EddylineError(SqlState.limitExceeded, 'the rows that are sorted together take more than 2 GB');
  return total;
}

function pad(view: DataView, ends: Int32Array): Int32Array {
  for (let i = 0; i < ends.length; i++) {
    view.setInt32(ends[i], 0);
    ends[i] = (ends[i] + 3) & ~3;
  }
  return ends;
}

// Each of these writes the rows that are not NULL at `ends`, and moves those on. `mask` is -1 to complement, or else 0.

function writeTexts(view: DataView, ends: Int32Array, text: TextVector, mask: number): void {
  const { bytes, starts, ends: stops, nulls } = text;
  const from = wordsOf(bytes);
  for (let i = 0; i < ends.length; i++) {
    if (nulls !== null && nulls[i] === 1) continue;
    const stop = stops[i];
    let at = ends[i];
    let next = starts[i];
    for (; next + 4 <= stop; next += 4, at += 4)
      view.setInt32(at, (from.getInt32(next, true) + 0x02020202) ^ mask, true);
    for (; next < stop; next++) view.setUint8(at++, (bytes[next] + 2) ^ mask);
    view.setUint8(at, END ^ mask);
    ends[i] = at + 1;
  }
}

function writeDoubles(view: DataView, ends: Int32Array, { values, nulls }: NumberVector, mask: number): void {
  for (let i = 0; i < ends.length; i++) {
    if (nulls !== null && nulls[i] === 1) continue;
    writeDouble(view, ends[i], values[i], mask);
    ends[i] += DOUBLE_BYTES;
  }
}

/** Both zeros are one value, and so are all NaNs, which come last. */
function writeDouble(view: DataView, at: number, value: number, mask: number): void {
  view.setUint8(at, VALUE ^ mask);
  if (Number.isNaN(value)) {
    view.setInt32(at + 1, ~mask);
    view.setInt32(at + 5, ~mask);
    return;
  }
  view.setFloat64(at + 1, value + 0);
  const high = view.getInt32(at + 1);
  view.setInt32(at + 1, high ^ ((high >> 31) | (1 << 31)) ^ mask);
  view.setInt32(at + 5, view.getInt32(at + 5) ^ (high >> 31) ^ mask);
}

function writeNumbers(view: DataView, ends: Int32Array, { values, nulls, scale }: NumberVector, mask: number): void {
  const unit = POWERS_OF_TEN[scale];
  for (let i = 0; i < ends.length; i++) {
    if (nulls !== null && nulls[i] === 1) continue;
    const flip = values[i] < 0 ? ~mask : mask;
    const magnitude = Math.abs(values[i]);
    const whole = scale === 0 ? magnitude : Math.floor(magnitude / unit);
    let fraction = magnitude - whole * unit;
    const doubled = 2 * whole + (fraction > 0 ? 1 : 0);
    const high = (doubled / TWO_32) | 0;
    const low = (doubled - high * TWO_32) | 0;
    const lead = high === 0 ? low : high;
    const leadBytes = (39 - Math.clz32(lead)) >> 3;
    let at = ends[i];
    view.setUint8(at, (VALUE + leadBytes + (high === 0 ? 0 : 4)) ^ flip);
    view.setInt32(at + 1, (lead << (32 - 8 * leadBytes)) ^ flip);
    at += 1 + leadBytes;
    if (high !== 0) {
      view.setInt32(at, low ^ flip);
      at += 4;
    }
    for (let places = scale - 2; fraction > 0; places -= 2) {
      const pair = places < 0 ? fraction * 10 : Math.floor(fraction / POWERS_OF_TEN[places]);
      fraction = places < 0 ? 0 : fraction - pair * POWERS_OF_TEN[places];
      view.setUint8(at++, (2 * pair + (fraction > 0 ? 1 : 0)) ^ flip);
    }
    ends[i] = at;
  }
}

function writeSpelt(view: DataView, ends: Int32Array, spelt: readonly (readonly number[])[], mask: number): void {
  for (const [i, bytes] of spelt.entries()) for (const byte of bytes) view.setUint8(ends[i]++, byte ^ mask);
}

/** A join may repeat a long array for every row. */
function spellAll(type: Type, values: readonly Value[]): number[][] {
  let last: number[] = [];
  return values.map((value, i) => {
    if (i === 0 || value !== values[i - 1]) last = value === null ? [] : spell(type, value);
    return last;
  });
}

/** The general path: one ascending value that is not NULL. */
function spell(type: Type, value: Value): number[] {
  if (isArrayType(type)) {
    const spellElement = (each: Value): number[] => (each === null ? [0xff] : spell(elementType(type), each));
    return [...(value as readonly Value[]).flatMap((each) => [ELEMENT, ...spellElement(each)]), END];
  }
  if (isTextual(type)) return [...Array.from(encodeUtf8(value as string), (byte) => byte + 2), END];
  if (type === 'double precision') {
    const bytes = new Uint8Array(DOUBLE_BYTES);
    writeDouble(wordsOf(bytes), 0, value as number, 0);
    return [...bytes];
  }
  if (type !== 'interval') return spellExact(typeof value === 'boolean' ? Number(value) : (value as Exact));
  const { months, days, micros } = value as Interval;
  return spellExact(exact(BigInt(months * 30 + days) * BigInt(MICROS_PER_DAY) + BigInt(micros)));
}

function spellExact(value: Exact): number[] {
  const places = scaleOf(value) + (scaleOf(value) % 2);
  const [digits, unit] = [digitsAt(abs(value), places), 10n ** BigInt(places)];
  const doubled = 2n * (digits / unit) + (places > 0 ? 1n : 0n);
  const whole = doubled === 0n ? [] : pairsOf(doubled.toString(16), 0, 16);
  const fraction = places === 0 ? [] : pairsOf(String(digits % unit), places, 10);
  const bytes = [
    ...(whole.length < LONG ? [VALUE + whole.length] : [VALUE + LONG, whole.length >> 8, whole.length & 0xff]),
    ...whole,
    ...fraction.map((pair, i) => 2 * pair + Number(i < fraction.length - 1)),
  ];
  return sign(value) < 0 ? bytes.map((byte) => byte ^ 0xff) : bytes;
}

/** The digits two at a time, with zeros in front to make at least `places` of them. */
function pairsOf(digits: string, places: number, radix: number): number[] {
  const even = digits.padStart(Math.max(places, digits.length + (digits.length % 2)), '0');
  return Array.from({ length: even.length / 2 }, (_, i) => Number.parseInt(even.slice(2 * i, 2 * i + 2), radix));
}
