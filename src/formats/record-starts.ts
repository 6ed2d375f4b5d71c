/** Where each record stands in its file, and decoding records that have been picked out by that. */
import type { Batch } from '../data/batch.ts';
import { createDecoder } from './format.ts';
import { kernels } from './kernels/kernels.ts';
import type { Decoder, Layout, Window } from './layout.ts';

const SPACE = 0x20;

/** The offset at which each record of the window begins. It ends where the next begins, or where decoding stopped. */
export function recordStarts(layout: Layout, bytes: Uint8Array, window: Window): Float64Array {
  const decoded = createDecoder(layout, [], false).decode(bytes, window);
  const wasm = kernels();
  const starts = new Float64Array(decoded.kind === 'decoded' ? decoded.batch.length : 0);
  for (let row = 0; row < starts.length; row++) starts[row] = wasm.positionOf(row, 0);
  return starts;
}

/** Decodes stretches of whole records, in the file's order. Undefined if they are not records that fit the layout. */
export function decodeStretches(
  { dialect, start: first }: Layout,
  decoder: Decoder,
  stretches: readonly { readonly start: number; readonly end: number }[],
  read: (into: Uint8Array, position: number) => void,
): Batch | undefined {
  // A CSV record ends with its line break, or with the file. A JSON one needs something after it.
  const gap = dialect.format === 'csv' ? 0 : 1;
  const bytes = new Uint8Array(stretches.reduce((sum, { start, end }) => sum + end - start + gap, 0)).fill(SPACE);
  let at = 0;
  for (const { start, end } of stretches) {
    read(bytes.subarray(at, at + end - start), start);
    at += end - start + gap;
  }
  const decoded = decoder.decode(bytes, { stop: at - gap, first: stretches[0].start === first, last: gap === 0 });
  return decoded.kind === 'decoded' ? decoded.batch : undefined;
}
