import { conjunctsOf } from '../../expr/expression.ts';
import { simplify } from '../../expr/simplify.ts';
import type { PlanContext } from '../context.ts';
import type { Program } from '../plan.ts';
import { mapExprs, mapProgram, rewrite } from '../tree.ts';

/** Simplifies every expression, and splits conditions into their conjuncts. */
export function foldConstants(program: Program, { environment }: PlanContext): Program {
  return mapProgram(program, (root) =>
    rewrite(root, (node) => {
      const plan = mapExprs(node, (expr) => simplify(expr, environment));
      return 'tests' in plan ? { ...plan, tests: plan.tests.flatMap(conjunctsOf) } : plan;
    }),
  );
}
