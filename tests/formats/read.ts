/** Reads a whole file through the formats' contract, as a source would. */
import { formatExact, type Decimal } from '../../src/data/exact.ts';
import { withScratch } from '../../src/data/scratch.ts';
import { encodeUtf8 } from '../../src/data/utf8.ts';
import type { Value } from '../../src/data/value.ts';
import { createDecoder, readOptions, sniff } from '../../src/formats/format.ts';
import type { Fault, FormatName, Layout } from '../../src/formats/layout.ts';

export interface Table {
  readonly names: string[];
  readonly types: string[];
  /** A Decimal is given as its digits, so that it cannot be mistaken for a double. */
  readonly rows: Value[][];
}

export interface Reading {
  readonly options?: Record<string, unknown>;
  /** The bytes that arrive at a time. */
  readonly step?: number;
  /** The bytes that arrive first, if not `step`. */
  readonly head?: number;
  readonly wanted?: string[];
  readonly timeZone?: string;
}

/** A fault's line counts from 1 here. */
export function attempt(format: FormatName, input: string | Uint8Array, reading: Reading = {}): Table | Fault {
  const bytes = typeof input === 'string' ? encodeUtf8(input) : input;
  const { step = Infinity, head = step, timeZone = 'UTC' } = reading;
  const options = readOptions(format, reading.options ?? {});
  let sniffed;
  for (let size = head; sniffed === undefined; size += step) {
    sniffed = sniff(format, bytes.subarray(0, size), size > bytes.length, options, timeZone);
  }
  return sniffed.kind === 'fault' ? { ...sniffed, line: sniffed.line + 1 } : decodeAll(sniffed.layout, bytes, reading);
}

function decodeAll(layout: Layout, bytes: Uint8Array, reading: Reading): Table | Fault {
  const { step = Infinity, head = step } = reading;
  const names = reading.wanted ?? layout.columns.map(({ name }) => name);
  const types = names.map((wanted) => layout.columns.find(({ name }) => name === wanted)!.type);
  const decoder = createDecoder(layout, names, reading.wanted === undefined);
  const rows: Value[][] = [];
  let { start, line } = layout;
  for (let size = head; ; size += step) {
    const chunk = bytes.subarray(start, size);
    const window = { stop: chunk.length, first: start === layout.start, last: size > bytes.length };
    const result = withScratch(() => {
      const outcome = decoder.decode(chunk, window);
      if (outcome.kind === 'decoded') for (const row of outcome.batch.toRows(types)) rows.push(row.map(plain));
      return outcome;
    });
    if (result.kind === 'fault') return { ...result, line: line + result.line };
    if (result.kind === 'widened') return decodeAll(result.layout, bytes, reading);
    start += result.consumed;
    line += result.lines;
    if (window.last && start === bytes.length) return { names, types, rows };
  }
}

function plain(value: Value): Value {
  return typeof value === 'object' && value !== null && 'digits' in value ? formatExact(value as Decimal) : value;
}

export function read(format: FormatName, input: string | Uint8Array, reading?: Reading): Table {
  const result = attempt(format, input, reading);
  if ('kind' in result) throw new Error(`line ${result.line}: ${result.message}`);
  return result;
}

export function layoutOf(format: FormatName, text: string, options: Record<string, unknown> = {}): Layout {
  const sniffed = sniff(format, encodeUtf8(text), true, readOptions(format, options), 'UTC');
  if (sniffed?.kind !== 'sniffed') throw new Error(sniffed?.message);
  return sniffed.layout;
}

/** Whole, a byte at a time, and cut in two at every byte. */
export function everyCut(input: string | Uint8Array): Reading[] {
  const size = typeof input === 'string' ? encodeUtf8(input).length : input.length;
  return [{}, { step: 1 }, ...Array.from({ length: size + 1 }, (_, head) => ({ head }))];
}
