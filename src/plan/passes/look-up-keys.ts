/** What a plan says about the keys of the tables in it: the raw material for binding look-ups. */
import type { SourceFilter } from '../../catalog/source.ts';
import { columnsIn, type Column } from '../../expr/expression.ts';
import { CAST } from '../../expr/registry.ts';
import type { JoinKey, Plan, Scan } from '../plan.ts';
import { plainColumn, sourceFiltersOf } from '../source-filters.ts';
import { callsUser, columnIdsOf, columnsOf, inputsOf, nodesOf } from '../tree.ts';

/**
 * The columns of a node's inputs that equal one of its own, in such a way that its rows with one value there come
 * only from their rows with that value. Fetching just those then gives all of them.
 */
export function columnsBelow(plan: Plan, column: Column): readonly Column[] {
  const among = (columns: readonly Column[]): Column[] => columns.filter(({ id }) => id === column.id);
  switch (plan.kind) {
    case 'project': {
      const expr = plan.exprs[plan.columns.findIndex(({ id }) => id === column.id)];
      // A value's text is as good as the value, since a request spells it out.
      const source = plainColumn(
        expr.kind === 'call' && expr.name === CAST && expr.type === 'text' ? expr.args[0] : expr,
      );
      return source === undefined ? [] : [source];
    }
    case 'aggregate':
      return among(plan.keys);
    case 'window':
      return among(plan.partition);
    case 'sort':
      return plan.count === Infinity && plan.offset === 0 ? [column] : [];
    case 'eddy':
      return columnsIn([column, ...plan.keys.filter((key) => hasColumn(key, column)).flatMap((key) => key.columns)]);
    case 'join':
      return plan.type === 'full' ? [] : among(columnsOf(plan.left));
    case 'lookup':
      return plan.type === 'table' ? [] : among(columnsOf(plan.input));
    case 'filter':
    case 'expand':
    case 'union':
      return [column];
    default:
      return [];
  }
}

/** The scan's columns that `columnsBelow` leads to from a column of `plan`. */
export function originsOf(plan: Plan, column: Column, scan: Scan): string[] {
  if (plan === scan) return [column.name];
  return columnsBelow(plan, column).flatMap((each) =>
    inputsOf(plan)
      .filter((input) => columnIdsOf(input).has(each.id))
      .flatMap((input) => originsOf(input, each, scan)),
  );
}

function hasColumn(key: JoinKey, { id }: Column): boolean {
  return key.columns.some((column) => column.id === id);
}

/** The constants that the filter straight above a scan allows in each column. */
export function constantsOf(root: Plan, scan: Scan): Map<string, SourceFilter> {
  const tests = nodesOf(root).flatMap((plan) => (plan.kind === 'filter' && plan.input === scan ? plan.tests : []));
  const filters = tests.flatMap(sourceFiltersOf).filter(({ operator }) => operator === '=');
  return new Map(
    filters.toSorted((a, b) => b.values.length - a.values.length).map((filter) => [filter.column, filter]),
  );
}

/** Whether a plan only filters and projects the scan's rows, one by one. */
export function isRowByRow(plan: Plan, scan: Scan): boolean {
  return (
    plan === scan ||
    ((plan.kind === 'filter' || plan.kind === 'project') && !callsUser(plan) && isRowByRow(plan.input, scan))
  );
}
