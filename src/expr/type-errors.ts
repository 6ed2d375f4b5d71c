/** The errors for values of the wrong type. Their hints go by where the values came from. */
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Expr } from './expression.ts';
import type { Overload } from './registry.ts';

/** `wanted` names the types that would have done, as far as they are known. */
function hintFor(exprs: readonly Expr[], wanted: readonly string[]): string | undefined {
  const read = exprs.find((expr) => expr.origin === 'inferred' && expr.kind === 'column');
  const type = wanted.find((each) => !['text', 'unknown', 'any', 'T'].includes(each));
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
  return new EddylineError(SqlState.datatypeMismatch, message, { position, hint: hintFor(exprs, wanted) ?? hint });
}

export function noOverload(
  overloads: readonly Overload[],
  name: string,
  args: readonly Expr[],
  position: number | undefined,
): EddylineError {
  const types = args.map((arg) => arg.type);
  if (/^[a-z_]/.test(name) && !name.includes(' ')) {
    const forms = overloads.map((overload) => `(${overload.args.join(', ')}${overload.variadic ? ', ...' : ''})`);
    const fitting = overloads.filter((overload) => overload.args.length === args.length);
    const hints = args.map((arg, i) => {
      const wanted = fitting.map((overload) => overload.args[i]);
      return wanted.includes(arg.type) ? undefined : hintFor([arg], wanted);
    });
    return new EddylineError(SqlState.undefinedFunction, `function ${name}(${types.join(', ')}) does not exist`, {
      position,
      hint: hints.find((hint) => hint !== undefined) ?? `It takes ${[...new Set(forms)].join(' or ')}.`,
    });
  }
  const written = types.length === 1 ? `${name} ${types[0]}` : types.join(` ${name} `);
  const wanted = [...types.filter((type) => type !== 'json'), ...overloads.slice(0, 1).map(({ args }) => args[0])];
  return new EddylineError(SqlState.undefinedFunction, `operator does not exist: ${written}`, {
    position,
    hint: hintFor(args, wanted) ?? 'Add a cast, as in CAST(x AS text) or x::numeric.',
  });
}
