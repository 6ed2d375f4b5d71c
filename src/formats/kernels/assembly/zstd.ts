/** Zstandard frames (RFC 8878), decoded whole. Whatever gives a size or an address gives -1 for damage. */
import { INPUT } from '../abi';
import { copyLiteral, copyMatch, output, outputEnd, SLACK } from './blocks';
import {
  beginEntropy,
  bitsAt,
  bitsOf,
  decodeSymbols,
  lastBit,
  logOf,
  newTable,
  nextState,
  readCodes,
  readTable,
  setOnlySymbol,
  setShares,
  stateIn,
  symbolOf,
} from './entropy';
import { allocate, length } from './input';

const MAGIC: u32 = 0xfd2fb528;
const SKIPPABLE_MAGIC: u32 = 0x184d2a50;
const MAX_BLOCK = 128 << 10;
/** The kinds of block, which are also the first three kinds of literals. */
const RAW = 0;
const RUN = 1;
const CODED = 2;
/** How a sequence table is given. */
const PREDEFINED = 0;
const ONLY_SYMBOL = 1;
const DESCRIBED = 2;

const LITERAL_CODES = 36;
const MATCH_CODES = 53;
/** A larger offset would reach past any output. */
const OFFSET_CODES = 31;
const LITERAL_SHARES = memory.data<i8>([
  4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1,
]);
const MATCH_SHARES = memory.data<i8>([
  1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
  1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
]);
const OFFSET_SHARES = memory.data<i8>([
  1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1,
]);
/** The extra bits of the last codes for a length. The earlier codes have none. */
const LITERAL_BITS = memory.data<u8>([1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]);
const MATCH_BITS = memory.data<u8>([1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]);
/** For each code: its extra bits, and above them the least length that it stands for. */
const LITERAL_LENGTHS = memory.data(4 * LITERAL_CODES, 4);
const MATCH_LENGTHS = memory.data(4 * MATCH_CODES, 4);

let literalStates = 0;
let offsetStates = 0;
let matchStates = 0;
let literalRoom = 0;
let literals = 0;
let literalsEnd = 0;
/** The three latest offsets. */
let recent1 = 0;
let recent2 = 0;
let recent3 = 0;

function listLengths(table: usize, codes: i32, plain: i32, extras: usize, least: i32): void {
  for (let code = 0; code < codes; code++) {
    const bits = code < plain ? 0 : i32(load<u8>(extras + code - plain));
    store<i32>(table + 4 * code, (least << 8) | bits);
    least += 1 << bits;
  }
}

/** Gives the size of the result. */
export function decodeZstd(): i32 {
  listLengths(LITERAL_LENGTHS, LITERAL_CODES, 16, LITERAL_BITS, 0);
  listLengths(MATCH_LENGTHS, MATCH_CODES, 32, MATCH_BITS, 3);
  beginEntropy();
  literalStates = newTable(9);
  offsetStates = newTable(8);
  matchStates = newTable(9);
  literalRoom = i32(allocate(MAX_BLOCK + SLACK));
  const end = INPUT + length;
  let to = output;
  let at = INPUT;
  while (at < end) {
    if ((load<u32>(at) & ~15) === SKIPPABLE_MAGIC && load<u32>(at, 4) < u32(length)) {
      at += 8 + load<i32>(at, 4);
      continue;
    }
    const flags = i32(load<u8>(at, 4));
    // The low bits name a dictionary.
    if (load<u32>(at) !== MAGIC || (flags & 3) !== 0) return -1;
    const windowless = (flags >> 5) & 1;
    at += 6 - windowless + (flags >> 6 === 0 ? windowless : 1 << (flags >> 6));
    recent1 = 1;
    recent2 = 4;
    recent3 = 8;
    for (let header = 0; (header & 1) === 0;) {
      header = load<i32>(at) & 0xffffff;
      const kind = (header >> 1) & 3;
      const size = header >> 3;
      const start = at + 3;
      at = start + (kind === RUN ? 1 : size);
      if (at > end || kind > CODED || (kind !== CODED && size > outputEnd - to)) return -1;
      if (kind === RAW) memory.copy(to, start, size);
      if (kind === RUN) memory.fill(to, load<u8>(start), size);
      to = kind === CODED ? decodeBlock(start, at, to) : to + size;
      if (to < 0) return -1;
    }
    // Past the checksum, if there is one.
    at += flags & 4;
  }
  return at === end ? to - output : -1;
}

