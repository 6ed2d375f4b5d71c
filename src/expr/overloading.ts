/** Which conversions happen without being asked for, and what each costs an overload that needs it. */
import { parseValue } from '../data/text-form.ts';
import { elementType, isArrayType, type Type } from '../data/types.ts';
import type { Parameter } from './definition.ts';
import type { Constant, Expr } from './expression.ts';
import type { Overload } from './registry.ts';

/** Each type converts to the next one in its chain. */
const WIDER: Partial<Record<Type, Type>> = {
  bigint: 'numeric',
  numeric: 'double precision',
  date: 'timestamp',
  timestamp: 'timestamptz',
  time: 'interval',
};

const STEP_COST = 10;

/** A path converts to any scalar type. Those that might round it, or drop its time or offset, come last. */
const PATH_COSTS: Partial<Record<Type, number>> = {
  json: 0,
  numeric: 1,
  text: 2,
  'double precision': 3,
  boolean: 4,
  timestamptz: 5,
  bigint: 50,
  timestamp: 60,
};
const OTHER_PATH_COST = 70;

/** What a path becomes beside a value of a type that would lose part of it. */
const BESIDE_PATH: Partial<Record<Type, Type>> = { bigint: 'numeric', date: 'timestamptz', timestamp: 'timestamptz' };

export function isUntyped(expr: Expr): expr is Constant & Required<Pick<Constant, 'untyped'>> {
  return expr.kind === 'constant' && expr.untyped !== undefined;
}

export function isPath({ type, origin }: Pick<Expr, 'type' | 'origin'>): boolean {
  return type === 'json' && origin === 'path';
}

export function parses(literal: Constant, type: Type): boolean {
  try {
    parseValue(type, literal.value as string, 'UTC');
    return true;
  } catch {
    return false;
  }
}

/** Infinity where it takes a cast. */
export function conversionCost(expr: Expr, to: Type): number {
  if (!isPath(expr)) return STEP_COST * distance(expr.type, to);
  return isArrayType(to) ? Infinity : (PATH_COSTS[to] ?? OTHER_PATH_COST);
}

function distance(from: Type, to: Type): number {
  if (from === to || from === 'unknown') return 0;
  if (isArrayType(from)) return isArrayType(to) ? distance(elementType(from), elementType(to)) : Infinity;
  const wider = WIDER[from];
  return wider === undefined ? Infinity : 1 + distance(wider, to);
}

/** The type that the typed values share, which string literals and paths then take. */
export function commonType(exprs: readonly Expr[]): Type | undefined {
  const literals = exprs.filter(isUntyped);
  let type: Type = 'unknown';
  for (const expr of exprs) {
    if (isUntyped(expr) || isPath(expr)) continue;
    if (distance(type, expr.type) < Infinity) type = expr.type;
    else if (distance(expr.type, type) === Infinity) return undefined;
  }
  if (exprs.some(isPath)) {
    if (type !== 'unknown') return isArrayType(type) ? undefined : (BESIDE_PATH[type] ?? type);
    // A column that has shown no value yet may be a look-up's key, which json could not be.
    if (exprs.some((expr) => expr.kind === 'column' && expr.type === 'unknown')) return 'text';
    return literals.every((literal) => parses(literal, 'json')) ? 'json' : 'text';
  }
  if (type === 'unknown' && literals.length > 0) return 'text';
  // A column is bigint only because no fraction has turned up in it, so '1.5' must be comparable with it.
  const fractional = (literal: Constant): boolean => !parses(literal, 'bigint') && parses(literal, 'numeric');
  return type === 'bigint' && literals.some(fractional) ? 'numeric' : type;
}

export interface Match<F> {
  readonly definition: F;
  /** What each argument must be converted to. */
  readonly types: readonly Type[];
  /** Fills in `T`. */
  readonly typeOf: (parameter: Parameter) => Type;
}

/** The overload that needs the fewest conversions; the earliest wins a tie. */
export function bestMatch<F extends Overload>(overloads: readonly F[], args: readonly Expr[]): Match<F> | undefined {
  let best: Match<F> | undefined;
  let least = Infinity;
  for (const definition of overloads) {
    const found = match(definition, args);
    const cost = found === undefined ? Infinity : costOf(found, args);
    if (cost < least) [best, least] = [found, cost];
  }
  return best;
}

function parameterAt({ args }: Overload, index: number): Parameter {
  return args[Math.min(index, args.length - 1)];
}

function match<F extends Overload>(definition: F, args: readonly Expr[]): Match<F> | undefined {
  const { args: declared, variadic } = definition;
  if (variadic ? args.length < declared.length - 1 : args.length !== declared.length) return undefined;
  const variable = typeVariable(definition, args);
  if (variable === undefined || (isArrayType(variable) && declared.includes('T[]'))) return undefined;
  const typeOf = (parameter: Parameter): Type => {
    if (parameter === 'T[]') return (isArrayType(variable) ? variable : `${variable}[]`) as Type;
    return parameter === 'T' || parameter === 'any' ? variable : parameter;
  };
  const types = args.map((arg, i) => {
    const parameter = parameterAt(definition, i);
    if (parameter !== 'any') return typeOf(parameter);
    return isPath(arg) && definition.printsArguments ? 'text' : arg.type;
  });
  return { definition, types, typeOf };
}

function costOf({ definition, types }: Match<Overload>, args: readonly Expr[]): number {
  const symmetric = args.length === 2 && definition.args[0] === definition.args[1];
  let cost = 0;
  for (const [i, arg] of args.entries()) {
    if (!isUntyped(arg)) cost += conversionCost(arg, types[i]) + (parameterAt(definition, i) === 'any' ? 1 : 0);
    else if (types[i] === 'text') cost += 2;
    else if (!parses(arg, types[i])) cost += 1000;
    else cost += symmetric && args[1 - i].type === types[i] ? 1 : 3;
  }
  return cost;
}

/** What `T` stands for in a call. */
function typeVariable(definition: Overload, args: readonly Expr[]): Type | undefined {
  const deciding: Expr[] = [];
  for (const [i, arg] of args.entries()) {
    const parameter = parameterAt(definition, i);
    if (parameter === 'T[]' && isArrayType(arg.type)) deciding.push({ ...arg, type: elementType(arg.type) });
    else if (parameter === 'T' || parameter === 'T[]') deciding.push(arg);
  }
  return deciding.length === 0 ? 'unknown' : commonType(deciding);
}
