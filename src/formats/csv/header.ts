/** Finds the header among the first rows of a table that people have laid out: in CSV, or on a sheet. */
import { shapeOf, type Shape } from './shapes.ts';

/** One that is not blank. */
export interface Row {
  /** Trimmed. */
  readonly cells: readonly string[];
  /** A blank row stands right above it. */
  readonly afterGap: boolean;
}

export interface Header {
  /** The index of its first row, or of the first record if it has none. What is above that is titles and notes. */
  readonly first: number;
  /** How many rows it takes: 0, 1 or 2. */
  readonly rows: number;
  /** Some may be empty or repeated. */
  readonly names: readonly string[];
  /** The rows above it could be a table of their own. */
  readonly rivalled?: boolean;
}

export interface Given {
  readonly header?: boolean;
  /** If it is given, there are no titles left. */
  readonly skip?: number;
}

/** Whether more rows could not change the mind of `findHeader`, so that a slow source need not be kept waiting. */
export function isEvident([first, second]: readonly Row[], { header, skip }: Given): boolean {
  if (first.cells.length !== second?.cells.length) return false;
  if (header === false) return true;
  if (header === undefined && hasValues(first)) return false;
  return skip !== undefined || filled(first) >= Math.max(Math.min(first.cells.length, 2), first.cells.length - 1);
}

export function hasValues({ cells }: Row): boolean {
  return cells.some((cell) => isValue(shapeOf(cell)));
}

export function findHeader(rows: readonly Row[], { header, skip }: Given): Header {
  if (rows.length === 0 || header === false) return { first: 0, rows: 0, names: [] };
  const table = new Table(rows);
  const found = skip === undefined && !headsIndexedColumn(rows) ? (table.overValues() ?? table.underTitles()) : 0;
  if (found === 0 && header === undefined && table.isRecord(0)) return { first: 0, rows: 0, names: [] };
  const rivalled = table.holdsTableAbove(found);
  const upper = [found - 1, found].find((index) => table.splitsHeader(index));
  if (upper === undefined || header === true) return { first: found, rows: 1, names: rows[found].cells, rivalled };
  return { first: upper, rows: 2, names: joinedNames(rows[upper], rows[upper + 1]), rivalled };
}

/** As in `,home town` right above `Ann,Oslo`. A title would not begin to the right of its table. */
function headsIndexedColumn([first, second]: readonly Row[]): boolean {
  const isPair = first.cells.length === 2 && second?.cells.length === 2;
  return isPair && first.cells[0] === '' && second.cells[0] !== '' && !second.afterGap;
}

/** A name in the upper row spans the blanks after it, as a merged cell does. */
function joinedNames(upper: Row, lower: Row): string[] {
  let group = '';
  return upper.cells.map((above, column) => {
    const below = lower.cells[column];
    group = above || group;
    return below === '' ? above : `${group} ${below}`.trim();
  });
}

function filled({ cells }: Row): number {
  return cells.reduce((count, cell) => count + Number(cell !== ''), 0);
}

function isValue(shape: Shape): boolean {
  return shape !== 'blank' && shape !== 'text';
}

/** As in `# Exported by`, or `Account:,1234`. */
function isNote({ cells }: Row): boolean {
  return /^#.|:$/.test(cells.find((cell) => cell !== '') ?? '');
}

class Table {
  readonly #rows: readonly Row[];
  readonly #shapes: readonly (readonly Shape[])[];
  readonly #filled: readonly number[];

  constructor(rows: readonly Row[]) {
    this.#rows = rows;
    this.#shapes = rows.map(({ cells }) => cells.map(shapeOf));
    this.#filled = rows.map(filled);
  }

