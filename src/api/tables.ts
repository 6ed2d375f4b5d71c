/** Statements that make and change the connection's own tables. Each is turned into a query for the new rows. */
import { Batch } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { didYouMean } from '../data/suggest.ts';
import { nullVector } from '../data/vector.ts';
import { typeNamed } from '../plan/bind/casts.ts';
import { MemoryTable, type TableColumn } from '../sources/memory-table.ts';
import type * as ast from '../sql/ast.ts';
import { declared, matching } from '../sql/matching.ts';
import { collect } from './consumers.ts';
import type { Names } from './names.ts';
import type { Query } from './query.ts';

type TableStatement = ast.Statement & {
  kind: 'createTable' | 'createTableAs' | 'createIndex' | 'insert' | 'update' | 'delete';
};
type Start = (query: ast.Query) => Query;

export async function changeTable(statement: TableStatement, names: Names, start: Start): Promise<void> {
  const { name, position } = statement;
  if (statement.kind === 'createTable' || statement.kind === 'createTableAs') {
    if (statement.ifNotExists && names.find(name) !== undefined) return;
    const source = statement.kind === 'createTable' ? emptyTable(statement) : await filledTable(statement, start);
    return names.add({ kind: 'table', ...declared(name), source }, false, position);
  }
  const entry = names.get(name, position);
  if (entry.kind !== 'table') {
    const hint = 'Only tables made by CREATE TABLE can be changed or indexed.';
    throw new EddylineError(SqlState.wrongObjectType, `"${name.text}" is a ${entry.kind}, not a table`, {
      position,
      hint,
    });
  }
  const table = entry.source;
  if (statement.kind === 'createIndex') return createIndex(statement, table, names);
  if (statement.kind === 'insert') return table.insert(await rowsOf(start(insertedRows(statement, table))));
  // Another statement may change the table while this one reads it, and its change must not be lost.
  for (;;) {
    const { version } = table;
    const rows = await rowsOf(start(remainingRows(statement, table)));
    if (version === table.version) return table.replace(rows);
  }
}

async function rowsOf(query: Query): Promise<readonly Batch[]> {
  return (await collect(query, (batch) => Batch.fromData(batch.toData()))).parts;
}

function emptyTable({ name, columns, unique }: ast.Statement & { kind: 'createTable' }): MemoryTable {
  const table = new MemoryTable(
    name.text,
    columns.map((column) => {
      const type = typeNamed(column.type);
      const scale =
        type === 'numeric' && column.type.modifiers.length > 0 ? Math.max(column.type.modifiers[1] ?? 0, 0) : undefined;
      return {
        ...declared(column.name),
        type,
        scale,
        declaredType: column.type,
        notNull: column.notNull,
        default: column.default,
      };
    }),
  );
  for (const key of unique) table.requireUnique(key.map((column) => indexOf(column, table)));
  return table;
}

async function filledTable(
  { name, columns: given, query, position }: ast.Statement & { kind: 'createTableAs' },
  start: Start,
): Promise<MemoryTable> {
  const { columns, parts } = await collect(start(query), (batch) => Batch.fromData(batch.toData()));
  if (given.length > columns.length)
    throw new EddylineError(SqlState.syntaxError, 'too many column names were specified', { position });
  const table = new MemoryTable(
    name.text,
    columns.map(({ name: own, type, scale }, i) => {
      // A column of only NULLs must still be able to take values.
      const held = type === 'unknown' ? 'text' : type;
      const declaredType = {
        name: held.replace('[]', ''),
        modifiers: [],
        array: held.endsWith('[]'),
        position: undefined,
      };
      return {
        ...(i < given.length ? declared(given[i]) : { name: own }),
        type: held,
        scale,
        declaredType,
        notNull: false,
      };
    }),
  );
  table.insert(
    parts.map((batch) =>
      Batch.of(
        batch.length,
        columns.map(({ type }, i) => (type === 'unknown' ? nullVector('text', batch.length) : batch.column(i))),
      ),
    ),
  );
  return table;
}

/** Rows are found by scanning, so an index changes nothing unless it is unique. */
function createIndex(
  { index, columns, unique, ifNotExists, position }: ast.Statement & { kind: 'createIndex' },
  table: MemoryTable,
  names: Names,
): void {
  const key = columns.map((column) => indexOf(column, table));
  if (index !== undefined && names.find(index) !== undefined) {
    if (ifNotExists) return;
    throw new EddylineError(SqlState.duplicateTable, `relation "${index.text}" already exists`, { position });
  }
  const drop = unique ? table.requireUnique(key) : (): void => {};
  if (index !== undefined) names.add({ kind: 'index', ...declared(index), table, drop }, false, position);
}

