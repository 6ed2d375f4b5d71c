/** Writes a sheet out as CSV while it inflates, so that one set of rules finds the header and the types of both. */
import type { Range } from '../../catalog/formats/xlsx.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import type { Name } from '../xml/names.ts';
import type { Attribute, XmlHandler } from '../xml/parser.ts';
import { columnOf, MAX_COLUMNS, MAX_ROWS, plainDatetime, plainNumber, unescapeText } from './cells.ts';
import { attribute, isRun, parsing, type Workbook } from './workbook.ts';
import { damaged } from './zip.ts';

/** A few bytes can stand for a long shared string, or for thousands of empty cells before them. */
const MAX_GROWTH = 20;
const FREE_LENGTH = 128 << 20;

export interface SheetOptions {
  readonly range?: Range;
  readonly skip?: number;
  readonly nullText?: string;
  readonly nullErrors?: boolean;
}

/** Each row of the sheet is one record, also if it is blank or not wanted. Only text is in quotes. */
export class SheetCsv implements XmlHandler {
  readonly #book: Workbook;
  readonly #options: SheetOptions;
  readonly #bounds: { top: number; bottom: number; left: number; right: number };
  readonly #open: string[] = [];
  /** For each line break within a cell, the line that it ends. */
  readonly #innerBreaks: number[] = [];
  #csv = '';
  #length = 0;
  /** The place of the cell being read, and of the last one written. Rows count from 1 and columns from 0. */
  #row = 0;
  #column = -1;
  #writtenRow = 1;
  #writtenColumn = 0;
  #type = '';
  #style = 0;
  #value = '';
  #formula: string | undefined;

  constructor(book: Workbook, options: SheetOptions) {
    const { range, skip = 0 } = options;
    this.#book = book;
    this.#options = options;
    this.#bounds = {
      top: Math.max(range?.top ?? 1, skip + 1),
      bottom: range?.bottom ?? MAX_ROWS,
      left: range === undefined ? 0 : columnOf(range.left),
      right: range?.right === undefined ? MAX_COLUMNS : columnOf(range.right),
    };
  }

  async *bytes(progress: (packed: number) => void): AsyncGenerator<Uint8Array> {
    for await (const _ of parsing(this.#book.zip, this.#book.sheet, this, progress)) {
      if (this.#row > this.#bounds.bottom) break;
      yield encodeUtf8(this.#csv);
      this.#csv = '';
    }
    const lastRow = this.#book.exported ? Math.min(this.#row, this.#bounds.bottom, MAX_ROWS) : 0;
    yield encodeUtf8(this.#csv + '\n'.repeat(1 + Math.max(lastRow - this.#writtenRow, 0)));
  }

  /** The row that a line of the CSV belongs to. */
  rowOf(line: number): number {
    return line - 1 - this.#innerBreaks.findLastIndex((ended) => ended < line);
  }

  open({ local }: Name, attributes: readonly Attribute[]): void {
    this.#open.push(local);
    if (local === 'c') {
      const reference = attribute(attributes, 'r');
      this.#column = reference === undefined ? this.#column + 1 : columnOf(reference);
      this.#type = attribute(attributes, 't') ?? 'n';
      this.#style = Number(attribute(attributes, 's') ?? 0);
      this.#value = '';
      this.#formula = undefined;
    } else if (local === 'f') {
      this.#formula = '';
    } else if (local === 'row' && this.#open.at(-2) === 'sheetData') {
      this.#row = Number(attribute(attributes, 'r') ?? this.#row + 1);
      this.#column = -1;
    }
  }

  text(text: string): void {
    const element = this.#open[this.#open.length - 1];
    if (element === 'v' || isRun(this.#open)) this.#value += text;
    else if (element === 'f') this.#formula += text;
  }

  close(): void {
    if (this.#open.pop() !== 'c') return;
    const { top, bottom, left, right } = this.#bounds;
    if (!(this.#row <= MAX_ROWS && this.#column >= 0 && this.#column < MAX_COLUMNS))
      throw damaged(`a cell lies outside the ${MAX_ROWS} rows and ${MAX_COLUMNS} columns of a sheet`);
    if (this.#row < top || this.#row > bottom || this.#column < left || this.#column > right) return;
    const field = this.#field();
    if (field !== '') this.#write(field, this.#column - left);
  }

  #field(): string {
    const value = this.#value;
    const calculated = this.#formula !== undefined;
    if (this.#type === 'str' || this.#type === 'inlineStr')
      return calculated && value === '' ? '' : this.#quoted(unescapeText(value));
    // A formula that has never been worked out is shown as it is, and so cannot pass for a missing number.
    if (value === '') return calculated ? this.#quoted(`=${this.#formula}`) : '';
    const shown = this.#book.styles[this.#style] ?? 'number';
    switch (this.#type) {
      case 's': {
        const text = this.#book.strings[Number(value)];
        if (text === undefined) throw damaged(`row ${this.#row} refers to a text that is missing`);
        return this.#quoted(text);
      }
      case 'b':
        return String(value === '1' || value === 'true');
      case 'e':
        return this.#options.nullErrors === true ? '' : this.#quoted(value);
      case 'd':
        return this.#quoted(value.replace(shown === 'date' ? /(?:T00:00:00(?:\.0*)?)?Z?$/ : /Z$/, ''));
      default: {
        const number = Number(value);
        if (Number.isNaN(number) || value.trim() !== value) return this.#quoted(value);
        const datetime = shown === 'number' ? undefined : plainDatetime(number, shown, this.#book.epoch);
        return datetime ?? plainNumber(value, calculated);
      }
    }
  }

  #quoted(text: string): string {
    // A row that was cleared with the space bar is blank.
    if (!this.#book.exported && /^ *$/.test(text)) return text;
    if (!/["\r\n]/.test(text)) return text === this.#options.nullText ? '' : `"${text}"`;
    const line = this.#row + this.#innerBreaks.length;
    for (const [index] of [...text.matchAll(/\r\n?|\n/g)].entries()) this.#innerBreaks.push(line + index);
    return `"${text.replaceAll('"', '""')}"`;
  }

  #write(field: string, column: number): void {
    const rows = this.#row - this.#writtenRow;
    const columns = rows === 0 ? column - this.#writtenColumn : column;
    if (rows < 0 || (rows === 0 && columns <= 0 && this.#length > 0))
      throw damaged(`the cells of row ${this.#row} are out of order`);
    if ((this.#length += columns + field.length) > FREE_LENGTH + MAX_GROWTH * this.#book.sheet.size) {
      const message = `the sheet's cells come to over ${FREE_LENGTH >> 20} MB, and over ${MAX_GROWTH} times the size of its XML`;
      throw new EddylineError(SqlState.limitExceeded, message, { hint: 'Read a part of it with the option range.' });
    }
    this.#csv += rows === 0 && columns === 1 ? `,${field}` : '\n'.repeat(rows) + ','.repeat(columns) + field;
    this.#writtenRow = this.#row;
    this.#writtenColumn = column;
  }
}
