/**
 * Types and spellings from kinds of value. They depend only on the set of kinds, so neither order nor chunking can
 * change them.
 */
import type { Type } from '../data/types.ts';
import {
  BOOLEAN,
  COMMA_OR_GROUP,
  COMPACT_DATE,
  DATE,
  DAY_FIRST,
  DECIMAL,
  DECIMAL_COMMA,
  DECIMAL_POINT,
  DOTTED_CODE,
  EITHER_FIRST,
  FLOAT,
  GROUPED,
  INTEGER,
  MARKER,
  MONTH_FIRST,
  NESTED,
  POINT_OR_GROUP,
  PRECISE,
  SHORT_YEAR,
  SPACED_CODE,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  WARY_OF_POINTS,
} from './kernels/abi.ts';
import type { Column, Layout } from './layout.ts';

const WHOLE = INTEGER | COMPACT_DATE;
/** The bits that a type must hold. */
export const VALUE_KINDS = MARKER - 1;
/** The bits that tell how a number or date is written. */
export const SPELLINGS = WARY_OF_POINTS - DECIMAL_POINT;
const MARKS = DECIMAL_POINT | DECIMAL_COMMA;
export const ORDERS = DAY_FIRST | MONTH_FIRST;

/** Narrowest first, each with the kinds that it can hold. */
const LADDER: readonly (readonly [Type, number])[] = [
  ['unknown', 0],
  ['boolean', BOOLEAN],
  ['date', DATE | COMPACT_DATE],
  ['bigint', WHOLE | PRECISE],
  ['numeric', WHOLE | DECIMAL | PRECISE],
  ['double precision', WHOLE | DECIMAL | FLOAT],
  ['numeric', WHOLE | DECIMAL | FLOAT | PRECISE],
  ['time', TIME],
  ['timestamp', DATE | COMPACT_DATE | TIMESTAMP],
  ['timestamptz', TIMESTAMPTZ],
  ['text', ~NESTED],
];

/** The type that the values would have, if their spelling were settled. */
export function typeOfValues(seen: number): Type {
  const comma = (seen & DECIMAL_COMMA) !== 0;
  // A 1.234 that may have been delivered as a fraction stays numeric, so that a re-plan sees that its value changed.
  const fractions = !comma ? POINT_OR_GROUP : COMMA_OR_GROUP | ((seen & WARY_OF_POINTS) === 0 ? POINT_OR_GROUP : 0);
  const kinds = (seen & VALUE_KINDS) | ((seen & fractions) === 0 ? 0 : DECIMAL);
  return LADDER.find(([, held]) => (kinds & ~held) === 0)?.[0] ?? 'json';
}

/** The spellings seen that contradict each other. */
export function conflictsIn(seen: number): number {
  const pair = [MARKS, DECIMAL_POINT | DOTTED_CODE, ORDERS].find((both) => (seen & both) === both);
  return pair ?? 0;
}

/** The spellings seen that can be read in two ways, and that nothing has settled. */
export function doubtsIn(seen: number): number {
  let doubts = SHORT_YEAR;
  if ((seen & ORDERS) === 0) doubts |= EITHER_FIRST;
  if ((seen & MARKS) === 0) {
    doubts |= COMMA_OR_GROUP | DOTTED_CODE;
    if ((seen & WARY_OF_POINTS) !== 0) doubts |= POINT_OR_GROUP;
    if ((seen & GROUPED) === 0) doubts |= SPACED_CODE;
  }
  return seen & doubts;
}

/** Markers stand for NULL only beside numbers, dates or booleans. Alone, NA may well be Namibia. */
function typeOfKinds(seen: number): Type {
  const type = typeOfValues(seen);
  const unsettled = type === 'unknown' ? seen & MARKER : conflictsIn(seen) | doubtsIn(seen);
  return unsettled === 0 ? type : 'text';
}

/** Whether a column is text only for its spelling, so that each further value may still tell something. */
export function isUnsettled({ type, seen, declared }: Column): boolean {
  return type === 'text' && !declared && typeOfValues(seen) !== 'text';
}

