/** Reads a scan's conditions as what a source can understand: a column compared with constants. */
import type { SourceFilter } from '../catalog/source.ts';
import type { Column, Expr } from '../expr/expression.ts';
import { CAST } from '../expr/registry.ts';

const MIRRORED: ReadonlyMap<string, SourceFilter['operator']> = new Map([
  ['=', '='],
  ['<', '>'],
  ['<=', '>='],
  ['>', '<'],
  ['>=', '<='],
]);

/** The column that an expression is, behind any conversions that keep its values as they are. */
export function plainColumn(expr: Expr): Column | undefined {
  if (expr.kind === 'column') return expr;
  // A cast of a whole number to an integer type only checks its size.
  if (expr.kind === 'call' && expr.name === 'fit_integer') return plainColumn(expr.args[0]);
  if (expr.kind !== 'call' || expr.name !== CAST) return undefined;
  const [{ type }] = expr.args;
  const keeps =
    type === 'unknown' || (type === 'bigint' && (expr.type === 'numeric' || expr.type === 'double precision'));
  return keeps ? plainColumn(expr.args[0]) : undefined;
}

/** Every row that passes the test passes these filters. One has no values if the test compares with NULL. */
export function sourceFiltersOf(test: Expr): SourceFilter[] {
  if (test.kind === 'and') return test.args.flatMap(sourceFiltersOf);
  if (test.kind !== 'or') return [asComparison(test) ?? []].flat();
  const branches = test.args
    .filter((arg) => arg.kind !== 'constant')
    .map((arg) => sourceFiltersOf(arg).filter(({ operator }) => operator === '='));
  return [...new Set(branches.at(0)?.map(({ column }) => column))].flatMap((name) => {
    const parts = branches.flatMap((branch) => branch.find(({ column }) => column === name) ?? []);
    return parts.length === branches.length ? (united(parts) ?? []) : [];
  });
}

/** The equalities as one, unless their values differ in type. */
function united(all: readonly SourceFilter[]): SourceFilter | undefined {
  const parts = all.filter(({ values }) => values.length > 0);
  // Whole numbers are decimals too.
  const types = new Set(parts.map(({ type }) => (type === 'bigint' ? 'numeric' : type)));
  if (types.size > 1) return undefined;
  const widest = parts.find(({ type }) => type === 'numeric') ?? parts.at(0) ?? all[0];
  return { ...widest, values: parts.flatMap(({ values }) => values) };
}

function asComparison(test: Expr): SourceFilter | undefined {
  if (test.kind === 'in') {
    const column = plainColumn(test.args[0]);
    return column && { column: column.name, operator: '=', type: test.args[0].type, values: test.values };
  }
  if (test.kind !== 'call') return undefined;
  if (test.name === 'quantified') return asAnyOf(test.args);
  const mirrored = MIRRORED.get(test.name);
  if (mirrored === undefined) return undefined;
  const flipped = test.args[0].kind === 'constant';
  const [side, other] = flipped ? test.args.toReversed() : test.args;
  const column = plainColumn(side);
  if (column === undefined || other.kind !== 'constant') return undefined;
  const operator = flipped ? mirrored : (test.name as SourceFilter['operator']);
  return { column: column.name, operator, type: other.type, values: other.value === null ? [] : [other.value] };
}

/** `column = ANY (array)`. */
function asAnyOf([side, ...rest]: readonly Expr[]): SourceFilter | undefined {
  const column = plainColumn(side);
  if (column === undefined || !rest.every((arg) => arg.kind === 'constant')) return undefined;
  const [array, operator, all] = rest.map((arg) => arg.value);
  if (operator !== '=' || all !== false) return undefined;
  return {
    column: column.name,
    operator,
    type: side.type,
    values: Array.isArray(array) ? array.filter((value) => value !== null) : [],
  };
}
