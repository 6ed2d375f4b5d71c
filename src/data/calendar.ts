/** The proleptic Gregorian calendar, in integer arithmetic. Years are astronomical: 0 is 1 BC. */
import { EddylineError, SqlState } from './errors.ts';
import { digitsAt, exact, MAX_SAFE, type Exact } from './exact.ts';
import { MICROS_PER_DAY } from './value.ts';

export const SECONDS_PER_DAY = 86_400;
export const MICROS_PER_SECOND = 1_000_000;
export const MICROS_PER_MINUTE = 60_000_000;
export const MICROS_PER_HOUR = 3_600_000_000;

export const MONTH_NAMES: readonly string[] =
  'January February March April May June July August September October November December'.split(' ');
export const DAY_NAMES: readonly string[] = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** The Julian day number of 1970-01-01. */
export const JULIAN_EPOCH = 2_440_588;
/** Dates and timestamps run from Julian day 0, in 4714 BC, to the end of 294276 AD. */
const LAST_DAY = 106_762_939;

const DAYS_PER_400_YEARS = 146_097;
/** From 0000-03-01 to 1970-01-01. Starting years in March puts the leap day last. */
const MARCH_EPOCH = 719_468;

export interface CivilDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export function outOfRange(what: string): EddylineError {
  return new EddylineError(SqlState.datetimeOutOfRange, `${what} out of range`);
}

/** The remainder with the sign of the divisor. */
export function modulo(a: number, b: number): number {
  return a - Math.floor(a / b) * b;
}

/** Months and days beyond their ranges carry over. */
export function daysFromCivil(year: number, month: number, day: number): number {
  const y = year + Math.floor((month - 3) / 12);
  const leapDays = Math.floor(y / 4) - Math.floor(y / 100) + Math.floor(y / 400);
  return y * 365 + leapDays + Math.floor((153 * modulo(month - 3, 12) + 2) / 5) + day - 1 - MARCH_EPOCH;
}

export function civilFromDays(days: number): CivilDate {
  const cycle = Math.floor((days + MARCH_EPOCH) / DAYS_PER_400_YEARS);
  const dayOfCycle = (days + MARCH_EPOCH - cycle * DAYS_PER_400_YEARS) | 0;
  const century = ((4 * dayOfCycle + 3) / DAYS_PER_400_YEARS) | 0;
  const dayOfCentury = dayOfCycle - century * 36_524;
  const yearOfCentury = ((4 * dayOfCentury + 3) / 1461) | 0;
  const dayOfYear = dayOfCentury - ((1461 * yearOfCentury) >> 2);
  const sinceMarch = ((5 * dayOfYear + 2) / 153) | 0;
  return {
    year: cycle * 400 + century * 100 + yearOfCentury + (sinceMarch < 10 ? 0 : 1),
    month: sinceMarch < 10 ? sinceMarch + 3 : sinceMarch - 9,
    day: dayOfYear - (((153 * sinceMarch + 2) / 5) | 0) + 1,
  };
}

export function daysInMonth(year: number, month: number): number {
  return daysFromCivil(year, month + 1, 1) - daysFromCivil(year, month, 1);
}

/** The date with these fields, or undefined if the calendar has none. */
export function validDate(year: number, month: number, day: number): number | undefined {
  if (!(month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month))) return undefined;
  return checkDate(daysFromCivil(year, month, day));
}

export function checkDate(days: number, type = 'date'): number {
  if (!(days >= -JULIAN_EPOCH && days <= LAST_DAY)) throw outOfRange(type);
  return days;
}

/** The year as people write it, with no sign and no year 0. */
export function yearOfEra(year: number): number {
  return year > 0 ? year : 1 - year;
}

/** From 0 for Sunday. */
export function dayOfWeek(days: number): number {
  return modulo(days + 4, 7);
}

/** From 1 for January 1. */
export function dayOfYear(days: number): number {
  return days - daysFromCivil(civilFromDays(days).year, 1, 0);
}

export function mondayOf(days: number): number {
  return days - modulo(days + 3, 7);
}

/** An ISO 8601 week belongs to the year that holds its Thursday. */
export function isoYear(days: number): number {
  return civilFromDays(mondayOf(days) + 3).year;
}

export function isoWeek(days: number): number {
  return Math.ceil(dayOfYear(mondayOf(days) + 3) / 7);
}

/** The timestamp `micros` after the midnight that starts `days`. The microseconds may be any safe integer. */
export function timestampAt(days: number, micros: number): Exact {
  // Whole days of microseconds are exact in a double well past 2^53, since they end in 13 zero bits.
  const sum = days * MICROS_PER_DAY + micros;
  if (Math.abs(sum) <= MAX_SAFE) return sum + 0;
  checkDate(days + Math.floor(micros / MICROS_PER_DAY), 'timestamp');
  return exact(BigInt(days) * BigInt(MICROS_PER_DAY) + BigInt(micros));
}

export function dateOf(timestamp: Exact): number {
  if (typeof timestamp === 'number') return Math.floor(timestamp / MICROS_PER_DAY);
  return Number((timestamp.digits - BigInt(timeOf(timestamp))) / BigInt(MICROS_PER_DAY));
}

export function timeOf(timestamp: Exact): number {
  const micros = typeof timestamp === 'number' ? timestamp : Number(digitsAt(timestamp, 0) % BigInt(MICROS_PER_DAY));
  return modulo(micros, MICROS_PER_DAY);
}

export function addMicros(timestamp: Exact, micros: number): Exact {
  const days = Math.trunc(micros / MICROS_PER_DAY);
  return timestampAt(dateOf(timestamp) + days, timeOf(timestamp) + (micros % MICROS_PER_DAY));
}

/** Microseconds since midnight, or undefined if no clock shows this. A leap second and 24:00 are allowed. */
export function validTime(hour: number, minute: number, micros: number): number | undefined {
  const time = hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + micros;
  const valid = Math.min(hour, minute, micros) >= 0 && minute < 60 && micros < 61 * MICROS_PER_SECOND;
  return valid && time <= MICROS_PER_DAY ? time : undefined;
}
