/** Typing: implicit conversions, casts, and the choice among overloads. */
import { EddylineError, SqlState } from '../data/errors.ts';
import { parseValue } from '../data/text-form.ts';
import { elementType, isArrayType, type Type } from '../data/types.ts';
import type { Parameter, ScalarFunction } from './definition.ts';
import { constant, type Call, type Constant, type Expr } from './expression.ts';
import { CAST, castOf, keyOf, SCALARS, USER_KEY, type Environment, type Overload } from './registry.ts';

/** Each type converts without being asked to the next one in its chain. */
const WIDER: Partial<Record<Type, Type>> = {
  bigint: 'numeric',
  numeric: 'double precision',
  date: 'timestamp',
  timestamp: 'timestamptz',
  time: 'interval',
};

/** How many implicit steps lead from one type to the other, or Infinity. */
function distance(from: Type, to: Type): number {
  if (from === to || from === 'unknown') return 0;
  if (isArrayType(from)) return isArrayType(to) ? distance(elementType(from), elementType(to)) : Infinity;
  const wider = WIDER[from];
  return wider === undefined ? Infinity : 1 + distance(wider, to);
}

function isUntyped(expr: Expr): expr is Constant & Required<Pick<Constant, 'untyped'>> {
  return expr.kind === 'constant' && expr.untyped !== undefined;
}

function widest(types: readonly Type[]): Type | undefined {
  let result: Type = 'unknown';
  for (const type of types) {
    if (distance(result, type) < Infinity) result = type;
    else if (distance(type, result) === Infinity) return undefined;
  }
  return result;
}

function parses(literal: Constant, type: Type): boolean {
  try {
    parseValue(type, literal.value as string, 'UTC');
    return true;
  } catch {
    return false;
  }
}

/** The type that the typed ones share, which string literals then take. */
function unify(types: readonly Type[], literals: readonly Constant[]): Type | undefined {
  const type = widest(types);
  if (type === 'unknown' && literals.length > 0) return 'text';
  // A column is bigint only because no fraction has turned up in it, so '1.5' must be comparable with it.
  const fractional = (literal: Constant): boolean => !parses(literal, 'bigint') && parses(literal, 'numeric');
  return type === 'bigint' && literals.some(fractional) ? 'numeric' : type;
}

export interface Resolved<F> {
  readonly definition: F;
  /** Converted to the parameters' types. */
  readonly args: Expr[];
  /** Fills in `T`. */
  readonly typeOf: (parameter: Parameter) => Type;
}

export class Typer {
  readonly #environment: Environment;

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  /** An explicit cast. */
  cast(expr: Expr, type: Type, position?: number): Expr {
    if (isUntyped(expr)) return this.#parse(expr, type);
    if (expr.type === type) return expr;
    if (expr.kind === 'constant' && expr.value === null) return constant(type, null);
    const definition = castOf(expr.type, type);
    if (definition === undefined) {
      throw new EddylineError(SqlState.cannotCoerce, `cannot cast type ${expr.type} to ${type}`, { position });
    }
    return callOf(definition, CAST, `${CAST}:${type}`, [expr], type);
  }

  /** An implicit conversion, for a place that takes one type only. */
  expect(expr: Expr, type: Type, what: string, position: number | undefined): Expr {
    if (!isUntyped(expr) && distance(expr.type, type) === Infinity) {
      throw new EddylineError(SqlState.datatypeMismatch, `${what} must be type ${type}, not type ${expr.type}`, {
        position,
      });
    }
    return this.cast(expr, type);
  }

  /** Converts the branches of a CASE, a UNION or the like to their common type. */
  together(exprs: readonly Expr[], what: string, position: number | undefined): Expr[] {
    const types = exprs.filter((expr) => !isUntyped(expr)).map((expr) => expr.type);
    const type = unify(types, exprs.filter(isUntyped));
    if (type === undefined) {
      const names = [...new Set(types)].filter((each) => each !== 'unknown').join(' and ');
      throw new EddylineError(SqlState.datatypeMismatch, `${what} types ${names} cannot be matched`, {
        position,
        hint: 'Cast them to one type, such as text.',
      });
    }
    return exprs.map((expr) => this.cast(expr, type));
  }

  /** A call of a scalar function or operator, which must exist under that name. */
  call(name: string, args: readonly Expr[], position?: number): Call {
    const own = this.#environment.functions?.get(name);
    const {
      definition,
      args: converted,
      typeOf,
    } = this.resolve(own ? [own] : SCALARS.named(name), name, args, position);
    return callOf(
      definition,
      definition.name,
      own ? USER_KEY : keyOf(definition),
      converted,
      typeOf(definition.returns),
    );
  }

