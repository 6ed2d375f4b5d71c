/** What comes before a CSV file's records: Excel's `sep=` line, lines to skip, and the header. */
import { SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { didYouMean } from '../../data/suggest.ts';
import type { Type } from '../../data/types.ts';
import { decodeUtf8 } from '../../data/utf8.ts';
import { faultAt, MAX_RECORD_BYTES, recordTooLong } from '../faults.ts';
import { declaredColumn, newColumn } from '../inference.ts';
import { CR, INPUT, LF } from '../kernels/abi.ts';
import { bytesAt, intsAt, kernels, linesBefore } from '../kernels/kernels.ts';
import type { CsvDialect, Fault, Layout, ReadOptions } from '../layout.ts';
import { isDelimiter } from '../../catalog/formats/csv.ts';
import { scanRecords } from '../scanner.ts';
import { detectDelimiter } from './delimiter.ts';
import { nextLine } from './lines.ts';
import { csvGrammar } from './scanner.ts';

const MAX_COLUMNS = 16_384;

/** The layout with no types inferred yet, from `start` on; undefined if more bytes are needed. */
export function readCsvPreamble(
  bytes: Uint8Array,
  start: number,
  last: boolean,
  options: ReadOptions,
  timeZone: string,
): Layout | Fault | undefined {
  const announced = announcedDelimiter(bytes.subarray(start));
  for (let skip = Math.max(options.skip ?? 0, announced === undefined ? 0 : 1); skip > 0; skip--) {
    const next = nextLine(bytes, start);
    if (next < 0 && !last) {
      return bytes.length - start > MAX_RECORD_BYTES ? faultAt(linesBefore(bytes, start), recordTooLong()) : undefined;
    }
    start = next < 0 ? bytes.length : next;
    if (next < 0) break;
  }

  const delimiter = (options.delimiter ?? announced)?.charCodeAt(0) ?? detectDelimiter(bytes.subarray(start), last);
  const dialect: CsvDialect = { format: 'csv', delimiter, nullText: options.nullText ?? '' };
  const first = firstRecord(bytes, start, last, delimiter);
  if (first === undefined || first.kind === 'fault') return first;

  const header = options.header ?? true;
  const declared = options.columns ?? new Map<string, Type>();
  const line = linesBefore(bytes, first.start);
  if (first.fields.length > MAX_COLUMNS) {
    return faultAt(line, { code: SqlState.limitExceeded, message: `a record has more than ${MAX_COLUMNS} fields` });
  }
  const names = columnNames(first.fields, header, [...declared.keys()]);
  const missing = [...declared.keys()].find((name) => !names.includes(name));
  if (missing !== undefined) {
    return faultAt(line, {
      code: SqlState.undefinedColumn,
      message: `the option columns declares ${excerpt(missing)}, but there is no such column`,
      hint: didYouMean(missing, names),
    });
  }

  const columns = names.map((name) => {
    const type = declared.get(name);
    return type === undefined ? newColumn(name) : declaredColumn(name, type);
  });
  if (header) start = first.end;
  return { dialect, columns, start, line: 1 + linesBefore(bytes, start), timeZone };
}

function announcedDelimiter(bytes: Uint8Array): string | undefined {
  const delimiter = /^sep=(.)[\r\n]/i.exec(decodeUtf8(bytes, 0, 6))?.[1];
  return delimiter !== undefined && isDelimiter(delimiter) ? delimiter : undefined;
}

interface FirstRecord {
  readonly kind: 'record';
  /** None in a blank file. */
  readonly fields: readonly string[];
  readonly start: number;
  readonly end: number;
}

/** The first line that is not blank. */
function firstRecord(
  bytes: Uint8Array,
  start: number,
  last: boolean,
  delimiter: number,
): FirstRecord | Fault | undefined {
  const grammar = csvGrammar(delimiter, 0);
  for (;;) {
    while (bytes[start] === LF || bytes[start] === CR) start++;
    const scan = scanRecords(bytes.subarray(start), { stop: 1, first: true, last }, grammar);
    if (scan.kind === 'fault') return { ...scan, line: linesBefore(bytes, start) + scan.line };
    if (scan.consumed === 0) return last ? { kind: 'record', fields: [], start, end: start } : undefined;
    if (scan.rows > 0) {
      return { kind: 'record', fields: scannedFields(scan.consumed), start, end: start + scan.consumed };
    }
    start += scan.consumed;
  }
}

/** Those of the one row just scanned, up to the first that is past the limit. */
function scannedFields(size: number): string[] {
  const wasm = kernels();
  wasm.beginColumns(false, 0);
  return Array.from({ length: Math.min(wasm.width.value, MAX_COLUMNS + 1) }, (_, cell) => {
    wasm.readText(cell, false);
    const [start, end] = intsAt(wasm.values.value, 2);
    return decodeUtf8(bytesAt(INPUT, size), start, end);
  });
}

function columnNames(fields: readonly string[], header: boolean, declared: readonly string[]): readonly string[] {
  const numbered = fields.map((_, index) => `column${index + 1}`);
  if (fields.length === 0) return declared;
  if (header) return distinct(fields.map((field, index) => field.trim() || numbered[index]));
  // With no header, a declaration of every column also names them.
  return declared.length === fields.length && !declared.some((name) => numbered.includes(name)) ? declared : numbered;
}

/** A repeated name gets the first of _1, _2 and so on that no other column has. */
function distinct(names: readonly string[]): string[] {
  const taken = new Set(names);
  const suffixes = new Map<string, number>();
  return names.map((name) => {
    let suffix = suffixes.get(name) ?? 0;
    if (suffix > 0) while (taken.has(`${name}_${suffix}`)) suffix++;
    suffixes.set(name, suffix + 1);
    const unique = suffix === 0 ? name : `${name}_${suffix}`;
    taken.add(unique);
    return unique;
  });
}
