/**
 * This thread's instance of the kernels, made on first use. Its memory is scratch space for one scan and the columns
 * read from it, so no view of it may leave the formats layer.
 */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { INPUT } from './abi.ts';
import { WASM_BASE64 } from './wasm.generated.ts';

interface Global {
  readonly value: number;
}

/** The exports of assembly/index.ts, where each is described. */
export interface Kernels {
  readonly memory: WebAssembly.Memory;
  begin(size: number, last: boolean): void;
  allocate(size: number): number;
  countLines(end: number): number;
  checkUtf8(end: number): void;

  scanCsv(stop: number, delimiter: number, habits: number, usual: number, other: number, wanted: number): void;
  dropRows(line: number, size: number): void;
  trimFields(fields: number): void;
  firstValue(cell: number): number;
  scanJson(stop: number, array: boolean, first: boolean, positions: number): void;
  beginRecords(positions: number): void;
  readRecords(at: number, stop: number, nested: boolean): number;
  recordCount(): number;
  endRecords(boundary: number): void;
  skipKey(at: number): number;
  skipColon(at: number): number;
  skipValue(at: number, depth: number): number;
  fail(problem: number, at: number): number;
  readonly length: Global;
  readonly last: Global;
  readonly rowCount: Global;
  readonly consumed: Global;
  readonly lines: Global;
  readonly width: Global;
  readonly filledWidth: Global;
  readonly filledAt: Global;
  readonly raggedWidth: Global;
  readonly lastLiteralQuote: Global;
  readonly problem: Global;
  readonly problemAt: Global;

  beginColumns(habits: number, nullTextSize: number): void;
  readonly nullText: Global;
  readScalars(cell: number, kinds: number, sieve: boolean): number;
  readText(cell: number, raw: boolean): void;
  positionOf(row: number, cell: number): number;
  endAt(row: number, cell: number): number;
  microsAt(row: number, cell: number, kinds: number): bigint;
  readonly values: Global;
  readonly nulls: Global;
  readonly hasNulls: Global;
  readonly deferred: Global;
  readonly deferredCount: Global;
  readonly rewritten: Global;
}

type KeyResolver = (start: number, end: number) => number;

let instance: Kernels | undefined;
let resolveKey: KeyResolver | undefined;

export function kernels(): Kernels {
  return (instance ??= instantiate());
}

function instantiate(): Kernels {
  const binary = atob(WASM_BASE64);
  const code = new Uint8Array(binary.length);
  for (let i = 0; i < code.length; i++) code[i] = binary.charCodeAt(i);
  const host = { cellOfKey: (start: number, end: number) => resolveKey?.(start, end), outOfMemory };
  return new WebAssembly.Instance(new WebAssembly.Module(code), { host }).exports as unknown as Kernels;
}

function outOfMemory(): never {
  throw new EddylineError(SqlState.outOfMemory, 'too many records and columns to decode at once', {
    hint: 'Select fewer columns.',
  });
}

/** Copies in the bytes to be scanned, and ends whatever came before. */
export function load(bytes: Uint8Array, last: boolean): Kernels {
  const wasm = kernels();
  wasm.begin(bytes.length, last);
  bytesAt(INPUT, bytes.length).set(bytes);
  return wasm;
}

/** Runs a JSON scan, which asks `resolver` for the cell of each key that it meets. */
export function withKeys(resolver: KeyResolver, scan: () => void): void {
  resolveKey = resolver;
  try {
    scan();
  } finally {
    resolveKey = undefined;
  }
}

/** The line breaks before a position. Like `load`, it ends the current scan. */
export function linesBefore(bytes: Uint8Array, position: number): number {
  return load(bytes.subarray(0, position + 1), false).countLines(position);
}

export function bytesAt(address: number, length: number): Uint8Array {
  return new Uint8Array(kernels().memory.buffer, address, length);
}

export function intsAt(address: number, length: number): Int32Array {
  return new Int32Array(kernels().memory.buffer, address, length);
}

export function doublesAt(address: number, length: number): Float64Array {
  return new Float64Array(kernels().memory.buffer, address, length);
}
