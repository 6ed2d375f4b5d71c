/** The errors for values of the wrong type. Their hints go by where the values came from. */
import { EddylineError, SqlState, type SqlStateCode } from '../data/errors.ts';
import type { Misfit } from '../data/misfit.ts';
import type { Type } from '../data/types.ts';
import type { Expr } from './expression.ts';
import type { Overload } from './registry.ts';

const TEXTUAL = new Set(['text', 'unknown', 'any', 'T']);
const ORDERINGS = new Set(['<', '<=', '>', '>=', 'min', 'max', 'least', 'greatest']);
const PLAIN_DATE = /^\d{4}-\d\d-\d\d/;
const PLAIN_DATE_OR_NUMBER = /^-?\d{4}/;

function misfitOf({ origin, type }: Expr): Misfit | undefined {
  return typeof origin === 'object' && type === 'text' ? origin : undefined;
}

function misread(code: SqlStateCode, message: string, misfit: Misfit, position: number | undefined): EddylineError {
  const { source, line, reason, hint } = misfit;
  return new EddylineError(code, `${message} (${source}, line ${line}: ${reason})`, { position, source, line, hint });
}

/** The error that names the value in a file which kept one of `exprs` from having a `wanted` type, if one did. */
function blameValue(
  code: SqlStateCode,
  message: string,
  exprs: readonly Expr[],
  wanted: readonly string[],
  position: number | undefined,
): EddylineError | undefined {
  const misfit = exprs.map(misfitOf).find((each) => each !== undefined);
  return misfit && wanted.some((type) => !TEXTUAL.has(type)) ? misread(code, message, misfit, position) : undefined;
}

/** A cast would settle in silence what the file leaves in doubt. */
export function checkCast(operand: Expr, type: Type, position: number | undefined): void {
  const misfit = misfitOf(operand);
  if (misfit?.doubt !== undefined)
    throw misread(SqlState.cannotCoerce, `cannot cast this text to ${type}`, misfit, position);
}

/** Doubtful numbers and dates would compare as text: in the wrong order, and equal to no plainly written one. */
export function checkComparison(name: string, args: readonly Expr[], position: number | undefined): void {
  const misfit = args.map(misfitOf).find((each) => each?.doubt !== undefined);
  if (misfit === undefined) return;
  const plain = misfit.doubt === 'ordered' ? PLAIN_DATE_OR_NUMBER : PLAIN_DATE;
  const withPlain = args.some(
    (arg) => arg.kind === 'constant' && typeof arg.value === 'string' && plain.test(arg.value),
  );
  if (ORDERINGS.has(name) ? misfit.doubt === 'ordered' || withPlain : withPlain && (name === '=' || name === '<>'))
    throw misread(SqlState.datatypeMismatch, `${name} would compare text`, misfit, position);
}

/** `wanted` names the types that would have done, as far as they are known. */
function hintFor(exprs: readonly Expr[], wanted: readonly string[]): string | undefined {
  const read = exprs.find((expr) => expr.origin === 'inferred' && expr.kind === 'column');
  const type = wanted.find((each) => !TEXTUAL.has(each));
  if (read?.kind === 'column' && type !== undefined) {
    const target = type === 'bigint' ? 'numeric' : type === 'interval' ? 'timestamp' : type;
    return (
      `"${read.name}" was read as text. Cast it, as in CAST("${read.name}" AS ${target}), ` +
      `or declare it in read_csv or read_json, as in columns => '{"${read.name}": "${target}"}'.`
    );
  }
  if (exprs.some((expr) => expr.origin === 'quotient') && wanted.some((each) => each === 'bigint' || each === 'date'))
    return '/ keeps the fraction. For a whole number, write div(a, b), or SET integer_division = on.';
  if (exprs.some((expr) => expr.type === 'json' && expr.origin !== 'path') && !wanted.includes('json'))
    return "To use part of a JSON value as text or a number, write x.key, or x ->> 'key' with a cast.";
  return undefined;
}

export function mismatch(
  message: string,
  exprs: readonly Expr[],
  wanted: readonly string[],
  position: number | undefined,
  hint?: string,
): EddylineError {
  const code = SqlState.datatypeMismatch;
  return (
    blameValue(code, message, exprs, wanted, position) ??
    new EddylineError(code, message, { position, hint: hintFor(exprs, wanted) ?? hint })
  );
}

export function noOverload(
  overloads: readonly Overload[],
  name: string,
  args: readonly Expr[],
  position: number | undefined,
): EddylineError {
  const code = SqlState.undefinedFunction;
  const types = args.map((arg) => arg.type);
  if (/^[a-z_]/.test(name) && !name.includes(' ')) {
    const message = `function ${name}(${types.join(', ')}) does not exist`;
    const fitting = overloads.filter((overload) => overload.args.length === args.length);
    for (const [i, arg] of args.entries()) {
      const wanted = fitting.map((overload) => overload.args[i]);
      if (wanted.includes(arg.type)) continue;
      const [blamed, hint] = [blameValue(code, message, [arg], wanted, position), hintFor([arg], wanted)];
      if (blamed !== undefined || hint !== undefined)
        return blamed ?? new EddylineError(code, message, { position, hint });
    }
    const forms = overloads.map((overload) => `(${overload.args.join(', ')}${overload.variadic ? ', ...' : ''})`);
    return new EddylineError(code, message, { position, hint: `It takes ${[...new Set(forms)].join(' or ')}.` });
  }
  const message = `operator does not exist: ${types.length === 1 ? `${name} ${types[0]}` : types.join(` ${name} `)}`;
  const wanted = [...types.filter((type) => type !== 'json'), ...overloads.slice(0, 1).map(({ args }) => args[0])];
  const hint = hintFor(args, wanted) ?? 'Add a cast, as in CAST(x AS text) or x::numeric.';
  return blameValue(code, message, args, wanted, position) ?? new EddylineError(code, message, { position, hint });
}
