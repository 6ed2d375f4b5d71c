import type { Batch } from '../../data/batch.ts';

/** The positions from `start` up to `end`. */
export function positions(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, i) => start + i);
}

/** Spilled rows carry state in extra columns, and this takes them apart again. */
export function columnRange(batch: Batch, start: number, end = batch.width): Batch {
  return batch.pick(positions(start, end));
}
