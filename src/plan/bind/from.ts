/** Binds FROM: tables, subqueries, table functions and joins. */
import { unsupported } from '../../data/errors.ts';
import { columnsIn, conjunctsOf, constant, readsAny, type Column, type Expr } from '../../expr/expression.ts';
import { GENERATORS } from '../../expr/registry.ts';
import type * as ast from '../../sql/ast.ts';
import { declared } from '../../sql/matching.ts';
import { Computed } from '../context.ts';
import type { Expand, Plan, Project } from '../plan.ts';
import { columnIdsOf, columnsOf, filter, join, ONE_ROW, outerColumnsOf, project } from '../tree.ts';
import type { Attachment, Binder, Site } from './binder.ts';
import { bindArguments, bindTableCall } from './calls.ts';
import { asTable } from './common-tables.ts';
import { bindCondition } from './expressions.ts';
import { missing, tentative } from './names.ts';
import {
  asRange,
  combine,
  findColumn,
  NOTHING_VISIBLE,
  Scope,
  shown,
  type ScopeColumn,
  type Visible,
} from './scope.ts';
import { attach } from './subqueries.ts';
import { bindTable, READERS } from './tables.ts';

export interface From {
  readonly plan: Plan;
  readonly visible: Visible;
}

export function bindFrom(items: readonly ast.FromItem[], binder: Binder, outer: Scope): From {
  let from: From = { plan: ONE_ROW, visible: NOTHING_VISIBLE };
  for (const item of items) {
    const next = bindItem(item, binder, outer, new Scope(from.visible, outer));
    from = { plan: innerJoin(from.plan, next.plan), visible: combine(from.visible, next.visible, item.position) };
  }
  return from;
}

/** Applies a condition. Its conjuncts without subqueries go first, so that those see as few rows as they can. */
export function filtered(input: Plan, condition: ast.Expression | undefined, site: Omit<Site, 'attachments'>): Plan {
  const attachments: Attachment[] = [];
  const presumed = new Set<number>();
  const own = columnIdsOf(input);
  const tests = conjunctsOf(bindCondition(condition, { ...site, attachments, presumed })).map((test) =>
    readsAny(test, presumed) && !readsAny(test, own) ? tentative(test, site.scope.visible, site.binder) : test,
  );
  const attached = new Set(
    attachments.flatMap(({ right, mark }) => (mark ? [mark] : columnsOf(right)).map(({ id }) => id)),
  );
  const early = tests.filter((test) => !readsAny(test, attached));
  return filter(
    attach(filter(input, early), attachments),
    tests.filter((test) => !early.includes(test)),
  );
}

/** A table function needs no join: it expands the rows to its left. */
function innerJoin(left: Plan, right: Plan): Plan {
  if (left === ONE_ROW) return right;
  return isLateralCall(right) ? { ...right, input: left } : join('inner', left, right);
}

/** Nor does it in a left join without a condition: beside a call that gives one row, one that gives none is padded. */
function leftJoin(left: Plan, right: Plan, tests: readonly Expr[], binder: Binder): Plan {
  if (tests.length > 0 || !isLateralCall(right) || right.ordinality !== undefined)
    return join('left', left, right, tests);
  const one = constant('bigint', 1);
  const padding = bindTableCall({ name: 'generate_series', position: undefined }, [one, one], binder);
  return { ...right, input: left, calls: [...right.calls, padding] };
}

function isLateralCall(plan: Plan): plan is Expand {
  return plan.kind === 'expand' && plan.input === ONE_ROW && outerColumnsOf(plan).length > 0;
}

/** `lateral` also shows the items to the left. */
function bindItem(item: ast.FromItem, binder: Binder, outer: Scope, lateral: Scope): From {
  switch (item.kind) {
    case 'join': {
      const { plan, visible } = bindJoin(item, binder, outer, lateral);
      return { plan, visible: item.alias ? asRange(visible, undefined, item.alias, item.position) : visible };
    }
    case 'subquery': {
      const { plan, outputs, growing } = asTable(
        binder.query(item.query, item.lateral ? lateral : outer),
        item.alias?.name.text,
        binder,
      );
      return { plan, visible: asRange({ columns: outputs, growing }, undefined, item.alias, item.position) };
    }
    case 'function':
      return READERS.has(item.call.name) ? bindTable(item, binder, outer) : bindFunction(item, binder, lateral);
    case 'table':
    case 'location':
      return bindTable(item, binder, outer);
  }
}

function bindFunction(
  { call: node, ordinality, alias, position }: ast.FromItem & { kind: 'function' },
  binder: Binder,
  scope: Scope,
): From {
  const attachments: Attachment[] = [];
  const site = { binder, scope, attachments, clause: 'functions in FROM' };
  const counter = ordinality ? binder.column('ordinality', 'bigint') : undefined;
  const call = (GENERATORS.named(node.name).length > 0 ? generatedRows : singleRow)(node, counter, site);
  const plan = { ...call, input: attach(ONE_ROW, attachments) };
  const columns: ScopeColumn[] = columnsOf(call).map((column) => ({ name: column.name, column }));
  const value = columns.length === (ordinality ? 2 : 1) ? columns[0].column : undefined;
  // As in PostgreSQL, a function's only column also goes by the function's alias.
  if (value !== undefined && value.name !== 'value' && alias?.columns.length === 0)
    columns[0] = { ...columns[0], ...declared(alias.name) };
  const visible = asRange({ columns, growing: [] }, { name: node.name }, alias, position);
  return { plan, visible: { ...visible, ranges: visible.ranges.map((range) => ({ ...range, value })) } };
}

