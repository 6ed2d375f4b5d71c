/** A scan in pieces that any thread can read: spans of a text file, row groups of a Parquet file, or segments of a table. */
import type { Relation, ScanRequest } from '../catalog/source.ts';
import type { Batch } from '../data/batch.ts';
import type { FileAccess } from '../host/host.ts';
import { chainedReader, type ChainedSplit } from './file-set/chain.ts';
import type { GroupSplit } from './parquet/split.ts';
import { memoryReader, type MemorySplit } from './segments.ts';
import { keepingReader, type KeptSplit } from './split-cache.ts';
import * as text from './splits.ts';

/** Plain data. */
export type Split = text.Split | GroupSplit | MemorySplit | ChainedSplit | KeptSplit;

/** Plain data too. Each kind of split adds what its scan needs to know. */
export interface Receipt {
  readonly index: number;
  readonly rows: number;
}

export interface SplitScan {
  readonly count: number;
  /** How much work there is, in splits of a text file. The default is `count`. */
  readonly work?: number;
  /** What to wait for before the split is asked for, if its bytes have yet to arrive. It may reject. */
  pending?(index: number): Promise<void> | undefined;
  split(index: number): Split;
  /**
   * Takes receipts in order. If one does not stand, its rows must be dropped, and the split that this returns read
   * instead. Throws the fault or SchemaChange of one that does.
   */
  accept(receipt: Receipt): Split | undefined;
}

export interface Splittable {
  splits(request: ScanRequest, signal: AbortSignal): SplitScan | undefined;
}

/** Undefined if the relation is better read by its own scan. Once `signal` aborts, nothing is waited for. */
export function splitScan(
  relation: Relation & Partial<Splittable>,
  request: ScanRequest,
  threads: number,
  signal: AbortSignal,
): SplitScan | undefined {
  return relation.splits === undefined ? text.splitScan(relation, request, threads) : relation.splits(request, signal);
}

/**
 * Each batch dies when `consume` returns. The batches of a split that does not stand may be nonsense, so `consume`
 * should hold back any error of its own until the receipt has been accepted.
 */
export type SplitReader = (files: FileAccess, consume: (batch: Batch) => void) => Receipt;

/** A thread loads a format's code when it is first given a split of it. */
export async function readerOf(split: Split): Promise<SplitReader> {
  if ('inner' in split) return chainedReader(split, await readerOf(split.inner));
  if ('batches' in split) return memoryReader(split);
  if ('keep' in split) return keepingReader(split);
  if ('format' in split) return (await import('./parquet/split.ts')).groupReader(split);
  return (files, consume) => text.readSplit(split, files, consume);
}
