/** Values to and from text, in PostgreSQL's syntax. */
import { formatArray, parseArray } from './array-text.ts';
import { formatDate, formatOffset, formatTime, formatTimestamp } from './datetime-format.ts';
import { parseDate, parseInstant, parseTime, parseTimestamp } from './datetime-parse.ts';
import { EddylineError, SqlState } from './errors.ts';
import { add, exact, formatExact, parseExact, type Exact } from './exact.ts';
import { excerpt } from './excerpt.ts';
import { formatInterval, parseInterval } from './interval-text.ts';
import { jsonArray, jsonToText } from './json-text.ts';
import { zoneNamed } from './time-zone.ts';
import { elementType, isArrayType, type Type } from './types.ts';
import type { Interval, Value } from './value.ts';

export interface TextStyle {
  readonly timeZone: string;
  /** Pads a numeric with zeros to this many places. */
  readonly scale?: number;
  /** Writes timestamps as ISO 8601 does: `2024-05-31T20:00:00Z`. */
  readonly iso?: boolean;
  /** Writes a JSON string as its contents. */
  readonly reached?: boolean;
}

function invalid(type: Type, text: string): never {
  throw new EddylineError(SqlState.invalidText, `invalid input syntax for type ${type}: ${excerpt(text)}`);
}

function parseBoolean(text: string): boolean | undefined {
  if (/^(?:t|tr|tru|true|y|ye|yes|on|1)$/i.test(text)) return true;
  return /^(?:f|fa|fal|fals|false|n|no|of|off|0)$/i.test(text) ? false : undefined;
}

function parseInteger(text: string): Exact | undefined {
  if (/^-?\d{1,15}$/.test(text)) return Number(text) + 0;
  const match = /^([+-]?)(\d(?:_?\d)*|0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+)$/i.exec(text);
  return match === null ? undefined : exact(BigInt(match[2].replaceAll('_', '')) * (match[1] === '-' ? -1n : 1n));
}

function parseNumeric(text: string): Exact | undefined {
  return parseExact(text.replace(/(?<=\d)_(?=\d)/g, '')) ?? parseInteger(text);
}

function parseDouble(text: string): number | undefined {
  if (/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text)) {
    const value = Number(text);
    if (Number.isFinite(value) && (value !== 0 || !/^[^e]*[1-9]/i.test(text))) return value;
    throw new EddylineError(SqlState.numericOutOfRange, `${excerpt(text)} is out of range for type double precision`);
  }
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(text) ? NaN : undefined;
}

function checkJson(text: string): string {
  try {
    JSON.parse(text);
  } catch {
    invalid('json', text);
  }
  return text;
}

export function parseValue(type: Type, text: string, timeZone: string): Value {
  if (isArrayType(type))
    return parseArray(text).map((element) =>
      element === null ? null : parseValue(elementType(type), element, timeZone),
    );
  switch (type) {
    case 'unknown':
    case 'text':
      return text;
    case 'boolean':
      return parseBoolean(text.trim()) ?? invalid(type, text);
    case 'bigint':
      return parseInteger(text.trim()) ?? invalid(type, text);
    case 'numeric':
      return parseNumeric(text.trim()) ?? invalid(type, text);
    case 'double precision':
      return parseDouble(text.trim()) ?? invalid(type, text);
    case 'date':
      return parseDate(text);
    case 'time':
      return parseTime(text);
    case 'timestamp':
      return parseTimestamp(text);
    case 'timestamptz':
      return parseInstant(text, timeZone);
    case 'interval':
      return parseInterval(text);
    case 'json':
      return checkJson(text);
  }
}

/** The shortest digits that read back the same, with an exponent where PostgreSQL uses one. */
function formatDouble(x: number): string {
  const size = Math.abs(x);
  if (size >= 1e-4 && size < 1e15) return String(x);
  if (x === 0) return Object.is(x, -0) ? '-0' : '0';
  return x.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
}

function formatInstant(instant: Exact, { timeZone, iso }: TextStyle, separator: ' ' | 'T'): string {
  const offset = zoneNamed(timeZone).offsetAt(instant);
  const zone = iso === true && offset === 0 ? 'Z' : formatOffset(offset, separator === ' ');
  return formatTimestamp(add(instant, offset), separator, zone);
}

/** As a cast to text gives it. */
export function formatValue(type: Type, value: NonNullable<Value>, style: TextStyle): string {
  switch (type) {
    case 'unknown':
    case 'text':
      return value as string;
    case 'json':
      return style.reached === true ? (jsonToText(value as string) ?? 'null') : (value as string);
    case 'boolean':
      return value === true ? 'true' : 'false';
    case 'bigint':
      return formatExact(value as Exact);
    case 'numeric':
      return formatExact(value as Exact, style.scale);
    case 'double precision':
      return formatDouble(value as number);
    case 'date':
      return formatDate(value as number);
    case 'time':
      return formatTime(value as number);
    case 'timestamp':
      return formatTimestamp(value as Exact, style.iso === true ? 'T' : ' ');
    case 'timestamptz':
      return formatInstant(value as Exact, style, style.iso === true ? 'T' : ' ');
    case 'interval':
      return formatInterval(value as Interval);
    default:
      return formatArray(
        (value as readonly Value[]).map((element) =>
          element === null ? null : outputValue(elementType(type), element, style),
        ),
      );
  }
}

/** As arrays, `concat` and `format` show a value, which differs from a cast only in `t` and `f`. */
export function outputValue(type: Type, value: NonNullable<Value>, style: TextStyle): string {
  return type === 'boolean' ? (value === true ? 't' : 'f') : formatValue(type, value, style);
}

/** As `to_json` gives it: numbers keep every digit, and NaN and the infinities become strings. */
export function jsonOf(type: Type, value: Value, style: TextStyle): string {
  if (value === null) return 'null';
  if (isArrayType(type))
    return jsonArray((value as readonly Value[]).map((element) => jsonOf(elementType(type), element, style)));
  if (type === 'timestamp') return `"${formatTimestamp(value as Exact, 'T')}"`;
  if (type === 'timestamptz') return `"${formatInstant(value as Exact, style, 'T')}"`;
  const text = formatValue(type, value, style);
  const bare =
    type === 'double precision'
      ? Number.isFinite(value)
      : type === 'bigint' || type === 'numeric' || type === 'boolean' || type === 'json';
  return bare ? text : JSON.stringify(text);
}
