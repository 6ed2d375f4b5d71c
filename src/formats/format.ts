/**
 * Bytes to batches, for CSV and JSON in UTF-8.
 *
 * A file is a preamble and then records, with a *boundary* before each and after the last. In CSV a boundary follows
 * every line break outside quotes. In JSON it follows the last byte of a record, so white space and an array's comma
 * belong to the record after them, and a record never waits for its successor.
 *
 * The caller moves the bytes: it presents what was not consumed again, with more behind it. Each attempt rescans the
 * unfinished record, so once that is large it should wait for the bytes to double. A record that passes
 * MAX_RECORD_BYTES is a fault. The caller also counts lines: every line here is relative to the bytes given.
 */
import type { Decoder, Fault, FormatName, Layout, ReadOptions, Sniffed, Surveyed, Window } from './layout.ts';

export type { Decoded, Decoder, Fault, FormatName, Layout, ReadOptions, Widened, Window } from './layout.ts';

/** Picks by the path's extension (ignoring `.gz`), else by the content type, else by the first bytes. */
export declare function detectFormat(path: string, contentType: string | undefined, head: Uint8Array): FormatName;

/** Checks the named options of `read_csv` or `read_json`, and throws an EddylineError for a bad one. */
export declare function readOptions(format: FormatName, named: Readonly<Record<string, unknown>>): ReadOptions;

/**
 * Finds the layout from a file's first bytes, which may end anywhere; `last` says that they are the whole file.
 * Gives undefined, unless `last`, until they hold a whole record. A fault's line counts from 0, as always.
 */
export declare function sniff(
  format: FormatName,
  bytes: Uint8Array,
  last: boolean,
  options: ReadOptions,
  timeZone: string,
): Sniffed | Fault | undefined;

/**
 * Decodes the `wanted` columns, in that order; with none it still counts and checks the records. A JSON key that the
 * layout lacks widens it if `watchNewColumns` is set, and is skipped otherwise.
 */
export declare function createDecoder(layout: Layout, wanted: readonly string[], watchNewColumns: boolean): Decoder;

/** Widens every column, and adds new ones, to fit the records that `decode` would take. */
export declare function survey(layout: Layout, bytes: Uint8Array, window: Window): Surveyed | Fault;

/** The layout that fits whatever either does, for two that were widened apart from a common one. */
export declare function mergeLayouts(a: Layout, b: Layout): Layout;

/**
 * The likely first boundary after offset 0 in bytes from the middle of a file, or -1 if none shows; 64 kB is plenty.
 * So for a split at offset n, pass the bytes from n - 1: the guess is right if decoding up to `stop` n ends there.
 */
export declare function guessStart(layout: Layout, bytes: Uint8Array): number;
