/** The contract between COPY and a format that it can write. */
import type { WritableFormat, WriteOptionsOf } from '../catalog/formats/formats.ts';
import type { Batch } from '../data/batch.ts';
import type { Field } from '../data/types.ts';

export interface Rows {
  /** Their names differ, and their types hold to the end: if one widens, the writer is dropped and another begun. */
  readonly columns: readonly Field[];
  /** Unweighted and of any size. Each dies when the next is asked for, so what is kept must be copied. */
  readonly batches: AsyncIterable<Batch>;
  /** The session's, for formats that write a `timestamptz` as local time. */
  readonly timeZone: string;
}

/** Appends to the file. The bytes may be overwritten once it has resolved, and the next call must wait for that. */
export type Sink = (bytes: Uint8Array) => Promise<void>;

/**
 * Writes a whole file, as the batches come. What they or the sink throw must pass through as it is. If a late value
 * does not fit what it has written, it resolves to another writer, which is given an empty file and the rows anew.
 */
export type Writer<F extends WritableFormat> = (
  rows: Rows,
  options: WriteOptionsOf<F>,
  sink: Sink,
) => Promise<Writer<F> | void>;
