/** Hashing of keys, a column at a time. Equal values hash alike whatever their layout or scale. */
import { POWERS_OF_TEN, toDouble, type Decimal } from '../data/exact.ts';
import { newInts } from '../data/scratch.ts';
import { intervalSpan, type Interval, type Value } from '../data/value.ts';
import type { NumberVector, TextVector, Vector } from '../data/vector.ts';

/** 2^32 over the golden ratio. It is odd, so multiplying by it loses nothing, and the high bits come out well mixed. */
const GOLDEN = 0x9e3779b1 | 0;
const NULL_CODE = 0x5bd1e995;

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

export interface Hashes {
  readonly hashes: Int32Array;
  /** The keys are single 32-bit integers, so two with one hash are equal. */
  readonly perfect: boolean;
}

export function hashKeys(keys: readonly Vector[], length: number): Hashes {
  const hashes = newInts(length).fill(0);
  let perfect = keys.length === 1;
  for (const vector of keys) {
    // A NULL holds 0 or nothing, and this tells it from those.
    if (vector.nulls !== null && mixNulls(vector.nulls, hashes)) perfect = false;
    if (vector.layout === 'number') perfect = mixNumbers(vector, hashes) && perfect;
    else {
      perfect = false;
      if (vector.layout === 'text') mixText(vector, hashes);
      else for (let i = 0; i < length; i++) hashes[i] = mix(hashes[i], codeOf(vector.values[i]));
    }
  }
  return { hashes, perfect };
}

function mix(hash: number, code: number): number {
  return Math.imul(((hash << 13) | (hash >>> 19)) ^ code, GOLDEN);
}

function mixNulls(nulls: Uint8Array, hashes: Int32Array): boolean {
  let any = 0;
  for (let i = 0; i < nulls.length; i++) {
    any |= nulls[i];
    hashes[i] ^= -nulls[i] & NULL_CODE;
  }
  return any !== 0;
}

/** An exact number is hashed as its nearest double. Returns whether all were 32-bit integers. */
function mixNumbers({ values, scale }: NumberVector, hashes: Int32Array): boolean {
  const unit = POWERS_OF_TEN[scale];
  let small = scale === 0;
  for (let i = 0; i < values.length; i++) {
    const value = scale === 0 ? values[i] : values[i] / unit;
    let code = value | 0;
    if (code !== value) {
      small = false;
      code = bitsOf(value);
    }
    hashes[i] = mix(hashes[i], code);
  }
  return small;
}

function bitsOf(value: number): number {
  if (Number.isNaN(value)) return 1;
  double[0] = value;
  return mix(Math.imul(halves[0], GOLDEN), halves[1]);
}

function mixText({ bytes, starts, ends }: TextVector, hashes: Int32Array): void {
  for (let i = 0; i < starts.length; i++) {
    const end = ends[i];
    let hash = hashes[i];
    let at = starts[i];
    for (; at + 4 <= end; at += 4)
      hash = mix(hash, bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24));
    let tail = 1;
    for (; at < end; at++) tail = (tail << 8) | bytes[at];
    hashes[i] = mix(hash, tail);
  }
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
