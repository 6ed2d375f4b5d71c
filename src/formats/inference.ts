/** Types from kinds of value. A type depends only on the set of kinds, so neither order nor chunking can change it. */
import type { Type } from '../data/types.ts';
import { BOOLEAN, DATE, DECIMAL, FLOAT, INTEGER, NESTED, PRECISE, TIMESTAMP, TIMESTAMPTZ } from './kernels/abi.ts';
import type { Column, Layout } from './layout.ts';

/** Narrowest first, each with the kinds that it can hold. */
const LADDER: readonly (readonly [Type, number])[] = [
  ['unknown', 0],
  ['boolean', BOOLEAN],
  ['bigint', INTEGER | PRECISE],
  ['numeric', INTEGER | DECIMAL | PRECISE],
  ['double precision', INTEGER | DECIMAL | FLOAT],
  ['numeric', INTEGER | DECIMAL | FLOAT | PRECISE],
  ['date', DATE],
  ['timestamp', DATE | TIMESTAMP],
  ['timestamptz', TIMESTAMPTZ],
  ['text', ~NESTED],
];

function typeOfKinds(seen: number): Type {
  return LADDER.find(([, kinds]) => (seen & ~kinds) === 0)?.[0] ?? 'json';
}

/** The kinds that the scalar kernel reads into a column of this type; undefined if it reads no such column. */
export function scalarKindsOf(type: Type): number | undefined {
  const kinds = type === 'text' ? undefined : LADDER.find(([candidate]) => candidate === type)?.[1];
  return kinds === undefined ? undefined : kinds & ~PRECISE;
}

export function newColumn(name: string): Column {
  return { name, type: 'unknown', declared: false, seen: 0 };
}

export function declaredColumn(name: string, type: Type): Column {
  return { name, type, declared: true, seen: 0 };
}

export function widen(column: Column, kinds: number): Column {
  const seen = column.seen | kinds;
  return column.declared ? column : { ...column, type: typeOfKinds(seen), seen };
}

/** Widens the layout's columns by those of the same name, and appends the others. */
export function withColumns(layout: Layout, columns: readonly Column[]): Layout {
  const merged = new Map(layout.columns.map((column) => [column.name, column]));
  for (const column of columns) merged.set(column.name, widen(merged.get(column.name) ?? column, column.seen));
  return { ...layout, columns: [...merged.values()] };
}
