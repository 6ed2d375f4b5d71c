/** The first half of decoding: finding and checking the records, which leaves their fields ready for columns.ts. */
import { badUtf8, faultAt, MAX_RECORD_BYTES, type Problem } from './faults.ts';
import { BAD_UTF8 } from './kernels/abi.ts';
import { kernels, load } from './kernels/kernels.ts';
import type { Fault, Progress, Window } from './layout.ts';

/** How far past `stop` the last record is first looked for, to save copying bytes that are not wanted. */
const SLACK_BYTES = 64 << 10;

export interface Scan extends Progress {
  readonly kind: 'scan';
  readonly rows: number;
  /** The keys that the layout lacks, if they are watched for, each with the position where it first stands. */
  readonly newKeys: ReadonlyMap<string, number>;
}

/** One format's structure, for some of a layout's columns. */
export interface Scanner {
  /** Where each of those columns stands in a row. */
  readonly cells: readonly number[];
  scan(bytes: Uint8Array, window: Window): Scan | Fault;
}

/** What a format brings to `scanRecords`. */
export interface Grammar {
  /** Runs the format's kernel over the bytes loaded. */
  run(stop: number): void;
  /** Words one of that kernel's problems. */
  describe(problem: number, position: number): Problem;
  readonly tooLong: Problem;
}

const NO_KEYS: ReadonlyMap<string, number> = new Map();

export function scanRecords(bytes: Uint8Array, window: Window, grammar: Grammar): Scan | Fault {
  const wasm = kernels();
  const stop = Math.min(window.stop, bytes.length, MAX_RECORD_BYTES);
  let size: number;
  for (let slack = SLACK_BYTES; ; slack *= 4) {
    size = Math.min(bytes.length, stop + Math.min(slack, MAX_RECORD_BYTES + 1));
    load(bytes.subarray(0, size), window.last && size === bytes.length);
    grammar.run(stop);
    const done = wasm.consumed.value >= stop || wasm.problem.value !== 0;
    if (done || size === bytes.length || slack > MAX_RECORD_BYTES) break;
  }

  const consumed = wasm.consumed.value;
  wasm.checkUtf8(wasm.problem.value === 0 ? consumed : wasm.problemAt.value);
  const problem = wasm.problem.value;
  if (problem !== 0) {
    const at = wasm.problemAt.value;
    return faultAt(wasm.countLines(at), problem === BAD_UTF8 ? badUtf8(bytes[at]) : grammar.describe(problem, at));
  }
  const lines = wasm.lines.value;
  if (consumed < stop && size - consumed > MAX_RECORD_BYTES) return faultAt(lines, grammar.tooLong);
  return { kind: 'scan', rows: wasm.rowCount.value, consumed, lines, newKeys: NO_KEYS };
}
