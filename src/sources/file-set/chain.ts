/** The splits of several files as one scan, so that no thread waits at the end of each file. */
import type { Receipt, Split, SplitReader, SplitScan } from '../split-scan.ts';
import { shaped, type Shape } from './shape.ts';

export interface Link {
  readonly scan: SplitScan;
  readonly shape: Shape;
  /** Gives what to throw in place of what the scan threw. */
  failed(error: unknown): unknown;
}

export interface ChainedSplit {
  readonly index: number;
  readonly inner: Split;
  readonly shape: Shape;
}

interface ChainedReceipt extends Receipt {
  readonly inner: Receipt;
}

export function chained(links: readonly Link[], work: number): SplitScan {
  const places = links.flatMap((link) => Array.from({ length: link.scan.count }, (_, own) => ({ link, own })));
  const wrapped = (index: number, inner: Split): ChainedSplit => ({ index, inner, shape: places[index].link.shape });
  return {
    count: places.length,
    work: links.reduce((sum, { scan }) => sum + (scan.work ?? 0), work),
    pending: (index) => places[index].link.scan.pending?.(places[index].own),
    split: (index) => wrapped(index, places[index].link.scan.split(places[index].own)),
    accept(receipt) {
      const { index, inner } = receipt as ChainedReceipt;
      const { link } = places[index];
      try {
        const again = link.scan.accept(inner);
        return again && wrapped(index, again);
      } catch (error) {
        throw link.failed(error);
      }
    },
  };
}

/** `read` is the reader of the inner split. */
export function chainedReader({ index, shape }: ChainedSplit, read: SplitReader): SplitReader {
  return (files, consume): ChainedReceipt => {
    const inner = read(files, (batch) => consume(shaped(batch, shape)));
    return { index, rows: inner.rows, inner };
  };
}
