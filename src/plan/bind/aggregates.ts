/** Collects one SELECT's aggregate calls, and builds its grouping. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import type { AggregateFunction } from '../../expr/definition.ts';
import {
  canThrow,
  columnsIn,
  constant,
  distinct,
  fingerprint,
  idsOf,
  isVolatile,
  mapArgs,
  type Column,
  type Expr,
} from '../../expr/expression.ts';
import { AGGREGATES, keyOf } from '../../expr/registry.ts';
import type { Resolved } from '../../expr/resolve.ts';
import { originOf } from '../../expr/result-traits.ts';
import type * as ast from '../../sql/ast.ts';
import { Computed, type PlanContext } from '../context.ts';
import type { AggregateCall, Plan } from '../plan.ts';
import { columnIdsOf, project } from '../tree.ts';
import type { Binder, Site } from './binder.ts';
import { bindOperands } from './comparisons.ts';
import { bindSortKeys } from './sort-keys.ts';

export function aggregateCall(
  name: string,
  given: readonly Expr[],
  computed: Computed,
  context: PlanContext,
  position?: number,
): AggregateCall {
  const resolved = context.typer.resolve(AGGREGATES.named(name), name, given, position);
  const { definition, args } = resolved;
  const column = resultColumn(resolved, context);
  return {
    column,
    name: definition.name,
    key: keyOf(definition),
    args: args.map((arg) => computed.add(arg)),
    order: [],
  };
}

export function resultColumn(
  { definition, args, typeOf }: Resolved<Pick<AggregateFunction, 'name' | 'returns'>>,
  context: PlanContext,
): Column {
  const type = typeOf(definition.returns);
  const column = context.column(definition.name, type, type === args[0]?.type ? args[0].scale : undefined);
  return { ...column, origin: originOf(definition.name, type, args, definition.returns === 'T') };
}

/** An average of numbers is a sum and a count, which other calls may share, and which can be computed in parts. */
export function decompose(
  name: string,
  args: readonly Expr[],
  add: (name: string) => Column,
  { typer }: PlanContext,
): Expr {
  return name === 'avg' && args[0].type !== 'interval' ? typer.call('/', [add('sum'), add('count')]) : add(name);
}

/** An argument that is evaluated only for the rows that pass its call's FILTER, where that could make a difference. */
export function underFilter(arg: Expr, filter: Column | undefined): Expr {
  if (filter === undefined || !(isVolatile(arg) || (canThrow(arg) && columnsIn([arg]).length > 0))) return arg;
  const { type, scale, origin } = arg;
  return { kind: 'case', type, scale, origin, args: [filter, arg, { ...constant(type, null), scale }] };
}

/** The site of an aggregate's or a window function's arguments. */
export function insideCall(site: Site, clause: string): Site {
  return { ...site, clause, window: undefined, generator: undefined };
}

