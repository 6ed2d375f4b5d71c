import { columnsIn } from '../../expr/expression.ts';
import { estimator } from '../estimate.ts';
import type { Join, Plan, Program } from '../plan.ts';
import { canThrowAt, columnIdsOf, exprsOf, mapInputs, mapProgram, rewrite } from '../tree.ts';

/**
 * Moves a semi or anti join below an eddy, to the one input that it reads, when its other side is the smaller.
 * Against a larger one it is better left above, where the eddy has already thinned the rows that must be stored.
 */
export function pushSemiJoins(program: Program): Program {
  const rowsOf = estimator(program);
  const sink = (plan: Join): Plan => {
    const { left, right } = plan;
    if (left.kind !== 'eddy' || canThrowAt(plan)) return plan;
    const read = columnsIn(exprsOf(plan)).filter(({ id }) => !columnIdsOf(right).has(id));
    const target = left.inputs.findIndex((input) => read.every(({ id }) => columnIdsOf(input).has(id)));
    if (target < 0 || rowsOf(right) >= rowsOf(left.inputs[target])) return plan;
    return mapInputs(left, (input, i) => (i === target ? { ...plan, left: input } : input));
  };
  return mapProgram(program, (root) =>
    rewrite(root, (plan) =>
      plan.kind === 'join' && (plan.type === 'semi' || plan.type === 'anti') ? sink(plan) : plan,
    ),
  );
}
