/** Making dates and times from their parts, and moving them between zones. */
import {
  addMicros,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  outOfRange,
  SECONDS_PER_DAY,
  timestampAt,
  validDate,
  validTime,
} from '../../data/calendar.ts';
import { toDouble, type Exact } from '../../data/exact.ts';
import { interval } from '../../data/interval.ts';
import { roundHalfEven } from '../../data/rounding.ts';
import { fixedZone, parseOffset, toInstant, toLocal, zoneNamed, type TimeZone } from '../../data/time-zone.ts';
import type { Interval } from '../../data/value.ts';
import { scalar, type ScalarFunction } from '../definition.ts';
import { DOUBLE, invalidArgument, withOptional } from './support.ts';

function makeDate(year: Exact, month: Exact, day: Exact): number {
  const date =
    year === 0 ? undefined : validDate(toDouble(year) + (toDouble(year) < 0 ? 1 : 0), toDouble(month), toDouble(day));
  if (date === undefined) throw outOfRange(`date ${[year, month, day].map(toDouble).join('-')} is`);
  return date;
}

function makeTime(hour: Exact, minute: Exact, second: number): number {
  const time = validTime(toDouble(hour), toDouble(minute), roundHalfEven(second * MICROS_PER_SECOND));
  if (time === undefined) throw outOfRange(`time ${[hour, minute, second].map(toDouble).join(':')} is`);
  return time;
}

function makeTimestamp(year: Exact, month: Exact, day: Exact, hour: Exact, minute: Exact, second: number): Exact {
  return timestampAt(makeDate(year, month, day), makeTime(hour, minute, second));
}

function makeInterval(...parts: Exact[]): Interval {
  const [years = 0, months = 0, weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = parts.map(toDouble);
  const micros = hours * MICROS_PER_HOUR + minutes * MICROS_PER_MINUTE + roundHalfEven(seconds * MICROS_PER_SECOND);
  return interval(years * 12 + months, weeks * 7 + days, micros);
}

function fromEpoch(seconds: number): Exact {
  const micros = roundHalfEven((seconds % SECONDS_PER_DAY) * MICROS_PER_SECOND);
  return timestampAt(Math.trunc(seconds / SECONDS_PER_DAY), micros);
}

/** Here a bare offset counts eastward, as it does in a timestamp. */
function zoneOrOffset(name: string): TimeZone {
  const offset = parseOffset(name);
  return offset === undefined ? zoneNamed(name) : fixedZone(offset);
}

function offsetOf({ months, days, micros }: Interval): number {
  if (months !== 0 || days !== 0) throw invalidArgument('an interval used as a time zone must not have months or days');
  return micros;
}

export const datetimeMakeFunctions: readonly ScalarFunction[] = [
  scalar({
    name: 'make_date',
    args: ['bigint', 'bigint', 'bigint'],
    returns: 'date',
    call: makeDate,
    doc: 'A date from a year, month and day; a negative year is BC.',
    example: 'make_date(2024, 5, 31)',
  }),
  scalar({
    name: 'make_time',
    args: ['bigint', 'bigint', DOUBLE],
    returns: 'time',
    call: makeTime,
    doc: 'A time from an hour, minute and second.',
    example: 'make_time(20, 15, 1.5)',
  }),
  scalar({
    name: 'make_timestamp',
    args: ['bigint', 'bigint', 'bigint', 'bigint', 'bigint', DOUBLE],
    returns: 'timestamp',
    call: makeTimestamp,
    doc: 'A timestamp from a year, month, day, hour, minute and second.',
    example: 'make_timestamp(2024, 5, 31, 20, 15, 0)',
  }),
  ...withOptional(
    1,
    scalar({
      name: 'make_timestamptz',
      args: ['bigint', 'bigint', 'bigint', 'bigint', 'bigint', DOUBLE, 'text'],
      returns: 'timestamptz',
      specialize:
        ({ timeZone }) =>
        (year, month, day, hour, minute, second, zone?: string) =>
          toInstant(
            makeTimestamp(year, month, day, hour, minute, second),
            zone === undefined ? zoneNamed(timeZone) : zoneOrOffset(zone),
          ),
      doc: "The same, read in the session's zone or the one given.",
      example: "make_timestamptz(2024, 5, 31, 20, 15, 0, 'Asia/Tokyo')",
    }),
  ),
  ...withOptional(
    7,
    scalar({
      name: 'make_interval',
      args: ['bigint', 'bigint', 'bigint', 'bigint', 'bigint', 'bigint', DOUBLE],
      returns: 'interval',
      call: makeInterval,
      doc: '`(years, months, weeks, days, hours, mins, secs)`: an interval from its parts.',
      example: 'make_interval(0, 1, 2)',
    }),
  ),
  scalar({
    name: 'to_timestamp',
    args: [DOUBLE],
    returns: 'timestamptz',
    call: fromEpoch,
    doc: 'The instant some seconds after the start of 1970 in UTC.',
    example: 'to_timestamp(1717185600)',
  }),
  scalar({
    name: 'timezone',
    args: ['text', 'timestamptz'],
    returns: 'timestamp',
    call: (zone, instant) => toLocal(instant, zoneNamed(zone)),
    doc: "AT TIME ZONE: what a zone's clocks show at an instant, or the instant at which they show a timestamp.",
    example: "timestamptz '2024-05-31 20:00Z' AT TIME ZONE 'America/New_York'",
  }),
  scalar({
    name: 'timezone',
    args: ['text', 'timestamp'],
    returns: 'timestamptz',
    call: (zone, local) => toInstant(local, zoneNamed(zone)),
  }),
  scalar({
    name: 'timezone',
    args: ['text', 'date'],
    returns: 'timestamp',
    specialize:
      ({ timeZone }) =>
      (zone, date) =>
        toLocal(toInstant(timestampAt(date, 0), zoneNamed(timeZone)), zoneNamed(zone)),
  }),
  scalar({
    name: 'timezone',
    args: ['interval', 'timestamptz'],
    returns: 'timestamp',
    call: (zone, instant) => addMicros(instant, offsetOf(zone)),
  }),
  scalar({
    name: 'timezone',
    args: ['interval', 'timestamp'],
    returns: 'timestamptz',
    call: (zone, local) => addMicros(local, -offsetOf(zone)),
  }),
];
