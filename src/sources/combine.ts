/** Tables whose columns are matched by name. */
import type { Relation } from '../catalog/source.ts';
import { Batch } from '../data/batch.ts';
import { timestampAt } from '../data/calendar.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { compareExact, parseExact, POWERS_OF_TEN, toDouble, type Exact } from '../data/exact.ts';
import { formatValue, jsonOf } from '../data/text-form.ts';
import { elementType, isArrayType, type Field, type ScalarType, type Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import { nullVector, numberVector, valuesOf, vectorOf, type Vector } from '../data/vector.ts';
import { widen } from '../formats/inference.ts';
import { NESTED, TEXT } from '../formats/kernels/abi.ts';
import { FileRelation } from './file-relation.ts';
import { RestRelation } from './rest/rest-relation.ts';

export interface Combinable extends Field {
  /** An XML child that repeats somewhere, and so is an array in every row. */
  readonly repeats?: boolean;
  /** As bits, what other files have settled of a doubtful spelling. If it changes, so do values that were read. */
  readonly spelling?: number;
  /** A field of the rows' ancestor, which has this name only while no row's own field does. */
  readonly inherited?: boolean;
}

/** In each, a type holds the values of those before it. */
const LADDERS: readonly (readonly Type[])[] = [
  ['bigint', 'numeric', 'double precision'],
  ['date', 'timestamp'],
];

/** Every column of any list, in the order of first mention, and in a type that holds the values of all. */
export function combinedColumns(lists: readonly (readonly Field[])[]): Field[] {
  const byName = new Map<string, Field>();
  for (const field of lists.flat()) {
    const known = byName.get(field.name);
    byName.set(field.name, known === undefined ? field : wider(known, field));
  }
  return [...byName.values()].toSorted((a, b) => Number(a.hidden ?? false) - Number(b.hidden ?? false));
}

function wider(a: Combinable, b: Combinable): Combinable {
  const scale = a.type === 'unknown' ? b.scale : b.type === 'unknown' || a.scale === b.scale ? a.scale : undefined;
  const type = commonType(a.type, b.type);
  const misfit = [a, b].find((field) => field.type === type)?.misfit;
  return {
    name: a.name,
    type,
    scale,
    misfit,
    hidden: a.hidden && b.hidden,
    repeats: a.repeats || b.repeats,
    inherited: a.inherited && b.inherited,
    spelling: (a.spelling ?? 0) | (b.spelling ?? 0) || undefined,
  };
}

function commonType(a: Type, b: Type): Type {
  if (a === b || b === 'unknown') return a;
  if (a === 'unknown') return b;
  if (isArrayType(a) && isArrayType(b)) return `${commonType(elementType(a), elementType(b)) as ScalarType}[]`;
  if ([a, b].some((type) => type === 'json' || isArrayType(type))) return 'json';
  const ladder = LADDERS.find((types) => types.includes(a) && types.includes(b));
  return ladder?.findLast((type) => type === a || type === b) ?? 'text';
}

/** `columns`, less the ancestors' fields whose names are those of rows' own fields among `rivals`. */
export function unshadowed(columns: readonly Combinable[], rivals: readonly Combinable[]): readonly Combinable[] {
  if (!columns.some(({ inherited }) => inherited)) return columns;
  const owned = new Set(rivals.flatMap(({ name, inherited }) => (inherited ? [] : name)));
  return columns.filter(({ name, inherited }) => !inherited || !owned.has(name));
}

/** Has a source of text give as text, or as JSON, the columns that were combined into those, so that 1.50 stays 1.50. */
export function keepSpelling(
  relation: Relation & { keepSpelling?(combined: readonly Field[]): void },
  combined: readonly Field[],
): void {
  relation.keepSpelling?.(combined);
  if (!(relation instanceof FileRelation || relation instanceof RestRelation)) return;
  const { layout } = relation;
  const types = new Map(combined.map(({ name, type }) => [name, type]));
  const columns = layout.columns.flatMap((column) => {
    const type = types.get(column.name);
    const kind = type === 'text' ? TEXT : type === 'json' && layout.dialect.format === 'json' ? NESTED : 0;
    return type === column.type || kind === 0 ? [] : widen(column, kind);
  });
  if (columns.length > 0) relation.widen({ ...layout, columns });
}

/** Rows with the columns `from`, as rows with the columns `to`, which were combined from them. The missing are NULL. */
export function conform(batch: Batch, from: readonly Field[], to: readonly Field[], timeZone: string): Batch {
  const indexes = new Map(from.map(({ name }, index) => [name, index]));
  const vectors = to.map(({ name, type }) => {
    const index = indexes.get(name);
    return index === undefined || from[index].type === 'unknown'
      ? nullVector(type, batch.length)
      : widened(batch.column(index), from[index], type, timeZone);
  });
  return Batch.of(batch.length, vectors);
}

function widened(vector: Vector, from: Field, to: Type, timeZone: string): Vector {
  if (from.type === to || (from.type === 'bigint' && to === 'numeric')) return vector;
  if (to === 'double precision' && vector.layout === 'number' && vector.values.every((x) => Math.abs(x) < 1e15)) {
    const divisor = POWERS_OF_TEN[vector.scale];
    return numberVector(
      vector.values.map((x) => x / divisor),
      vector.nulls,
    );
  }
  return vectorOf(
    to,
    valuesOf(from.type, vector).map((value) => widenedValue(value, from, to, timeZone)),
  );
}

function widenedValue(value: Value, from: Field, to: Type, timeZone: string): Value {
  const { name, type, scale } = from;
  if (value === null || type === to || to === 'numeric') return value;
  if (to === 'text') return formatValue(type, value, { timeZone, scale });
  if (to === 'json') return jsonOf(type, value, { timeZone, scale });
  if (to === 'timestamp') return timestampAt(value as number, 0);
  if (to === 'double precision') return unrounded(value as Exact, name);
  const [element, wide] = [type, to].map((array) => (isArrayType(array) ? elementType(array) : array));
  return (value as readonly Value[]).map((each) => widenedValue(each, { name, type: element }, wide, timeZone));
}

function unrounded(value: Exact, column: string): number {
  const double = toDouble(value);
  if (typeof value === 'number' || compareExact(parseExact(String(double)) ?? 0, value) === 0) return double;
  const shown = formatValue('numeric', value, { timeZone: 'UTC' });
  throw new EddylineError(
    SqlState.datatypeMismatch,
    `column "${column}" is double precision elsewhere, which would round ${shown}`,
    { hint: 'Read the sources apart or, for CSV, JSON and XML, declare it numeric with the columns option.' },
  );
}
