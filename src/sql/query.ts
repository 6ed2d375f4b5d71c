/** SELECT, VALUES and set operations, with the clauses that may surround them. */
import type * as Pg from 'libpg-query';
import { EddylineError, SqlState } from '../data/errors.ts';
import type { CommonTable, FromItem, Query, Select, SelectItem, SetOperation, WindowSpec } from './ast.ts';
import { convertOrder, convertWindow } from './call.ts';
import { defaultName } from './column-name.ts';
import type { Context } from './context.ts';
import { convertFromItem } from './from.ts';
import { convertGrouping } from './grouping.ts';
import { MAX_FROM_ITEMS, tooComplex } from './limits.ts';
import { itemsOf, stringsOf, unwrap } from './nodes.ts';

const SET_OPERATIONS: Partial<Record<Pg.SetOperation, SetOperation['kind']>> = {
  SETOP_UNION: 'union',
  SETOP_INTERSECT: 'intersect',
  SETOP_EXCEPT: 'except',
};

export function convertQuery(context: Context, node: Pg.Node): Query {
  if ('SelectStmt' in node) return query(context, node.SelectStmt);
  const [tag] = Object.keys(node);
  throw context.unsupported(`${tag.replace('Stmt', '').toUpperCase()} in place of a query`, node);
}

function query(context: Context, node: Pg.SelectStmt = {}): Query {
  context.refuse(node, { intoClause: 'SELECT INTO', lockingClause: 'FOR UPDATE or FOR SHARE' });
  const { withClause, limitCount } = node;
  const unlimited = limitCount !== undefined && 'A_Const' in limitCount && limitCount.A_Const.isnull;
  return {
    with: (withClause?.ctes ?? []).map((item) => commonTable(context, unwrap(item, 'CommonTableExpr'))),
    recursive: withClause?.recursive ?? false,
    body: body(context, node),
    orderBy: convertOrder(context, node.sortClause),
    limit: unlimited ? undefined : context.optional(limitCount),
    offset: context.optional(node.limitOffset),
    withTies: node.limitOption === 'LIMIT_OPTION_WITH_TIES',
  };
}

/** MATERIALIZED is advice to PostgreSQL's planner, and changes no answer. */
function commonTable(context: Context, node: Pg.CommonTableExpr): CommonTable {
  context.refuse(node, { search_clause: 'SEARCH', cycle_clause: 'CYCLE' });
  return {
    name: context.names.at(node.location, node.ctename),
    columns: stringsOf(node.aliascolnames).map((column) => context.names.at(node.location, column)),
    query: context.query(node.ctequery),
    position: context.position(node.location),
  };
}

function body(context: Context, node: Pg.SelectStmt): Query['body'] {
  if (node.valuesLists)
    return { kind: 'values', rows: node.valuesLists.map((row) => context.expressions(itemsOf(row))) };
  const kind = SET_OPERATIONS[node.op ?? 'SETOP_NONE'];
  if (kind === undefined) return select(context, node);
  const all = node.all ?? false;
  return context.nested(1, () => ({ kind, all, left: query(context, node.larg), right: query(context, node.rarg) }));
}

function select(context: Context, node: Pg.SelectStmt): Select {
  const { distinctClause, targetList = [], fromClause = [], groupClause } = node;
  const from = fromClause.map((item) => convertFromItem(context, item));
  if (tableCount(from) > MAX_FROM_ITEMS) throw tooComplex(`one FROM joins more than ${MAX_FROM_ITEMS} tables`);
  // A plain DISTINCT is a list of one empty node.
  const distinctOn = distinctClause !== undefined && Object.keys(distinctClause[0]).length > 0;
  return {
    kind: 'select',
    distinct: distinctOn ? context.expressions(distinctClause) : distinctClause !== undefined,
    items: targetList.map((item) => selectItem(context, unwrap(item, 'ResTarget'))),
    from,
    where: context.optional(node.whereClause),
    groupingSets: groupClause && convertGrouping(context, groupClause, node.groupDistinct),
    having: context.optional(node.havingClause),
    windows: namedWindows(context, node.windowClause),
  };
}

function tableCount(items: readonly FromItem[]): number {
  return items.reduce((count, item) => count + (item.kind === 'join' ? tableCount([item.left, item.right]) : 1), 0);
}

function selectItem(context: Context, node: Pg.ResTarget): SelectItem {
  const expression = context.expression(node.val);
  const alias = node.name === undefined ? undefined : context.names.alias(node, node.name);
  return { expression, alias, defaultName: defaultName(expression) };
}

function namedWindows(context: Context, nodes: readonly Pg.Node[] = []): Map<string, WindowSpec> {
  const windows = new Map<string, WindowSpec>();
  for (const node of nodes) {
    const definition = unwrap(node, 'WindowDef');
    const { name = '' } = definition;
    const window = convertWindow(context, definition);
    if (windows.has(name)) {
      throw new EddylineError(SqlState.windowingError, `window "${name}" is already defined`, {
        position: window.position,
      });
    }
    windows.set(name, window);
  }
  return windows;
}
