/** A connection: its settings, names, memory and threads, and the running of statements against them. */
import type { Source } from '../catalog/source.ts';
import type { Batch } from '../data/batch.ts';
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import { Suspension } from '../exec/requests/requests.ts';
import { ThreadPool } from '../exec/threads/thread-pool.ts';
import type { Host } from '../host/host.ts';
import { onAbort } from '../io/abort.ts';
import { Broker } from '../io/broker.ts';
import type { TableReference } from '../plan/bind/binder.ts';
import { fileSource, SIZES } from '../sources/file-source.ts';
import type { Sizes } from '../sources/record-cursor.ts';
import type * as ast from '../sql/ast.ts';
import { parse } from '../sql/parse.ts';
import { Pool } from '../storage/pool.ts';
import { collect, deliver, type Collected } from './consumers.ts';
import { parameterOf } from './js-values.ts';
import { Names } from './names.ts';
import { bytesOf, invalidOption, millisecondsOf, wholeOption } from './quantities.ts';
import { Query, type QueryContext } from './query.ts';
import type { Answer, Delivery, ResultColumn } from './results.ts';
import { DEFAULT_SETTINGS, withSetting, type Settings } from './settings.ts';
import { newest, snapshots } from './snapshots.ts';
import { execute, NO_RESULT, type Connection } from './statements.ts';

export interface SessionOptions {
  /** How many threads may work on a query, the caller's included. The default is the number of processors. */
  readonly threads?: number;
  /** The budget for what queries keep while they run, as bytes or as in `'512MB'`. */
  readonly memory?: string | number;
  /** The folders and URL prefixes that SQL may read. The default is any. */
  readonly allow?: readonly string[];
  /** The folders that COPY may write to. The default is any, or with `allow`, none. */
  readonly allowWrite?: readonly string[];
  readonly settings?: Readonly<Record<string, string | number | boolean>>;
}

export interface RunOptions {
  readonly signal?: AbortSignal;
  /** In milliseconds, or as in `'30s'`. */
  readonly timeout?: number | string;
  /** If a source fails, give the answer over what could be read, marked `incomplete`, in place of an error. */
  readonly allowIncomplete?: boolean;
}

export interface AnswerOptions extends RunOptions {
  /** The least time between snapshots, in milliseconds. */
  readonly every?: number;
  /** The most rows to put in a snapshot. */
  readonly maxRows?: number;
}

const ANTICIPATED_LENGTH = 4096;
const DEFAULT_EVERY_MS = 100;
const DEFAULT_MEMORY_SHARE = 0.6;

/** `onQuery` is told of the last statement's query, if it is one, before that starts. */
export interface Observed {
  readonly onQuery?: (query: Query) => void;
}

/** The statements of one call, while they run. */
interface Call {
  /** Runs all but the last, which it gives as a query that has yet to start, or else as its result. */
  last(): Promise<Query | Delivery>;
  cancel(): void;
  close(): void;
}

const PROCESS_BYTES = 256 << 20;

/** The rows of a few splits for each thread are on their way at any time, outside the budget. */
const SPLIT_MEMORY_SHARE = 1 / 16;

export class Session implements Connection {
  readonly names = new Names();
  settings: Settings = DEFAULT_SETTINGS;
  readonly pool: Pool;
  readonly host: Host;
  readonly #threads: ThreadPool;
  readonly broker: Broker;
  readonly allow: readonly string[] | undefined;
  readonly allowWrite: readonly string[] | undefined;
  readonly #sizes: Partial<Sizes>;
  readonly #closing = new AbortController();

