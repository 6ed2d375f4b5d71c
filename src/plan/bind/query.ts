/** Binds a whole query: WITH, its body, ORDER BY and LIMIT. */
import type * as ast from '../../sql/ast.ts';
import { Computed } from '../context.ts';
import { bindInsertion } from './assignments.ts';
import type { Binder, Bound } from './binder.ts';
import { bindWith } from './common-tables.ts';
import { bindExpression } from './expressions.ts';
import { outputFor } from './items.ts';
import { sortedAndLimited } from './limit.ts';
import { Scope } from './scope.ts';
import { bindSelect, type Ordered } from './select.ts';
import { bindSetOperation, bindValues } from './set-operations.ts';
import { bindSortKeys } from './sort-keys.ts';

export function bindQuery(query: ast.Query, binder: Binder, outer: Scope): Bound {
  const scope = bindWith(query, binder, outer);
  const { order, ...bound } = bindBody(query, binder, scope);
  const plan = sortedAndLimited(bound.plan, order, query, binder, scope);
  return { ...bound, plan };
}

function bindBody({ body, orderBy }: ast.Query, binder: Binder, scope: Scope): Ordered {
  if (body.kind === 'select') return bindSelect(body, orderBy, binder, scope);
  if (body.kind === 'insertion') return { ...bindInsertion(body, binder, scope), order: [] };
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
    expr: outputFor(item.expression, items) ?? bindExpression(item.expression, site),
  }));
  const order = bindSortKeys(ordering, computed, binder);
  return { ...bound, plan: computed.over(bound.plan), order };
}
