import { readCsvPreamble } from './csv/preamble.ts';
import { survey } from './decoder.ts';
import { faultAt, notUtf8 } from './faults.ts';
import { widen } from './inference.ts';
import { readJsonPreamble } from './json/preamble.ts';
import { DECIMAL_COMMA, WARY_OF_POINTS } from './kernels/abi.ts';
import type { Fault, FormatName, Layout, ReadOptions, Sniffed } from './layout.ts';

/** Past so many blank lines under a header, the wait for a first record is given up. */
const MAX_BLANK_BYTES = 1 << 20;

/**
 * Finds the layout from a file's first bytes, which may end anywhere; `last` says that they are the whole file.
 * Gives undefined, unless `last`, until they hold a whole record. A fault's line counts from 0, as always.
 */
export function sniff(
  format: FormatName,
  bytes: Uint8Array,
  last: boolean,
  options: ReadOptions,
  timeZone: string,
): Sniffed | Fault | undefined {
  const utf16 = utf16Flavour(bytes);
  if (utf16 !== undefined) return faultAt(0, notUtf8(utf16));
  if (!last && bytes[0] >= 0x80 && bytes.length < 3) return undefined;

  const start = byteOrderMarkSize(bytes);
  const untyped =
    format === 'csv'
      ? readCsvPreamble(bytes, start, last, options, timeZone)
      : readJsonPreamble(bytes, start, options, timeZone);
  if (untyped === undefined || 'kind' in untyped) return untyped;

  const records = bytes.subarray(untyped.start);
  const surveyed = survey(untyped, records, { stop: records.length, first: true, last });
  if (surveyed.kind === 'fault') return { ...surveyed, line: untyped.line - 1 + surveyed.line };
  const { layout, examples, consumed, rows } = surveyed;
  if (rows === 0 && !last && consumed < MAX_BLANK_BYTES) return undefined;
  return { kind: 'sniffed', layout: waryOfPoints(layout), examples, recordBytes: rows === 0 ? 0 : consumed / rows };
}

/** Beside a column of decimal commas, 1.234 may well be a whole number, whatever the delimiter. */
function waryOfPoints(layout: Layout): Layout {
  if (!layout.columns.some(({ type, seen }) => type !== 'text' && (seen & DECIMAL_COMMA) !== 0)) return layout;
  return { ...layout, columns: layout.columns.map((column) => widen(column, WARY_OF_POINTS)) };
}

export function byteOrderMarkSize(bytes: Uint8Array): number {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
}

/** By its byte-order mark, or else by its zeros, which would pass for UTF-8. */
function utf16Flavour([a, b, c, d]: Uint8Array): string | undefined {
  if ((a === 0xff && b === 0xfe) || (a !== 0 && b === 0 && d === 0)) return 'utf-16le';
  return (a === 0xfe && b === 0xff) || (a === 0 && b !== 0 && c === 0) ? 'utf-16be' : undefined;
}
