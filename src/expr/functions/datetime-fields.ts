/** Taking dates, times and intervals apart: `extract`, `date_trunc` and `date_bin`. */
import {
  checkDate,
  civilFromDays,
  dateOf,
  dayOfWeek,
  dayOfYear,
  daysFromCivil,
  isoWeek,
  isoYear,
  JULIAN_EPOCH,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  modulo,
  mondayOf,
  outOfRange,
  SECONDS_PER_DAY,
  timeOf,
  timestampAt,
  yearOfEra,
} from '../../data/calendar.ts';
import { unsupported, type EddylineError } from '../../data/errors.ts';
import { add, exact, fromScaled, multiply, remainder, sign, subtract, toDouble, type Exact } from '../../data/exact.ts';
import { excerpt } from '../../data/excerpt.ts';
import { DAYS_PER_MONTH, interval } from '../../data/interval.ts';
import { timeUnit, UNIT_LENGTHS } from '../../data/time-unit.ts';
import { toInstant, toLocal, zoneNamed, type TimeZone } from '../../data/time-zone.ts';
import { MICROS_PER_DAY, type Interval, type ValueOf } from '../../data/value.ts';
import { scalar, type ScalarFunction } from '../definition.ts';
import { numberForm, type Inline } from '../operand.ts';
import { DOUBLE, invalidArgument, memoize, withOptional } from './support.ts';

type Fields<T, R = Exact> = Readonly<Record<string, ((value: T) => R) | undefined>>;

/** There is no year 0: 1 BC is -1. */
function signedYear(year: number): number {
  return year > 0 ? year : year - 1;
}

/** Centuries and millennia start at year 1 and count away from it. */
export function periodOf(year: number, length: number): number {
  return Math.ceil(yearOfEra(year) / length) * (year > 0 ? 1 : -1);
}

function seconds(micros: Exact): Exact {
  return typeof micros === 'number' ? fromScaled(micros, 6) : exact(micros.digits, 6);
}

function wholePart(a: number, b: number): number {
  return Math.trunc(a / b) + 0;
}

const CALENDAR_FIELDS: Fields<number, number> = {
  day: (days) => civilFromDays(days).day,
  week: isoWeek,
  month: (days) => civilFromDays(days).month,
  quarter: (days) => Math.ceil(civilFromDays(days).month / 3),
  year: (days) => signedYear(civilFromDays(days).year),
  decade: (days) => Math.floor(civilFromDays(days).year / 10),
  century: (days) => periodOf(civilFromDays(days).year, 100),
  millennium: (days) => periodOf(civilFromDays(days).year, 1000),
  dow: dayOfWeek,
  doy: dayOfYear,
  isodow: (days) => dayOfWeek(days) || 7,
  isoyear: (days) => signedYear(isoYear(days)),
};

const CLOCK_FIELDS: Fields<number> = {
  microsecond: (micros) => (micros % MICROS_PER_MINUTE) + 0,
  millisecond: (micros) => fromScaled(micros % MICROS_PER_MINUTE, 3),
  second: (micros) => seconds(micros % MICROS_PER_MINUTE),
  minute: (micros) => wholePart(micros % MICROS_PER_HOUR, MICROS_PER_MINUTE),
  hour: (micros) => wholePart(micros, MICROS_PER_HOUR),
};

const OFFSET_FIELDS: Fields<number> = {
  timezone: seconds,
  timezone_hour: CLOCK_FIELDS.hour,
  timezone_minute: CLOCK_FIELDS.minute,
};

/** The same fields, of something that holds the value that they read. */
function through<T, U>(fields: Fields<U>, part: (value: T) => U): Fields<T> {
  return Object.fromEntries(
    Object.entries(fields).map(([name, field]) => [name, field && ((value: T) => field(part(value)))]),
  );
}

function timestampFields(): Fields<Exact> {
  return {
    ...through(CALENDAR_FIELDS, dateOf),
    ...through(CLOCK_FIELDS, timeOf),
    epoch: seconds,
    julian: (local) =>
      add(dateOf(local) + JULIAN_EPOCH, exact((BigInt(timeOf(local)) * 10n ** 20n) / BigInt(MICROS_PER_DAY), 20)),
  };
}

