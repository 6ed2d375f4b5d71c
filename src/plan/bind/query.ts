/** Binds a whole query: WITH, its body, ORDER BY and LIMIT. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { sign, type Exact } from '../../data/exact.ts';
import type * as ast from '../../sql/ast.ts';
import { Computed } from '../context.ts';
import { ALL_ROWS } from '../plan.ts';
import type { Binder, Bound } from './binder.ts';
import { bindWith } from './common-tables.ts';
import { bindConstant, bindExpression } from './expressions.ts';
import { Scope } from './scope.ts';
import { bindSelect, outputNamed, type Ordered } from './select.ts';
import { bindSetOperation, bindValues } from './set-operations.ts';
import { bindSortKeys } from './sort-keys.ts';

/** Views and common tables can nest queries, and multiply them, beyond what the text of one statement shows. */
const MAX_DEPTH = 200;
const MAX_QUERIES = 20_000;

export function bindQuery(query: ast.Query, binder: Binder, outer: Scope): Bound {
  if (++binder.depth > MAX_DEPTH || ++binder.queries > MAX_QUERIES) {
    throw new EddylineError(
      SqlState.tooComplex,
      'the query is too complex, with its views and common tables written out',
      {
        hint: `It may nest ${MAX_DEPTH} deep and hold ${MAX_QUERIES} subqueries. Check for a view that reads itself.`,
      },
    );
  }
  const { order, ...bound } = bindBody(query, binder, bindWith(query, binder, outer));
  const range = {
    offset: rowCount(query.offset, 'OFFSET', binder) ?? 0,
    count: rowCount(query.limit, 'LIMIT', binder) ?? Infinity,
  };
  let { plan } = bound;
  if (query.withTies) plan = binder.limitEach(plan, [], order, range, true);
  if (order.length > 0) plan = { kind: 'sort', input: plan, keys: order, ...ALL_ROWS };
  if (!query.withTies && (range.offset > 0 || range.count < Infinity)) plan = { kind: 'limit', input: plan, ...range };
  binder.depth--;
  return { ...bound, plan };
}

function bindBody({ body, orderBy }: ast.Query, binder: Binder, scope: Scope): Ordered {
  if (body.kind === 'select') return bindSelect(body, orderBy, binder, scope);
  const computed = new Computed(binder, binder.newId());
  const bound = body.kind === 'values' ? bindValues(body, binder, scope) : bindSetOperation(body, binder, scope);
  const items = bound.outputs.map((output) => ({ ...output, expr: output.column }));
  const site = {
    binder,
    scope: new Scope({ ranges: [], columns: bound.outputs, growing: [] }, scope),
    clause: 'ORDER BY',
  };
  const ordering = orderBy.map((item) => ({
    ...item,
    expr: outputNamed(item.expression, items) ?? bindExpression(item.expression, site),
  }));
  const order = bindSortKeys(ordering, computed, binder);
  return { ...bound, plan: computed.over(bound.plan), order };
}

function rowCount(node: ast.Expression | undefined, clause: string, binder: Binder): number | undefined {
  const count =
    node &&
    (bindConstant(node, binder, clause, (expr) => binder.typer.cast(expr, 'bigint', node.position))
      .value as Exact | null);
  if (count === undefined || count === null) return undefined;
  if (sign(count) < 0)
    throw new EddylineError(SqlState.invalidLimit, `${clause} must not be negative`, { position: node?.position });
  return typeof count === 'number' ? count : Number.MAX_SAFE_INTEGER;
}
