/**
 * The bytes being scanned, the memory behind them, and what a scan finds.
 *
 * A scan lists `rows`, each the address of a run of positions. The field in *cell* c of a row lies strictly between
 * positions c and c + 1, so one set of column kernels serves both formats.
 */
import { INPUT } from '../abi';
import { ZERO } from './ascii';
import { outOfMemory } from './host';

/** Zeros follow the input, so that a loop may read a block past its end and a JSON token stops there. */
const PADDING = 128;
const PAGE_BITS = 16;
const MAX_MEMORY: u64 = 0x7fff0000;

export let length = 0;
/** The file ends with this input. */
export let last = false;

export let rows: usize = 0;
export let rowCount = 0;
export let consumed = 0;
/** The line breaks before `consumed`. */
export let lines = 0;
export let problem = 0;
export let problemAt = 0;
/** The scan has seen that all it read is ASCII. */
export let ascii = false;

let top: usize = 0;

/** Forgets everything, and makes room for the caller to write `size` bytes at INPUT. */
export function begin(size: i32, isLast: bool): void {
  length = size;
  last = isLast;
  problem = 0;
  ascii = false;
  top = INPUT;
  allocate(size + PADDING);
  memory.fill(INPUT + size, 0, PADDING);
}

/** Memory that lasts until the next `begin`. It is not zeroed. */
export function allocate(size: i32): usize {
  const address = top;
  const end = (u64(address) + u64(size) + 15) & ~15;
  if (end > u64(memory.size()) << PAGE_BITS) {
    if (end > MAX_MEMORY || memory.grow(i32(end >> PAGE_BITS) + 1 - memory.size()) < 0) outOfMemory();
  }
  top = usize(end);
  return address;
}

export function noteAscii(all: bool): void {
  ascii = all;
}

export function setRows(list: usize, count: i32, boundary: i32, breaks: i32): void {
  rows = list;
  rowCount = count;
  consumed = boundary;
  lines = breaks;
}

/** Returns 0, which no token ends at, so that a scanner can give up with `return fail(...)`. */
export function fail(what: i32, at: i32): i32 {
  problem = what;
  problemAt = at;
  return 0;
}

export function byteAt(at: i32): i32 {
  return load<u8>(at, INPUT);
}

/** Returns the next position. */
export function put(at: i32, byte: i32): i32 {
  store<u8>(at, byte, INPUT);
  return at + 1;
}

export function vectorAt(at: i32): v128 {
  return v128.load(at, INPUT);
}

/** The first position from `at` that holds no digit. */
export function pastDigits(at: i32): i32 {
  let others: i32;
  for (; ; at += 16) {
    // The sum reaches a byte's top bit unless that byte was a digit.
    others = i8x16.bitmask(i8x16.add_sat_u(i8x16.sub(vectorAt(at), repeated(ZERO)), repeated(0x80 - 10)));
    if (others !== 0) break;
  }
  return at + ctz(others);
}

/** Sixteen copies of a byte, from a table: V8 would rebuild a constant vector at each use, which costs more. */
export function repeated(byte: i32): v128 {
  return v128.load(REPEATED + byte * 16);
}

const REPEATED = memory.data(256 * 16, 16);
for (let byte = 0; byte < 256; byte++) memory.fill(REPEATED + byte * 16, u8(byte), 16);

export function sameBytes(a: i32, b: i32, size: i32): bool {
  let same: i32;
  let at = 0;
  do {
    same = ctz(~i8x16.bitmask(i8x16.eq(vectorAt(a + at), vectorAt(b + at))));
    at += same;
  } while (same === 16 && at < size);
  return at >= size;
}