/** For `epoch`, a year is 365.25 days and a month 30. */
function intervalSeconds({ months, days, micros }: Interval): Exact {
  const allDays = wholePart(months, 12) * 365.25 + (months % 12) * DAYS_PER_MONTH + days;
  return add(allDays * SECONDS_PER_DAY, seconds(micros));
}

type Temporal = 'date' | 'time' | 'timestamp' | 'timestamptz' | 'interval';

const FIELDS: { readonly [T in Temporal]: (zone: TimeZone) => Fields<ValueOf<T>> } = {
  date: () => ({ ...CALENDAR_FIELDS, epoch: (days) => days * SECONDS_PER_DAY, julian: (days) => days + JULIAN_EPOCH }),
  time: () => ({ ...CLOCK_FIELDS, epoch: seconds }),
  timestamp: timestampFields,
  timestamptz: (zone) => ({
    ...through(timestampFields(), (instant: Exact) => toLocal(instant, zone)),
    ...through(OFFSET_FIELDS, (instant: Exact) => zone.offsetAt(instant)),
    epoch: seconds,
  }),
  interval: () => ({
    ...through(CLOCK_FIELDS, ({ micros }: Interval) => micros),
    day: ({ days }) => days,
    week: ({ days }) => wholePart(days, 7),
    month: ({ months }) => (months % 12) + 0,
    quarter: ({ months }) => wholePart(months % 12, 3) + (months < 0 ? -1 : 1),
    year: ({ months }) => wholePart(months, 12),
    decade: ({ months }) => wholePart(months, 120),
    century: ({ months }) => wholePart(months, 1200),
    millennium: ({ months }) => wholePart(months, 12_000),
    epoch: intervalSeconds,
  }),
};

function fieldNamed<T, R>(fields: Fields<T, R>, name: string): ((value: T) => R) | undefined {
  const key = timeUnit(name) ?? name.toLowerCase();
  return Object.hasOwn(fields, key) ? fields[key] : undefined;
}

function noSuchUnit(name: string, type: Temporal): EddylineError {
  const known = fieldNamed(FIELDS.timestamptz(zoneNamed('UTC')), name) !== undefined;
  if (known) return unsupported(`unit ${excerpt(name)} for type ${type}`);
  return invalidArgument(
    `unit ${excerpt(name)} not recognized`,
    'Use a unit such as year, month, day, hour or second.',
  );
}

/** A constant calendar field needs neither a look-up nor a box. */
const inlineExtract: Inline = ([{ constant: name }, value], emit) => {
  const field = typeof name === 'string' ? fieldNamed(CALENDAR_FIELDS, name) : undefined;
  if (field === undefined || value.form !== 'number' || (value.type !== 'date' && value.type !== 'timestamp'))
    return undefined;
  return numberForm(
    emit.let(`${emit.pass(field)}(${value.type === 'date' ? value.code : `${emit.pass(dateOf)}(${value.code})`})`),
  );
};

function extractor(type: Temporal, timeZone: string): (name: string, value: ValueOf<Temporal>) => Exact {
  const fields = FIELDS[type](zoneNamed(timeZone)) as Fields<ValueOf<Temporal>>;
  const fieldOf = memoize((name) => {
    const field = fieldNamed(fields, name);
    if (field === undefined) throw noSuchUnit(name, type);
    return field;
  });
  return (name, value) => fieldOf(name)(value);
}

const unitOf = memoize((name) => {
  const unit = timeUnit(name);
  if (unit === undefined) throw noSuchUnit(name, 'timestamp');
  return UNIT_LENGTHS[unit];
});

function truncate(unit: string, local: Exact): Exact {
  const [part, length] = unitOf(unit);
  const days = dateOf(local);
  if (part === 'micros') return timestampAt(days, timeOf(local) - (timeOf(local) % length));
  if (part === 'days') return timestampAt(length === 1 ? days : mondayOf(days), 0);
  const { year, month } = civilFromDays(days);
  const firstYear = length >= 1200 ? 1 : 0;
  return timestampAt(daysFromCivil(year, month - modulo((year - firstYear) * 12 + month - 1, length), 1), 0);
}

