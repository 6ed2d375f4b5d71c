/** CSV structure, in two passes: index every separator outside quotes, 64 bytes at a time, then cut that into rows. */
import {
  ANY_WIDTH,
  CR,
  INPUT,
  KEEPS_BLANK_ROWS,
  LF,
  PADDED,
  QUOTE,
  RAGGED_ROW,
  SPACE,
  TEXT_AFTER_QUOTE,
  UNCLOSED_QUOTE,
} from '../abi';
import { isBlank, isFilled, lengthened } from './csv-rows';
import {
  allocate,
  byteAt,
  fail,
  last,
  length,
  noteAscii,
  problem,
  problemAt,
  repeated,
  setRows,
  vectorAt,
} from './input';
import { countLines } from './lines';

/** The fields that a row should have. */
export let width = 0;
/** The fields of the rows up to the last that holds a value, if that is more than were wanted; and where that stands. */
export let filledWidth = 0;
export let filledAt = 0;
/** The fields in the row that RAGGED_ROW is about. */
export let raggedWidth = 0;
/** The position of the last quote inside an unquoted field, or -1. */
export let lastLiteralQuote = -1;

let otherWidth = 0;
let wantedWidth = 0;
let keepsBlanks = false;
/** For a file of one column: where the input ends, less its white space. */
let contentEnd = 0;

// What `examine` gives in place of a row.
const SKIP: usize = 0;
const STOP: usize = 1;

/** The positions of the delimiters and line breaks, after a first entry of -1. */
let separators: usize = 0;
let lastSeparator = 0;
/** For each CR or LF among the separators, the address of its entry. */
let breaks: usize = 0;
let breaksEnd: usize = 0;
/** Not zero if some CR or LF is inside quotes. */
let quotedBreaks: u64 = 0;

/**
 * Lists the rows up to the first boundary at or after `stop`. Each must have `usual` or `other` fields, and is given
 * at least `wanted`. With `usual` 0, the first row sets it.
 */
export function scanCsv(stop: i32, delimiter: i32, habits: i32, usual: i32, other: i32, wanted: i32): void {
  // The last line of a file needs no line break, so it is given one.
  let end = length;
  if (last && length > 0 && byteAt(length - 1) !== LF && byteAt(length - 1) !== CR) store<u8>(end++, LF, INPUT);
  separators = allocate((end + 80) * 4);
  breaks = allocate((end + 80) * 4);
  const open = (habits & PADDED) === 0 ? indexTight(end, stop, delimiter) : indexPadded(end, stop, delimiter);
  if (open && last && problem === 0) fail(UNCLOSED_QUOTE, lastSeparator + 1);
  width = usual;
  otherWidth = other;
  filledWidth = wantedWidth = wanted;
  keepsBlanks = (habits & KEEPS_BLANK_ROWS) !== 0;
  contentEnd = length;
  while (usual === 1 && contentEnd > 0 && byteAt(contentEnd - 1) <= SPACE) contentEnd--;
  cutRows(stop, delimiter);
}

// Two copies of the loop, so that the usual one spends no registers on spaces.
function indexTight(end: i32, stop: i32, delimiter: i32): bool {
  return inline.always(indexSeparators(end, stop, delimiter, false));
}

function indexPadded(end: i32, stop: i32, delimiter: i32): bool {
  return inline.always(indexSeparators(end, stop, delimiter, true));
}

