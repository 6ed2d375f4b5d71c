/** What a name, a quoted location or a reader function in FROM refers to. */
import { FORMAT_NAMES, formatOfPath, type FileFormat } from '../../catalog/formats/formats.ts';
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { didYouMean } from '../../data/suggest.ts';
import type { Column } from '../../expr/expression.ts';
import type * as ast from '../../sql/ast.ts';
import { declared, matching } from '../../sql/matching.ts';
import type { Plan } from '../plan.ts';
import type { Binder, Bound, OpenTable, TableReference, View } from './binder.ts';
import { asTable, copy } from './common-tables.ts';
import { bindConstant } from './expressions.ts';
import { checkFunction } from './function-names.ts';
import { asRange, renamed, Scope, type Range, type Visible } from './scope.ts';

export const READERS: ReadonlyMap<string, FileFormat> = new Map(FORMAT_NAMES.map((name) => [`read_${name}`, name]));

/** For a source that gives no estimate. Large, since storing a large input by mistake costs more than the reverse. */
const UNKNOWN_ROWS = 1e6;

/** A small view is written out at each mention, where filters can reach into it. A larger one runs once. */
const MAX_INLINED_QUERIES = 8;

type TableItem = ast.FromItem & { kind: 'table' | 'location' | 'function' };

export function bindTable(item: TableItem, binder: Binder, scope: Scope): { plan: Plan; visible: Visible } {
  const common = item.kind === 'table' && item.name.length === 1 ? scope.commonTable(item.name[0]) : undefined;
  const target = common === undefined ? resolveTable(item, binder) : undefined;
  const own = item.kind === 'table' ? declared(item.name.at(-1) as ast.Name) : impliedName(target as TableReference);
  const qualifier = binder.qualifiers.get(item) ?? item.alias?.name.text ?? own?.name;
  let bound: Bound;
  if (target === undefined) bound = common?.mention(item.position, qualifier) as Bound;
  else
    bound =
      'query' in target ? bindView(target, qualifier, item.position, binder) : bindScan(target, qualifier, binder);
  return {
    plan: bound.plan,
    visible: asRange({ columns: bound.outputs, growing: bound.growing }, own, item.alias, item.position),
  };
}

