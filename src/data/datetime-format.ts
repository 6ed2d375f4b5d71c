/** Dates and times as text. Every output row passes through here, so it is all integer arithmetic. */
import { civilFromDays, dateOf, MICROS_PER_SECOND, timeOf, yearOfEra } from './calendar.ts';
import type { Exact } from './exact.ts';

/** 0001-01-01. */
const FIRST_DAY_AD = -719_162;

function twoDigits(n: number): string {
  return n < 10 ? `0${n}` : `${n}`;
}

function yearMonthDay(days: number): string {
  const { year, month, day } = civilFromDays(days);
  return `${year >= 1000 ? year : String(yearOfEra(year)).padStart(4, '0')}-${twoDigits(month)}-${twoDigits(day)}`;
}

function era(days: number): string {
  return days < FIRST_DAY_AD ? ' BC' : '';
}

export function formatDate(days: number): string {
  return yearMonthDay(days) + era(days);
}

/** The hours may pass 24, as an interval's do. */
export function formatTime(micros: number): string {
  const seconds = Math.floor(micros / MICROS_PER_SECOND);
  const minutes = Math.floor(seconds / 60);
  const clock = `${twoDigits(Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}:${twoDigits(seconds - minutes * 60)}`;
  let fraction = micros - seconds * MICROS_PER_SECOND;
  if (fraction === 0) return clock;
  let digits = 6;
  for (; fraction % 10 === 0; digits--) fraction /= 10;
  return `${clock}.${String(fraction).padStart(digits, '0')}`;
}

export function formatTimestamp(local: Exact, separator: ' ' | 'T', zone = ''): string {
  const days = dateOf(local);
  return yearMonthDay(days) + separator + formatTime(timeOf(local)) + zone + era(days);
}

/** `+05:30`. Seconds are shown only if there are any, and so are minutes when `short`. */
export function formatOffset(offset: number, short: boolean): string {
  const length =
    offset % (60 * MICROS_PER_SECOND) !== 0 ? 8 : short && offset % (3600 * MICROS_PER_SECOND) === 0 ? 2 : 5;
  return (offset < 0 ? '-' : '+') + formatTime(Math.abs(offset)).slice(0, length);
}
