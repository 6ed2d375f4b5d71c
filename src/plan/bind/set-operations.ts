/** VALUES, UNION, INTERSECT and EXCEPT. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { constant, type Column, type Constant, type Expr } from '../../expr/expression.ts';
import { GENERATORS, keyOf } from '../../expr/registry.ts';
import { sharedTraits } from '../../expr/result-traits.ts';
import { simplify } from '../../expr/simplify.ts';
import type * as ast from '../../sql/ast.ts';
import { Computed } from '../context.ts';
import type { Plan } from '../plan.ts';
import { distinctRows, extend, join, ONE_ROW, project } from '../tree.ts';
import { aggregateCall } from './aggregates.ts';
import type { Attachment, Binder, Bound, Output } from './binder.ts';
import type { Scope } from './scope.ts';
import { attach } from './subqueries.ts';

export function bindValues({ rows }: ast.Values, binder: Binder, scope: Scope): Bound {
  const attachments = rows.map((): Attachment[] => []);
  const bound = rows.map((row, i) =>
    row.map((node) => binder.expression(node, { binder, scope, attachments: attachments[i], clause: 'VALUES' })),
  );
  const aligned = align(bound, 'VALUES', rows[0][0]?.position, binder);
  const columns = aligned.columns.map((column, i) => ({ ...column, name: `column${i + 1}` }));
  const exprs = aligned.rows.map((row) => row.map((expr) => simplify(expr, binder.environment)));
  const plan: Plan = exprs.every((row) => row.every((expr) => expr.kind === 'constant'))
    ? { kind: 'values', columns, rows: exprs.map((row) => row.map((expr) => (expr as Constant).value)) }
    : { kind: 'union', columns, inputs: exprs.map((row, i) => project(attach(ONE_ROW, attachments[i]), columns, row)) };
  return { plan, outputs: columns.map((column) => ({ name: column.name, column })), growing: [] };
}

/** Converts rows to common types, position by position, and makes columns for them. */
export function align(
  rows: readonly (readonly Expr[])[],
  what: string,
  position: number | undefined,
  binder: Binder,
): { columns: Column[]; rows: Expr[][] } {
  if (rows.some((row) => row.length !== rows[0].length)) {
    throw new EddylineError(SqlState.syntaxError, `each part of ${what} must have the same number of columns`, {
      position,
    });
  }
  const byColumn = rows[0].map((_, i) =>
    binder.typer.together(
      rows.map((row) => row[i]),
      what,
      position,
    ),
  );
  const columns = byColumn.map((exprs, i) => ({
    ...binder.columnFor(rows[0][i]),
    ...sharedTraits(exprs),
  }));
  return { columns, rows: rows.map((_, row) => byColumn.map((exprs) => exprs[row])) };
}

export function valuesOf({ outputs }: Bound): Expr[] {
  return outputs.map((output) => output.literal ?? output.column);
}

/** The first operand's names, on the combined columns. */
export function outputsFor({ outputs }: Bound, columns: readonly Column[]): Output[] {
  return outputs.map(({ name, folded }, i) => ({ name, folded, column: columns[i] }));
}

export function bindSetOperation(operation: ast.SetOperation, binder: Binder, scope: Scope): Bound {
  const { kind, all } = operation;
  const operands = operandsOf(operation).map((operand) => binder.query(operand, scope));
  binder.watch(operands.flatMap((operand) => operand.growing));
  const { columns, rows: aligned } = align(operands.map(valuesOf), kind.toUpperCase(), undefined, binder);
  const rows =
    kind === 'union' && all ? aligned : aligned.map((row) => row.map((expr) => binder.typer.canonical(expr)));
  const inputs = operands.map((operand, i) => project(operand.plan, columns, rows[i]));
  let plan: Plan;
  if (kind === 'union') plan = { kind: 'union', columns, inputs };
  else if (all) plan = countedCopies(kind, inputs, columns, binder);
  else {
    const others = columns.map((column) => binder.columnFor(column));
    const tests = columns.map((column, i) => binder.typer.call('is not distinct from', [column, others[i]]));
    plan = join(kind === 'intersect' ? 'semi' : 'anti', inputs[0], project(operands[1].plan, others, rows[1]), tests);
  }
  return { plan: all ? plan : distinctRows(plan, columns), outputs: outputsFor(operands[0], columns), growing: [] };
}

/** A chain of unions of one kind is one union. */
function operandsOf({ kind, all, left, right }: ast.SetOperation): ast.Query[] {
  const operands = [right];
  while (kind === 'union' && left.body.kind === kind && left.body.all === all && isBare(left)) {
    operands.push(left.body.right);
    left = left.body.left;
  }
  return [...operands, left].toReversed();
}

export function isBare(query: ast.Query): boolean {
  return (
    query.with.length === 0 && query.orderBy.length === 0 && query.limit === undefined && query.offset === undefined
  );
}

/** INTERSECT ALL and EXCEPT ALL count each row's copies on both sides, and repeat it as often as the counts say. */
function countedCopies(
  kind: 'intersect' | 'except',
  sides: readonly Plan[],
  columns: readonly Column[],
  binder: Binder,
): Plan {
  const tags = [binder.column('in_left', 'bigint'), binder.column('in_right', 'bigint')];
  const inputs = sides.map((side, i) => extend(side, tags, [constant('bigint', 1 - i), constant('bigint', i)]));
  const calls = tags.map((tag) => aggregateCall('sum', [tag], new Computed(binder), binder));
  const copies = binder.typer.call(
    kind === 'intersect' ? 'least' : '-',
    calls.map((call) => call.column),
  );
  const name = 'generate_series';
  const { definition, args } = binder.typer.resolve(GENERATORS.named(name), name, [constant('bigint', 1), copies]);
  return {
    kind: 'expand',
    input: {
      kind: 'aggregate',
      input: { kind: 'union', inputs, columns: [...columns, ...tags] },
      keys: columns,
      calls,
    },
    calls: [{ name, key: keyOf(definition), args, columns: [binder.column('copy', 'bigint')] }],
  };
}
