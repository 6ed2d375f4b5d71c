/** Writing dates, times and intervals by a template such as `YYYY-MM-DD`. */
import {
  civilFromDays,
  dateOf,
  DAY_NAMES,
  dayOfWeek,
  dayOfYear,
  isoWeek,
  isoYear,
  JULIAN_EPOCH,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  MONTH_NAMES,
  timeOf,
  yearOfEra,
  type CivilDate,
} from '../../data/calendar.ts';
import { formatOffset } from '../../data/datetime-format.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Exact } from '../../data/exact.ts';
import { DAYS_PER_MONTH } from '../../data/interval.ts';
import { toLocal, type TimeZone } from '../../data/time-zone.ts';
import type { Interval } from '../../data/value.ts';
import { periodOf } from './datetime-fields.ts';
import { memoize } from './support.ts';
import { inCaseOf, ordinalSuffix, romanNumeral, tokenize, type TemplateToken } from './template-syntax.ts';

const KEYWORDS =
  'FM|FX|TM|TH|A[.]M[.]|P[.]M[.]|A[.]D[.]|B[.]C[.]|AM|PM|AD|BC|CC|DAY|Day|DY|Dy|DDD|DD|D|FF[1-6]|HH24|HH12|HH|IDDD|ID|IW|' +
  'IYYY|IYY|IY|I|J|MI|MM|MONTH|Month|MON|Mon|MS|OF|Q|RM|SSSSS|SSSS|SS|TZH|TZM|TZ|US|WW|W|Y,YYY|YYYY|YYY|YY|Y';

export interface DatetimeToken extends TemplateToken {
  /** It had the prefix FM or TM, and so is not padded. */
  readonly bare: boolean;
  /** The suffix TH or th, if it had one. */
  readonly ordinal?: string;
}

export const datetimeTokens = memoize((template): DatetimeToken[] => {
  const tokens = tokenize(template, KEYWORDS);
  return tokens.flatMap(({ keyword, text }, i): DatetimeToken[] => {
    if (keyword === 'TH') return tokens[i - 1]?.keyword === undefined ? [{ text, bare: false }] : [];
    if (keyword === 'FM' || keyword === 'TM' || keyword === 'FX') return [];
    const prefix = tokens[i - 1]?.keyword;
    const ordinal = tokens[i + 1]?.keyword === 'TH' ? tokens[i + 1].text : undefined;
    return [{ keyword, text, bare: prefix === 'FM' || prefix === 'TM', ordinal }];
  });
});

/** An interval has the fields of a timestamp, but no `date`. */
interface Moment extends CivilDate {
  readonly date?: number;
  readonly micros: number;
  readonly offset: number;
  readonly zoneName: () => string;
}

function dateIn({ date }: Moment): number {
  if (date !== undefined) return date;
  throw new EddylineError(
    SqlState.invalidDatetime,
    'an interval has no place in the calendar, so this template cannot show it',
  );
}

function shownYear(moment: Moment): number {
  return moment.date === undefined ? moment.year : yearOfEra(moment.year);
}

function hours({ micros }: Moment): number {
  return Math.trunc(micros / MICROS_PER_HOUR);
}

function fraction(digits: number): NumberPattern {
  return [digits, ({ micros }) => Math.trunc((micros % MICROS_PER_SECOND) / 10 ** (6 - digits))];
}

type NumberPattern = readonly [width: number, read: (moment: Moment) => number];

function numberPattern(keyword: string): NumberPattern | undefined {
  const { length } = keyword;
  const lastDigits = (year: number): number => (length === 4 ? year : year % 10 ** length);
  if (/^Y+$/.test(keyword)) return [length, (moment) => lastDigits(shownYear(moment))];
  if (/^IY*$/.test(keyword)) return [length, (moment) => lastDigits(yearOfEra(isoYear(dateIn(moment))))];
  if (keyword.startsWith('FF')) return fraction(Number(keyword[2]));
  return NUMBERS[keyword];
}

const TWELVE_HOURS: NumberPattern = [2, (moment) => hours(moment) % 12 || 12];
const SECONDS_OF_DAY: NumberPattern = [1, ({ micros }) => Math.trunc(micros / MICROS_PER_SECOND)];

