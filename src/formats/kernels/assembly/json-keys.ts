/** The keys met in one scan, by their spelling, so that the caller is asked about each only once. */
/* oxlint-disable no-loss-of-precision -- AssemblyScript has 64-bit integers. */
import { INPUT } from '../abi';
import { cellOfKey } from './host';
import { sameBytes } from './input';

const SLOT_BITS = 13;
const SLOTS = 1 << SLOT_BITS;
const CAPACITY = SLOTS / 2;

// A key is a record of six integers. The last three predict what follows its value, from the time before: the *gap* is
// the stretch of input that led to the next value, comma, key and colon included.
const START = 0;
const SIZE = 4;
const CELL = 8;
export const NEXT = 12;
export const GAP_START = 16;
export const GAP_SIZE = 20;
const KEY_BYTES = 24;

/** Stands for the opening brace, and so predicts the first key. */
export const OPENING = memory.data(KEY_BYTES);
/** Serves every key that the table has no room for. */
const OVERFLOW = memory.data(KEY_BYTES);

// These two lie below INPUT, in memory that the module's data leaves free.
const keys: usize = INPUT - 64 - CAPACITY * KEY_BYTES;
/** Open addressing; each slot is a key's number plus one. */
const slots: usize = keys - SLOTS * 2;
let count = 0;

export function forgetKeys(): void {
  memory.fill(slots, 0, SLOTS * 2);
  store<i32>(OPENING, 0, GAP_SIZE);
  count = 0;
}

/** Makes `key` the prediction after `previous`. */
export function predict(previous: usize, key: usize, gapStart: i32, gapEnd: i32): void {
  store<u32>(previous, key, NEXT);
  store<i32>(previous, gapStart, GAP_START);
  store<i32>(previous, key === OVERFLOW ? 0 : gapEnd - gapStart, GAP_SIZE);
}

export function findKey(start: i32, end: i32): usize {
  const size = end - start;
  let slot = hash(start, end);
  for (let number: i32; (number = load<u16>(slots + slot * 2)) !== 0; slot = (slot + 1) & (SLOTS - 1)) {
    const known = keys + (number - 1) * KEY_BYTES;
    if (load<i32>(known, SIZE) === size && sameBytes(load<i32>(known, START), start, size)) return known;
  }
  let key = OVERFLOW;
  if (count < CAPACITY) {
    key = keys + count++ * KEY_BYTES;
    store<u16>(slots + slot * 2, count);
  }
  store<i32>(key, start, START);
  store<i32>(key, size, SIZE);
  store<i32>(key, cellOfKey(start, end), CELL);
  store<i32>(key, 0, GAP_SIZE);
  return key;
}

/** Notes in a row where the key's value stands. */
export function setCell(row: usize, key: usize, start: i32, end: i32): void {
  const cell = row + load<i32>(key, CELL) * 4;
  store<i32>(cell, start - 1);
  store<i32>(cell, end, 4);
}

function hash(start: i32, end: i32): i32 {
  let mixed: u64 = 0;
  for (let at = start; at < end; at += 8) {
    const word = load<u64>(at, INPUT) << (max(0, at + 8 - end) * 8);
    mixed = (rotl(mixed, 29) ^ word ^ (word >> 32)) * 0x9e3779b97f4a7c15;
  }
  return i32(mixed >> (64 - SLOT_BITS));
}
