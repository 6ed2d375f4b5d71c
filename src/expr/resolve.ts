/** Builds typed calls and casts, with every implicit conversion made explicit. */
import { EddylineError, SqlState } from '../data/errors.ts';
import { parseValue } from '../data/text-form.ts';
import type { Type } from '../data/types.ts';
import type { ScalarFunction } from './definition.ts';
import { constant, type Call, type Constant, type Expr, type Origin } from './expression.ts';
import { bestMatch, commonType, conversionCost, isPath, isUntyped, parses, type Match } from './overloading.ts';
import { CAST, castOf, keyOf, SCALARS, USER_KEY, type Environment, type Overload } from './registry.ts';
import { originOf, shownScale } from './result-traits.ts';
import { checkCast, checkComparison, mismatch, noOverload } from './type-errors.ts';

const EQUALITIES = new Set(['=', '<>', 'is not distinct from']);
const COMPARISONS = new Set([...EQUALITIES, '<', '<=', '>', '>=']);

export interface Resolved<F> extends Omit<Match<F>, 'types'> {
  /** Converted to the parameters' types. */
  readonly args: Expr[];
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
    if (type === 'text' && isPath(expr)) return this.#builtIn('json_text', [expr]);
    checkCast(expr, type, position);
    const definition = castOf(expr.type, type);
    if (definition === undefined) {
      throw new EddylineError(SqlState.cannotCoerce, `cannot cast type ${expr.type} to ${type}`, { position });
    }
    const operand = type === 'bigint' && expr.origin === 'quotient' ? this.#builtIn('round', [expr]) : expr;
    return callOf(definition, CAST, `${CAST}:${type}`, [operand], type);
  }

  /** An implicit conversion, for a place that takes one type only. */
  expect(expr: Expr, type: Type, what: string, position: number | undefined): Expr {
    if (isUntyped(expr) || conversionCost(expr, type) < Infinity) return this.#convert(expr, type);
    throw mismatch(`${what} must be type ${type}, not type ${expr.type}`, [expr], [type], position);
  }

  /** Converts the branches of a CASE, a UNION or the like to their common type. */
  together(exprs: readonly Expr[], what: string, position: number | undefined): Expr[] {
    const type = commonType(exprs);
    if (type !== undefined) return exprs.map((expr) => this.#convert(expr, type));
    const types = new Set(exprs.filter((expr) => !isUntyped(expr) && expr.type !== 'unknown').map((expr) => expr.type));
    const message = `${what} types ${[...types].join(' and ')} cannot be matched`;
    throw mismatch(message, exprs, [...types], position, 'Cast them to one type, such as text.');
  }

  /** A call of a scalar function or operator, which must exist under that name. */
  call(name: string, args: readonly Expr[], position?: number): Call {
    const own = this.#environment.functions?.get(name);
    if (own === undefined) return this.#builtIn(name, args, position);
    const resolved = this.resolve([own], name, args, position);
    return callOf(own, name, USER_KEY, resolved.args, resolved.typeOf(own.returns));
  }

  resolve<F extends Overload>(
    overloads: readonly F[],
    name: string,
    given: readonly Expr[],
    position?: number,
  ): Resolved<F> {
    checkComparison(name, given, position);
    let args = given;
    let match = bestMatch(overloads, args);
    // Where only whole numbers will do, as in substr(s, 1, n / 2), a division of them can only mean PostgreSQL's.
    if (match === undefined && !COMPARISONS.has(name)) {
      args = given.map((arg) => this.#truncated(arg) ?? arg);
      match = bestMatch(overloads, args);
    }
    if (match === undefined) throw noOverload(overloads, name, given, position);
    const { definition, types, typeOf } = match;
    return { definition, typeOf, args: args.map((arg, i) => this.#convert(arg, types[i])) };
  }

  /** The value in a form that is the same for all equal values, as grouping needs. */
  canonical(expr: Expr): Expr {
    return holdsJson(expr) ? { ...this.#builtIn('json_canonical', [expr]), origin: expr.origin } : expr;
  }

  /** What to sort or compare in the value's place. */
  sortable(expr: Expr): Expr {
    return holdsJson(expr) ? this.#builtIn('json_sort_key', [expr]) : expr;
  }

  #builtIn(name: string, given: readonly Expr[], position?: number): Call {
    if (name === 'round' && given.length === 1 && given[0].origin === 'quotient') name = 'round_half_away';
    const comparing = COMPARISONS.has(name) && given.length === 2;
    const operands = comparing ? this.#pathBesideText(name, given) : given;
    const { definition, args, typeOf } = this.resolve(overloadsFor(name, given), name, operands, position);
    const type = typeOf(definition.returns);
    const origin = originOf(definition.name, type, args, definition.returns === 'T');
    const final = comparing ? args.map((arg) => this.sortable(arg)) : args;
    return callOf(definition, definition.name, keyOf(definition), final, type, origin);
  }

  /** Text beside a path is read as the kind of value that the path holds, so '9' is below the number 10. */
  #pathBesideText(operator: string, args: readonly Expr[]): readonly Expr[] {
    const [path, text] = [args.find(isPath), args.find((arg) => arg.type === 'text')];
    if (path === undefined || text === undefined) return args;
    // Plain equality of texts is quicker, and a join can hash on it.
    if (EQUALITIES.has(operator) && !(isUntyped(text) && parses(text, 'json'))) return args;
    return args.map((arg) => (arg === text ? this.#builtIn('json_alike', [path, text]) : arg));
  }

  /** Arithmetic on whole numbers, with `div` in place of `/`. Undefined for anything else. */
  #truncated(expr: Expr): Expr | undefined {
    if (expr.type === 'bigint') return expr;
    if (expr.kind !== 'call' || expr.origin === undefined || !/^([-+*/%]|cast|abs|greatest|least)$/.test(expr.name))
      return undefined;
    const args = expr.args.map((arg) => this.#truncated(arg));
    if (!args.every((arg) => arg !== undefined)) return undefined;
    return expr.name === CAST ? args[0] : this.#builtIn(expr.name === '/' ? 'div' : expr.name, args);
  }

  #convert(expr: Expr, type: Type): Expr {
    const converted = this.cast(expr, type);
    const widened = converted !== expr && (type === 'double precision' || type === 'json');
    return widened ? { ...converted, origin: 'widened' } : converted;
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

/** On paths, `||` joins text and `-` subtracts, unless the other operand shows that JSON's own operator is meant. */
function overloadsFor(name: string, args: readonly Expr[]): readonly ScalarFunction[] {
  const all = SCALARS.named(name);
  if ((name !== '||' && name !== '-') || !args.some(isPath)) return all;
  const editsJson = args.some((arg) => !isPath(arg) && (name === '||' ? /^json$/ : /^text/).test(arg.type));
  return all.filter((overload) => overload.args.includes('json') === editsJson);
}

function callOf(
  definition: ScalarFunction,
  name: string,
  key: string,
  args: readonly Expr[],
  type: Type,
  origin?: Origin,
): Call {
  const { total = false, volatile = false, acceptsNull = false } = definition;
  const scale = type === 'numeric' ? shownScale(name, args) : undefined;
  return { kind: 'call', name, key, args, type, scale, origin, total, volatile, strict: !acceptsNull };
}

function holdsJson({ type }: Expr): boolean {
  return type === 'json' || type === 'json[]';
}
