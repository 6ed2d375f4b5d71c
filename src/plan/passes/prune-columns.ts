/** Drops the columns that nothing reads, and the work that computes them. */
import { columnsIn, idsOf, substitute, type Column, type Expr } from '../../expr/expression.ts';
import type { Plan, Program } from '../plan.ts';
import { columnIdsOf, columnsOf, exprsOf, mapInputs, project } from '../tree.ts';
import { sharedInOrder } from './inline-shared.ts';

type Needed = ReadonlySet<number>;

export function pruneColumns(program: Program): Program {
  const sharedNeeds = new Map<number, Set<number>>();

  /** The plan with just the needed columns: what an operator stores, or a thread sends, must hold no others. */
  const exactly = (plan: Plan, needed: Needed): Plan => {
    const pruned = prune(plan, needed);
    return select(
      pruned,
      columnsOf(pruned).filter(({ id }) => needed.has(id)),
    );
  };

  const prune = (original: Plan, needed: Needed): Plan => {
    const plan = withoutUnused(original, needed);
    if (plan.kind === 'shared')
      sharedNeeds.set(plan.id, new Set([...(sharedNeeds.get(plan.id) ?? []), ...idsOf(plan.columns)]));
    if (plan.kind === 'window' && plan.calls.length === 0) return prune(plan.input, needed);
    if (plan.kind === 'join' && plan.mark !== undefined && !needed.has(plan.mark.id)) return prune(plan.left, needed);
    if (plan.kind === 'union' || plan.kind === 'recursive') {
      const aligned = (input: Plan): Plan => select(prune(input, columnIdsOf(plan)), plan.columns);
      const pruned = mapInputs(plan, aligned);
      return pruned.kind === 'recursive' ? { ...pruned, step: aligned(pruned.step) } : pruned;
    }
    const read = idsOf(columnsIn(exprsOf(plan)));
    if (plan.kind === 'project') return select(prune(plan.input, read), plan.columns, plan.exprs);
    const below = plan.kind === 'aggregate' ? read : new Set([...needed, ...read]);
    const passesOn = plan.kind === 'filter' || plan.kind === 'limit' || plan.kind === 'expand';
    return mapInputs(plan, (input) => (passesOn ? prune(input, below) : exactly(input, below)));
  };

  const root = select(prune(program.root, columnIdsOf(program.root)), columnsOf(program.root));
  const shared = new Map<number, Plan>();
  for (const id of sharedInOrder(program).toReversed()) {
    const needed = sharedNeeds.get(id);
    if (needed !== undefined) shared.set(id, exactly(program.shared.get(id) as Plan, needed));
  }
  return { root, shared };
}

function withoutUnused(plan: Plan, needed: Needed): Plan {
  const used = (columns: readonly Column[]): Column[] => columns.filter(({ id }) => needed.has(id));
  switch (plan.kind) {
    case 'scan':
    case 'shared':
    case 'union':
      return { ...plan, columns: used(plan.columns) };
    case 'project':
      return {
        ...plan,
        columns: used(plan.columns),
        exprs: plan.exprs.filter((_, i) => needed.has(plan.columns[i].id)),
      };
    case 'aggregate':
    case 'window':
      return { ...plan, calls: plan.calls.filter(({ column }) => needed.has(column.id)) } as Plan;
    default:
      return plan;
  }
}

/** A projection, left out if it changes nothing, and merged with one below it if either only moves columns. */
function select(input: Plan, columns: readonly Column[], exprs: readonly Expr[] = columns): Plan {
  const given = columnsOf(input);
  const same = (expr: Expr, i: number): boolean =>
    expr.kind === 'column' && expr.id === columns[i].id && expr.id === given[i].id;
  if (exprs.length === given.length && exprs.every(same)) return input;
  if (input.kind !== 'project') return project(input, columns, exprs);
  const moves = (each: readonly Expr[]): boolean => each.every((expr) => expr.kind === 'column');
  if (!moves(input.exprs) && !(moves(exprs) && columnsIn(exprs).length === exprs.length))
    return project(input, columns, exprs);
  const definitions = new Map(input.columns.map(({ id }, i) => [id, input.exprs[i]]));
  return select(
    input.input,
    columns,
    exprs.map((expr) => substitute(expr, ({ id }) => definitions.get(id))),
  );
}
