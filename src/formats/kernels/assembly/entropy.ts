/** Zstandard's two entropy codes (RFC 8878, section 4). Whatever gives a size or an address gives -1 for damage. */
import { allocate } from './input';

const MAX_SYMBOLS = 256;
const MAX_WEIGHT_LOG = 6;
const MAX_CODE_BITS = 11;

/** For each symbol, as an i16: its share of the states, where -1 is less than one. */
let shares: i32 = 0;
let weights: i32 = 0;
let weightStates: i32 = 0;
/** For each value of the next `codeBits` bits: a symbol, and above it the length of its code. */
let codes: i32 = 0;
let codeBits = 0;

export function beginEntropy(): void {
  shares = i32(allocate(2 * (MAX_SYMBOLS + 4)));
  weights = i32(allocate(MAX_SYMBOLS + 4));
  weightStates = newTable(MAX_WEIGHT_LOG);
  codes = i32(allocate(2 << MAX_CODE_BITS));
  codeBits = 0;
}

/** The `count` bits from `bit` up. Streams are read from their end, and a valid one ends at bit 0. */
export function bitsAt(start: i32, bit: i32, count: i32): i32 {
  return i32((load<u64>(start + (bit >> 3)) >> (bit & 7)) & ((u64(1) << count) - 1));
}

/** Where a stream's marker bit is. */
export function lastBit(start: i32, end: i32): i32 {
  return end > start && load<u8>(end - 1) !== 0 ? (end - 1 - start) * 8 + highBit(load<u8>(end - 1)) : -1;
}

function highBit(value: i32): i32 {
  return 31 - clz(value);
}

// A table of finite state entropy has a word for each state: its symbol, how many bits lead on from it, and what is
// added to them. The word before the table holds the logarithm of its size, or -1 until it has been built.

export function newTable(maxLog: i32): i32 {
  const table = i32(allocate(4 + (4 << maxLog))) + 4;
  store<i32>(table - 4, -1);
  return table;
}

export function logOf(table: i32): i32 {
  return load<i32>(table - 4);
}

export function stateIn(table: i32, index: i32): i32 {
  return load<i32>(table + (index << 2));
}

export function symbolOf(state: i32): i32 {
  return state & 0xff;
}

export function bitsOf(state: i32): i32 {
  return (state >> 8) & 0xff;
}

/** The state that follows, given that its bits stand at `bit`. */
export function nextState(table: i32, state: i32, start: i32, bit: i32): i32 {
  return stateIn(table, (state >> 16) + bitsAt(start, bit, bitsOf(state)));
}

export function setOnlySymbol(table: i32, symbol: i32): void {
  store<i32>(table - 4, 0);
  store<i32>(table, symbol);
}

export function setShares(table: i32, given: usize, symbols: i32, log: i32): void {
  for (let symbol = 0; symbol < symbols; symbol++) store<i16>(shares + 2 * symbol, load<i8>(given + symbol));
  buildTable(table, symbols, log);
}

/** Builds the table that is described at `start`, and gives the end of the description. */
export function readTable(table: i32, start: i32, maxSymbols: i32, maxLog: i32): i32 {
  const log = 5 + bitsAt(start, 0, 4);
  if (log > maxLog) return -1;
  let bit = 4;
  let symbols = 0;
  let left = 1 << log;
  while (left > 0 && symbols < maxSymbols) {
    // Of the values that this many bits can hold, the smallest take one bit fewer.
    const width = highBit(left + 1) + 1;
    const spare = (1 << width) - left - 2;
    let value = bitsAt(start, bit, width - 1);
    if (value >= spare && bitsAt(start, ++bit + width - 2, 1) === 1) value += (1 << (width - 1)) - spare;
    bit += width - 1;
    store<i16>(shares + 2 * symbols++, value - 1);
    left -= abs(value - 1);
    for (let zeros = value === 1 ? 3 : 0; zeros === 3 && symbols <= maxSymbols; bit += 2) {
      zeros = bitsAt(start, bit, 2);
      for (let i = 0; i < zeros; i++) store<i16>(shares + 2 * symbols++, 0);
    }
  }
  if (left !== 0) return -1;
  buildTable(table, symbols, log);
  return start + ((bit + 7) >> 3);
}

function buildTable(table: i32, symbols: i32, log: i32): void {
  const size = 1 << log;
  let rare = size;
  for (let symbol = 0; symbol < symbols; symbol++)
    if (load<i16>(shares + 2 * symbol) < 0) store<i32>(table + (--rare << 2), symbol);
  for (let symbol = 0, at = 0; symbol < symbols; symbol++) {
    const share = i32(load<i16>(shares + 2 * symbol));
    store<i16>(shares + 2 * symbol, abs(share));
    for (let i = 0; i < share; i++) {
      store<i32>(table + (at << 2), symbol);
      do at = (at + (size >> 1) + (size >> 3) + 3) & (size - 1);
      while (at >= rare);
    }
  }
  for (let index = 0; index < size; index++) {
    const symbol = stateIn(table, index);
    const rank = i32(load<i16>(shares + 2 * symbol));
    store<i16>(shares + 2 * symbol, rank + 1);
    const bits = log - highBit(rank);
    store<i32>(table + (index << 2), symbol | (bits << 8) | (((rank << bits) - size) << 16));
  }
  store<i32>(table - 4, log);
}

