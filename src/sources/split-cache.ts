/**
 * Parses a text file once for a query that reads it several times. The first read keeps the columns of all of them, in
 * shared memory, and the others scan that. Text is not kept: it would take as long to copy as to parse.
 */
import type { Relation, ScanRequest } from '../catalog/source.ts';
import type { Batch, BatchData } from '../data/batch.ts';
import { SharedStorage } from '../data/concatenate.ts';
import { nullVector, numberVector } from '../data/vector.ts';
import type { Memory } from '../storage/pool.ts';
import type { Receipt, SplitReader, SplitScan } from './split-scan.ts';
import * as text from './splits.ts';

/** The most of the budget that it takes. */
const SHARE = 1 / 8;
const SLAB_BYTES = 1 << 20;

export interface KeptSplit {
  readonly index: number;
  readonly keep: text.Split;
}

interface KeptReceipt extends text.Receipt {
  /** Undefined if some value is too large for a double. */
  readonly kept: readonly BatchData[] | undefined;
}

export class SplitCache {
  readonly #relation: Relation;
  readonly #columns: readonly string[];
  readonly #memory: Memory;
  #readers: number;
  #filling = false;
  /** Each split's batches, once they are all there. */
  #splits: (readonly BatchData[])[] | undefined;

  constructor(relation: Relation, requests: readonly ScanRequest[], memory: Memory) {
    this.#relation = relation;
    this.#columns = [...new Set(requests.flatMap(({ columns }) => columns))];
    this.#memory = memory.child();
    this.#readers = requests.length;
  }

  /** The request's columns come first in each batch. Undefined if this read is better done in the usual way. */
  splits(request: ScanRequest, threads: number): SplitScan | undefined {
    const [splits, last] = [this.#splits, --this.#readers === 0];
    if (splits !== undefined) return this.#replay(splits, request, last);
    if (last || this.#filling || request.limit !== undefined || !this.#isWorthKeeping()) return undefined;
    const columns = [...new Set([...request.columns, ...this.#columns])];
    const scan = text.splitScan(this.#relation, { ...request, columns }, threads);
    return scan && this.#fill(scan, columns);
  }

  #isWorthKeeping(): boolean {
    const { columns, estimatedRows = Infinity } = this.#relation;
    const wanted = columns.filter(({ name }) => this.#columns.includes(name));
    const numbers = wanted.every(({ type }) => nullVector(type, 0).layout === 'number');
    return numbers && wanted.length > 0 && this.#fits(estimatedRows);
  }

  #fits(rows: number): boolean {
    return this.#bytesFor(rows) <= SHARE * this.#memory.limit;
  }

  #bytesFor(rows: number): number {
    return rows * this.#columns.length * Float64Array.BYTES_PER_ELEMENT;
  }

  #fill(scan: text.SplitScan, columns: readonly string[]): SplitScan {
    this.#filling = true;
    const positions = this.#columns.map((name) => columns.indexOf(name));
    let splits: BatchData[][] | undefined = [];
    let rows = 0;
    const keeping = (keep: text.Split): KeptSplit | text.Split => (splits ? { index: keep.index, keep } : keep);
    return {
      count: scan.count,
      split: (index) => keeping(scan.split(index)),
      accept: (receipt: Receipt) => {
        const { kept } = receipt as KeptReceipt;
        const again = scan.accept(receipt as KeptReceipt);
        if (again !== undefined) return keeping(again);
        if (kept === undefined || !this.#fits((rows += receipt.rows))) splits = undefined;
        splits?.push((kept ?? []).map((batch) => picked(batch, positions)));
        if (splits === undefined) this.#memory.release();
        else this.#memory.reserve(this.#bytesFor(receipt.rows));
        if (splits?.length === scan.count) this.#splits = splits;
        return undefined;
      },
    };
  }

  #replay(splits: readonly (readonly BatchData[])[], { columns }: ScanRequest, last: boolean): SplitScan {
    const positions = columns.map((name) => this.#columns.indexOf(name));
    if (last) this.#splits = undefined;
    return {
      count: splits.length,
      split: (index) => ({ index, batches: splits[index].map((batch) => picked(batch, positions)) }),
      accept: ({ index }) => {
        if (last && index === splits.length - 1) this.#memory.release();
        return undefined;
      },
    };
  }
}

function picked(batch: BatchData, positions: readonly number[]): BatchData {
  return { ...batch, columns: positions.map((position) => batch.columns[position]) };
}

export function keepingReader({ keep }: KeptSplit): SplitReader {
  return (files, consume): KeptReceipt => {
    const slabs = new Slabs();
    let kept: BatchData[] | undefined = [];
    const receipt = text.readSplit(keep, files, (batch) => {
      const copy = kept && slabs.copy(batch);
      if (copy === undefined) kept = undefined;
      else kept?.push(copy);
      consume(batch);
    });
    return { ...receipt, kept };
  };
}

/** A shared buffer is costly to make and to send, so each holds many vectors. */
class Slabs {
  #slab: ArrayBufferLike = new ArrayBuffer(0);
  #used = 0;

  copy(batch: Batch): BatchData | undefined {
    const { length } = batch;
    const vectors = batch.columns();
    if (!vectors.every((vector) => vector.layout === 'number')) return undefined;
    const columns = vectors.map(({ values, nulls, scale }) => {
      const bytes = length * Float64Array.BYTES_PER_ELEMENT;
      if (this.#used + bytes > this.#slab.byteLength)
        [this.#slab, this.#used] = [new SharedStorage(Math.max(bytes, SLAB_BYTES)), 0];
      const copy = new Float64Array(this.#slab, this.#used, length);
      this.#used += bytes;
      copy.set(values.subarray(0, length));
      return numberVector(copy, nulls?.slice(0, length) ?? null, scale);
    });
    return { length, columns, weights: null };
  }
}
