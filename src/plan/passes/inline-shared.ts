import type { Binder } from '../bind/binder.ts';
import type { Plan, Program } from '../plan.ts';
import { nodesOf, rewrite } from '../tree.ts';

/** The ids of the shared subplans that are read, each before any that reads it. */
export function sharedInOrder({ root, shared }: Program): number[] {
  const order = new Set<number>();
  const visit = (plan: Plan): void => {
    for (const node of nodesOf(plan)) {
      if (node.kind !== 'shared' || order.has(node.id)) continue;
      visit(shared.get(node.id) as Plan);
      order.add(node.id);
    }
  };
  visit(root);
  return [...order];
}

/** Puts a subplan that has only one reader in that reader's place, where filters can reach it.
 * So too one that is no more than a table that needs keys, since each reader must bring its own. */
export function inlineShared(program: Program, binder: Binder): Program {
  const ids = sharedInOrder(program);
  const readers = new Map(ids.map((id) => [id, 0]));
  for (const plan of [program.root, ...ids.map((id) => program.shared.get(id) as Plan)]) {
    for (const node of nodesOf(plan)) if (node.kind === 'shared') readers.set(node.id, (readers.get(node.id) ?? 0) + 1);
  }
  const needsKeys = (plan: Plan): boolean =>
    plan.kind === 'scan'
      ? binder.relationOf(plan).scan === undefined
      : (plan.kind === 'filter' || plan.kind === 'project') && needsKeys(plan.input);
  for (const id of ids) if (needsKeys(program.shared.get(id) as Plan)) readers.set(id, 1);
  const done = new Map<number, Plan>();
  const inline = (root: Plan): Plan =>
    rewrite(root, (plan) =>
      plan.kind === 'shared' && readers.get(plan.id) === 1 ? (done.get(plan.id) as Plan) : plan,
    );
  for (const id of ids) done.set(id, inline(program.shared.get(id) as Plan));
  return { root: inline(program.root), shared: new Map([...done].filter(([id]) => readers.get(id) !== 1)) };
}
