/** Which entries of an index can pass some filters. */
import type { SourceFilter } from '../../catalog/source.ts';
import { Batch } from '../../data/batch.ts';
import type { Field } from '../../data/types.ts';
import { comparatorOf, type Value } from '../../data/value.ts';
import { nullVector } from '../../data/vector.ts';
import { encodeKeys } from '../../storage/sort/keys.ts';
import { encodeRecords, recordsIn } from '../../storage/sort/records.ts';
import { KEY_ORDER, type Index } from './index-file.ts';

/** Lists of values for several columns are multiplied out only up to this many keys. */
const MAX_PRODUCT = 100_000;

export interface Probe {
  readonly index: Index;
  /** Ranks, each from one up to another. None is empty, and none overlaps another. */
  readonly ranges: readonly (readonly [from: number, to: number])[];
  readonly count: number;
  /** How many of the index's columns the filters restrict. */
  readonly depth: number;
}

/** Whether the filter's values have keys that compare with the column's. */
export function applies(filter: SourceFilter, { name, type }: Field): boolean {
  const isDecimal = (each: string): boolean => each === 'bigint' || each === 'numeric';
  return filter.column === name && (filter.type === type || (isDecimal(filter.type) && isDecimal(type)));
}

/** It uses equalities on the first columns, and then bounds on the next. Throws Damage. */
export function probe(index: Index, filters: readonly SourceFilter[]): Probe {
  let prefixes: Value[][] = [[]];
  let bounds: SourceFilter[] = [];
  for (const [depth, field] of index.key.entries()) {
    const own = filters.filter((filter) => applies(filter, field));
    const lists = own.filter(({ operator }) => operator === '=').map(({ values }) => values);
    const values = lists.toSorted((a, b) => a.length - b.length).at(0);
    if (values === undefined || (depth > 0 && prefixes.length * values.length > MAX_PRODUCT)) {
      bounds = own.filter(({ operator }) => operator !== '=');
      break;
    }
    const compare = comparatorOf(field.type);
    const distinct = values.toSorted(compare).filter((value, i, all) => i === 0 || compare(all[i - 1], value) !== 0);
    prefixes = prefixes.flatMap((prefix) => distinct.map((value) => [...prefix, value]));
  }

  const edge = (more: readonly Value[], past: boolean): number[] =>
    ranksOf(
      index,
      prefixes.map((prefix) => [...prefix, ...more]),
      past,
    );
  // No bound passes a NULL, and those come first.
  let [starts, ends] = [bounds.length > 0 ? edge([null], true) : edge([], false), edge([], true)];
  for (const { operator, values } of bounds) {
    const ranks = edge(values, operator === '>' || operator === '<=');
    if (operator.startsWith('>')) starts = starts.map((rank, i) => Math.max(rank, ranks[i]));
    else ends = ends.map((rank, i) => Math.min(rank, ranks[i]));
  }
  const ranges = starts.map((from, i) => [from, ends[i]] as const).filter(([from, to]) => from < to);
  const count = ranges.reduce((sum, [from, to]) => sum + to - from, 0);
  return { index, ranges, count, depth: (prefixes.at(0)?.length ?? 1) + Number(bounds.length > 0) };
}

/** For each of some beginnings of keys: the rank of the first entry that begins so, or with `past`, of the one after the last. */
function ranksOf({ key, reader }: Index, prefixes: readonly (readonly Value[])[], past: boolean): number[] {
  const { length } = prefixes;
  const types = key.slice(0, prefixes.at(0)?.length).map(({ type }) => type);
  const values = Batch.fromRows(types, prefixes);
  const columns = types.map((type, i) => ({ ...KEY_ORDER, type, vector: values.column(i) }));
  // A NULL that sorts last is above whatever can follow in a key.
  if (past) columns.push({ ...KEY_ORDER, nullsFirst: false, type: 'text', vector: nullVector('text', length) });
  const block = encodeRecords(encodeKeys(columns, length), Batch.of(length, []), []);
  return Array.from(recordsIn(block), (at) => reader.rank(block, at));
}
