import { canThrow, isVolatile, readsOnly, substitute, type Expr } from '../../expr/expression.ts';
import type { Plan, Program } from '../plan.ts';
import { columnIdsOf, correlationOf, filter, mapChildren, mapProgram } from '../tree.ts';

/**
 * Copies tests down to the left side of each correlated join. Decorrelation may share that side, which filters then
 * cannot enter, and the right side would run, and perhaps fail, for rows that the query rejects.
 */
export function narrowDomains(program: Program): Program {
  return mapProgram(program, (root) => narrow(root, []));
}

/** A row of the plan that fails one of the tests will be dropped further up. */
function narrow(plan: Plan, tests: readonly Expr[]): Plan {
  const within = (input: Plan, all = tests): Expr[] => all.filter((test) => readsOnly(test, columnIdsOf(input)));
  switch (plan.kind) {
    case 'filter': {
      const own = plan.tests.filter((test) => !canThrow(test) && !isVolatile(test));
      return { ...plan, input: narrow(plan.input, [...own, ...tests]) };
    }
    case 'project': {
      const copied = new Map(
        plan.exprs.flatMap((expr, i) => (expr.kind === 'column' ? [[plan.columns[i].id, expr]] : [])),
      );
      const restated = tests.map((test) => substitute(test, ({ id }) => copied.get(id)));
      return { ...plan, input: narrow(plan.input, within(plan.input, restated)) };
    }
    case 'expand':
      return { ...plan, input: narrow(plan.input, within(plan.input)) };
    case 'join': {
      const onLeft = plan.type === 'full' ? [] : within(plan.left);
      const left = narrow(plan.left, onLeft);
      const right = narrow(plan.right, plan.type === 'inner' ? within(plan.right) : []);
      return { ...plan, left: correlationOf(plan).length > 0 ? filter(left, onLeft) : left, right };
    }
    default:
      return mapChildren(plan, (child) => narrow(child, []));
  }
}
