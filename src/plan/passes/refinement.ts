/** Prepares a plan for snapshots: whatever cannot correct its output from changes alone is re-evaluated. */
import { isVolatile } from '../../expr/expression.ts';
import { AGGREGATES } from '../../expr/registry.ts';
import { changeAnalysis, isMonotone, retracts, waits, type Changes } from '../changes.ts';
import type { PlanContext } from '../context.ts';
import type { Plan, Program } from '../plan.ts';
import { columnsOf, exprsOf, inputsOf, mapInputs, mapProgram, programNodes, rewrite } from '../tree.ts';
import { sharedInOrder } from './inline-shared.ts';

export function reevaluateParts(program: Program, context: PlanContext): Program {
  const shared = new Map<number, Plan>();
  const changesOf = changeAnalysis(shared);
  const adapt = (plan: Plan): Plan => {
    // Running one more operator afresh costs less than finding what changed in its input, and a limit ends the run.
    const below = 'input' in plan ? plan.input : undefined;
    if (below?.kind === 'reevaluate')
      return { ...below, body: { ...below.body, root: mapInputs(plan, () => below.body.root) } };
    const changes = inputsOf(plan).map(changesOf);
    if (plan.kind === 'limit' && retracts(changes[0])) return { ...plan, kind: 'sort', keys: [] };
    if (!needsReevaluation(plan, changes)) return plan;
    const ids = inputsOf(plan).map(() => context.newId());
    const root = mapInputs(plan, (input, i) => ({ kind: 'input', id: ids[i], columns: columnsOf(input) }));
    return { kind: 'reevaluate', inputs: inputsOf(plan), ids, body: { root, shared: new Map() } };
  };
  const visit = (plan: Plan): Plan => adapt(mapInputs(plan, visit));
  for (const id of sharedInOrder(program)) shared.set(id, visit(program.shared.get(id) as Plan));
  return { root: visit(program.root), shared };
}

function needsReevaluation(plan: Plan, changes: readonly Changes[]): boolean {
  if (changes.every((each) => each === 'none') && !waits(plan)) return false;
  if (plan.kind === 'window') return true;
  if (plan.kind === 'recursive') return changes.some(retracts) || !isMonotone(plan);
  // Such an aggregate may depend on the order of its sorted input, as string_agg does.
  if (plan.kind === 'aggregate')
    return changes[0] === 'replace' && plan.calls.some((call) => !AGGREGATES.get(call).accumulator);
  // A retraction would not cancel its row if the function gave it another value.
  return changes.some(retracts) && exprsOf(plan).some(isVolatile);
}

/** `refinement = reevaluate`: only the scans run as input arrives. */
export function reevaluateAll(program: Program, context: PlanContext): Program {
  if (!programNodes(program).some((plan) => plan.kind === 'scan' || waits(plan))) return program;
  const [inputs, ids]: [Plan[], number[]] = [[], []];
  const body = mapProgram(program, (root) =>
    rewrite(root, (plan) => {
      if (plan.kind !== 'scan') return plan;
      inputs.push(plan);
      ids.push(context.newId());
      return { kind: 'input', id: ids[ids.length - 1], columns: plan.columns };
    }),
  );
  return { root: { kind: 'reevaluate', inputs, ids, body }, shared: new Map() };
}