  /** `sizes` are those in which files are read. */
  constructor(host: Host, options: SessionOptions = {}, sizes?: Partial<Sizes>) {
    const threads = wholeOption(options.threads, 'threads', 1) ?? host.parallelism;
    const memory = options.memory === undefined ? defaultMemory(host) : bytesOf(options.memory, 'memory');
    for (const name of ['allow', 'allowWrite'] as const)
      if (options[name] !== undefined && !Array.isArray(options[name]))
        throw invalidOption(name, options[name], `a list of folders${name === 'allow' ? ' and URL prefixes' : ''}`);
    for (const [name, value] of Object.entries(options.settings ?? {}))
      this.settings = withSetting(this.settings, name, String(value));
    this.host = host;
    this.broker = new Broker(host, () => this.settings.http_timeout * 1000);
    this.allow = options.allow;
    this.allowWrite = options.allowWrite ?? (options.allow && []);
    this.#sizes = { longestSplitBytes: (SPLIT_MEMORY_SHARE * memory) / threads, ...sizes };
    this.pool = new Pool(memory, threads > 1, () => host.createTempFile());
    this.#threads = new ThreadPool(host, threads, memory / threads);
  }

  get timeZone(): string {
    return this.settings.timezone;
  }

  /** The last statement's final answer, each batch passed through `convert`, which must copy what it keeps. */
  async result<T>(
    sql: string,
    params: readonly unknown[],
    options: RunOptions & Observed,
    convert: (batch: Batch, columns: readonly ResultColumn[]) => T,
  ): Promise<Collected<T>> {
    const call = this.#call(sql, params, options);
    try {
      const last = await call.last();
      return last instanceof Query
        ? await collect(last, convert)
        : { columns: last.columns, parts: [convert(last.batch, last.columns)] };
    } catch (error) {
      throw reported(error);
    } finally {
      call.close();
    }
  }

  /** Certain rows, read no faster than they are taken. There is at least one delivery, so the columns are always told. */
  async *deliveries(sql: string, params: readonly unknown[], options: RunOptions & Observed): AsyncGenerator<Delivery> {
    const call = this.#call(sql, params, options);
    try {
      const last = await call.last();
      yield* last instanceof Query ? deliver(last) : [last];
    } catch (error) {
      throw reported(error);
    } finally {
      call.close();
    }
  }

  /** Snapshots, ending with the final one. */
  async *answers(
    sql: string,
    params: readonly unknown[],
    options: AnswerOptions & Observed & { heartbeat?: boolean },
  ): AsyncGenerator<Answer> {
    const every = millisecondsOf(options.every ?? DEFAULT_EVERY_MS, 'every');
    const maxRows = wholeOption(options.maxRows, 'maxRows', 0) ?? Infinity;
    const call = this.#call(sql, params, options);
    const started = this.host.clock.now();
    try {
      const last = await call.last();
      if (last instanceof Query) {
        yield* newest(snapshots(last, { every, maxRows, heartbeat: options.heartbeat ?? false }), () => call.cancel());
      } else {
        const { columns, batch } = last;
        const elapsedMs = Math.round(this.host.clock.now() - started);
        yield {
          status: 'final',
          columns,
          batches: [batch.slice(0, maxRows)],
          rowCount: batch.length,
          elapsedMs,
          sources: [],
        };
      }
    } catch (error) {
      throw reported(error);
    } finally {
      call.close();
    }
  }

