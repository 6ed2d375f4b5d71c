/** Where the column kernels put their results. Each kernel overwrites those of the one before. */
import { INPUT, JSON_SYNTAX } from '../abi';
import { allocate, rowCount, rows, sameBytes } from './input';

/** A double for each row; for text, an integer start for each row and then an end for each. */
export let values: usize = 0;
/** A byte for each row: the digits after the point in its value. */
export let scales: usize = 0;
export let nulls: usize = 0;
export let hasNulls = false;
/** Pairs of a row and the kind of its value, for those that the kernel leaves to its caller. */
export let deferred: usize = 0;
export let deferredCount = 0;

export let habits = 0;
/** Quotes mark JSON strings; in CSV they say nothing about a value's type. */
export let json = false;
/** Where the caller writes the spelling of NULL. */
export let nullText: usize = 0;
let nullSize = 0;
/** The position of room to write a number of PLAIN_SIZE bytes again. */
export let plain = 0;
export const PLAIN_SIZE = 200;

/** Call once after a scan. */
export function beginColumns(fileHabits: i32, nullTextSize: i32): void {
  habits = fileHabits;
  json = (habits & JSON_SYNTAX) !== 0;
  plain = i32(allocate(PLAIN_SIZE + 32) - INPUT);
  nullSize = nullTextSize;
  nullText = allocate(nullSize + 16);
  values = allocate(rowCount * 8);
  scales = allocate(rowCount);
  nulls = allocate(rowCount);
  deferred = allocate(rowCount * 8);
}

export function clearResults(): void {
  memory.fill(nulls, 0, rowCount);
  hasNulls = false;
  deferredCount = 0;
}

/** The address of the two positions around a field. */
export function fieldOf(row: i32, cell: i32): usize {
  return load<u32>(rows + row * 4) + cell * 4;
}

export function startOf(field: usize): i32 {
  return load<i32>(field) + 1;
}

export function endOf(field: usize): i32 {
  return load<i32>(field, 4);
}

export function isNull(start: i32, end: i32): bool {
  return end <= start || (end - start === nullSize && sameBytes(start, i32(nullText - INPUT), nullSize));
}

export function setNull(row: i32): void {
  store<u8>(nulls + row, 1);
  hasNulls = true;
}

export function defer(row: i32, kind: i32): void {
  store<i32>(deferred + deferredCount * 8, row);
  store<i32>(deferred + deferredCount++ * 8, kind, 4);
}
