/** JavaScript values as SQL values: which type a mix of them takes, and how they become a column. */
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import { exact, multiply, parseExact } from '../data/exact.ts';
import { newBytes, newDoubles } from '../data/scratch.ts';
import type { Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import { numberVector, vectorOf, type Vector } from '../data/vector.ts';

export type Row = Readonly<Record<string, unknown>>;

// The kinds of value, as bits. A column's type depends only on the set that it has shown.
const BOOLEAN = 1;
const INTEGER = 2;
/** A bigint that a double would round. */
const BIG_INTEGER = 4;
const FLOAT = 8;
const NOT_FINITE = 16;
const STRING = 32;
const DATE = 64;
const JSON_VALUE = 128;

/** The first type that holds all of a column's kinds is its type; failing that, text. */
const TYPES: readonly (readonly [Type, number])[] = [
  ['unknown', 0],
  ['boolean', BOOLEAN],
  ['bigint', INTEGER | BIG_INTEGER],
  ['double precision', INTEGER | FLOAT | NOT_FINITE],
  ['numeric', INTEGER | BIG_INTEGER | FLOAT],
  ['timestamptz', DATE],
  ['json', JSON_VALUE],
];

export function typeOfKinds(kinds: number): Type {
  return TYPES.find(([, held]) => (kinds & ~held) === 0)?.[0] ?? 'text';
}

/** A value that JSON cannot hold as it is, back from a spool. */
export class Spelt {
  readonly kind: number;
  readonly text: string;

  constructor(kind: number, text: string) {
    this.kind = kind;
    this.text = text;
  }
}

/** 0 for NULL, which functions and symbols are too, as JSON has no place for them either. */
export function kindOf(value: unknown): number {
  if (typeof value === 'string') return STRING;
  if (typeof value === 'number') {
    return Number.isSafeInteger(value) ? INTEGER : Number.isFinite(value) ? FLOAT : NOT_FINITE;
  }
  if (typeof value === 'boolean') return BOOLEAN;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? INTEGER : BIG_INTEGER;
  if (typeof value !== 'object' || value === null) return 0;
  return value instanceof Spelt ? value.kind : value instanceof Date ? DATE : JSON_VALUE;
}

/** The spelling of a value that is not NULL. Nothing is lost in it, so any type can be read from it. */
export function textOf(value: unknown): string {
  if (typeof value !== 'object') return String(value as string | number | boolean | bigint);
  if (value instanceof Spelt) return value.text;
  try {
    return value instanceof Date ? value.toISOString() : jsonOf(value);
  } catch (cause) {
    const reason = messageOf(cause).split('\n')[0];
    throw new EddylineError(SqlState.dataException, `a value has no SQL form (${reason})`, { cause });
  }
}

/** JSON.stringify refuses bigints, so they pass through it as strings with a mark that no user's string has. */
function jsonOf(value: unknown): string {
  let mark: string | undefined;
  const marked = (_: string, part: unknown): unknown =>
    typeof part === 'bigint' ? `${(mark ??= crypto.randomUUID())}${part}` : part;
  const text = (JSON.stringify(value, marked) as string | undefined) ?? 'null';
  return mark === undefined ? text : text.replaceAll(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
}

/** One property of each row. What every object inherits, such as `constructor`, is no column. */
export function cellsOf(rows: readonly Row[], name: string): unknown[] {
  if (name in Object.prototype) return rows.map((row) => (Object.hasOwn(row, name) ? row[name] : undefined));
  return rows.map((row) => row[name]);
}

export function kindsOf(cells: readonly unknown[]): number {
  let kinds = 0;
  for (let i = 0; i < cells.length; i++) kinds |= kindOf(cells[i]);
  return kinds;
}

/** The fast path for numbers. Undefined if some value is neither NULL nor a number that plainly fits the type. */
export function plainNumbers(rows: readonly Row[], name: string, type: Type): Vector | undefined {
  const whole = type === 'bigint';
  if (!whole && type !== 'double precision') return undefined;
  const values = newDoubles(rows.length);
  let nulls: Uint8Array | null = null;
  for (let i = 0; i < rows.length; i++) {
    const value = rows[i][name];
    if (typeof value === 'number') {
      if (whole && !Number.isSafeInteger(value)) return undefined;
      // Adding zero turns -0, which no exact type has, into 0.
      values[i] = whole ? value + 0 : value;
    } else if (value === null || value === undefined) {
      (nulls ??= newBytes(rows.length).fill(0))[i] = 1;
      values[i] = 0;
    } else return undefined;
  }
  return numberVector(values, nulls);
}

/** The cells must fit the type. */
export function cellVector(cells: readonly unknown[], type: Type): Vector {
  const values = cells.map((cell) =>
    typeof cell === 'string' ? cell : kindOf(cell) === 0 ? null : valueOf(cell, type),
  );
  return vectorOf(type, values);
}

function valueOf(cell: unknown, type: Type): Value {
  if (type === 'boolean') return cell as boolean;
  if (type === 'double precision') return typeof cell === 'number' ? cell : Number(textOf(cell));
  if (type === 'timestamptz') {
    const valid = cell instanceof Date && !Number.isNaN(cell.getTime());
    return multiply(valid ? cell.getTime() : Date.parse(textOf(cell)), 1000);
  }
  if (type !== 'bigint' && type !== 'numeric') return textOf(cell);
  return typeof cell === 'bigint' ? exact(cell) : (parseExact(textOf(cell)) ?? null);
}
