/** Finds function definitions: by name for the binder, and by key for plans, which hold only plain data. */
import type { Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import type { AggregateFunction, CallSite, ScalarFunction, Signature, TableFunction } from './definition.ts';
import type { Call, Expr } from './expression.ts';
import { castFunction } from './functions/casts.ts';
import { AGGREGATE_FUNCTIONS, SCALAR_FUNCTIONS, TABLE_FUNCTIONS } from './functions/index.ts';

import { WINDOW_FUNCTIONS, type WindowFunction } from './window-functions.ts';

/** What evaluating an expression depends on, besides its rows. */
export interface Environment {
  readonly timeZone: string;
  /** The connection's own functions, by name. They hide built-in ones, and cannot run on other threads. */
  readonly functions?: ReadonlyMap<string, ScalarFunction>;
}

export type Overload = Omit<Signature, 'returns'>;

export function keyOf({ name, args, variadic }: Overload): string {
  return `${name}(${args.join()}${variadic ? '...' : ''})`;
}

class Overloads<F extends Overload> {
  readonly #byName = new Map<string, F[]>();

  constructor(definitions: readonly F[]) {
    for (const definition of definitions) {
      for (const name of [definition.name, ...(definition.aliases ?? [])]) {
        this.#byName.set(name, [...this.named(name), definition]);
      }
    }
  }

  named(name: string): readonly F[] {
    return this.#byName.get(name) ?? [];
  }

  names(): Iterable<string> {
    return this.#byName.keys();
  }

  get({ name, key }: { readonly name: string; readonly key: string }): F {
    return this.named(name).find((definition) => keyOf(definition) === key) as F;
  }
}

export const SCALARS = new Overloads<ScalarFunction>(SCALAR_FUNCTIONS);
export const AGGREGATES = new Overloads<AggregateFunction>(AGGREGATE_FUNCTIONS);
export const WINDOWS = new Overloads<WindowFunction>(WINDOW_FUNCTIONS);
export const GENERATORS = new Overloads<TableFunction>(TABLE_FUNCTIONS);

export const CAST = 'cast';
export const USER_KEY = 'user';

export function castOf(from: Type, to: Type): ScalarFunction | undefined {
  // Not folded to NULL: the scan must go on reading the column, to learn its type.
  if (from === 'unknown') return { name: CAST, args: [from], returns: to, total: true, call: () => null };
  return castFunction(from, to);
}

export function definitionOf(call: Call, environment: Environment): ScalarFunction {
  if (call.key === USER_KEY) return environment.functions?.get(call.name) as ScalarFunction;
  return call.name === CAST ? (castOf(call.args[0].type, call.type) as ScalarFunction) : SCALARS.get(call);
}

export function siteOf(args: readonly Expr[], returns: Type, { timeZone }: Environment): CallSite {
  return { types: args.map((arg) => arg.type), scales: args.map((arg) => arg.scale), returns, timeZone };
}

/** The function that computes a call from boxed values. */
export function implementationOf(call: Call, environment: Environment): (...args: Value[]) => Value {
  const definition = definitionOf(call, environment);
  return 'call' in definition ? definition.call : definition.specialize(siteOf(call.args, call.type, environment));
}