function indexOf(name: ast.Name, { columns, name: table }: MemoryTable): number {
  const [column] = matching(name, columns);
  if (column !== undefined) return columns.indexOf(column);
  const hint = didYouMean(
    name.text,
    columns.map((each) => each.name),
  );
  throw new EddylineError(SqlState.undefinedColumn, `column "${name.text}" of relation "${table}" does not exist`, {
    hint,
  });
}

function indexesOf(named: readonly ast.Name[], table: MemoryTable): number[] {
  const indexes = named.map((name) => indexOf(name, table));
  const twice = named.find((_, i) => indexes.indexOf(indexes[i]) < i);
  if (twice !== undefined)
    throw new EddylineError(SqlState.duplicateColumn, `column "${twice.text}" specified more than once`);
  return indexes;
}

/** A value as its column stores it. With none, the column's default. */
function stored(value: ast.Expression | undefined, column: TableColumn): ast.Expression {
  const operand = (value?.kind === 'default' ? undefined : value) ??
    column.default ?? { kind: 'null', position: undefined };
  return { kind: 'cast', operand, type: column.declaredType, assignment: true, position: value?.position };
}

function columnNamed(text: string): ast.Expression {
  return { kind: 'name', parts: [{ text, quoted: true }], position: undefined };
}

function select(expressions: readonly ast.Expression[], from: ast.FromItem, where?: ast.Expression): ast.Query {
  const items = expressions.map((expression) => ({ expression, defaultName: '' }));
  return {
    with: [],
    recursive: false,
    orderBy: [],
    withTies: false,
    body: { kind: 'select', distinct: false, items, from: [from], where, windows: new Map() },
  };
}

function insertedRows(
  { columns: named, query, position }: ast.Statement & { kind: 'insert' },
  table: MemoryTable,
): ast.Query {
  const targets = named.length > 0 ? indexesOf(named, table) : [...table.columns.keys()];
  const { body } = query;
  if (body.kind === 'values' && query.orderBy.length === 0) {
    const rows = body.rows.map((row) => {
      if (row.length > targets.length || (named.length > 0 && row.length < targets.length)) {
        throw new EddylineError(SqlState.syntaxError, `INSERT has ${row.length} values for ${targets.length} columns`, {
          position: row[0]?.position ?? position,
        });
      }
      return table.columns.map((column, i) => stored(row[targets.indexOf(i)], column));
    });
    return { ...query, body: { ...body, rows } };
  }
  const columns = targets.map((target) => ({ text: `#${target}`, quoted: true }));
  const from: ast.FromItem = {
    kind: 'subquery',
    query,
    lateral: false,
    position,
    alias: { name: { text: 'the inserted rows', quoted: true }, columns, exact: true },
  };
  return select(
    table.columns.map((column, i) => stored(targets.includes(i) ? columnNamed(`#${i}`) : undefined, column)),
    from,
  );
}

/** All of the table's rows as they will be. */
function remainingRows(statement: ast.Statement & { kind: 'update' | 'delete' }, table: MemoryTable): ast.Query {
  const { name, alias, position } = statement;
  const where: ast.Expression = statement.where ?? { kind: 'boolean', value: true, position };
  const from: ast.FromItem = { kind: 'table', name: [name], alias: alias && { name: alias, columns: [] }, position };
  const old = table.columns.map((column) => columnNamed(column.name));
  const either = (result: ast.Expression, otherwise: ast.Expression): ast.Expression => ({
    kind: 'case',
    branches: [{ when: where, result }],
    otherwise,
    position,
  });
  if (statement.kind === 'delete') {
    return select(
      old,
      from,
      either({ kind: 'boolean', value: false, position }, { kind: 'boolean', value: true, position }),
    );
  }
  const targets = indexesOf(
    statement.assignments.map(({ column }) => column),
    table,
  );
  return select(
    table.columns.map((column, i) =>
      targets.includes(i) ? either(stored(statement.assignments[targets.indexOf(i)].value, column), old[i]) : old[i],
    ),
    from,
  );
}
