import { idsOf } from '../../expr/expression.ts';
import type { Limit, Plan, Program, Sort } from '../plan.ts';
import { callsUser, columnIdsOf, extend, mapProgram, project, rewrite } from '../tree.ts';

/** Moves limits below projections, and merges one that meets a sort into a top-k. */
export function pushLimits(program: Program): Program {
  const sink = (limit: Limit): Plan => {
    const { input, offset, count } = limit;
    if (input.kind === 'project') return { ...input, input: sink({ ...limit, input: input.input }) };
    const postponed = input.kind === 'sort' ? withCallsAfter(input) : undefined;
    if (postponed !== undefined) return sink({ ...limit, input: postponed });
    if (input.kind !== 'sort' && input.kind !== 'limit') return limit;
    return { ...input, offset: input.offset + offset, count: Math.max(0, Math.min(count, input.count - offset)) };
  };
  return mapProgram(program, (root) => rewrite(root, (plan) => (plan.kind === 'limit' ? sink(plan) : plan)));
}

/** Moves the user's functions above a sort that does not need them, so that they run only on the rows that it keeps. */
function withCallsAfter(sort: Sort): Plan | undefined {
  const { input } = sort;
  if (input.kind !== 'project' || !callsUser(input)) return undefined;
  const keys = idsOf(sort.keys.map((key) => key.column));
  const computed = input.columns.filter(({ id }) => keys.has(id) && !columnIdsOf(input.input).has(id));
  const before = extend(
    input.input,
    computed,
    computed.map((column) => input.exprs[input.columns.indexOf(column)]),
  );
  if (before !== input.input && callsUser(before)) return undefined;
  return project(
    { ...sort, input: before },
    input.columns,
    input.columns.map((column, i) => (keys.has(column.id) ? column : input.exprs[i])),
  );
}
