/** From the names that a header gives, if any, to columns. */
import { SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { didYouMean } from '../../data/suggest.ts';
import type { Type } from '../../data/types.ts';
import type { Problem } from '../faults.ts';
import { declaredColumn, newColumn } from '../inference.ts';
import type { Column } from '../layout.ts';
import type { Row } from './header.ts';

/** The names of all `width` fields; and the columns, which leave out any at the edges with neither name nor value. */
export function nameColumns(
  written: readonly string[],
  width: number,
  body: readonly Row[],
  declared: ReadonlyMap<string, Type>,
  given: number,
): { names: string[]; columns: Column[] } | Problem {
  const fields = Array.from({ length: width }, (_, field) => written[field] ?? '');
  const isUsed = (name: string, field: number): boolean =>
    name !== '' || declared.has(numbered(field)) || body.some(({ cells }) => (cells[field] ?? '') !== '');
  const [first, end] =
    declared.size === width ? [0, width] : [fields.findIndex(isUsed), fields.findLastIndex(isUsed) + 1];
  // With no header, a declaration of every column also names them.
  if (
    written.length === 0 &&
    declared.size === end - first &&
    !fields.some((_, field) => declared.has(numbered(field)))
  )
    fields.splice(first, declared.size, ...declared.keys());

  const names = distinct(fields.map((name, field) => name || numbered(field)));
  const missing = [...declared.keys()].find((name) => !names.includes(name));
  if (missing !== undefined) {
    return {
      code: SqlState.undefinedColumn,
      message: `the option columns declares ${excerpt(missing)}, but there is no such column`,
      hint: didYouMean(missing, names),
    };
  }
  const columns = names.map((name, field): Column => {
    const type = declared.get(name);
    return { ...(type === undefined ? newColumn(name) : declaredColumn(name, type)), field, seen: given };
  });
  return { names, columns: columns.slice(first, end) };
}

export function numbered(field: number): string {
  return `column${field + 1}`;
}

/** A repeated name gets the first of _1, _2 and so on that no other column has. */
function distinct(names: readonly string[]): string[] {
  const taken = new Set(names);
  const suffixes = new Map<string, number>();
  return names.map((name) => {
    let suffix = suffixes.get(name) ?? 0;
    if (suffix > 0) while (taken.has(`${name}_${suffix}`)) suffix++;
    suffixes.set(name, suffix + 1);
    const unique = suffix === 0 ? name : `${name}_${suffix}`;
    taken.add(unique);
    return unique;
  });
}