/** A file goes by its name, less any folder and extension. */
function impliedName({ name: location }: TableReference): Pick<Range, 'name' | 'implied'> | undefined {
  const name = /([\p{L}\p{N}_]+)(\.\w+)*$/u.exec(location.replace(/[?#].*/s, ''))?.[1];
  return name === undefined ? undefined : { name, implied: true };
}

function bindScan({ key, kind }: TableReference, qualifier: string | undefined, binder: Binder): Bound {
  const { name, relation } = binder.tables.get(key) as OpenTable;
  const columns = relation.columns.map((field): Column => ({
    ...binder.column(field.name, field.type, field.scale),
    qualifier,
    origin: field.misfit ?? (kind === 'file' && field.type === 'text' ? 'inferred' : undefined),
  }));
  return {
    plan: {
      kind: 'scan',
      ordinal: binder.scans++,
      table: key,
      name,
      columns,
      estimatedRows: relation.estimatedRows ?? UNKNOWN_ROWS,
    },
    outputs: columns.map((column, i) => ({ name: column.name, column, hidden: relation.columns[i].hidden })),
    growing: relation.mayGrow || binder.showsNothing(key) ? [key] : [],
  };
}

function bindView(view: View, qualifier: string | undefined, position: number | undefined, binder: Binder): Bound {
  let shared = binder.sharedViews.get(view);
  if (shared === undefined) {
    const before = binder.queries;
    const { body } = view.query;
    if (body.kind === 'select' && body.from.length === 1) binder.qualifiers.set(body.from[0], qualifier);
    const bound = insideView(view, position, () => {
      const inner = binder.query(view.query, new Scope());
      return { ...inner, outputs: renamed(inner.outputs, view.columns, view.name) };
    });
    if (binder.queries - before <= MAX_INLINED_QUERIES) return asTable(bound, qualifier, binder);
    shared = { ...bound, plan: binder.share(bound.plan) };
    binder.sharedViews.set(view, shared);
  }
  return copy(shared, qualifier, binder);
}

/** A position within a view's text means nothing in the statement that names it. */
function insideView<T>(view: View, position: number | undefined, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (!(thrown instanceof EddylineError)) throw thrown;
    const message = thrown.message.startsWith('in view ')
      ? thrown.message
      : `in view "${view.name}": ${thrown.message}`;
    throw new EddylineError(thrown.code, message, { ...thrown.toData(), position });
  }
}

function resolveTable(item: TableItem, binder: Binder): View | TableReference {
  if (item.kind === 'location') return fileReference(item.location, undefined, {});
  if (item.kind === 'function') return readerReference(item, binder);
  const { views, tables } = binder.options.namespace;
  // Everything that a connection defines is in PostgreSQL's default schema.
  const parts = item.name.length === 2 && item.name[0].text.toLowerCase() === 'public' ? item.name.slice(1) : item.name;
  const [found] = parts.length === 1 ? matching(parts[0], [...views, ...tables]) : [];
  if (found !== undefined)
    return 'query' in found ? (found as View) : { kind: 'named', key: `table ${found.name}`, name: found.name };
  const written = item.name.map((part) => part.text).join('.');
  const hint =
    /\/|\.(txt|gz)$/i.test(written) || formatOfPath(written) !== undefined
      ? `To read a file or URL, put it in single quotes: FROM '${written}'.`
      : didYouMean(
          (parts.at(-1) as ast.Name).text,
          [...views, ...tables].map(({ name }) => name),
        );
  throw new EddylineError(SqlState.undefinedTable, `relation "${written}" does not exist`, {
    position: item.position,
    hint,
  });
}

function readerReference(
  { call, ordinality, position }: TableItem & { kind: 'function' },
  binder: Binder,
): TableReference {
  if (ordinality) throw unsupported(`WITH ORDINALITY on ${call.name}`, position);
  const clause = `the arguments of ${call.name}`;
  const given = call.args.length === 1 ? bindConstant(call.args[0], binder, clause).value : undefined;
  const locations = [given].flat();
  if (locations.length === 0 || !locations.every((location) => typeof location === 'string')) {
    const hint = `For example: ${call.name}('data', columns => 'id text').`;
    throw new EddylineError(
      SqlState.undefinedFunction,
      `${call.name} takes a path or URL, or an array of them, and then named options`,
      {
        position,
        hint,
      },
    );
  }
  const options = (call.options ?? []).map(
    ({ name, value }) => [name, bindConstant(value, binder, clause).value] as const,
  );
  return fileReference(
    typeof given === 'string' ? given : locations,
    READERS.get(call.name),
    Object.fromEntries(options),
  );
}

function fileReference(
  written: string | readonly string[],
  format: FileFormat | undefined,
  options: (TableReference & { kind: 'file' })['options'],
): TableReference {
  const key = JSON.stringify([written, format, options], (_, part: unknown) =>
    typeof part === 'bigint' ? String(part) : part,
  );
  return typeof written === 'string'
    ? { kind: 'file', key, name: written, format, options }
    : { kind: 'file', key, name: written[0], locations: written, format, options };
}

/**
 * Everything that a query reads, also through views. It is found before binding, so that all can be opened at once,
 * and so that an unknown table or function fails before any is.
 */
export function tablesRead(root: ast.Query, binder: Binder): TableReference[] {
  const found = new Map<string, TableReference>();
  const seen = new Set<View>();
  const visit = (node: unknown, common: readonly ast.CommonTable[]): void => {
    if (typeof node !== 'object' || node === null) return;
    if (isQuery(node) && node.with.length > 0) {
      for (const [i, table] of node.with.entries())
        visit(table.query, [...common, ...(node.recursive ? node.with : node.with.slice(0, i))]);
      return visit({ ...node, with: [] }, [...common, ...node.with]);
    }
    if (isCall(node))
      checkFunction(
        node,
        binder.environment,
        [...READERS.keys()].filter((name) => name !== node.name),
      );
    if (!isTableItem(node)) {
      for (const child of node instanceof Map ? node.values() : Object.values(node)) visit(child, common);
      return;
    }
    if (
      node.kind === 'table' &&
      node.name.length === 1 &&
      matching(
        node.name[0],
        common.map(({ name }) => declared(name)),
      ).length > 0
    )
      return;
    const target = resolveTable(node, binder);
    if (!('query' in target)) found.set(target.key, target);
    else if (!seen.has(target)) {
      seen.add(target);
      insideView(target, node.position, () => visit(target.query, []));
    }
  };
  visit(root, []);
  return [...found.values()];
}

function isQuery(node: object): node is ast.Query {
  return 'withTies' in node;
}

function isCall(node: object): node is ast.Call {
  return 'kind' in node && node.kind === 'call';
}

function isTableItem(node: object): node is TableItem {
  const item = node as ast.FromItem;
  return item.kind === 'table' || item.kind === 'location' || (item.kind === 'function' && READERS.has(item.call.name));
}
