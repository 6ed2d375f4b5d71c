/** Binds one SELECT: FROM, WHERE, grouping, HAVING, windows, the select list, DISTINCT and ORDER BY, in that order. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { columnsIn, conjunctsOf, fingerprint, idsOf, readsAny, type Column, type Expr } from '../../expr/expression.ts';
import type * as ast from '../../sql/ast.ts';
import { declared, matching, type Named } from '../../sql/matching.ts';
import { Computed } from '../context.ts';
import type { Plan, SortKey, TableCall } from '../plan.ts';
import { columnsOf, distinctRows, filter, outerColumnsOf } from '../tree.ts';
import { Grouping } from './aggregates.ts';
import type { Attachment, Binder, Bound, Site } from './binder.ts';
import { bindArguments, bindTableCall } from './calls.ts';
import { bindCondition, bindExpression } from './expressions.ts';
import { bindFrom, filtered } from './from.ts';
import { expandStar } from './names.ts';
import { Scope } from './scope.ts';
import { bindSortKeys } from './sort-keys.ts';
import { attach } from './subqueries.ts';
import { Windowing } from './windows.ts';

/** A query that is not yet sorted, and the keys to sort it by. */
export interface Ordered extends Bound {
  readonly order: readonly SortKey[];
}

export interface Item extends Named {
  readonly expr: Expr;
  readonly position?: number;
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
      const key = itemAt(node, items, 'GROUP BY') ?? bindExpression(node, { ...plain, alias });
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
    expr: outputNamed(node, items) ?? bindExpression(node, { ...full, clause: 'ORDER BY', alias }),
  });
  const orderItems = orderBy.map((item) => bindOrder(item.expression));
  const distinctOn = typeof select.distinct === 'object' ? select.distinct.map(bindOrder) : undefined;

  // Each subquery is attached as late as it can be, except that the keys and arguments must have theirs.
  let restate = (expr: Expr, _position?: number): Expr => expr;
  let later: readonly Attachment[] = attachments;
  if (grouping.isNeeded || select.having !== undefined) {
    if (
      readsAny(
        { kind: 'and', type: 'boolean', args: grouping.reads },
        idsOf(generators.flatMap((call) => call.columns)),
      )
    ) {
      throw unsupported('grouping by a set-returning function', undefined, 'Call it in FROM instead.');
    }
    const early = neededBy(grouping.reads, attachments);
    const input = attach(plan, early);
    restate = (expr, position) => grouping.overGroups(expr, input, position);
    later = attachments.filter((each) => !early.includes(each)).map((each) => restateAttachment(each, restate));
    plan = grouping.build(input);
  }
  const forHaving = neededBy(columnsIn([having]), later);
  plan = filter(attach(plan, forHaving), conjunctsOf(restate(having, select.having?.position)));
  later = later.filter((each) => !forHaving.includes(each));
  const afterwards = dependingOn([...windowing.results, ...generators.flatMap((call) => call.columns)], later);
  plan = windowing.build(
    attach(
      plan,
      later.filter((each) => !afterwards.includes(each)),
    ),
    restate,
  );
  if (generators.length > 0) {
    plan = {
      kind: 'expand',
      input: plan,
      calls: generators.map((call) => ({ ...call, args: call.args.map((arg) => restate(arg)) })),
    };
  }
  plan = attach(plan, afterwards);

  const computed = new Computed(binder, firstOwnId);
  const columns = new Map(items.map(({ expr, name, position }) => [expr, computed.add(restate(expr, position), name)]));
  const valueOf = ({ expr, position }: Item): Expr => columns.get(expr) ?? restate(expr, position);
  const outputs = items.map(({ name, folded, expr }) => {
    const literal = expr.kind === 'constant' && expr.untyped ? expr : undefined;
    return { name, folded, literal, column: columns.get(expr) as Column };
  });
  const order = bindSortKeys(
    orderBy.map((item, i) => ({ ...item, expr: valueOf(orderItems[i]) })),
    computed,
    binder,
  );
  const partition = distinctOn?.map((item) => computed.add(valueOf(item)));
  plan = computed.over(plan);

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

function bindItems(select: ast.Select, site: Site): { items: Item[]; growing: string[] } {
  const growing: string[] = [];
  const items = select.items.flatMap(({ expression, alias, defaultName }): Item[] => {
    const { position } = expression;
    if (expression.kind === 'star') {
      if (select.from.length === 0 && expression.qualifier.length === 0) {
        throw new EddylineError(SqlState.syntaxError, 'SELECT * with no tables specified is not valid', { position });
      }
      const star = expandStar(expression.qualifier, position, site);
      growing.push(...star.growing);
      return star.columns.map(({ name, folded, column }) => ({ name, folded, expr: column, position }));
    }
    const expr = bindExpression(expression, site);
    return [
      {
        ...(alias ? declared(alias) : (ownName(expression, expr, site.scope) ?? { name: defaultName })),
        expr,
        position,
      },
    ];
  });
  return { items, growing };
}

/** A selected column keeps its source's spelling. */
function ownName(node: ast.Expression, expr: Expr, scope: Scope): Named | undefined {
  if (node.kind === 'cast' && node.operand.kind === 'name') return declared(node.operand.parts.at(-1) as ast.Name);
  if (node.kind !== 'name') return undefined;
  const last = node.parts.at(-1) as ast.Name;
  const visible = scope.levels().flatMap((level) => [level.visible, ...level.visible.ranges]);
  const [found] = matching(
    last,
    visible.flatMap(({ columns }) => columns.filter(({ column }) => column === expr)),
  );
  return found ? { name: found.name, folded: found.folded } : declared(last);
}

function bindGenerator(call: ast.Call, site: Site, generators: TableCall[]): Expr {
  const args = bindArguments(call, { ...site, clause: "another's arguments", generator: undefined });
  const bound = bindTableCall(call, args, site.binder);
  if (bound.columns.length > 1)
    throw unsupported(`${call.name} in a select list`, call.position, 'Call it in FROM instead.');
  generators.push(bound);
  return bound.columns[0];
}

/** The select item that a number stands for. */
function itemAt(node: ast.Expression, items: readonly Item[], clause: string): Expr | undefined {
  if (node.kind !== 'number' || !/^-?\d+$/.test(node.text)) return undefined;
  const item = items[Number(node.text) - 1];
  if (item !== undefined) return item.expr;
  throw new EddylineError(
    SqlState.invalidColumnReference,
    `${clause} position ${node.text} is not in select list`,
    node,
  );
}

/** The select item that a number or a bare name in ORDER BY stands for. */
export function outputNamed(node: ast.Expression, items: readonly Item[]): Expr | undefined {
  if (node.kind !== 'name' || node.parts.length > 1) return itemAt(node, items, 'ORDER BY');
  const found = matching(node.parts[0], items);
  if (new Set(found.map((item) => fingerprint(item.expr))).size > 1) {
    throw new EddylineError(SqlState.ambiguousColumn, `ORDER BY "${node.parts[0].text}" is ambiguous`, node);
  }
  return found[0]?.expr;
}

function restateAttachment(attachment: Attachment, restate: (expr: Expr) => Expr): Attachment {
  // The subquery can read only keys that are plain columns, which keep their ids. This throws for any other.
  for (const column of outerColumnsOf(attachment.right)) restate(column);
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
