/** What the definitions share: optional parameters, caches and limits. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { jsonOf, outputValue } from '../../data/text-form.ts';
import type { Value } from '../../data/value.ts';
import type { CallSite, Parameter } from '../definition.ts';

export const DOUBLE = 'double precision';

/** The longest text or array that a function will build. */
const MAX_LENGTH = 100_000_000;
const MAX_MEMOIZED = 256;

/** The overloads of a function whose last `count` parameters may be left out. They then arrive as undefined. */
export function withOptional<F extends { readonly args: readonly Parameter[] }>(count: number, definition: F): F[] {
  const required = definition.args.length - count;
  return Array.from({ length: count + 1 }, (_, n) => ({ ...definition, args: definition.args.slice(0, required + n) }));
}

/** Compiles each pattern, template or unit once. It is nearly always the same one from row to row. */
export function memoize<T>(compile: (text: string) => T): (text: string) => T {
  const compiled = new Map<string, T>();
  return (text) => {
    let result = compiled.get(text);
    if (result === undefined) {
      if (compiled.size === MAX_MEMOIZED) compiled.clear();
      compiled.set(text, (result = compile(text)));
    }
    return result;
  };
}

/** Call this before building a result, wherever its size is known by then. */
export function checkLength(length: number): void {
  if (length > MAX_LENGTH)
    throw new EddylineError(SqlState.limitExceeded, `a text or array may be at most ${MAX_LENGTH} long`);
}

export function joinText(parts: readonly string[], separator = ''): string {
  checkLength(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

/** Converts an array's elements, leaving its NULLs as they are. */
export function mapElements<T, U>(array: readonly (T | null)[], convert: (element: T) => U): (U | null)[] {
  return array.map((element) => (element === null ? null : convert(element)));
}

/** A call's arguments, of whatever types, as text. */
export function outputsOf(args: readonly Value[], { types, scales, timeZone }: CallSite): (string | null)[] {
  return args.map((arg, i) => (arg === null ? null : outputValue(types[i], arg, { timeZone, scale: scales[i] })));
}

/** The same as JSON. */
export function jsonsOf(args: readonly Value[], { types, scales, timeZone }: CallSite): string[] {
  return args.map((arg, i) => jsonOf(types[i], arg, { timeZone, scale: scales[i] }));
}

export function invalidArgument(message: string, hint?: string): EddylineError {
  return new EddylineError(SqlState.invalidParameterValue, message, { hint });
}

export function overflow(message: string, hint?: string): EddylineError {
  return new EddylineError(SqlState.numericOutOfRange, message, { hint });
}
