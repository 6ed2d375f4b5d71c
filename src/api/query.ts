/**
 * One query's life: it opens its sources, all at once, and then plans and runs until a run reaches the end. A run is
 * given up when a source turns out to have a wider type or another column, and the next replays what was fetched.
 */
import { SchemaChange, type Source } from '../catalog/source.ts';
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import type { Field } from '../data/types.ts';
import { Execution, FeedFailure } from '../exec/execution.ts';
import { seeded, type Tuning } from '../exec/operator.ts';
import { ProvisionalErrors } from '../exec/provisional-errors.ts';
import type { ThreadPool } from '../exec/threads/thread-pool.ts';
import type { Host } from '../host/host.ts';
import { onAbort } from '../io/abort.ts';
import { displayName } from '../io/redact.ts';
import { AwaitedColumn, type BindOptions, type OpenTable, type TableReference } from '../plan/bind/binder.ts';
import { explain } from '../plan/explain.ts';
import { planQuery, tablesOf, type PlannedQuery, type Refinement } from '../plan/planner.ts';
import type * as ast from '../sql/ast.ts';
import { Memory, type Pool } from '../storage/pool.ts';
import type { ResultColumn, SourceProgress } from './results.ts';

export interface QueryContext {
  readonly bind: BindOptions;
  readonly tuning: Tuning;
  readonly refinement: Refinement;
  readonly sourceOf: (reference: TableReference) => Source;
  readonly host: Host;
  readonly pool: Pool;
  readonly threads: ThreadPool;
  /** Its reason is an EddylineError. */
  readonly signal: AbortSignal;
}

/** A plan, and its run. */
export interface Attempt extends PlannedQuery {
  readonly execution: Execution;
  readonly memory: Memory;
  /** Present if snapshots can be taken. */
  readonly errors: ProvisionalErrors | undefined;
  /** Why the attempt before this one was given up. */
  readonly surprise: Surprise | undefined;
}

export interface Surprise {
  readonly source: string;
  readonly change: SchemaChange;
}

/** The errors that might not have been raised had a column been inferred as another type. */
const TYPE_ERRORS: ReadonlySet<string> = new Set([
  SqlState.undefinedFunction,
  SqlState.datatypeMismatch,
  SqlState.invalidText,
  SqlState.invalidDatetime,
  SqlState.cannotCoerce,
]);

export class Query {
  readonly context: QueryContext;
  readonly #query: ast.Query;
  readonly #references: readonly TableReference[];
  readonly #tables = new Map<string, OpenTable>();
  readonly #lifetime = new AbortController();
  readonly #started: number;
  #execution: Execution | undefined;
  readonly #surprises: Surprise[] = [];
  #opening: Promise<void> | undefined;

  constructor(query: ast.Query, context: QueryContext) {
    this.context = context;
    this.#query = query;
    this.#references = tablesOf(query, context.bind);
    this.#started = context.host.clock.now();
  }

