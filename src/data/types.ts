/** SQL types. They are plain strings, so plans that hold them compare with === and cross threads as they are. */
import type { Misfit } from './misfit.ts';

export type ScalarType =
  | 'unknown' // a bare NULL, or a column that has shown no value yet; it converts to any type
  | 'boolean'
  | 'bigint'
  | 'numeric'
  | 'double precision'
  | 'text'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'timestamptz'
  | 'interval'
  | 'json';

/** Arrays have one dimension. */
export type ArrayType = `${ScalarType}[]`;

export type Type = ScalarType | ArrayType;

export interface Field {
  readonly name: string;
  readonly type: Type;
  /** For numeric: the digits shown after the point, where a declaration or the SQL fixes them. */
  readonly scale?: number;
  /** For a file's column that was inferred to be text: why. */
  readonly misfit?: Misfit;
  /** A source's column that can be named, but is not part of `*`. Such columns come last. */
  readonly hidden?: boolean;
  /** For a result's json: it was reached by `a.b` or `unnest`, so where all is text its strings show without quotes. */
  readonly reached?: boolean;
}

/** Whether equal values can behave differently, as a month and 30 days do. */
export function hasAmbiguousEquality(type: Type): boolean {
  return type.startsWith('interval');
}

export function isArrayType(type: Type): type is ArrayType {
  return type.endsWith('[]');
}

export function elementType(type: ArrayType): ScalarType {
  return type.slice(0, -2) as ScalarType;
}

/** Types whose values are scaled integers of any size: see exact.ts. Timestamps count microseconds. */
export function isExactType(type: Type): boolean {
  return type === 'bigint' || type === 'numeric' || type === 'timestamp' || type === 'timestamptz';
}

/** Types held as UTF-8 bytes. */
export function isTextual(type: Type): boolean {
  return type === 'text' || type === 'json';
}

const SPELLINGS: Readonly<Record<ScalarType, readonly string[]>> = {
  unknown: [],
  boolean: ['bool'],
  bigint: ['int', 'integer', 'smallint', 'int2', 'int4', 'int8'],
  numeric: ['decimal'],
  'double precision': ['double', 'float', 'float4', 'float8', 'real'],
  text: ['varchar', 'character varying', 'char', 'character', 'bpchar', 'string', 'uuid'],
  date: [],
  time: [],
  timestamp: ['datetime', 'timestamp without time zone'],
  timestamptz: ['timestamp with time zone'],
  interval: [],
  json: ['jsonb'],
};

/** Every name by which a user may ask for a type. */
export const TYPE_NAMES: ReadonlyMap<string, ScalarType> = new Map(
  (Object.keys(SPELLINGS) as ScalarType[])
    .filter((type) => type !== 'unknown')
    .flatMap((type) => [type, ...SPELLINGS[type]].map((name) => [name, type] as const)),
);
