import { load } from '../kernels/kernels.ts';
import { nextLine } from './lines.ts';
import type { Syntax } from './scanner.ts';

const TRIAL_BYTES = 4 << 10;
const MAX_TRIALS = 1000;

/** The first start of a line from which the next few kilobytes scan cleanly. From inside quotes they seldom do. */
export function guessCsvStart({ delimiter, habits, width, otherWidth }: Syntax, bytes: Uint8Array): number {
  let start = 0;
  for (let trial = 0; trial < MAX_TRIALS; trial++) {
    start = nextLine(bytes, start);
    if (start < 0) break;
    const wasm = load(bytes.subarray(start, start + TRIAL_BYTES), false);
    wasm.scanCsv(TRIAL_BYTES, delimiter, habits, width, otherWidth, 0);
    // A quote out of place in this line, and in none after it, is likely to be closing a field.
    const quote = wasm.lastLiteralQuote.value;
    if (wasm.problem.value === 0 && (quote < 0 || start + quote >= nextLine(bytes, start))) return start;
  }
  return -1;
}
