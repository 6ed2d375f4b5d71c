/** Columns that are held as doubles: booleans, numbers, dates and timestamps. */
import {
  BOOLEAN,
  COMMA,
  COMMA_OR_GROUP,
  COMPACT_DATE,
  COMPACT_DATES,
  DATE,
  DECIMAL,
  DECIMAL_COMMA,
  DECIMAL_POINT,
  FLOAT,
  INPUT,
  INTEGER,
  MARKER,
  MARKERS,
  MONTH_FIRST,
  NESTED,
  NO_MARKERS,
  OPEN_BRACE,
  OPEN_BRACKET,
  POINT_OR_GROUP,
  QUOTE,
  SPACE,
  TAB,
  TEXT,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  TYPED_CELLS,
  UNTYPED_STRINGS,
} from '../abi';
import { DOT, FALS, LOWER_E, lower, MINUS, TRUE } from './ascii';
import {
  clearResults,
  defer,
  deferred,
  endOf,
  fieldOf,
  habits,
  isNull,
  json,
  scales,
  setNull,
  startOf,
  values,
} from './column';
import { micros, MICROS_PER_DAY, parseTimestamp } from './datetime';
import { byteAt, rowCount } from './input';
import { parseCompactDate, parseLocalDatetime } from './local-datetime';
import { parseLocalNumber } from './local-number';
import { asDouble, asUnits, MAX_SAFE, parseNumber, powerOfTen, scale } from './number';
import { NEVER, sieveDates, sieveNumbers } from './sieves';
import { indexOfWord } from './words';

const LONGEST_MARKER = 4;
const INSTANTS = TIME | TIMESTAMP | TIMESTAMPTZ;

/** The last boolean that `parseField` read. */
let truth = false;

/**
 * Reads the values whose kinds are among `kinds`, which also say the column's type and spelling, and returns the scale.
 * It defers the others, and those that a double cannot hold. `sieve` must be off if NULL is spelt like a value.
 */
export function readScalars(cell: i32, kinds: i32, sieve: bool): i32 {
  clearResults();
  let missed = rowCount;
  if (sieve && (kinds & INTEGER) !== 0) missed = sieveNumbers(cell, sievedMark(kinds));
  else if (sieve && (kinds & (DATE | INSTANTS)) === DATE) missed = sieveDates(cell);
  else for (let row = 0; row < missed; row++) store<i32>(deferred + row * 8, row);

  for (let i = 0; i < missed; i++) readField(load<i32>(deferred + i * 8), cell, kinds);

  if ((kinds & FLOAT) !== 0) applyScales();
  else if ((kinds & DECIMAL) !== 0) return alignScales();
  return 0;
}

/** The sieve does not tell 1.5 from 1.234, so it may take fractions only if both are among `kinds`. */
function sievedMark(kinds: i32): i32 {
  if ((kinds & DECIMAL) === 0) return NEVER;
  if (json || (~kinds & (DECIMAL_POINT | POINT_OR_GROUP)) === 0) return DOT;
  return (~kinds & (DECIMAL_COMMA | COMMA_OR_GROUP)) === 0 ? COMMA : NEVER;
}

/** Reads a date or timestamp again, for the caller that needs all 64 bits of it. */
export function microsAt(row: i32, cell: i32, kinds: i32): i64 {
  const field = fieldOf(row, cell);
  parseField(startOf(field), endOf(field), kinds);
  return micros;
}

/** Where a field ends. */
export function endAt(row: i32, cell: i32): i32 {
  return endOf(fieldOf(row, cell));
}

/** Where a field starts. */
export function positionOf(row: i32, cell: i32): i32 {
  return startOf(fieldOf(row, cell));
}

