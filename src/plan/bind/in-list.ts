/** `x IN (a, b, c)`: a comparison with each item, a set, or a join, as the list grows. */
import { isExactType } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { canThrow, constant, isVolatile, or, reusing, type Constant, type Expr } from '../../expr/expression.ts';
import { isPath } from '../../expr/overloading.ts';
import { simplify } from '../../expr/simplify.ts';
import type * as ast from '../../sql/ast.ts';
import type { Site } from './binder.ts';
import { bindOperands, compareRows } from './comparisons.ts';
import { align } from './set-operations.ts';
import { anyRow } from './subqueries.ts';

/** From this many constants, a set beats comparing with each. */
const SET_THRESHOLD = 12;
/** And from this many, so does a join, for the rows and types that a set cannot hold. */
const JOIN_THRESHOLD = 100;

export function bindInList({ operand, list, position }: ast.Expression & { kind: 'inList' }, site: Site): Expr {
  const left = bindOperands(operand, site);
  const rows = list.map((item) => bindOperands(item, site));
  const isLong = rows.length >= SET_THRESHOLD && rows.every((row) => row.length === left.length);
  return (
    (isLong ? lookUp(left, rows, position, site) : undefined) ??
    reusing(left[0], (first) =>
      or(rows.map((row) => compareRows('=', left.with(0, first), row, position, site.binder))),
    )
  );
}

/** Over a long constant array, `= ANY` is IN and `<> ALL` is NOT IN. */
export function bindQuantifiedArray(node: ast.Expression & { kind: 'quantifiedArray' }, site: Site): Expr {
  const { binder } = site;
  const { operator, position } = node;
  const all = node.quantifier === 'all';
  const given = [node.operand, node.array].map((each) => binder.expression(each, site));
  const call = binder.typer.call(
    'quantified',
    [...given, constant('text', operator), constant('boolean', all)],
    position,
  );
  const [operand, array] = [call.args[0], simplify(call.args[1], binder.environment)];
  const values: readonly Value[] = array.kind === 'constant' && Array.isArray(array.value) ? array.value : [];
  if (operator !== (all ? '<>' : '=') || values.length < SET_THRESHOLD) return call;
  const rows = values.map((value) => [constant(operand.type, value)]);
  const found = lookUp([operand], rows, position, site);
  return found === undefined ? call : all ? binder.typer.call('not', [found]) : found;
}

/** Undefined unless the items are constants. */
function lookUp(left: Expr[], list: readonly Expr[][], position: number | undefined, site: Site): Expr | undefined {
  const { binder } = site;
  const aligned = align([left, ...list], 'IN', position, binder);
  const [probe, ...items] = aligned.rows.map((row) => row.map((expr) => simplify(expr, binder.environment)));
  if (!items.every((row): row is Constant[] => row.every((item) => item.kind === 'constant'))) return undefined;
  const rows = items.map((row) => row.map((item) => item.value));
  const [{ type }] = probe;
  if (probe.length === 1 && (isExactType(type) || type === 'text' || type === 'date')) {
    const values = rows.map(([value]) => value).filter((value) => value !== null);
    const found: Expr = { kind: 'in', type: 'boolean', args: probe, values };
    return values.length === rows.length ? found : or([found, constant('boolean', null)]);
  }
  // A join evaluates the operand for every row, even under a CASE that would not.
  const joinable = site.attachments && !probe.some((expr) => canThrow(expr) || isVolatile(expr) || isPath(expr));
  if (rows.length < JOIN_THRESHOLD || !joinable) return undefined;
  const { columns } = aligned;
  return anyRow(
    { kind: 'values', columns, rows },
    compareRows('=', probe, columns, position, binder),
    probe,
    columns,
    site,
  );
}
