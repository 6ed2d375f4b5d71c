/** Whole statements. */
import type * as Pg from 'libpg-query';
import type { Name, Statement } from './ast.ts';
import type { Context } from './context.ts';
import { copy } from './copy.ts';
import { createIndex, createTable, createTableAs, createView, drop, target } from './definition.ts';
import { unwrap } from './nodes.ts';

const MODIFYING = { returningClause: 'RETURNING', withClause: 'WITH before INSERT, UPDATE or DELETE' };

export function convertStatement(context: Context, node: Pg.Node | undefined): Statement {
  const statement = node && supportedStatement(context, node);
  if (statement !== undefined) return statement;
  throw context.unsupported(commandName(context), { location: 0 });
}

function supportedStatement(context: Context, node: Pg.Node): Statement | undefined {
  if ('SelectStmt' in node) return { kind: 'query', query: context.query(node) };
  if ('ExplainStmt' in node) return explain(context, node.ExplainStmt);
  if ('VariableSetStmt' in node) return set(context, node.VariableSetStmt);
  if ('VariableShowStmt' in node) return { kind: 'show', ...setting(context, node.VariableShowStmt) };
  if ('ViewStmt' in node) return createView(context, node.ViewStmt);
  if ('CreateStmt' in node) return createTable(context, node.CreateStmt);
  if ('CreateTableAsStmt' in node) return createTableAs(context, node.CreateTableAsStmt);
  if ('IndexStmt' in node) return createIndex(context, node.IndexStmt);
  if ('DropStmt' in node) return drop(context, node.DropStmt);
  if ('InsertStmt' in node) return insert(context, node.InsertStmt);
  if ('UpdateStmt' in node) return update(context, node.UpdateStmt);
  if ('DeleteStmt' in node) return deleteFrom(context, node.DeleteStmt);
  if ('TruncateStmt' in node) return truncate(context, node.TruncateStmt);
  if ('CopyStmt' in node) return copy(context, node.CopyStmt);
  if ('MergeStmt' in node) throw context.unsupported('MERGE', node);
  return undefined;
}

/** `VACUUM`, `ALTER TABLE`, `CREATE FUNCTION`. */
function commandName({ tokens }: Context): string {
  const [verb, object] = tokens
    .slice(0, 5)
    .map(({ word }) => word.toUpperCase())
    .filter((word) => !['OR', 'REPLACE', 'TEMP', 'TEMPORARY'].includes(word));
  return ['CREATE', 'ALTER', 'DROP', 'START', 'SET', 'RESET'].includes(verb) ? `${verb} ${object}` : verb;
}

function explain(context: Context, node: Pg.ExplainStmt): Statement {
  let analyze = false;
  for (const option of node.options ?? []) {
    const { defname = '', arg } = unwrap(option, 'DefElem');
    const value = arg === undefined ? 'on' : optionValue(arg);
    if (defname === 'analyze') {
      analyze = value === 'on' || value === 'true' || value === '1';
      if (!analyze && !['off', 'false', '0'].includes(value))
        throw context.syntaxError('ANALYZE takes true or false', option);
    } else if (defname !== 'format' || value !== 'text') {
      throw context.unsupported(`EXPLAIN (${defname}${defname === 'format' ? ` ${value}` : ''})`.toUpperCase(), option);
    }
  }
  return { kind: 'explain', query: context.query(node.query), analyze };
}

function optionValue(node: Pg.Node): string {
  if ('Integer' in node) return String(node.Integer.ival ?? 0);
  return 'String' in node ? (node.String.sval ?? '').toLowerCase() : '';
}

function setting(context: Context, { name = '' }: { name?: string }): { name: string; position: number | undefined } {
  return { name: name.toLowerCase(), position: context.position(context.tokens[1].start - context.tokens[0].start) };
}

function set(context: Context, node: Pg.VariableSetStmt): Statement | undefined {
  const { kind, args = [] } = node;
  if (node.is_local || kind === 'VAR_SET_MULTI' || kind === 'VAR_RESET_ALL') return undefined;
  if (kind === 'VAR_SET_CURRENT') throw context.unsupported('SET ... FROM CURRENT', node);
  const value = kind === 'VAR_SET_VALUE' ? args.map((arg) => settingValue(context, arg)).join(', ') : undefined;
  return { kind: 'set', ...setting(context, node), value };
}

function settingValue(context: Context, node: Pg.Node): string {
  const value = context.expression(node);
  if (value.kind === 'string') return value.value;
  if (value.kind === 'number') return value.text;
  // SET TIME ZONE INTERVAL '+05:30' means the same as SET TIME ZONE 5.5.
  const text = value.kind === 'cast' && value.operand.kind === 'string' ? value.operand.value : '';
  const offset = /^([+-]?)(\d+):(\d\d)$/.exec(text);
  if (offset === null)
    throw context.unsupported("a setting that is not a word, a number, a string or INTERVAL '+hh:mm'", node);
  return String((offset[1] === '-' ? -1 : 1) * (Number(offset[2]) + Number(offset[3]) / 60));
}

function assignedColumn(context: Context, node: Pg.ResTarget): Name {
  if (node.indirection) throw context.unsupported('assigning to part of a column', node);
  return context.names.at(node.location, node.name);
}

function aliasOf(context: Context, relation: Pg.RangeVar | undefined): Name | undefined {
  return relation?.alias && context.names.alias(relation, relation.alias.aliasname);
}

/** Only the refused clauses could refer to the table's alias. */
function insert(context: Context, node: Pg.InsertStmt): Statement {
  context.refuse(node, { ...MODIFYING, onConflictClause: 'ON CONFLICT' });
  if (node.override !== 'OVERRIDING_NOT_SET') throw context.unsupported('OVERRIDING', node);
  if (node.selectStmt === undefined) throw context.unsupported('DEFAULT VALUES', node, 'Write VALUES (DEFAULT, ...).');
  return {
    kind: 'insert',
    ...target(context, node.relation),
    columns: (node.cols ?? []).map((column) => assignedColumn(context, unwrap(column, 'ResTarget'))),
    query: context.query(node.selectStmt),
  };
}

function update(context: Context, node: Pg.UpdateStmt): Statement {
  context.refuse(node, { ...MODIFYING, fromClause: 'UPDATE ... FROM' });
  return {
    kind: 'update',
    ...target(context, node.relation),
    alias: aliasOf(context, node.relation),
    assignments: (node.targetList ?? []).map((item) => {
      const assignment = unwrap(item, 'ResTarget');
      return { column: assignedColumn(context, assignment), value: context.expression(assignment.val) };
    }),
    where: context.optional(node.whereClause),
  };
}

function deleteFrom(context: Context, node: Pg.DeleteStmt): Statement {
  context.refuse(node, { ...MODIFYING, usingClause: 'DELETE ... USING' });
  return {
    kind: 'delete',
    ...target(context, node.relation),
    alias: aliasOf(context, node.relation),
    where: context.optional(node.whereClause),
  };
}

/** With no sequences or foreign keys, RESTART IDENTITY and CASCADE change nothing. */
function truncate(context: Context, { relations = [] }: Pg.TruncateStmt): Statement {
  if (relations.length > 1) throw context.unsupported('TRUNCATE of several tables', relations[1]);
  return { kind: 'delete', ...target(context, unwrap(relations[0], 'RangeVar')) };
}
