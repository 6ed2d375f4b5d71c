import type { Expr } from '../../expr/expression.ts';
import type { Computed, PlanContext } from '../context.ts';
import type { SortKey } from '../plan.ts';

export interface Ordering extends Omit<SortKey, 'column'> {
  readonly expr: Expr;
}

export function bindSortKeys(order: readonly Ordering[], computed: Computed, { typer }: PlanContext): SortKey[] {
  return order.map(({ expr, descending, nullsFirst }) => ({
    column: computed.add(typer.sortable(expr)),
    descending,
    nullsFirst,
  }));
}
