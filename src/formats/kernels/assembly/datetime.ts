/** ISO 8601 dates and timestamps, in the years 1 to 9999. */
/* oxlint-disable no-loss-of-precision -- AssemblyScript has 64-bit integers. */
import { COLON, DATE, INPUT, SPACE, TEXT, TIMESTAMP, TIMESTAMPTZ } from '../abi';
import { DOT, isDigit, LOWER_T, LOWER_Z, lower, MINUS, PLUS, ZERO } from './ascii';
import { byteAt } from './input';
import { indexOfWord } from './words';

export const DATE_SIZE = 10;
export const NOT_A_DATE = i32.MIN_VALUE;
export const MICROS_PER_DAY: i64 = 86_400_000_000;
/** From 0000-03-01 to 1970-01-01. */
const EPOCH_DAYS = 719_468;

const MONTH_DAYS = memory.data<u8>([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);
/** In a year that starts in March, and so ends with its leap day. */
const DAYS_BEFORE = memory.data<u16>([0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275]);

/** The last value that `parseTimestamp` read, since 1970. */
export let micros: i64 = 0;

/** The days since 1970 of the ten bytes YYYY-MM-DD, or NOT_A_DATE. */
export function parseDate(at: i32): i32 {
  // Each XOR leaves a digit's value, or zero for a dash; each sum overflows a byte's limit into its top bit.
  const head = load<u64>(at, INPUT) ^ 0x2d30302d30303030;
  const tail = u32(load<u16>(at, INPUT + 8)) ^ 0x3030;
  if ((((head + 0x7f76767f76767676) | head | u64((tail + 0x7676) | tail)) & 0x8080808080808080) !== 0)
    return NOT_A_DATE;

  const pairs = head * 10 + (head >> 8);
  const year = u32(pairs & 0xff) * 100 + u32((pairs >> 16) & 0xff);
  const month = u32((pairs >> 40) & 0xff);
  const day = (tail & 0xff) * 10 + (tail >> 8);
  return inline.always(daysOf(year, month, day));
}

/** Since 1970, or NOT_A_DATE. */
export function daysOf(year: u32, month: u32, day: u32): i32 {
  if (month > 12 || year === 0) return NOT_A_DATE;
  if (day - 1 >= u32(load<u8>(MONTH_DAYS + month))) {
    if (month !== 2 || day !== 29 || year % (year % 100 === 0 ? 400 : 4) !== 0) return NOT_A_DATE;
  }
  const years = year - u32(month < 3);
  const centuries = (years * 5243) >> 19;
  const leapDays = (years >> 2) - centuries + (centuries >> 2);
  return years * 365 + leapDays + load<u16>(DAYS_BEFORE + month * 2) + day - 1 - EPOCH_DAYS;
}

/** Reads a date, perhaps with HH:MM[:SS[.fraction]] and then an offset. Returns the kind: TEXT for anything else. */
export function parseTimestamp(start: i32, end: i32): i32 {
  const days = end - start < DATE_SIZE ? NOT_A_DATE : inline.always(parseDate(start));
  if (days === NOT_A_DATE) return TEXT;
  setDays(days);
  const at = start + DATE_SIZE;
  if (at === end) return DATE;
  return byteAt(at) === SPACE || lower(byteAt(at)) === LOWER_T ? inline.always(parseClock(at + 1, end, false)) : TEXT;
}

export function setDays(days: i32): void {
  micros = days * MICROS_PER_DAY;
}

/** Adds a time to `micros`. A `lenient` one may have an hour of one digit, AM or PM, and a zone after a space. */
export function parseClock(at: i32, end: i32, lenient: bool): i32 {
  const short = lenient && isDigit(byteAt(at)) && byteAt(at + 1) === COLON;
  let hour = short ? byteAt(at) - ZERO : twoDigits(at);
  at += short ? 1 : 2;
  if (byteAt(at) !== COLON) return TEXT;
  const minute = twoDigits(at + 1);
  let second = 0;
  let fraction = 0;
  at += 3;
  if (at < end && byteAt(at) === COLON) {
    second = twoDigits(at + 1);
    at += 3;
    if (at + 1 < end && byteAt(at) === DOT && isDigit(byteAt(at + 1))) {
      at++;
      for (let i = 0; i < 6; i++)
        fraction = fraction * 10 + (at < end && isDigit(byteAt(at)) ? byteAt(at++) - ZERO : 0);
      // Any finer digit but zero would be lost, so it leaves the value as text.
      while (at < end && byteAt(at) === ZERO) at++;
    }
  }
  if (lenient && at < end) {
    at = pastSpace(at, end);
    const half = indexOfWord('am pm ', at, min(at + 2, end), false);
    if (half >= 0) {
      if (hour === 0 || hour > 12) return TEXT;
      hour = (hour % 12) + 12 * half;
      at = pastSpace(at + 2, end);
    }
  }
  if (at > end || hour > 23 || minute > 59 || second > 59) return TEXT;
  micros += i64((hour * 60 + minute) * 60 + second) * 1_000_000 + fraction;
  if (at === end) return TIMESTAMP;
  return lenient && indexOfWord('utc gmt ', at, end, false) >= 0 ? TIMESTAMPTZ : parseOffset(at, end);
}

function pastSpace(at: i32, end: i32): i32 {
  return at + i32(at < end && byteAt(at) === SPACE);
}

/** Z, or a sign and HH, HHMM or HH:MM. */
function parseOffset(at: i32, end: i32): i32 {
  const sign = byteAt(at);
  const size = end - at;
  if (size === 1) return lower(sign) === LOWER_Z ? TIMESTAMPTZ : TEXT;
  if (sign !== PLUS && sign !== MINUS) return TEXT;
  if (size !== 3 && size !== 5 && (size !== 6 || byteAt(at + 3) !== COLON)) return TEXT;
  const hours = twoDigits(at + 1);
  const minutes = size === 3 ? 0 : twoDigits(end - 2);
  if (hours > 15 || minutes > 59) return TEXT;
  micros += i64(hours * 60 + minutes) * (sign === PLUS ? -60_000_000 : 60_000_000);
  return TIMESTAMPTZ;
}

/** Their value, or 100 if they are not digits. */
function twoDigits(at: i32): i32 {
  const tens = byteAt(at);
  const units = byteAt(at + 1);
  return isDigit(tens) && isDigit(units) ? (tens - ZERO) * 10 + units - ZERO : 100;
}
