import { load } from '../kernels/kernels.ts';
import { nextLine } from './lines.ts';

const TRIAL_BYTES = 4 << 10;
const MAX_TRIALS = 1000;

/** The first start of a line from which the next few kilobytes scan cleanly. From inside quotes they seldom do. */
export function guessCsvStart(delimiter: number, columns: number, bytes: Uint8Array): number {
  let start = 0;
  for (let trial = 0; trial < MAX_TRIALS; trial++) {
    start = nextLine(bytes, start);
    if (start < 0) break;
    const wasm = load(bytes.subarray(start, start + TRIAL_BYTES), false);
    wasm.scanCsv(TRIAL_BYTES, delimiter, columns);
    if (wasm.problem.value === 0) return start;
  }
  return -1;
}
