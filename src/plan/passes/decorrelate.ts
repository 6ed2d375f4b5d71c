/**
 * Turns joins whose right side reads their left into ordinary ones.
 *
 * Where the reading is all in filters that can move up into the join's condition, they move. Otherwise the right side
 * is evaluated for every distinct value of what it reads (the domain) at once, as Neumann and Kemper describe in
 * "Unnesting Arbitrary Queries": the domain is pushed down through each operator, and becomes part of its keys.
 */
import { hasAmbiguousEquality } from '../../data/types.ts';
import {
  canThrow,
  columnsIn,
  constant,
  idsOf,
  isVolatile,
  readsAny,
  readsOnly,
  substitute,
  type Column,
  type Expr,
} from '../../expr/expression.ts';
import { AGGREGATES, siteOf } from '../../expr/registry.ts';
import { workingTablesOf, type PlanContext } from '../context.ts';
import type { Aggregate, Filter, Join, Plan, Program, Recursive, Scan } from '../plan.ts';
import {
  canThrowAt,
  columnIdsOf,
  columnsOf,
  correlationOf,
  distinctRows,
  extend,
  filter,
  join,
  mapExprs,
  mapProgram,
  nodesOf,
  outerColumnsOf,
  programNodes,
  project,
  rewrite,
} from '../tree.ts';
import { Guards } from './guards.ts';
import { narrowDomains } from './narrow-domains.ts';

export function decorrelate(given: Program, context: PlanContext): Program {
  // The plans that come to be shared on the way are added to the context's, and are visited with the rest.
  const { root, shared } = narrowDomains(given);
  for (const [id, plan] of shared) context.shared.set(id, plan);
  const program = { root, shared: context.shared };
  let guards: Guards | undefined;
  const guardOf = ({ left, right, mark }: Join): Expr | undefined =>
    (guards ??= new Guards(programNodes(given), context.typer)).of(mark ? [mark] : columnsOf(right), left);
  return mapProgram(program, (each) =>
    rewrite(each, (plan) => (plan.kind === 'join' ? decorrelateJoin(plan, guardOf, context) : plan)),
  );
}

function decorrelateJoin(plan: Join, guardOf: (plan: Join) => Expr | undefined, context: PlanContext): Plan {
  const { right } = plan;
  const outer = correlationOf(plan);
  if (outer.length === 0) return plan;
  const ids = idsOf(outer);
  // Without the domain, rows that no outer row asks for are computed too. On those, these nodes may fail or never end.
  const risky = nodesOf(right).filter((node) => (node.kind === 'recursive' ? reads(node, ids) : canThrowAt(node)));
  // It gives one row for each left row whatever the domain, so a row that will not read the result can be left out.
  const summarizes = right.kind === 'aggregate' && right.keys.length === 0 && plan.type === 'inner';
  const guard = risky.length > 0 && (summarizes || plan.type === 'mark') ? guardOf(plan) : undefined;
  const hoistable = guard === undefined && risky.every((node) => node.kind === 'filter');
  const hoisted = hoistable ? hoistFilters(right, ids) : undefined;
  if (hoisted !== undefined && !reads(hoisted.plan, ids))
    return { ...plan, right: hoisted.plan, tests: [...plan.tests, ...hoisted.tests] };

  const keyed = withSpellings(plan.left, outer, context);
  const unnesting = new Unnesting(keyed.plan, keyed.outer, guard, risky.length === 0, context);
  if (summarizes) {
    return filter(unnesting.aggregateEach(right, () => ({ ...keyed, plan: unnesting.left })).plan, plan.tests);
  }
  const pushed = unnesting.push(right);
  return {
    ...plan,
    left: unnesting.left,
    right: pushed.plan,
    tests: [...plan.tests, ...unnesting.same(keyed.outer, pushed.outer)],
  };
}

/** A month equals 30 days but does not behave like them, so an interval's spelling joins it in the domain. */
function withSpellings(left: Plan, outer: readonly Column[], context: PlanContext): Pushed {
  const intervals = outer.filter(({ type }) => hasAmbiguousEquality(type));
  if (intervals.length === 0) return { plan: left, outer };
  const spellings = intervals.map((column) => context.typer.cast(column, 'text'));
  const columns = spellings.map((spelling) => context.columnFor(spelling));
  return { plan: extend(left, columns, spellings), outer: [...outer, ...columns] };
}

function reads(plan: Plan, ids: ReadonlySet<number>): boolean {
  return outerColumnsOf(plan).some(({ id }) => ids.has(id));
}

