/**
 * Growable arrays, as plain lists of pages: element i of a list of doubles is
 * `pages[i >>> DOUBLE_SHIFT][i & DOUBLE_MASK]`. Hot loops spell that out, and threads share them as they are.
 */
import { newDoubles } from '../data/scratch.ts';
import type { Memory } from './pool.ts';

export const DOUBLE_SHIFT = 13;
export const DOUBLE_MASK = (1 << DOUBLE_SHIFT) - 1;
export const INT_SHIFT = 14;
export const INT_MASK = (1 << INT_SHIFT) - 1;
const BYTE_SHIFT = 16;
const BYTE_MASK = (1 << BYTE_SHIFT) - 1;

export type Doubles = Float64Array[];
export type Ints = Int32Array[];
export type Bytes = Uint8Array[];

type Kind = 'doubles' | 'ints' | 'bytes';
type Pages<K extends Kind> = { doubles: Doubles; ints: Ints; bytes: Bytes }[K];

const SHIFTS: Readonly<Record<Kind, number>> = { doubles: DOUBLE_SHIFT, ints: INT_SHIFT, bytes: BYTE_SHIFT };

/** Makes room for the elements up to `end`, and sets those from `start` on to `value`, if one is given. */
export function grow<K extends Kind>(
  kind: K,
  pages: Pages<K>,
  start: number,
  end: number,
  memory: Memory,
  value?: number,
): void {
  const size = 1 << SHIFTS[kind];
  while (pages.length * size < end) (pages as unknown[]).push(memory.page()[kind]);
  if (value === undefined) return;
  for (let page = start >>> SHIFTS[kind]; page * size < end; page++) {
    pages[page].fill(value, Math.max(start - page * size, 0), Math.min(end - page * size, size));
  }
}

export function doubleAt(pages: Doubles, i: number): number {
  return pages[i >>> DOUBLE_SHIFT][i & DOUBLE_MASK];
}

export function setDouble(pages: Doubles, i: number, value: number): void {
  pages[i >>> DOUBLE_SHIFT][i & DOUBLE_MASK] = value;
}

export function addDouble(pages: Doubles, i: number, value: number): void {
  pages[i >>> DOUBLE_SHIFT][i & DOUBLE_MASK] += value;
}

export function intAt(pages: Ints, i: number): number {
  return pages[i >>> INT_SHIFT][i & INT_MASK];
}

export function setInt(pages: Ints, i: number, value: number): void {
  pages[i >>> INT_SHIFT][i & INT_MASK] = value;
}

export function byteAt(pages: Bytes, i: number): number {
  return pages[i >>> BYTE_SHIFT][i & BYTE_MASK];
}

export function setByte(pages: Bytes, i: number, value: number): void {
  pages[i >>> BYTE_SHIFT][i & BYTE_MASK] = value;
}

export function readDoubles(pages: Doubles, indexes: Int32Array): Float64Array {
  const values = newDoubles(indexes.length);
  for (let i = 0; i < indexes.length; i++) values[i] = doubleAt(pages, indexes[i]);
  return values;
}

export function appendDoubles(pages: Doubles, start: number, values: Float64Array, memory: Memory): void {
  grow('doubles', pages, start, start + values.length, memory);
  for (let i = 0; i < values.length; i++) setDouble(pages, start + i, values[i]);
}

/** Moves the given elements to the front, in that order. */
export function retainDoubles(pages: Doubles, indexes: Int32Array): void {
  for (const [i, value] of readDoubles(pages, indexes).entries()) setDouble(pages, i, value);
}
