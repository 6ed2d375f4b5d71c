/** A repeated name gets `_1`, `_2` appended, or the next such that no column has. */
export function withUniqueNames<Column extends { readonly name: string }>(columns: readonly Column[]): Column[] {
  const [written, taken] = [new Set(columns.map(({ name }) => name)), new Set<string>()];
  return columns.map((column) => {
    let { name } = column;
    for (let copy = 1; taken.has(name) || (name !== column.name && written.has(name)); copy++)
      name = `${column.name}_${copy}`;
    taken.add(name);
    return { ...column, name };
  });
}
