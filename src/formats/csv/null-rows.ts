/**
 * A row of NULLs is only delimiters, as a spreadsheet's blank row is. Any other spelling would change its values for
 * other readers, so the header tells the two apart: quotes around just the first name that needs none say that such
 * rows are records. A spreadsheet quotes all its names, or only those that it must.
 */
import type { HeadRow } from './head.ts';

function needsQuotes(name: string, delimiter: string): boolean {
  return name === '' || name.includes(delimiter) || /["\r\n]/.test(name);
}

export function headerForNullRows(names: readonly string[], delimiter: string): string {
  const marked = names.findIndex((name) => !needsQuotes(name, delimiter));
  const fields = names.map((name, field) =>
    field === marked || needsQuotes(name, delimiter) ? `"${name.replaceAll('"', '""')}"` : name,
  );
  return `${fields.join(delimiter)}\n`;
}

export function announcesNullRows({ cells, quoted }: HeadRow, delimiter: number): boolean {
  const optional = quoted.filter((_, field) => !needsQuotes(cells[field], String.fromCharCode(delimiter)));
  return optional.length > 0 && optional.lastIndexOf(true) === 0;
}
