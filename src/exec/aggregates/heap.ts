import { lengthOf, repeatsSpan, type Vector } from '../../data/vector.ts';

const [NUMBER_BYTES, STRING_BYTES, OBJECT_BYTES] = [16, 40, 64];

/** About how much of the JavaScript heap a vector takes as separate values. */
export function heapBytes(vector: Vector): number {
  if (vector.layout !== 'text') return lengthOf(vector) * (vector.layout === 'number' ? NUMBER_BYTES : OBJECT_BYTES);
  const { starts, ends } = vector;
  let bytes = starts.length * STRING_BYTES;
  for (let i = 0; i < starts.length; i++) if (!repeatsSpan(starts, ends, i)) bytes += ends[i] - starts[i];
  return bytes;
}
