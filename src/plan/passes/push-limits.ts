import type { Limit, Plan, Program } from '../plan.ts';
import { mapProgram, rewrite } from '../tree.ts';

/** Moves limits below projections, and merges one that meets a sort into a top-k. */
export function pushLimits(program: Program): Program {
  const sink = (limit: Limit): Plan => {
    const { input, offset, count } = limit;
    if (input.kind === 'project') return { ...input, input: sink({ ...limit, input: input.input }) };
    if (input.kind !== 'sort' && input.kind !== 'limit') return limit;
    return { ...input, offset: input.offset + offset, count: Math.max(0, Math.min(count, input.count - offset)) };
  };
  return mapProgram(program, (root) => rewrite(root, (plan) => (plan.kind === 'limit' ? sink(plan) : plan)));
}
