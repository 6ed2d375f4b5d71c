/** The general aggregates. An example reads the columns x and y of the reference's sample table. */
import { add, divide, type Exact } from '../../data/exact.ts';
import { addIntervals, divideInterval } from '../../data/interval.ts';
import { jsonArray, jsonObject } from '../../data/json-text.ts';
import type { Value } from '../../data/value.ts';
import { aggregate, type AggregateFunction, type Fold } from '../definition.ts';
import { refuseNesting } from './arrays.ts';
import { extreme } from './general.ts';
import { bitAnd, bitOr, bitXor } from './integers.ts';
import { bothNames } from './json-access.ts';
import { toMember } from './json-build.ts';
import { checkLength, DOUBLE, jsonsOf } from './support.ts';

export function counting(): Fold<unknown[], number> {
  let count = 0;
  return {
    add() {
      count++;
    },
    result: () => count,
    save: () => [count],
    merge: ([more]) => void (count += more as number),
  };
}

/** Combines the values two at a time. */
function reducing<T>(combine: (a: T, b: T) => T): Fold<[T], NonNullable<T>> {
  let state: T | undefined;
  const include = (value: T): void => {
    state = state === undefined ? value : combine(state, value);
  };
  return {
    add: include,
    result: () => state ?? null,
    save: () => (state === undefined ? [] : [state as Value]),
    merge: (saved) => saved.forEach((value) => include(value as T)),
  };
}

function averaging<T, R>(plus: (a: T, b: T) => T, over: (sum: T, count: number) => R): Fold<[T], R> {
  const sum = reducing(plus);
  let count = 0;
  return {
    add(value) {
      sum.add(value);
      count++;
    },
    result: () => (count === 0 ? null : over(sum.result() as T, count)),
    save: () => [count, sum.result() as Value],
    merge([more, total]) {
      if (total !== null) sum.add(total as T);
      count += more as number;
    },
  };
}

/** Keeps something of each row, and makes the result from them all. */
export function collecting<A extends unknown[], T, R>(
  item: (...args: A) => T,
  finish: (items: readonly T[]) => R,
): Fold<A, R> {
  const items: T[] = [];
  return {
    add: (...args) => void items.push(item(...args)),
    result: () => (items.length === 0 ? null : finish(items)),
  };
}

function joining(): Fold<[string | null, string | null], string> {
  let joined: string | null = null;
  return {
    add(text, delimiter) {
      if (text === null) return;
      joined = joined === null ? text : joined + (delimiter ?? '') + text;
      checkLength(joined.length);
    },
    result: () => joined,
  };
}

function addDoubles(a: number, b: number): number {
  return a + b;
}

function bitwise(operation: string, combine: (a: Exact, b: Exact) => Exact): AggregateFunction {
  const name = `bit_${operation}`;
  return aggregate({
    name,
    args: ['bigint'],
    returns: 'bigint',
    start: () => reducing(combine),
    doc: `The bitwise ${operation} of the values.`,
    example: `${name}(x)`,
  });
}

const count = { name: 'count', returns: 'bigint', accumulator: 'count', start: counting } as const;
const sum = { name: 'sum', accumulator: 'sum' } as const;
const logical = { args: ['boolean'], returns: 'boolean' } as const;

const min = aggregate({
  name: 'min',
  args: ['T'],
  returns: 'T',
  accumulator: 'min',
  start: (site) => reducing(extreme(-1, site)),
  doc: 'The least value.',
  example: 'min(x)',
});

export const generalAggregates: readonly AggregateFunction[] = [
  aggregate({ ...count, args: [], doc: 'The number of rows, or of values that are not NULL.', example: 'count(*)' }),
  aggregate({ ...count, args: ['any'] }),
  aggregate({
    ...sum,
    args: ['bigint'],
    returns: 'bigint',
    start: () => reducing(add),
    doc: 'The total, which for exact types never rounds or overflows.',
    example: 'sum(x)',
  }),
  aggregate({ ...sum, args: ['numeric'], returns: 'numeric', start: () => reducing(add) }),
  aggregate({ ...sum, args: [DOUBLE], returns: DOUBLE, start: () => reducing(addDoubles) }),
  aggregate({ name: 'sum', args: ['interval'], returns: 'interval', start: () => reducing(addIntervals) }),
  aggregate({
    name: 'avg',
    args: ['numeric'],
    returns: DOUBLE,
    start: () => averaging(add, divide),
    doc: 'The mean: the total, divided once.',
    example: 'avg(x)',
  }),
  aggregate({
    name: 'avg',
    args: [DOUBLE],
    returns: DOUBLE,
    start: () => averaging(addDoubles, (total, n) => total / n),
  }),
  aggregate({
    name: 'avg',
    args: ['interval'],
    returns: 'interval',
    start: () => averaging(addIntervals, divideInterval),
  }),
  min,
  aggregate({
    name: 'max',
    args: ['T'],
    returns: 'T',
    accumulator: 'max',
    start: (site) => reducing(extreme(1, site)),
    doc: 'The greatest value.',
    example: 'max(x)',
  }),
  {
    ...min,
    name: 'any_value',
    doc: 'One of the values: the least, so that it does not depend on the order of rows.',
    example: 'any_value(x)',
  },
  aggregate({
    ...logical,
    name: 'bool_and',
    aliases: ['every'],
    accumulator: 'min',
    start: () => reducing<boolean>((a, b) => a && b),
    doc: 'Whether every value is true.',
    example: 'bool_and(x > 1)',
  }),
  aggregate({
    ...logical,
    name: 'bool_or',
    accumulator: 'max',
    start: () => reducing<boolean>((a, b) => a || b),
    doc: 'Whether any value is true.',
    example: 'bool_or(x > 1)',
  }),
  bitwise('and', bitAnd),
  bitwise('or', bitOr),
  bitwise('xor', bitXor),
  aggregate({
    name: 'string_agg',
    args: ['text', 'text'],
    returns: 'text',
    acceptsNull: true,
    start: joining,
    doc: 'Joins the texts, with a delimiter before each but the first.',
    example: "string_agg(x::text, '-' ORDER BY x DESC)",
  }),
  aggregate({
    name: 'array_agg',
    args: ['T'],
    returns: 'T[]',
    acceptsNull: true,
    start({ types }) {
      refuseNesting(types[0]);
      return collecting(
        (value: Value) => value,
        (values) => [...values],
      );
    },
    doc: 'An array of the values, with any NULLs.',
    example: 'array_agg(x ORDER BY y)',
  }),
  aggregate({
    ...bothNames('json_agg'),
    args: ['any'],
    returns: 'json',
    acceptsNull: true,
    start: (site) => collecting((value: Value) => jsonsOf([value], site)[0], jsonArray),
    doc: 'A JSON array of the values, with any NULLs.',
    example: 'json_agg(x ORDER BY y)',
  }),
  aggregate({
    ...bothNames('json_object_agg'),
    args: ['any', 'any'],
    returns: 'json',
    acceptsNull: true,
    start: (site) =>
      collecting(
        (...pair: [Value, Value]) => toMember(...(jsonsOf(pair, site) as [string, string])),
        (members) => jsonObject(new Map(members)),
      ),
    doc: 'A JSON object of keys and values; a repeated key keeps its last value.',
    example: 'json_object_agg(y, x ORDER BY y)',
  }),
];
