/** The entries of an access, in the file's order: a record's start is its row id. */
import type { Batch } from '../../data/batch.ts';
import type { NumberVector } from '../../data/vector.ts';
import type { Memory } from '../../storage/pool.ts';
import { decodeRecords, recordsIn } from '../../storage/sort/records.ts';
import { ascending, Sorter } from '../../storage/sort/sorter.ts';
import { columnsOf, type Access, type Leg } from './access.ts';
import { PLACE_TYPES } from './index-file.ts';

export interface Entries {
  /** Each has the records' starts and lengths, and then perhaps other columns. It may be empty. */
  readonly batches: Iterable<Batch>;
  /** Of those columns. The places have none. */
  readonly names: readonly (string | undefined)[];
}

/** Reads all that is wanted of the indexes, a leaf at each step. So Damage is found before any row has been given. */
export function* readEntries({ legs, covered }: Access, memory: Memory): Generator<undefined, Entries> {
  const sorted: Entries[] = [];
  for (const leg of legs) sorted.push(yield* readLeg(leg, covered ? columnsOf(leg) : [], memory));
  return sorted.reduce((left, right) => ({
    batches: mergeJoin(left.batches, right.batches),
    names: [...left.names, ...right.names],
  }));
}

function* readLeg(leg: Leg, columns: readonly string[], memory: Memory): Generator<undefined, Entries> {
  const types = [...PLACE_TYPES, ...leg[0].index.key.slice(0, columns.length).map(({ type }) => type)];
  const sorter = new Sorter({ types, keys: ascending(types.slice(0, 1)), duplicates: 'remove' }, memory);
  for (const { index, ranges } of leg) {
    for (const [from, to] of ranges) {
      for (const block of index.reader.blocks(from, to)) {
        sorter.add(decodeRecords(block, recordsIn(block), types));
        yield;
      }
    }
  }
  return { batches: sorter.batches(), names: [...PLACE_TYPES.map(() => undefined), ...columns] };
}

export function startsOf(entries: Batch): Float64Array {
  return (entries.column(0) as NumberVector).values;
}

/** The records that both sides have, with the columns of both. */
function* mergeJoin(left: Iterable<Batch>, right: Iterable<Batch>): Generator<Batch> {
  const others = right[Symbol.iterator]();
  let [other, j] = [others.next(), 0];
  for (const own of left) {
    const ownStarts = startsOf(own);
    for (let i = 0; i < own.length;) {
      if (other.done === true) return;
      const otherStarts = startsOf(other.value);
      const [ownRows, otherRows]: number[][] = [[], []];
      while (i < ownStarts.length && j < otherStarts.length) {
        const order = ownStarts[i] - otherStarts[j];
        if (order === 0) {
          ownRows.push(i);
          otherRows.push(j);
        }
        i += Number(order <= 0);
        j += Number(order >= 0);
      }
      yield own.take(Int32Array.from(ownRows)).beside(other.value.take(Int32Array.from(otherRows)));
      if (j === otherStarts.length) [other, j] = [others.next(), 0];
    }
  }
}
