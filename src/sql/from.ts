/** The items of a FROM clause. */
import type * as Pg from 'libpg-query';
import type { Alias, FromItem, Join, Name } from './ast.ts';
import type { Context } from './context.ts';
import { itemsOf, stringsOf } from './nodes.ts';

const JOIN_TYPES: Partial<Record<Pg.JoinType, Join['type']>> = {
  JOIN_LEFT: 'left',
  JOIN_RIGHT: 'right',
  JOIN_FULL: 'full',
};

export function convertFromItem(context: Context, node: Pg.Node): FromItem {
  if ('RangeVar' in node) return table(context, node.RangeVar);
  if ('JoinExpr' in node) return context.nested(1, () => join(context, node.JoinExpr));
  if ('RangeFunction' in node) return tableFunction(context, node.RangeFunction);
  if ('RangeSubselect' in node) {
    const { subquery, lateral = false, alias } = node.RangeSubselect;
    const query = context.query(subquery);
    return { kind: 'subquery', query, lateral, alias: convertAlias(context, subquery, alias), position: undefined };
  }
  throw context.unsupported(
    'RangeTableSample' in node ? 'TABLESAMPLE' : 'JsonTable' in node ? 'JSON_TABLE' : 'XMLTABLE',
    node,
  );
}

/** The names in a parenthesised list that follows `subtree`. */
export function namesAfter(context: Context, subtree: unknown, list: readonly Pg.Node[] | undefined): Name[] {
  return stringsOf(list).map((folded) => context.names.after(subtree, folded));
}

function convertAlias(context: Context, subject: unknown, alias: Pg.Alias | undefined): Alias | undefined {
  if (alias === undefined) return undefined;
  return { name: context.names.alias(subject, alias.aliasname), columns: namesAfter(context, subject, alias.colnames) };
}

/** No table inherits from another, so ONLY changes nothing. */
function table(context: Context, node: Pg.RangeVar): FromItem {
  const position = context.position(node.location);
  const location = context.locationAt(node.location);
  if (location !== undefined) {
    return { kind: 'location', location, alias: convertAlias(context, node, node.alias), position };
  }
  const parts = [node.catalogname, node.schemaname, node.relname].filter((part) => part !== undefined);
  const name = parts.map((part) => context.names.at(node.location, part));
  return { kind: 'table', name, alias: convertAlias(context, node, node.alias), position };
}

function join(context: Context, node: Pg.JoinExpr): FromItem {
  if (node.join_using_alias) throw context.unsupported('JOIN ... USING (...) AS', node.rarg);
  const left = convertFromItem(context, node.larg as Pg.Node);
  const right = convertFromItem(context, node.rarg as Pg.Node);
  return {
    kind: 'join',
    type: JOIN_TYPES[node.jointype ?? 'JOIN_INNER'] ?? 'inner',
    left,
    right,
    on: context.optional(node.quals),
    using: node.isNatural ? 'natural' : node.usingClause && namesAfter(context, node.rarg, node.usingClause),
    alias: convertAlias(context, node, node.alias),
    position: right.position,
  };
}

/** A function may always refer to the items before it, so LATERAL changes nothing. */
function tableFunction(context: Context, node: Pg.RangeFunction): FromItem {
  context.refuse(node, { is_rowsfrom: 'ROWS FROM', coldeflist: 'a column definition list' });
  const call = context.expression(itemsOf(node.functions?.[0])[0]);
  if (call.kind !== 'call') throw context.unsupported('CAST in FROM', node);
  const alias = convertAlias(context, node, node.alias);
  return { kind: 'function', call, ordinality: node.ordinality ?? false, alias, position: call.position };
}
