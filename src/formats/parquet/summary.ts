/** The statistics of a column chunk that is being written, by which readers skip it. */
import { digitsAt, type Exact } from '../../data/exact.ts';
import { compareBytes, encodeUtf8 } from '../../data/utf8.ts';
import { comparatorOf, type Value } from '../../data/value.ts';
import { lengthOf, valueAt, type TextVector, type Vector } from '../../data/vector.ts';
import type { Form } from '../columnar/forms.ts';
import type { Statistics } from './metadata.ts';

/** `present` holds the values of `rows` rows, less the NULLs. */
export function summarize(present: readonly Vector[], { type, scale }: Form, rows: number): Statistics {
  const nulls = { null_count: BigInt(present.reduce((left, vector) => left - lengthOf(vector), rows)) };
  if (type === 'json' || type === 'interval' || nulls.null_count === BigInt(rows)) return nulls;
  const candidates = present.flatMap((vector) =>
    vector.layout === 'object' ? vector.values : extremeRows(vector).map((row) => valueAt(type, vector, row)),
  );
  // Readers disagree on where NaN belongs.
  if (candidates.some((value) => Number.isNaN(value))) return nulls;
  const compare = comparatorOf(type);
  const stored = (value: Value, zero: number): Statistics['min_value'] => {
    if (type === 'text') return encodeUtf8(value as string);
    if (type === 'double precision') return value === 0 ? zero : (value as number);
    return type === 'boolean' || type === 'date' ? (value as boolean | number) : digitsAt(value as Exact, scale);
  };
  return {
    ...nulls,
    min_value: stored(
      candidates.reduce((a, b) => (compare(a, b) <= 0 ? a : b)),
      -0,
    ),
    max_value: stored(
      candidates.reduce((a, b) => (compare(a, b) >= 0 ? a : b)),
      0,
    ),
    ...(type === 'double precision' && { nan_count: 0n }),
  };
}

function extremeRows(vector: Vector & { layout: 'number' | 'text' }): number[] {
  if (lengthOf(vector) === 0) return [];
  return vector.layout === 'text' ? extremeTexts(vector) : extremeNumbers(vector.values);
}

/** A NaN is given alone. */
function extremeNumbers(values: Float64Array): number[] {
  let [least, most] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    if (values[i] < values[least]) least = i;
    else if (values[i] > values[most]) most = i;
    else if (Number.isNaN(values[i])) return [i];
  }
  return [least, most];
}

function extremeTexts({ bytes, starts, ends }: TextVector): number[] {
  let [least, most] = [0, 0];
  for (let i = 1; i < starts.length; i++) {
    if (compareBytes(bytes, starts[i], ends[i], bytes, starts[least], ends[least]) < 0) least = i;
    else if (compareBytes(bytes, starts[i], ends[i], bytes, starts[most], ends[most]) > 0) most = i;
  }
  return [least, most];
}
