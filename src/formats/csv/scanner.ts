import { SqlState } from '../../data/errors.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import { recordTooLong, type Problem } from '../faults.ts';
import { newColumn } from '../inference.ts';
import { ANY_WIDTH, KEEPS_BLANK_ROWS, PADDED, TEXT_AFTER_QUOTE, UNCLOSED_QUOTE } from '../kernels/abi.ts';
import { bytesAt, kernels } from '../kernels/kernels.ts';
import type { Column, CsvDialect, Fault, Window } from '../layout.ts';
import { scanRecords, type Grammar, type Scan, type Scanner } from '../scanner.ts';
import { numbered } from './names.ts';

export const MAX_COLUMNS = 16_384;
export const EMPTY_QUOTES = '""';

const QUOTING_HINT = 'A field that starts with a quote must end with one, and each quote inside it must be doubled.';
const SHORT_ROW_HINT =
  'If the line is a footnote or a remark, remove it. If it is a record, give it a delimiter for each missing field. Quote any field that holds a line break. The option skip => n passes over lines above the header.';
const LONG_ROW_HINT =
  "Quote any field that holds the delimiter. The option skip => n passes over lines above the header, delimiter => ';' sets the delimiter, and trim => true allows spaces around quotes.";

export type Syntax = Pick<CsvDialect, 'delimiter' | 'habits' | 'width' | 'otherWidth'>;

/**
 * Fields with no name at either edge, such as trailing delimiters make, are not columns until they show a value.
 * Then they are new keys, as in JSON.
 */
export class CsvScanner implements Scanner {
  readonly cells: readonly number[];
  readonly #dialect: CsvDialect;
  readonly #watchNewColumns: boolean;
  /** The first field that is a column, and the one after the last. */
  readonly #first: number;
  readonly #end: number;
  readonly #grammar: Grammar;
  readonly #padded: boolean;
  /** Lines that the kernel takes for records, but are none. */
  readonly #dropped: readonly Uint8Array[];

  constructor(dialect: CsvDialect, all: readonly Column[], wanted: readonly Column[], watchNewColumns: boolean) {
    const fields = wanted.map(({ field = 0 }) => field);
    this.#dialect = dialect;
    this.#watchNewColumns = watchNewColumns;
    this.#padded = (dialect.habits & PADDED) !== 0;
    this.#first = all.at(0)?.field ?? 0;
    this.#end = Math.max(all.at(-1)?.field ?? -1, ...fields) + 1;
    this.#grammar = csvGrammar(dialect, this.#end);
    const { delimiter, habits, width, nullText, headings } = dialect;
    const quotesBlanks = nullText === EMPTY_QUOTES && width > 1 && (habits & KEEPS_BLANK_ROWS) === 0;
    const blank = quotesBlanks ? [Array(width).fill(EMPTY_QUOTES).join(String.fromCharCode(delimiter))] : [];
    this.#dropped = [...headings, ...blank].map(encodeUtf8);
    this.cells = this.#padded ? fields.map((field) => 2 * field) : fields;
  }

  scan(bytes: Uint8Array, window: Window): Scan | Fault {
    const scan = scanRecords(bytes, window, this.#grammar);
    if (scan.kind === 'fault') return scan;
    const wasm = kernels();
    for (const line of this.#dropped) {
      const address = wasm.allocate(line.length + 16);
      bytesAt(address, line.length).set(line);
      wasm.dropRows(address, line.length);
    }
    const newKeys = this.#watchNewColumns ? this.#newKeys() : scan.newKeys;
    if (this.#padded) wasm.trimFields(this.#end);
    return { ...scan, rows: wasm.rowCount.value, newKeys };
  }

  #newKeys(): Map<string, number> {
    const wasm = kernels();
    const found = new Map<string, number>();
    for (let field = 0, position = -1; field < this.#first; field++) {
      if (position < 0) position = wasm.firstValue(field);
      if (position >= 0) found.set(nameOf(this.#dialect, field), position);
    }
    for (let field = this.#end; field < wasm.filledWidth.value; field++)
      found.set(nameOf(this.#dialect, field), wasm.filledAt.value);
    return found;
  }
}

/** Whether the rows have fields that are not yet columns. */
export function hasSpareFields({ width, otherWidth }: CsvDialect, columns: readonly Column[]): boolean {
  return otherWidth === ANY_WIDTH || columns.length < Math.max(width, otherWidth);
}

/** The column for a key that a scan found. */
export function spareColumn({ names, given }: CsvDialect, name: string): Column {
  const field = names.includes(name) ? names.indexOf(name) : Number(/\d+/.exec(name)?.[0]) - 1;
  return { ...newColumn(name), field, seen: given };
}

function nameOf({ names }: CsvDialect, field: number): string {
  if (field < names.length) return names[field];
  let name = numbered(field);
  while (names.includes(name)) name += '_';
  return name;
}

/** With a width of 0, the first line that is not blank sets it. Rows are given at least `wanted` fields. */
export function csvGrammar({ delimiter, habits, width, otherWidth }: Syntax, wanted: number): Grammar {
  return {
    run: (stop) => kernels().scanCsv(stop, delimiter, habits, width, otherWidth, wanted),
    describe: (problem) => describe(problem, width),
    tooLong: recordTooLong('Look for a quote that is never closed.'),
  };
}

function describe(problem: number, width: number): Problem {
  const code = SqlState.badFileFormat;
  if (problem === UNCLOSED_QUOTE) return { code, message: 'a quote is never closed', hint: QUOTING_HINT };
  if (problem === TEXT_AFTER_QUOTE) return { code, message: 'text follows a closing quote', hint: QUOTING_HINT };
  const found = kernels().raggedWidth.value;
  return {
    code,
    message: `expected ${width} ${width === 1 ? 'field' : 'fields'} but found ${found}`,
    hint: found < width ? SHORT_ROW_HINT : LONG_ROW_HINT,
  };
}
