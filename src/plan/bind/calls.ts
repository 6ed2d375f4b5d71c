/** Binds function calls, handing aggregates, window functions and table functions to the clause that takes them. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { didYouMean } from '../../data/suggest.ts';
import type { Type } from '../../data/types.ts';
import { constant, type Expr } from '../../expr/expression.ts';
import { AGGREGATES, GENERATORS, keyOf, SCALARS, WINDOWS } from '../../expr/registry.ts';
import { sharedScale } from '../../expr/resolve.ts';
import type * as ast from '../../sql/ast.ts';
import type { TableCall } from '../plan.ts';
import type { Binder, Site } from './binder.ts';

/** The functions that read the clock. All give the time at which the statement began. */
const CLOCKS: ReadonlyMap<string, Type> = new Map([
  ['now', 'timestamptz'],
  ['current_timestamp', 'timestamptz'],
  ['transaction_timestamp', 'timestamptz'],
  ['statement_timestamp', 'timestamptz'],
  ['localtimestamp', 'timestamp'],
  ['current_date', 'date'],
  ['localtime', 'time'],
]);

export function bindCall(call: ast.Call, site: Site): Expr {
  const { binder, clause } = site;
  const { name, position } = call;
  const own = binder.environment.functions?.has(name) ?? false;
  if (call.options?.length) throw unsupported(`a named argument to ${name}`, position);
  if (call.over !== undefined) {
    if (site.window !== undefined) return site.window(call, site);
    throw new EddylineError(SqlState.windowingError, `window functions are not allowed in ${clause}`, { position });
  }
  if (!own && (name === 'grouping' || AGGREGATES.named(name).length > 0)) {
    if (site.aggregate !== undefined) return site.aggregate(call, site);
    const hint = clause === 'WHERE' ? 'Put the condition in HAVING.' : undefined;
    throw new EddylineError(SqlState.groupingError, `aggregate functions are not allowed in ${clause}`, {
      position,
      hint,
    });
  }
  if (!own && WINDOWS.named(name).length > 0) {
    if (call.withinGroup) throw unsupported(`${name} WITHIN GROUP`, position);
    throw new EddylineError(SqlState.wrongObjectType, `window function ${name} requires an OVER clause`, { position });
  }
  if (!own && GENERATORS.named(name).length > 0) {
    if (site.generator !== undefined) return site.generator(call, site);
    throw unsupported(`a set-returning function in ${clause}`, position);
  }
  const special = own ? undefined : specialForm(call, site);
  if (special === undefined && !own && SCALARS.named(name).length === 0) throw noSuchFunction(call, binder);
  if (call.distinct || call.filter !== undefined || call.orderBy?.length) {
    const message = `DISTINCT, FILTER and ORDER BY are for aggregates, and ${name} is not one`;
    throw new EddylineError(SqlState.wrongObjectType, message, { position });
  }
  return special ?? binder.typer.call(name, bindArguments(call, site), position);
}

export function bindArguments({ args }: ast.Call, site: Site): Expr[] {
  return args.map((arg) => site.binder.expression(arg, site));
}

function specialForm(call: ast.Call, site: Site): Expr | undefined {
  const { typer, options } = site.binder;
  const { name, position } = call;
  const clock = CLOCKS.get(name);
  const now = constant('timestamptz', options.now);
  if (clock !== undefined && call.args.length === 0) return typer.cast(now, clock);
  if (name === 'age' && call.args.length === 1)
    return typer.call(name, [typer.cast(now, 'date'), ...bindArguments(call, site)], position);
  if (name === 'coalesce') {
    const args = typer.together(bindArguments(call, site), 'COALESCE', position);
    return { kind: 'coalesce', args, type: args[0].type, scale: sharedScale(args) };
  }
  if (name === 'nullif') {
    const [given, other] = bindArguments(call, site);
    const equal = typer.call('=', [given, other], position);
    const value = given.kind === 'constant' && given.untyped ? equal.args[0] : given;
    return { kind: 'case', args: [equal, constant(value.type, null), value], type: value.type, scale: value.scale };
  }
  return undefined;
}

export function noSuchFunction(
  { name, position }: ast.Call,
  binder: Binder,
  others: readonly string[] = [],
): EddylineError {
  const known = [SCALARS, AGGREGATES, WINDOWS, GENERATORS].flatMap((overloads) => [...overloads.names()]);
  const own = binder.environment.functions?.keys() ?? [];
  const hint = didYouMean(name, [...others, ...own, ...known, ...CLOCKS.keys(), 'coalesce', 'nullif']);
  return new EddylineError(SqlState.undefinedFunction, `function ${name} does not exist`, { position, hint });
}

export function bindTableCall({ name, position }: ast.Call, given: readonly Expr[], binder: Binder): TableCall {
  const { definition, args, typeOf } = binder.typer.resolve(GENERATORS.named(name), name, given, position);
  const columns = definition.columns.map((column) => binder.column(column.name, typeOf(column.type)));
  return { name: definition.name, key: keyOf(definition), args, columns };
}