/** Returns whether the input ends inside quotes. */
function indexSeparators(end: i32, stop: i32, delimiter: i32, padded: bool): bool {
  const delimiters = repeated(delimiter);
  const quotes = repeated(QUOTE);
  const lf = repeated(LF);
  const cr = repeated(CR);
  let out = separators + 4;
  let breaksOut = breaks;
  store<i32>(separators, -1);
  lastLiteralQuote = -1;
  quotedBreaks = 0;

  // What each block carries over to the next: all ones inside quotes, and whether its last byte was of each sort.
  let wasInside: u64 = 0;
  let wasSeparator: u64 = 1;
  let wasClosing: u64 = 0;
  // Whether it ended in spaces that follow a closing quote. Those that follow a separator count as that separator.
  let wasTrailing: u64 = 0;
  let seen = i8x16.splat(0);
  for (let at = 0; at < end; at += 64) {
    const a = vectorAt(at);
    const b = vectorAt(at + 16);
    const c = vectorAt(at + 32);
    const d = vectorAt(at + 48);
    seen = v128.or(seen, v128.or(v128.or(a, b), v128.or(c, d)));
    let breakBits = inline.always(bitsOf(either(a, lf, cr), either(b, lf, cr), either(c, lf, cr), either(d, lf, cr)));
    let separatorBits = breakBits | inline.always(matches(a, b, c, d, delimiters));
    let quoteBits = inline.always(matches(a, b, c, d, quotes));
    let spaceBits: u64 = 0;
    let openBits = separatorBits;
    if (padded) {
      spaceBits = inline.always(matches(a, b, c, d, repeated(SPACE)));
      openBits |= runsFrom((separatorBits << 1) | wasSeparator, spaceBits);
    }

    if ((quoteBits | wasInside | wasClosing | wasTrailing) !== 0) {
      let inside: u64;
      let afterClosing: u64;
      for (;;) {
        inside = inline.always(prefixXor(quoteBits)) ^ wasInside;
        afterClosing = ((quoteBits & ~inside) << 1) | wasClosing;
        // A quote opens only at the start of a field, or as the second of a pair. Any other is plain text.
        const literal = quoteBits & inside & ~((openBits << 1) | wasSeparator | afterClosing);
        if (literal === 0) break;
        quoteBits ^= literal & -literal;
        lastLiteralQuote = at + i32(ctz(literal));
      }
      const trailing = padded ? runsFrom(afterClosing | wasTrailing, spaceBits) : 0;
      const stray = ((afterClosing & ~quoteBits) | (trailing << 1) | wasTrailing) & ~(separatorBits | spaceBits);
      if (padded) wasTrailing = trailing >> 63;
      if (stray !== 0) {
        const position = at + i32(ctz(stray));
        if (position < length) fail(TEXT_AFTER_QUOTE, position);
        // Index nothing from here on.
        inside |= -(stray & -stray);
        end = 0;
      }
      wasInside = u64(i64(inside) >> 63);
      wasClosing = (quoteBits & ~inside) >> 63;
      separatorBits &= ~inside;
      if (padded) openBits &= ~inside;
      quotedBreaks |= breakBits & inside;
      breakBits &= ~inside;
    }
    wasSeparator = (padded ? openBits : separatorBits) >> 63;
    // This block ends the last record wanted.
    if (at >= stop && breakBits !== 0) end = 0;

    // Entries are written in groups, needed or not: a few wasted stores cost less than a mispredicted branch.
    let next = breaksOut;
    breaksOut += usize(popcnt(breakBits)) * 4;
    do {
      store<u32>(next, out + usize(popcnt(separatorBits & ~breakBits & (breakBits - 1))) * 4);
      breakBits &= breakBits - 1;
      next += 4;
    } while (next < breaksOut);

    next = out;
    out += usize(popcnt(separatorBits)) * 4;
    separatorBits = inline.always(emitFour(next, at, separatorBits));
    separatorBits = inline.always(emitFour(next + 16, at, separatorBits));
    separatorBits = inline.always(emitFour(next + 32, at, separatorBits));
    for (next += 48; next < out; next += 16) separatorBits = inline.always(emitFour(next, at, separatorBits));
  }
  noteAscii(i8x16.bitmask(seen) === 0);
  breaksEnd = breaksOut;
  lastSeparator = load<i32>(out - 4);
  return end !== 0 && wasInside !== 0;
}

function either(bytes: v128, one: v128, other: v128): v128 {
  return v128.or(i8x16.eq(bytes, one), i8x16.eq(bytes, other));
}