function readField(row: i32, cell: i32, kinds: i32): void {
  const field = fieldOf(row, cell);
  const start = startOf(field);
  const end = endOf(field);
  const kind = inline.always(isNull(start, end)) ? 0 : parseField(start, end, kinds);
  const missing = kind === 0 || kind === (kinds & MARKER);
  let value = missing ? 0.0 : (kind & ~kinds) !== 0 ? NaN : valueOf(kind, kinds);
  if (missing) setNull(row);
  if (isNaN(value)) {
    defer(row, kind);
    value = 0;
  }
  store<f64>(values + row * 8, value);
  store<u8>(scales + row, value !== 0 && (kinds & (DECIMAL | FLOAT)) === DECIMAL ? scale : 0);
}

/** Returns the kind, which is 0 for a blank. */
function parseField(start: i32, end: i32, kinds: i32): i32 {
  const first = byteAt(start);
  if (first === QUOTE) {
    start++;
    end--;
  }
  if (json) {
    if (first === QUOTE && (habits & UNTYPED_STRINGS) === 0) return parseTimestamp(start, end);
    if (first === OPEN_BRACE || first === OPEN_BRACKET) return NESTED;
  } else {
    while (start < end && isPadding(byteAt(start))) start++;
    while (start < end && isPadding(byteAt(end - 1))) end--;
    if (start === end) return 0;
  }

  const word = load<i32>(start, INPUT) | 0x20202020;
  truth = word === TRUE;
  if (truth || word === FALS) {
    return (truth ? end - start === 4 : end - start === 5 && lower(byteAt(end - 1)) === LOWER_E) ? BOOLEAN : TEXT;
  }
  const dashed = end - start > 7 && byteAt(start + 4) === MINUS && byteAt(start + 7) === MINUS;
  if (json) return dashed ? parseTimestamp(start, end) : parseNumber(start, end);

  const sure = first !== QUOTE && (habits & TYPED_CELLS) !== 0;
  let kind = dashed ? parseTimestamp(start, end) : parseLocalNumber(start, end, (kinds & DECIMAL_COMMA) !== 0, sure);
  if (kind === INTEGER && (habits & COMPACT_DATES) !== 0 && end - start === 8 && parseCompactDate(start))
    kind = COMPACT_DATE;
  if (kind !== TEXT) return kind;
  if (end - start > LONGEST_MARKER) return parseLocalDatetime(start, end, (kinds & MONTH_FIRST) !== 0);
  return (habits & NO_MARKERS) === 0 && indexOfWord(MARKERS, start, end, false) >= 0 ? MARKER : TEXT;
}

function isPadding(byte: i32): bool {
  return byte === SPACE || byte === TAB;
}

/** The value just parsed, as a column of these kinds holds it; NaN if it cannot. */
function valueOf(kind: i32, kinds: i32): f64 {
  if (kind === BOOLEAN) return f64(truth);
  if ((kinds & INSTANTS) !== 0) return abs(micros) <= MAX_SAFE ? f64(micros) : NaN;
  if ((kinds & DATE) !== 0) return f64(micros / MICROS_PER_DAY);
  return (kinds & FLOAT) !== 0 ? asDouble() : asUnits();
}

/** Turns scaled integers into doubles. */
function applyScales(): void {
  for (let row = 0, count = rowCount, out = values, from = scales; row < count; row++) {
    store<f64>(out + row * 8, load<f64>(out + row * 8) / powerOfTen(load<u8>(from + row)));
  }
}

/** Brings every row to the largest scale among them, and returns that. */
function alignScales(): i32 {
  const count = rowCount;
  const from = scales;
  const first = count === 0 ? 0 : i32(load<u8>(from));
  let row = 0;
  while (row + 16 <= count && i8x16.all_true(i8x16.eq(v128.load(from + row), i8x16.splat(i8(first))))) row += 16;
  let least = first;
  let most = first;
  for (; row < count; row++) {
    least = min(least, i32(load<u8>(from + row)));
    most = max(most, i32(load<u8>(from + row)));
  }
  for (row = 0; least < most && row < count; row++) {
    const units = load<f64>(values + row * 8) * powerOfTen(most - load<u8>(from + row));
    const fits = abs(units) <= f64(MAX_SAFE);
    if (!fits) defer(row, DECIMAL);
    store<f64>(values + row * 8, fits ? units : 0);
  }
  return most;
}
