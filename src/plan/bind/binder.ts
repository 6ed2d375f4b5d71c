/** The state of binding one statement, and the shapes that the parts of the binder exchange. */
import type { FileFormat } from '../../catalog/formats/formats.ts';
import type { Relation } from '../../catalog/source.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Exact } from '../../data/exact.ts';
import type { Value } from '../../data/value.ts';
import type { Constant, Expr } from '../../expr/expression.ts';
import type { Environment } from '../../expr/registry.ts';
import type * as ast from '../../sql/ast.ts';
import type { Named } from '../../sql/matching.ts';
import { PlanContext } from '../context.ts';
import type { Join, Plan, Scan } from '../plan.ts';
import { Scope, type ScopeColumn } from './scope.ts';

/** Views and common tables can nest queries, and multiply them, beyond what the text of one statement shows. */
const MAX_DEPTH = 200;
const MAX_QUERIES = 5000;

export interface View extends Named {
  readonly columns: readonly ast.Name[];
  readonly query: ast.Query;
}

/** The connection's views and tables. */
export interface Namespace {
  readonly views: readonly View[];
  readonly tables: readonly Named[];
}

/** Something that must be opened before a query can be bound. Mentions with one key share one relation. */
export type TableReference = { readonly key: string; readonly name: string } & (
  | { readonly kind: 'named' }
  | {
      readonly kind: 'file';
      readonly locations?: readonly string[];
      readonly format?: FileFormat;
      readonly options: Readonly<Record<string, Value>>;
    }
);

export interface OpenTable {
  /** What to call it in plans and messages. */
  readonly name: string;
  readonly relation: Relation;
  /** The relation's, with those that need the same columns made one. */
  readonly lookups?: Relation['lookups'];
  /** What it failed with, if the query is going on without the rest of it. */
  failure?: EddylineError;
  /** Whether an optional part of it has failed. */
  readonly hasGap?: () => boolean;
}

export interface BindOptions {
  readonly environment: Environment;
  readonly namespace: Namespace;
  readonly params: readonly Constant[];
  readonly integerDivision: boolean;
  /** Whether filters and limits are offered to sources. */
  readonly pushdown: boolean;
  /** Whether the plan leaves access methods and the order of look-ups to be chosen as it runs. */
  readonly adaptive: boolean;
  /** When the statement began, as a timestamptz. */
  readonly now: Exact;
}

/** A bound query. */
export interface Bound {
  readonly plan: Plan;
  readonly outputs: readonly Output[];
  /** The tables whose columns, should more turn up, `*` would add to the outputs. */
  readonly growing: readonly string[];
}

export interface Output extends ScopeColumn {
  /** The string literal that this is, which a UNION may yet give another type. */
  readonly literal?: Constant;
}

/** A subquery, as the join that gives the columns which stand for it in an expression. */
export type Attachment = Pick<Join, 'type' | 'right' | 'tests' | 'mark'>;

/** Where an expression stands: what it can see, and who takes its subqueries and special calls. */
export interface Site {
  readonly binder: Binder;
  readonly scope: Scope;
  /** For messages: "WHERE", "GROUP BY". */
  readonly clause: string;
  /** Absent where subqueries are not allowed. */
  readonly attachments?: Attachment[];
  /** Collects the outer columns that bare names are taken for, because no table nearer in has shown such a column yet. */
  readonly presumed?: Set<number>;
  /** A select item that a bare name may mean. `column` is what else it would mean. */
  readonly alias?: (name: ast.Name, column: Expr | undefined) => Expr | undefined;
  /** The value of the enclosing `let`. */
  readonly it?: Expr;
  readonly aggregate?: SpecialCall;
  readonly window?: SpecialCall;
  readonly generator?: SpecialCall;
}

type SpecialCall = (call: ast.Call, site: Site) => Expr;

/** Queries hold expressions and expressions hold queries. These two let each part reach the other. */
interface Recursion {
  query(query: ast.Query, binder: Binder, outer: Scope): Bound;
  expression(node: ast.Expression, site: Site): Expr;
}

/** A column that no table has shown, though one still may. */
export class AwaitedColumn extends EddylineError {}

export class Binder extends PlanContext {
  readonly options: BindOptions;
  readonly tables: ReadonlyMap<string, OpenTable>;
  /** The tables in which a new column would change the plan. */
  readonly watched = new Set<string>();
  /** Set when a name is in no table yet. It stands for NULL, and this is the error if it never turns up. */
  awaited: AwaitedColumn | undefined;
  /** How many scans have been bound. */
  scans = 0;
  /** How many queries have been bound. */
  queries = 0;
  /** The views that are bound once for all their mentions. */
  readonly sharedViews = new Map<View, Bound>();
  /** In EXPLAIN, a view's only table goes by the name under which the view is being read. */
  readonly qualifiers = new Map<ast.FromItem, string | undefined>();
  #depth = 0;
  readonly #recursion: Recursion;

  constructor(options: BindOptions, tables: ReadonlyMap<string, OpenTable>, recursion: Recursion) {
    super(options.environment);
    this.options = options;
    this.tables = tables;
    this.#recursion = recursion;
  }

  /** An error that follows a missing name may be due only to the NULL that stands in for it. */
  statement(query: ast.Query): Bound {
    try {
      return this.query(query, new Scope());
    } catch (error) {
      throw error instanceof EddylineError ? (this.awaited ?? error) : error;
    }
  }

  query(query: ast.Query, outer: Scope): Bound {
    this.#depth++;
    this.countQueries(1);
    const bound = this.#recursion.query(query, this, outer);
    this.#depth--;
    return bound;
  }

  countQueries(count: number): void {
    this.queries += count;
    if (this.#depth <= MAX_DEPTH && this.queries <= MAX_QUERIES) return;
    const message = 'the query is too complex, with its views and common tables written out';
    const hint = `It may nest ${MAX_DEPTH} deep and hold ${MAX_QUERIES} subqueries. Check for a view that reads itself.`;
    throw new EddylineError(SqlState.tooComplex, message, { hint });
  }

  expression(node: ast.Expression, site: Site): Expr {
    return this.#recursion.expression(node, site);
  }

  /** Whether a table has had no record to learn its columns from, or has failed before it could show them all. Any name may be one of them. */
  showsNothing(table: string): boolean {
    const { relation, failure, hasGap } = this.tables.get(table) as OpenTable;
    return relation.blank === true || hasGap?.() === true || (failure !== undefined && (relation.mayGrow ?? false));
  }

  /** Whether what the table shows depends on what the plan asks of it. */
  readsSelectively(table: string): boolean {
    const relation = this.tables.get(table)?.relation;
    return relation?.lookups !== undefined || relation?.accepts !== undefined;
  }

  relationOf({ table }: Scan): Relation {
    return (this.tables.get(table) as OpenTable).relation;
  }

  watch(tables: readonly string[]): void {
    for (const table of tables) this.watched.add(table);
  }
}
