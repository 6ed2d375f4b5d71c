/** Several batches as one, in arrays of its own. Weights are ignored. */
import { Batch } from './batch.ts';
import type { Type } from './types.ts';
import { numberVector, textVector, valuesOf, vectorOf, type Nulls, type Vector } from './vector.ts';

export function rowsIn(batches: readonly { readonly length: number }[]): number {
  return total(batches.map(({ length }) => length));
}

export function textBytesIn(batches: readonly Batch[]): number {
  return total(batches.flatMap((batch) => batch.columns()).map(textBytes));
}

function total(numbers: readonly number[]): number {
  return numbers.reduce((sum, each) => sum + each, 0);
}

function textBytes(vector: Vector): number {
  return vector.layout === 'text' ? vector.bytes.length : 0;
}

type Storage = new (bytes: number) => ArrayBufferLike;

/** Memory that other threads can read, where the platform has it. */
export const SharedStorage: Storage = globalThis.SharedArrayBuffer ?? ArrayBuffer;

export function concatenated(batches: readonly Batch[], types: readonly Type[], storage: Storage = ArrayBuffer): Batch {
  const lengths = batches.map(({ length }) => length);
  const columns = types.map((type, index) =>
    joinedVector(
      batches.map((batch) => batch.column(index)),
      lengths,
      type,
      storage,
    ),
  );
  return Batch.of(total(lengths), columns);
}

function joinedVector(parts: readonly Vector[], lengths: readonly number[], type: Type, storage: Storage): Vector {
  const rows = total(lengths);
  const nulls: Nulls = parts.some((part) => part.nulls?.includes(1)) ? new Uint8Array(new storage(rows)) : null;
  const firsts = lengths.map((_, i) => total(lengths.slice(0, i)));
  for (const [i, part] of parts.entries()) if (part.nulls !== null) nulls?.set(part.nulls, firsts[i]);

  if (parts.every((part) => part.layout === 'text')) {
    const bytes = new Uint8Array(new storage(total(parts.map(textBytes))));
    const [starts, ends] = [new Int32Array(new storage(4 * rows)), new Int32Array(new storage(4 * rows))];
    for (let i = 0, offset = 0; i < parts.length; offset += parts[i++].bytes.length) {
      bytes.set(parts[i].bytes, offset);
      setShifted(starts, firsts[i], parts[i].starts, offset);
      setShifted(ends, firsts[i], parts[i].ends, offset);
    }
    return textVector(bytes, starts, ends, nulls);
  }
  if (parts.every((part) => part.layout === 'number') && parts.every(({ scale }) => scale === parts[0].scale)) {
    const values = new Float64Array(new storage(8 * rows));
    for (const [i, part] of parts.entries()) values.set(part.values, firsts[i]);
    return numberVector(values, nulls, parts[0].scale);
  }
  const whole = vectorOf(
    type,
    parts.flatMap((part) => valuesOf(type, part)),
  );
  return whole.layout === 'object' ? whole : joinedVector([whole], [rows], type, storage);
}

function setShifted(to: Int32Array, first: number, from: Int32Array, shift: number): void {
  for (let i = 0; i < from.length; i++) to[first + i] = from[i] + shift;
}
