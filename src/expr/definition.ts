/** How SQL functions and operators are defined. The engine, constant folding and the reference all read these. */
import type { Type } from '../data/types.ts';
import type { Value, ValueOf } from '../data/value.ts';
import type { Inline } from './operand.ts';

/** `any` takes each argument as it is. All `T`s of a call, and the elements of its `T[]`s, share one type. */
export type Parameter = Type | 'any' | 'T' | 'T[]';

type Held<P extends Parameter> = P extends Type ? ValueOf<P> : P extends 'T[]' ? readonly Value[] : NonNullable<Value>;

/** The last parameter may repeat, so more arguments may follow. */
type Arguments<P extends readonly Parameter[], Null> = {
  [K in keyof P]: Held<P[K]> | Null;
};

/** What is known about one call before any row is seen. */
export interface CallSite {
  /** The arguments' types, after conversion to the parameters'. */
  readonly types: readonly Type[];
  /** For each numeric argument, the digits that it shows after the point, where the SQL fixes them. */
  readonly scales: readonly (number | undefined)[];
  readonly returns: Type;
  readonly timeZone: string;
}

export interface Signature<P extends readonly Parameter[] = readonly Parameter[], R extends Parameter = Parameter> {
  /** In lower case, or an operator's symbol. Overloads share a name. */
  readonly name: string;
  readonly aliases?: readonly string[];
  readonly args: P;
  /** The last parameter may be given any number of times, or not at all. */
  readonly variadic?: boolean;
  /** Its `any` arguments become part of a text, so a JSON path gives its contents, without quotes. */
  readonly printsArguments?: boolean;
  readonly returns: R;
  /** One sentence for the function reference. One overload of a name needs it; without any, the name is not listed. */
  readonly doc?: string;
  /** An expression for the reference, which shows its result. */
  readonly example?: string;
}

type Implementation<F> =
  | { readonly call: F }
  /** For functions that depend on their argument types or the time zone, or that cache between rows. */
  | { readonly specialize: (site: CallSite) => F };

interface Traits {
  /** It never throws, so the planner may run it on rows that the query would otherwise have rejected. */
  readonly total?: boolean;
  /** It may answer the same arguments differently, so it is neither folded nor moved. */
  readonly volatile?: boolean;
  /** It is called for NULL arguments too. Otherwise any NULL argument gives NULL. */
  readonly acceptsNull?: boolean;
  /** A faster route to the same result, for hot functions on unboxed operands. */
  readonly inline?: Inline;
}

export type ScalarFunction = Signature & Traits & Implementation<(...args: Value[]) => Value>;

/** Defines a function that gives NULL for any NULL argument. */
export function scalar<const P extends readonly Parameter[], R extends Parameter>(
  definition: Signature<P, R> &
    Omit<Traits, 'acceptsNull'> &
    Implementation<(...args: Arguments<P, never>) => Held<R> | null>,
): ScalarFunction {
  return definition as unknown as ScalarFunction;
}

/** Defines a function that sees its NULL arguments. */
export function nullAware<const P extends readonly Parameter[], R extends Parameter>(
  definition: Signature<P, R> &
    Omit<Traits, 'acceptsNull'> &
    Implementation<(...args: Arguments<P, null>) => Held<R> | null>,
): ScalarFunction {
  return { ...definition, acceptsNull: true } as unknown as ScalarFunction;
}

/** An aggregate's state for one group or window frame. `result` may be called between calls of `add`. */
export interface Fold<A extends readonly unknown[] = Value[], R = Value> {
  add(...args: A): void;
  result(): R | null;
  /** Its state, which lets it be spilled, if that is of a fixed size. */
  save?(): Value[];
  /** Takes in the saved state of a fold over later rows. */
  merge?(saved: readonly Value[]): void;
}

export interface AggregateFunction<
  P extends readonly Parameter[] = readonly Parameter[],
  R extends Parameter = Parameter,
> extends Signature<P, R> {
  /** It is given rows with NULL arguments too. Otherwise rows where any argument is NULL are skipped. */
  readonly acceptsNull?: boolean;
  /** Written `f(a) WITHIN GROUP (ORDER BY b)`. It is given (a, b) for each row, in that order of rows. */
  readonly withinGroup?: boolean;
  /** Names the vectorised accumulator that computes the same thing, where there is one. */
  readonly accumulator?: 'count' | 'sum' | 'min' | 'max';
  start(site: CallSite): Fold;
}

export function aggregate<const P extends readonly Parameter[], R extends Parameter>(
  definition: Omit<AggregateFunction<P, R>, 'start'> & { start(site: CallSite): Fold<Arguments<P, never>, Held<R>> },
): AggregateFunction {
  return definition as unknown as AggregateFunction;
}

/** A function that gives rows, in FROM or in a select list. Any NULL argument gives none. */
export interface TableFunction extends Omit<Signature, 'returns'> {
  readonly columns: readonly { readonly name: string; readonly type: Parameter }[];
  /** Lazy, since a series may be longer than memory. `site.returns` is the first column's type. */
  rows(site: CallSite, ...args: Value[]): Iterable<readonly Value[]>;
}

export function tableFunction<const P extends readonly Parameter[]>(
  definition: Omit<TableFunction, 'args' | 'rows'> & {
    readonly args: P;
    rows(site: CallSite, ...args: Arguments<P, never>): Iterable<readonly Value[]>;
  },
): TableFunction {
  return definition as unknown as TableFunction;
}
