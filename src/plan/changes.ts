/** How each node's output changes from one snapshot to the next. Operators choose their state by it. */
import { workingTablesOf } from './context.ts';
import type { Plan, Program, Recursive } from './plan.ts';
import { callsUser, inputsOf, memoize, nodesOf, programNodes } from './tree.ts';

/**
 * none      it waits for nothing, and so is complete before the first snapshot
 * append    rows are only added
 * replace   each snapshot takes back every row, and then gives all the new ones, in order
 * any       rows are added and taken back in any order; a retraction may even come before its row
 */
export type Changes = 'none' | 'append' | 'replace' | 'any';

export function retracts(changes: Changes): boolean {
  return changes === 'replace' || changes === 'any';
}

/** `tables` is how the tables themselves change. */
export function changeAnalysis(shared: Program['shared'], tables: Changes = 'append'): (plan: Plan) => Changes {
  const changesOf: (plan: Plan) => Changes = memoize((plan) => {
    if (plan.kind === 'scan') return tables;
    if (plan.kind === 'shared') return changesOf(shared.get(plan.id) as Plan);
    const inputs = inputsOf(plan).map(changesOf);
    if (!inputs.some((changes) => changes !== 'none')) {
      if (!waits(plan)) return 'none';
      inputs[0] = 'append';
    }
    const appended = inputs.every((changes) => changes === 'none' || changes === 'append') ? 'append' : 'any';
    switch (plan.kind) {
      case 'filter':
      case 'project':
      case 'expand':
      case 'limit':
      case 'keys':
      case 'competition':
        return inputs[0];
      case 'sort':
        return 'replace';
      case 'reevaluate':
        return isOrdered(plan.body) ? 'replace' : 'any';
      case 'lookup':
        return plan.type === 'table' ? 'append' : appended;
      case 'reducer':
      case 'eddy':
      case 'union':
        return appended;
      case 'join':
        return plan.type === 'semi' ? appended : 'any';
      case 'recursive':
        return isMonotone(plan) ? appended : 'any';
      case 'aggregate':
        return plan.keys.length > 0 && plan.calls.length === 0 ? appended : 'any';
      default:
        return 'any';
    }
  });
  return changesOf;
}

/** Whether a node's own work may have to wait for replies. */
export function waits(plan: Plan): boolean {
  const inner =
    plan.kind === 'recursive' ? nodesOf(plan.step) : plan.kind === 'reevaluate' ? programNodes(plan.body) : [];
  return plan.kind === 'lookup' || plan.kind === 'reducer' || callsUser(plan) || inner.some(waits);
}

/** Whether the step's result for many working rows is just its results for each. */
export function isLinear(plan: Plan, id: number): boolean {
  if (plan.kind === 'input') return true;
  const reading = inputsOf(plan).filter((input) => workingTablesOf(input).includes(id));
  if (reading.length !== 1 || !isLinear(reading[0], id)) return false;
  if (plan.kind === 'lookup') return plan.type !== 'table';
  if (plan.kind === 'join') return plan.type !== 'full' && reading[0] === plan.left;
  return plan.kind === 'filter' || plan.kind === 'project' || plan.kind === 'expand' || plan.kind === 'eddy';
}

/** Whether rows added to a recursion's inputs only add to its result, which can then grow as they come. */
export function isMonotone({ step, ids }: Recursive): boolean {
  return isLinear(step, ids[0]) && nodesOf(step).every((plan) => plan.kind !== 'join' || plan.type === 'semi');
}

/** Whether the order of the rows may matter: they were sorted, or come straight from an input, which keeps its order. */
export function isOrdered({ root, shared }: Program): boolean {
  if (root.kind === 'shared') return isOrdered({ root: shared.get(root.id) as Plan, shared });
  const keepsOrder =
    root.kind === 'filter' || root.kind === 'project' || root.kind === 'expand' || root.kind === 'limit';
  return keepsOrder ? isOrdered({ root: root.input, shared }) : root.kind === 'sort' || root.kind === 'input';
}