/** Within a day the offset is kept, so the two runs of a repeated hour stay apart. */
function truncateInstant(unit: string, instant: Exact, zone: TimeZone): Exact {
  const local = truncate(unit, toLocal(instant, zone));
  return unitOf(unit)[0] === 'micros' ? subtract(local, zone.offsetAt(instant)) : toInstant(local, zone);
}

function truncateInterval(unit: string, { months, days, micros }: Interval): Interval {
  const [part, length] = unitOf(unit);
  if (part === 'months') return interval(months - (months % length), 0, 0);
  if (part === 'days' && length > 1) throw noSuchUnit(unit, 'interval');
  return interval(months, days, part === 'days' ? 0 : micros - (micros % length));
}

function bin(stride: Interval, value: Exact, origin: Exact): Exact {
  if (stride.months !== 0) throw unsupported('binning by months or years', undefined, 'Use date_trunc.');
  const width = add(multiply(stride.days, MICROS_PER_DAY), stride.micros);
  if (sign(width) <= 0) throw outOfRange('stride');
  const past = remainder(subtract(value, origin), width);
  const start = subtract(value, sign(past) < 0 ? add(past, width) : past);
  checkDate(dateOf(start), 'timestamp');
  return start;
}

export const datetimeFieldFunctions: readonly ScalarFunction[] = [
  ...(['timestamp', 'date', 'timestamptz', 'time', 'interval'] as const).map((type) =>
    scalar({
      name: 'extract',
      args: ['text', type],
      returns: 'numeric',
      specialize: ({ timeZone }) => extractor(type, timeZone),
      inline: inlineExtract,
      doc: 'One field: a unit from microsecond to millennium, or dow, isodow, doy, isoyear, epoch, julian, timezone, timezone_hour or timezone_minute.',
      example: "extract(quarter FROM date '2024-05-31')",
    }),
  ),
  ...(['timestamp', 'timestamptz', 'time', 'interval'] as const).map((type) =>
    scalar({
      name: 'date_part',
      args: ['text', type],
      returns: DOUBLE,
      specialize({ timeZone }) {
        const extract = extractor(type, timeZone);
        return (name, value) => toDouble(extract(name, value));
      },
      inline: inlineExtract,
      doc: 'The same as `extract`, in double precision.',
      example: "date_part('epoch', interval '1 hour')",
    }),
  ),
  scalar({
    name: 'date_trunc',
    args: ['text', 'timestamp'],
    returns: 'timestamp',
    call: truncate,
    doc: "The start of the unit that holds a time, in the session's zone or the one given; weeks start on Monday.",
    example: "date_trunc('month', timestamp '2024-05-31 20:00')",
  }),
  scalar({
    name: 'date_trunc',
    args: ['text', 'date'],
    returns: 'timestamptz',
    specialize:
      ({ timeZone }) =>
      (unit, date) =>
        toInstant(truncate(unit, timestampAt(date, 0)), zoneNamed(timeZone)),
  }),
  ...withOptional(
    1,
    scalar({
      name: 'date_trunc',
      args: ['text', 'timestamptz', 'text'],
      returns: 'timestamptz',
      specialize:
        ({ timeZone }) =>
        (unit, instant, zone = timeZone) =>
          truncateInstant(unit, instant, zoneNamed(zone)),
    }),
  ),
  scalar({ name: 'date_trunc', args: ['text', 'interval'], returns: 'interval', call: truncateInterval }),
  ...(['timestamp', 'timestamptz'] as const).map((type) =>
    scalar({
      name: 'date_bin',
      args: ['interval', type, type],
      returns: type,
      call: bin,
      doc: '`(stride, time, origin)`: the start of the bin that holds a time.',
      example: "date_bin('15 minutes', timestamp '2024-05-31 20:44', timestamp '2000-01-01')",
    }),
  ),
];
