/** What DESCRIBE says of a query's columns. */
import type { Relation } from '../catalog/source.ts';
import type { Field } from '../data/types.ts';

const NOTHING = { spelling: '', layout: '' };

/** Names and types; and if any column comes from a file that is not written plainly, what was detected about it. */
export function describe(
  columns: readonly Field[],
  tables: Iterable<{ readonly relation: Relation }>,
): [names: string[], rows: string[][]] {
  const relations = Array.from(tables, ({ relation }) => ({
    relation,
    types: new Map(relation.columns.map(({ name, type }) => [name, type])),
  }));
  const rows = columns.map(({ name, type }) => {
    const { spelling, layout } =
      relations.find(({ types }) => types.get(name) === type)?.relation.detected?.(name) ?? NOTHING;
    return [name, type, spelling, layout];
  });
  const width = rows.some(([, , spelling, layout]) => spelling + layout !== '') ? 4 : 2;
  return [['column_name', 'column_type', 'spelling', 'layout'].slice(0, width), rows.map((row) => row.slice(0, width))];
}
