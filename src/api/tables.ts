/** Statements that make and change the connection's own tables. Each is turned into a query for the new rows. */
import { Batch } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { didYouMean } from '../data/suggest.ts';
import { nullVector } from '../data/vector.ts';
import { QUIET } from '../exec/execution.ts';
import { targetsOf } from '../plan/bind/assignments.ts';
import { typeNamed } from '../plan/bind/casts.ts';
import { MemoryTable, type TableColumn } from '../sources/memory-table.ts';
import type * as ast from '../sql/ast.ts';
import { declared, matching } from '../sql/matching.ts';
import { collect } from './consumers.ts';
import type { Names } from './names.ts';
import type { Query } from './query.ts';
import type { ResultColumn } from './results.ts';

type TableStatement = ast.Statement & {
  kind: 'createTable' | 'createTableAs' | 'createIndex' | 'insert' | 'update' | 'delete';
};
type Start = (query: ast.Query) => Query;

/** No column can have the empty name, so this one hides none. */
const CHOSEN = '';

export async function changeTable(statement: TableStatement, names: Names, start: Start): Promise<void> {
  const { name, position } = statement;
  if (statement.kind === 'createTable' || statement.kind === 'createTableAs') {
    if (statement.ifNotExists && names.find(name) !== undefined) return;
    const source = statement.kind === 'createTable' ? emptyTable(statement) : await filledTable(statement, start);
    return names.add({ kind: 'table', ...declared(name), source }, false, position);
  }
  const entry = names.get(name, position);
  if (entry.kind !== 'table') {
    const hint = 'Only tables made by CREATE TABLE can be changed, and only those and single files indexed.';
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

/** Rows are stored as they come, so that they are never all held twice. A new plan begins a new table. */
async function filledTable(statement: ast.Statement & { kind: 'createTableAs' }, start: Start): Promise<MemoryTable> {
  // oxlint-disable-next-line require-yield -- it has nothing to give before its result.
  const attempts = start(statement.query).attempts(false, async function* ({ execution, columns }) {
    const table = tableFor(statement, columns);
    for await (const event of execution.run()) {
      if (event === QUIET) continue;
      const { length, columns: vectors } = event.toData();
      const typed = vectors.map((vector, i) => (columns[i].type === 'unknown' ? nullVector('text', length) : vector));
      table.insert([Batch.of(length, typed)]);
    }
    return table;
  });
  return (await attempts.next()).value;
}

function tableFor(
  { name, columns: given, position }: ast.Statement & { kind: 'createTableAs' },
  columns: readonly ResultColumn[],
): MemoryTable {
  if (given.length > columns.length)
    throw new EddylineError(SqlState.syntaxError, 'too many column names were specified', { position });
  return new MemoryTable(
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

function storedColumn({ name, declaredType, default: given }: TableColumn): ast.StoredColumn {
  return { name, type: declaredType, default: given ?? { kind: 'null', position: undefined } };
}

function stored(value: ast.Expression | undefined, column: TableColumn): ast.Expression {
  const given = value ?? { kind: 'default', position: undefined };
  return { kind: 'stored', value: given, column: storedColumn(column), position: given.position };
}

function columnNamed(text: string): ast.Expression {
  return { kind: 'name', parts: [{ text, quoted: true }], position: undefined };
}

export function everythingIn(name: ast.Name): ast.Query {
  return select([], { kind: 'table', name: [name], position: undefined });
}

function queryOf(body: ast.Query['body']): ast.Query {
  return { with: [], recursive: false, orderBy: [], withTies: false, body };
}

function select(
  items: readonly Omit<ast.SelectItem, 'defaultName'>[],
  from: ast.FromItem,
  where?: ast.Expression,
): ast.Query {
  const named = items.map((item) => ({ ...item, defaultName: '' }));
  return queryOf({ kind: 'select', distinct: false, items: named, from: [from], where, windows: new Map() });
}

function insertedRows(
  { columns: named, query, position }: ast.Statement & { kind: 'insert' },
  table: MemoryTable,
): ast.Query {
  const into = {
    columns: table.columns.map(storedColumn),
    targets: named.length > 0 ? indexesOf(named, table) : undefined,
  };
  const { body } = query;
  if (body.kind !== 'values' || query.orderBy.length > 0)
    return queryOf({ kind: 'insertion', query, ...into, position });
  // Each value goes to its column's type on its own, so the rows need share no types.
  const rows = body.rows.map((row) => {
    const at = row[0].position;
    if (row.length !== body.rows[0].length)
      throw new EddylineError(SqlState.syntaxError, 'VALUES lists must all be the same length', { position: at });
    const targets = targetsOf(into, row.length, at);
    return table.columns.map((column, i) => stored(row[targets.indexOf(i)], column));
  });
  return { ...query, body: { ...body, rows } };
}

/** All of the table's rows as they will be. */
function remainingRows(statement: ast.Statement & { kind: 'update' | 'delete' }, table: MemoryTable): ast.Query {
  const { name, position } = statement;
  const alias = { name: statement.alias ?? name, columns: [] };
  const yes: ast.Expression = { kind: 'boolean', value: true, position };
  const where: ast.Expression = { kind: 'condition', test: statement.where ?? yes, position };
  const from: ast.FromItem = { kind: 'table', name: [name], alias, position };
  const old = table.columns.map((column) => ({ expression: columnNamed(column.name) }));
  if (statement.kind === 'delete') return select(old, from, { kind: 'isDistinct', left: where, right: yes, position });

  const targets = indexesOf(
    statement.assignments.map(({ column }) => column),
    table,
  );
  // The condition is evaluated once a row, however many columns it decides.
  const tested = select([...old, { expression: where, alias: { text: CHOSEN, quoted: true } }], from);
  const items = old.map(({ expression: otherwise }, i): { expression: ast.Expression } => {
    if (!targets.includes(i)) return { expression: otherwise };
    const result = stored(statement.assignments[targets.indexOf(i)].value, table.columns[i]);
    return { expression: { kind: 'case', branches: [{ when: columnNamed(CHOSEN), result }], otherwise, position } };
  });
  return select(items, { kind: 'subquery', query: tested, lateral: false, alias, position });
}