  /** The overload that needs the fewest conversions; the earliest wins a tie. */
  resolve<F extends Overload>(
    overloads: readonly F[],
    name: string,
    args: readonly Expr[],
    position?: number,
  ): Resolved<F> {
    let best: (Match & { definition: F }) | undefined;
    for (const definition of overloads) {
      const found = match(definition, args);
      if (found !== undefined && found.cost < (best?.cost ?? Infinity)) best = { ...found, definition };
    }
    if (best === undefined) throw noOverload(overloads, name, args, position);
    const { definition, types, typeOf } = best;
    return { definition, typeOf, args: args.map((arg, i) => this.cast(arg, types[i])) };
  }

  #parse(literal: Constant, type: Type): Constant {
    const text = literal.value as string;
    if (type === 'text' || type === 'unknown') return constant('text', text);
    try {
      const scale = type === 'numeric' ? /\.(\d*)\s*$/.exec(text)?.[1].length : undefined;
      return { ...constant(type, parseValue(type, text, this.#environment.timeZone)), scale };
    } catch (thrown) {
      const { code, message, hint } = EddylineError.from(thrown);
      throw new EddylineError(code, message, { hint, position: literal.untyped?.position });
    }
  }
}

interface Match {
  readonly cost: number;
  readonly types: readonly Type[];
  readonly typeOf: (parameter: Parameter) => Type;
}

function match({ args: declared, variadic }: Overload, args: readonly Expr[]): Match | undefined {
  if (variadic ? args.length < declared.length - 1 : args.length !== declared.length) return undefined;
  const parameters = args.map((_, i) => declared[Math.min(i, declared.length - 1)]);
  const variable = typeVariable(parameters, args);
  if (variable === undefined || (isArrayType(variable) && declared.includes('T[]'))) return undefined;
  const typeOf = (parameter: Parameter): Type => {
    if (parameter === 'T[]') return (isArrayType(variable) ? variable : `${variable}[]`) as Type;
    return parameter === 'T' || parameter === 'any' ? variable : parameter;
  };
  const types = args.map((arg, i) => (parameters[i] === 'any' ? arg.type : typeOf(parameters[i])));
  let cost = 0;
  for (const [i, arg] of args.entries()) {
    if (!isUntyped(arg)) cost += 10 * distance(arg.type, types[i]) + (parameters[i] === 'any' ? 1 : 0);
    else if (types[i] === 'text') cost += 2;
    else if (!parses(arg, types[i])) cost += 1000;
    else cost += args.length === 2 && args[1 - i].type === types[i] && declared[0] === declared[1] ? 1 : 3;
  }
  return cost < Infinity ? { cost, types, typeOf } : undefined;
}

/** What `T` stands for in a call. */
function typeVariable(parameters: readonly Parameter[], args: readonly Expr[]): Type | undefined {
  const types: Type[] = [];
  const literals: Constant[] = [];
  for (const [i, arg] of args.entries()) {
    if (parameters[i] !== 'T' && parameters[i] !== 'T[]') continue;
    if (isUntyped(arg)) literals.push(arg);
    else types.push(parameters[i] === 'T[]' && isArrayType(arg.type) ? elementType(arg.type) : arg.type);
  }
  return unify(types, literals);
}

function noOverload(
  overloads: readonly Overload[],
  name: string,
  args: readonly Expr[],
  position?: number,
): EddylineError {
  const types = args.map((arg) => arg.type);
  if (/^[a-z_]/.test(name) && !name.includes(' ')) {
    const forms = overloads.map((overload) => `(${overload.args.join(', ')}${overload.variadic ? ', ...' : ''})`);
    const hint = `It takes ${[...new Set(forms)].join(' or ')}.`;
    return new EddylineError(SqlState.undefinedFunction, `function ${name}(${types.join(', ')}) does not exist`, {
      position,
      hint,
    });
  }
  const written = types.length === 1 ? `${name} ${types[0]}` : types.join(` ${name} `);
  return new EddylineError(SqlState.undefinedFunction, `operator does not exist: ${written}`, {
    position,
    hint: 'Add a cast, as in CAST(x AS text) or x::numeric.',
  });
}

function callOf(definition: ScalarFunction, name: string, key: string, args: readonly Expr[], type: Type): Call {
  const { total = false, volatile = false, acceptsNull = false } = definition;
  const scale = type === 'numeric' ? shownScale(name, args) : undefined;
  return { kind: 'call', name, key, args, type, scale, total, volatile, strict: !acceptsNull };
}

/** PostgreSQL's rules for the digits that a numeric result shows, wherever the SQL alone fixes them. */
function shownScale(name: string, args: readonly Expr[]): number | undefined {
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

/** The scale that all of some alternatives show, if they agree. */
export function sharedScale(exprs: readonly Expr[]): number | undefined {
  const scales = exprs.filter((expr) => expr.kind !== 'constant' || expr.value !== null).map((expr) => expr.scale);
  return scales.every((scale) => scale === scales[0]) ? scales[0] : undefined;
}
