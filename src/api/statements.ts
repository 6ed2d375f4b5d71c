/** What each kind of statement does. */
import { Batch } from '../data/batch.ts';
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import { explain } from '../plan/explain.ts';
import type * as ast from '../sql/ast.ts';
import { declared } from '../sql/matching.ts';
import { collect } from './consumers.ts';
import type { Names } from './names.ts';
import type { Query } from './query.ts';
import type { Delivery } from './results.ts';
import { settingNamed, showSetting, withSetting, type Settings } from './settings.ts';
import { changeTable } from './tables.ts';

export interface Connection {
  readonly names: Names;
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
      await query.open();
      await query.survey(false);
      const { columns } = await settledPlan(query);
      return textTable(
        ['column_name', 'column_type'],
        columns.map(({ name, type }) => [name, type]),
      );
    }
    case 'show':
      return show(statement.name, statement.position, connection);
    case 'set':
      connection.settings = withSetting(connection.settings, statement.name, statement.value, statement.position);
      return NO_RESULT;
    case 'createView': {
      const { name, columns, query, replace, position } = statement;
      if (usesParameters(query)) throw unsupported('a parameter in a view', position);
      // This checks the tables' names. Their columns are left until the view is used, since to learn them is to read them.
      start(query);
      names.add({ kind: 'view', ...declared(name), columns, query }, replace, position);
      return NO_RESULT;
    }
    case 'drop':
      drop(statement, names);
      return NO_RESULT;
    default:
      await changeTable(statement, names, start);
      return NO_RESULT;
  }
}

/** The plan, once every name in it has been found or proved missing. */
async function settledPlan(query: Query): ReturnType<Query['plan']> {
  for (;;) {
    const planned = await query.plan(false);
    if (planned.awaited === undefined) return planned;
    if (!(await query.survey(true, planned.watched))) throw planned.awaited;
  }
}

async function analyze(query: Query): Promise<string[]> {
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

function drop({ object, names: dropped, ifExists }: ast.Statement & { kind: 'drop' }, names: Names): void {
  const entries = dropped
    .filter((name) => !ifExists || names.find(name) !== undefined)
    .map((name) => names.get(name, undefined));
  for (const { name, kind } of entries) {
    if ((kind === 'source' ? 'table' : kind) === object) continue;
    throw new EddylineError(SqlState.wrongObjectType, `"${name}" is not ${object === 'index' ? 'an' : 'a'} ${object}`);
  }
  for (const entry of entries) names.remove(entry);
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
