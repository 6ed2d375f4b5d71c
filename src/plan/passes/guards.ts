/** Under what conditions columns are read: CASE, COALESCE, AND and OR evaluate an argument only if they must. */
import {
  and,
  argsOf,
  canThrow,
  FALSE,
  isNull,
  isVolatile,
  or,
  readsOnly,
  type Column,
  type Expr,
} from '../../expr/expression.ts';
import type { Typer } from '../../expr/resolve.ts';
import type { Plan } from '../plan.ts';
import { columnIdsOf, exprsOf } from '../tree.ts';

/** Earlier conditions are forgotten, so that a CASE with many branches costs no more for each. */
const MAX_CONDITIONS = 8;

export class Guards {
  readonly #typer: Typer;
  /** By column: for each place that reads it, what must hold there. */
  readonly #reads = new Map<number, (readonly Expr[])[]>();

  constructor(nodes: readonly Plan[], typer: Typer) {
    this.#typer = typer;
    for (const plan of nodes) {
      const passedOn = (expr: Expr, i: number): boolean =>
        plan.kind === 'project' && expr.kind === 'column' && expr.id === plan.columns[i].id;
      for (const [i, expr] of exprsOf(plan).entries()) if (!passedOn(expr, i)) this.#visit(expr, []);
    }
  }

  /** A test on the rows of `input` that holds wherever one of the columns is read, if there is one worth applying. */
  of(columns: readonly Column[], input: Plan): Expr | undefined {
    const usable = (test: Expr): boolean => readsOnly(test, columnIdsOf(input)) && !canThrow(test) && !isVolatile(test);
    const places = columns
      .flatMap(({ id }) => this.#reads.get(id) ?? [])
      .map((conditions) => conditions.filter(usable));
    return places.length > 0 && places.every((conditions) => conditions.length > 0) ? or(places.map(and)) : undefined;
  }

  #visit(expr: Expr, conditions: readonly Expr[]): void {
    if (expr.kind === 'column') {
      if (!this.#reads.has(expr.id)) this.#reads.set(expr.id, []);
      this.#reads.get(expr.id)?.push(conditions);
    }
    const args = argsOf(expr);
    const also = (test: Expr): Expr[] => [...conditions.slice(1 - MAX_CONDITIONS), test];
    for (let i = 0; i < args.length; i++) {
      const arg = args[i];
      this.#visit(arg, conditions);
      if (i === args.length - 1) break;
      if (expr.kind === 'case') this.#visit(args[++i], also(arg));
      if (expr.kind === 'case' || expr.kind === 'or') conditions = also(this.#unless(arg));
      else if (expr.kind === 'and') conditions = also(or([arg, isNull(arg)]));
      else if (expr.kind === 'coalesce') conditions = also(isNull(arg));
    }
  }

  #unless(test: Expr): Expr {
    return this.#typer.call('not', [{ kind: 'coalesce', type: 'boolean', args: [test, FALSE] }]);
  }
}
