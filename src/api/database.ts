/** The library's face: a connection whose rows are JavaScript objects. */
import type { Source } from '../catalog/source.ts';
import { Batch } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Type } from '../data/types.ts';
import { joined as joinedBytes } from '../io/filters.ts';
import { rowsSource } from '../sources/rows-source.ts';
import { toRows, type JsStyle, type Row } from './js-values.ts';
import { invalidOption } from './quantities.ts';
import type { Query } from './query.ts';
import type { Answer, Ending, ResultColumn, SourceProgress } from './results.ts';
import type { AnswerOptions, RunOptions, Session } from './session.ts';
import { userFunction, type FunctionDefinition } from './user-function.ts';

export interface QueryOptions extends RunOptions, Pick<JsStyle, 'numbers'> {}

export interface RefineOptions extends AnswerOptions, QueryOptions {}

export interface Column {
  readonly name: string;
  readonly type: Type;
}

/** With `allowIncomplete`, or once an optional source has failed, `status` says whether the answer is whole, and `sources` what is missing from it. */
export interface Result<R = Row> extends Partial<Ending> {
  readonly columns: Column[];
  readonly rows: R[];
}

/** The query's exact answer over the input that `sources` reports. */
export interface Snapshot<R = Row> extends Result<R> {
  readonly status: Answer['status'];
  /** How many rows the answer has. `rows` holds at most `maxRows` of them. */
  readonly rowCount: number;
  readonly elapsedMs: number;
  readonly sources: readonly SourceProgress[];
}

export interface RowStream<R = Row> extends AsyncGenerator<R, void> {
  /** Once the last row has been taken: whether they were all, and what was read. */
  ending(): Ending;
}

export interface Refinement<R = Row> extends AsyncGenerator<Snapshot<R>, void> {
  /** The plan that is running or has run, with the rows that each operator has given. Empty until there is one. */
  explain(): string;
}

/** The main members of flechette's Table, whose own declarations would fail a user's strict type check. */
export interface ArrowTable {
  readonly schema: { readonly fields: readonly { readonly name: string; readonly type: object }[] };
  readonly numRows: number;
  readonly numCols: number;
  getChild(name: string): ArrowColumn;
  getChildAt(index: number): ArrowColumn;
  toArray(): Record<string, unknown>[];
  toColumns(): Record<string, ArrayLike<unknown>>;
}

interface ArrowColumn extends Iterable<unknown> {
  readonly length: number;
  at(index: number): unknown;
  toArray(): ArrayLike<unknown>;
}

/** A table of flechette or apache-arrow, or the bytes of an IPC file or stream. */
export type ArrowInput = { readonly schema: object; getChildAt(index: number): unknown } | Uint8Array | ArrayBuffer;

