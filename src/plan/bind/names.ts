/** Resolves `a`, `t.a`, `a.b.c` and `t.*`. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { didYouMean } from '../../data/suggest.ts';
import { and, constant, isNull, type Expr } from '../../expr/expression.ts';
import type { Expression, Name } from '../../sql/ast.ts';
import { matching } from '../../sql/matching.ts';
import { AwaitedColumn, type Binder, type Site } from './binder.ts';
import { findColumn, shown, type Columns, type Range } from './scope.ts';

export function bindName(parts: readonly Name[], position: number | undefined, site: Site): Expr {
  const { binder, scope } = site;
  const [first, ...rest] = parts;
  const passed: string[] = [];
  for (const { visible } of scope.levels()) {
    const [range] = rest.length > 0 ? matching(first, visible.ranges) : [];
    const qualified = range && findColumn(rest[0], range.columns, position);
    const column = qualified ?? findColumn(first, visible.columns, position);
    if (range !== undefined && qualified === undefined && column?.column.type !== 'json') {
      return missing(rest[0], `"${first.text}.${rest[0].text}"`, range, position, binder);
    }
    if (column !== undefined) {
      // Were the name to turn up in a table nearer in, it would mean that one.
      binder.watch(passed);
      if (passed.length > 0 && qualified === undefined) site.presumed?.add(column.column.id);
      const found = (rest.length === 0 ? site.alias?.(first, column.column) : undefined) ?? column.column;
      if (qualified !== undefined || rest.length === 0 || found.type === 'json' || found.type === 'unknown') {
        return reachInto(found, qualified ? rest.slice(1) : rest, position, site);
      }
    }
    passed.push(...visible.growing);
  }
  const alias = site.alias?.(first, undefined);
  if (alias !== undefined) return reachInto(alias, rest, position, site);
  const wholeRow = rest.length === 0 ? scope.range(first) : undefined;
  if (wholeRow !== undefined) return wholeRow.value ?? rowAsJson(wholeRow, site);
  const columns = scope.levels().flatMap(({ visible }) => visible.columns);
  const [notJson] = matching(first, columns);
  if (notJson !== undefined) return reachInto(notJson.column, rest, position, site);
  if (rest.length > 0 && passed.length === 0) throw missingRange(first, position, site);
  return missing(first, `"${first.text}"`, { columns, growing: passed }, position, binder);
}

export function reachInto(operand: Expr, path: readonly Name[], position: number | undefined, site: Site): Expr {
  return path.reduce((expr, { text }) => {
    const json = site.binder.typer.expect(expr, 'json', `the value before ".${text}"`, position);
    return pathStep(json, constant('text', text), position, site);
  }, operand);
}

export function pathStep(json: Expr, step: Expr, position: number | undefined, { binder }: Site): Expr {
  return { ...binder.typer.call('json_field', [json, step], position), origin: 'path' };
}

/** The table whose whole row `t` or `t.*` stands for. */
export function rowNamed(node: Expression, site: Site): Columns | undefined {
  if (node.kind === 'star') return expandStar(node.qualifier, node.position, site);
  if (node.kind !== 'name' || node.parts.length > 1) return undefined;
  const range = site.scope.range(node.parts[0]);
  if (range === undefined || range.value !== undefined) return undefined;
  const isColumn = site.scope.levels().some(({ visible }) => matching(node.parts[0], visible.columns).length > 0);
  return isColumn ? undefined : ofStar(range);
}

/** The columns of `*` or `t.*`. */
export function expandStar(qualifier: readonly Name[], position: number | undefined, site: Site): Columns {
  if (qualifier.length === 0) return ofStar(site.scope.visible);
  const range = qualifier.length === 1 ? site.scope.range(qualifier[0]) : undefined;
  if (range === undefined) throw missingRange(qualifier.at(-1) as Name, position, site);
  return ofStar(range);
}

function ofStar<T extends Columns>(from: T): T {
  return { ...from, columns: shown(from.columns) };
}

/** A table's name, used as a value, is its row as a JSON object. Where an outer join gave only NULLs, it is NULL. */
export function rowAsJson({ columns, growing, padded }: Columns & Pick<Range, 'padded'>, { binder }: Site): Expr {
  binder.watch(growing);
  const object = binder.typer.call(
    'json_build_object',
    shown(columns).flatMap(({ name, column }) => [constant('text', name), column]),
  );
  if (!padded) return object;
  const absent = and(columns.map(({ column }) => isNull(column)));
  return { kind: 'case', type: 'json', args: [absent, constant('json', null), object] };
}

/** NULL while the name may yet turn up, and otherwise an error. */
export function missing(
  name: Name,
  written: string,
  { columns, growing }: Columns,
  position: number | undefined,
  binder: Binder,
): Expr {
  const names = columns.map((column) => column.name);
  const listed =
    names
      .slice(0, 20)
      .map((each) => `"${each}"`)
      .join(', ') + (names.length > 20 ? ', ...' : '');
  const hint =
    didYouMean(name.text, names) ??
    (name.quoted
      ? 'Text goes in single quotes; double quotes name a column.'
      : names.length > 0
        ? `The columns are ${listed}.`
        : undefined);
  const message = `column ${written} does not exist`;
  if (growing.length === 0) throw new EddylineError(SqlState.undefinedColumn, message, { position, hint });
  binder.watch(growing);
  if (!growing.some((table) => binder.showsNothing(table)))
    binder.awaited ??= new AwaitedColumn(SqlState.undefinedColumn, message, { position, hint });
  return tentative(constant('unknown', null), { columns, growing }, binder);
}

/**
 * For an expression whose meaning would change if these tables showed another column. It is made to depend on their
 * rows, since applied any sooner it would change which keys and filters are sent, and so what they ever show.
 */
export function tentative(expr: Expr, { columns, growing }: Columns, binder: Binder): Expr {
  if (!growing.some((table) => binder.readsSelectively(table))) return expr;
  const { type, scale } = expr;
  return { kind: 'case', type, scale, args: [and(columns.map(({ column }) => isNull(column))), expr, expr] };
}

function missingRange(name: Name, position: number | undefined, { scope }: Site): EddylineError {
  const names = scope.levels().flatMap(({ visible }) => visible.ranges.map((range) => range.name));
  return new EddylineError(SqlState.undefinedTable, `missing FROM-clause entry for table "${name.text}"`, {
    position,
    hint: didYouMean(name.text, names),
  });
}
