/** The contract between the engine and anything that can be read as a table. */
import type { Batch } from '../data/batch.ts';
import type { Field } from '../data/types.ts';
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
  /** Aborts when the query ends, for whatever reason. */
  readonly signal: AbortSignal;
}

/** A source as one query sees it. Every scan of it gives the same rows. */
export interface Relation {
  /** The columns as known so far. A scan may widen them: see SchemaChange. */
  readonly columns: readonly Field[];
  /** True while a later record may still bring a column that is not listed, as in JSON. */
  readonly mayGrow?: boolean;
  /** True if reading costs only processor time. The engine reads such relations in turn, and the others all at once. */
  readonly local?: boolean;
  /** A guess, for planning. */
  readonly estimatedRows?: number;
  /** What has been fetched so far. */
  readonly transfer?: Transfer;

  /**
   * Yields every row, in the source's own order, and then COVERED. A scan that ends without it was cut short, and
   * fails the query. It may be called several times, also concurrently, and must let go of what it holds when it
   * is left early or `signal` aborts. The batches are the engine's to keep.
   */
  scan(request: ScanRequest, signal: AbortSignal): AsyncIterable<Batch | Coverage>;

  /**
   * For inferred types: reads all the rest, or with `wait` false what has arrived so far, and widens every column to
   * fit. Resolves to whether anything changed.
   */
  survey?(wait: boolean): Promise<boolean>;

  /** Called once, when the query ends. */
  close?(): void;
}

export interface ScanRequest {
  /** The columns to deliver, by name and in this order, in the types that `columns` now gives them. */
  readonly columns: readonly string[];
  /** The query depends on which columns exist (it says `*`, or names one not yet seen), so a new one is a SchemaChange. */
  readonly watchNewColumns: boolean;
}

export interface Transfer {
  readonly bytes: number;
  readonly totalBytes?: number;
  readonly requests: number;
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

  constructor(column: Field, line: number, hint: string) {
    super(`column "${column.name}" turned out to be ${column.type} at line ${line}`);
    this.column = column;
    this.line = line;
    this.hint = hint;
  }
}
