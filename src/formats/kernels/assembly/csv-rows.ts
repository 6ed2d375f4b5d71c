/** What is done to the rows of untidy CSV, so that the column kernels need not know of it. */
import { CR, INPUT, LF, QUOTE, SPACE, TAB } from '../abi';
import { endOf, fieldOf, startOf } from './column';
import { allocate, byteAt, consumed, lines, rowCount, rows, sameBytes, setRows } from './input';

/** Whether there is nothing but delimiters and white space. */
export function isBlank(start: i32, end: i32, delimiter: i32): bool {
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (byte !== delimiter && byte !== SPACE && byte !== TAB) return false;
  }
  return true;
}

export function isFilled(field: usize): bool {
  const start = startOf(field);
  const end = endOf(field);
  return !isBlank(start, end, SPACE) && !(end - start === 2 && byteAt(start) === QUOTE);
}

/** Where the first value in a cell of the rows stands, or -1. */
export function firstValue(cell: i32): i32 {
  for (let row = 0; row < rowCount; row++) if (isFilled(fieldOf(row, cell))) return startOf(fieldOf(row, cell));
  return -1;
}

/** Forgets the rows that are spelt just like the line at an address. */
export function dropRows(line: usize, size: i32): void {
  let count = 0;
  for (let row = 0; row < rowCount; row++) {
    const start = startOf(fieldOf(row, 0));
    const same = start + size <= consumed && sameBytes(start, i32(line - INPUT), size);
    if (!same || (byteAt(start + size) !== LF && byteAt(start + size) !== CR))
      store<u32>(rows + count++ * 4, load<u32>(rows + row * 4));
  }
  setRows(rows, count, consumed, lines);
}

/** A copy of a short row, with empty fields after its own. */
export function lengthened(row: usize, fields: i32, wanted: i32): usize {
  const copy = allocate((wanted + 1) * 4);
  for (let i = 0; i <= wanted; i++) store<i32>(copy + i * 4, load<i32>(row + min(i, fields) * 4));
  return copy;
}

/** Drops the spaces around the first `fields` fields. Each then needs two positions, so field n moves to cell 2n. */
export function trimFields(fields: i32): void {
  for (let row = 0; row < rowCount; row++) {
    const copy = inline.always(allocate(fields * 8));
    for (let cell = 0, field = fieldOf(row, 0); cell < fields; cell++, field += 4) {
      let start = startOf(field);
      let end = endOf(field);
      while (start < end && byteAt(start) === SPACE) start++;
      while (start < end && byteAt(end - 1) === SPACE) end--;
      store<i32>(copy + cell * 8, start - 1);
      store<i32>(copy + cell * 8, end, 4);
    }
    store<u32>(rows + row * 4, copy);
  }
}
