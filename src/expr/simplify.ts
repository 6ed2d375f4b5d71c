/** Constant folding, and the identities of AND, OR, NOT and CASE. */
import {
  and,
  conjunctsOf,
  constant,
  fingerprint,
  isVolatile,
  mapArgs,
  or,
  type Call,
  type Constant,
  type Control,
  type Expr,
} from './expression.ts';
import { implementationOf, type Environment } from './registry.ts';

/** An error belongs to the rows that reach its call, and there may be none. So it is thrown only if `eager`. */
export function simplify(original: Expr, environment: Environment, eager = false): Expr {
  const expr = mapArgs(original, (arg) => simplify(arg, environment, eager));
  switch (expr.kind) {
    case 'call':
      return foldCall(expr, environment, eager);
    case 'and':
    case 'or':
      return simplifyConnective(expr);
    case 'case':
      return simplifyCase(expr);
    case 'coalesce': {
      const args = expr.args.filter((arg) => !isConstant(arg) || arg.value !== null);
      if (args.length === 0) return constant(expr.type, null);
      return args.length === 1 || isConstant(args[0]) ? args[0] : { ...expr, args };
    }
    case 'isNull':
      return isConstant(expr.args[0]) ? constant('boolean', expr.args[0].value === null) : expr;
    case 'lenient':
    case 'let':
    case 'it':
    case 'in':
    case 'column':
    case 'constant':
      return expr;
  }
}

function isConstant(expr: Expr): expr is Constant {
  return expr.kind === 'constant';
}

function foldCall(call: Call, environment: Environment, eager: boolean): Expr {
  const [first] = call.args;
  if (call.name === 'not' && first.kind === 'call' && first.name === 'not') return first.args[0];
  if (call.name === 'not' && first.kind === 'or') {
    return and(first.args.map((arg) => foldCall({ ...call, args: [arg] }, environment, eager)));
  }
  if (call.volatile || !call.args.every(isConstant)) return isSafeDivision(call) ? { ...call, total: true } : call;
  const values = call.args.map((arg) => arg.value);
  try {
    const value = call.strict && values.includes(null) ? null : implementationOf(call, environment)(...values);
    return { ...constant(call.type, value), scale: call.scale };
  } catch (error) {
    if (eager) throw error;
    return call;
  }
}

function isSafeDivision({ name, args }: Call): boolean {
  if (name !== '/' && name !== '%' && name !== 'div') return false;
  return (args[0].type === 'bigint' || args[0].type === 'numeric') && isConstant(args[1]) && args[1].value !== 0;
}

function simplifyConnective({ kind, args: nested }: Control): Expr {
  const decisive = kind === 'or';
  const flat = nested.flatMap((arg) => (arg.kind === kind ? arg.args : [arg]));
  if (flat.some((arg) => isConstant(arg) && arg.value === decisive)) return constant('boolean', decisive);
  const args = flat.filter((arg) => !isConstant(arg) || arg.value === null);
  return kind === 'and' ? and(args) : factor(args);
}

/** (a AND b) OR (a AND c) is a AND (b OR c), which lets the planner find a join key or a filter in a. */
function factor(alternatives: readonly Expr[]): Expr {
  if (alternatives.length < 2 || !alternatives.some((each) => each.kind === 'and')) return or(alternatives);
  const terms = alternatives.map(conjunctsOf);
  const prints = terms.map((each) => new Set(each.map(fingerprint)));
  const isCommon = (term: Expr): boolean => !isVolatile(term) && prints.every((each) => each.has(fingerprint(term)));
  const common = terms[0].filter(isCommon);
  if (common.length === 0) return or(alternatives);
  const rests = terms.map((each) => each.filter((term) => !isCommon(term)));
  return and(rests.some((rest) => rest.length === 0) ? common : [...common, or(rests.map(and))]);
}

function simplifyCase(expr: Control): Expr {
  const args: Expr[] = [];
  let otherwise = expr.args.at(-1) as Expr;
  for (let i = 0; i + 1 < expr.args.length; i += 2) {
    const when = expr.args[i];
    if (!isConstant(when)) args.push(when, expr.args[i + 1]);
    else if (when.value === true) {
      otherwise = expr.args[i + 1];
      break;
    }
  }
  return args.length === 0 ? otherwise : { ...expr, args: [...args, otherwise] };
}
