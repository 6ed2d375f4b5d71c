/**
 * Subqueries in expressions. Each becomes joins that the enclosing query attaches to its rows, and an expression over
 * the columns that those joins give. The right sides may still read the enclosing query: decorrelation comes later.
 */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import {
  and,
  conjunctsOf,
  constant,
  FALSE,
  isNull,
  isVolatile,
  or,
  readsAny,
  readsOnly,
  type Column,
  type Expr,
} from '../../expr/expression.ts';
import type * as ast from '../../sql/ast.ts';
import { Computed, standsAlone } from '../context.ts';
import type { Plan } from '../plan.ts';
import { columnIdsOf, exprsOf, filter, join, ONE_ROW, outerColumnsOf } from '../tree.ts';
import { aggregateCall } from './aggregates.ts';
import type { Attachment, Bound, Site } from './binder.ts';
import { bindOperands, compareRows } from './comparisons.ts';

const NULL = constant('boolean', null);

const NEGATIONS: ReadonlyMap<string, string> = new Map([
  ['=', '<>'],
  ['<>', '='],
  ['<', '>='],
  ['<=', '>'],
  ['>', '<='],
  ['>=', '<'],
]);

export function attach(plan: Plan, attachments: readonly Attachment[]): Plan {
  return attachments.reduce<Plan>((left, { type, right, tests, mark }) => join(type, left, right, tests, mark), plan);
}

export function bindScalarQuery(query: ast.Query, position: number | undefined, site: Site): Expr {
  const { plan, column } = oneColumn(query, position, site);
  return onlyRow(plan, [column], site)[0];
}

/** A subquery that a row is compared with. */
export function bindRowQuery(query: ast.Query, position: number | undefined, site: Site): Expr[] {
  const { plan, outputs } = subquery(query, position, site);
  return onlyRow(
    plan,
    outputs.map((output) => output.column),
    site,
  );
}

/** The columns of a plan's one row, or NULLs if it has none. */
function onlyRow(plan: Plan, columns: readonly Column[], site: Site): Expr[] {
  const input = plan.kind === 'project' ? plan.input : plan;
  if (
    (input === ONE_ROW || (input.kind === 'aggregate' && input.keys.length === 0)) &&
    !exprsOf(plan).some(isVolatile)
  ) {
    // It has one row already. What is computed from that moves out, to run only where it is needed.
    if (input !== ONE_ROW) site.attachments?.push({ type: 'inner', right: input, tests: [] });
    return columns
      .map((column) =>
        plan.kind === 'project' ? plan.exprs[plan.columns.findIndex(({ id }) => id === column.id)] : column,
      )
      .map((expr) => (expr.kind === 'constant' ? { ...expr, untyped: undefined } : expr));
  }
  const [count, ...values] = summarize(
    plan,
    [['count'], ...columns.map((column) => ['any_value', column] as const)],
    site,
  );
  return values.map((value) => ({ ...site.binder.typer.call('single_row', [count, value]), scale: value.scale }));
}

export function bindArrayQuery(query: ast.Query, position: number | undefined, site: Site): Expr {
  const { plan, column } = oneColumn(query, position, site);
  const [array] = summarize(plan, [['array_agg', column]], site);
  return { kind: 'coalesce', type: array.type, args: [array, constant(array.type, [])] };
}

export function bindExists(query: ast.Query, position: number | undefined, site: Site): Expr {
  let { plan } = subquery(query, position, site);
  while (
    plan.kind === 'project' ||
    plan.kind === 'sort' ||
    (plan.kind === 'limit' && plan.offset === 0 && plan.count > 0)
  )
    plan = plan.input;
  return marked(outerColumnsOf(plan).length > 0 ? plan : { kind: 'limit', input: plan, offset: 0, count: 1 }, [], site);
}

/**
 * `x op ANY (S)` is true if it holds for some row, else NULL if it is NULL for some row, else false. ALL is the
 * negation of ANY with the opposite operator. With `nullIsFalse`, the caller does not tell NULL from false.
 */