export class Database {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Runs one or more statements, and resolves to the last one's final answer. */
  async query<R = Row>(sql: string, params: readonly unknown[] = [], options: QueryOptions = {}): Promise<Result<R>> {
    let query: Query | undefined;
    const style = this.#style(options);
    const observed = { ...options, onQuery: (started: Query) => (query = started) };
    const { columns, parts } = await this.#session.result(sql, params, observed, (batch, fields) =>
      toRows(batch, fields, style()),
    );
    const ending = endingOf(query);
    const marked = options.allowIncomplete === true || ending.status === 'incomplete';
    return { columns: described(columns), rows: joined(parts) as R[], ...(marked && ending) };
  }

  /** Gives each row as soon as no later input can take it back. Leaving the loop cancels the query. */
  stream<R = Row>(sql: string, params: readonly unknown[] = [], options: QueryOptions = {}): RowStream<R> {
    let query: Query | undefined;
    const { signal } = options;
    const style = this.#style(options);
    const deliveries = this.#session.deliveries(sql, params, { ...options, onQuery: (started) => (query = started) });
    async function* rows(): AsyncGenerator<R, void> {
      for await (const { columns, batch } of deliveries) {
        for (const row of toRows(batch, columns, style())) {
          if (signal?.aborted)
            throw new EddylineError(SqlState.canceled, 'the query was canceled', { cause: signal.reason });
          yield row as R;
        }
      }
    }
    return Object.assign(rows(), { ending: () => endingOf(query) });
  }

  /** Gives the answer so far as it changes, ending with the final one. A slow reader gets only the newest. */
  refine<R = Row>(sql: string, params: readonly unknown[] = [], options: RefineOptions = {}): Refinement<R> {
    let query: Query | undefined;
    const style = this.#style(options);
    const answers = this.#session.answers(sql, params, {
      ...options,
      heartbeat: false,
      onQuery: (started) => (query = started),
    });
    async function* snapshots(): AsyncGenerator<Snapshot<R>, void> {
      for await (const { status, columns, batches, rowCount, elapsedMs, sources } of answers) {
        const rows = joined(batches.map((batch) => toRows(batch, columns, style()))) as R[];
        yield { status, columns: described(columns), rows, rowCount, elapsedMs, sources };
      }
    }
    return Object.assign(snapshots(), { explain: () => query?.explain().join('\n') ?? '' });
  }

  /**
   * The final answer as a flechette table. Its buffers hold every number exactly. Whole numbers are read from it as
   * bigints, and with `numbers: 'exact'` so are timestamps, in microseconds, and decimals, without their point.
   */
  async arrow(sql: string, params: readonly unknown[] = [], options: QueryOptions = {}): Promise<ArrowTable> {
    const exact = this.#style(options)().numbers === 'exact';
    const messages = await this.#arrowMessages(sql, params, options);
    const { tableFromIPC } = await import('@uwdata/flechette');
    return tableFromIPC(messages, { useBigInt: true, useDecimalInt: exact, useBigIntTimestamp: exact });
  }

  /** The final answer as an Arrow IPC stream, which any Arrow library reads. */
  async arrowIPC(sql: string, params: readonly unknown[] = [], options: RunOptions = {}): Promise<Uint8Array> {
    return joinedBytes(await this.#arrowMessages(sql, params, options));
  }

  async #arrowMessages(sql: string, params: readonly unknown[], options: RunOptions): Promise<Uint8Array[]> {
    let query: Query | undefined;
    const observed = { ...options, onQuery: (started: Query) => (query = started) };
    const result = await this.#session.result(sql, params, observed, (batch) => Batch.fromData(batch.toData()));
    return (await import('./arrow.ts')).toMessages(result, endingOf(query).status);
  }

  /** Names row objects, Arrow data or a Source as a table. An array is read afresh by each query. */
  register(name: string, rows: Iterable<object> | AsyncIterable<object> | ArrowInput | Source): void {
    if (typeof name !== 'string' || name === '') throw invalidOption("a table's name", name, 'a string');
    this.#session.names.add({ kind: 'source', name, source: sourceOf(name, rows) }, true);
  }

  registerFunction(name: string, definition: FunctionDefinition): void {
    const { names } = this.#session;
    const defined = userFunction(name, definition);
    names.functions = new Map([...names.functions, [defined.name, defined]]);
  }

  /** Cancels running queries, and ends the worker threads. */
  close(): Promise<void> {
    return this.#session.close();
  }

  /** A function, since a statement may change the time zone. */
  #style({ numbers }: QueryOptions): () => JsStyle {
    if (numbers !== undefined && numbers !== 'number' && numbers !== 'exact')
      throw invalidOption('numbers', numbers, "'number' or 'exact'");
    return () => ({ numbers, timeZone: this.#session.timeZone });
  }
}

function sourceOf(name: string, rows: Parameters<Database['register']>[1]): Source {
  if (typeof rows === 'object' && rows !== null) {
    if (rows instanceof Uint8Array || rows instanceof ArrayBuffer || 'getChildAt' in rows)
      return { open: async (context) => (await import('./arrow.ts')).openArrow(rows, context) };
    if (Symbol.iterator in rows || Symbol.asyncIterator in rows) return rowsSource(rows);
    if ('open' in rows) return rows;
  }
  throw invalidOption(`table ${name}`, rows, 'an array or iterable of row objects, an Arrow table, or a Source');
}

function endingOf(query: Query | undefined): Ending {
  return query?.ending() ?? { status: 'final', sources: [] };
}

function described(columns: readonly ResultColumn[]): Column[] {
  return columns.map(({ name, type }) => ({ name, type }));
}

/** Array.prototype.flat is many times slower. */
function joined(parts: readonly Row[][]): Row[] {
  const rows: Row[] = [];
  for (const part of parts) for (const row of part) rows.push(row);
  return rows;
}
