/** LIMIT, OFFSET and FETCH. */
import { unsupported } from '../../data/errors.ts';
import { constant, isNull, isVolatile, or, type Expr } from '../../expr/expression.ts';
import { simplify } from '../../expr/simplify.ts';
import type * as ast from '../../sql/ast.ts';
import { ALL_ROWS, type Plan, type SortKey } from '../plan.ts';
import { filter, numbered } from '../tree.ts';
import type { Attachment, Binder } from './binder.ts';
import type { Scope } from './scope.ts';
import { attach } from './subqueries.ts';

export function sortedAndLimited(
  input: Plan,
  order: readonly SortKey[],
  query: ast.Query,
  binder: Binder,
  scope: Scope,
): Plan {
  const sorted = (plan: Plan): Plan =>
    order.length > 0 ? { kind: 'sort', input: plan, keys: order, ...ALL_ROWS } : plan;
  if (query.limit === undefined && query.offset === undefined) return sorted(input);
  const { typer } = binder;
  const attachments: Attachment[] = [];
  const bind = (node: ast.Expression | undefined, clause: string): Expr => {
    if (node === undefined) return constant('bigint', null);
    const given = binder.expression(node, { binder, scope, attachments, clause });
    if (isVolatile(given)) throw unsupported(`a volatile function in ${clause}`, node.position);
    const count = typer.cast(given, 'bigint', node.position);
    return simplify(typer.call('row_count', [count, constant('text', clause)]), binder.environment, true);
  };
  const [offset, count] = [bind(query.offset, 'OFFSET'), bind(query.limit, 'LIMIT')];

  if (offset.kind === 'constant' && count.kind === 'constant') {
    const range = { offset: (offset.value as number | null) ?? 0, count: (count.value as number | null) ?? Infinity };
    if (query.withTies) return sorted(binder.limitEach(input, [], order, range, true));
    return range.offset > 0 || range.count < Infinity
      ? { kind: 'limit', input: sorted(input), ...range }
      : sorted(input);
  }
  // The counts come from subqueries or an enclosing query, so each row's number is tested against them.
  if (query.withTies) throw unsupported('WITH TIES after a count that is not constant', query.limit?.position);
  const number = binder.column('row_number', 'bigint');
  const skipped: Expr = { kind: 'coalesce', type: 'bigint', args: [offset, constant('bigint', 0)] };
  const tests = [
    typer.call('>', [number, skipped]),
    or([isNull(count), typer.call('<=', [number, typer.call('+', [skipped, count])])]),
  ];
  return sorted(filter(attach(numbered({ input, partition: [], order }, 'row_number', number), attachments), tests));
}
