/** Reading dates and times by a template. As in PostgreSQL, separators match loosely and missing fields default. */
import {
  checkDate,
  DAY_NAMES,
  daysFromCivil,
  JULIAN_EPOCH,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  mondayOf,
  MONTH_NAMES,
  SECONDS_PER_DAY,
  timestampAt,
  validDate,
} from '../../data/calendar.ts';
import { nearestYear } from '../../data/datetime-parse.ts';
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import type { Exact } from '../../data/exact.ts';
import { excerpt } from '../../data/excerpt.ts';
import { findZone, fixedZone, parseOffset, toInstant, type TimeZone } from '../../data/time-zone.ts';
import { datetimeTokens, type DatetimeToken } from './datetime-template.ts';
import { romanNumeral } from './template-syntax.ts';

type Field =
  | 'year'
  | 'month'
  | 'day'
  | 'dayOfYear'
  | 'week'
  | 'isoWeek'
  | 'isoDay'
  | 'julian'
  | 'beforeChrist'
  | 'hour'
  | 'hour12'
  | 'afternoon'
  | 'minute'
  | 'second'
  | 'secondOfDay'
  | 'fraction'
  | 'offsetMinutes'
  | 'ignored';

/** The field that each numeric pattern sets, and how many digits it takes when another follows directly. */
// oxfmt-ignore
const NUMBERS: Readonly<Record<string, readonly [Field, number] | undefined>> = {
  YYYY: ['year', 4], YYY: ['year', 3], YY: ['year', 2], IYYY: ['year', 4], IYY: ['year', 3], IY: ['year', 2],
  Q: ['ignored', 1], MM: ['month', 2], WW: ['week', 2], IW: ['isoWeek', 2],
  DDD: ['dayOfYear', 3], DD: ['day', 2], D: ['ignored', 1], ID: ['isoDay', 1], J: ['julian', 7],
  HH24: ['hour', 2], HH12: ['hour12', 2], HH: ['hour12', 2], MI: ['minute', 2], SS: ['second', 2],
  SSSS: ['secondOfDay', 5], SSSSS: ['secondOfDay', 5], MS: ['fraction', 3], US: ['fraction', 6],
  FF1: ['fraction', 1], FF2: ['fraction', 2], FF3: ['fraction', 3], FF4: ['fraction', 4], FF5: ['fraction', 5], FF6: ['fraction', 6],
  TZM: ['offsetMinutes', 2],
};

/** The field that a pattern of words sets, and the words for 1, 2 and so on. */
function wordsOf(keyword: string): readonly [Field, readonly string[]] | undefined {
  const dotted = (words: string[]): string[] =>
    keyword.includes('.') ? words.map((word) => word.replace(/./g, '$&.')) : words;
  switch (keyword.replaceAll('.', '')) {
    case 'MONTH':
      return ['month', MONTH_NAMES];
    case 'MON':
      return ['month', MONTH_NAMES.map((name) => name.slice(0, 3))];
    case 'RM':
      return ['month', MONTH_NAMES.map((_, i) => romanNumeral(i + 1))];
    case 'DAY':
      return ['ignored', DAY_NAMES];
    case 'DY':
      return ['ignored', DAY_NAMES.map((name) => name.slice(0, 3))];
    case 'AM':
    case 'PM':
      return ['afternoon', dotted(['AM', 'PM'])];
    case 'AD':
    case 'BC':
      return ['beforeChrist', dotted(['AD', 'BC'])];
    default:
      return undefined;
  }
}

class TemplateScanner {
  readonly #text: string;
  #rest: string;
  readonly #fields: Partial<Record<Field, number>> = {};
  #zone: TimeZone | undefined;
  #offsetSign = 1;