  get elapsedMs(): number {
    return Math.round(this.context.host.clock.now() - this.#started);
  }

  /** True if every source costs only processor time. */
  get isLocal(): boolean {
    return [...this.#tables.values()].every(({ relation }) => relation.local);
  }

  open(): Promise<void> {
    const { sourceOf, host, pool } = this.context;
    const { signal } = this.#lifetime;
    const openOne = async (reference: TableReference): Promise<void> => {
      const name = nameOf(reference);
      const relation = await sourceOf(reference)
        .open({ name, host, budget: pool, signal })
        .catch((error: unknown) => Promise.reject(sourceError(name, error)));
      if (signal.aborted) relation.close?.();
      else this.#tables.set(reference.key, { name, relation });
    };
    return (this.#opening ??= this.#unlessAborted(Promise.all(this.#references.map(openOne))).then(() => {}));
  }

  /** Has the sources look further, and widen their columns. Resolves to whether any did. */
  async survey(wait: boolean, keys: Iterable<string> = this.#tables.keys()): Promise<boolean> {
    const surveys = [...keys].map(async (key) => this.#tables.get(key)?.relation.survey?.(wait));
    return (await this.#unlessAborted(Promise.all(surveys))).includes(true);
  }

  async plan(snapshots: boolean): Promise<PlannedQuery> {
    const { bind, refinement } = this.context;
    await this.open();
    for (;;) {
      try {
        const planned = planQuery(this.#query, bind, this.#tables, snapshots ? refinement : undefined);
        return { ...planned, columns: withUniqueNames(planned.columns) };
      } catch (error) {
        // A value further on may give a column the type that the query needs, or show one that it names.
        const mayPass =
          error instanceof AwaitedColumn || (error instanceof EddylineError && TYPE_ERRORS.has(error.code));
        if (!mayPass || !(await this.survey(true))) throw error;
      }
    }
  }

  /** Has `consume` run each attempt in turn. It returns the result of the one that stood. */
  async *attempts<T, R>(snapshots: boolean, consume: (attempt: Attempt) => AsyncGenerator<T, R>): AsyncGenerator<T, R> {
    const { bind, tuning, host, pool, threads, signal } = this.context;
    for (;;) {
      const planned = await this.plan(snapshots);
      const [memory, errors] = [new Memory(pool), snapshots ? new ProvisionalErrors() : undefined];
      try {
        const context = {
          ...tuning,
          environment: bind.environment,
          memory,
          errors,
          random: seeded(tuning.seed),
          now: () => host.clock.now(),
        };
        const execution = new Execution(planned.program, {
          tables: this.#tables,
          watched: planned.watched,
          context,
          host,
          threads,
          signal,
        });
        this.#execution = execution;
        const result = yield* consume({ ...planned, execution, memory, errors, surprise: this.#surprises.at(-1) });
        if (planned.awaited === undefined) return result;
        if (!(await this.survey(true, planned.watched))) throw planned.awaited;
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof FeedFailure)) {
          // The NULL that stands in for a missing column may be the cause, as in 1 / count(x).
          const { awaited, watched } = planned;
          if (awaited === undefined || !(error instanceof EddylineError && error.code.startsWith('22'))) throw error;
          if (await this.survey(true, watched)) continue;
          throw awaited;
        }
        const { cause, feed } = error;
        if (!(cause instanceof SchemaChange)) throw sourceError(feed.table.name, cause);
        this.#surprises.push({ source: feed.table.name, change: cause });
        // A sparse source could surprise once for each column. So now find all that is there to be found.
        if (this.#surprises.length > 1) await this.survey(false, [feed.key]);
      } finally {
        memory.release();
      }
    }
  }

  progress(): SourceProgress[] {
    return this.#references.map((reference) => {
      const relation = this.#tables.get(reference.key)?.relation;
      const feed = this.#execution?.feeds.find(({ key }) => key === reference.key);
      const unread = this.#execution === undefined ? 'waiting' : 'stopped';
      const { bytes = 0, totalBytes, requests = 0 } = relation?.transfer ?? {};
      return {
        name: nameOf(reference),
        state: feed?.state ?? unread,
        rows: feed?.records ?? 0,
        prefix: true,
        bytes,
        ...(totalBytes !== undefined && { totalBytes }),
        requests,
      };
    });
  }

  /** The current plan, with the rows that each operator has given. */
  explain(): string[] {
    const execution = this.#execution;
    if (execution === undefined) return [];
    const rows = new Map(execution.dataflow.nodes.map((node) => [node.plan, counted(node.rows, 'row')]));
    return [
      ...explain(execution.program, (plan) => rows.get(plan)),
      ...this.progress().map((source) => {
        const amounts = [
          counted(source.rows, 'record'),
          counted(source.bytes, 'byte'),
          counted(source.requests, 'request'),
        ];
        return `Read ${source.name}: ${amounts.join(', ')}, ${source.state}`;
      }),
      ...this.#surprises.map(({ source, change }) => `Planned again: in ${source}, ${change.message}`),
    ];
  }

  /** Stops the sources' own work, such as downloads. */
  disconnect(): void {
    this.#lifetime.abort();
  }

  close(): void {
    this.disconnect();
    for (const { relation } of this.#tables.values()) relation.close?.();
    this.context.pool.trim();
  }

  #unlessAborted<T>(work: Promise<T>): Promise<T> {
    const { signal } = this.context;
    return new Promise((resolve, reject) => {
      const unlisten = onAbort(signal, () => reject(signal.reason as Error));
      work.then(resolve, reject).finally(unlisten);
      signal.throwIfAborted();
    });
  }
}

function counted(amount: number, unit: string): string {
  return `${amount.toLocaleString('en-US')} ${unit}${amount === 1 ? '' : 's'}`;
}

function nameOf({ kind, name }: TableReference): string {
  return kind === 'file' ? displayName(name) : name;
}

/** Built-in sources throw located errors already. A custom one may throw anything. */
function sourceError(source: string, error: unknown): EddylineError {
  return error instanceof EddylineError
    ? error
    : new EddylineError(SqlState.ioError, `${source}: ${messageOf(error)}`, { source, cause: error });
}

function withUniqueNames(columns: readonly Field[]): ResultColumn[] {
  const [written, taken] = [new Set(columns.map(({ name }) => name)), new Set<string>()];
  return columns.map((column) => {
    let { name } = column;
    for (let copy = 1; taken.has(name) || (name !== column.name && written.has(name)); copy++)
      name = `${column.name}_${copy}`;
    taken.add(name);
    return { ...column, name };
  });
}
