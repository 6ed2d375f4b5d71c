/** Conversions between types, and the checks that type modifiers such as `numeric(5, 2)` add to them. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { dateOf, modulo, timeOf, timestampAt } from '../../data/calendar.ts';
import { abs, compareExact, digitsAt, exact, parseExact, round, toDouble, type Exact } from '../../data/exact.ts';
import { interval } from '../../data/interval.ts';
import { jsonKind, jsonToText, type JsonKind } from '../../data/json-text.ts';
import { roundHalfEven } from '../../data/rounding.ts';
import { formatValue, parseValue } from '../../data/text-form.ts';
import { toInstant, toLocal, zoneNamed, type TimeZone } from '../../data/time-zone.ts';
import { elementType, isArrayType, type ScalarType, type Type } from '../../data/types.ts';
import { MICROS_PER_DAY, type Value, type ValueOf } from '../../data/value.ts';
import { scalar, type CallSite, type ScalarFunction } from '../definition.ts';
import { numberForm, type Emitter, type Form, type NumberForm } from '../operand.ts';
import { sliceCodePoints } from './code-points.ts';
import { invalidArgument, mapElements, overflow } from './support.ts';

interface Conversion<From = never, To = Value> {
  readonly convert: (value: From, zone: TimeZone, site: CallSite) => To | null;
  readonly total?: boolean;
  readonly inline?: (operand: NumberForm, emit: Emitter) => Form | undefined;
}

/** Keeps 15 significant digits, as PostgreSQL does, so that 0.1 + 0.2 comes out as 0.3. */
function doubleToExact(x: number): Exact {
  const value = Number.isSafeInteger(x) ? x + 0 : parseExact(x.toPrecision(15));
  if (value === undefined) throw overflow(`cannot convert ${x} to numeric`, 'Only double precision holds it.');
  return value;
}

function doubleToInteger(x: number): Exact {
  if (!Number.isFinite(x)) throw overflow('bigint out of range');
  return Math.abs(x) < 2 ** 53 ? roundHalfEven(x) + 0 : exact(BigInt(x));
}

const EXACT_TO_DOUBLE: Conversion<Exact, number> = {
  convert: toDouble,
  total: true,
  inline: ({ code, scale }) => numberForm(scale === 0 ? code : `(${code} / 1e${scale})`),
};

const CONVERSIONS: {
  readonly [F in ScalarType]?: { readonly [T in ScalarType]?: Conversion<ValueOf<F>, ValueOf<T>> };
} = {
  boolean: {
    bigint: { convert: Number, total: true, inline: ({ code }) => numberForm(`(${code} ? 1 : 0)`) },
  },
  bigint: {
    boolean: { convert: (n) => n !== 0, total: true, inline: ({ code }) => numberForm(`(${code} !== 0)`) },
    numeric: { convert: (n) => n, total: true, inline: ({ code, scale }) => numberForm(code, scale) },
    'double precision': EXACT_TO_DOUBLE,
  },
  numeric: {
    bigint: { convert: (x) => round(x, 0), total: true },
    'double precision': EXACT_TO_DOUBLE,
  },
  'double precision': {
    bigint: { convert: doubleToInteger },
    numeric: { convert: doubleToExact },
  },
  date: {
    timestamp: {
      convert: (days) => timestampAt(days, 0),
      total: true,
      inline: ({ code }, emit) => numberForm(emit.checked(`${code} * ${MICROS_PER_DAY}`)),
    },
    timestamptz: { convert: (days, zone) => toInstant(timestampAt(days, 0), zone) },
  },
  time: {
    interval: { convert: (micros) => interval(0, 0, micros), total: true },
  },
  timestamp: {
    date: { convert: dateOf, total: true, inline: ({ code }) => numberForm(`Math.floor(${code} / ${MICROS_PER_DAY})`) },
    time: { convert: timeOf, total: true },
    timestamptz: { convert: toInstant },
  },
  timestamptz: {
    date: { convert: (instant, zone) => dateOf(toLocal(instant, zone)) },
    time: { convert: (instant, zone) => timeOf(toLocal(instant, zone)) },
    timestamp: { convert: toLocal },
  },
  interval: {
    time: { convert: ({ micros }) => modulo(micros, MICROS_PER_DAY), total: true },
  },
};

