/** Intervals as text: `1 year 2 mons 3 days 04:05:06`, SQL's `1-2 3 4:05:06` and ISO 8601's `P1Y2M3DT4H5M6S`. */
import { outOfRange } from './calendar.ts';
import { formatTime } from './datetime-format.ts';
import { EddylineError, SqlState } from './errors.ts';
import { excerpt } from './excerpt.ts';
import { addIntervals, fractionalInterval, interval, negateInterval } from './interval.ts';
import { roundHalfEven } from './rounding.ts';
import { timeUnit, UNIT_LENGTHS, type TimeUnit } from './time-unit.ts';
import type { Interval } from './value.ts';

type Amount = readonly [count: number, unit: TimeUnit | undefined];

const MAX_LENGTH = 400;
const CLOCK = /^([+-]?)(\d+):(\d+)(?::(\d+(?:\.\d*)?)|(\.\d*))?$/;
const YEARS_AND_MONTHS = /^([+-]?)(\d+)-(\d+)$/;
const ISO_8601 =
  /^p(?=.)(?:([-\d.]+)y)?(?:([-\d.]+)m)?(?:([-\d.]+)w)?(?:([-\d.]+)d)?(?:t(?:([-\d.]+)h)?(?:([-\d.]+)m)?(?:([-\d.]+)s)?)?$/;
const ISO_8601_UNITS = ['year', 'month', 'week', 'day', 'hour', 'minute', 'second'] as const;

function isoAmounts(text: string): Amount[] | undefined {
  const match = ISO_8601.exec(text);
  return match === null ? undefined : ISO_8601_UNITS.map((unit, i) => [Number(match[i + 1] ?? 0), unit]);
}

/** The amounts in `4:05:06` or `1-2`, all under the one sign. */
function compoundAmounts(token: string): Amount[] | undefined {
  const clock = CLOCK.exec(token);
  const match = clock ?? YEARS_AND_MONTHS.exec(token);
  if (match === null) return undefined;
  const [, sign, first, second, third = '0', fraction] = match;
  if (Number(second) >= (clock === null ? 12 : 60) || Number(third) >= 61) throw outOfRange('interval field value');
  const signed = (digits: string, unit: TimeUnit): Amount => [Number(sign + digits), unit];
  if (clock === null) return [signed(first, 'year'), signed(second, 'month')];
  if (fraction !== undefined) return [signed(first, 'minute'), signed(second + fraction, 'second')];
  return [signed(first, 'hour'), signed(second, 'minute'), signed(third, 'second')];
}

function wordAmounts(text: string): Amount[] {
  const tokens = text.replace(/(?<=[+-])\s+/g, '').match(/[+-]?[\d.:]+(?:-\d+(?![\d.:a-z]))?|[a-z]+|[^\s,@]/g) ?? [];
  const amounts: Amount[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const compound = compoundAmounts(tokens[i]);
    if (compound !== undefined) amounts.push(...compound);
    else if (i + 1 === tokens.length) amounts.push([Number(tokens[i]), 'second']);
    else if (CLOCK.test(tokens[i + 1])) amounts.push([Number(tokens[i]), 'day']);
    else amounts.push([Number(tokens[i]), timeUnit(tokens[++i])]);
  }
  return amounts;
}

function intervalOf(count: number, unit: TimeUnit): Interval {
  const [part, length] = UNIT_LENGTHS[unit];
  if (part === 'micros') return fractionalInterval(0, 0, count * length);
  if (part === 'days') return fractionalInterval(0, count * length, 0);
  return fractionalInterval(unit === 'month' ? count : roundHalfEven(count * length), 0, 0);
}

export function parseInterval(text: string): Interval {
  const invalid = (): EddylineError =>
    new EddylineError(SqlState.invalidDatetime, `invalid input syntax for type interval: ${excerpt(text)}`, {
      hint: "Write it like '1 year 2 days 03:04:05'.",
    });
  if (text.length > MAX_LENGTH) throw invalid();
  const lower = text.trim().toLowerCase();
  const ago = lower.endsWith(' ago');
  const amounts = isoAmounts(lower) ?? wordAmounts(ago ? lower.slice(0, -4) : lower);
  if (amounts.length === 0 || new Set(amounts.map(([, unit]) => unit)).size < amounts.length) throw invalid();
  let sum = interval(0, 0, 0);
  for (const [count, unit] of amounts) {
    if (unit === undefined || Number.isNaN(count)) throw invalid();
    sum = addIntervals(sum, intervalOf(count, unit));
  }
  return ago ? negateInterval(sum) : sum;
}

export function formatInterval({ months, days, micros }: Interval): string {
  const parts: string[] = [];
  // A positive part shows its sign after a negative one.
  let plus = '';
  for (const [count, unit] of [
    [Math.trunc(months / 12), 'year'],
    [months % 12, 'mon'],
    [days, 'day'],
  ] as const) {
    if (count === 0) continue;
    parts.push(`${count > 0 ? plus : ''}${count} ${unit}${count === 1 ? '' : 's'}`);
    plus = count < 0 ? '+' : '';
  }
  if (micros !== 0 || parts.length === 0) parts.push((micros < 0 ? '-' : plus) + formatTime(Math.abs(micros)));
  return parts.join(' ');
}
