/** Puts a Reducer under each run of look-ups whose order is free, because their keys all come from the rows below. */
import { idsOf, isVolatile } from '../../expr/expression.ts';
import type { Lookup, Plan, Program } from '../plan.ts';
import { callsUser, columnIdsOf, exprsOf, mapInputs, mapProgram, nodesOf } from '../tree.ts';

export function routeLookUps(program: Program): Program {
  const visit = (plan: Plan): Plan => {
    const run = longestRun(plan);
    if (run === undefined) return mapInputs(plan, visit);
    const rebuild = (node: Plan): Plan =>
      node === run.base ? { kind: 'reducer', input: visit(node), steps: run.steps } : mapInputs(node, rebuild);
    return rebuild(plan);
  };
  return mapProgram(program, visit);
}

/** The look-ups from this one down that can drop rows, lowest first. Nothing else between them may. */
function longestRun(top: Plan): { readonly steps: readonly Lookup[]; readonly base: Plan } | undefined {
  if (top.kind !== 'lookup' || !filters(top)) return undefined;
  let [steps, run]: [Lookup[], ReturnType<typeof longestRun>] = [[top], undefined];
  for (
    let node = top.input;
    node.kind === 'lookup' || (node.kind === 'project' && !callsUser(node));
    node = node.input
  ) {
    if (node.kind === 'project') continue;
    if (filters(node) && isDecidedByKey(node)) steps = [node, ...steps];
    else if (node.type !== 'left' && node.type !== 'mark') break;
    const available = columnIdsOf(node.input);
    if (!steps.every(({ key }) => key.every(({ id }) => available.has(id)))) break;
    run = { steps, base: node.input };
  }
  return run;
}

/** The Reducer tests a reply's rows too, and must find what the join will. */
function filters({ type, table }: Lookup): boolean {
  return (type === 'inner' || type === 'semi') && !nodesOf(table).flatMap(exprsOf).some(isVolatile);
}

/** Whether the reply to a row's key is all that decides whether it matches. */
function isDecidedByKey({ keys, tests, key }: Lookup): boolean {
  const joined = idsOf(keys.flatMap(({ columns }) => columns));
  return tests.length === 0 && key.filter(({ id }) => joined.has(id)).length === keys.length;
}
