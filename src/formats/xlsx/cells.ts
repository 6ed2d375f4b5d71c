/** How a sheet spells the places and the values of its cells. Reading and writing share it. */
import { MICROS_PER_SECOND, SECONDS_PER_DAY } from '../../data/calendar.ts';
import { formatDate, formatTime } from '../../data/datetime-format.ts';
import { formatExact, parseExact, type Exact } from '../../data/exact.ts';

/** A workbook names the program that last saved it. */
export const APPLICATION = 'Eddyline';
export const MAX_ROWS = 1 << 20;
export const MAX_COLUMNS = 1 << 14;
/** The significant digits that spreadsheets keep and show. */
export const SHOWN_DIGITS = 15;
/** The serial number of 1970-01-01, in the usual date system and in the old Macintosh one. */
export const EPOCH_1900 = 25_569;
export const EPOCH_1904 = 24_107;
/** 1900-03-01. The usual system has a 29 February before it. */
export const FIRST_TRUE_SERIAL = 61;
/** 9999-12-31, in days since 1970. */
export const LAST_DAY = 2_932_896;
export const MS_PER_DAY = SECONDS_PER_DAY * 1000;

const DOUBLE_DIGITS = 17;
const LETTER_A = 0x41;

/** From 0. */
export function columnLetters(column: number): string {
  const letter = String.fromCharCode(LETTER_A + (column % 26));
  return column < 26 ? letter : columnLetters(Math.floor(column / 26) - 1) + letter;
}

/** Of a reference such as `AB12`, from 0. */
export function columnOf(reference: string): number {
  let column = 0;
  for (let i = 0; reference.charCodeAt(i) >= LETTER_A; i++) column = column * 26 + (reference.charCodeAt(i) & 0x1f);
  return column - 1;
}

/** What XML cannot hold is written as `_x000D_`, and so is the underscore of text that looks like that. */
export function escapeText(text: string): string {
  return text.replace(/[^\t\n -\ufffd]|_(?=x[\da-fA-F]{4}[^ -^`-~])|[&<>"]/g, (found) => {
    const code = found.charCodeAt(0);
    return '&<>"\r'.includes(found) ? `&#${code};` : `_x${code.toString(16).toUpperCase().padStart(4, '0')}_`;
  });
}

export function unescapeText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

export function significantDigits(number: string): number {
  return number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '').length;
}

/** Whether a double's shortest spelling ends as 0.1 + 0.2 does. */
export function isNoisy(shortest: string): boolean {
  return /\.\d*(?:0{6}|9{6})\d{1,2}(?:e|$)/.test(shortest) && significantDigits(shortest) > SHOWN_DIGITS;
}

/**
 * The decimal that a stored number stands for: 19.99 for 19.989999999999998, and 0.3 for 0.30000000000000004. A
 * constant in scientific notation is taken at its word, and so are more digits than a double has.
 */
export function plainNumber(stored: string, calculated: boolean): string {
  const scientific = stored.includes('E') || stored.includes('e');
  if (!scientific && (stored.length <= SHOWN_DIGITS || !stored.includes('.'))) return stored;
  const value = Number(stored);
  if (!Number.isFinite(value) || significantDigits(stored) > DOUBLE_DIGITS) return stored;
  let shortest = String(value);
  if ((calculated || !scientific) && isNoisy(shortest)) shortest = String(Number(value.toPrecision(SHOWN_DIGITS)));
  // An exponent would make the whole column inexact.
  return /e.[12]?\d$/.test(shortest) ? formatExact(parseExact(shortest) as Exact) : shortest;
}

/** What a cell's format makes of its number. */
export type Shown = 'number' | 'date' | 'timestamp' | 'time' | 'duration';

export function shownBy(formatCode: string): Shown {
  const code = formatCode.replace(/"[^"]*"|[\\_*].|general/gi, '').split(';')[0];
  if (/\[(?:h+|m+|s+)\]/i.test(code)) return 'duration';
  const letters = code.replace(/\[[^\]]*\]|am\/pm|a\/p/gi, '');
  const clock = /[hs]/i.test(letters);
  if (/[dy]/i.test(letters)) return clock ? 'timestamp' : 'date';
  return clock ? 'time' : /m/i.test(letters) && !/[0#]/.test(letters) ? 'date' : 'number';
}

/** In ISO 8601, to the millisecond as spreadsheets are; undefined if no date has the number. A time is never dropped. */
export function plainDatetime(serial: number, shown: Shown, epoch: number): string | undefined {
  const ms = Math.round(serial * MS_PER_DAY);
  const whole = Math.floor(ms / MS_PER_DAY);
  const clock = (length: number): string => formatTime((length * MICROS_PER_SECOND) / 1000);
  if (!(serial >= 0) || whole - epoch > LAST_DAY) return undefined;
  if (shown === 'duration' || (whole === 0 && (shown === 'time' || epoch === EPOCH_1900))) return clock(ms);
  const early = epoch === EPOCH_1900 && whole < FIRST_TRUE_SERIAL;
  const day = early && whole === FIRST_TRUE_SERIAL - 1 ? '1900-02-29' : formatDate(whole - epoch + Number(early));
  return shown === 'date' && ms % MS_PER_DAY === 0 ? day : `${day} ${clock(ms % MS_PER_DAY)}`;
}
