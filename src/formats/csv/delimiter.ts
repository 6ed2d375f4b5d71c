import { COMMA } from '../kernels/abi.ts';
import { load } from '../kernels/kernels.ts';
import { nextLine } from './lines.ts';

/** In order of preference: commas are the likeliest to turn up inside another delimiter's fields. */
const CANDIDATES = Array.from('\t;|,', (character) => character.charCodeAt(0));
const SAMPLE_BYTES = 16 << 10;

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
  const all = trials(bytes, last);
  const splitting = all.filter(({ width }) => width > 1);
  const best =
    splitting.find(({ clean }) => clean) ??
    splitting.toSorted((a, b) => b.rows - a.rows || b.width - a.width)[0] ??
    // Under this one the first record is sound so far, though unfinished.
    all.findLast(({ width, clean }) => width === 0 && clean);
  if (best !== undefined) return best.delimiter;

  // One column, or a title above a table. Taking the table's delimiter makes the second an error instead of a misreading.
  const below = trials(bytes.subarray(Math.max(nextLine(bytes, 0), 0)), last);
  return below.find(({ width, rows, clean }) => width > 1 && rows > 1 && clean)?.delimiter ?? COMMA;
}

function trials(bytes: Uint8Array, last: boolean): Trial[] {
  const sample = bytes.subarray(0, Math.max(nextLine(bytes, 0), 0) + SAMPLE_BYTES);
  return CANDIDATES.map((delimiter) => {
    const wasm = load(sample, last && sample.length === bytes.length);
    wasm.scanCsv(sample.length, delimiter, 0);
    return { delimiter, width: wasm.width.value, rows: wasm.rowCount.value, clean: wasm.problem.value === 0 };
  });
}
