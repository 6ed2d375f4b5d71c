/** Opens a path, a URL or standard input as UTF-8 bytes. */
import type { SourceContext, Transfer } from '../catalog/source.ts';
import { EddylineError, messageOf, SqlState, unsupported } from '../data/errors.ts';
import type { LocalFile } from '../host/host.ts';
import { onAbort } from './abort.ts';
import { checkPath, checkStdin, isHttp, schemeOf, STDIN, type AllowList } from './allow.ts';
import { Broker } from './broker.ts';
import { decoderFor, inflated, MAGIC_BYTES, packingOf, transcoded } from './filters.ts';
import { parseUrl } from './http.ts';
import { fileChanged, fileInput, type Input } from './input.ts';
import { linkOf } from './link.ts';
import { Meter, type BrokerRequest, type Reply } from './request.ts';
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
  /** Set for a URL. `next` is where its Link header says that the next page is. */
  readonly http?: Omit<Reply<unknown>, 'body'> & { readonly next?: URL; readonly meter: Meter };
  /** Set if `input` is this very file, so that other threads can read it too. */
  readonly plainFile?: { readonly path: string; readonly version: string; changed(): boolean };
}

/** A file's bytes as they were stored, so perhaps compressed. */
export interface ByteStream extends Pick<Resource, 'contentType' | 'transfer' | 'http'> {
  readonly body: AsyncIterable<Uint8Array>;
}

interface ResourceOptions {
  readonly allow: AllowList;
  readonly encoding: string | undefined;
  readonly broker?: Broker;
  /** For a URL whose requests count with another's. */
  readonly meter?: Meter;
}

/** The resource is held until the context's signal aborts, even if this fails. Errors do not name the source. */
export async function openResource(
  location: string,
  { allow, encoding, broker, meter }: ResourceOptions,
  context: SourceContext,
): Promise<Resource> {
  const { host, signal } = context;
  signal.throwIfAborted();
  const decoder = decoderFor(encoding);
  if (isHttp(location)) {
    const request = { url: parseUrl(location), allow, meter: meter ?? new Meter(), signal };
    return streamResource(await fetchStream(request, broker ?? new Broker(host)), decoder, context);
  }
  const scheme = schemeOf(location);
  if (scheme !== undefined)
    throw unsupported(`reading from ${scheme}`, undefined, 'Use a path, or an http(s) or s3 URL.');

  if (location === STDIN) checkStdin(allow);
  const opened = location === STDIN ? host.stdin() : host.open(checkPath(location, allow, host));
  if (Symbol.asyncIterator in opened) return openStream(piped(opened, signal), undefined, decoder, context);
  return openFile(opened, decoder, context);
}

export async function fetchStream(request: BrokerRequest, broker: Broker): Promise<ByteStream> {
  const { meter } = request;
  const { body, ...reply } = await broker.stream(request);
  // What is in a bucket is a file, whatever links to other pages it holds.
  const http = request.api === undefined ? { ...reply, next: linkOf(reply), meter } : undefined;
  return { body, http, contentType: reply.headers['content-type'], transfer: meter };
}

export function streamResource(
  { body, ...described }: ByteStream,
  decoder: TextDecoder | undefined,
  context: SourceContext,
): Resource {
  return { ...described, input: spooled(body, decoder, context), local: false };
}

function openFile(file: LocalFile, decoder: TextDecoder | undefined, context: SourceContext): Resource {
  onAbort(context.signal, () => file.close());
  const version = file.version();
  const changed = (): boolean => file.version() !== version;
  const input = fileInput(file, file.size);
  const head = new Uint8Array(MAGIC_BYTES);
  file.read(head, 0);
  if (decoder === undefined && packingOf(head) === undefined) {
    const transfer = { bytes: 0, totalBytes: file.size, requests: 0 };
    return { input, local: true, transfer, plainFile: { path: file.path, version, changed } };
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
  return { ...openStream(body(), file.size, decoder, context), local: true };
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

function openStream(
  body: AsyncIterable<Uint8Array>,
  totalBytes: number | undefined,
  decoder: TextDecoder | undefined,
  context: SourceContext,
): Resource {
  const transfer = { bytes: 0, totalBytes, requests: 0 };
  async function* counted(): AsyncGenerator<Uint8Array> {
    for await (const chunk of body) {
      transfer.bytes += chunk.length;
      yield chunk;
    }
  }
  return streamResource({ body: counted(), transfer }, decoder, context);
}

/** Compression is known by its content, so a .gz file is inflated once, whatever its server did or said on the way. */
function spooled(body: AsyncIterable<Uint8Array>, decoder: TextDecoder | undefined, context: SourceContext): Input {
  const stream = inflated(body, context.host);
  return new Spool(decoder === undefined ? stream : transcoded(stream, decoder), context, READ_AHEAD_BYTES);
}
