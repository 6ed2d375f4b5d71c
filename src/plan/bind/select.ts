/** Binds one SELECT: FROM, WHERE, grouping, HAVING, windows, the select list, DISTINCT and ORDER BY, in that order. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import {
  columnsIn,
  conjunctsOf,
  fingerprint,
  idsOf,
  isVolatile,
  readsAny,
  type Column,
  type Expr,
} from '../../expr/expression.ts';
import type * as ast from '../../sql/ast.ts';
import { matching } from '../../sql/matching.ts';
import { Computed } from '../context.ts';
import type { Plan, SortKey, TableCall } from '../plan.ts';
import { columnsOf, distinctRows, filter, outerColumnsOf } from '../tree.ts';
import { Grouping } from './aggregates.ts';
import type { Attachment, Binder, Bound, Site } from './binder.ts';
import { bindArguments, bindTableCall } from './calls.ts';
import { bindCondition, bindExpression } from './expressions.ts';
import { bindFrom, filtered } from './from.ts';
import { bindItems, itemFor, outputFor, type Item } from './items.ts';
import { Scope } from './scope.ts';
import { bindSortKeys } from './sort-keys.ts';
import { attach } from './subqueries.ts';
import { Windowing } from './windows.ts';

/** A query that is not yet sorted, and the keys to sort it by. */
export interface Ordered extends Bound {
  readonly order: readonly SortKey[];
}

export function bindSelect(
  select: ast.Select,
  orderBy: readonly ast.OrderItem[],
  binder: Binder,
  outer: Scope,
): Ordered {
  const firstOwnId = binder.newId();
  const from = bindFrom(select.from, binder, outer);
  const scope = new Scope(from.visible, outer);
  let plan = filtered(from.plan, select.where, { binder, scope, clause: 'WHERE' });

  const [grouping, windowing] = [new Grouping(binder, firstOwnId), new Windowing(binder, select.windows)];
  const attachments: Attachment[] = [];
  const generators: TableCall[] = [];
  const plain: Site = { binder, scope, attachments, clause: 'GROUP BY' };
  const grouped: Site = { ...plain, clause: 'HAVING', aggregate: (call, site) => grouping.bind(call, site) };
  const full: Site = {
    ...grouped,
    clause: 'SELECT',
    window: (call, site) => windowing.bind(call, site),
    generator: (call, site) => bindGenerator(call, site, generators),
  };

  const { items, growing } = bindItems(select, full);
  const aliasOf = (name: ast.Name): Expr | undefined => matching(name, items)[0]?.expr;
  const alias: Site['alias'] = (name, column) => (column === undefined ? aliasOf(name) : undefined);
  if (select.groupingSets !== undefined) {
    const bindKey = (node: ast.Expression): Expr => {
      const key = itemFor(node, items, 'GROUP BY') ?? bindExpression(node, { ...plain, alias });
      if (!readsAny(key, idsOf([...grouping.results, ...windowing.results]))) return key;
      throw new EddylineError(
        SqlState.groupingError,
        'aggregate and window functions are not allowed in GROUP BY',
        node,
      );
    };
    const keys = new Map([...new Set(select.groupingSets.flat())].map((node) => [node, bindKey(node)]));
    grouping.groupBy(select.groupingSets.map((set) => set.map((node) => keys.get(node) as Expr)));
  }
  const having = bindCondition(select.having, {
    ...grouped,
    alias: (name, column) =>
      column === undefined || (!grouping.isKey(column) && isOwn(column, firstOwnId)) ? aliasOf(name) : undefined,
  });
  const bindOrder = (node: ast.Expression): Item => ({
    name: '',
    position: node.position,
    expr: outputFor(node, items) ?? bindExpression(node, { ...full, clause: 'ORDER BY', alias }),
  });
  const orderItems = orderBy.map((item) => bindOrder(item.expression));
  const distinctOn = typeof select.distinct === 'object' ? select.distinct.map(bindOrder) : undefined;

  // Each subquery is attached as late as it can be, except that the keys and arguments must have theirs.
  let restate = (expr: Expr, _position?: number): Expr => expr;
  let later: readonly Attachment[] = attachments;
  let laterCalls = generators;
  if (grouping.isNeeded || select.having !== undefined) {
    const keyCalls = generating(grouping.reads, generators);
    laterCalls = generators.filter((call) => !keyCalls.includes(call));
    const early = neededBy([...grouping.reads, ...columnsIn(keyCalls.flatMap((call) => call.args))], attachments);
    const input = expanded(attach(plan, early), keyCalls);
    restate = (expr, position) => grouping.overGroups(expr, input, position);
    later = attachments.filter((each) => !early.includes(each)).map((each) => restateAttachment(each, restate));
    plan = grouping.build(input);
  }
  const forHaving = neededBy(columnsIn([having]), later);
  plan = filter(attach(plan, forHaving), conjunctsOf(restate(having, select.having?.position)));
  later = later.filter((each) => !forHaving.includes(each));
  const afterwards = dependingOn([...windowing.results, ...laterCalls.flatMap((call) => call.columns)], later);
  plan = windowing.build(
    attach(
      plan,
      later.filter((each) => !afterwards.includes(each)),
    ),
    restate,
  );
  plan = expanded(
    plan,
    laterCalls.map((call) => ({ ...call, args: call.args.map((arg) => restate(arg)) })),
  );
  plan = attach(plan, afterwards);

  const computed = new Computed(binder, firstOwnId);
  const shown = (expr: Expr): Expr => (select.distinct === true ? binder.typer.canonical(expr) : expr);
  const columns = new Map(
    items.map(({ expr, name, position }) => [expr, computed.add(shown(restate(expr, position)), name)]),
  );
  const valueOf = ({ expr, position }: Item): Expr => columns.get(expr) ?? restate(expr, position);
  const outputs = items.map(({ name, folded, expr }) => {
    const literal = expr.kind === 'constant' && expr.untyped ? expr : undefined;
    return { name, folded, literal, column: columns.get(expr) as Column };
  });
  // Keys may be computed from the outputs.
  const keys = new Computed(binder, firstOwnId);
  const order = bindSortKeys(
    orderBy.map((item, i) => ({ ...item, expr: valueOf(orderItems[i]) })),
    keys,
    binder,
  );
  const partition = distinctOn?.map((item) => keys.add(binder.typer.canonical(valueOf(item))));
  plan = keys.over(computed.over(plan));

  if (partition !== undefined) plan = binder.limitEach(plan, columnsIn(partition), order, { offset: 0, count: 1 });
  if (select.distinct === true) {
    const selected = new Set(items.map((item) => fingerprint(item.expr)));
    const stray = orderItems.find((item) => !selected.has(fingerprint(item.expr)));
    if (stray !== undefined) {
      const message = 'for SELECT DISTINCT, ORDER BY expressions must appear in select list';
      throw new EddylineError(SqlState.invalidColumnReference, message, { position: stray.position });
    }
    binder.watch(growing);
    plan = distinctRows(
      plan,
      [...outputs, ...order].map(({ column }) => column),
    );
  }
  return { plan, outputs, growing, order };
}

