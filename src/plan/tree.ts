/** Walking and rebuilding plans. */
import { argsOf, canThrow, columnsIn, idsOf, type Column, type Expr } from '../expr/expression.ts';
import { USER_KEY } from '../expr/registry.ts';
import type { Aggregate, AggregateCall, Join, Plan, Program, Project, Window, WindowCall } from './plan.ts';

export function inputsOf(plan: Plan): readonly Plan[] {
  if (plan.kind === 'join') return [plan.left, plan.right];
  return 'inputs' in plan ? plan.inputs : 'input' in plan ? [plan.input] : [];
}

/** Keeps the same object where nothing changes. */
export function mapInputs(plan: Plan, change: (input: Plan, index: number) => Plan): Plan {
  const before = inputsOf(plan);
  const inputs = before.map((input, index) => change(input, index));
  if (inputs.every((input, i) => input === before[i])) return plan;
  if (plan.kind === 'join') return { ...plan, left: inputs[0], right: inputs[1] };
  return 'inputs' in plan ? { ...plan, inputs } : ({ ...plan, input: inputs[0] } as Plan);
}

/** The inputs, and the step of a recursion. */
export function childrenOf(plan: Plan): readonly Plan[] {
  return plan.kind === 'recursive' ? [...plan.inputs, plan.step] : inputsOf(plan);
}

export function mapChildren(plan: Plan, change: (child: Plan) => Plan): Plan {
  const mapped = mapInputs(plan, (input) => change(input));
  return mapped.kind === 'recursive' ? { ...mapped, step: change(mapped.step) } : mapped;
}

/** Rewrites every node, children first. A subtree that stands in several places is rewritten once. */
export function rewrite(root: Plan, rule: (plan: Plan) => Plan): Plan {
  const done = new Map<Plan, Plan>();
  const visit = (plan: Plan): Plan => {
    if (!done.has(plan)) done.set(plan, rule(mapChildren(plan, visit)));
    return done.get(plan) as Plan;
  };
  return visit(root);
}

/** Applies a change to the root and every shared subplan, also to those that the change itself adds to `shared`. */
export function mapProgram({ root, shared }: Program, change: (plan: Plan) => Plan): Program {
  const changed = new Map<number, Plan>();
  const newRoot = change(root);
  for (const [id, plan] of shared) changed.set(id, change(plan));
  return { root: newRoot, shared: changed };
}

/** Every node, each before its children. */
export function nodesOf(plan: Plan, nodes: Plan[] = []): Plan[] {
  nodes.push(plan);
  for (const child of childrenOf(plan)) nodesOf(child, nodes);
  return nodes;
}

export function programNodes({ root, shared }: Program): Plan[] {
  return [root, ...shared.values()].flatMap((plan) => nodesOf(plan));
}

/** Caches a property of immutable nodes. */
export function memoize<T>(compute: (plan: Plan) => T): (plan: Plan) => T {
  const cache = new WeakMap<Plan, T>();
  return (plan) => {
    if (!cache.has(plan)) cache.set(plan, compute(plan));
    return cache.get(plan) as T;
  };
}

/** The columns that a node gives, in the order of its batches. */
export const columnsOf: (plan: Plan) => readonly Column[] = memoize((plan) => {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'shared':
    case 'input':
    case 'project':
    case 'union':
    case 'recursive':
      return plan.columns;
    case 'filter':
    case 'sort':
    case 'limit':
    case 'keys':
    case 'competition':
    case 'reducer':
      return columnsOf(plan.input);
    case 'expand':
      return [
        ...columnsOf(plan.input),
        ...plan.calls.flatMap((call) => call.columns),
        ...(plan.ordinality ? [plan.ordinality] : []),
      ];
    case 'join':
      return [...columnsOf(plan.left), ...(plan.mark ? [plan.mark] : pairsRows(plan) ? columnsOf(plan.right) : [])];
    case 'lookup': {
      const { type, input, table, mark } = plan;
      if (type === 'table' || type === 'input') return columnsOf(type === 'table' ? table : input);
      return columnsOf(join(type, input, table, [], mark));
    }
    case 'eddy':
      return plan.inputs.flatMap(columnsOf);
    case 'aggregate':
      return [...plan.keys, ...plan.calls.map((call) => call.column)];
    case 'window':
      return [...columnsOf(plan.input), ...plan.calls.map((call) => call.column)];
    case 'reevaluate':
      return columnsOf(plan.body.root);
  }
});

export const columnIdsOf: (plan: Plan) => ReadonlySet<number> = memoize((plan) => idsOf(columnsOf(plan)));

/** Whether a join gives pairs of rows, and not just left ones. */
export function pairsRows({ type }: Join): boolean {
  return type === 'inner' || type === 'left' || type === 'full';
}

