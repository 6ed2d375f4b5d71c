import { Batch } from '../../data/batch.ts';
import { newInts } from '../../data/scratch.ts';
import type { Field } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { gather, vectorOf } from '../../data/vector.ts';
import { conform } from '../combine.ts';

/** How one file's batches become its set's. It is plain data, for crossing threads. */
export interface Shape {
  /** The columns that are read from the file. */
  readonly from: readonly Field[];
  /** Those that come from its path. */
  readonly constants: readonly (Field & { readonly value: Value })[];
  readonly to: readonly Field[];
  readonly timeZone: string;
}

export function shaped(batch: Batch, { from, constants, to, timeZone }: Shape): Batch {
  const repeated = constants.map(({ type, value }) => gather(vectorOf(type, [value]), newInts(batch.length).fill(0)));
  return conform(batch.beside(Batch.of(batch.length, repeated)), [...from, ...constants], to, timeZone);
}