function generatedRows(call: ast.Call, ordinality: Column | undefined, site: Site): Expand {
  if (call.options?.length) throw unsupported(`a named argument to ${call.name}`, call.position);
  const args = bindArguments(call, site);
  const calls = (call.name === 'unnest' ? args.map((arg) => [arg]) : [args]).map((each) =>
    bindTableCall(call, each, site.binder),
  );
  return { kind: 'expand', input: ONE_ROW, calls, ordinality };
}

/** A scalar function gives one row. */
function singleRow(call: ast.Call, ordinality: Column | undefined, site: Site): Project {
  const value = site.binder.expression(call, site);
  const column = site.binder.columnFor(value, call.name);
  return ordinality
    ? project(ONE_ROW, [column, ordinality], [value, constant('bigint', 1)])
    : project(ONE_ROW, [column], [value]);
}

function padded(visible: Visible): Visible {
  return { ...visible, ranges: visible.ranges.map((range) => ({ ...range, padded: true })) };
}

function bindJoin(node: ast.FromItem & ast.Join, binder: Binder, outer: Scope, lateral: Scope): From {
  const { type, position } = node;
  const left = bindItem(node.left, binder, outer, lateral);
  const right = bindItem(
    node.right,
    binder,
    outer,
    type === 'inner' || type === 'left' ? new Scope(left.visible, lateral) : lateral,
  );
  const visible = combine(
    type === 'right' || type === 'full' ? padded(left.visible) : left.visible,
    type === 'left' || type === 'full' ? padded(right.visible) : right.visible,
    position,
  );
  const joined = (leftPlan: Plan, rightPlan: Plan, tests: readonly Expr[]): Plan => {
    if (type === 'inner') return filter(innerJoin(leftPlan, rightPlan), tests);
    if (type === 'left') return leftJoin(leftPlan, rightPlan, tests, binder);
    return type === 'right' ? join('left', rightPlan, leftPlan, tests) : join(type, leftPlan, rightPlan, tests);
  };
  if (node.using !== undefined) {
    const merged = new Computed(binder);
    const { tests, columns } = bindUsing(node, left.visible, right.visible, merged, binder);
    return { plan: merged.over(joined(left.plan, right.plan, tests)), visible: { ...visible, columns } };
  }
  const site = { binder, scope: new Scope(visible, outer), clause: 'JOIN conditions' };
  if (type === 'inner') return { plan: filtered(innerJoin(left.plan, right.plan), node.on, site), visible };

  // A subquery in an outer join's condition is attached to the side that it reads.
  const attachments: Attachment[] = [];
  const tests = conjunctsOf(bindCondition(node.on, { ...site, attachments }));
  const sides = [left.plan, right.plan];
  for (const [i, attachment] of attachments.entries()) {
    const read = columnsIn([...attachment.tests, ...outerColumnsOf(attachment.right)]);
    const [onLeft, onRight] = sides.map((side) => read.some(({ id }) => columnIdsOf(side).has(id)));
    if (onLeft && onRight) {
      if (type === 'full')
        throw unsupported('a subquery that reads both sides of a full join, in its condition,', position);
      // The whole condition moves to the padded side, which makes the join a lateral one.
      const inner = Number(type === 'left');
      sides[inner] = filter(attach(sides[inner], attachments.slice(i)), tests);
      return { plan: joined(sides[0], sides[1], []), visible };
    }
    sides[Number(onRight)] = attach(sides[Number(onRight)], [attachment]);
  }
  return { plan: joined(sides[0], sides[1], tests), visible };
}

/** USING and NATURAL show each shared column once, first. */
function bindUsing(
  node: ast.FromItem & ast.Join,
  left: Visible,
  right: Visible,
  merged: Computed,
  binder: Binder,
): { tests: Expr[]; columns: ScopeColumn[] } {
  const { position } = node;
  if (node.using === 'natural') binder.watch([...left.growing, ...right.growing]);
  const names =
    node.using === 'natural'
      ? shown(left.columns)
          .map(({ name }) => ({ text: name, quoted: false }))
          .filter((name) => findColumn(name, shown(right.columns), position))
      : (node.using ?? []);
  const pairs = names.map((name) =>
    [left, right].map((side) => {
      const found = findColumn(name, side.columns, position);
      if (found !== undefined) return found;
      const what = `"${name.text}" in USING, in the ${side === left ? 'left' : 'right'} table,`;
      return { name: name.text, column: missing(name, what, side, position, binder) };
    }),
  );
  const typed = pairs.map((pair) =>
    binder.typer.together(
      pair.map(({ column }) => column),
      'JOIN/USING',
      position,
    ),
  );
  const shared = typed.map((args, i) => {
    const value: Expr =
      node.type === 'full' ? { kind: 'coalesce', type: args[0].type, args } : args[Number(node.type === 'right')];
    return { ...pairs[i][0], column: merged.add(value, pairs[i][0].name) };
  });
  const rest = [...left.columns, ...right.columns].filter((column) => !pairs.some((pair) => pair.includes(column)));
  return { tests: typed.map((args) => binder.typer.call('=', args, position)), columns: [...shared, ...rest] };
}
