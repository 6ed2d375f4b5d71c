/** The contract between the engine and anything that can be read as a table. */
import type { Batch } from '../data/batch.ts';
import type { EddylineError } from '../data/errors.ts';
import type { Field, Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import type { Budget, Host } from '../host/host.ts';

export interface Source {
  /**
   * Begins one query's use of the source, and resolves once its columns are known. Whatever is read to learn them
   * must be kept for the scan, not fetched again.
   */
  open(context: SourceContext): Promise<Relation>;
}

export interface SourceContext {
  /** What to call the source in messages. It holds no secrets. */
  readonly name: string;
  readonly host: Host;
  readonly budget: Budget;
  /** Shows the source's requests in the progress reports while it is still being opened. */
  readonly report?: (transfer: Transfer) => void;
  readonly fired: Fired;
  /**
   * Says that a part of the table which the query can do without has failed, so that the answer is `incomplete`. It
   * throws the error if the rows are to be stored, since nothing would then mark them, or if the part is `needed` and
   * the query does not allow an incomplete answer.
   */
  readonly lost: (error: EddylineError, needed?: boolean) => void;
  /** Whether a scan may throw Restart. It may not once rows that cannot be taken back have left the engine. */
  readonly mayRestart?: () => boolean;
  /** Aborts when the query ends, for whatever reason. */
  readonly signal: AbortSignal;
}

/** Tells EXPLAIN ANALYZE that a rule has changed course. `rule` is a word or two, and `reason` holds no secrets. */
export type Fired = (rule: string, reason: string) => void;

/** A source as one query sees it. Every scan of it gives the same rows. */
export interface Relation {
  /** The columns as known so far. A scan may widen them: see SchemaChange. */
  readonly columns: readonly Field[];
  /** True while a later record may still bring a column that is not listed, as in JSON. */
  readonly mayGrow?: boolean;
  /** True once it is known to have no records to learn columns from. Any name is then a column of NULLs. */
  readonly blank?: boolean;
  /** True if reading costs only processor time. The engine reads such relations in turn, and the others all at once. */
  readonly local?: boolean;
  /** A guess, which may improve as it is read. */
  readonly estimatedRows?: number;
  /** What has been fetched so far. */
  readonly transfer?: Transfer;
  /** The same for each access method, where there are several. */
  readonly methods?: readonly { readonly name: string; readonly transfer: Transfer }[];
  /** Columns whose values no two rows share. */
  readonly key?: readonly string[];

  /**
   * Yields every row, in the source's own order, and then COVERED. A scan that ends without it was cut short, and
   * fails the query. It may be called several times, also concurrently, and must let go of what it holds when it
   * is left early or `signal` aborts. The batches are the engine's to keep. Absent if there are only look-ups.
   */
  scan?(request: ScanRequest, signal: AbortSignal): AsyncIterable<Batch | Coverage>;

  /** Ways to fetch just the rows that have given values in some columns. Those columns must be listed from the start. */
  readonly lookups?: readonly Lookup[];

  /** The `api` whose capacity the scan uses. */
  readonly api?: string;

  /** Whether a scan can make use of a filter. No I/O. The engine applies every filter itself too. */
  accepts?(filter: SourceFilter): boolean;
  /** Its scans can also make use of `anyOf`. */
  readonly takesAnyOf?: boolean;

  /**
   * For inferred types: reads all the rest, or with `wait` false what has arrived so far, and widens every column to
   * fit. Resolves to whether anything changed.
   */
  survey?(wait: boolean): Promise<boolean>;

  /** For DESCRIBE: what was detected about a column and about its file, in words. Each is '' if all is plain. */
  detected?(column: string): { readonly spelling: string; readonly layout: string };

  /** Called once, when the query ends. */
  close?(): void;
}

/** The most pages that an API's scan fetches ahead of the query, and so may still spend once it is stopped. */
export const READ_AHEAD_PAGES = 16;

export interface ScanRequest {
  /** The columns to deliver, by name and in this order, in the types that `columns` now gives them. */
  readonly columns: readonly string[];
  /** The query depends on which columns exist (it says `*`, or names one not yet seen), so a new one is a SchemaChange. */
  readonly watchNewColumns: boolean;
  /** Accepted filters. The scan may leave out rows that fail them, and coverage is then of the rest. */
  readonly filters?: readonly SourceFilter[];
  /** The branches of an OR, as accepted filters. The scan may leave out rows that fail some filter of every one. */
  readonly anyOf?: readonly (readonly SourceFilter[])[];
  /**
   * The query may well stop after about this many rows, or with Infinity, at any point. It is only a guide to page
   * sizes and read-ahead: the scan must go on for as long as it is pulled.
   */
  readonly limit?: number;
}

/** A comparison of a column with constants, which are not NULL. Only `=` has several, and means any of them. */
export interface SourceFilter {
  readonly column: string;
  readonly operator: '=' | '<' | '<=' | '>' | '>=';
  readonly type: Type;
  readonly values: readonly Value[];
  /** It comes from a join's keys, not from the query's text. So it must neither add rows to the table nor fail it. */
  readonly derived?: true;
}

export interface Lookup {
  /** The columns whose values make up a key. */
  readonly needs: readonly string[];
  /** For EXPLAIN ANALYZE. It holds no secrets. */
  readonly name?: string;
  /** What the engine goes by, where it has a choice of access methods. */
  readonly capacity?: Capacity;
  /**
   * Resolves once all rows with the key are in hand, which is its coverage; there may be none. The engine asks for
   * each key once in a query, never with a NULL, and for thousands at a time: pacing and batching are the source's work.
   * `columns` are those that the query is known to want. `signal` aborts when the query ends or the reply is no
   * longer wanted, and the key may then be asked for again.
   */
  fetch(
    key: readonly Value[],
    types: readonly Type[],
    columns: readonly string[],
    signal?: AbortSignal,
  ): Promise<Found>;
  /** False for a key that cannot be sent, and so finds nothing. A table that has a scan is then scanned. */
  reaches?(key: readonly Value[], types: readonly Type[]): boolean;
}

export interface Capacity {
  /** Keys in one request. The default is 1. */
  readonly batch?: number;
  /** Requests in flight at once. The default is 16. */
  readonly concurrency?: number;
  /** Requests a second, if that is limited. */
  readonly rateLimit?: number;
  /** How many more requests the server will take before it imposes a wait, if it has said. */
  readonly quota?: number;
  /** Access methods with the same `api` share all of these but `batch`. */
  readonly api?: string;
}

/**
 * Gives exactly the rows with one key. It is called again for each plan and each mention of the table, with the columns
 * in the types that were planned, and throws SchemaChange if those are no longer the relation's or do not fit the rows.
 */
export type Found = (columns: readonly Field[], watchNewColumns: boolean) => Batch;

export interface Transfer {
  readonly bytes: number;
  readonly totalBytes?: number;
  readonly requests: number;
  /** How many of the requests repeated one that had failed or been refused. */
  readonly retries?: number;
  /** True while its requests are held back by a rate limit or a back-off. */
  readonly throttled?: boolean;
}

/** A source's statement that it has delivered all its rows. It follows them, and never follows a failure. */
export interface Coverage {
  readonly covers: 'everything';
}

export const COVERED: Coverage = { covers: 'everything' };

/**
 * Thrown by a scan that meets a value which does not fit its column's type, or a column that it was told to watch
 * for. The relation has already updated `columns`. The engine plans again and scans from the start; the new scan
 * should cut its batches at the same rows, so that the engine can tell whether the rows it has delivered still stand.
 */
export class SchemaChange extends Error {
  /** The first column at fault, in its new type. */
  readonly column: Field;
  /** Where the value stands: a line of a file, or else the record's number. Both count from 1. */
  readonly line: number;
  /** How the user can declare the column, so that nothing needs to change. */
  readonly hint: string;
  /** Some column's name now means another field, so its values are not just the old ones in a wider type. */
  readonly redefines: boolean;

  constructor(column: Field, line: number, hint: string, redefines = false) {
    super(`column "${column.name}" turned out to be ${column.type} at line ${line}`);
    this.column = column;
    this.line = line;
    this.hint = hint;
    this.redefines = redefines;
  }
}

/** Thrown by a scan that takes back the rows it has given. The engine plans again, and scans from the start. */
export class Restart extends Error {}
