import { EddylineError, messageOf, SqlState, unsupported } from '../data/errors.ts';
import type { Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import type { ScalarFunction } from '../expr/definition.ts';
import { typeNamed } from '../plan/bind/casts.ts';
import { fromJs, toJs } from './js-values.ts';
import { invalidOption } from './quantities.ts';

export interface FunctionDefinition {
  /** SQL type names, such as `text` or `bigint[]`. */
  readonly args: readonly string[];
  readonly returns: string;
  /** Takes values as rows hold them. It is not called if an argument is NULL, which gives NULL. */
  // oxlint-disable-next-line no-explicit-any -- `args` says what they are.
  readonly call: (...args: any[]) => unknown;
}

/** The engine cannot know whether the function has effects. So it counts as volatile, and runs on just the rows that reach it. */
export function userFunction(written: string, { args, returns, call }: FunctionDefinition): ScalarFunction {
  if (typeof written !== 'string' || !/^[\p{L}_][\p{L}\p{N}_]*$/u.test(written))
    throw invalidOption("a function's name", written, 'an identifier');
  if (!Array.isArray(args) || typeof call !== 'function')
    throw invalidOption(`function ${written}`, 'its definition', 'an object with args, returns and call');
  const name = written.toLowerCase();
  const [types, result] = [args.map(typeOf), typeOf(returns)];
  return {
    name,
    args: types,
    returns: result,
    volatile: true,
    specialize: ({ timeZone }) => {
      const converters = types.map((type) => toJs({ type }, { timeZone }));
      return (...values) => {
        let given: unknown;
        try {
          given = call(...values.map((value, i) => converters[i](value as NonNullable<Value>)));
          if (!(given instanceof Promise)) return fromJs(result, given, timeZone);
        } catch (cause) {
          throw new EddylineError(SqlState.externalFunction, `function ${name} failed: ${messageOf(cause)}`, { cause });
        }
        given.catch(() => {});
        throw unsupported(`an async function such as ${name}`);
      };
    },
  };
}

function typeOf(written: string): Type {
  const name = String(written).trim().toLowerCase();
  return typeNamed({ name: name.replace(/\[\]$/, ''), array: name.endsWith('[]'), modifiers: [], position: undefined });
}
