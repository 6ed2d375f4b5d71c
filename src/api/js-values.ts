/** SQL values to and from JavaScript's. */
import { Batch } from '../data/batch.ts';
import { formatExact, POWERS_OF_TEN, toDouble, type Exact } from '../data/exact.ts';
import { jsonElements, jsonKind, jsonMembers } from '../data/json-text.ts';
import { formatValue, parseValue } from '../data/text-form.ts';
import { elementType, isArrayType, type Field, type ScalarType, type Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import { valuesOf, vectorOf, type Vector } from '../data/vector.ts';
import { constant, type Constant } from '../expr/expression.ts';
import { kindOf, kindsOf, textOf, typeOfKinds } from '../sources/row-values.ts';

// oxlint-disable-next-line no-explicit-any -- only the SQL says what a row holds, so callers must be free to say too.
export type Row = Record<string, any>;

export interface JsStyle {
  /** With `exact`, every bigint column gives bigints, and every numeric column decimal strings. */
  readonly numbers?: 'number' | 'exact';
  readonly timeZone: string;
}

/** Converts values of one type, other than NULL. */
export function toJs({ type, scale }: Omit<Field, 'name'>, style: JsStyle): (value: NonNullable<Value>) => unknown {
  if (isArrayType(type)) {
    const convert = toJs({ type: elementType(type) }, style);
    return (array) => (array as readonly Value[]).map((item) => (item === null ? null : convert(item)));
  }
  const exactly = style.numbers === 'exact';
  switch (type) {
    case 'bigint':
      return (value) => (exactly ? BigInt(formatExact(value as Exact)) : numberOf(value as Exact));
    case 'numeric':
      return (value) => (exactly ? formatExact(value as Exact, scale) : numberOf(value as Exact));
    case 'json':
      return (json) => parseJson(json as string);
    case 'date':
    case 'time':
    case 'timestamp':
    case 'timestamptz':
    case 'interval': {
      const iso = { timeZone: style.timeZone, iso: true };
      return (value) => formatValue(type, value, iso);
    }
    default:
      return (value) => value;
  }
}

function numberOf(value: Exact): number | bigint {
  return typeof value === 'number' ? value : value.scale === 0 ? value.digits : toDouble(value);
}

/** JSON.parse would round whole numbers beyond 2^53. */
function parseJson(json: string): unknown {
  if (!/\d{16}/.test(json)) return JSON.parse(json);
  const kind = jsonKind(json);
  if (kind === 'array') return jsonElements(json).map(parseJson);
  if (kind === 'object') return Object.fromEntries(jsonMembers(json).map(([key, member]) => [key, parseJson(member)]));
  return /^\s*-?\d+\s*$/.test(json) && !Number.isSafeInteger(Number(json)) ? BigInt(json) : JSON.parse(json);
}

function columnToJs(field: Field, vector: Vector, style: JsStyle): ArrayLike<unknown> {
  const { type } = field;
  const plainNumber =
    type === 'double precision' || ((type === 'bigint' || type === 'numeric') && style.numbers !== 'exact');
  if (plainNumber && vector.layout === 'number') {
    const { values, nulls, scale } = vector;
    const numbers = scale === 0 ? values : values.map((units) => units / POWERS_OF_TEN[scale]);
    return nulls === null ? numbers : Array.from(numbers, (value, i) => (nulls[i] === 1 ? null : value));
  }
  const values = valuesOf(type, vector);
  if (type === 'text' || type === 'boolean') return values;
  const convert = toJs(field, style);
  return values.map((value) => (value === null ? null : convert(value)));
}

export function toRows(batch: Batch, columns: readonly Field[], style: JsStyle): Row[] {
  // Copies of one template share its shape, and own a key such as __proto__, which assigning alone would not create.
  const template: Row = Object.fromEntries(columns.map(({ name }) => [name, null]));
  const rows: Row[] = [];
  for (let i = 0; i < batch.length; i++) rows.push({ ...template });
  for (const [index, field] of columns.entries()) {
    const values = columnToJs(field, batch.column(index), style);
    for (let i = 0; i < rows.length; i++) rows[i][field.name] = values[i];
  }
  return rows;
}

/** Reads a JavaScript value as a given type, by way of its spelling. */
export function fromJs(type: Type, given: unknown, timeZone: string): Value {
  if (kindOf(given) === 0) return null;
  if (isArrayType(type) && Array.isArray(given)) return given.map((item) => fromJs(elementType(type), item, timeZone));
  if (type === 'json' && typeof given === 'string') return JSON.stringify(given);
  return parseValue(type, typeof given === 'string' ? given.toWellFormed() : textOf(given), timeZone);
}

/** For a custom Source: row objects as a batch of the given columns. Times without an offset are in UTC. */
export function batchOf(columns: readonly Field[], rows: readonly Row[]): Batch {
  return Batch.of(
    rows.length,
    columns.map(({ name, type }) =>
      vectorOf(
        type,
        rows.map((row) => fromJs(type, row[name], 'UTC')),
      ),
    ),
  );
}

/** A string takes its type from where it is used, as a literal does. A finite fraction is the decimal that it prints as. */
export function parameterOf(given: unknown, timeZone: string): Constant {
  if (typeof given === 'string') return { ...constant('text', given.toWellFormed()), untyped: { position: undefined } };
  const items: unknown[] = Array.isArray(given) ? given : [given];
  let element = typeOfKinds(kindsOf(items)) as ScalarType;
  if (element === 'double precision' && items.every((item) => typeof item !== 'number' || Number.isFinite(item)))
    element = 'numeric';
  const type: Type = Array.isArray(given) && element !== 'json' ? `${element}[]` : element;
  return constant(type, fromJs(type, given, timeZone));
}
