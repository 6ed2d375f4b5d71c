/** The connection's own functions. */
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import type { Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import { requestName, Suspension, type Reply, type Requests } from '../exec/requests/requests.ts';
import type { ScalarFunction } from '../expr/definition.ts';
import { Semaphore } from '../io/waiting.ts';
import { typeNamed } from '../plan/bind/casts.ts';
import { fromJs, toJs } from './js-values.ts';
import { invalidOption, wholeOption } from './quantities.ts';

export interface FunctionDefinition {
  /** SQL type names, such as `text` or `bigint[]`. */
  readonly args: readonly string[];
  readonly returns: string;
  /**
   * Takes values as rows hold them. It is not called if an argument is NULL, which gives NULL. If it returns a promise,
   * it is called once in a query for each distinct set of arguments.
   */
  // oxlint-disable-next-line no-explicit-any -- `args` says what they are.
  readonly call: (...args: any[]) => unknown;
  /** How many of its promises may be pending at once. */
  readonly concurrency?: number;
}

export interface UserFunction {
  readonly name: string;
  readonly args: readonly Type[];
  readonly returns: Type;
  readonly call: FunctionDefinition['call'];
  /** Shared by all of the connection's queries. */
  readonly slots: Semaphore;
}

const DEFAULT_CONCURRENCY = 16;

export function userFunction(written: string, { args, returns, call, concurrency }: FunctionDefinition): UserFunction {
  if (typeof written !== 'string' || !/^[\p{L}_][\p{L}\p{N}_]*$/u.test(written))
    throw invalidOption("a function's name", written, 'an identifier');
  if (!Array.isArray(args) || typeof call !== 'function')
    throw invalidOption(`function ${written}`, 'its definition', 'an object with args, returns and call');
  return {
    name: written.toLowerCase(),
    args: args.map(typeOf),
    returns: typeOf(returns),
    call,
    slots: new Semaphore(wholeOption(concurrency, 'concurrency', 1) ?? DEFAULT_CONCURRENCY),
  };
}

/**
 * The functions as one query calls them. The engine cannot know whether they have effects, so they count as volatile.
 * Once any has returned a promise, rows are evaluated more than once, and so every result is remembered.
 */
export function callable(
  definitions: Iterable<UserFunction>,
  requests: Requests,
  signal: AbortSignal,
): Map<string, ScalarFunction> {
  const asynchronous = new Set<UserFunction>();
  const bind = (definition: UserFunction, timeZone: string): ((...values: Value[]) => Value) => {
    const { name, args, returns, call, slots } = definition;
    const converters = args.map((type) => toJs({ type }, { timeZone }));
    const fail = (cause: unknown): never => {
      throw new EddylineError(SqlState.externalFunction, `function ${name} failed: ${messageOf(cause)}`, { cause });
    };
    const convert = (given: unknown): Value => fromJs(returns, given, timeZone);
    const invoke = (values: readonly Value[]): Value | Promise<Value> => {
      try {
        const given = call(...values.map((value, i) => converters[i](value as NonNullable<Value>)));
        return isThenable(given) ? Promise.resolve(given).then(convert).catch(fail) : convert(given);
      } catch (cause) {
        return fail(cause);
      }
    };
    return (...values) => {
      const request = (): string => requestName(name, args, values);
      let reply: Reply<Value> | undefined = asynchronous.size > 0 ? requests.known(request()) : undefined;
      if (reply === undefined && asynchronous.has(definition))
        reply = requests.request(request(), () => slots.hold(signal, async () => invoke(values)));
      if (reply === undefined) {
        const result = invoke(values);
        if (!(result instanceof Promise)) {
          if (asynchronous.size > 0) requests.remember(request(), result);
          return result;
        }
        asynchronous.add(definition);
        result.catch(() => {});
        reply = requests.request(request(), () => slots.hold(signal, () => result));
      }
      if (reply.outcome === undefined) throw new Suspension(reply);
      if ('error' in reply.outcome) throw reply.outcome.error;
      return reply.outcome.value;
    };
  };
  return new Map(
    Array.from(definitions, (definition) => {
      const { name, args, returns } = definition;
      return [name, { name, args, returns, volatile: true, specialize: ({ timeZone }) => bind(definition, timeZone) }];
    }),
  );
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

function typeOf(written: string): Type {
  const name = String(written).trim().toLowerCase();
  return typeNamed({ name: name.replace(/\[\]$/, ''), array: name.endsWith('[]'), modifiers: [], position: undefined });
}
