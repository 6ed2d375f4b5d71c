/** Single SQL values: what constants, general functions and the edges of the engine work with. */
import { compareExact, type Decimal, type Exact } from './exact.ts';
import { compareJson } from './json-order.ts';
import { elementType, isArrayType, isExactType, type ArrayType, type ScalarType, type Type } from './types.ts';
import { compareStrings } from './utf8.ts';

export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly micros: number;
}

/** How a non-null value of each type is held. */
interface ScalarValues {
  unknown: never;
  boolean: boolean;
  bigint: Exact;
  numeric: Exact;
  'double precision': number;
  text: string;
  /** Days since 1970-01-01. */
  date: number;
  /** Microseconds since midnight. */
  time: number;
  /** Microseconds since 1970-01-01 00:00. A double is exact only within 285 years of that, hence Exact. */
  timestamp: Exact;
  /** The same, in UTC. */
  timestamptz: Exact;
  interval: Interval;
  /** Valid JSON text, as its source spelt it: parsing it would round long numbers. */
  json: string;
}

export type Value = null | boolean | number | string | Decimal | Interval | readonly Value[];

export type ValueOf<T extends Type> = T extends ScalarType
  ? ScalarValues[T]
  : T extends `${infer E extends ScalarType}[]`
    ? readonly (ScalarValues[E] | null)[]
    : never;

export const MICROS_PER_DAY = 86_400_000_000;

/** Orders two non-null values of one type. */
export type Comparator = (a: Value, b: Value) => number;

export function comparatorOf(type: Type): Comparator {
  if (isArrayType(type)) return arrayComparator(type) as Comparator;
  if (isExactType(type)) return compareExact as Comparator;
  if (type === 'text') return compareStrings as Comparator;
  if (type === 'json') return compareJson as Comparator;
  return (type === 'interval' ? compareIntervals : compareDoubles) as Comparator;
}

/** As in PostgreSQL, NaN equals itself and is above every other number. */
export function compareDoubles(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : a === b ? 0 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** For ordering, a month is 30 days and a day 24 hours. */
export function intervalSpan({ months, days, micros }: Interval): number {
  return (months * 30 + days) * MICROS_PER_DAY + micros;
}

function compareIntervals(a: Interval, b: Interval): number {
  return intervalSpan({ months: a.months - b.months, days: a.days - b.days, micros: a.micros - b.micros });
}

/** Element by element, with NULL last. */
function arrayComparator(type: ArrayType): (a: readonly Value[], b: readonly Value[]) => number {
  const compare = comparatorOf(elementType(type));
  return (a, b) => {
    for (let i = 0; i < a.length && i < b.length; i++) {
      const order =
        a[i] === null || b[i] === null ? Number(a[i] === null) - Number(b[i] === null) : compare(a[i], b[i]);
      if (order !== 0) return order;
    }
    return a.length - b.length;
  };
}