export class Grouping {
  readonly #binder: Binder;
  readonly #firstOwnId: number;
  /** The keys and arguments, which are computed before grouping. */
  readonly computed: Computed;
  /** The FILTER conditions, which are computed before those. */
  readonly #filters: Computed;
  readonly #calls = new Map<string, AggregateCall>();
  /** Each GROUPING(...) call. */
  readonly #masks: {
    readonly column: Column;
    readonly args: readonly Expr[];
    readonly position: number | undefined;
  }[] = [];
  readonly #keys = new Map<string, Column>();
  #sets: readonly (readonly Column[])[] | undefined;

  constructor(binder: Binder, firstOwnId: number) {
    this.#binder = binder;
    this.#firstOwnId = firstOwnId;
    this.computed = new Computed(binder, firstOwnId);
    this.#filters = new Computed(binder, firstOwnId);
  }

  get isNeeded(): boolean {
    return this.#sets !== undefined || this.#calls.size > 0 || this.#masks.length > 0;
  }

  /** The input's columns that the keys and the aggregates read. */
  get reads(): Column[] {
    const calls = [...this.#calls.values()].flatMap((call) =>
      [...call.args, ...call.order.map((key) => key.column), call.filter ?? []].flat(),
    );
    return columnsIn([...this.#filters.exprs, ...this.computed.exprs, ...this.#keys.values(), ...calls]);
  }

  get results(): Column[] {
    return [...this.#calls.values(), ...this.#masks].map(({ column }) => column);
  }

  isKey(expr: Expr): boolean {
    return this.#keys.has(fingerprint(expr));
  }

  /** Binds an aggregate call to an expression over the grouping's columns. */
  bind(call: ast.Call, outside: Site): Expr {
    const { name, position } = call;
    const binder = this.#binder;
    const site = { ...insideCall(outside, "an aggregate's arguments"), aggregate: undefined, alias: undefined };
    const bind = (node: ast.Expression): Expr => {
      // To count rows, or the distinct ones, any form of them will do.
      const expr =
        name === 'count' && node.kind === 'row'
          ? binder.typer.call('json_build_array', bindOperands(node, site))
          : binder.expression(node, site);
      return call.distinct ? binder.typer.canonical(expr) : expr;
    };
    const order = (call.orderBy ?? []).map((item) => ({ ...item, expr: binder.expression(item.expression, site) }));
    const args = [...call.args.map(bind), ...(call.withinGroup ? order.map((item) => item.expr) : [])];
    if (name === 'grouping') {
      this.#masks.push({ column: binder.column(name, 'bigint'), args, position });
      return this.#masks[this.#masks.length - 1].column;
    }
    const read = columnsIn(args);
    if (read.length > 0 && read.every(({ id }) => id < this.#firstOwnId)) {
      throw unsupported("an aggregate over only an enclosing query's columns", position);
    }
    const resolved = binder.typer.resolve(AGGREGATES.named(name), name, args, position);
    if ((resolved.definition.withinGroup ?? false) !== (call.withinGroup ?? false)) {
      const message = `${name} ${call.withinGroup ? 'does not take' : 'needs'} WITHIN GROUP`;
      throw new EddylineError(SqlState.wrongObjectType, message, { position });
    }
    const test =
      call.filter &&
      binder.typer.expect(binder.expression(call.filter, site), 'boolean', 'argument of FILTER', position);
    const filter = test && this.#filters.add(test);
    const guarded = resolved.args.map((arg) => underFilter(arg, filter));
    const ordering = order.map((item) => ({ ...item, expr: underFilter(item.expr, filter) }));
    const modifiers = { distinct: call.distinct, filter, order: bindSortKeys(ordering, this.computed, binder) };
    const add = (each: string): Column =>
      this.#add({ ...aggregateCall(each, guarded, this.computed, binder), ...modifiers });
    return decompose(name, resolved.args, add, binder);
  }

  #add(call: AggregateCall): Column {
    const order = call.order.map((key) => [key.column.id, key.descending, key.nullsFirst]);
    const print = JSON.stringify([
      call.key,
      call.args.map((arg) => arg.id),
      call.distinct ?? false,
      call.filter?.id,
      order,
    ]);
    if (!this.#calls.has(print)) this.#calls.set(print, call);
    return (this.#calls.get(print) as AggregateCall).column;
  }

  groupBy(sets: readonly (readonly Expr[])[]): void {
    const { typer } = this.#binder;
    for (const expr of distinct(sets.flat()))
      this.#keys.set(fingerprint(expr), this.computed.add(typer.canonical(expr)));
    this.#sets = sets.map((set) => columnsIn(set.map((expr) => this.#keys.get(fingerprint(expr)) as Column)));
  }

  /** Restates an expression over the groups. It may read the input only through their keys. */
  overGroups(expr: Expr, input: Plan, position: number | undefined): Expr {
    const key = expr.kind === 'constant' ? undefined : this.#keys.get(fingerprint(expr));
    if (key !== undefined) return key;
    if (expr.kind === 'column' && columnIdsOf(input).has(expr.id)) {
      const message = `column "${expr.name}" must appear in the GROUP BY clause or be used in an aggregate function`;
      const hint = 'Add it to GROUP BY, or if it is the same throughout each group, put it in any_value().';
      throw new EddylineError(SqlState.groupingError, message, { position, hint });
    }
    return mapArgs(expr, (arg) => this.overGroups(arg, input, position));
  }

  /** Each grouping set aggregates the one input, and shows the keys that it lacks as NULL. */
  build(input: Plan): Plan {
    const calls = [...this.#calls.values()];
    const sets = this.#sets ?? [[]];
    const prepared = this.computed.over(this.#filters.over(input));
    if (sets.length === 1 && this.#masks.length === 0)
      return { kind: 'aggregate', input: prepared, keys: sets[0], calls };
    const shared = this.#binder.share(prepared);
    const allKeys = [...this.#keys.values()];
    const columns = [...allKeys, ...this.results];
    const inputs = sets.map((keys) => {
      const present = idsOf(keys);
      const masks = this.#masks.map(({ args, position }) =>
        args.reduce((mask, arg) => 2 * mask + Number(!present.has(this.#keyFor(arg, position).id)), 0),
      );
      return project({ kind: 'aggregate', input: shared, keys, calls }, columns, [
        ...allKeys.map((key) => (present.has(key.id) ? key : constant(key.type, null))),
        ...calls.map((call) => call.column),
        ...masks.map((mask) => constant('bigint', mask)),
      ]);
    });
    return { kind: 'union', inputs, columns };
  }

  #keyFor(expr: Expr, position: number | undefined): Column {
    const key = this.#keys.get(fingerprint(expr));
    if (key !== undefined) return key;
    throw new EddylineError(SqlState.groupingError, 'arguments to GROUPING must be grouping expressions of the query', {
      position,
    });
  }
}
