/** Binds function calls, handing aggregates, window functions and table functions to the clause that takes them. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { didYouMean } from '../../data/suggest.ts';
import { constant, reusing, type Expr, type Origin } from '../../expr/expression.ts';
import { isUntyped } from '../../expr/overloading.ts';
import { AGGREGATES, GENERATORS, keyOf, WINDOWS } from '../../expr/registry.ts';
import { sharedTraits } from '../../expr/result-traits.ts';
import type * as ast from '../../sql/ast.ts';
import type { TableCall } from '../plan.ts';
import type { Binder, Site } from './binder.ts';
import { bindCast } from './casts.ts';
import { CAST_FUNCTIONS, checkFunction, CLOCKS } from './function-names.ts';

const INTERVAL_PARTS = ['years', 'months', 'weeks', 'days', 'hours', 'mins', 'secs'];

export function bindCall(call: ast.Call, site: Site): Expr {
  const { binder, clause } = site;
  const { name, position } = call;
  const own = binder.environment.functions?.has(name) ?? false;
  checkFunction(call, binder.environment, []);
  if (call.options?.length) return bindCall(withoutNames(call), site);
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
  if (call.distinct || call.filter !== undefined || call.orderBy?.length) {
    const message = `DISTINCT, FILTER and ORDER BY are for aggregates, and ${name} is not one`;
    throw new EddylineError(SqlState.wrongObjectType, message, { position });
  }
  return (own ? undefined : specialForm(call, site)) ?? binder.typer.call(name, bindArguments(call, site), position);
}

/** Only make_interval has named parameters. Those left out are zero. */
function withoutNames({ options = [], ...call }: ast.Call): ast.Call {
  const { name, args, position } = call;
  if (name !== 'make_interval') throw unsupported(`a named argument to ${name}`, position);
  const open = INTERVAL_PARTS.slice(args.length);
  const stray = options.find((option) => !open.includes(option.name));
  if (stray !== undefined) {
    const hint = didYouMean(stray.name, open) ?? `Its parameters are ${INTERVAL_PARTS.join(', ')}.`;
    throw new EddylineError(SqlState.undefinedFunction, `${name} cannot take "${stray.name}" here`, { position, hint });
  }
  const zero: ast.Expression = { kind: 'number', text: '0', position };
  return { ...call, args: [...args, ...open.map((part) => options.find((each) => each.name === part)?.value ?? zero)] };
}

export function bindArguments({ args }: ast.Call, site: Site): Expr[] {
  return args.map((arg) => site.binder.expression(arg, site));
}

function specialForm(call: ast.Call, site: Site): Expr | undefined {
  const { typer, options } = site.binder;
  const { name, position } = call;
  const clock = CLOCKS.get(name);
  const now = constant('timestamptz', options.now);
  const castTo = (type: string, value: Expr, modifiers: readonly number[]): Expr =>
    bindCast(value, { name: type, modifiers, array: false, position }, false, site.binder);
  if (clock !== undefined && call.args.every((arg) => arg.kind === 'number'))
    return castTo(
      clock,
      now,
      call.args.map((precision) => Number(precision.text)),
    );
  if (CAST_FUNCTIONS.has(name) && call.args.length === 1) return castTo(name, bindArguments(call, site)[0], []);
  if (name === 'age' && call.args.length === 1)
    return typer.call(name, [typer.cast(now, 'date'), ...bindArguments(call, site)], position);
  if (name === 'coalesce') {
    const args = typer.together(bindArguments(call, site), 'COALESCE', position);
    return { kind: 'coalesce', args, ...sharedTraits(args) };
  }
  if (name === 'nullif' && call.args.length === 2) {
    const [given, other] = bindArguments(call, site);
    return reusing(given, (it) => {
      const equal = typer.call('=', [it, other], position);
      const value = isUntyped(it) ? typer.together([it, other], 'NULLIF', position)[0] : it;
      return { kind: 'case', args: [equal, constant(value.type, null), value], ...sharedTraits([value]) };
    });
  }
  return undefined;
}

export function bindTableCall(
  { name, position }: Pick<ast.Call, 'name' | 'position'>,
  given: readonly Expr[],
  binder: Binder,
): TableCall {
  const { definition, args, typeOf } = binder.typer.resolve(GENERATORS.named(name), name, given, position);
  const origin: Origin | undefined = name === 'unnest' && args[0].type === 'json' ? 'path' : undefined;
  const columns = definition.columns.map((column) => ({ ...binder.column(column.name, typeOf(column.type)), origin }));
  return { name: definition.name, key: keyOf(definition), args, columns };
}