function isOwn(expr: Expr, firstOwnId: number): boolean {
  return expr.kind === 'column' && expr.id >= firstOwnId;
}

function bindGenerator(call: ast.Call, site: Site, generators: TableCall[]): Expr {
  const bound = bindTableCall(call, bindArguments(call, site), site.binder);
  if (bound.columns.length > 1)
    throw unsupported(`${call.name} in a select list`, call.position, 'Call it in FROM instead.');
  const print = ({ key, args }: TableCall): string => key + args.map(fingerprint).join();
  const same = generators.find((each) => print(each) === print(bound) && !each.args.some(isVolatile));
  if (same === undefined) generators.push(bound);
  return (same ?? bound).columns[0];
}

/** Set-returning functions run side by side, after any that are in their arguments. */
function expanded(input: Plan, calls: readonly TableCall[]): Plan {
  if (calls.length === 0) return input;
  const given = idsOf(calls.flatMap((call) => call.columns));
  const outer = calls.filter((call) => call.args.some((arg) => readsAny(arg, given)));
  return expanded({ kind: 'expand', input, calls: calls.filter((call) => !outer.includes(call)) }, outer);
}

/** The calls that give the columns, or those calls' arguments. */
function generating(columns: readonly Column[], calls: readonly TableCall[]): TableCall[] {
  const found = calls.filter((call) => columns.some(({ id }) => id === call.columns[0].id));
  return found.length === 0
    ? []
    : [...new Set([...generating(columnsIn(found.flatMap((call) => call.args)), calls), ...found])];
}

function restateAttachment(attachment: Attachment, restate: (expr: Expr) => Expr): Attachment {
  // The subquery can read only keys that are plain columns, which keep their ids.
  if (outerColumnsOf(attachment.right).some((column) => fingerprint(restate(column)) !== fingerprint(column)))
    throw unsupported('a subquery that reads a JSON or outer grouping key', undefined, 'Group in a subquery first.');
  return { ...attachment, tests: attachment.tests.map((test) => restate(test)) };
}

function givenBy({ right, mark }: Attachment): readonly Column[] {
  return mark ? [mark] : columnsOf(right);
}

/** The attachments that give the columns, or what those attachments test. */
function neededBy(columns: readonly Column[], attachments: readonly Attachment[]): Attachment[] {
  const needed = idsOf(columns);
  const found = attachments.toReversed().filter((attachment) => {
    if (!givenBy(attachment).some(({ id }) => needed.has(id))) return false;
    for (const { id } of columnsIn(attachment.tests)) needed.add(id);
    return true;
  });
  return found.toReversed();
}

/** The attachments that test the columns, or what those attachments give. */
function dependingOn(columns: readonly Column[], attachments: readonly Attachment[]): Attachment[] {
  const late = idsOf(columns);
  return attachments.filter((attachment) => {
    if (!attachment.tests.some((test) => readsAny(test, late))) return false;
    for (const { id } of givenBy(attachment)) late.add(id);
    return true;
  });
}
