import { COVERED, type Coverage, type Relation, type ScanRequest } from '../catalog/source.ts';
import type { Batch } from '../data/batch.ts';
import { FileSet } from './file-set/file-set.ts';
import { splitScan, type SplitScan } from './split-scan.ts';

type Part = Batch | Coverage | SplitScan;

/** A relation's scan. Given a count of threads, some or all of it may come as splits, to be read before the next part. */
export function partsOf(
  relation: Relation,
  request: ScanRequest,
  threads: number | undefined,
  signal: AbortSignal,
): AsyncIterable<Part> | Iterable<Part> {
  if (relation instanceof FileSet) return relation.parts(request, threads, signal);
  const splits = threads === undefined ? undefined : splitScan(relation, request, threads, signal);
  return splits === undefined ? (relation.scan?.(request, signal) ?? []) : [splits, COVERED];
}
