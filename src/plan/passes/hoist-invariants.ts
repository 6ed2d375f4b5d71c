import { workingTablesOf, type PlanContext } from '../context.ts';
import type { Plan, Program, Recursive } from '../plan.ts';
import { columnsOf, mapInputs, mapProgram, rewrite } from '../tree.ts';

/** Takes out of each recursion's step the parts that do not read its working table, so that they run once. */
export function hoistInvariants(program: Program, context: PlanContext): Program {
  const hoist = (plan: Recursive): Recursive => {
    const [inputs, ids] = [[...plan.inputs], [...plan.ids]];
    const visit = (node: Plan): Plan => {
      if (workingTablesOf(node).includes(ids[0])) return mapInputs(node, visit);
      inputs.push(node);
      ids.push(context.newId());
      return { kind: 'input', id: ids[ids.length - 1], columns: columnsOf(node) };
    };
    const step = visit(plan.step);
    return { ...plan, inputs, ids, step };
  };
  return mapProgram(program, (root) => rewrite(root, (plan) => (plan.kind === 'recursive' ? hoist(plan) : plan)));
}