function matches(a: v128, b: v128, c: v128, d: v128, wanted: v128): u64 {
  return inline.always(bitsOf(i8x16.eq(a, wanted), i8x16.eq(b, wanted), i8x16.eq(c, wanted), i8x16.eq(d, wanted)));
}

function bitsOf(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = u32(i8x16.bitmask(a) | (i8x16.bitmask(b) << 16));
  const high = u32(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16));
  return u64(low) | (u64(high) << 32);
}

/** The runs of `bits` that begin at one of `starts`. Adding its lowest bit clears a run. */
function runsFrom(starts: u64, bits: u64): u64 {
  return bits & ~(bits + (starts & bits));
}

/** Bit i of the result is the parity of bits 0 to i: set from each opening quote up to its closing one. */
function prefixXor(bits: u64): u64 {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}

/** Writes the positions of the lowest four bits, and returns the other bits. */
function emitFour(out: usize, base: i32, bits: u64): u64 {
  store<i32>(out, base + i32(ctz(bits)));
  bits &= bits - 1;
  store<i32>(out, base + i32(ctz(bits)), 4);
  bits &= bits - 1;
  store<i32>(out, base + i32(ctz(bits)), 8);
  bits &= bits - 1;
  store<i32>(out, base + i32(ctz(bits)), 12);
  return bits & (bits - 1);
}

/** The list of rows overwrites that of breaks, which it never overtakes. */
function cutRows(stop: i32, delimiter: i32): void {
  const plain = width === wantedWidth ? width : 0;
  let count = 0;
  let lines = 0;
  let boundary = 0;
  let row = separators;
  for (let next = breaks; next < breaksEnd && boundary < stop; next += 4) {
    const entry: usize = load<u32>(next);
    const lineEnd = load<i32>(entry);
    const fields = i32(entry - row) >> 2;
    const isCr = byteAt(lineEnd) === CR;
    if (isCr && lineEnd + 1 === length && !last) break;

    // The LF of a CRLF has an entry of its own, which is already behind the boundary.
    if (lineEnd >= boundary) {
      const first = byteAt(boundary);
      if (fields === plain && first > SPACE && first !== delimiter) {
        store<u32>(breaks + count++ * 4, row);
      } else {
        const listed = examine(row, fields, boundary, lineEnd, delimiter);
        if (listed === STOP) break;
        if (listed !== SKIP) store<u32>(breaks + count++ * 4, listed);
      }
      lines += i32(lineEnd < length);
      boundary = lineEnd + 1 + i32(isCr && byteAt(lineEnd + 1) === LF);
    }
    row = entry;
  }
  // A problem past the last record wanted is for whoever reads on.
  if (boundary >= stop && problemAt >= boundary) fail(0, 0);
  boundary = min(boundary, length);
  setRows(breaks, count, boundary, quotedBreaks === 0 ? lines : countLines(boundary));
}

/** The row to list for a line that may be blank or of another width. Notes how far the values of a long one reach. */
function examine(row: usize, fields: i32, start: i32, end: i32, delimiter: i32): usize {
  const any = otherWidth === ANY_WIDTH;
  if (isBlank(start, end, delimiter)) {
    if (!any && fields !== width) return SKIP;
    if (!keepsBlanks && (any || width > 1)) return SKIP;
    // In a file of one column a blank line is NULL, unless only blank lines follow it.
    if (!keepsBlanks && start >= contentEnd) return last ? SKIP : STOP;
  }
  if (width === 0) width = fields;
  if (!any && fields !== width && fields !== otherWidth) {
    raggedWidth = fields;
    fail(RAGGED_ROW, start);
    return STOP;
  }
  if (fields < wantedWidth) return lengthened(row, fields, wantedWidth);
  while (fields > filledWidth && !isFilled(row + (fields - 1) * 4)) fields--;
  if (fields > filledWidth) {
    filledWidth = fields;
    filledAt = load<i32>(row + (fields - 1) * 4) + 1;
  }
  return row;
}
