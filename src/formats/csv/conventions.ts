/** What the options and the delimiter say of a file's spellings, before any value has been seen. */
import {
  COMPACT_DATES,
  DAY_FIRST,
  DECIMAL_COMMA,
  DECIMAL_POINT,
  KEEPS_BLANK_ROWS,
  MONTH_FIRST,
  NO_MARKERS,
  PADDED,
  SHORT_YEARS_FIRST,
  SHORT_YEARS_LAST,
  TYPED_CELLS,
  WARY_OF_POINTS,
} from '../kernels/abi.ts';
import type { ReadOptions } from '../layout.ts';

const SEMICOLON = 0x3b;

export function habitsOf({ dateFormat, nullText, keepBlankRows, fromSheet }: ReadOptions, padded: boolean): number {
  let habits = padded ? PADDED : 0;
  if (keepBlankRows === true) habits |= KEEPS_BLANK_ROWS;
  if (nullText === '') habits |= NO_MARKERS;
  if (fromSheet === true) habits |= TYPED_CELLS;
  if (dateFormat?.compact === true) habits |= COMPACT_DATES;
  if (dateFormat !== undefined) habits |= dateFormat.first === 'year' ? SHORT_YEARS_FIRST : SHORT_YEARS_LAST;
  return habits;
}

/** The kinds that every column starts with. Semicolons are the custom just where 1.234 is a whole number. */
export function givenKindsOf({ decimal, dateFormat, fromSheet }: ReadOptions, delimiter: number): number {
  let kinds = decimal !== undefined || fromSheet === true || delimiter === SEMICOLON ? WARY_OF_POINTS : 0;
  if (decimal !== undefined) kinds |= decimal === ',' ? DECIMAL_COMMA : DECIMAL_POINT;
  if (dateFormat?.first === 'day') kinds |= DAY_FIRST;
  if (dateFormat?.first === 'month') kinds |= MONTH_FIRST;
  return kinds;
}