const NUMBERS: Readonly<Record<string, NumberPattern | undefined>> = {
  HH24: [2, hours],
  HH12: TWELVE_HOURS,
  HH: TWELVE_HOURS,
  MI: [2, ({ micros }) => Math.trunc(micros / MICROS_PER_MINUTE) % 60],
  SS: [2, ({ micros }) => Math.trunc(micros / MICROS_PER_SECOND) % 60],
  SSSS: SECONDS_OF_DAY,
  SSSSS: SECONDS_OF_DAY,
  MS: fraction(3),
  US: fraction(6),
  CC: [2, ({ year }) => periodOf(year, 100)],
  Q: [1, ({ month }) => Math.ceil(month / 3)],
  MM: [2, ({ month }) => month],
  WW: [2, (moment) => Math.ceil(dayOfYear(dateIn(moment)) / 7)],
  IW: [2, (moment) => isoWeek(dateIn(moment))],
  W: [1, ({ day }) => Math.ceil(day / 7)],
  DDD: [
    3,
    ({ date, year, month, day }) => (date === undefined ? (year * 12 + month) * DAYS_PER_MONTH + day : dayOfYear(date)),
  ],
  IDDD: [3, (moment) => (isoWeek(dateIn(moment)) - 1) * 7 + (dayOfWeek(dateIn(moment)) || 7)],
  DD: [2, ({ day }) => day],
  D: [1, (moment) => dayOfWeek(dateIn(moment)) + 1],
  ID: [1, (moment) => dayOfWeek(dateIn(moment)) || 7],
  J: [1, (moment) => dateIn(moment) + JULIAN_EPOCH],
};

function word(keyword: string, moment: Moment): string {
  switch (keyword) {
    case 'MONTH':
    case 'MON':
      return MONTH_NAMES[civilFromDays(dateIn(moment)).month - 1].slice(0, keyword === 'MON' ? 3 : undefined);
    case 'DAY':
    case 'DY':
      return DAY_NAMES[dayOfWeek(dateIn(moment))].slice(0, keyword === 'DY' ? 3 : undefined);
    case 'RM':
      return romanNumeral(civilFromDays(dateIn(moment)).month);
    case 'Y,YYY':
      return String(shownYear(moment))
        .padStart(4, '0')
        .replace(/\d{3}$/, ',$&');
    case 'TZ':
      return moment.zoneName();
    case 'OF':
      return formatOffset(moment.offset, true).slice(0, 6);
    case 'TZH':
      return formatOffset(moment.offset, false).slice(0, 3);
    case 'TZM':
      return formatOffset(moment.offset, false).slice(4, 6);
    default: {
      const letters = keyword.includes('M') ? (hours(moment) % 24 < 12 ? 'AM' : 'PM') : moment.year > 0 ? 'AD' : 'BC';
      return keyword.includes('.') ? letters.replace(/./g, '$&.') : letters;
    }
  }
}

const WORD_WIDTHS: Readonly<Record<string, number | undefined>> = { MONTH: 9, DAY: 9, RM: 4 };

function writerOf({ keyword, text, bare, ordinal }: DatetimeToken): (moment: Moment) => string {
  if (keyword === undefined) return () => text;
  const pattern = numberPattern(keyword);
  if (pattern === undefined)
    return (moment) => inCaseOf(text, word(keyword, moment)).padEnd(bare ? 0 : (WORD_WIDTHS[keyword] ?? 0));
  const [width, read] = pattern;
  // The leading zeros of a fraction are not padding.
  const padded = !bare || /^(?:FF|MS|US)/.test(keyword);
  return (moment) => {
    const n = read(moment);
    const digits = String(Math.abs(n)).padStart(padded ? width : 0, '0');
    return (n < 0 ? '-' : '') + digits + (ordinal === undefined ? '' : inCaseOf(ordinal, ordinalSuffix(digits)));
  };
}

const writersOf = memoize((template) => datetimeTokens(template).map(writerOf));

function write(moment: Moment, template: string): string | null {
  return template === '' ? null : writersOf(template).reduce((text, writer) => text + writer(moment), '');
}

/** With a zone, the value is an instant to be shown there. */
export function writeTimestamp(value: Exact, template: string, zone?: TimeZone): string | null {
  const local = zone === undefined ? value : toLocal(value, zone);
  const date = dateOf(local);
  const { year, month, day } = civilFromDays(date);
  const offset = zone?.offsetAt(value) ?? 0;
  const zoneName = (): string => (zone === undefined ? '' : (zone.abbreviationAt(value) ?? formatOffset(offset, true)));
  return write({ year, month, day, date, micros: timeOf(local), offset, zoneName }, template);
}

export function writeInterval({ months, days, micros }: Interval, template: string): string | null {
  return write(
    { year: Math.trunc(months / 12), month: months % 12, day: days, micros, offset: 0, zoneName: () => '' },
    template,
  );
}
