/** Typed expressions: immutable plain data, with every name resolved and every conversion explicit. */
import type { Misfit } from '../data/misfit.ts';
import { isExactType, type Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';

/** Unique within a plan, so rewrites can move an expression without renumbering it. */
export type ColumnId = number;

/** Where a value came from, for the few rules of typing that depend on it. Running a plan never does. */
export type Origin =
  /** JSON reached as `a.b` or by `unnest`, which converts to whatever scalar its context needs. */
  | 'path'
  /** A double from dividing exact numbers. PostgreSQL would have a numeric, so it rounds as one. */
  | 'quotient'
  /** Converted implicitly, to match the values beside it, whose origin the result therefore takes. */
  | 'widened'
  /** A file's column that was read as text. */
  | 'inferred'
  /** The same, where it is known why. */
  | Misfit;

interface Typed {
  readonly type: Type;
  /** For numeric: the digits shown after the point, where the SQL fixes them. */
  readonly scale?: number;
  readonly origin?: Origin;
}

export interface Column extends Typed {
  readonly kind: 'column';
  readonly id: ColumnId;
  readonly name: string;
  /** The name or alias of its table, for EXPLAIN. */
  readonly qualifier?: string;
}

export interface Constant extends Typed {
  readonly kind: 'constant';
  readonly value: Value;
  /** Set on a string literal or parameter, which is text only until its context asks for another type. */
  readonly untyped?: { readonly position: number | undefined };
}

export interface Call extends Typed {
  readonly kind: 'call';
  readonly name: string;
  /** Which overload: see registry.ts. */
  readonly key: string;
  readonly args: readonly Expr[];
  readonly total: boolean;
  readonly volatile: boolean;
  /** NULL for any NULL argument. */
  readonly strict: boolean;
}

/**
 * The forms that do not simply evaluate all their arguments.
 * `case` has [when, result, when, result, ..., otherwise]. `lenient` is its one argument, but true where that throws.
 * `let` has [value, body], and evaluates the value once, for each `it` in the body to stand for.
 */
export interface Control extends Typed {
  readonly kind: 'and' | 'or' | 'case' | 'coalesce' | 'isNull' | 'lenient' | 'let' | 'it';
  readonly args: readonly Expr[];
}

/** Whether its one argument, which is text, a date or an exact number, is among many non-null constants. */
export interface InSet extends Typed {
  readonly kind: 'in';
  readonly args: readonly Expr[];
  readonly values: readonly Value[];
}

export type Expr = Column | Constant | Call | Control | InSet;

export function constant(type: Type, value: Value): Constant {
  return { kind: 'constant', type, value };
}

export const TRUE = constant('boolean', true);
export const FALSE = constant('boolean', false);

export function and(args: readonly Expr[]): Expr {
  return args.length <= 1 ? (args[0] ?? TRUE) : { kind: 'and', type: 'boolean', args };
}

export function or(args: readonly Expr[]): Expr {
  return args.length <= 1 ? (args[0] ?? FALSE) : { kind: 'or', type: 'boolean', args };
}

export function isNull(operand: Expr): Expr {
  return { kind: 'isNull', type: 'boolean', args: [operand] };
}

export function lenient(test: Expr): Expr {
  return { kind: 'lenient', type: 'boolean', args: [test] };
}

/** Up to this size a value is simply repeated, which leaves the planner free to split and move what uses it. */
const MAX_REPEATED_SIZE = 100;

/** Builds an expression that uses a value several times, as if it were evaluated once. */
export function reusing(value: Expr, build: (value: Expr) => Expr): Expr {
  if (!isVolatile(value) && !isLargerThan(value, MAX_REPEATED_SIZE)) return build(value);
  const traits = ({ type, scale, origin }: Expr): Typed => ({ type, scale, origin });
  const body = build({ kind: 'it', args: [], ...traits(value) });
  return { kind: 'let', args: [value, body], ...traits(body) };
}

export function conjunctsOf(test: Expr): Expr[] {
  if (test.kind === 'and') return test.args.flatMap(conjunctsOf);
  return test.kind === 'constant' && test.value === true ? [] : [test];
}

export function argsOf(expr: Expr): readonly Expr[] {
  return expr.kind === 'column' || expr.kind === 'constant' ? [] : expr.args;
}

/** Keeps the same object where nothing changes, so that shared subexpressions stay shared. */
export function mapArgs(expr: Expr, change: (arg: Expr) => Expr): Expr {
  if (expr.kind === 'column' || expr.kind === 'constant') return expr;
  const args = expr.args.map((arg) => change(arg));
  return args.every((arg, i) => arg === expr.args[i]) ? expr : { ...expr, args };
}

/** Replaces the columns for which `replacement` has an answer. */
export function substitute(expr: Expr, replacement: (column: Column) => Expr | undefined): Expr {
  return expr.kind === 'column' ? (replacement(expr) ?? expr) : mapArgs(expr, (arg) => substitute(arg, replacement));
}

/** The distinct columns that the expressions read. */
export function columnsIn(exprs: readonly Expr[]): Column[] {
  const found = new Map<ColumnId, Column>();
  const visit = (expr: Expr): void => {
    if (expr.kind === 'column') found.set(expr.id, expr);
    else argsOf(expr).forEach(visit);
  };
  exprs.forEach(visit);
  return [...found.values()];
}

export function idsOf(columns: readonly Column[]): Set<ColumnId> {
  return new Set(columns.map((column) => column.id));
}

export function readsOnly(expr: Expr, available: ReadonlySet<ColumnId>): boolean {
  return expr.kind === 'column' ? available.has(expr.id) : argsOf(expr).every((arg) => readsOnly(arg, available));
}

export function readsAny(expr: Expr, columns: ReadonlySet<ColumnId>): boolean {
  return expr.kind === 'column' ? columns.has(expr.id) : argsOf(expr).some((arg) => readsAny(arg, columns));
}

/** Counts the nodes only as far as it must. */
export function isLargerThan(root: Expr, limit: number): boolean {
  let size = 0;
  const overflows = (expr: Expr): boolean => ++size > limit || argsOf(expr).some(overflows);
  return overflows(root);
}

export function canThrow(expr: Expr): boolean {
  if (expr.kind === 'lenient') return false;
  return (expr.kind === 'call' && !expr.total) || argsOf(expr).some(canThrow);
}

/** A comparison of numbers or dates that are at hand, which takes a nanosecond or less. */
export function isCheap(test: Expr): boolean {
  const isPlain = (expr: Expr): boolean =>
    expr.kind === 'call'
      ? expr.total && expr.type === 'numeric' && expr.args.length === 1 && isPlain(expr.args[0])
      : argsOf(expr).length === 0 && (isExactType(expr.type) || expr.type === 'date');
  return test.kind === 'call' && /^[<=>]+$/.test(test.name) && test.args.every(isPlain);
}

export function isVolatile(expr: Expr): boolean {
  return expr.kind === 'it' || (expr.kind === 'call' && expr.volatile) || argsOf(expr).some(isVolatile);
}

const fingerprints = new WeakMap<Expr, string>();

/** Equal exactly for expressions that are written alike. */
export function fingerprint(expr: Expr): string {
  if (expr.kind === 'column') return `#${expr.id}`;
  let print = fingerprints.get(expr);
  if (print === undefined) {
    if (expr.kind === 'constant') print = `${spell(expr.value)}:${expr.type}:${expr.scale}`;
    else {
      const head = expr.kind === 'call' ? expr.key : expr.kind === 'in' ? `in${spell(expr.values)}` : expr.kind;
      print = `${head}(${expr.args.map(fingerprint).join()})`;
    }
    fingerprints.set(expr, print);
  }
  return print;
}

function spell(value: Value): string {
  return JSON.stringify(value, (_, part: unknown) =>
    typeof part === 'bigint' || typeof part === 'number' ? String(part) : part,
  );
}

/** The expressions without repeats, in order. */
export function distinct<T extends Expr>(exprs: readonly T[]): T[] {
  return [...new Map(exprs.map((expr) => [fingerprint(expr), expr])).values()];
}
