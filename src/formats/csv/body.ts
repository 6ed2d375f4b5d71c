/** The ways in which records may depart from their header, if the first of them show it to be a habit. */
import type { HeadRow } from './head.ts';
import { hasValues, type Header, type Row } from './header.ts';
import { COMMA } from '../kernels/abi.ts';
import { shapeOf } from './shapes.ts';

/** Records may all lack the last few of many columns, which a form leaves for someone else to fill in. */
const SHORTEST_SHARE = 0.8;
const FEWEST_SHORT_ROWS = 3;

/** The number of fields that records may have instead of the header's; or else 0. */
export function otherWidthOf(width: number, names: readonly string[], body: readonly Row[]): number {
  const odd = body.filter(({ cells }) => cells.length !== width);
  const other = odd.at(0)?.cells.length ?? 0;
  if (other > width) return 2 * odd.length >= body.length && odd.every((row) => trails(row, width)) ? other : 0;
  if (names.length > 0 && names.slice(other).every((name) => name === '')) return other;
  const always = odd.length === body.length && odd.length >= FEWEST_SHORT_ROWS;
  return always && other >= SHORTEST_SHARE * width ? other : 0;
}

function trails({ cells }: Row, width: number): boolean {
  return cells.slice(width).every((cell) => shapeOf(cell) === 'blank');
}

/** Spaces set off the fields if they do in the header, or in each of several records. */
export function padsFields([header, ...body]: readonly HeadRow[]): boolean {
  return header?.padded || (body.length > 1 && body.every(({ padded }) => padded));
}

/** A program that quotes even numbers and empty fields has only `""` to write for a missing value. */
export function quotesEverything(table: readonly HeadRow[]): boolean {
  return table.length > 1 && table.every(({ quoted }) => !quoted.includes(false));
}

/** Where only text is in quotes, as on a sheet, a first row of `"100","250"` above bare numbers is names. */
export function quotesNames([first, ...body]: readonly HeadRow[]): boolean {
  const isName = (cell: string, field: number): boolean =>
    /^\d+$/.test(cell) && body.every(({ quoted }) => !quoted[field]);
  return body.length > 0 && !first.quoted.includes(false) && first.cells.some(isName);
}

/** R begins each record with a name of its own, in quotes as the header's are, and gives that column no heading. */
export function hasRowNames(header: HeadRow, body: readonly HeadRow[], delimiter: number): boolean {
  const width = header.cells.length;
  // The extra field could be the second half of 1,5.
  const maySplitNumber = ({ cells }: Row): boolean => delimiter === COMMA && /,-?\d+,\d+(?:,|$)/.test(cells.join());
  return (
    header.quoted[0] &&
    body.every((row) => row.quoted[0] && row.cells.length === width + 1 && !maySplitNumber(row)) &&
    !body.every((row) => trails(row, width)) &&
    new Set(body.map(({ cells }) => cells[0])).size === body.length
  );
}

/** In a report with a title, the rows that begin a further section: the header again, and any title set off above it. */
export function sectionHeadings<R extends Row>(rows: readonly R[], { first, rows: height }: Header): R[] {
  const body = rows.slice(first + height);
  if (first === 0 || height !== 1 || !body.some(hasValues)) return [];
  const isHeader = (row?: Row): boolean => row?.cells.join('\0') === rows[first].cells.join('\0');
  const isTitle = (row: Row): boolean => row.afterGap && row.cells.filter((cell) => cell !== '').length === 1;
  return body.filter((row, index) => isHeader(row) || (isTitle(row) && isHeader(body.at(index + 1))));
}
