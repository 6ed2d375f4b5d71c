/**
 * One query's life: it opens its sources, all at once, and then plans and runs until a run reaches the end. A run is
 * given up when a source turns out to have a wider type or another column, and the next replays what was fetched.
 */
import { Restart, SchemaChange, type Fired } from '../catalog/source.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { withUniqueNames } from '../data/unique-names.ts';
import { Standings } from '../exec/access/standings.ts';
import { Execution } from '../exec/execution.ts';
import { seeded } from '../exec/operator.ts';
import { ProvisionalErrors } from '../exec/provisional-errors.ts';
import { Requests } from '../exec/requests/requests.ts';
import { SourceFailure } from '../exec/source-failure.ts';
import type { ThreadPool } from '../exec/threads/thread-pool.ts';
import { AwaitedColumn, type BindOptions, type OpenTable } from '../plan/bind/binder.ts';
import { planQuery, tablesOf, type PlannedQuery, type Refinement } from '../plan/planner.ts';
import { programNodes } from '../plan/tree.ts';
import type * as ast from '../sql/ast.ts';
import { Memory, type Pool } from '../storage/pool.ts';
import { describeRun, describeSources, Firings } from './analysis.ts';
import { OpenTables, type TablesContext } from './open-tables.ts';
import { progressOf } from './progress.ts';
import type { Ending, SourceProgress } from './results.ts';
import { callable, type UserFunction } from './user-function.ts';

export interface QueryContext extends TablesContext {
  readonly bind: Omit<BindOptions, 'environment' | 'adaptive'>;
  readonly timeZone: string;
  readonly functions: ReadonlyMap<string, UserFunction>;
  readonly refinement: Refinement;
  readonly pool: Pool;
  readonly threads: ThreadPool;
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
  readonly tables: OpenTables;
  readonly #query: ast.Query;
  bind: BindOptions;
  readonly #requests = new Requests();
  readonly #lifetime = new AbortController();
  readonly #standings = new Map<string, Standings>();
  readonly #started: number;
  readonly #surprises: Surprise[] = [];
  readonly #firings = new Firings();
  readonly #fired: Fired = (rule, reason) => this.#firings.add(rule, reason, this.elapsedMs);
  #execution: Execution | undefined;