/** Takes out the tests that read outer columns or can throw, wherever they could as well be applied to the plan's result. */
function hoistFilters(plan: Plan, outer: ReadonlySet<number>): { plan: Plan; tests: Expr[] } {
  if (plan.kind === 'filter') {
    const below = hoistFilters(plan.input, outer);
    const moving = plan.tests.filter((test) => readsAny(test, outer) || canThrow(test));
    return {
      plan: filter(
        below.plan,
        plan.tests.filter((test) => !moving.includes(test)),
      ),
      tests: [...below.tests, ...moving],
    };
  }
  if (
    plan.kind === 'project' &&
    plan.columns.every((column, i) => column === plan.exprs[i] || !columnIdsOf(plan.input).has(column.id))
  ) {
    const below = hoistFilters(plan.input, outer);
    const kept = columnsIn(below.tests).filter(
      ({ id }) => columnIdsOf(below.plan).has(id) && !columnIdsOf(plan).has(id),
    );
    return { plan: project(below.plan, [...plan.columns, ...kept], [...plan.exprs, ...kept]), tests: below.tests };
  }
  if (plan.kind === 'join' && plan.type !== 'full') {
    const left = hoistFilters(plan.left, outer);
    const right = plan.type === 'inner' ? hoistFilters(plan.right, outer) : { plan: plan.right, tests: [] };
    return { plan: { ...plan, left: left.plan, right: right.plan }, tests: [...left.tests, ...right.tests] };
  }
  return { plan, tests: [] };
}

/** A plan that no longer reads the outer columns, but gives their values, in its columns `outer`, with each row. */
interface Pushed {
  readonly plan: Plan;
  readonly outer: readonly Column[];
}

class Unnesting {
  /** Shared, once the domain has been asked for. */
  left: Plan;
  readonly #outer: readonly Column[];
  readonly #ids: ReadonlySet<number>;
  /** The left rows that need an answer pass these. */
  readonly #guards: readonly Expr[];
  readonly #harmless: boolean;
  readonly #context: PlanContext;
  /** The working tables whose rows now carry the outer values. */
  readonly #working = new Set<number>();

  constructor(left: Plan, outer: readonly Column[], guard: Expr | undefined, harmless: boolean, context: PlanContext) {
    this.left = left;
    this.#outer = outer;
    this.#ids = idsOf(outer);
    this.#guards = guard === undefined ? [] : [guard];
    this.#harmless = harmless;
    this.#context = context;
  }

  /** JSON is compared as text, because the domain has a row for each spelling of a value. */
  same(left: readonly Column[], right: readonly Column[]): Expr[] {
    const { typer } = this.#context;
    const spelt = (column: Column): Expr =>
      column.type === 'json' ? typer.cast({ ...column, origin: undefined }, 'text') : column;
    return left.map((column, i) => typer.call('is not distinct from', [spelt(column), spelt(right[i])]));
  }

  push(plan: Plan): Pushed {
    if (!this.#depends(plan)) {
      const domain = this.#domain();
      return { ...domain, plan: join('inner', domain.plan, plan) };
    }
    switch (plan.kind) {
      case 'filter':
        return this.#over(plan, this.#fromEqualities(plan) ?? this.push(plan.input));
      case 'expand':
      case 'sort':
        return this.#over(plan, this.push(plan.input));
      case 'project': {
        const input = this.push(plan.input);
        return this.#over(
          project(plan.input, [...plan.columns, ...input.outer], [...plan.exprs, ...input.outer]),
          input,
        );
      }
      case 'aggregate': {
        if (plan.keys.length === 0) return this.aggregateEach(plan, () => this.#domain());
        const input = this.push(plan.input);
        return this.#over({ ...plan, keys: [...plan.keys, ...input.outer] }, input);
      }
      case 'window': {
        const input = this.push(plan.input);
        return this.#over({ ...plan, partition: [...plan.partition, ...input.outer] }, input);
      }
      case 'limit': {
        const sort = plan.input.kind === 'sort' ? plan.input : undefined;
        const { plan: input, outer } = this.push(sort?.input ?? plan.input);
        const limited = this.#context.limitEach(input, outer, sort?.keys ?? [], plan);
        return { outer, plan: sort ? { ...sort, input: limited } : limited };
      }
      case 'union': {
        const outer = this.#copies();
        const inputs = plan.inputs.map((input) => this.#pushAligned(input, plan.columns, outer));
        return { outer, plan: { kind: 'union', columns: [...plan.columns, ...outer], inputs } };
      }
      case 'join':
        return this.#pushJoin(plan);
      case 'recursive':
        return this.#pushRecursive(plan);
      case 'input': {
        const outer = this.#copies();
        return { outer, plan: { ...plan, columns: [...plan.columns, ...outer] } };
      }
      default:
        throw new Error(`a ${plan.kind} node cannot read outer columns`);
    }
  }

  /** An aggregate without keys gives a row even for the values that have no input, which grouping would lose. */
  aggregateEach(plan: Aggregate, allValues: () => Pushed): Pushed {
    const context = this.#context;
    const input = this.push(plan.input);
    const calls = plan.calls.map((call) => ({ ...call, column: context.columnFor(call.column) }));
    const all = allValues();
    const padded = join(
      'left',
      all.plan,
      { kind: 'aggregate', input: input.plan, keys: input.outer, calls },
      this.same(all.outer, input.outer),
    );
    const results = calls.map((call): Expr => {
      const { type } = call.column;
      const empty = AGGREGATES.get(call)
        .start(siteOf(call.args, type, context.environment))
        .result();
      return empty === null ? call.column : { kind: 'coalesce', type, args: [call.column, constant(type, empty)] };
    });
    return { outer: all.outer, plan: extend(padded, columnsOf(plan), results) };
  }

  #depends(plan: Plan): boolean {
    return reads(plan, this.#ids) || workingTablesOf(plan).some((id) => this.#working.has(id));
  }

  /** One of several plans that must give the same columns, with the outer values in `outer`. */
  #pushAligned(plan: Plan, columns: readonly Column[], outer: readonly Column[]): Plan {
    const pushed = this.push(plan);
    return project(pushed.plan, [...columns, ...outer], [...columns, ...pushed.outer]);
  }