/** A JSON scalar converts to the types of its own kind, and null to NULL. Dates and times are strings in JSON. */
function fromJson(to: ScalarType): Conversion<string> {
  if (to === 'text') return { convert: (json) => json, total: true };
  const isNumber = to === 'bigint' || to === 'numeric' || to === 'double precision';
  const wanted: JsonKind = isNumber ? 'number' : to === 'boolean' ? 'boolean' : 'string';
  return {
    convert(json, _zone, { timeZone }) {
      const text = jsonToText(json);
      if (text === null) return null;
      if (jsonKind(json) !== wanted)
        throw invalidArgument(
          `cannot cast a JSON ${jsonKind(json)} to type ${to}`,
          "To read its text as that type, take the text first, as in x.key::text or x ->> 'key'.",
        );
      return to === 'bigint'
        ? round(parseValue('numeric', text, timeZone) as Exact, 0)
        : parseValue(to, text, timeZone);
    },
  };
}

function eachElement({ convert, total }: Conversion): Conversion<readonly Value[]> {
  return {
    convert: (array, zone, site) => mapElements(array, (value) => convert(value as never, zone, site)),
    total,
  };
}

function conversion(from: Type, to: Type): Conversion | undefined {
  if (from === 'json') return isArrayType(to) ? undefined : fromJson(to);
  if (from === 'text') return { convert: (text: string, _zone, { timeZone }) => parseValue(to, text, timeZone) };
  if (to === 'text')
    return {
      convert: (value, _zone, { timeZone, scales }) => formatValue(from, value, { timeZone, scale: scales[0] }),
      total: true,
    };
  if (!isArrayType(from)) return isArrayType(to) ? undefined : CONVERSIONS[from]?.[to];
  if (!isArrayType(to)) return undefined;
  if (from === 'unknown[]') return { convert: (nulls) => nulls, total: true };
  const element = conversion(elementType(from), elementType(to));
  return element && eachElement(element);
}

/** The cast between two different types, if there is one. */
export function castFunction(from: Type, to: Type): ScalarFunction | undefined {
  const found = conversion(from, to);
  if (found === undefined) return undefined;
  const { convert, total, inline } = found;
  return {
    name: 'cast',
    args: [from],
    returns: to,
    total,
    inline: inline && (([operand], emit) => (operand.form === 'number' ? inline(operand, emit) : undefined)),
    specialize(site) {
      const zone = zoneNamed(site.timeZone);
      return (value) => convert(value as never, zone, site);
    },
  };
}

export const modifierFunctions: readonly ScalarFunction[] = [
  scalar({
    name: 'fit_numeric',
    args: ['numeric', 'bigint', 'bigint'],
    returns: 'numeric',
    call(x, precision, scale) {
      const rounded = round(x, toDouble(scale));
      const wholeDigits = toDouble(precision) - toDouble(scale);
      if (compareExact(abs(rounded), exact(1n, -wholeDigits)) < 0) return rounded;
      throw overflow('numeric field overflow', `This type holds only values below 10^${wholeDigits}.`);
    },
  }),
  scalar({
    name: 'fit_integer',
    args: ['bigint', 'bigint'],
    returns: 'bigint',
    call(n, bits) {
      const limit = 2 ** (toDouble(bits) - 1);
      const value = typeof n === 'number' ? n : digitsAt(n, 0);
      if (value >= -limit && value < limit) return n;
      throw overflow(`${bits === 16 ? 'smallint' : bits === 32 ? 'integer' : 'bigint'} out of range`);
    },
  }),
  ...(['timestamp', 'timestamptz'] as const).map((type) =>
    scalar({
      name: 'fit_timestamp',
      args: [type, 'bigint'],
      returns: type,
      total: true,
      call: (micros, places) => round(micros, toDouble(places) - 6),
    }),
  ),
  scalar({
    name: 'fit_text',
    args: ['text', 'bigint'],
    returns: 'text',
    total: true,
    call: (text, length) => sliceCodePoints(text, 0, toDouble(length)),
  }),
  scalar({
    name: 'check_length',
    args: ['text', 'bigint'],
    returns: 'text',
    call: (text, length) => {
      const kept = sliceCodePoints(text, 0, toDouble(length));
      if (/^ *$/.test(text.slice(kept.length))) return kept;
      throw new EddylineError(SqlState.stringTooLong, `value too long for type character varying(${toDouble(length)})`);
    },
  }),
];
