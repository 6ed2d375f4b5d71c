/** Random access to a file or a URL, for formats and indexes that know which bytes they want. */
import type { SourceContext, Transfer } from '../catalog/source.ts';
import { RemoteRanges } from './remote-ranges.ts';
import type { Resource } from './resource.ts';
import type { SourceFile } from './source-file.ts';

/** The bytes from `start` up to `end`. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** One version of a resource. Errors do not name the source. */
export interface Ranges extends Pick<Resource, 'local' | 'plainFile'> {
  readonly size: number;
  readonly transfer: Transfer;
  /** Of the first response, if the ranges are slices that a server gives. */
  readonly sliceHeaders?: Readonly<Record<string, string | undefined>>;
  /** Makes the ranges readable, for the rest of the query. They may overlap and come in any order. */
  load(ranges: readonly ByteRange[]): Promise<void>;
  /** Fills `into` with bytes that have been loaded. */
  read(into: Uint8Array, position: number): void;
}

/** The file is held until the context's signal aborts, even if this fails. */
export async function openRanges(file: SourceFile, context: SourceContext): Promise<Ranges> {
  const { request } = file;
  const remote = request && (await RemoteRanges.open(file, request, context));
  return remote ?? rangesOf(await file.stream(), context.signal);
}

/** A stream has to arrive in full first. */
async function rangesOf({ input, local, plainFile, transfer }: Resource, signal: AbortSignal): Promise<Ranges> {
  await input.wait(Infinity, signal);
  if (input.failure !== undefined) throw input.failure;
  const counted = { bytes: 0, totalBytes: input.size, requests: 0 };
  return {
    size: input.size,
    local,
    plainFile,
    transfer: plainFile === undefined ? transfer : counted,
    load(ranges) {
      counted.bytes = Math.min(
        input.size,
        ranges.reduce((sum, { start, end }) => sum + end - start, counted.bytes),
      );
      return Promise.resolve();
    },
    read: (into, position) => input.read(into, position),
  };
}

export async function readRange(ranges: Ranges, start: number, end: number): Promise<Uint8Array> {
  await ranges.load([{ start, end }]);
  const bytes = new Uint8Array(end - start);
  ranges.read(bytes, start);
  return bytes;
}