/** Whether a further value could give a column the numbers or dates that it is waiting for. */
export function awaitsEvidence(column: Column): boolean {
  const { seen } = column;
  const open = isUnsettled(column) || (column.declared && doubtsIn(seen) !== 0);
  return open && conflictsIn(seen) === 0 && (seen & SHORT_YEAR) === 0;
}

/** Whether two states of a column read every value alike. */
export function readAlike(a: Column, b: Column): boolean {
  if (a.type !== b.type || isUnsettled(a) !== isUnsettled(b)) return false;
  if (a.type === 'text') return true;
  const settled = doubtsIn(a.seen) & ~doubtsIn(b.seen);
  return ((a.seen ^ b.seen) & (DECIMAL_COMMA | MONTH_FIRST)) === 0 && settled === 0;
}

/** Those of the type alone; undefined if the scalar kernel reads no such column. */
function kindsOfType(type: Type): number | undefined {
  const kinds = type === 'text' ? undefined : LADDER.find(([candidate]) => candidate === type)?.[1];
  return kinds === undefined ? undefined : kinds & ~PRECISE;
}

/** The kinds that can teach nothing new about a column; undefined if none can. */
export function knownKindsOf(column: Column): number | undefined {
  const { seen } = column;
  if (isUnsettled(column)) return seen;
  const kinds = kindsOfType(column.type);
  const settled =
    ((seen & DECIMAL_POINT) === 0 ? 0 : POINT_OR_GROUP) | ((seen & DECIMAL_COMMA) === 0 ? 0 : COMMA_OR_GROUP);
  return kinds === undefined
    ? undefined
    : kinds | (seen & (MARKER | SPELLINGS)) | ((kinds & DECIMAL) === 0 ? 0 : settled);
}

/** Every batch asks again. */
const readableKinds = new WeakMap<Column, number | undefined>();

/** The kinds that the scalar kernel may read into a column as it stands; undefined if it reads no such column. */
export function readableKindsOf(column: Column): number | undefined {
  if (!readableKinds.has(column)) readableKinds.set(column, findReadableKinds(column));
  return readableKinds.get(column);
}

function findReadableKinds(column: Column): number | undefined {
  let kinds = kindsOfType(column.type);
  if (kinds === undefined) return undefined;
  for (let bit = MARKER; bit < WARY_OF_POINTS; bit *= 2) {
    const seen = column.seen | bit;
    if ((conflictsIn(seen) | (doubtsIn(seen) & bit)) === 0 && readAlike(column, widen(column, bit))) kinds |= bit;
  }
  if ((kinds & DECIMAL) === 0) kinds &= (kinds & DECIMAL_COMMA) === 0 ? ~POINT_OR_GROUP : ~COMMA_OR_GROUP;
  // NaN is a marker, and also a value of this type.
  return column.declared && column.type === 'double precision' ? kinds & ~MARKER : kinds;
}

export function newColumn(name: string): Column {
  return { name, type: 'unknown', declared: false, seen: 0 };
}

export function declaredColumn(name: string, type: Type): Column {
  return { name, type, declared: true, seen: 0 };
}

/** A declared column learns only its spelling, and keeps to the first that it meets. */
export function widen(column: Column, kinds: number): Column {
  if (!column.declared) return { ...column, type: typeOfKinds(column.seen | kinds), seen: column.seen | kinds };
  const seen = column.seen | (kinds & SPELLINGS);
  return conflictsIn(seen) === 0 ? { ...column, seen } : column;
}

/** Widens the layout's columns by those of the same name, and adds the others. */
export function withColumns(layout: Layout, columns: readonly Column[]): Layout {
  const merged = new Map(layout.columns.map((column) => [column.name, column]));
  for (const column of columns) merged.set(column.name, widen(merged.get(column.name) ?? column, column.seen));
  return { ...layout, columns: [...merged.values()].sort((a, b) => (a.field ?? 0) - (b.field ?? 0)) };
}