  /** The fullest row, if it has words above numbers or dates, or stands apart, and all above it is plainly less. */
  overValues(): number | undefined {
    const rows = this.#rows;
    const sizes = this.#filled.map((size, index) => (this.#fitsNext(index) ? size : 0));
    const index = sizes.indexOf(Math.max(...sizes));
    const { cells, afterGap } = rows[index];
    const isLess = (above: Row, i: number): boolean =>
      above.cells.length !== cells.length || this.#filled[i] < Math.max(2, sizes[index] - 1) || isNote(above);
    if (index === 0 || this.#likeCells(index) > 0) return undefined;
    const named = this.#namedColumns(index).length > 0;
    if (afterGap && named) return index;
    return (named || (afterGap && !this.#repeats(index))) && rows.slice(0, index).every(isLess) ? index : undefined;
  }

  /** The first row with several cells, unless that is a record: then the row above it is a header with blanks. */
  underTitles(): number {
    const rows = this.#rows;
    const index = rows.findIndex((row, i) => this.#filled[i] > 1 && (!isNote(row) || this.#fitsNext(i)));
    if (index < 0) return this.#underTitleOfOneColumn();
    if (index === 0) return 0;
    const below = this.#filled.slice(index + 1);
    const { cells, afterGap } = rows[index];
    if (below.length === 0 ? !afterGap : 2 * below.filter((size) => size > 1).length < below.length) return 0;
    if (this.isRecord(index) || this.#repeats(index)) return index - 1;
    // One word above "Smith, John" is more likely the name of the only column.
    const title = rows[index - 1];
    const isWord = title.cells.length === 1 && !/\s/.test(title.cells.join(''));
    const mayBeName = isWord && !afterGap && !isNote(title) && cells.length === 2;
    return mayBeName && this.#namedColumns(index).length === 0 ? 0 : index;
  }

  /** Whether a row's numbers and dates are of a kind with those below, and none of its words stands above such. */
  isRecord(index: number): boolean {
    if (index === this.#rows.length - 1) return this.#shapes[index].every((shape) => shape === 'number');
    return this.#likeCells(index) > 0 && this.#namedColumns(index).length === 0 && !this.#isSeries(index);
  }

  holdsTableAbove(header: number): boolean {
    const above = this.#rows.slice(0, header);
    if (above.length < 2) return false;
    const part = new Table(above);
    return above.some(
      (row, index) =>
        this.#filled[index] > 1 &&
        !isNote(row) &&
        part.#fitsNext(index) &&
        part.#namedColumns(index).length >= (above.length - index > 2 ? 1 : 2),
    );
  }

  /** Whether a row names groups of the columns that the next one names, and the next would not do alone. */
  splitsHeader(index: number): boolean {
    if (index < 0 || this.#filled[index] < 2 || !this.#fitsNext(index) || isNote(this.#rows[index])) return false;
    const [upper, lower] = [this.#rows[index].cells, this.#rows[index + 1].cells];
    const start = upper.findIndex((cell) => cell !== '');
    const names = lower.filter((cell, column) => cell !== '' || upper[column] !== '');
    return (
      (names.includes('') || new Set(names).size < names.length) &&
      !this.#shapes[index + 1].some(isValue) &&
      this.#namedColumns(index + 1).some((column) => column > start && upper[column] === '')
    );
  }

  #underTitleOfOneColumn(): number {
    const comments = this.#rows.findIndex(({ cells }) => !/^#.*: /.test(cells.join('')));
    if (comments > 0) return comments;
    const index = this.#rows.findIndex(({ afterGap }, i) => afterGap && i > 0);
    if (index < 0 || this.#namedColumns(index).length === 0) return 0;
    return this.#rows.slice(0, index).every(({ cells }) => /\p{L}.*\s/u.test(cells.join(''))) ? index : 0;
  }

  #fitsNext(index: number): boolean {
    return this.#rows[index].cells.length === this.#rows.at(index + 1)?.cells.length;
  }

  /** The shapes of what a column holds below a row. */
  #below(index: number, column: number): Shape[] {
    return this.#shapes
      .slice(index + 1)
      .map((shapes) => shapes.at(column) ?? 'blank')
      .filter((shape) => shape !== 'blank');
  }

  /** The columns in which a row has words, and most of what is below has none. */
  #namedColumns(index: number): number[] {
    return this.#shapes[index].flatMap((shape, column) => {
      const below = shape === 'text' ? this.#below(index, column) : [];
      return 2 * below.filter(isValue).length > below.length ? [column] : [];
    });
  }

  /** How many of a row's values are like those below. A year above amounts is a name. */
  #likeCells(index: number): number {
    return this.#shapes[index].filter((shape, column) => {
      const below = isValue(shape) ? this.#below(index, column) : [];
      if (shape === 'year') return 2 * below.filter((each) => each === 'year').length > below.length;
      return below.some((each) => each === shape || (shape === 'number' && each === 'year'));
    }).length;
  }

  /** Whether a cell comes again in its column, as names do only where the whole header does. */
  #repeats(index: number): boolean {
    const { cells } = this.#rows[index];
    return this.#rows.slice(index + 1).some((row) => {
      const same = cells.filter((cell, column) => cell !== '' && cell === row.cells[column]).length;
      return same > 0 && same < this.#filled[index];
    });
  }

  /** Whether a row's numbers count up in even steps, as in `size,10,20,30` or `,0,1`, and those of no other row do. */
  #isSeries(index: number): boolean {
    const countsUp = (i: number): boolean => {
      const { cells } = this.#rows[i];
      const numbers = cells.filter((_, column) => isValue(this.#shapes[i][column])).map(Number);
      const step = numbers[1] - numbers[0];
      if (cells[0] === '' && numbers.every((number, n) => number === n)) return true;
      const enough = numbers.length > 2 || (step === 1 && cells.length > 2);
      return enough && step > 0 && numbers.every((number, n) => number === numbers[0] + n * step);
    };
    return this.#rows.every((_, i) => i < index || countsUp(i) === (i === index));
  }
}
