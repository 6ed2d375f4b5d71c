/** The first rows of a CSV file, as text and of whatever width, from which to judge how it is laid out. */
import { SqlState } from '../../data/errors.ts';
import { decodeUtf8 } from '../../data/utf8.ts';
import { faultAt, MAX_RECORD_BYTES } from '../faults.ts';
import { INPUT, PADDED, QUOTE } from '../kernels/abi.ts';
import { bytesAt, intsAt, kernels, linesBefore } from '../kernels/kernels.ts';
import type { Fault } from '../layout.ts';
import { scanRecords } from '../scanner.ts';
import { isPadded } from './delimiter.ts';
import type { Row } from './header.ts';
import { pastBlankLines } from './lines.ts';
import { csvGrammar, MAX_COLUMNS } from './scanner.ts';

const HEAD_ROWS = 50;
/** Wide rows tell as much in fewer. */
const HEAD_CELLS = 20_000;
const FEWEST_ROWS = 5;
/** A spreadsheet may save a million blank rows below its table. */
const LONGEST_GAP_BYTES = 16 << 10;

export interface HeadRow extends Row {
  readonly start: number;
  readonly end: number;
  /** It has a space after each delimiter. */
  readonly padded: boolean;
  /** Which of its fields are in quotes. */
  readonly quoted: readonly boolean[];
}

export interface Head {
  readonly kind: 'head';
  readonly rows: readonly HeadRow[];
  /** More bytes would add no rows. */
  readonly complete: boolean;
}

/** Reads from `start` on, and stops early once the rows are `enough`. */
export function readHead(
  bytes: Uint8Array,
  start: number,
  last: boolean,
  { delimiter, trim }: { readonly delimiter: number; readonly trim: boolean | undefined },
  enough: (rows: readonly HeadRow[]) => boolean,
): Head | Fault {
  const rows: HeadRow[] = [];
  let cellCount = 0;
  let lastEnd = start;
  while (rows.length < HEAD_ROWS && (cellCount < HEAD_CELLS || rows.length < FEWEST_ROWS) && !enough(rows)) {
    start = pastBlankLines(bytes, start, delimiter);
    if (rows.length > 0 && start - lastEnd > LONGEST_GAP_BYTES) break;
    if (start - lastEnd > MAX_RECORD_BYTES) {
      const message = `the first ${MAX_RECORD_BYTES >> 20} MB are blank`;
      return faultAt(0, { code: SqlState.limitExceeded, message });
    }
    const padded = trim ?? isPadded(bytes, start, delimiter);
    const habits = padded || rows.at(-1)?.padded === true || rows.at(0)?.padded === true ? PADDED : 0;
    const grammar = csvGrammar({ delimiter, habits, width: 0, otherWidth: 0 }, 0);
    const scan = scanRecords(bytes.subarray(start), { stop: 1, first: true, last }, grammar);
    if (scan.kind === 'fault') {
      // Bad quoting is left for the scan, which may find an earlier fault among these rows.
      if (rows.length > 0 && scan.code === SqlState.badFileFormat) break;
      return { ...scan, line: linesBefore(bytes, start) + scan.line };
    }
    if (scan.consumed === 0) return { kind: 'head', rows, complete: last };
    const end = start + scan.consumed;
    if (scan.rows > 0) {
      if (kernels().width.value > MAX_COLUMNS) {
        const message = `a record has more than ${MAX_COLUMNS} fields`;
        return faultAt(linesBefore(bytes, start), { code: SqlState.limitExceeded, message });
      }
      const { cells, quoted } = scannedCells(scan.consumed, habits === PADDED);
      if (rows.length === 0 || cells.some((cell) => cell !== '')) {
        rows.push({ cells, start, end, padded, quoted, afterGap: start > lastEnd });
        cellCount += cells.length;
        lastEnd = end;
      }
    }
    start = end;
  }
  return { kind: 'head', rows, complete: true };
}

/** Those of the one row just scanned. */
function scannedCells(size: number, padded: boolean): Pick<HeadRow, 'cells' | 'quoted'> {
  const wasm = kernels();
  const length = wasm.width.value;
  if (padded) wasm.trimFields(length);
  wasm.beginColumns(0, 0);
  const [input, span] = [bytesAt(INPUT, size), intsAt(wasm.values.value, 2)];
  const places = Array.from({ length }, (_, field) => (padded ? 2 * field : field));
  const quoted = places.map((cell) => input[wasm.positionOf(0, cell)] === QUOTE);
  const cells = places.map((cell) => {
    wasm.readText(cell, false);
    return decodeUtf8(input, span[0], span[1]).trim();
  });
  return { cells, quoted };
}