  /** The recursions for all values run as one, round by round. */
  #pushRecursive(plan: Recursive): Pushed {
    const outer = this.#copies();
    this.#working.add(plan.ids[0]);
    const [start, step] = [plan.inputs[0], plan.step].map((part) => this.#pushAligned(part, plan.columns, outer));
    return { outer, plan: { ...plan, columns: [...plan.columns, ...outer], inputs: [start], step } };
  }

  #pushJoin(plan: Join): Pushed {
    const [inLeft, inRight] = [this.#depends(plan.left), this.#depends(plan.right)];
    if (plan.type === 'inner' && !inLeft && inRight)
      return this.#pushJoin({ ...plan, left: plan.right, right: plan.left });
    const left = this.push(plan.left);
    const tests = plan.tests.map((test) => this.#rebind(test, left));
    if (!inRight && plan.type !== 'full') return { ...left, plan: { ...plan, left: left.plan, tests } };
    const right = this.push(plan.right);
    const joined = {
      ...plan,
      left: left.plan,
      right: right.plan,
      tests: [...tests, ...this.same(left.outer, right.outer)],
    };
    if (plan.type !== 'full') return { ...left, plan: joined };
    const outer = this.#copies();
    return {
      outer,
      plan: extend(
        joined,
        outer,
        outer.map(({ type }, i) => ({ kind: 'coalesce', type, args: [left.outer[i], right.outer[i]] })),
      ),
    };
  }

  /** Where a filter equates every outer column with something of its input's, that can stand in for the domain. */
  #fromEqualities({ input, tests }: Filter): Pushed | undefined {
    if (!this.#harmless || this.#depends(input)) return undefined;
    const sides = tests.flatMap((test) =>
      test.kind === 'call' && test.name === '=' ? [test.args, test.args.toReversed()] : [],
    );
    const usable = sides.filter(([, other]) => readsOnly(other, columnIdsOf(input)) && !isVolatile(other));
    const values = this.#outer.map(({ id }) => usable.find(([side]) => side.kind === 'column' && side.id === id)?.[1]);
    if (!values.every((value) => value !== undefined)) return undefined;
    const outer = this.#copies();
    return { outer, plan: extend(input, outer, values) };
  }

  #over(plan: Exclude<Extract<Plan, { readonly input: Plan }>, { readonly input: Scan }>, input: Pushed): Pushed {
    return { ...input, plan: mapExprs({ ...plan, input: input.plan }, (expr) => this.#rebind(expr, input)) };
  }

  #rebind(expr: Expr, { outer }: Pushed): Expr {
    return substitute(expr, ({ id }) => outer[this.#outer.findIndex((column) => column.id === id)]);
  }

  #domain(): Pushed {
    this.left = this.#context.share(this.left);
    const outer = this.#copies();
    return { outer, plan: distinctRows(project(filter(this.left, this.#guards), outer, this.#outer), outer) };
  }

  #copies(): Column[] {
    return this.#outer.map((column) => this.#context.columnFor(column));
  }
}
