/** Tells from a row group's statistics that a filter rejects all its rows. Whatever is in doubt, it keeps. */
import type { SourceFilter } from '../../catalog/source.ts';
import { toDouble, type Exact } from '../../data/exact.ts';
import type { Type } from '../../data/types.ts';
import { comparatorOf, type Value } from '../../data/value.ts';
import { textVector, valueAt } from '../../data/vector.ts';
import { wordsOf } from '../../data/words.ts';
import type { Scalar } from '../columnar/scalar.ts';
import { TEXT, UUID } from '../columnar/strings.ts';
import type { Footer, RowGroup, SchemaNode, Thrift } from './footer.ts';

const SIGNED_TYPES = new Set(['BOOLEAN', 'INT32', 'INT64', 'FLOAT', 'DOUBLE']);

/** Whether the scalar's values sort as the stored ones do, and can be compared with constants of this type. */
export function canPrune(leaf: SchemaNode, scalar: Scalar, type: Type): boolean {
  if (scalar.type === 'text') return type === 'text' && (scalar === TEXT || scalar === UUID);
  if (scalar.type === 'bigint' && (type === 'numeric' || type === 'double precision')) return true;
  return type === scalar.type && leaf.physical !== 'INT96' && type !== 'json' && type !== 'interval';
}

export function rejects(
  filter: SourceFilter,
  leaf: SchemaNode,
  scalar: Scalar,
  group: RowGroup,
  footer: Footer,
): boolean {
  const statistics = group.statistics[leaf.leaf as number];
  if (statistics === undefined) return false;
  if (Number(statistics.field_3) === group.rows) return true;
  const stored = storedBounds(statistics, leaf, footer).map((bytes) => boundIn(bytes, scalar));
  if (stored.length === 0 || stored.some((bound) => bound === null || Number.isNaN(bound))) return false;
  const compare = comparatorOf(filter.type);
  const widened = filter.type === 'double precision' && scalar.type === 'bigint';
  const [least, stated] = widened ? stored.map((bound) => toDouble(bound as Exact)) : stored;
  if (compare(least, stated) > 0) return false;
  const most = trueMaximum(stated, scalar, statistics);
  return filter.values.every((value) => {
    const [below, above] = [compare(value, least), compare(value, most)];
    return { '=': below < 0 || above > 0, '<': below <= 0, '<=': below < 0, '>': above >= 0, '>=': above > 0 }[
      filter.operator
    ];
  });
}

/** Whether the statistics give away that a column of times has digits beyond microseconds. */
export function showsNanoseconds({ annotation, repetition, leaf }: SchemaNode, { groups }: Footer): boolean {
  if (annotation.digits !== 9 || repetition > 0) return false;
  const isFine = (bound: unknown): boolean =>
    bound instanceof Uint8Array && bound.length === 8 && wordsOf(bound).getBigInt64(0, true) % 1000n !== 0n;
  return groups.some(({ statistics }) => {
    const { field_5: most, field_6: least } = statistics[leaf as number] ?? {};
    return isFine(most) || isFine(least);
  });
}

function trueMaximum(stated: Value, scalar: Scalar, { field_7: exact, field_9: nans }: Thrift): Value {
  // Statistics leave out NaN, which is above every number.
  if (scalar.type === 'double precision') return nans === 0n ? stated : NaN;
  // Some writers cut a long maximum short without raising it.
  return scalar === TEXT && exact !== true ? `${stated as string}\u{10ffff}` : stated;
}

/** The least and the greatest, or nothing if they were not found in the type's own order. */
function storedBounds(statistics: Thrift, leaf: SchemaNode, { ordered, writer }: Footer): (Uint8Array | undefined)[] {
  const { field_1: oldMost, field_2: oldLeast, field_5: most, field_6: least } = statistics;
  // The older fields compare everything as signed numbers or signed bytes.
  if (SIGNED_TYPES.has(leaf.physical as string) && leaf.annotation.unsigned !== true)
    return least === undefined ? [oldLeast, oldMost] : [least, most];
  // Until Arrow 4, its writer put decimals that are stored as bytes in the wrong order.
  const misordered = leaf.annotation.name === 'DECIMAL' && writer.startsWith('parquet-cpp version');
  return ordered[leaf.leaf as number] && !misordered ? [least, most] : [];
}

/** Null if it is missing or is no value of the type, as text that was cut inside a character is not. */
function boundIn(bytes: Uint8Array | undefined, scalar: Scalar): Value {
  if (!(bytes instanceof Uint8Array) || bytes.length !== (scalar.width ?? bytes.length)) return null;
  try {
    const vector =
      scalar.width === undefined
        ? scalar.decode(textVector(bytes, Int32Array.of(0), Int32Array.of(bytes.length)))
        : scalar.decode(bytes, null);
    return valueAt(scalar.type, vector, 0);
  } catch {
    return null;
  }
}
