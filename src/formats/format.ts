/**
 * Bytes to batches, for CSV and JSON in UTF-8.
 *
 * A file is a preamble and then records, with a *boundary* before each and after the last. In CSV a boundary follows
 * every line break outside quotes. In JSON it follows the last byte of a record, so white space and an array's comma
 * belong to the record after them, and a record never waits for its successor.
 *
 * The caller moves the bytes: it presents what was not consumed again, with more behind it. Each attempt rescans the
 * unfinished record, so once that is large it should wait for the bytes to double. A record that passes
 * 64 MB is a fault. The caller also counts lines: every line here is relative to the bytes given.
 */
import { guessCsvStart } from './csv/guess-start.ts';
import { RecordDecoder } from './decoder.ts';
import { withColumns } from './inference.ts';
import { guessElementStart, guessSequenceStart } from './json/guess-start.ts';
import type { Decoder, Layout } from './layout.ts';

export { survey } from './decoder.ts';
export type { Decoder, Fault, Layout, Widened, Window } from './layout.ts';
export { readOptions } from './options.ts';
export { sniff } from './sniff.ts';

/**
 * Decodes the `wanted` columns, in that order; with none it still counts and checks the records. A JSON key that the
 * layout lacks widens it if `watchNewColumns` is set, and is skipped otherwise.
 */
export function createDecoder(layout: Layout, wanted: readonly string[], watchNewColumns: boolean): Decoder {
  return new RecordDecoder(layout, wanted, watchNewColumns);
}

/** The layout that fits whatever either does, for two that were widened apart from a common one. */
export function mergeLayouts(a: Layout, b: Layout): Layout {
  return withColumns(a, b.columns);
}

/**
 * The likely first boundary after offset 0 in bytes from the middle of a file, or -1 if none shows; 64 kB is plenty.
 * So for a split at offset n, pass the bytes from n - 1: the guess is right if decoding up to `stop` n ends there.
 */
export function guessStart({ dialect }: Layout, bytes: Uint8Array): number {
  if (dialect.format === 'csv') return guessCsvStart(dialect, bytes);
  return dialect.array ? guessElementStart(bytes) : guessSequenceStart(bytes);
}
