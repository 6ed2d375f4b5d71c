/**
 * A large plain file, read in pieces on several threads.
 *
 * A split holds the records that begin in its span of bytes. Where the first of them begins depends on all that went
 * before, since a line break may be inside quotes. So the reader guesses, and its work is accepted only if the split
 * before it turns out to have ended there.
 */
import type { Relation, ScanRequest } from '../catalog/source.ts';
import type { Batch } from '../data/batch.ts';
import { newBytes, withScratch } from '../data/scratch.ts';
import { createDecoder, guessStart } from '../formats/format.ts';
import type { Fault, Layout, Widened } from '../formats/layout.ts';
import type { FileAccess } from '../host/host.ts';
import { fileChanged, fileInput, type Input } from '../io/input.ts';
import { naming } from './blame.ts';
import { FileRelation } from './file-relation.ts';
import { gridStop, RecordCursor, type Sizes } from './record-cursor.ts';

const GUESS_BYTES = 64 << 10;
/** Enough for the threads to finish close together. */
const SPLITS_PER_THREAD = 16;
const MAX_STRETCH = 4;

export interface Split {
  readonly index: number;
  /** The source's name, for errors. */
  readonly source: string;
  readonly path: string;
  /** The size of the file when the query opened it. */
  readonly fileBytes: number;
  readonly sizes: Sizes;
  readonly layout: Layout;
  readonly request: ScanRequest;
  /** The first boundary, where it is known. */
  readonly start?: number;
}

export interface Receipt {
  readonly index: number;
  /** Where reading began, or -1 if the guess was given up. */
  readonly start: number;
  readonly end: number;
  readonly rows: number;
  readonly lines: number;
  /** What stopped the decoder at `end`. After a wrong guess it means nothing. */
  readonly problem?: Widened | Fault;
}

export interface SplitScan {
  readonly count: number;
  split(index: number): Split;
  /**
   * Takes receipts in file order. If one does not stand, its rows must be dropped, and the split that this returns
   * read instead. Throws the fault or SchemaChange of a split that began in the right place.
   */
  accept(receipt: Receipt): Split | undefined;
}

/** Undefined unless the relation is a plain local file of at least two splits. */
export function splitScan(relation: Relation, request: ScanRequest, threads = Infinity): SplitScan | undefined {
  if (!(relation instanceof FileRelation)) return undefined;
  const { name: source, layout } = relation;
  const { plainFile, input } = relation.resource;
  // Each split has a cost of its own, so a large file gets longer ones, unless the query may stop early.
  const spare =
    request.limit === undefined ? input.size / relation.sizes.splitBytes / (threads * SPLITS_PER_THREAD) : 1;
  const allowed = (relation.sizes.longestSplitBytes ?? Infinity) / relation.sizes.splitBytes;
  const sizes = {
    ...relation.sizes,
    splitBytes: relation.sizes.splitBytes * Math.max(1, Math.floor(Math.min(spare, allowed, MAX_STRETCH))),
  };
  const count = Math.ceil(input.size / sizes.splitBytes);
  if (plainFile === undefined || count < 2) return undefined;

  const { columns, watchNewColumns } = request;
  const common = { source, path: plainFile.path, fileBytes: input.size, sizes, layout };
  let next = 0;
  let position = layout.start;
  let lines = 0;
  const split = (index: number): Split => ({
    ...common,
    request: { columns, watchNewColumns },
    index,
    start: index === next ? position : undefined,
  });
  return {
    count,
    split,
    accept(receipt) {
      if (receipt.start !== position) return split(next);
      if (receipt.problem !== undefined) relation.fail(receipt.problem, lines + receipt.lines);
      position = receipt.end;
      lines += receipt.lines;
      relation.reach(position);
      if (++next === count) relation.finish(watchNewColumns);
      return undefined;
    },
  };
}

/**
 * Reads a split on any thread. Each batch dies when `consume` returns. After a wrong guess the batches are nonsense,
 * so `consume` should hold back any error of its own until the receipt has been accepted.
 */
export function readSplit(split: Split, files: FileAccess, consume: (batch: Batch) => void): Receipt {
  const file = naming(split.source, () => {
    const opened = files.open(split.path);
    if (Symbol.asyncIterator in opened) throw fileChanged();
    return opened;
  });
  try {
    return readRecords(split, fileInput(file, split.fileBytes), consume);
  } finally {
    file.close();
  }
}

function readRecords(split: Split, input: Input, consume: (batch: Batch) => void): Receipt {
  const { index, source, sizes, layout, request } = split;
  const givenUp = { index, start: -1, end: -1, rows: 0, lines: 0 };
  const start = split.start ?? naming(source, () => guess(layout, input, index * sizes.splitBytes));
  if (start < 0) return givenUp;
  const limit = (index + 1) * sizes.splitBytes;
  // The last split goes on until the end of the file has been checked.
  const end = limit < input.size ? limit : input.size + 1;

  const decoder = createDecoder(layout, request.columns, request.watchNewColumns);
  const decode = decoder.decode.bind(decoder);
  const cursor = new RecordCursor(input, layout.start, start);
  let rows = 0;
  const readBatch = (): Widened | Fault | undefined => {
    const result = naming(source, () => cursor.step(gridStop(cursor.position, sizes), decode));
    if (result.kind !== 'decoded') return result;
    rows += result.batch.length;
    if (result.batch.length > 0) consume(result.batch);
    return undefined;
  };
  let problem: Widened | Fault | undefined;
  while (cursor.position < end && problem === undefined) {
    // A wrong guess can turn quotes inside out, and make one field of the rest of the file.
    if (split.start === undefined && cursor.unfinished > sizes.splitBytes) return givenUp;
    problem = withScratch(readBatch);
  }
  return { index, start, end: cursor.position, rows, lines: cursor.lines, problem };
}

/** The likely first boundary at or after `offset`, or -1. */
function guess(layout: Layout, input: Input, offset: number): number {
  return withScratch(() => {
    const bytes = newBytes(Math.min(GUESS_BYTES, input.size - offset + 1));
    input.read(bytes, offset - 1);
    const found = guessStart(layout, bytes);
    return found < 0 ? -1 : offset - 1 + found;
  });
}
