/** Numbers, dates and timestamps as ASCII. Each writer returns the end of what it wrote, as `formatValue` would. */
import { civilFromDays, dateOf, daysFromCivil, MICROS_PER_SECOND } from '../../data/calendar.ts';
import { MICROS_PER_DAY } from '../../data/value.ts';

/** Room for anything written here, apart from a decimal's padding. */
export const MAX_DIGIT_BYTES = 32;

const ZERO = 0x30;
const MINUS = 0x2d;
const POINT = 0x2e;
const COLON = 0x3a;
const LETTER_T = 0x54;

/** The two digits of each number below 100, as one big-endian word. */
const PAIRS = Uint16Array.from({ length: 100 }, (_, n) => ((ZERO + Math.floor(n / 10)) << 8) | (ZERO + (n % 10)));

const FIRST_DAY = daysFromCivil(1, 1, 1);
const END_DAY = daysFromCivil(10_000, 1, 1);

/** A direct-mapped cache of the calendar: each slot is a day and then its century, year, month and day, a byte each. */
const DATE_SLOTS = 1 << 13;
const dates = new Int32Array(2 * DATE_SLOTS);

/** Exactly `count` digits of a number below 2^31, padded with zeros. */
function writeDigits(n: number, count: number, out: DataView, at: number): number {
  let i = at + count;
  for (; i - at >= 2; i -= 2) {
    const rest = (n / 100) | 0;
    out.setUint16(i - 2, PAIRS[n - rest * 100]);
    n = rest;
  }
  if (i > at) out.setUint8(at, ZERO + n);
  return at + count;
}

function digitCount(n: number): number {
  if (n < 1e4) return n < 100 ? (n < 10 ? 1 : 2) : n < 1e3 ? 3 : 4;
  return n < 1e6 ? (n < 1e5 ? 5 : 6) : n < 1e7 ? 7 : n < 1e8 ? 8 : 9;
}

/** At least `least` digits of a safe integer that is not negative. */
function writeWhole(n: number, least: number, out: DataView, at: number): number {
  if (n < 1e9) return writeDigits(n | 0, Math.max(digitCount(n | 0), least), out, at);
  const low = n % 1e9;
  const high = ((n - low) / 1e9) | 0;
  return writeDigits(low | 0, 9, out, writeDigits(high, Math.max(digitCount(high), least - 9), out, at));
}

/** units / 10^scale, with no zeros at the end beyond the first `places` after the point. */
export function writeDecimal(units: number, scale: number, places: number, out: DataView, at: number): number {
  if (units < 0) out.setUint8(at++, MINUS);
  let end = writeWhole(Math.abs(units), scale + 1, out, at);
  const point = end - scale;
  while (end > point + places && out.getUint8(end - 1) === ZERO) end--;
  while (end < point + places) out.setUint8(end++, ZERO);
  if (end === point) return end;
  for (let i = end; i > point; i--) out.setUint8(i, out.getUint8(i - 1));
  out.setUint8(point, POINT);
  return end + 1;
}

/** Whether the two writers below can write all of these values. */
export function hasFourDigitYears(type: 'date' | 'timestamp', values: Float64Array): boolean {
  const unit = type === 'date' ? 1 : MICROS_PER_DAY;
  const [first, end] = [FIRST_DAY * unit, END_DAY * unit];
  for (let i = 0; i < values.length; i++) if (!(values[i] >= first && values[i] < end)) return false;
  return true;
}

export function writeDate(days: number, out: DataView, at: number): number {
  const slot = 2 * (days & (DATE_SLOTS - 1));
  if (dates[slot] !== days || dates[slot + 1] === 0) {
    const { year, month, day } = civilFromDays(days);
    dates[slot] = days;
    dates[slot + 1] = (Math.floor(year / 100) << 24) | ((year % 100) << 16) | (month << 8) | day;
  }
  const fields = dates[slot + 1];
  out.setUint16(at, PAIRS[fields >> 24]);
  out.setUint16(at + 2, PAIRS[(fields >> 16) & 0xff]);
  writeField(MINUS, (fields >> 8) & 0xff, out, at + 4);
  return writeField(MINUS, fields & 0xff, out, at + 7);
}

export function writeTimestamp(micros: number, out: DataView, at: number): number {
  const days = dateOf(micros);
  const time = micros - days * MICROS_PER_DAY;
  const seconds = (time / MICROS_PER_SECOND) | 0;
  at = writeField(LETTER_T, (seconds / 3600) | 0, out, writeDate(days, out, at));
  at = writeField(COLON, ((seconds / 60) | 0) % 60, out, at);
  at = writeField(COLON, seconds % 60, out, at);
  const fraction = (time - seconds * MICROS_PER_SECOND) | 0;
  if (fraction === 0) return at;
  out.setUint8(at, POINT);
  at = writeDigits(fraction, 6, out, at + 1);
  while (out.getUint8(at - 1) === ZERO) at--;
  return at;
}

/** A separator and two digits. */
function writeField(separator: number, n: number, out: DataView, at: number): number {
  out.setUint8(at, separator);
  out.setUint16(at + 1, PAIRS[n]);
  return at + 3;
}