  constructor(query: ast.Query, context: QueryContext) {
    const lifetime = this.#lifetime;
    const functions = callable(context.functions.values(), this.#requests, lifetime.signal);
    this.context = context;
    this.#query = query;
    this.bind = {
      ...context.bind,
      adaptive: context.tuning.routing !== 'fixed',
      environment: { timeZone: context.timeZone, functions },
    };
    this.tables = new OpenTables(tablesOf(query, this.bind), lifetime, { ...context, fired: this.#fired });
    this.#started = context.host.clock.now();
  }

  get elapsedMs(): number {
    return Math.round(this.context.host.clock.now() - this.#started);
  }

  async plan(snapshots: boolean, planner = planQuery): Promise<PlannedQuery> {
    await this.tables.open();
    for (;;) {
      try {
        const planned = planner(
          this.#query,
          this.bind,
          this.tables.byKey,
          snapshots ? this.context.refinement : undefined,
        );
        return { ...planned, columns: withUniqueNames(planned.columns) };
      } catch (error) {
        // A value further on may give a column the type that the query needs, or show one that it names.
        const mayPass =
          error instanceof AwaitedColumn || (error instanceof EddylineError && TYPE_ERRORS.has(error.code));
        if (!mayPass || !(await this.tables.survey(true))) throw error;
      }
    }
  }

  /** Has `consume` run each attempt in turn. It returns the result of the one that stood. */
  async *attempts<T, R>(snapshots: boolean, consume: (attempt: Attempt) => AsyncGenerator<T, R>): AsyncGenerator<T, R> {
    const { tables } = this;
    for (;;) {
      const planned = await this.plan(snapshots);
      const { awaited, watched } = planned;
      const { failures } = tables;
      const memory = new Memory(this.context.pool);
      try {
        const result = yield* consume(this.#attempt(planned, memory, snapshots ? new ProvisionalErrors() : undefined));
        await this.confirmColumns(planned);
        if (awaited === undefined) return result;
      } catch (error) {
        this.context.signal.throwIfAborted();
        if (error instanceof SourceFailure) {
          await this.#recover(error);
          continue;
        }
        // The NULL that stands in for a missing column may be the cause, as in 1 / count(x).
        if (awaited === undefined || !(error instanceof EddylineError && error.code.startsWith('22'))) throw error;
      } finally {
        memory.release();
      }
      if (tables.failures !== failures || (await tables.survey(true, watched))) continue;
      // A rare column may be in none of the records that were fetched by key, and yet in the table.
      if (!fetchesByKey(planned)) throw awaited;
      this.bind = { ...this.bind, adaptive: false };
    }
  }

  /** At a run's end. It has the query planned again if a table that no key matched has columns that the plan lacks. */
  async confirmColumns(planned: PlannedQuery): Promise<void> {
    const { tables } = this;
    const execution = this.#execution as Execution;
    if (tables.delivered || !fetchesByKey(planned)) return;
    for (const key of planned.watched) {
      const unseen = execution.recordsOf(key) === 0;
      if (unseen && (await tables.survey(false, [key]))) throw new SourceFailure(key, new Restart('new columns'));
    }
  }

  #attempt(planned: PlannedQuery, memory: Memory, errors: ProvisionalErrors | undefined): Attempt {
    const { tuning, host, threads, signal } = this.context;
    const { environment } = this.bind;
    this.#execution = new Execution(planned.program, {
      tables: this.tables.byKey,
      watched: planned.watched,
      context: {
        ...tuning,
        environment,
        memory,
        errors,
        fired: this.#fired,
        standingsOf: (mention) => this.#standingsOf(mention),
        random: seeded(tuning.seed),
        now: () => host.clock.now(),
      },
      requests: this.#requests,
      tolerated: ({ table, cause }) => this.tables.tolerates(table, cause),
      host,
      threads,
      signal,
    });
    return { ...planned, execution: this.#execution, memory, errors, surprise: this.#surprises.at(-1) };
  }

  #standingsOf(mention: string): Standings {
    if (!this.#standings.has(mention)) this.#standings.set(mention, new Standings(this.#lifetime.signal));
    return this.#standings.get(mention) as Standings;
  }

  /** Throws, unless the failure only calls for a new plan. */
  async #recover({ table, cause }: SourceFailure): Promise<void> {
    if (cause instanceof Restart && !this.tables.delivered) return;
    if (!(cause instanceof SchemaChange)) throw this.tables.errorOf(table, cause);
    const source = (this.tables.byKey.get(table) as OpenTable).name;
    const repeated = this.#surprises.some((surprise) => surprise.source === source);
    this.#surprises.push({ source, change: cause });
    this.#fired('schema change', `Planned again: in ${source}, ${cause.message}`);
    // A sparse source could surprise once for each column. So now find all that is there to be found.
    if (repeated) await this.tables.survey(false, [table]);
  }

  progress(): SourceProgress[] {
    return progressOf(this.tables, this.#execution);
  }

  ending(): Ending {
    const whole = this.tables.failures === 0 ? 'final' : 'incomplete';
    return { status: this.#execution?.finished ? whole : 'partial', sources: this.progress() };
  }

  /** The current plan with what has been measured, what each source has given, and the rules that have fired. */
  explain(): string[] {
    const execution = this.#execution;
    if (execution === undefined) return [];
    return [...describeRun(execution), ...describeSources(this.tables, this.progress()), ...this.#firings.lines];
  }

  close(): void {
    this.tables.close();
    this.context.pool.trim();
  }
}

function fetchesByKey({ program, watched }: PlannedQuery): boolean {
  return programNodes(program).some((plan) =>
    plan.kind === 'competition'
      ? plan.keys !== undefined && watched.has(plan.input.table)
      : plan.kind === 'scan' && plan.keyFilters && watched.has(plan.table),
  );
}
