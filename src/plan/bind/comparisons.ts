/** Comparisons of rows. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { and, or, type Expr } from '../../expr/expression.ts';
import type * as ast from '../../sql/ast.ts';
import type { Binder, Site } from './binder.ts';
import { rowNamed } from './names.ts';

/** The items of a row, or a lone value as a row of one. */
export function bindOperands(node: ast.Expression, site: Site): Expr[] {
  return (node.kind === 'row' ? node.items : [node]).map((item) => site.binder.expression(item, site));
}

/** The same, also for a table's row. */
export function bindFields(node: ast.Expression, site: Site): Expr[] {
  const row = rowNamed(node, site);
  if (row === undefined) return bindOperands(node, site);
  site.binder.watch(row.growing);
  return row.columns.map(({ column }) => column);
}

export function compareRows(
  operator: string,
  left: readonly Expr[],
  right: readonly Expr[],
  position: number | undefined,
  { typer }: Binder,
): Expr {
  if (left.length !== right.length) {
    const message = `cannot compare ${left.length} ${left.length === 1 ? 'column' : 'columns'} with ${right.length}`;
    throw new EddylineError(SqlState.syntaxError, message, { position });
  }
  const compare = (name: string, i: number): Expr => typer.call(name, [left[i], right[i]], position);
  if (left.length === 1 || operator === '=' || operator === 'is not distinct from')
    return and(left.map((_, i) => compare(operator, i)));
  if (operator === '<>') return or(left.map((_, i) => compare(operator, i)));
  if (!/^[<>]=?$/.test(operator)) throw unsupported(`operator ${operator} on rows`, position);
  const from = (i: number): Expr =>
    i === left.length - 1 ? compare(operator, i) : or([compare(operator[0], i), and([compare('=', i), from(i + 1)])]);
  return from(0);
}
