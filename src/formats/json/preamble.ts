import { OPEN_BRACKET } from '../kernels/abi.ts';
import { declaredColumn } from '../inference.ts';
import { linesBefore } from '../kernels/kernels.ts';
import type { Layout, ReadOptions } from '../layout.ts';
import { pastSpace } from './space.ts';

/** The layout with only its declared columns, from `start` on. */
export function readJsonPreamble(bytes: Uint8Array, start: number, options: ReadOptions, timeZone: string): Layout {
  const first = pastSpace(bytes, start);
  const array = bytes[first] === OPEN_BRACKET && options.lines !== true;
  if (array) start = first + 1;
  const columns = Array.from(options.columns ?? [], ([name, type]) => declaredColumn(name, type));
  return { dialect: { format: 'json', array }, columns, start, line: 1 + linesBefore(bytes, start), timeZone };
}
