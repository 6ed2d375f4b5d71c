import { constant, type Expr } from '../../expr/expression.ts';
import type { Computed, PlanContext } from '../context.ts';
import type { SortKey } from '../plan.ts';

export interface Ordering extends Omit<SortKey, 'column'> {
  readonly expr: Expr;
}

export function bindSortKeys(order: readonly Ordering[], computed: Computed, context: PlanContext): SortKey[] {
  return order.flatMap(({ expr, descending, nullsFirst }) =>
    (expr.type === 'json' ? jsonOrder(expr, context) : [expr]).map((key) => ({
      column: computed.add(key),
      descending,
      nullsFirst,
    })),
  );
}

/** JSON is kept as text, in which 10 comes before 9. So it sorts by kind, then numbers by value and the rest as text. */
function jsonOrder(json: Expr, { typer }: PlanContext): Expr[] {
  const kind = typer.call('json_typeof', [json]);
  const isNumber = typer.call('=', [kind, constant('text', 'number')]);
  const number: Expr = {
    kind: 'case',
    type: 'numeric',
    args: [isNumber, typer.cast(json, 'numeric'), constant('numeric', null)],
  };
  return [kind, number, typer.cast(json, 'text')];
}