  /** Cancels whatever is running. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#threads.close();
    this.pool.close();
  }

  #call(
    sql: string,
    params: readonly unknown[],
    { signal, timeout, allowIncomplete, onQuery }: RunOptions & Observed,
  ): Call {
    if (typeof sql !== 'string') throw invalidOption('the SQL', sql, 'a string');
    if (!Array.isArray(params)) throw invalidOption('the parameters', params, 'an array, given before any options');
    const timeoutMs = timeout === undefined ? undefined : millisecondsOf(timeout, 'timeout');
    const controller = new AbortController();
    const cancel = (cause?: unknown): void =>
      controller.abort(new EddylineError(SqlState.canceled, 'the query was canceled', { cause }));
    const closed = (): void =>
      controller.abort(new EddylineError(SqlState.connectionClosed, 'the connection is closed'));
    const timedOut = (): void =>
      controller.abort(
        new EddylineError(SqlState.canceled, `the query did not finish within its timeout of ${timeoutMs} ms`),
      );
    const queries: Query[] = [];
    const cleanups = [
      onAbort(this.#closing.signal, closed),
      signal && onAbort(signal, () => cancel(signal.reason)),
      timeoutMs === undefined ? undefined : this.host.clock.after(timeoutMs, timedOut),
      // A reader who has stopped pulling must not keep downloads going.
      onAbort(controller.signal, () => queries.forEach((query) => query.tables.disconnect())),
    ];
    if (this.#closing.signal.aborted) closed();
    if (signal?.aborted) cancel(signal.reason);
    const start = (query: ast.Query): Query => {
      queries.push(new Query(query, this.#queryContext(params, controller.signal)));
      return queries[queries.length - 1];
    };
    const closeQueries = (): void => queries.splice(0).forEach((query) => query.close());
    const last = async (): Promise<Query | Delivery> => {
      let result: Query | Delivery = NO_RESULT;
      this.#anticipate(sql);
      for (const statement of await parse(sql)) {
        if (result instanceof Query) await collect(result, () => undefined);
        closeQueries();
        controller.signal.throwIfAborted();
        result = await execute(statement, this, start);
      }
      if (result instanceof Query) {
        // Only an answer can be marked. A table filled from part of a source would pass for whole.
        result.tables.allowGaps(allowIncomplete ? 'any' : 'optional');
        onQuery?.(result);
      }
      return result;
    };
    const close = (): void => {
      for (const cleanup of cleanups) cleanup?.();
      closeQueries();
    };
    return { last, cancel, close };
  }

  /** A worker takes about as long to start as a query takes to plan. So a large file's name in the text is reason enough. */
  #anticipate(sql: string): void {
    if (this.allow !== undefined) return;
    const paths =
      sql.slice(0, ANTICIPATED_LENGTH).match(/(?<=')[^':]+\.(csv|tsv|json|jsonl|ndjson|parquet)(?=')/g) ?? [];
    this.#threads.prepare(Math.max(0, ...paths.map((path) => this.host.sizeOf(path))) / SIZES.splitBytes);
  }

  #queryContext(params: readonly unknown[], signal: AbortSignal): QueryContext {
    const { settings, names, timeZone, pool } = this;
    const { routing, seed, refinement } = settings;
    const sourceOf = (reference: TableReference): Source =>
      reference.kind === 'named'
        ? names.source(reference.name)
        : fileSource(reference.locations ?? reference.name, {
            ...reference,
            allow: this.allow,
            broker: this.broker,
            timeZone,
            sizes: this.#sizes,
          });
    return {
      bind: {
        namespace: names.namespace(),
        params: params.map((param) => parameterOf(param, timeZone)),
        integerDivision: settings.integer_division,
        pushdown: settings.pushdown,
        now: Math.round(this.host.clock.now() * 1000),
      },
      tuning: {
        routing,
        seed,
        batchRows: settings.batch_size,
        maxRecursionDepth: settings.max_recursion_depth,
        maxRecursionRows: settings.max_recursion_rows,
      },
      timeZone,
      functions: names.functions,
      refinement,
      sourceOf,
      host: this.host,
      pool,
      threads: this.#threads,
      signal,
    };
  }
}

/** JavaScript's own limits are the user's to know of, and not the engine's faults. */
function reported(error: unknown): EddylineError {
  if (error instanceof Suspension)
    return unsupported(
      "an async function in an outer join's condition or a table function's arguments",
      undefined,
      'Call it in a subquery.',
    );
  if (!(error instanceof RangeError)) return EddylineError.from(error);
  if (/call stack/i.test(error.message))
    return new EddylineError(SqlState.tooComplex, 'the query is nested too deeply', { cause: error });
  return /string length|allocation failed|array length/i.test(error.message)
    ? new EddylineError(SqlState.limitExceeded, `a value is too large: ${error.message}`, { cause: error })
    : EddylineError.from(error);
}

/** In a small container, what the process needs besides is more than the rest of the share. */
function defaultMemory({ memory }: Host): number {
  return Math.min(DEFAULT_MEMORY_SHARE * memory, Math.max(memory - PROCESS_BYTES, memory / 4));
}
