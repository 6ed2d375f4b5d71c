/** PostgreSQL's input syntax for dates and times. An ambiguous date is read as month, day, year. */
import {
  DAY_NAMES,
  daysFromCivil,
  MICROS_PER_HOUR,
  MICROS_PER_SECOND,
  MONTH_NAMES,
  timestampAt,
  validDate,
  validTime,
} from './calendar.ts';
import { EddylineError, SqlState, unsupported } from './errors.ts';
import type { Exact } from './exact.ts';
import { roundHalfEven } from './rounding.ts';
import { excerpt } from './excerpt.ts';
import { findZone, fixedZone, parseOffset, toInstant, zoneNamed, type TimeZone } from './time-zone.ts';

const MAX_LENGTH = 200;
const MAX_OFFSET = 16 * MICROS_PER_HOUR;

const ISO_DATE = /(\d{4})-(\d\d)-(\d\d)(?!\d)/y;
const CLOCK = /[t ]?(\d{1,2}):(\d{1,2})(?::(\d{1,2}(?:\.\d*)?))?/y;
const COMPACT_CLOCK = /t?(\d\d)(\d\d)(\d\d(?:\.\d*)?)?(?!\d)/y;
const OFFSET = /[+-]\d[\d:]*/y;
const NUMBER = /\d+/y;
const WORD = /[a-z]+/y;
const ZONE_NAME = /[a-z][\w/+:-]*/y;
const SEPARATOR = /[\s,./-]/y;

/** The index of the name that a word of three letters or more begins. */
function indexOfName(names: readonly string[], word: string): number {
  return word.length < 3 ? -1 : names.findIndex((name) => name.toLowerCase().startsWith(word));
}

/** Two-digit years fall in 1970 to 2069. */
export function nearestYear(year: number): number {
  return year + (year < 70 ? 2000 : 1900);
}

/** The parts of one date, time or timestamp, in whatever order they were written. */
class DatetimeReader {
  zone: TimeZone | undefined;
  readonly #type: string;
  readonly #original: string;
  readonly #text: string;
  #at = 0;
  /** The date's numbers as written, since their lengths tell which is the year. */
  readonly #numbers: string[] = [];
  #month: number | undefined;
  #clock: RegExpExecArray | undefined;
  #meridiem: string | undefined;
  #beforeChrist = false;

