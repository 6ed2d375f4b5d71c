/** A run of row groups, as work for any thread. */
import { EddylineError, type ErrorData } from '../../data/errors.ts';
import { withScratch } from '../../data/scratch.ts';
import { loadCodecs } from '../../formats/columnar/codecs.ts';
import { TooFine } from '../../formats/columnar/damage.ts';
import type { Allocate, ReadBytes } from '../../formats/parquet/pages.ts';
import { GroupReader, type Column } from '../../formats/parquet/row-group.ts';
import type { FileAccess, LocalFile } from '../../host/host.ts';
import { fileChanged, fileInput, type Input } from '../../io/input.ts';
import type { Receipt, SplitReader } from '../split-scan.ts';
import type { Run } from './runs.ts';

const MAX_RECYCLED_BYTES = 4 << 20;

interface Piece {
  readonly start: number;
  readonly bytes: Uint8Array;
}

export interface GroupSplit {
  readonly format: 'parquet';
  readonly index: number;
  readonly columns: readonly Column[];
  readonly run: Run;
  /** The file, or else the bytes of the run's chunks. */
  readonly from: { readonly path: string; readonly size: number } | readonly Piece[];
}

export interface GroupReceipt extends Receipt {
  /** What stopped the reader: the name of a column that has to become text, or an error. */
  readonly tooFine?: string;
  readonly error?: ErrorData;
}

export function codecsIn(run: Run): Set<string> {
  return new Set(run.flatMap(({ chunks }) => Array.from(chunks.values(), ({ codec }) => codec)));
}

/** Gives the same buffer again and again, since a new one has to be zeroed and collected. */
function recycler(): Allocate {
  let buffer = new Uint8Array();
  return (size) => {
    if (size > MAX_RECYCLED_BYTES) return new Uint8Array(size);
    if (size > buffer.length) buffer = new Uint8Array(Math.ceil(size * 1.25));
    return buffer.subarray(0, size);
  };
}

/** For this thread's pages. It reads one split at a time. */
const RECYCLERS = Array.from({ length: 16 }, recycler);
const storedBytes = recycler();

export function reusing(input: Pick<Input, 'read'>): ReadBytes {
  return (position, length) => {
    const bytes = storedBytes(length);
    input.read(bytes, position);
    return bytes;
  };
}

function within(pieces: readonly Piece[]): ReadBytes {
  return (position, length) => {
    const holds = ({ start, bytes }: Piece): boolean => position >= start && position + length <= start + bytes.length;
    const { start, bytes } = pieces.find(holds) as Piece;
    return bytes.subarray(position - start, position - start + length);
  };
}

export async function groupReader({ index, columns, run, from }: GroupSplit): Promise<SplitReader> {
  const codecs = await loadCodecs(codecsIn(run));
  return (files, consume): GroupReceipt => {
    let file: LocalFile | undefined;
    let rows = 0;
    try {
      const read = 'path' in from ? reusing(fileInput((file = reopen(from.path, files)), from.size)) : within(from);
      for (const part of run) {
        const reader = new GroupReader(columns, part, read, codecs, RECYCLERS);
        while (!reader.ended) {
          withScratch(() => {
            const batch = reader.next();
            rows += batch.length;
            consume(batch);
          });
        }
      }
      return { index, rows };
    } catch (error) {
      if (error instanceof TooFine) return { index, rows, tooFine: error.column };
      return { index, rows, error: EddylineError.from(error).toData() };
    } finally {
      file?.close();
    }
  };
}

function reopen(path: string, files: FileAccess): LocalFile {
  const opened = files.open(path);
  if (Symbol.asyncIterator in opened) throw fileChanged();
  return opened;
}
