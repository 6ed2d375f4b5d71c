/** Dates and times as people write them in CSV. */
import {
  COLON,
  COMMA,
  DATE,
  DAY_FIRST,
  DOTTED_DATE,
  EITHER_FIRST,
  LOCAL_DATE,
  MONTH_FIRST,
  SHORT_YEAR,
  SHORT_YEARS_FIRST,
  SHORT_YEARS_LAST,
  SPACE,
  TEXT,
  TIME,
  TIMESTAMP,
} from '../abi';
import { DOT, isDigit, isLetter, LOWER_T, lower, MINUS, SLASH, ZERO } from './ascii';
import { habits } from './column';
import { daysOf, NOT_A_DATE, parseClock, setDays } from './datetime';
import { byteAt } from './input';
import { indexOfWord } from './words';

const MONTHS = 'january february march april may june july august september october november december ';
const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday ';
const ORDINALS = 'st nd rd th ';

/** The size of a part that is a month's name. */
const NAME = -1;
/** Two-digit years fall in the century from here. */
const PIVOT_YEAR = 1970;

/** How far the field has been read, and where it ends. */
let at = 0;
let end = 0;
/** The digits in the last part read, or NAME; 0 if it was neither. */
let size = 0;

/**
 * As `parseTimestamp`, but the kind also tells what the spelling shows. It is the same in either order: `monthFirst`
 * only chooses the value of a date such as 01/02/2024.
 */
export function parseLocalDatetime(start: i32, fieldEnd: i32, monthFirst: bool): i32 {
  at = start;
  end = fieldEnd;
  if (byteAt(start + 1) === COLON || byteAt(start + 2) === COLON) return parseTimeOfDay();
  if (readWord(WEEKDAYS, 3) >= 0) readSeparator();
  const kind = readDate(monthFirst);
  if (kind === TEXT) return TEXT;
  if (at === end) return kind | DATE;

  if (byteAt(at) === COMMA) at++;
  if (byteAt(at) !== SPACE && lower(byteAt(at)) !== LOWER_T) return TEXT;
  const clock = parseClock(at + 1, end, true);
  return clock === TEXT ? TEXT : kind | clock;
}

/** The eight digits YYYYMMDD. */
export function parseCompactDate(start: i32): bool {
  at = start;
  end = start + 8;
  const digits = readPart();
  return size === 8 && setDate(digits / 10_000, (digits / 100) % 100, digits % 100);
}

/** Without seconds, AM or PM, it could as well be a score or a ratio. */
function parseTimeOfDay(): i32 {
  setDays(0);
  return end - at > 5 && parseClock(at, end, true) === TIMESTAMP ? TIME : TEXT;
}

/** Returns only the bits of the spelling, or TEXT. */
function readDate(monthFirst: bool): i32 {
  const a = readPart();
  const aSize = size;
  if (aSize === 0) return TEXT;
  const separator = readSeparator();
  const b = readPart();
  const bSize = size;
  const again = readSeparator();
  const c = readPart();
  const cSize = size;

  const named = aSize === NAME || bSize === NAME;
  if (!named && (separator !== again || (separator !== SLASH && separator !== MINUS && separator !== DOT))) return TEXT;
  if (bSize === 0 || bSize > 2 || cSize < 1 || (aSize === NAME && bSize === NAME)) return TEXT;
  // Versions such as 2024.1.2 and 1.2.10 are not padded.
  if (!named && separator === DOT && cSize !== 4 && min(aSize, min(bSize, cSize)) < 2) return TEXT;
  if (aSize === 4) return cSize <= 2 && setDate(a, b, c) ? LOCAL_DATE : TEXT;
  if (aSize > 2 || (cSize !== 2 && cSize !== 4)) return TEXT;

  if (cSize === 2) {
    if ((habits & SHORT_YEARS_FIRST) !== 0) return aSize === 2 && setDate(fullYear(a), b, c) ? LOCAL_DATE : TEXT;
    if ((habits & SHORT_YEARS_LAST) === 0) {
      if (!setDate(fullYear(c), b, a) && !setDate(fullYear(c), a, b) && !setDate(fullYear(a), b, c)) return TEXT;
      return LOCAL_DATE | SHORT_YEAR | (named || separator === SLASH ? EITHER_FIRST : 0);
    }
  }
  const year = cSize === 2 ? fullYear(c) : c;
  const startsWithMonth = named ? aSize === NAME : b > 12 || (a <= 12 && monthFirst);
  if (!(startsWithMonth ? setDate(year, a, b) : setDate(year, b, a))) return TEXT;
  if (named || a === b) return LOCAL_DATE;
  return LOCAL_DATE | (a > 12 ? DAY_FIRST : b > 12 ? MONTH_FIRST : separator === DOT ? DOTTED_DATE : EITHER_FIRST);
}

function fullYear(year: i32): i32 {
  return PIVOT_YEAR + ((year + 100 - (PIVOT_YEAR % 100)) % 100);
}

/** Other years would be parts of codes, except the one that stands for "never". */
function setDate(year: i32, month: i32, day: i32): bool {
  const days = (year >= 1000 && year < 3000) || year === 9999 ? daysOf(year, month, day) : NOT_A_DATE;
  setDays(days);
  return days !== NOT_A_DATE;
}

/** A number, or a month's name as its number. */
function readPart(): i32 {
  const start = at;
  let value = 0;
  while (at < end && isDigit(byteAt(at))) value = value * 10 + byteAt(at++) - ZERO;
  size = at - start;
  if (size > 0) {
    readWord(ORDINALS, 2);
    return value;
  }
  value = readWord(MONTHS, 3) + 1;
  if (value > 0) size = NAME;
  return value;
}

/** Moves past one of these words or its first letters, and returns its index; or else -1. */
function readWord(list: string, fewest: i32): i32 {
  let past = at;
  while (past < end && isLetter(byteAt(past))) past++;
  const index = past - at < fewest ? -1 : indexOfWord(list, at, past, true);
  if (index >= 0) at = past;
  return index;
}

/** Moves past a mark, a space or both, and returns the first; 0 if there is neither. */
function readSeparator(): i32 {
  const first = at < end ? byteAt(at) : 0;
  if (first === SLASH || first === MINUS || first === DOT || first === COMMA) at++;
  else if (first !== SPACE) return 0;
  if (at < end && byteAt(at) === SPACE) at++;
  return first;
}
