/** What the binder and the rewrite passes share while they build one plan. */
import type { Type } from '../data/types.ts';
import { constant, fingerprint, isVolatile, type Column, type Expr } from '../expr/expression.ts';
import type { Environment } from '../expr/registry.ts';
import { Typer } from '../expr/resolve.ts';
import type { Plan, RowRange, SortKey } from './plan.ts';
import { columnsOf, extend, filter, inputsOf, memoize, numbered, outerColumnsOf } from './tree.ts';

export class PlanContext {
  readonly environment: Environment;
  readonly typer: Typer;
  readonly shared = new Map<number, Plan>();
  #ids = 0;

  constructor(environment: Environment) {
    this.environment = environment;
    this.typer = new Typer(environment);
  }

  /** Ids only grow, so a column with a lower one than a query's first belongs to an enclosing query. */
  newId(): number {
    return this.#ids++;
  }

  column(name: string, type: Type, scale?: number): Column {
    return { kind: 'column', id: this.newId(), name, type, scale };
  }

  /** A new column to hold the values of an expression. */
  columnFor(expr: Expr, name = expr.kind === 'column' ? expr.name : ''): Column {
    return { ...this.column(name, expr.type, expr.scale), origin: expr.origin };
  }

  /** A plan that may be read in several places and runs once, unless its rows depend on where it stands. */
  share(plan: Plan): Plan {
    if (plan.kind === 'shared' || !standsAlone(plan)) return plan;
    const id = this.newId();
    this.shared.set(id, plan);
    return { kind: 'shared', id, columns: columnsOf(plan) };
  }

  /** Keeps a range of the rows of each partition. With `ties`, peers of the last row stay too. */
  limitEach(
    input: Plan,
    partition: readonly Column[],
    order: readonly SortKey[],
    { offset, count }: RowRange,
    ties = false,
  ): Plan {
    const [position, rank] = [this.column('row_number', 'bigint'), this.column('rank', 'bigint')];
    let plan: Plan = numbered({ input, partition, order }, 'row_number', position);
    if (ties) plan = numbered({ input: plan, partition, order }, 'rank', rank);
    const after = offset === 0 ? [] : [this.typer.call('>', [position, constant('bigint', offset)])];
    const upTo =
      count === Infinity ? [] : [this.typer.call('<=', [ties ? rank : position, constant('bigint', offset + count)])];
    return filter(plan, [...after, ...upTo]);
  }
}

/** The recursions whose working tables a plan reads from outside them. */
export const workingTablesOf: (plan: Plan) => readonly number[] = memoize((plan) => {
  if (plan.kind === 'input') return [plan.id];
  const inStep = plan.kind === 'recursive' ? workingTablesOf(plan.step).filter((id) => !plan.ids.includes(id)) : [];
  return [...inputsOf(plan).flatMap(workingTablesOf), ...inStep];
});

export function standsAlone(plan: Plan): boolean {
  return outerColumnsOf(plan).length === 0 && workingTablesOf(plan).length === 0;
}

/** Gathers the expressions that an operator needs as columns, to be computed by one projection below it. */
export class Computed {
  readonly #context: PlanContext;
  readonly #firstOwnId: number;
  readonly #columns: Column[] = [];
  readonly #exprs: Expr[] = [];
  readonly #known = new Map<string, Column>();

  /** Columns with ids below `firstOwnId` are an enclosing query's, and so are copied like any other expression. */
  constructor(context: PlanContext, firstOwnId = 0) {
    this.#context = context;
    this.#firstOwnId = firstOwnId;
  }

  add(expr: Expr, name?: string): Column {
    if (expr.kind === 'column' && expr.id >= this.#firstOwnId) return expr;
    let column = this.#known.get(fingerprint(expr));
    if (column === undefined) {
      column = this.#context.columnFor(expr, name);
      this.#columns.push(column);
      this.#exprs.push(expr);
      if (!isVolatile(expr)) this.#known.set(fingerprint(expr), column);
    }
    return column;
  }

  get exprs(): readonly Expr[] {
    return this.#exprs;
  }

  over(input: Plan, change: (expr: Expr) => Expr = (expr) => expr): Plan {
    return extend(
      input,
      this.#columns,
      this.#exprs.map((expr) => change(expr)),
    );
  }
}
