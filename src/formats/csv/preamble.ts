/** What comes before a CSV file's records: Excel's `sep=` line, titles and other lines to skip, and the header. */
import { isDelimiter } from '../../catalog/formats/csv.ts';
import { SqlState } from '../../data/errors.ts';
import { decodeUtf8 } from '../../data/utf8.ts';
import { faultAt, MAX_RECORD_BYTES, recordTooLong } from '../faults.ts';
import { ANY_WIDTH, COMMA } from '../kernels/abi.ts';
import { linesBefore } from '../kernels/kernels.ts';
import type { CsvDialect, Fault, Layout, ReadOptions } from '../layout.ts';
import { hasRowNames, otherWidthOf, padsFields, quotesEverything, quotesNames, sectionHeadings } from './body.ts';
import { givenKindsOf, habitsOf } from './conventions.ts';
import { detectDelimiter, isPadded, isRegular } from './delimiter.ts';
import { readHead, type HeadRow } from './head.ts';
import { findHeader, hasValues, isEvident, type Header } from './header.ts';
import { nextLine } from './lines.ts';
import { nameColumns } from './names.ts';
import { announcesNullRows } from './null-rows.ts';
import { EMPTY_QUOTES } from './scanner.ts';

/** The layout with no types inferred yet, from `origin` on; undefined if more bytes are needed. */
export function readCsvPreamble(
  bytes: Uint8Array,
  origin: number,
  last: boolean,
  options: ReadOptions,
  timeZone: string,
): Layout | Fault | undefined {
  let start = origin;
  const announced = announcedDelimiter(bytes.subarray(start));
  for (let skip = Math.max(options.skip ?? 0, announced === undefined ? 0 : 1); skip > 0; skip--) {
    const next = nextLine(bytes, start);
    if (next < 0 && !last) {
      return bytes.length - start > MAX_RECORD_BYTES ? faultAt(linesBefore(bytes, start), recordTooLong()) : undefined;
    }
    start = next < 0 ? bytes.length : next;
    if (next < 0) break;
  }

  const { fromSheet = false } = options;
  const named = fromSheet ? COMMA : (options.delimiter ?? announced)?.charCodeAt(0);
  const delimiter = named ?? detectDelimiter(bytes.subarray(start), last);
  const rows = firstRows(bytes, start, last, delimiter, options);
  if (rows === undefined || 'kind' in rows) return rows;
  const header = headerAmong(rows, options);
  const top = rows.at(header.first);
  // The delimiter was found below a line that is no title after all, but the name of the only column.
  if (named === undefined && delimiter !== COMMA && top?.cells.length === 1)
    return readCsvPreamble(bytes, origin, last, { ...options, delimiter: ',' }, timeZone);
  const skipped = top === undefined ? 0 : linesBefore(bytes, top.start);
  if (header.rivalled === true) {
    return faultAt(skipped, {
      code: SqlState.badFileFormat,
      message: 'a table begins here, but the lines above look like another',
      hint: `The option skip => ${skipped} reads this one, and skip => 0 reads from the top.`,
    });
  }

  const body = rows.slice(header.first + header.rows);
  const indexed = header.rows === 1 && hasRowNames(top as HeadRow, body, delimiter);
  const written = indexed ? ['', ...header.names] : header.names;
  const width = top === undefined ? (options.columns?.size ?? 0) : top.cells.length + Number(indexed);
  const otherWidth = fromSheet ? ANY_WIDTH : otherWidthOf(width, written, body);
  const given = givenKindsOf(options, delimiter);
  const found = nameColumns(written, Math.max(width, otherWidth), body, options.columns ?? new Map(), given);
  if ('code' in found) return faultAt(skipped, found);

  const allQuoted = !fromSheet && quotesEverything(rows.slice(header.first));
  const asWritten = !fromSheet && !allQuoted && skipped === 0 && header.rows === 1;
  const { keepBlankRows = asWritten && announcesNullRows(rows[0], delimiter) } = options;
  const dialect: CsvDialect = {
    format: 'csv',
    delimiter,
    nullText: options.nullText ?? (allQuoted ? EMPTY_QUOTES : ''),
    habits: habitsOf({ ...options, keepBlankRows }, padsFields(rows.slice(header.first))),
    given,
    width,
    otherWidth,
    names: found.names,
    skipped,
    headerRows: header.rows,
    headings: sectionHeadings(rows, header).map((row) => decodeUtf8(bytes, row.start, row.end).replace(/[\r\n]+$/, '')),
  };
  if (header.rows > 0) start = rows[header.first + header.rows - 1].end;
  return { dialect, columns: found.columns, start, line: 1 + linesBefore(bytes, start), timeZone };
}

/** Enough of them to judge by; undefined if more bytes are needed. */
function firstRows(
  bytes: Uint8Array,
  start: number,
  last: boolean,
  delimiter: number,
  options: ReadOptions,
): readonly HeadRow[] | Fault | undefined {
  const { fromSheet = false, trim = fromSheet ? false : undefined } = options;
  // Most files begin with a full row of names, and need no closer look.
  const isPlain = ([first, ...others]: readonly HeadRow[]): boolean =>
    others.length === 0 &&
    first?.cells.length > 1 &&
    !first.cells.includes('') &&
    first.quoted.includes(false) &&
    !hasValues(first) &&
    (first.padded || !isPadded(bytes, first.end, delimiter)) &&
    isRegular(bytes.subarray(start), last, delimiter);
  const head = readHead(bytes, start, last, { delimiter, trim }, (rows) => !fromSheet && isPlain(rows));
  if (head.kind === 'fault') return head;
  const { rows, complete } = head;
  if (!fromSheet) return complete || (rows.length > 0 && isEvident(rows, options)) ? rows : undefined;
  if (!complete) return undefined;
  // A sheet's rows end with their last value.
  const length = Math.max(0, ...rows.map(({ cells }) => cells.length));
  return rows.map((row) => ({ ...row, cells: Array.from({ length }, (_, field) => row.cells[field] ?? '') }));
}

/** Lines of prose have a space after each comma too, and a line above them is then the name of their column. */
function headerAmong(rows: readonly HeadRow[], options: ReadOptions): Header {
  const header = findHeader(rows, options);
  if (header.rows === 0 && options.header === undefined && quotesNames(rows))
    return findHeader(rows, { ...options, header: true });
  if (header.first === 0 || rows[0].cells.length > 1 || options.trim !== undefined) return header;
  const table = rows.slice(header.first);
  const isProse = table[0].padded && !table[0].afterGap && !table.some(hasValues);
  return isProse ? findHeader(rows, { ...options, skip: 0 }) : header;
}

function announcedDelimiter(bytes: Uint8Array): string | undefined {
  const delimiter = /^sep=(.)[\r\n]/i.exec(decodeUtf8(bytes, 0, 6))?.[1];
  return delimiter !== undefined && isDelimiter(delimiter) ? delimiter : undefined;
}
