import { decodeUtf8 } from '../../data/utf8.ts';
import { COMMA, PADDED, SPACE } from '../kernels/abi.ts';
import { load } from '../kernels/kernels.ts';
import { nextLine } from './lines.ts';

/** In order of preference: commas are the likeliest to turn up inside another delimiter's fields. */
const CANDIDATES = Array.from('\t;|,', (character) => character.charCodeAt(0));
const SAMPLE_BYTES = 16 << 10;
const MAX_TITLE_LINES = 50;

interface Trial {
  readonly delimiter: number;
  /** The fields in the first record; 0 if it is malformed or unfinished. */
  readonly width: number;
  /** The records before the first problem. */
  readonly rows: number;
  readonly clean: boolean;
}

/** The delimiter that splits the first record, and the most records after it in the same way. */
export function detectDelimiter(bytes: Uint8Array, last: boolean): number {
  const all = trials(bytes, last, CANDIDATES);
  const splitting = all.filter(({ width }) => width > 1);
  const best =
    splitting.find(({ clean }) => clean) ??
    // Under this one the first record is sound so far, though unfinished.
    (splitting.length === 0 ? all.findLast(({ width, clean }) => width === 0 && clean) : undefined);
  if (best !== undefined) return best.delimiter;

  // There may be titles above the table.
  for (let line = 0, start = nextLine(bytes, 0); line < MAX_TITLE_LINES && start >= 0; line++) {
    const below = trials(bytes.subarray(start), last, CANDIDATES);
    const table = below.find(({ width, rows, clean }) => width > 1 && rows > 1 && clean);
    if (table !== undefined) {
      splitting.push(table);
      break;
    }
    start = nextLine(bytes, start);
  }
  return splitting.toSorted((a, b) => b.rows - a.rows || b.width - a.width).at(0)?.delimiter ?? COMMA;
}

/** Whether the first few kilobytes are rows of one width. */
export function isRegular(bytes: Uint8Array, last: boolean, delimiter: number): boolean {
  return trials(bytes, last, [delimiter])[0].clean;
}

/** Whether a line has spaces to set off its fields: after each delimiter, unless a quote or no value follows. */
export function isPadded(bytes: Uint8Array, start: number, delimiter: number): boolean {
  const head = bytes.subarray(start, start + SAMPLE_BYTES);
  const end = nextLine(head, 0);
  const line = end < 0 ? head : head.subarray(0, end);
  if (delimiter === SPACE || !line.includes(SPACE)) return false;
  const fields = decodeUtf8(line)
    .replace(/"[^"]*"/g, '"')
    .split(String.fromCharCode(delimiter));
  const later = fields.slice(1);
  return later.some((field) => field.startsWith(' ')) && later.every((field) => /^(?:[ "\r\n]|$)/.test(field));
}

function trials(bytes: Uint8Array, last: boolean, delimiters: readonly number[]): Trial[] {
  const sample = bytes.subarray(0, Math.max(nextLine(bytes, 0), 0) + SAMPLE_BYTES);
  return delimiters.map((delimiter) => {
    const habits = isPadded(sample, 0, delimiter) ? PADDED : 0;
    const wasm = load(sample, last && sample.length === bytes.length);
    wasm.scanCsv(sample.length, delimiter, habits, 0, 0, 0);
    return { delimiter, width: wasm.width.value, rows: wasm.rowCount.value, clean: wasm.problem.value === 0 };
  });
}