/** Two states take turns until the bits run out. Gives the number of weights. */
function readCodedWeights(description: i32, end: i32): i32 {
  const table = weightStates;
  const start = readTable(table, description, MAX_CODE_BITS + 1, MAX_WEIGHT_LOG);
  if (start < 0) return -1;
  const log = logOf(table);
  let bit = lastBit(start, end) - 2 * log;
  if (bit < 0) return -1;
  let state = stateIn(table, bitsAt(start, bit + log, log));
  let other = stateIn(table, bitsAt(start, bit, log));
  let count = 0;
  while (bit >= 0) {
    if (count === MAX_SYMBOLS - 2) return -1;
    store<u8>(weights + count++, symbolOf(state));
    const next = nextState(table, state, start, (bit -= bitsOf(state)));
    state = other;
    other = next;
  }
  store<u8>(weights + count, symbolOf(state));
  return count + 1;
}

/** Builds the Huffman code that is described at `start`, and gives the end of the description. */
export function readCodes(start: i32): i32 {
  const header = i32(load<u8>(start));
  const end = start + 1 + (header < 128 ? header : (header - 126) >> 1);
  const count = header < 128 ? readCodedWeights(start + 1, end) : header - 127;
  let total = 0;
  for (let i = 0; i < count; i++) {
    if (header >= 128) store<u8>(weights + i, (load<u8>(start + 1 + (i >> 1)) >> (i & 1 ? 0 : 4)) & 15);
    total += (1 << i32(load<u8>(weights + i))) >> 1;
  }
  // The last symbol has whatever weight completes the code.
  const bits = highBit(total) + 1;
  const rest = (1 << bits) - total;
  if (total === 0 || bits > MAX_CODE_BITS || popcnt(rest) !== 1) return -1;
  store<u8>(weights + count, highBit(rest) + 1);
  codeBits = bits;
  for (let weight = 1, at = codes; weight <= bits; weight++) {
    for (let symbol = 0; symbol <= count; symbol++) {
      if (i32(load<u8>(weights + symbol)) !== weight) continue;
      for (const stop = at + (1 << weight); at < stop; at += 2) store<u16>(at, symbol | ((bits + 1 - weight) << 8));
    }
  }
  return end;
}

/** Stores one symbol, and gives the bit at which the next one ends. */
function decodeSymbol(start: i32, bit: i32, to: i32, table: i32, width: i32): i32 {
  const code = i32(load<u16>(table + (inline.always(bitsAt(start, bit - width, width)) << 1)));
  store<u8>(to, code);
  return bit - (code >> 8);
}

function decodeRest(start: i32, bit: i32, to: i32, stop: i32): bool {
  while (to < stop) bit = decodeSymbol(start, bit, to++, codes, codeBits);
  return bit === 0;
}

/** Decodes `size` symbols from one stream or from four. The four go in step, so that their loads overlap. */
export function decodeSymbols(start: i32, end: i32, four: bool, to: i32, size: i32): bool {
  const table = codes;
  const width = codeBits;
  if (width === 0) return false;
  if (!four) return decodeRest(start, lastBit(start, end), to, to + size);
  const a = start + 6;
  const b = a + i32(load<u16>(start));
  const c = b + i32(load<u16>(start, 2));
  const d = c + i32(load<u16>(start, 4));
  const part = (size + 3) >> 2;
  if (d >= end || size < 3 * part) return false;
  let bitA = lastBit(a, b);
  let bitB = lastBit(b, c);
  let bitC = lastBit(c, d);
  let bitD = lastBit(d, end);
  const stop = to + size - 3 * part;
  for (let at = to; at < stop; at++) {
    bitA = inline.always(decodeSymbol(a, bitA, at, table, width));
    bitB = inline.always(decodeSymbol(b, bitB, at + part, table, width));
    bitC = inline.always(decodeSymbol(c, bitC, at + 2 * part, table, width));
    bitD = inline.always(decodeSymbol(d, bitD, at + 3 * part, table, width));
  }
  return (
    bitD === 0 &&
    decodeRest(a, bitA, stop, to + part) &&
    decodeRest(b, bitB, stop + part, to + 2 * part) &&
    decodeRest(c, bitC, stop + 2 * part, to + 3 * part)
  );
}
