/** CREATE and DROP. Everything lasts as long as the connection, so TEMP and UNLOGGED change nothing. */
import type * as Pg from 'libpg-query';
import type { ColumnDefinition, Name, Statement } from './ast.ts';
import type { Context } from './context.ts';
import { namesAfter } from './from.ts';
import { convertType } from './literal.ts';
import { itemsOf, stringsOf, unwrap } from './nodes.ts';

const QUALIFIED = 'a schema before the name of a table, view or index';
const STORAGE = { options: 'WITH (storage options)', accessMethod: 'CREATE TABLE ... USING' };

const REFUSED_CONSTRAINTS: Partial<Record<Pg.ConstrType, string>> = {
  CONSTR_CHECK: 'a CHECK constraint',
  CONSTR_FOREIGN: 'a FOREIGN KEY constraint',
  CONSTR_EXCLUSION: 'an EXCLUDE constraint',
  CONSTR_IDENTITY: 'GENERATED AS IDENTITY',
  CONSTR_GENERATED: 'GENERATED ALWAYS AS',
  CONSTR_ATTR_DEFERRABLE: 'DEFERRABLE',
  CONSTR_ATTR_DEFERRED: 'INITIALLY DEFERRED',
  CONSTR_ATTR_NOT_ENFORCED: 'NOT ENFORCED',
};

const DROPPED: Partial<Record<Pg.ObjectType, 'table' | 'view' | 'index'>> = {
  OBJECT_TABLE: 'table',
  OBJECT_VIEW: 'view',
  OBJECT_INDEX: 'index',
};

/** The table or view that a statement makes or changes. */
export function target(context: Context, node: Pg.RangeVar = {}): { name: Name; position: number | undefined } {
  context.refuse(node, { schemaname: QUALIFIED });
  return { name: context.names.at(node.location, node.relname), position: context.position(node.location) };
}

export function createView(context: Context, node: Pg.ViewStmt): Statement {
  context.refuse(node, { options: 'WITH (view options)' });
  if (node.withCheckOption !== 'NO_CHECK_OPTION') throw context.unsupported('WITH CHECK OPTION', node.view);
  return {
    kind: 'createView',
    ...target(context, node.view),
    columns: namesAfter(context, node.view, node.aliases),
    query: context.query(node.query),
    replace: node.replace ?? false,
  };
}

export function createTableAs(context: Context, node: Pg.CreateTableAsStmt): Statement {
  const { into = {} } = node;
  if (node.objtype === 'OBJECT_MATVIEW') throw context.unsupported('MATERIALIZED VIEW', into, 'Use CREATE TABLE AS.');
  context.refuse(into, { ...STORAGE, tableSpaceName: 'TABLESPACE', skipData: 'WITH NO DATA' });
  refuseOnCommit(context, into.onCommit);
  return {
    kind: 'createTableAs',
    ...target(context, into.rel),
    columns: namesAfter(context, into.rel, into.colNames),
    query: context.query(node.query),
    ifNotExists: node.if_not_exists ?? false,
  };
}

function refuseOnCommit(context: Context, action: Pg.OnCommitAction | undefined): void {
  if (action === 'ONCOMMIT_DROP' || action === 'ONCOMMIT_DELETE_ROWS')
    throw context.unsupported('ON COMMIT', undefined);
}

/** A constraint, and the columns that it is on. */
interface Constraint {
  readonly node: Pg.Constraint;
  readonly columns: readonly Name[];
}

export function createTable(context: Context, node: Pg.CreateStmt): Statement {
  context.refuse(node, {
    ...STORAGE,
    partbound: 'PARTITION OF',
    partspec: 'PARTITION BY',
    inhRelations: 'INHERITS',
    ofTypename: 'CREATE TABLE ... OF',
    tablespacename: 'TABLESPACE',
  });
  refuseOnCommit(context, node.oncommit);
  const table = target(context, node.relation);
  const columns: Omit<ColumnDefinition, 'notNull'>[] = [];
  const constraints: Constraint[] = [];
  for (const element of node.tableElts ?? []) {
    if ('ColumnDef' in element) {
      const own = (element.ColumnDef.constraints ?? []).map((item) => supported(context, unwrap(item, 'Constraint')));
      const column = columnDefinition(context, element.ColumnDef, own);
      columns.push(column);
      for (const constraint of own) constraints.push({ node: constraint, columns: [column.name] });
    } else if ('Constraint' in element) {
      const { keys, location } = supported(context, element.Constraint);
      constraints.push({
        node: element.Constraint,
        columns: stringsOf(keys).map((key) => context.names.at(location, key)),
      });
    } else {
      throw context.unsupported('CREATE TABLE ... LIKE', element);
    }
  }

  const ofType = (...types: Pg.ConstrType[]): Constraint[] =>
    constraints.filter((constraint) => types.some((type) => type === constraint.node.contype));
  const secondKey = ofType('CONSTR_PRIMARY').at(1);
  if (secondKey) throw context.syntaxError('a table can have only one primary key', secondKey.node);
  const required = ofType('CONSTR_PRIMARY', 'CONSTR_NOTNULL').flatMap((constraint) => constraint.columns);
  const names = columns.map((column) => column.name);
  const notNull = new Set(required.map((name) => resolve(name, names)));
  return {
    kind: 'createTable',
    ...table,
    columns: columns.map((column) => ({ ...column, notNull: notNull.has(column.name) })),
    unique: ofType('CONSTR_PRIMARY', 'CONSTR_UNIQUE').map((constraint) => constraint.columns),
    ifNotExists: node.if_not_exists ?? false,
  };
}

