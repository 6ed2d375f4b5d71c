/** Collects one SELECT's window calls, and builds a Window node for each way of partitioning and ordering. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { sign, type Exact } from '../../data/exact.ts';
import { intervalSpan, type Interval } from '../../data/value.ts';
import type { Signature } from '../../expr/definition.ts';
import { columnsIn, type Column, type Expr } from '../../expr/expression.ts';
import { AGGREGATES, keyOf, WINDOWS } from '../../expr/registry.ts';
import type * as ast from '../../sql/ast.ts';
import { Computed } from '../context.ts';
import type { Plan, RangeEdge, Window, WindowCall } from '../plan.ts';
import { decompose, insideCall, resultColumn, underFilter } from './aggregates.ts';
import type { Binder, Site } from './binder.ts';
import { bindArguments } from './calls.ts';
import { bindConstant } from './expressions.ts';
import { bindSortKeys, type Ordering } from './sort-keys.ts';

const DEFAULT_FRAME: ast.Frame<never> = {
  unit: 'range',
  start: { kind: 'unbounded' },
  end: { kind: 'current row' },
  exclude: 'nothing',
};

function overloadsOf(name: string): Signature[] {
  return [...WINDOWS.named(name), ...AGGREGATES.named(name)];
}

export class Windowing {
  readonly #binder: Binder;
  readonly #named: ReadonlyMap<string, ast.WindowSpec>;
  /** Every argument and key is copied, so that all can be restated over groups in one place. */
  readonly #computed: Computed;
  /** The FILTER conditions, which are computed before the arguments. */
  readonly #filters: Computed;
  readonly #windows = new Map<string, Pick<Window, 'partition' | 'order'> & { calls: WindowCall[] }>();

  constructor(binder: Binder, named: ReadonlyMap<string, ast.WindowSpec>) {
    this.#binder = binder;
    this.#named = named;
    this.#computed = new Computed(binder, Infinity);
    this.#filters = new Computed(binder, Infinity);
  }

  get results(): Column[] {
    return [...this.#windows.values()].flatMap(({ calls }) => calls.map((call) => call.column));
  }

  bind(call: ast.Call, outside: Site): Expr {
    const { name, position } = call;
    const [binder, computed] = [this.#binder, this.#computed];
    const site = insideCall(outside, "a window function's arguments");
    if (overloadsOf(name).length === 0) {
      const message = `OVER specified, but ${name} is not a window function nor an aggregate function`;
      throw new EddylineError(SqlState.wrongObjectType, message, { position });
    }
    if (call.distinct || call.orderBy?.length || AGGREGATES.named(name).some((each) => each.withinGroup)) {
      throw unsupported('DISTINCT, ORDER BY or WITHIN GROUP in a window function', position);
    }
    if (call.filter !== undefined && WINDOWS.named(name).length > 0) throw unsupported(`FILTER on ${name}`, position);
    const { args } = binder.typer.resolve(overloadsOf(name), name, bindArguments(call, site), position);
    const test =
      call.filter &&
      binder.typer.expect(binder.expression(call.filter, site), 'boolean', 'argument of FILTER', position);
    const filter = test && this.#filters.add(test);

    const spec = this.#inherit(call.over as ast.WindowSpec, 0);
    const partition = columnsIn(
      spec.partitionBy.map((each) => computed.add(binder.typer.canonical(binder.expression(each, site)))),
    );
    const ordering = spec.orderBy.map((item) => ({ ...item, expr: binder.expression(item.expression, site) }));
    const order = bindSortKeys(ordering, computed, binder);
    const print = JSON.stringify([partition, order]);
    const window = this.#windows.get(print) ?? { partition, order, calls: [] };
    this.#windows.set(print, window);

    const { unit, start, end, exclude } = spec.frame ?? DEFAULT_FRAME;
    const frame = { unit, exclude, start: this.#bound(start, unit, ordering), end: this.#bound(end, unit, ordering) };
    const add = (each: string): Column => {
      const resolved = binder.typer.resolve(overloadsOf(each), each, args);
      const { definition } = resolved;
      const column = resultColumn(resolved, binder);
      const columns = resolved.args.map((arg) => computed.add(underFilter(arg, filter)));
      window.calls.push({
        column,
        name: definition.name,
        key: keyOf(definition),
        args: columns,
        filter,
        frame,
      });
      return column;
    };
    return decompose(name, args, add, binder);
  }

  build(input: Plan, restate: (expr: Expr) => Expr): Plan {
    let plan = this.#computed.over(this.#filters.over(input, restate), restate);
    for (const window of this.#windows.values()) plan = { kind: 'window', input: plan, ...window };
    return plan;
  }

  #inherit(spec: ast.WindowSpec, depth: number): ast.WindowSpec {
    if (spec.base === undefined) return spec;
    const named = depth <= this.#named.size ? this.#named.get(spec.base) : undefined;
    if (named === undefined)
      throw new EddylineError(SqlState.undefinedObject, `window "${spec.base}" does not exist`, spec);
    const base = this.#inherit(named, depth + 1);
    if (spec.partitionBy.length > 0 || (spec.orderBy.length > 0 && base.orderBy.length > 0)) {
      throw new EddylineError(
        SqlState.windowingError,
        `cannot override PARTITION BY or ORDER BY of window "${spec.base}"`,
        spec,
      );
    }
    return { ...base, orderBy: spec.orderBy.length > 0 ? spec.orderBy : base.orderBy, frame: spec.frame ?? base.frame };
  }

  #bound(
    bound: ast.FrameBound<ast.Expression>,
    unit: string,
    ordering: readonly Ordering[],
  ): ast.FrameBound<number | RangeEdge> {
    if (!('offset' in bound)) return bound;
    const { typer } = this.#binder;
    const { position } = bound.offset;
    if (unit === 'range' ? ordering.length !== 1 : unit === 'groups' && ordering.length === 0) {
      const message = `${unit.toUpperCase()} with an offset needs ${unit === 'range' ? 'exactly one ORDER BY column' : 'an ORDER BY'}`;
      throw new EddylineError(SqlState.windowingError, message, { position });
    }
    const offset = bindConstant(bound.offset, this.#binder, 'a window frame', (expr) => {
      if (unit !== 'range') return typer.cast(expr, 'bigint', position);
      return /^(date|time|interval)/.test(ordering[0].expr.type)
        ? typer.expect(expr, 'interval', 'the offset', position)
        : expr.type === 'text'
          ? typer.cast(expr, 'numeric')
          : expr;
    });
    if (
      offset.value === null ||
      (offset.type === 'interval' ? intervalSpan(offset.value as Interval) : sign(offset.value as Exact)) < 0
    ) {
      throw new EddylineError(SqlState.invalidParameterValue, 'a frame offset must not be NULL or negative', {
        position,
      });
    }
    if (unit !== 'range')
      return { kind: bound.kind, offset: typeof offset.value === 'number' ? offset.value : Infinity };
    const [{ expr, descending }] = ordering;
    // Arithmetic on a time wraps at midnight.
    const origin = expr.type === 'time' ? typer.cast(expr, 'interval') : expr;
    const moved = typer.call((bound.kind === 'preceding') === descending ? '+' : '-', [origin, offset], position);
    const [key, edge] = typer.together([origin, moved], 'RANGE', position).map((each) => this.#computed.add(each));
    return { kind: bound.kind, offset: { key, edge } };
  }
}