  constructor(text: string, template: string) {
    this.#text = this.#rest = text;
    const tokens = datetimeTokens(template);
    for (const [i, token] of tokens.entries()) {
      if (token.keyword !== undefined) this.#rest = this.#rest.trimStart();
      if (this.#rest === '') break;
      if (token.keyword === undefined) this.#skip(token.text, tokens[i + 1]);
      else this.#read(token.keyword, token, tokens[i + 1]);
    }
  }

  date(): number {
    const { month = 1, day = 1, dayOfYear, week, isoWeek, isoDay = 1, julian, beforeChrist } = this.#fields;
    const written = this.#fields.year ?? 0;
    const year = beforeChrist === 2 ? 1 - written : written < 0 ? written + 1 : written;
    if (julian !== undefined) return checkDate(julian - JULIAN_EPOCH);
    if (isoWeek !== undefined) return checkDate(mondayOf(daysFromCivil(year, 1, 4)) + (isoWeek - 1) * 7 + isoDay - 1);
    const ordinal = week === undefined ? dayOfYear : week * 7 - 6;
    const date =
      ordinal === undefined ? validDate(year, month || 1, day || 1) : checkDate(daysFromCivil(year, 1, ordinal));
    if (date === undefined || date >= daysFromCivil(year + 1, 1, 1)) throw this.#outOfRange();
    return date;
  }

  instant(sessionZone: TimeZone): Exact {
    const {
      hour12,
      afternoon,
      minute = 0,
      second = 0,
      secondOfDay = 0,
      fraction = 0,
      offsetMinutes = 0,
    } = this.#fields;
    let hour = hour12 ?? this.#fields.hour ?? 0;
    if (hour12 !== undefined || afternoon !== undefined) {
      if (hour < 1 || hour > 12)
        throw new EddylineError(SqlState.invalidDatetime, `hour ${hour} is invalid for the 12-hour clock`, {
          hint: 'Use HH24.',
        });
      hour = (hour % 12) + (afternoon === 2 ? 12 : 0);
    }
    if (
      Math.min(hour, minute, second) < 0 ||
      hour > 23 ||
      Math.max(minute, second) > 59 ||
      secondOfDay >= SECONDS_PER_DAY ||
      fraction >= MICROS_PER_SECOND
    )
      throw this.#outOfRange();
    const time =
      hour * MICROS_PER_HOUR +
      (minute - this.#offsetSign * offsetMinutes) * MICROS_PER_MINUTE +
      (second + secondOfDay) * MICROS_PER_SECOND;
    return toInstant(timestampAt(this.date(), time + fraction), this.#zone ?? sessionZone);
  }

  /** A separator stands for any one separator or none, and other text for as many characters as it has. */
  #skip(literal: string, next: DatetimeToken | undefined): void {
    if (!/^[^\p{L}\d]$/u.test(literal)) this.#rest = this.#rest.slice(literal.length);
    else if (literal !== ' ') this.#take(/^\s*[^\p{L}\d]?/u);
    else this.#take(/^(?:TZH?|OF)$/.test(next?.keyword ?? '') ? /^\s*/ : /^[^\p{L}\d]?/u);
  }

  #read(keyword: string, { text, bare, ordinal }: DatetimeToken, next: DatetimeToken | undefined): void {
    const number = NUMBERS[keyword];
    if (number !== undefined) {
      const [field, width] = number;
      const abutted =
        !bare &&
        ordinal === undefined &&
        next !== undefined &&
        (NUMBERS[next.keyword ?? ''] !== undefined || /^\d/.test(next.text));
      const digits = /^[+-]?\d+/.exec(abutted ? this.#rest.slice(0, width) : this.#rest)?.[0];
      if (digits === undefined) throw this.#invalid(text);
      this.#rest = this.#rest.slice(digits.length + (ordinal?.length ?? 0));
      this.#fields[field] = numberIn(field, width, digits);
    } else if (keyword === 'TZ' || keyword === 'TZH' || keyword === 'OF') this.#readZone(keyword);
    else this.#readWord(keyword, text);
  }

  #readWord(keyword: string, pattern: string): void {
    const choice = wordsOf(keyword);
    if (choice === undefined) throw unsupported(`reading the template pattern ${pattern}`);
    const [field, words] = choice;
    const matching = words.filter((word) => this.#rest.slice(0, word.length).toLowerCase() === word.toLowerCase());
    const [longest] = matching.toSorted((a, b) => b.length - a.length);
    if (longest === undefined) throw this.#invalid(pattern);
    this.#rest = this.#rest.slice(longest.length);
    this.#fields[field] = words.indexOf(longest) + 1;
  }

  #readZone(keyword: string): void {
    const name = this.#take(keyword === 'TZH' ? /^[+-]?\d\d?/ : /^(?:[+-]?\d\d?(?::\d\d)?|[a-z]+)/i);
    const offset = parseOffset(name);
    this.#zone = offset === undefined ? findZone(name) : fixedZone(offset);
    this.#offsetSign = name.startsWith('-') ? -1 : 1;
    if (this.#zone === undefined) throw this.#invalid(keyword);
  }

  #take(pattern: RegExp): string {
    const taken = pattern.exec(this.#rest)?.[0] ?? '';
    this.#rest = this.#rest.slice(taken.length);
    return taken;
  }

  #invalid(pattern: string): EddylineError {
    return new EddylineError(SqlState.invalidDatetime, `invalid value for "${pattern}" in ${excerpt(this.#text)}`);
  }

  #outOfRange(): EddylineError {
    return new EddylineError(SqlState.datetimeOutOfRange, `date/time field value out of range: ${excerpt(this.#text)}`);
  }
}

/** A fraction is in microseconds, and a short year is the one nearest to 2020. */
function numberIn(field: Field, width: number, digits: string): number {
  const n = Number(digits);
  if (field === 'fraction') return Math.round(Number(`0.${digits}`) * MICROS_PER_SECOND);
  if (field !== 'year' || width === 4 || digits.length >= 4) return n;
  return n < 100 ? nearestYear(n) : n + (n < 520 ? 2000 : 1000);
}

export function scanDate(text: string, template: string): number {
  return new TemplateScanner(text, template).date();
}

export function scanInstant(text: string, template: string, zone: TimeZone): Exact {
  return new TemplateScanner(text, template).instant(zone);
}
