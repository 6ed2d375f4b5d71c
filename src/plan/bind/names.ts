/** Resolves `a`, `t.a`, `a.b.c` and `t.*`. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { didYouMean } from '../../data/suggest.ts';
import { constant, type Expr } from '../../expr/expression.ts';
import type { Name } from '../../sql/ast.ts';
import { matching } from '../../sql/matching.ts';
import type { Site } from './binder.ts';
import { findColumn, type Columns } from './scope.ts';

export function bindName(parts: readonly Name[], position: number | undefined, site: Site): Expr {
  const { binder, scope } = site;
  const [first, ...rest] = parts;
  const passed: string[] = [];
  for (const { visible } of scope.levels()) {
    const [range] = rest.length > 0 ? matching(first, visible.ranges) : [];
    const qualified = range && findColumn(rest[0], range.columns, position);
    const column = qualified ?? findColumn(first, visible.columns, position);
    if (range !== undefined && qualified === undefined && column?.column.type !== 'json') {
      return missing(rest[0], `${first.text}.${rest[0].text}`, range, position, site);
    }
    if (column !== undefined) {
      // Were the name to turn up in a table nearer in, it would mean that one.
      binder.watch(passed);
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
  if (rest.length > 0 && passed.length === 0) throw missingRange(first, position, site);
  const columns = scope.levels().flatMap(({ visible }) => visible.columns);
  return missing(first, first.text, { columns, growing: passed }, position, site);
}

export function reachInto(operand: Expr, path: readonly Name[], position: number | undefined, { binder }: Site): Expr {
  return path.reduce((expr, { text }) => {
    const json = binder.typer.expect(expr, 'json', `the value before ".${text}"`, position);
    return binder.typer.call('json_field', [json, constant('text', text)]);
  }, operand);
}

/** The columns of `*` or `t.*`. */
export function expandStar(qualifier: readonly Name[], position: number | undefined, site: Site): Columns {
  if (qualifier.length === 0) return site.scope.visible;
  const range = qualifier.length === 1 ? site.scope.range(qualifier[0]) : undefined;
  if (range === undefined) throw missingRange(qualifier.at(-1) as Name, position, site);
  return range;
}

/** A table's name, used as a value, is its row as a JSON object. */
export function rowAsJson({ columns, growing }: Columns, { binder }: Site): Expr {
  binder.watch(growing);
  return binder.typer.call(
    'json_build_object',
    columns.flatMap(({ name, column }) => [constant('text', name), column]),
  );
}

function missing(
  name: Name,
  written: string,
  { columns, growing }: Columns,
  position: number | undefined,
  { binder }: Site,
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
  const error = new EddylineError(SqlState.undefinedColumn, `column "${written}" does not exist`, { position, hint });
  if (growing.length === 0) throw error;
  binder.watch(growing);
  binder.awaited ??= error;
  return constant('unknown', null);
}

function missingRange(name: Name, position: number | undefined, { scope }: Site): EddylineError {
  const names = scope.levels().flatMap(({ visible }) => visible.ranges.map((range) => range.name));
  return new EddylineError(SqlState.undefinedTable, `missing FROM-clause entry for table "${name.text}"`, {
    position,
    hint: didYouMean(name.text, names),
  });
}
