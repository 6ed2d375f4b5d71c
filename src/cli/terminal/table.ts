/** Rows drawn in a box. */
import stringWidth from 'string-width';
import type { ResultColumn } from '../../api/results.ts';
import type { Batch } from '../../data/batch.ts';
import { formatValue } from '../../data/text-form.ts';
import { PLAIN, type Paint, type Palette } from './palette.ts';
import { cut, neutralise, pad, wrap } from './text.ts';

/** A row's values as text that is safe to show. One from before a column appeared is short. */
export type TextRow = readonly (string | null)[];

export interface TableStyle {
  readonly palette: Palette;
  /** The terminal's columns, or Infinity. */
  readonly width: number;
  /** What becomes of a value that is wider than its column. */
  readonly overflow: 'cut' | 'wrap';
}

interface Column extends ResultColumn {
  readonly index: number;
  readonly align: 'left' | 'right';
  /** The width that would show every value whole. */
  readonly natural: number;
  width: number;
}

/** A column is narrowed to this before another is sent to the next box. Few numbers or timestamps are wider. */
const NARROWEST = 26;
/** Each column has a rule and two spaces, and the box has one rule more. */
const COLUMN_OVERHEAD = 3;

/** Values longer than `maxLength` are cut. */
export function textRows(
  columns: readonly ResultColumn[],
  batch: Batch,
  timeZone: string,
  maxLength = Infinity,
): TextRow[] {
  return batch.toRows(columns.map(({ type }) => type)).map((row) =>
    row.map((value, i) => {
      if (value === null) return null;
      const text = formatValue(columns[i].type, value, { ...columns[i], timeZone, iso: true });
      return neutralise(text.length > maxLength ? `${text.slice(0, maxLength)}…` : text);
    }),
  );
}

/** A run of columns that fits the width. */
export interface Box {
  readonly columnCount: number;
  lines(): Generator<string>;
}

/** One box, or several where the columns cannot stand side by side. */
export function boxesOf(fields: readonly ResultColumn[], rows: readonly TextRow[], style: TableStyle): Box[] {
  const room = style.width - 1;
  const groups: Column[][] = [];
  let used = 0;
  fields.forEach((field, index) => {
    const name = neutralise(field.name);
    const natural = rows.reduce(
      (widest, row) => Math.max(widest, stringWidth(shown(row[index], style.palette))),
      Math.max(stringWidth(name), typeLabel(field).length),
    );
    const width = Math.max(2, Math.min(natural, NARROWEST, room - COLUMN_OVERHEAD));
    if (index === 0 || used + width + COLUMN_OVERHEAD > room) {
      groups.push([]);
      used = 0;
    }
    used += width + COLUMN_OVERHEAD;
    groups[groups.length - 1].push({
      ...field,
      name,
      index,
      natural,
      width,
      align: isNumber(field) ? 'right' : 'left',
    });
  });
  return groups.map((columns) => {
    widen(columns, room);
    return { columnCount: columns.length, lines: () => draw(columns, rows, style) };
  });
}

function isNumber({ type }: ResultColumn): boolean {
  return type === 'bigint' || type === 'numeric' || type === 'double precision';
}

function typeLabel({ type }: ResultColumn): string {
  return type.replace(' precision', '');
}

/** Without colour, only quotes can tell the text NULL from a NULL. */
function shown(cell: string | null | undefined, palette: Palette): string {
  return cell === 'NULL' && palette === PLAIN ? '"NULL"' : (cell ?? 'NULL');
}

/** Shares out the spare room evenly, passing on what a column does not need. */
function widen(columns: readonly Column[], room: number): void {
  let spare = columns.reduce((left, { width }) => left - width - COLUMN_OVERHEAD, room);
  const wanting = columns.filter(({ natural, width }) => natural > width).toSorted((a, b) => a.natural - b.natural);
  wanting.forEach((column, i) => {
    const extra = Math.min(column.natural - column.width, Math.floor(Math.max(spare, 0) / (wanting.length - i)));
    column.width += extra;
    spare -= extra;
  });
}

function* draw(
  columns: readonly Column[],
  rows: readonly TextRow[],
  { palette, overflow }: TableStyle,
): Generator<string> {
  const { bold, dim } = palette;
  const bar = dim('│');
  const rule = (left: string, middle: string, right: string): string =>
    dim(left + columns.map(({ width }) => '─'.repeat(width + 2)).join(middle) + right);

  function* band(textOf: (column: Column) => string, paintOf: (column: Column) => Paint): Generator<string> {
    const cells = columns.map((column) =>
      overflow === 'wrap' ? wrap(textOf(column), column.width) : [cut(textOf(column), column.width)],
    );
    for (let line = 0; cells.some((cell) => line < cell.length); line++) {
      const parts = columns.map((column, i) => paintOf(column)(pad(cells[i][line] ?? '', column.width, column.align)));
      yield `${bar} ${parts.join(` ${bar} `)} ${bar}`;
    }
  }

  yield rule('┌', '┬', '┐');
  yield* band(
    ({ name }) => name,
    () => bold,
  );
  yield* band(typeLabel, () => dim);
  if (rows.length > 0) yield rule('├', '┼', '┤');
  for (const row of rows) {
    yield* band(
      ({ index }) => shown(row[index], palette),
      ({ index }) => (typeof row[index] === 'string' ? String : dim),
    );
  }
  yield rule('└', '┴', '┘');
}
