/** Opens a path, a URL or standard input as UTF-8 bytes. */
import type { SourceContext, Transfer } from '../catalog/source.ts';
import { EddylineError, messageOf, SqlState, unsupported } from '../data/errors.ts';
import type { LocalFile } from '../host/host.ts';
import { onAbort } from './abort.ts';
import { checkPath, checkStdin, isHttp, STDIN, type AllowList } from './allow.ts';
import { decoderFor, inflated, isGzip, transcoded } from './filters.ts';
import { download } from './http.ts';
import { fileChanged, fileInput, type Input } from './input.ts';
import { Spool } from './spool.ts';

/** Enough to keep a download going while a query is planned or busy, and little for a LIMIT to waste. */
const READ_AHEAD_BYTES = 4 << 20;
const FILE_CHUNK_BYTES = 64 << 10;

export interface Resource {
  readonly input: Input;
  /** Reading it costs only processor time. */
  readonly local: boolean;
  readonly contentType?: string;
  /** A stream's bytes as they were sent. For a plain file, the reader counts. */
  readonly transfer: Transfer;
  /** Set if `input` is this very file, so that other threads can read it too. */
  readonly plainFile?: { readonly path: string; changed(): boolean };
}

/** Bytes as their source holds them. */
interface RawStream extends Omit<Transfer, 'bytes'> {
  readonly body: AsyncIterable<Uint8Array>;
  readonly local?: boolean;
  readonly contentType?: string;
  readonly gzipped?: boolean;
}

/** The resource is held until the context's signal aborts, even if this fails. Errors do not name the source. */
export async function openResource(
  location: string,
  { allow, encoding }: { readonly allow: AllowList; readonly encoding: string | undefined },
  context: SourceContext,
): Promise<Resource> {
  const { host, signal } = context;
  signal.throwIfAborted();
  const decoder = decoderFor(encoding);
  if (isHttp(location)) return spooled(await download(location, allow, host, signal), decoder, context);
  const scheme = /^(?!file:)[a-z][a-z\d+.-]+:\/\//i.exec(location);
  if (scheme !== null) throw unsupported(`reading from ${scheme[0]}`, undefined, 'Use a path or an http(s) URL.');

  if (location === STDIN) checkStdin(allow);
  const opened = location === STDIN ? host.stdin() : host.open(checkPath(location, allow, host));
  if (Symbol.asyncIterator in opened) return spooled({ body: piped(opened, signal), requests: 0 }, decoder, context);
  return openFile(opened, decoder, context);
}

function openFile(file: LocalFile, decoder: TextDecoder | undefined, context: SourceContext): Resource {
  onAbort(context.signal, () => file.close());
  const version = file.version();
  const changed = (): boolean => file.version() !== version;
  const input = fileInput(file, file.size);
  const head = new Uint8Array(2);
  file.read(head, 0);
  const sizes = { totalBytes: file.size, requests: 0 };
  if (decoder === undefined && !isGzip(head)) {
    return { input, local: true, transfer: { bytes: 0, ...sizes }, plainFile: { path: file.path, changed } };
  }
  async function* body(): AsyncGenerator<Uint8Array> {
    for (let position = 0; position < file.size; position += FILE_CHUNK_BYTES) {
      context.signal.throwIfAborted();
      const chunk = new Uint8Array(Math.min(FILE_CHUNK_BYTES, file.size - position));
      input.read(chunk, position);
      yield chunk;
    }
    if (changed()) throw fileChanged();
  }
  return spooled({ body: body(), local: true, ...sizes }, decoder, context);
}

/** A pipe, let go as soon as `signal` aborts, though a read be waiting. */
async function* piped(pipe: AsyncIterable<Uint8Array>, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const chunks = pipe[Symbol.asyncIterator]();
  onAbort(signal, () => void chunks.return?.());
  try {
    yield* { [Symbol.asyncIterator]: () => chunks };
  } catch (cause) {
    throw new EddylineError(SqlState.ioError, `reading failed (${messageOf(cause)})`, { cause });
  }
}

function spooled(raw: RawStream, decoder: TextDecoder | undefined, context: SourceContext): Resource {
  const { totalBytes, requests, contentType, local = false } = raw;
  let bytes = 0;
  async function* counted(): AsyncGenerator<Uint8Array> {
    for await (const chunk of raw.body) {
      bytes += chunk.length;
      yield chunk;
    }
  }
  let stream = inflated(counted(), context.host);
  // Some servers compress a .gz file again, and others only say that they have.
  if (raw.gzipped === true) stream = inflated(stream, context.host);
  if (decoder !== undefined) stream = transcoded(stream, decoder);
  return {
    input: new Spool(stream, context, READ_AHEAD_BYTES),
    local,
    contentType,
    get transfer() {
      return { bytes, totalBytes, requests };
    },
  };
}