/** Gives the end of the literals' section. */
function readLiterals(start: i32, end: i32): i32 {
  const kind = bitsAt(start, 0, 2);
  const form = bitsAt(start, 2, 2);
  const coded = kind >= CODED;
  const width = coded ? (form < 2 ? 10 : 6 + 4 * form) : form & 1 ? 8 + 4 * form : 5;
  const size = bitsAt(start, width === 5 ? 3 : 4, width);
  let at = start + (((coded ? 2 * width : width) + 10) >> 3);
  const stop = at + (coded ? bitsAt(start, 4 + width, width) : kind === RUN ? 1 : size);
  if (size > MAX_BLOCK || stop > end) return -1;
  literals = kind === RAW ? at : literalRoom;
  literalsEnd = literals + size;
  if (kind === RUN) memory.fill(literals, load<u8>(at), size);
  if (kind === CODED) at = readCodes(at);
  return !coded || (at >= 0 && decodeSymbols(at, stop, form !== 0, literals, size)) ? stop : -1;
}

/** Gives the end of what describes the table. In the fourth mode it stays as the last block had it. */
function setTable(table: i32, mode: i32, at: i32, codes: i32, shares: usize): i32 {
  const offsets = table === offsetStates;
  if (at < 0) return -1;
  if (mode === DESCRIBED) return readTable(table, at, codes, offsets ? 8 : 9);
  if (mode === PREDEFINED) setShares(table, shares, offsets ? 29 : codes, offsets ? 5 : 6);
  if (mode !== ONLY_SYMBOL) return logOf(table) < 0 ? -1 : at;
  setOnlySymbol(table, load<u8>(at));
  return i32(load<u8>(at)) < codes ? at + 1 : -1;
}

/** Gives the end of its output. */
function decodeBlock(start: i32, end: i32, to: i32): i32 {
  let at = readLiterals(start, end);
  if (at < 0) return -1;
  let count = i32(load<u8>(at++));
  if (count === 255) count = i32(load<u16>((at += 2) - 2)) + 0x7f00;
  else if (count >= 128) count = ((count - 128) << 8) + i32(load<u8>(at++));
  if (count > 0) {
    const modes = i32(load<u8>(at++));
    at = setTable(literalStates, modes >> 6, at, LITERAL_CODES, LITERAL_SHARES);
    at = setTable(offsetStates, (modes >> 4) & 3, at, OFFSET_CODES, OFFSET_SHARES);
    at = setTable(matchStates, (modes >> 2) & 3, at, MATCH_CODES, MATCH_SHARES);
    if (at < 0 || (to = runSequences(at, lastBit(at, end), count, to)) < 0) return -1;
  }
  const rest = literalsEnd - literals;
  if (rest > outputEnd - to) return -1;
  memory.copy(to, literals, rest);
  return to + rest;
}

/** Each sequence is some literals and then a match. Gives the end of their output. */
function runSequences(start: i32, bit: i32, count: i32, to: i32): i32 {
  let literal = stateIn(literalStates, bitsAt(start, (bit -= logOf(literalStates)), logOf(literalStates)));
  let distance = stateIn(offsetStates, bitsAt(start, (bit -= logOf(offsetStates)), logOf(offsetStates)));
  let match = stateIn(matchStates, bitsAt(start, (bit -= logOf(matchStates)), logOf(matchStates)));
  let from = literals;
  while (bit >= 0) {
    const offsetBits = symbolOf(distance);
    const matchCode = load<i32>(MATCH_LENGTHS + 4 * symbolOf(match));
    const literalCode = load<i32>(LITERAL_LENGTHS + 4 * symbolOf(literal));
    const stated = (1 << offsetBits) + inline.always(bitsAt(start, (bit -= offsetBits), offsetBits));
    const matched = (matchCode >> 8) + inline.always(bitsAt(start, (bit -= matchCode & 0xff), matchCode & 0xff));
    const copied = (literalCode >> 8) + inline.always(bitsAt(start, (bit -= literalCode & 0xff), literalCode & 0xff));
    const offset = inline.always(offsetFor(stated, copied));
    if (copied > literalsEnd - from || copied + matched > outputEnd - to) return -1;
    inline.always(copyLiteral(to, from, copied));
    from += copied;
    to += copied;
    if (u32(offset - 1) >= u32(to - output)) return -1;
    inline.always(copyMatch(to, offset, matched));
    to += matched;
    if (--count === 0) break;
    literal = inline.always(nextState(literalStates, literal, start, (bit -= bitsOf(literal))));
    match = inline.always(nextState(matchStates, match, start, (bit -= bitsOf(match))));
    distance = inline.always(nextState(offsetStates, distance, start, (bit -= bitsOf(distance))));
  }
  literals = from;
  return bit === 0 ? to : -1;
}

/** The first three values stand for recent offsets, shifted by one if there were no literals. */
function offsetFor(stated: i32, copied: i32): i32 {
  const age = stated > 3 ? 4 : stated - i32(copied !== 0);
  if (age === 0) return recent1;
  const offset = age === 4 ? stated - 3 : age === 1 ? recent2 : age === 2 ? recent3 : recent1 - 1;
  if (age > 1) recent3 = recent2;
  recent2 = recent1;
  return (recent1 = offset);
}
