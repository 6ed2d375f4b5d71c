import type { SourceFilter } from '../../catalog/source.ts';
import type { Binder } from '../bind/binder.ts';
import type { Plan, Program } from '../plan.ts';
import { sourceFiltersOf } from '../source-filters.ts';
import { mapProgram, rewrite } from '../tree.ts';

/** Offers each scan its filters, and tells it of a limit. Both stay in the plan too, so a source cannot change the answer. */
export function pushToSources(program: Program, binder: Binder): Program {
  if (!binder.options.pushdown) return program;
  const withLimit = (plan: Plan, limit: number): Plan => {
    if (plan.kind === 'scan') return { ...plan, limit };
    return plan.kind === 'filter' || plan.kind === 'project' || plan.kind === 'lookup'
      ? { ...plan, input: withLimit(plan.input, limit) }
      : plan;
  };
  const push = (plan: Plan): Plan => {
    if (plan.kind === 'limit' && plan.count < Infinity)
      return { ...plan, input: withLimit(plan.input, plan.offset + plan.count) };
    if (plan.kind !== 'filter' || plan.input.kind !== 'scan') return plan;
    const relation = binder.relationOf(plan.input);
    if (relation.accepts === undefined) return plan;
    const accepted = (filter: SourceFilter): boolean => filter.values.length > 0 && relation.accepts?.(filter) === true;
    const anyOf = plan.tests
      .flatMap((test) => (test.kind === 'or' && relation.takesAnyOf ? [test.args] : []))
      .map((branches) => branches.map((branch) => sourceFiltersOf(branch).filter(accepted)))
      .find((branches) => branches.every((filters) => filters.length > 0));
    return { ...plan, input: { ...plan.input, filters: plan.tests.flatMap(sourceFiltersOf).filter(accepted), anyOf } };
  };
  return mapProgram(program, (root) => rewrite(root, push));
}
