import { Batch } from '../data/batch.ts';
import { withScratch } from '../data/scratch.ts';
import { rowRange } from '../data/vector.ts';
import { encodeKeys, type SortColumn } from './sort/keys.ts';
import { RadixSort } from './sort/radix.ts';
import { INT_SHIFT } from './paged.ts';
import { encodeRecords, NOTE, recordsIn } from './sort/records.ts';

export type { SortColumn };

/** The rows of some vectors, in stable order, as far as they are `wanted`. For more than fits in memory, see sort/sorter.ts. */
export function sortRows(keys: readonly SortColumn[], length: number, wanted = length): { order: Int32Array } {
  const order = rowRange(0, wanted);
  if (keys.length === 0) return { order };
  withScratch(() => {
    const block = encodeRecords(encodeKeys(keys, length), Batch.of(length, []), []);
    const records = recordsIn(block);
    for (let row = 0; row < length; row++) block[records[row] + NOTE] = row;
    const pages = Array.from({ length: (block.length >>> INT_SHIFT) + 1 }, (_, page) =>
      block.subarray(page << INT_SHIFT),
    );
    new RadixSort(pages, records).sort(wanted);
    for (let i = 0; i < wanted; i++) order[i] = block[records[i] + NOTE];
  });
  return { order };
}