  constructor(type: string, text: string) {
    this.#type = type;
    this.#original = text;
    this.#text = text.trim().toLowerCase();
    if (this.#text.length > MAX_LENGTH) throw this.#invalid();
    if (this.#text === 'epoch') this.#text = '1970-01-01 00:00z';
    this.#numbers.push(...(this.#take(ISO_DATE)?.slice(1) ?? []));
    while (this.#at < this.#text.length) this.#readPart();
  }

  date(): number {
    const [first, second, third] = this.#numbers;
    const parts = this.#numbers.length + (this.#month === undefined ? 0 : 1);
    if (parts === 2 && first.length === 4 && second?.length === 3 && Number(second) >= 1 && Number(second) <= 366)
      return daysFromCivil(Number(first), 1, Number(second));
    if (parts !== 3) throw this.#invalid();
    const yearFirst = first.length > 2;
    if (this.#month !== undefined)
      return yearFirst ? this.#dateFrom(first, this.#month, second) : this.#dateFrom(second, this.#month, first);
    return yearFirst ? this.#dateFrom(first, Number(second), third) : this.#dateFrom(third, Number(first), second);
  }

  time(): number {
    if (this.#clock === undefined) {
      if (this.#type === 'time' || this.#meridiem !== undefined) throw this.#invalid();
      return 0;
    }
    const [, hours, minutes, seconds = 0] = this.#clock;
    let hour = Number(hours);
    if (this.#meridiem !== undefined) {
      if (hour > 12) throw this.#outOfRange();
      hour = (hour % 12) + (this.#meridiem === 'pm' ? 12 : 0);
    }
    const time = validTime(hour, Number(minutes), roundHalfEven(Number(seconds) * MICROS_PER_SECOND));
    if (time === undefined) throw this.#outOfRange();
    return time;
  }

  #dateFrom(written: string, month: number, day: string): number {
    const year = written.length <= 2 && !this.#beforeChrist ? nearestYear(Number(written)) : Number(written);
    const date = year === 0 ? undefined : validDate(this.#beforeChrist ? 1 - year : year, month, Number(day));
    if (date === undefined) throw this.#outOfRange();
    return date;
  }

  #readPart(): void {
    const hasDate = this.#numbers.length + (this.#month === undefined ? 0 : 1) >= 3;
    if (this.#clock === undefined) {
      const compact = hasDate || (this.#type === 'time' && !this.#text.includes(':'));
      this.#clock = this.#take(CLOCK) ?? (compact ? this.#take(COMPACT_CLOCK) : undefined);
      if (this.#clock !== undefined) return;
    }
    const offset = hasDate || this.#clock !== undefined ? this.#take(OFFSET) : undefined;
    if (offset !== undefined) return this.#readOffset(offset[0]);
    const number = this.#take(NUMBER);
    if (number !== undefined) return this.#readNumber(number[0]);
    if (this.#take(SEPARATOR) === undefined) this.#readWord();
  }

  #readOffset(text: string): void {
    const offset = parseOffset(text);
    if (offset === undefined || Math.abs(offset) >= MAX_OFFSET) throw this.#outOfRange();
    this.#setZone(fixedZone(offset));
  }

  #readNumber(digits: string): void {
    const alone = this.#numbers.length === 0 && this.#month === undefined && !/[-/.]/.test(this.#text.charAt(this.#at));
    if (alone && digits.length >= 6) this.#numbers.push(digits.slice(-4, -2), digits.slice(-2), digits.slice(0, -4));
    else this.#numbers.push(digits);
  }

  #readWord(): void {
    const start = this.#at;
    const word = this.#take(WORD)?.[0];
    if (word === undefined) throw this.#invalid();
    if (['now', 'today', 'tomorrow', 'yesterday'].includes(word))
      throw unsupported(`"${word}" as a ${this.#type}`, undefined, 'Use now() or current_date.');
    if (word === 'infinity') throw unsupported(`an infinite ${this.#type}`, undefined, 'Use NULL or a distant date.');
    const month = indexOfName(MONTH_NAMES, word) + 1;
    if (month > 0 && this.#month === undefined) this.#month = month;
    else if (word === 'am' || word === 'pm') this.#meridiem = word;
    else if (word === 'bc' || word === 'ad') this.#beforeChrist = word === 'bc';
    else if (word !== 'at' && word !== 'on' && indexOfName(DAY_NAMES, word) < 0) {
      this.#at = start;
      const name = this.#take(ZONE_NAME)?.[0] ?? word;
      this.#setZone(name.includes('/') ? zoneNamed(name) : findZone(name));
    }
  }

  #setZone(zone: TimeZone | undefined): void {
    if (zone === undefined || this.zone !== undefined) throw this.#invalid();
    this.zone = zone;
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (match !== null) this.#at = pattern.lastIndex;
    return match ?? undefined;
  }

  #invalid(): EddylineError {
    return new EddylineError(
      SqlState.invalidDatetime,
      `invalid input syntax for type ${this.#type}: ${excerpt(this.#original)}`,
      { hint: 'Write it like 2024-05-31 20:00:00, or give its layout to to_date or to_timestamp.' },
    );
  }

  #outOfRange(): EddylineError {
    return new EddylineError(
      SqlState.datetimeOutOfRange,
      `date/time field value out of range: ${excerpt(this.#original)}`,
    );
  }
}

export function parseDate(text: string): number {
  const reader = new DatetimeReader('date', text);
  reader.time(); // The time is dropped, but must still be one.
  return reader.date();
}

export function parseTime(text: string): number {
  return new DatetimeReader('time', text).time();
}

/** A zone in the text is ignored, as in PostgreSQL. */
export function parseTimestamp(text: string): Exact {
  const reader = new DatetimeReader('timestamp', text);
  return timestampAt(reader.date(), reader.time());
}

/** `timeZone` applies where the text names none. */
export function parseInstant(text: string, timeZone: string): Exact {
  const reader = new DatetimeReader('timestamptz', text);
  return toInstant(timestampAt(reader.date(), reader.time()), reader.zone ?? zoneNamed(timeZone));
}
