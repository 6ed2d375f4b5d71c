/** The operators on dates, times and intervals. */
import { checkDate, civilFromDays, dateOf, daysInMonth, modulo, timeOf, timestampAt } from '../../data/calendar.ts';
import { compareExact, divisionByZero, toDouble, type Exact } from '../../data/exact.ts';
import {
  addIntervals,
  addToInstant,
  addToTimestamp,
  carry,
  DAYS_PER_MONTH,
  divideInterval,
  interval,
  justifyHours,
  multiplyInterval,
  negateInterval,
  timeBetween,
} from '../../data/interval.ts';
import { toLocal, zoneNamed } from '../../data/time-zone.ts';
import { comparatorOf, MICROS_PER_DAY, type Comparator, type Interval, type Value } from '../../data/value.ts';
import { nullAware, scalar, type CallSite, type ScalarFunction } from '../definition.ts';
import { allNumbers, anyNull, numberForm, type Inline } from '../operand.ts';
import { DOUBLE } from './support.ts';

/** A definition, and the same with its operands the other way round. */
function commutative(definition: ScalarFunction): ScalarFunction[] {
  const { name, args, returns, total, inline } = definition;
  const specialize = (site: CallSite): ((a: Value, b: Value) => Value) => {
    const call = 'call' in definition ? definition.call : definition.specialize(site);
    return (a, b) => call(b, a);
  };
  return [
    definition,
    {
      name,
      args: args.toReversed(),
      returns,
      total,
      specialize,
      inline: inline && (([a, b], emit) => inline([b, a], emit)),
    },
  ];
}

function inlineAddDays(sign: '+' | '-'): Inline {
  return (args, emit) =>
    allNumbers(args)
      ? numberForm(emit.let(`${anyNull(args)} ? 0 : ${emit.pass(checkDate)}(${args[0].code} ${sign} ${args[1].code})`))
      : undefined;
}

/** How an interval is added to a time, timestamp or timestamptz, whichever the call returns. */
export function adderOf({
  returns,
  timeZone,
}: Pick<CallSite, 'returns' | 'timeZone'>): (start: Exact, span: Interval) => Exact {
  if (returns === 'timestamp') return addToTimestamp;
  if (returns === 'time')
    return (time, { micros }) => modulo(toDouble(time) + (micros % MICROS_PER_DAY), MICROS_PER_DAY);
  const zone = zoneNamed(timeZone);
  return (instant, span) => addToInstant(instant, span, zone);
}

type Period = [start: Value, end: Value];

/** Periods are half open. With one end NULL, the answer is still true if the other lies inside the other period. */
function overlap(compare: Comparator, ...periods: [Period, Period]): boolean | null {
  const [first, second] = periods.map(([a, b]) => (a === null || (b !== null && compare(a, b) > 0) ? [b, a] : [a, b]));
  if (first[0] === null || second[0] === null) return null;
  const order = compare(first[0], second[0]);
  const [[, earlierEnd], [laterStart]] = order < 0 ? [first, second] : [second, first];
  if (order !== 0 && earlierEnd !== null && compare(laterStart, earlierEnd) < 0) return true;
  return first[1] === null || second[1] === null ? null : order === 0;
}

function intervalOperators(type: 'timestamp' | 'timestamptz' | 'time'): ScalarFunction[] {
  const shifting = { args: [type, 'interval'], returns: type } as const;
  return [
    ...commutative(scalar({ ...shifting, name: '+', specialize: adderOf })),
    scalar({
      ...shifting,
      name: '-',
      specialize(site) {
        const add = adderOf(site);
        return (start, span) => add(start, negateInterval(span));
      },
    }),
    scalar({
      name: '-',
      args: [type, type],
      returns: 'interval',
      total: true,
      call: type === 'time' ? (a, b) => interval(0, 0, toDouble(a) - toDouble(b)) : timeBetween,
    }),
    nullAware({
      name: 'overlaps',
      args: [type, 'interval', type, 'interval'],
      returns: 'boolean',
      specialize({ timeZone }) {
        const add = adderOf({ returns: type, timeZone });
        const period = (start: Exact | null, span: Interval | null): Period => [
          start,
          start === null || span === null ? null : add(start, span),
        ];
        return (a, aSpan, b, bSpan) => overlap(comparatorOf(type), period(a, aSpan), period(b, bSpan));
      },
    }),
  ];
}

/** Subtracts field by field, borrowing days from the earlier date's month. */
function age(later: Exact, earlier: Exact): Interval {
  if (compareExact(later, earlier) < 0) return negateInterval(age(earlier, later));
  const [to, from] = [civilFromDays(dateOf(later)), civilFromDays(dateOf(earlier))];
  const micros = timeOf(later) - timeOf(earlier);
  const days = to.day - from.day - (micros < 0 ? 1 : 0);
  const months = (to.year - from.year) * 12 + to.month - from.month - (days < 0 ? 1 : 0);
  return interval(months, days < 0 ? days + daysInMonth(from.year, from.month) : days, modulo(micros, MICROS_PER_DAY));
}

