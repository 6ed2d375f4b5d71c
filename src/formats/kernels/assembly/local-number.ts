/** Numbers as people write them in CSV: with either decimal mark, and perhaps with their thousands set apart. */
import {
  APOSTROPHE,
  COMMA,
  COMMA_OR_GROUP,
  DECIMAL_COMMA,
  DECIMAL_POINT,
  DOTTED_CODE,
  FLOAT,
  GROUPED,
  INPUT,
  INTEGER,
  POINT_OR_GROUP,
  SPACE,
  SPACED_CODE,
  TEXT,
} from '../abi';
import { DOT, isDigit, LOWER_E, lower, MINUS, PLUS, ZERO } from './ascii';
import { plain, PLAIN_SIZE } from './column';
import { byteAt, pastDigits, put } from './input';
import { parseNumber, point } from './number';

// In UTF-8, as little-endian integers.
const NO_BREAK_SPACE = 0xa0c2;
const THIN_SPACE = 0x8980e2;
const NARROW_NO_BREAK_SPACE = 0xaf80e2;
const RIGHT_QUOTE = 0x9980e2;
const MINUS_SIGN = 0x9288e2;

/**
 * As `parseNumber`, but the kind also tells what the spelling shows. It is the same under either mark: `comma` only
 * chooses the value of a number such as 1,234. A `sure` number has a decimal point, whatever it looks like.
 */
export function parseLocalNumber(start: i32, end: i32, comma: bool, sure: bool): i32 {
  const kind = parseNumber(start, end);
  if (kind !== TEXT) {
    if (point < 0) return kind;
    const first = start + i32(!isDigit(byteAt(start)));
    if (sure || (kind & FLOAT) !== 0 || end - point !== 4 || !opensGroups(first, point)) return kind | DECIMAL_POINT;
  }
  return end - start > PLAIN_SIZE ? TEXT : parseGrouped(start, end, comma);
}

/** Writes the number again plainly, and parses that. */
function parseGrouped(start: i32, end: i32, comma: bool): i32 {
  let out = plain;
  const sign = characterAt(start);
  if (sign === MINUS || sign === PLUS || sign === MINUS_SIGN) {
    out = put(out, sign === PLUS ? PLUS : MINUS);
    start += sizeOf(sign);
  }
  let at = min(pastDigits(start), end);
  const leading = at - start;
  if (leading === 0) return TEXT;
  out = copy(out, start, at);

  const separator = characterAt(at);
  const step = sizeOf(separator) + 3;
  let groups = 0;
  if (opensGroups(start, at) && isSeparator(separator)) {
    while (characterAt(at + groups * step) === separator && digitsEndAt(at + (groups + 1) * step, end)) groups++;
  }
  const isMark = separator === DOT || separator === COMMA;
  const either = isMark && groups === 1 && at + step === end;
  if (isMark && groups === 1 && (either ? comma === (separator === COMMA) : lower(byteAt(at + step)) === LOWER_E))
    groups = 0;
  for (let group = 0; group < groups; group++, at += step) out = copy(out, at + step - 3, at + step);

  const mark = at < end ? byteAt(at) : 0;
  if (at < end) {
    if ((mark !== DOT && mark !== COMMA) || (groups > 0 && mark === separator)) return TEXT;
    out = copy(put(out, DOT), at + 1, end);
  }
  put(out, 0);
  const kind = parseNumber(plain, out);
  if (kind === TEXT) return TEXT;
  if (either) return INTEGER | (separator === DOT ? POINT_OR_GROUP : COMMA_OR_GROUP);
  if (mark !== 0) return kind | (mark === DOT ? DECIMAL_POINT : DECIMAL_COMMA) | (groups > 0 ? GROUPED : 0);
  if (groups === 0) return kind;

  // Telephone numbers and IP addresses look like this too.
  const even = leading === 3 && groups > 1;
  if (separator === DOT) return kind | (even || groups === 3 ? DOTTED_CODE : GROUPED | DECIMAL_COMMA);
  if (separator === SPACE && even) return kind | SPACED_CODE;
  return kind | GROUPED | (separator === COMMA ? DECIMAL_POINT : 0);
}

/** Whether these digits could stand before a thousands separator. */
function opensGroups(start: i32, end: i32): bool {
  return u32(end - start - 1) < 3 && byteAt(start) !== ZERO;
}

/** Whether three digits end at `at`, and no more follow. */
function digitsEndAt(at: i32, end: i32): bool {
  return min(pastDigits(at - 3), end) === at;
}

function isSeparator(character: i32): bool {
  if (character < 0x80)
    return character === COMMA || character === DOT || character === SPACE || character === APOSTROPHE;
  return (
    character === NO_BREAK_SPACE ||
    character === NARROW_NO_BREAK_SPACE ||
    character === THIN_SPACE ||
    character === RIGHT_QUOTE
  );
}

/** Its first three bytes at most. */
function characterAt(at: i32): i32 {
  const first = byteAt(at);
  return first < 0x80 ? first : load<i32>(at, INPUT) & (first < 0xe0 ? 0xffff : 0xffffff);
}

function sizeOf(character: i32): i32 {
  return character < 0x100 ? 1 : character < 0x10000 ? 2 : 3;
}

function copy(out: i32, start: i32, end: i32): i32 {
  for (let at = start; at < end; at++) out = put(out, byteAt(at));
  return out;
}
