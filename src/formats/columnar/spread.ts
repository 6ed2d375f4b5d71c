import { newDoubles, newInts } from '../../data/scratch.ts';
import type { Type } from '../../data/types.ts';
import { numberVector, textVector, vectorOf, type Vector } from '../../data/vector.ts';

/** Puts the values of `dense`, which may have NULLs of its own, in the rows that `gaps` does not mark as NULL. */
export function spread(dense: Vector, gaps: Uint8Array, type: Type): Vector {
  let next = 0;
  if (dense.layout === 'object')
    return vectorOf(
      type,
      Array.from(gaps, (gap) => (gap ? null : dense.values[next++])),
    );
  const own = dense.nulls;
  const nulls = own === null ? gaps : gaps.map((gap) => gap || own[next++]);
  return dense.layout === 'text'
    ? textVector(dense.bytes, spreadInts(dense.starts, gaps), spreadInts(dense.ends, gaps), nulls)
    : numberVector(spreadDoubles(dense.values, gaps), nulls, dense.scale);
}

function spreadDoubles(dense: Float64Array, gaps: Uint8Array): Float64Array {
  const values = newDoubles(gaps.length);
  for (let i = 0, from = 0; i < gaps.length; i++) values[i] = gaps[i] === 1 ? 0 : dense[from++];
  return values;
}

function spreadInts(dense: Int32Array, gaps: Uint8Array): Int32Array {
  const values = newInts(gaps.length);
  for (let i = 0, from = 0; i < gaps.length; i++) values[i] = gaps[i] === 1 ? 0 : dense[from++];
  return values;
}