function justifyDays({ months, days, micros }: Interval): Interval {
  return interval(...carry(months, days, DAYS_PER_MONTH), micros);
}

function justifyInterval({ months, days, micros }: Interval): Interval {
  const [allDays, time] = carry(months * DAYS_PER_MONTH + days, micros, MICROS_PER_DAY);
  return justifyDays({ months: 0, days: allDays, micros: time });
}

const byDays = { args: ['date', 'bigint'], returns: 'date' } as const;
const twoIntervals = { args: ['interval', 'interval'], returns: 'interval' } as const;
const scaling = { args: ['interval', DOUBLE], returns: 'interval' } as const;
const oneInterval = { args: ['interval'], returns: 'interval' } as const;

export const datetimeOperators: readonly ScalarFunction[] = [
  ...commutative(
    scalar({
      ...byDays,
      name: '+',
      call: (date, n) => checkDate(date + toDouble(n)),
      inline: inlineAddDays('+'),
      doc: 'Adds days or a time to a date, or an interval to a date, time, timestamp or interval.',
      example: "date '2024-01-31' + interval '1 month'",
    }),
  ),
  scalar({
    ...byDays,
    name: '-',
    call: (date, n) => checkDate(date - toDouble(n)),
    inline: inlineAddDays('-'),
    doc: 'Subtracts days or an interval, or gives the days between dates or the interval between times.',
    example: "date '2024-03-01' - date '2024-02-01'",
  }),
  scalar({
    name: '-',
    args: ['date', 'date'],
    returns: 'bigint',
    total: true,
    call: (a, b) => a - b,
    inline: (args, emit) => (allNumbers(args) ? numberForm(emit.let(`${args[0].code} - ${args[1].code}`)) : undefined),
  }),
  ...commutative(scalar({ name: '+', args: ['date', 'time'], returns: 'timestamp', call: timestampAt })),
  scalar({ ...twoIntervals, name: '+', call: addIntervals }),
  scalar({ ...twoIntervals, name: '-', call: (a, b) => addIntervals(a, negateInterval(b)) }),
  scalar({ ...oneInterval, name: '-', total: true, call: negateInterval }),
  ...intervalOperators('timestamp'),
  ...intervalOperators('timestamptz'),
  ...intervalOperators('time'),
  ...commutative(
    scalar({
      ...scaling,
      name: '*',
      call: multiplyInterval,
      doc: 'Multiplies an interval; part of a month becomes days, at 30 to the month.',
      example: "interval '1 month' * 1.5",
    }),
  ),
  scalar({
    ...scaling,
    name: '/',
    call(span, divisor) {
      if (divisor === 0) throw divisionByZero();
      return divideInterval(span, divisor);
    },
    doc: 'Divides an interval.',
    example: "interval '1 day' / 4",
  }),
  nullAware({
    name: 'overlaps',
    args: ['T', 'T', 'T', 'T'],
    returns: 'boolean',
    total: true,
    specialize:
      ({ types }) =>
      (a, aEnd, b, bEnd) =>
        overlap(comparatorOf(types[0]), [a, aEnd], [b, bEnd]),
    doc: 'Whether two periods, each a start with an end or a length, share any time.',
    example: "(time '09:00', time '10:00') OVERLAPS (time '10:00', time '11:00')",
  }),
  scalar({
    name: 'age',
    args: ['timestamp', 'timestamp'],
    returns: 'interval',
    total: true,
    call: age,
    doc: 'The first time less the second, in years, months and days.',
    example: "age(date '2024-05-31', date '1990-01-15')",
  }),
  scalar({
    name: 'age',
    args: ['timestamptz', 'timestamptz'],
    returns: 'interval',
    specialize:
      ({ timeZone }) =>
      (a, b) =>
        age(toLocal(a, zoneNamed(timeZone)), toLocal(b, zoneNamed(timeZone))),
  }),
  scalar({
    ...oneInterval,
    name: 'justify_hours',
    call: justifyHours,
    doc: 'Turns each 24 hours into a day.',
    example: "justify_hours(interval '50 hours')",
  }),
  scalar({
    ...oneInterval,
    name: 'justify_days',
    call: justifyDays,
    doc: 'Turns each 30 days into a month.',
    example: "justify_days(interval '65 days')",
  }),
  scalar({
    ...oneInterval,
    name: 'justify_interval',
    call: justifyInterval,
    doc: 'Turns hours into days and days into months, and gives all the parts one sign.',
    example: "justify_interval(interval '1 month -1 hour')",
  }),
];