export function bindQuantifiedQuery(
  node: ast.Expression & { kind: 'quantifiedQuery' },
  site: Site,
  nullIsFalse = false,
): Expr {
  const { binder } = site;
  const { position } = node;
  const not = (expr: Expr): Expr => binder.typer.call('not', [expr]);
  const all = node.quantifier === 'all';
  const left = bindOperands(node.operand, site);
  const queriesBefore = binder.queries;
  const bound = subquery(node.query, position, site);
  const right = bound.outputs.map((output) => output.column);
  const opposite = NEGATIONS.get(node.operator);
  const test = compareRows(all ? (opposite ?? node.operator) : node.operator, left, right, position, binder);
  const holds = all && opposite === undefined ? not(test) : test;
  if (nullIsFalse && !all) return holdsForSome(bound.plan, holds, site);
  // It is read up to three times, and if it reads the enclosing query, each time from a copy.
  if (!standsAlone(bound.plan)) binder.countQueries(2 * (binder.queries - queriesBefore));
  const any = anyRow(bound.plan, holds, left, right, site);
  return all ? not(any) : any;
}

/** ANY with its three values, where `test` compares `left` with the plan's columns `right`. */
export function anyRow(rows: Plan, test: Expr, left: readonly Expr[], right: readonly Column[], site: Site): Expr {
  const plan = site.binder.share(rows);
  return or([holdsForSome(plan, test, site), and([nullForSome(plan, test, left, right, site), NULL])]);
}

function holdsForSome(plan: Plan, test: Expr, site: Site): Expr {
  const own = columnIdsOf(plan);
  if (
    test.kind !== 'call' ||
    !/^[<>]=?$/.test(test.name) ||
    readsAny(test.args[0], own) ||
    !readsOnly(test.args[1], own)
  )
    return marked(plan, conjunctsOf(test), site);
  // An inequality holds for some row if it holds for the extreme one, which saves comparing every pair.
  const [extreme] = summarize(plan, [[test.name[0] === '<' ? 'max' : 'min', test.args[1]]], site);
  return { kind: 'coalesce', type: 'boolean', args: [{ ...test, args: [test.args[0], extreme] }, FALSE] };
}

function nullForSome(plan: Plan, test: Expr, left: readonly Expr[], right: readonly Column[], site: Site): Expr {
  const [leftHasNull, rightHasNull] = [or(left.map(isNull)), or(right.map(isNull))];
  if (left.length > 1) {
    // Only pairs with a NULL on one side need comparing.
    return or([
      marked(filter(plan, [rightHasNull]), [isNull(test)], site),
      marked(plan, [leftHasNull, isNull(test)], site),
    ]);
  }
  // This is NULL when the subquery has no rows.
  const [sawNull] = summarize(plan, [['bool_or', rightHasNull]], site);
  return and([site.binder.typer.call('not', [isNull(sawNull)]), or([sawNull, leftHasNull])]);
}

function marked(right: Plan, tests: readonly Expr[], { binder, attachments }: Site): Column {
  const mark = binder.column('matched', 'boolean');
  attachments?.push({ type: 'mark', right, tests, mark });
  return mark;
}

/** Attaches aggregates over all of a subquery's rows, each given as its name and arguments. */
function summarize(
  plan: Plan,
  wanted: readonly (readonly [string, ...Expr[]])[],
  { binder, attachments }: Site,
): Column[] {
  const computed = new Computed(binder);
  const calls = wanted.map(([name, ...args]) => aggregateCall(name, args, computed, binder));
  attachments?.push({
    type: 'inner',
    right: { kind: 'aggregate', input: computed.over(plan), keys: [], calls },
    tests: [],
  });
  return calls.map((call) => call.column);
}

function subquery(query: ast.Query, position: number | undefined, { binder, scope, clause, attachments }: Site): Bound {
  if (attachments === undefined) throw unsupported(`a subquery in ${clause}`, position);
  return binder.query(query, scope);
}

function oneColumn(query: ast.Query, position: number | undefined, site: Site): { plan: Plan; column: Column } {
  const { plan, outputs, growing } = subquery(query, position, site);
  site.binder.watch(growing);
  if (outputs.length !== 1)
    throw new EddylineError(SqlState.syntaxError, 'subquery must return only one column', { position });
  return { plan, column: outputs[0].column };
}
