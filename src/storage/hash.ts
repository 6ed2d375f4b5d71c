/** Hashing of keys, a column at a time. Equal values hash alike whatever their layout or scale. */
import { POWERS_OF_TEN, toDouble, type Decimal } from '../data/exact.ts';
import { newInts } from '../data/scratch.ts';
import { intervalSpan, type Interval, type Value } from '../data/value.ts';
import { repeatsSpan, type NumberVector, type TextVector, type Vector } from '../data/vector.ts';
import { wordsOf } from '../data/words.ts';

/** 2^32 over the golden ratio. It is odd, so multiplying by it loses nothing, and the high bits come out well mixed. */
const GOLDEN = 0x9e3779b1 | 0;
/** Text that is worth not hashing twice. */
const LONG_TEXT = 32;
const NULL_CODE = 0x5bd1e995;

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

export interface Hashes {
  readonly hashes: Int32Array;
  /** Every key was small, and two small keys with one hash are equal. */
  readonly perfect: boolean;
}

/**
 * The columns share out the hash's 32 bits. A value that fits its share (a small whole number, a short text) stands
 * for itself, as a digit does in a number; any other is scrambled. So most keys of few groups need no comparing.
 */
export function hashKeys(keys: readonly Vector[], length: number): Hashes {
  const hashes = newInts(length).fill(0);
  const bits = keys.length === 1 ? 32 : Math.floor(31 / keys.length);
  const radix = (2 ** bits + 1) | 0;
  let perfect = bits > 0;
  for (const vector of keys) {
    if (vector.layout === 'number') perfect = addNumbers(vector, hashes, radix, bits) && perfect;
    else if (vector.layout === 'text') perfect = addText(vector, hashes, radix, bits) && perfect;
    else {
      perfect = false;
      for (let i = 0, code = 0; i < length; i++) {
        if (i === 0 || vector.values[i] !== vector.values[i - 1]) code = codeOf(vector.values[i]);
        hashes[i] = withDigit(hashes[i], radix, digitOf(code, bits));
      }
    }
    // A NULL holds 0 or nothing, and this tells it from those.
    if (vector.nulls !== null && addNulls(vector.nulls, hashes)) perfect = false;
  }
  return { hashes, perfect };
}

/** The hash is kept multiplied by GOLDEN throughout, which saves a pass at the end. */
function withDigit(hash: number, radix: number, digit: number): number {
  return (Math.imul(hash, radix) + Math.imul(digit, GOLDEN)) | 0;
}

function digitOf(code: number, bits: number): number {
  return bits === 32 || code >>> bits === 0 ? code : scramble(code);
}

function scramble(code: number): number {
  const spread = Math.imul(code ^ (code >>> 16), 0x85ebca6b);
  return spread ^ (spread >>> 13);
}

function mix(hash: number, code: number): number {
  return Math.imul(((hash << 13) | (hash >>> 19)) ^ code, GOLDEN);
}

function addNulls(nulls: Uint8Array, hashes: Int32Array): boolean {
  let any = 0;
  for (let i = 0; i < nulls.length; i++) {
    any |= nulls[i];
    hashes[i] += -nulls[i] & NULL_CODE;
  }
  return any !== 0;
}

/** An exact number is hashed as its nearest double. */
function addNumbers({ values, scale }: NumberVector, hashes: Int32Array, radix: number, bits: number): boolean {
  const unit = POWERS_OF_TEN[scale];
  let large = scale;
  for (let i = 0; i < values.length; i++) {
    const value = scale === 0 ? values[i] : values[i] / unit;
    let code = value | 0;
    if (code !== value) {
      large = 1;
      code = bitsOf(value);
    }
    if (bits < 32) large |= code >>> bits;
    hashes[i] = withDigit(hashes[i], radix, digitOf(code, bits));
  }
  return large === 0;
}

function bitsOf(value: number): number {
  if (Number.isNaN(value)) return 1;
  double[0] = value;
  return mix(Math.imul(halves[0], GOLDEN), halves[1]);
}

function addText({ bytes, starts, ends }: TextVector, hashes: Int32Array, radix: number, bits: number): boolean {
  // A text's digit is a 1 followed by its bytes.
  const longest = (bits - 1) >> 3;
  const words = wordsOf(bytes);
  let small = true;
  for (let i = 0, digit = 0; i < starts.length; i++) {
    const start = starts[i];
    const length = ends[i] - start;
    if (length > LONG_TEXT && repeatsSpan(starts, ends, i)) {
      hashes[i] = withDigit(hashes[i], radix, digit);
      continue;
    }
    digit = 1;
    if (length < 4) for (let k = 0; k < length; k++) digit = (digit << 8) | words.getUint8(start + k);
    else {
      for (let k = 0; k < length - 4; k += 4) digit = mix(digit, words.getInt32(start + k, true));
      digit = mix(digit + length, words.getInt32(start + length - 4, true));
    }
    if (length > longest) {
      small = false;
      digit = scramble(mix(digit, 0));
    }
    hashes[i] = withDigit(hashes[i], radix, digit);
  }
  return small;
}

function codeOf(value: Value): number {
  if (value === null || typeof value === 'boolean') return Number(value);
  if (typeof value === 'number') return (value | 0) === value ? value : bitsOf(value);
  if (Array.isArray(value)) return (value as Value[]).reduce<number>((hash, item) => mix(hash, codeOf(item)), 1);
  if (typeof value !== 'string')
    return codeOf('digits' in value ? toDouble(value as Decimal) : intervalSpan(value as Interval));
  let hash = 1;
  for (let i = 0; i < value.length; i++) hash = mix(hash, value.charCodeAt(i));
  return hash;
}
