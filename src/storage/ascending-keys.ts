import type { Batch } from '../data/batch.ts';
import { newBytes, newInts } from '../data/scratch.ts';

/** Numbers keys that come in order, by comparing each with the one before. Only keys made of numbers are tried. */
export class AscendingKeys {
  #last: readonly number[] = [];
  #scales: readonly number[] = [];
  #count = 0;

  /** Each row's id, and the rows that bring a new one. Undefined if the order is broken, and nothing is then noted. */
  add(keys: Batch): { readonly ids: Int32Array; readonly fresh: Int32Array } | undefined {
    const rises = newBytes(keys.length).fill(0);
    const first = this.#count === 0;
    if (first) rises[0] = 1;
    const [last, scales]: number[][] = [[], []];
    for (const [i, vector] of keys.columns().entries()) {
      if (vector.layout !== 'number' || vector.nulls?.includes(1) || (!first && vector.scale !== this.#scales[i]))
        return undefined;
      if (!markRises(vector.values, first ? 0 : this.#last[i], rises)) return undefined;
      last.push(vector.values[keys.length - 1]);
      scales.push(vector.scale);
    }
    const [ids, fresh] = [newInts(keys.length), newInts(keys.length + 1)];
    const added = numberRuns(rises, this.#count, ids, fresh);
    [this.#last, this.#scales] = [last, scales];
    this.#count += added;
    return { ids, fresh: fresh.subarray(0, added) };
  }
}

/** Settles the rows that the columns before this one left equal. Returns false if one of them falls, or is NaN. */
function markRises(values: Float64Array, before: number, rises: Uint8Array): boolean {
  for (let i = 0, previous = before; i < rises.length; previous = values[i++]) {
    if (!(values[i] >= previous) && rises[i] === 0) return false;
    rises[i] |= +(values[i] > previous);
  }
  return true;
}

function numberRuns(rises: Uint8Array, next: number, ids: Int32Array, fresh: Int32Array): number {
  let added = 0;
  for (let i = 0; i < rises.length; i++) {
    fresh[added] = i;
    added += rises[i];
    ids[i] = next + added - 1;
  }
  return added;
}