/** An exact match wins. Failing that, an unquoted name matches without regard to case. */
function resolve({ text, quoted }: Name, names: readonly Name[]): Name | undefined {
  const exact = names.find((name) => name.text === text);
  return exact ?? names.find((name) => !quoted && name.text.toLowerCase() === text.toLowerCase());
}

function columnDefinition(
  context: Context,
  node: Pg.ColumnDef,
  constraints: readonly Pg.Constraint[],
): Omit<ColumnDefinition, 'notNull'> {
  context.refuse(node, {
    collClause: 'COLLATE on a column',
    compression: 'COMPRESSION',
    storage_name: 'STORAGE',
    fdwoptions: 'OPTIONS',
  });
  const defaults = constraints.filter(({ contype }) => contype === 'CONSTR_DEFAULT');
  if (defaults.length > 1) throw context.syntaxError('a column can have only one default', defaults[1]);
  return {
    name: context.names.at(node.location, node.colname),
    type: convertType(context, node.typeName),
    default: context.optional(defaults.at(0)?.raw_expr),
  };
}

function supported(context: Context, node: Pg.Constraint): Pg.Constraint {
  const refused = node.contype && REFUSED_CONSTRAINTS[node.contype];
  if (refused !== undefined) throw context.unsupported(refused, node);
  context.refuse(node, {
    deferrable: 'DEFERRABLE',
    nulls_not_distinct: 'NULLS NOT DISTINCT',
    without_overlaps: 'WITHOUT OVERLAPS',
    skip_validation: 'NOT VALID',
    including: 'INCLUDE',
    options: STORAGE.options,
    indexname: 'USING INDEX',
    indexspace: 'TABLESPACE',
  });
  return node;
}

/** The direction of an index's columns changes no answer. */
export function createIndex(context: Context, node: Pg.IndexStmt): Statement {
  context.refuse(node, {
    concurrent: 'CONCURRENTLY',
    whereClause: 'CREATE INDEX ... WHERE',
    indexIncludingParams: 'INCLUDE',
    nulls_not_distinct: 'NULLS NOT DISTINCT',
    options: STORAGE.options,
    tableSpace: 'TABLESPACE',
  });
  if (node.accessMethod !== 'btree' && node.accessMethod !== 'hash') {
    throw context.unsupported(`CREATE INDEX ... USING ${node.accessMethod}`, node);
  }
  return {
    kind: 'createIndex',
    index: node.idxname === undefined ? undefined : context.names.at(0, node.idxname),
    ...target(context, node.relation),
    columns: (node.indexParams ?? []).map((item) => {
      const column = unwrap(item, 'IndexElem');
      context.refuse(column, {
        expr: 'an index on an expression',
        collation: 'COLLATE in an index',
        opclass: 'an operator class',
      });
      return context.names.after(node.relation, column.name);
    }),
    unique: node.unique ?? false,
    ifNotExists: node.if_not_exists ?? false,
  };
}

/** Undefined for the kinds of object that do not exist here. */
export function drop(context: Context, node: Pg.DropStmt): Statement | undefined {
  const object = node.removeType && DROPPED[node.removeType];
  if (object === undefined) return undefined;
  context.refuse(node, { concurrent: 'CONCURRENTLY' });
  const names = (node.objects ?? []).map((item) => {
    const parts = stringsOf(itemsOf(item));
    if (parts.length > 1) throw context.unsupported(QUALIFIED, node);
    return context.names.at(0, parts[0]);
  });
  return { kind: 'drop', object, names, ifExists: node.missing_ok ?? false, cascade: node.behavior === 'DROP_CASCADE' };
}
