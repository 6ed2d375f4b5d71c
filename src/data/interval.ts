/** Interval arithmetic. Months, days and microseconds stay apart, since months and days vary in length. */
import {
  addMicros,
  civilFromDays,
  dateOf,
  daysFromCivil,
  daysInMonth,
  outOfRange,
  timeOf,
  timestampAt,
} from './calendar.ts';
import { MAX_SAFE, type Exact } from './exact.ts';
import { roundHalfEven } from './rounding.ts';
import { toInstant, toLocal, type TimeZone } from './time-zone.ts';
import { MICROS_PER_DAY, type Interval } from './value.ts';

export const DAYS_PER_MONTH = 30;
const MAX_INT32 = 2 ** 31 - 1;

/** The parts must be whole. The microseconds are held in a double, which bounds them at 285 years. */
export function interval(months: number, days: number, micros: number): Interval {
  if (!(Math.abs(months) <= MAX_INT32 && Math.abs(days) <= MAX_INT32 && Math.abs(micros) <= MAX_SAFE))
    throw outOfRange('interval');
  return { months: months + 0, days: days + 0, micros: micros + 0 };
}

export function addIntervals(a: Interval, b: Interval): Interval {
  return interval(a.months + b.months, a.days + b.days, a.micros + b.micros);
}

export function negateInterval({ months, days, micros }: Interval): Interval {
  return interval(-months, -days, -micros);
}

/** A part of a month becomes days, and a part of a day microseconds. */
export function fractionalInterval(months: number, days: number, micros: number): Interval {
  const spareDays = roundHalfEven((months % 1) * DAYS_PER_MONTH * 1e6) / 1e6;
  const spareMicros = roundHalfEven(((days % 1) + (spareDays % 1)) * MICROS_PER_DAY);
  return interval(
    Math.trunc(months),
    Math.trunc(days) + Math.trunc(spareDays) + Math.trunc(spareMicros / MICROS_PER_DAY),
    roundHalfEven(micros + (spareMicros % MICROS_PER_DAY)),
  );
}

export function multiplyInterval({ months, days, micros }: Interval, factor: number): Interval {
  return fractionalInterval(months * factor, days * factor, micros * factor);
}

export function divideInterval({ months, days, micros }: Interval, divisor: number): Interval {
  return fractionalInterval(months / divisor, days / divisor, micros / divisor);
}

/** The same day of a later month, or that month's last day. */
function addMonths(local: Exact, months: number): Exact {
  const { year, month, day } = civilFromDays(dateOf(local));
  const date = daysFromCivil(year, month + months, Math.min(day, daysInMonth(year, month + months)));
  return timestampAt(date, timeOf(local));
}

function addDays(local: Exact, days: number): Exact {
  return timestampAt(dateOf(local) + days, timeOf(local));
}

export function addToTimestamp(local: Exact, { months, days, micros }: Interval): Exact {
  return addMicros(addDays(months === 0 ? local : addMonths(local, months), days), micros);
}

/** Months and days move the zone's clocks, so a day may last 23 or 25 hours. */
export function addToInstant(instant: Exact, { months, days, micros }: Interval, zone: TimeZone): Exact {
  if (months !== 0) instant = toInstant(addMonths(toLocal(instant, zone), months), zone);
  if (days !== 0) instant = toInstant(addDays(toLocal(instant, zone), days), zone);
  return addMicros(instant, micros);
}

/** Turns each 24 hours into a day, and gives the days and the time one sign. */
export function justifyHours({ months, days, micros }: Interval): Interval {
  return interval(months, ...carry(days, micros, MICROS_PER_DAY));
}

/** Moves whole units from `small` to `large`, leaving the two with one sign. */
export function carry(large: number, small: number, unit: number): [large: number, small: number] {
  large += Math.trunc(small / unit);
  small %= unit;
  return large * small < 0 ? [large + Math.sign(small), small - Math.sign(small) * unit] : [large, small];
}

/** a - b, in days and microseconds. */
export function timeBetween(a: Exact, b: Exact): Interval {
  return justifyHours({ months: 0, days: dateOf(a) - dateOf(b), micros: timeOf(a) - timeOf(b) });
}
