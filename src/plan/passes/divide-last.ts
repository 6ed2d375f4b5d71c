/**
 * `/` gives a double, so 57 / 100 * 100 would round twice and fall just short of 57, which `floor` and `round` then
 * make a wrong percentage. Doing the exact steps first leaves one rounding, at the end.
 */
import { isLargerThan, isVolatile, mapArgs, type Call, type Expr } from '../../expr/expression.ts';
import { CAST } from '../../expr/registry.ts';
import type { Typer } from '../../expr/resolve.ts';
import type { PlanContext } from '../context.ts';
import type { Program } from '../plan.ts';
import { mapExprs, mapProgram, rewrite } from '../tree.ts';

const MAX_REPEATED_SIZE = 8;

export function divideLast(program: Program, { typer }: PlanContext): Program {
  const visit = (original: Expr): Expr => {
    const expr = mapArgs(original, visit);
    return expr.kind === 'call' && expr.origin === 'quotient' ? (asOneDivision(expr, typer) ?? expr) : expr;
  };
  return mapProgram(program, (root) => rewrite(root, (plan) => mapExprs(plan, visit)));
}

/** Takes a whole constant into the dividend: a / b * 100 is (a * 100) / b, and a / b - 1 is (a - 1 * b) / b. */
function asOneDivision({ name, args }: Call, typer: Typer): Expr | undefined {
  const division = args.find(isExactDivision);
  const whole = args.map(wholeConstant).find((each) => each !== undefined);
  if (division === undefined || whole === undefined) return undefined;
  const [dividend, divisor] = division.args;
  const over = (term: Expr): Expr => {
    const terms = args.map((arg) => (arg === division ? dividend : term));
    return typer.call('/', [typer.call(name, terms), divisor]);
  };
  if (name === '*') return over(whole);
  const adds = (name === '+' || name === '-') && isRepeatable(divisor);
  return adds ? over(typer.call('*', [whole, divisor])) : undefined;
}

function isExactDivision(expr: Expr): expr is Call {
  return expr.kind === 'call' && expr.name === '/' && /^(bigint|numeric)$/.test(expr.args[0].type);
}

/** Only these, because the digits of a long fraction would push a product off the quick path. */
function wholeConstant(expr: Expr): Expr | undefined {
  if (expr.kind !== 'call' || expr.name !== CAST || expr.origin !== 'widened') return undefined;
  const [operand] = expr.args;
  return operand.kind === 'constant' && Number.isInteger(operand.value) ? operand : undefined;
}

/** Small, so that nested divisions cannot double in size at each level. */
function isRepeatable(expr: Expr): boolean {
  return !isVolatile(expr) && !isLargerThan(expr, MAX_REPEATED_SIZE);
}
