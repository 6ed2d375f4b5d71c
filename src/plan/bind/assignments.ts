/** Values on their way into a table's columns. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { elementType, isArrayType, type Type } from '../../data/types.ts';
import type { Expr } from '../../expr/expression.ts';
import { conversionCost, isUntyped } from '../../expr/overloading.ts';
import { mismatch } from '../../expr/type-errors.ts';
import type * as ast from '../../sql/ast.ts';
import { project } from '../tree.ts';
import type { Binder, Bound, Site } from './binder.ts';
import { bindCast, typeNamed } from './casts.ts';
import { Scope } from './scope.ts';
import { valuesOf } from './set-operations.ts';

/** Storing converts within each of these families, and from anything to text. */
const FAMILIES: readonly (readonly Type[])[] = [
  ['bigint', 'numeric', 'double precision'],
  ['date', 'timestamp', 'timestamptz'],
];

function isAssignable(from: Type, to: Type): boolean {
  if (to === 'time') return from === 'timestamp' || from === 'timestamptz' || from === 'interval';
  if (isArrayType(from) && isArrayType(to)) return isAssignable(elementType(from), elementType(to));
  return to === 'text' || FAMILIES.some((family) => family.includes(from) && family.includes(to));
}

function stored(value: Expr, column: ast.StoredColumn, position: number | undefined, binder: Binder): Expr {
  const type = typeNamed(column.type);
  if (isUntyped(value) || conversionCost(value, type) < Infinity || isAssignable(value.type, type))
    return bindCast(value, { ...column.type, position }, true, binder);
  const message = `column "${column.name}" is of type ${type} but expression is of type ${value.type}`;
  throw mismatch(message, [value], [type], position, `Cast it, as in CAST(x AS ${type}).`);
}

export function bindStored({ value, column, position }: ast.Expression & { kind: 'stored' }, outside: Site): Expr {
  const { binder, scope, attachments } = outside;
  const site = { binder, scope, attachments, clause: "a column's new value" };
  const given = value.kind === 'default' ? column.default : value;
  return stored(binder.expression(given, site), column, position, binder);
}

/** Whole rows of the table, from a query that gives some of its columns. */
export function bindInsertion(insertion: ast.Insertion, binder: Binder, scope: Scope): Bound {
  const { query, columns, position } = insertion;
  const source = binder.query(query, scope);
  binder.watch(source.growing);
  const values = valuesOf(source);
  const targets = targetsOf(insertion, values.length, position);
  const site = { binder, scope: new Scope(), clause: 'DEFAULT' };
  const exprs = columns.map((column, i) =>
    stored(values[targets.indexOf(i)] ?? binder.expression(column.default, site), column, position, binder),
  );
  const outputs = exprs.map((expr, i) => ({ name: columns[i].name, column: binder.columnFor(expr, columns[i].name) }));
  const results = outputs.map(({ column }) => column);
  return { plan: project(source.plan, results, exprs), outputs, growing: [] };
}

/** The places of the columns that `count` values go to. Unless they are named, those are the first ones. */
export function targetsOf(
  { columns, targets }: Pick<ast.Insertion, 'columns' | 'targets'>,
  count: number,
  position: number | undefined,
): readonly number[] {
  if (targets === undefined ? count <= columns.length : count === targets.length)
    return targets ?? [...columns.keys()].slice(0, count);
  const message = `INSERT has more ${count > (targets ?? columns).length ? 'expressions than target columns' : 'target columns than expressions'}`;
  throw new EddylineError(SqlState.syntaxError, message, { position });
}
