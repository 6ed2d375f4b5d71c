/** What a result inherits from its arguments, beyond its type: the scale that it shows, and its origin. */
import type { Type } from '../data/types.ts';
import type { Expr, Origin } from './expression.ts';
import { CAST } from './registry.ts';

/** The functions that give a double for exact numbers here, and a numeric in PostgreSQL. */
const DIVIDING = new Set(['/', 'avg', 'var_samp', 'var_pop', 'stddev_samp', 'stddev_pop']);

/** PostgreSQL's rules for the digits that a numeric result shows, wherever the SQL alone fixes them. */
export function shownScale(name: string, args: readonly Expr[]): number | undefined {
  if (name === 'round' || name === 'trunc' || name === 'fit_numeric') {
    const places = args.length > 1 ? args.at(-1) : undefined;
    return places?.kind === 'constant' && typeof places.value === 'number'
      ? Math.min(Math.max(places.value, 0), 1000)
      : undefined;
  }
  if (name === CAST) return args[0].type === 'bigint' ? 0 : undefined;
  const scales = args.map((arg) => arg.scale);
  if (!scales.every((scale) => scale !== undefined)) return undefined;
  if (name === '*') return scales[0] + scales[1];
  return ['+', '-', '%', 'abs'].includes(name) ? Math.max(...scales) : undefined;
}

/** The origin of a call's result, from its converted arguments. `generic` says that it is declared as `T`. */
export function originOf(name: string, type: Type, args: readonly Expr[], generic: boolean): Origin | undefined {
  if (type !== 'double precision') return generic ? sharedOrigin(args.filter((arg) => arg.type === type)) : undefined;
  const doubles = args.filter((arg) => arg.type === type);
  if (DIVIDING.has(name) && doubles.every((arg) => arg.origin !== undefined)) return 'quotient';
  return name === 'percentile_cont' ? undefined : sharedOrigin(doubles);
}

function sharedOrigin(exprs: readonly Expr[]): Origin | undefined {
  const origins = new Set(exprs.filter(isPresent).map((expr) => expr.origin));
  origins.delete('widened');
  return origins.size === 1 ? [...origins][0] : undefined;
}

function isPresent(expr: Expr): boolean {
  return expr.kind !== 'constant' || expr.value !== null;
}

/** The traits of a value that is one of some alternatives, which have one type. */
export function sharedTraits(exprs: readonly Expr[]): Pick<Expr, 'type' | 'scale' | 'origin'> {
  const scales = new Set(exprs.filter(isPresent).map((expr) => expr.scale));
  return { type: exprs[0].type, scale: scales.size === 1 ? [...scales][0] : undefined, origin: sharedOrigin(exprs) };
}
