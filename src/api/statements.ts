/** What each kind of statement does. */
import { Batch } from '../data/batch.ts';
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import type { Host } from '../host/host.ts';
import type { AllowList } from '../io/allow.ts';
import type { TableReference } from '../plan/bind/binder.ts';
import { explain } from '../plan/explain.ts';
import { outlineQuery, tablesOf, type planQuery } from '../plan/planner.ts';
import { MemoryTable } from '../sources/memory-table.ts';
import type * as ast from '../sql/ast.ts';
import { declared } from '../sql/matching.ts';
import { collect } from './consumers.ts';
import { describe } from './describe.ts';
import type { Entry, Names } from './names.ts';
import type { Query } from './query.ts';
import type { Delivery } from './results.ts';
import { settingNamed, showSetting, withSetting, type Settings } from './settings.ts';
import { changeTable } from './tables.ts';

export interface Connection {
  readonly names: Names;
  readonly allowWrite: AllowList;
  readonly host: Host;
  settings: Settings;
}

/** Makes a query for the statement. The caller of `execute` closes it. */
export type Start = (query: ast.Query) => Query;

export const NO_RESULT: Delivery = { columns: [], batch: Batch.of(0, []) };

/** A SELECT comes back unstarted, for the caller to read in the way that it wants. */
export async function execute(
  statement: ast.Statement,
  connection: Connection,
  start: Start,
): Promise<Query | Delivery> {
  const { names } = connection;
  switch (statement.kind) {
    case 'query':
      return start(statement.query);
    case 'explain': {
      const query = start(statement.query);
      const lines = statement.analyze ? await analyze(query) : explain((await settledPlan(query)).program);
      return textTable(
        ['plan'],
        lines.map((line) => [line]),
      );
    }
    case 'describe': {
      const query = start(statement.query);
      await query.tables.open();
      await query.tables.survey(false);
      const { columns } = await settledPlan(query, outlineQuery);
      return textTable(...describe(columns, query.tables.byKey.values()));
    }
    case 'show':
      return show(statement.name, statement.position, connection);
    case 'set':
      connection.settings = withSetting(connection.settings, statement.name, statement.value, statement.position);
      return NO_RESULT;
    case 'createView': {
      const { name, columns, query, replace, position } = statement;
      if (usesParameters(query)) throw unsupported('a parameter in a view', position);
      await check(start(query), query, columns.length, names);
      names.add({ kind: 'view', ...declared(name), columns, query }, replace, position);
      return NO_RESULT;
    }
    case 'copy': {
      const { copy } = await import('./copy.ts');
      const count = await copy(statement, connection.allowWrite, start);
      return { columns: [{ name: 'count', type: 'bigint' }], batch: Batch.fromRows(['bigint'], [[count]]) };
    }
    case 'createIndex':
    case 'dropIndexOn':
    case 'drop': {
      const rest = await (await import('./file-indexes.ts')).changeFileIndexes(statement, connection, start);
      if (rest?.kind === 'drop') drop(rest, names, start);
      else if (rest !== undefined) await changeTable(rest, names, start);
      return NO_RESULT;
    }
    default:
      await changeTable(statement, names, start);
      return NO_RESULT;
  }
}

/** The plan, once every name in it has been found or proved missing. */
async function settledPlan(query: Query, planner?: typeof planQuery): ReturnType<Query['plan']> {
  for (;;) {
    const planned = await query.plan(false, planner);
    if (planned.awaited === undefined) return planned;
    if (!(await query.tables.survey(true, planned.watched))) throw planned.awaited;
  }
}

/** Starting a query has checked the names of its tables. To learn a source's columns is to read it, so those must wait. */
async function check(started: Query, query: ast.Query, namedColumns: number, names: Names): Promise<void> {
  const isOwn = ({ kind, name }: TableReference): boolean =>
    kind === 'named' && names.source(name) instanceof MemoryTable;
  if (!tablesOf(query, started.bind).every(isOwn)) return;
  if (namedColumns > (await started.plan(false)).columns.length)
    throw new EddylineError(SqlState.syntaxError, 'CREATE VIEW specifies more column names than columns');
}

async function analyze(query: Query): Promise<string[]> {
  query.tables.allowGaps('optional');
  await collect(query, () => undefined);
  return [...query.explain(), `Time: ${query.elapsedMs} ms`];
}

function show(what: string, position: number | undefined, { names, settings }: Connection): Delivery {
  if (what === 'tables')
    return textTable(
      ['name', 'kind'],
      names.entries.filter(({ kind }) => kind !== 'index').map(({ name, kind }) => [name, kind]),
    );
  if (what === 'all')
    return textTable(
      ['name', 'setting'],
      Object.keys(settings).map((name) => [name, showSetting(settings, settingNamed(name))]),
    );
  return textTable([what], [[showSetting(settings, settingNamed(what, position))]]);
}

function drop(
  { object, names: dropped, ifExists, cascade }: ast.Statement & { kind: 'drop' },
  names: Names,
  start: Start,
): void {
  const entries = dropped
    .filter((name) => !ifExists || names.find(name) !== undefined)
    .map((name) => names.get(name, undefined));
  for (const { name, kind } of entries) {
    if ((kind === 'source' ? 'table' : kind) === object) continue;
    throw new EddylineError(SqlState.wrongObjectType, `"${name}" is not ${object === 'index' ? 'an' : 'a'} ${object}`);
  }
  const views = cascade ? names.entries.filter((entry) => isSoundView(entry, start)) : [];
  for (const entry of entries) names.remove(entry);
  for (const view of views.filter((entry) => !isSoundView(entry, start))) names.remove(view);
}

/** Whether it is a view, all of whose tables exist. */
function isSoundView(entry: Entry, start: Start): boolean {
  if (entry.kind !== 'view') return false;
  try {
    start(entry.query);
    return true;
  } catch (error) {
    if (error instanceof EddylineError && error.code === SqlState.undefinedTable) return false;
    throw error;
  }
}

function usesParameters(node: unknown): boolean {
  if (typeof node !== 'object' || node === null) return false;
  return (
    ('kind' in node && node.kind === 'parameter') ||
    (node instanceof Map ? [...node.values()] : Object.values(node)).some(usesParameters)
  );
}

function textTable(names: readonly string[], rows: readonly (readonly string[])[]): Delivery {
  return {
    columns: names.map((name) => ({ name, type: 'text' })),
    batch: Batch.fromRows(
      names.map(() => 'text'),
      rows,
    ),
  };
}