/** What the node itself reads. */
export function exprsOf(plan: Plan): readonly Expr[] {
  switch (plan.kind) {
    case 'filter':
      return plan.tests;
    case 'project':
      return plan.exprs;
    case 'expand':
      return plan.calls.flatMap((call) => call.args);
    case 'join':
    case 'eddy':
      return [...plan.keys.flatMap((key) => key.columns), ...plan.tests];
    case 'lookup':
      return [...plan.key, ...plan.tests];
    case 'aggregate':
      return [...plan.keys, ...plan.calls.flatMap(aggregateReads)];
    case 'window':
      return [...plan.partition, ...plan.order.map((key) => key.column), ...plan.calls.flatMap(windowReads)];
    case 'sort':
      return plan.keys.map((key) => key.column);
    default:
      return [];
  }
}

function aggregateReads({ args, filter, order }: AggregateCall): Column[] {
  return [...args, ...(filter ? [filter] : []), ...order.map((key) => key.column)];
}

function windowReads({ args, filter, frame }: WindowCall): Column[] {
  const edges = [frame.start, frame.end].flatMap((bound) =>
    'offset' in bound && typeof bound.offset === 'object' ? [bound.offset.key, bound.offset.edge] : [],
  );
  return [...args, ...(filter ? [filter] : []), ...edges];
}

/** Rewrites the expressions of the nodes that hold more than columns. */
export function mapExprs(plan: Plan, change: (expr: Expr) => Expr): Plan {
  const each = (exprs: readonly Expr[]): Expr[] => exprs.map((expr) => change(expr));
  if (plan.kind === 'project') return { ...plan, exprs: each(plan.exprs) };
  if (plan.kind === 'expand') return { ...plan, calls: plan.calls.map((call) => ({ ...call, args: each(call.args) })) };
  return 'tests' in plan ? { ...plan, tests: each(plan.tests) } : plan;
}

/** The columns of enclosing queries that a plan reads. */
export const outerColumnsOf: (plan: Plan) => readonly Column[] = memoize((plan) => {
  const children = childrenOf(plan);
  const read = columnsIn([...exprsOf(plan), ...children.flatMap(outerColumnsOf)]);
  const own = plan.kind === 'lookup' ? [plan.input, plan.table] : inputsOf(plan);
  return read.filter(({ id }) => !own.some((input) => columnIdsOf(input).has(id)));
});

/** The columns of a join's left side that its right side reads. */
export function correlationOf({ left, right }: Join): Column[] {
  return outerColumnsOf(right).filter(({ id }) => columnIdsOf(left).has(id));
}

/** The one row with no columns, which a SELECT without FROM reads. */
export const ONE_ROW: Plan = { kind: 'values', columns: [], rows: [[]] };

export function filter(input: Plan, tests: readonly Expr[]): Plan {
  return tests.length === 0 ? input : { kind: 'filter', input, tests };
}

export function project(input: Plan, columns: readonly Column[], exprs: readonly Expr[] = columns): Project {
  return { kind: 'project', input, columns, exprs };
}

/** The input's columns, and some more. */
export function extend(input: Plan, columns: readonly Column[], exprs: readonly Expr[]): Plan {
  return columns.length === 0
    ? input
    : project(input, [...columnsOf(input), ...columns], [...columnsOf(input), ...exprs]);
}

export function join(type: Join['type'], left: Plan, right: Plan, tests: readonly Expr[] = [], mark?: Column): Join {
  return { kind: 'join', type, left, right, keys: [], tests, mark };
}

export function distinctRows(input: Plan, keys: readonly Column[]): Aggregate {
  return { kind: 'aggregate', input, keys: columnsIn(keys), calls: [] };
}

/** Numbers the rows of each partition, by `row_number` or `rank`. */
export function numbered(window: Omit<Window, 'kind' | 'calls'>, name: 'row_number' | 'rank', column: Column): Window {
  const frame = {
    unit: 'rows',
    start: { kind: 'unbounded' },
    end: { kind: 'current row' },
    exclude: 'nothing',
  } as const;
  return { ...window, kind: 'window', calls: [{ column, name, key: `${name}()`, args: [], frame }] };
}

/** Whether the node calls one of the connection's own functions, which other threads lack, and which may be async. */
export function callsUser(plan: Plan): boolean {
  const calls = (expr: Expr): boolean => (expr.kind === 'call' && expr.key === USER_KEY) || argsOf(expr).some(calls);
  return exprsOf(plan).some(calls);
}

export function canThrowAt(plan: Plan): boolean {
  return exprsOf(plan).some(canThrow);
}
