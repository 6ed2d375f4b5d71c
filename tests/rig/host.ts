/** A Host that touches nothing real: virtual time, files in memory, and a scripted network. */
import { STATUS_CODES } from 'node:http';
import { posix } from 'node:path';
import { brotliDecompressSync, constants, gunzipSync, inflateRawSync, inflateSync } from 'node:zlib';
import { EddylineError, SqlState } from '../../src/data/errors.ts';
import type {
  Budget,
  Compression,
  Host,
  HttpRequest,
  HttpResponse,
  LocalFile,
  TempFile,
  Thread,
} from '../../src/host/host.ts';
import { onAbort } from '../../src/io/abort.ts';
import { createHash } from '../../src/node/host.ts';
import { Pool } from '../../src/storage/pool.ts';
import { VirtualClock } from './clock.ts';
import type { Wire } from './static-file.ts';

type Content = string | Uint8Array;

/** Bytes that arrive `delay` milliseconds after they are asked for. */
export interface Arrival {
  readonly bytes: Content;
  readonly delay?: number;
}

export interface FakeStream {
  /** A script, or content to be cut up as the host's seed decides. */
  readonly body?: Content | readonly Arrival[];
  /** For seeded chunks: the most bytes in one (default: an eighth of the body) and milliseconds before one (50). */
  readonly maxChunk?: number;
  readonly maxDelay?: number;
  /** Paces the body in place of chance, in chunks of `maxChunk`. */
  readonly wire?: Wire;
  /** What follows the body, in place of a clean end. */
  readonly ending?: 'cut' | 'stall';
}

export interface FakeRoute extends FakeStream {
  readonly status?: number;
  /** By name in lower case. Content-Length is supplied for a body that ends cleanly. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Milliseconds before the headers. */
  readonly delay?: number;
  /** Fails the request, in place of any headers, with this code of Node's, such as ECONNRESET. */
  readonly error?: string;
}

/** Answers each request as it arrives. */
export type FakeHandler = (request: FakeRequest) => Content | FakeRoute;

export interface FakeRequest {
  readonly method: string;
  readonly body?: string;
  /** When it arrived, on the virtual clock. */
  readonly at: number;
  readonly url: string;
  readonly headers: HttpRequest['headers'];
  bytesSent: number;
  /** True if the client left before the end. */
  aborted: boolean;
}

export interface TestHostOptions {
  readonly seed?: number;
  /** By path. The working folder is `/`. */
  readonly files?: Readonly<Record<string, Content>>;
  /** By whole URL, or else by the URL without its query, or else by origin. Any other URL is a 404. */
  readonly routes?: Readonly<Record<string, Content | FakeRoute | FakeHandler>>;
  readonly stdin?: Content | FakeStream;
  readonly parallelism?: number;
  readonly memory?: number;
  readonly spawn?: () => Thread;
}

export interface TestHost extends Host {
  readonly clock: VirtualClock;
  readonly requests: readonly FakeRequest[];
  /** Files and temporary files not yet closed. */
  readonly openFiles: ReadonlySet<LocalFile | TempFile>;
  /** Creates or replaces a file, which gives it a new version. */
  writeFile(path: string, content: Content): void;
}

export function testHost(options: TestHostOptions = {}): TestHost {
  const clock = new VirtualClock();
  const random = seededRandom(options.seed ?? 1);
  const requests: FakeRequest[] = [];
  const openFiles = new Set<LocalFile | TempFile>();
  const files = new Map<string, { readonly bytes: Uint8Array; readonly version: number }>();
  const realPath = (path: string): string => posix.resolve('/', path.replace(/^file:\/\//, ''));

  function writeFile(path: string, content: Content): void {
    files.set(realPath(path), { bytes: bytesOf(content), version: (files.get(realPath(path))?.version ?? 0) + 1 });
  }

  function open(location: string): LocalFile {
    const path = realPath(location);
    const current = (): { readonly bytes: Uint8Array; readonly version: number } => {
      const found = files.get(path);
      if (found === undefined) throw new EddylineError(SqlState.undefinedFile, `file "${location}" does not exist`);
      return found;
    };
    const file: LocalFile = {
      path,
      size: current().bytes.length,
      version: () => String(current().version),
      read: (into, position) => copyOut(current().bytes, into, position),
      close: () => openFiles.delete(file),
    };
    openFiles.add(file);
    return file;
  }

  function createTempFile(): TempFile {
    let content = new Uint8Array();
    let size = 0;
    const file: TempFile = {
      write(bytes, position) {
        size = Math.max(size, position + bytes.length);
        if (size > content.length) content = Buffer.concat([content], size * 2);
        content.set(bytes, position);
      },
      read: (into, position) => copyOut(content.subarray(0, size), into, position),
      close: () => openFiles.delete(file),
    };
    openFiles.add(file);
    return file;
  }

  /** Waits in virtual time, and fails as soon as `signal` aborts. */
  function wait(ms: number, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => {
        cancel?.();
        reject(new Error('aborted'));
      };
      const finish = (): void => {
        unlisten?.();
        resolve();
      };
      const cancel = ms === Infinity ? undefined : clock.after(ms, finish);
      const unlisten = signal && onAbort(signal, abort);
    });
  }

  function scriptOf({ body = '', maxChunk, maxDelay = 50, wire }: FakeStream): readonly Arrival[] {
    if (!isContent(body)) return body;
    const bytes = bytesOf(body);
    const script: Arrival[] = [];
    for (let start = 0; start < bytes.length;) {
      const end = start + 1 + Math.floor(wire ? (maxChunk ?? 1) - 1 : random() * (maxChunk ?? bytes.length / 8));
      script.push({ bytes: bytes.subarray(start, end), delay: Math.round(random() * maxDelay) });
      start = end;
    }
    return script;
  }

  async function* play(
    script: readonly Arrival[],
    { ending, wire }: FakeStream,
    signal?: AbortSignal,
  ): AsyncGenerator<Uint8Array> {
    for (const { bytes, delay = 0 } of script) {
      await wait(wire?.(bytes.length, clock.now()) ?? delay, signal);
      yield bytesOf(bytes);
    }
    if (ending === 'stall') await wait(Infinity, signal);
    if (ending === 'cut') throw new Error('aborted');
  }

  async function fetch(url: URL, { method = 'GET', headers, body: sent, signal }: HttpRequest): Promise<HttpResponse> {
    const { routes = {} } = options;
    const at = clock.now();
    const log: FakeRequest = { method, url: url.href, headers, body: sent, at, bytesSent: 0, aborted: false };
    requests.push(log);
    const found = routes[url.href] ?? routes[url.origin + url.pathname] ?? routes[url.origin] ?? { status: 404 };
    const given = typeof found === 'function' ? found(log) : found;
    const route: FakeRoute = isContent(given) ? { body: given } : given;
    const { status = 200, ending } = route;
    const script = scriptOf(route);
    const size = script.reduce((sum, { bytes }) => sum + bytesOf(bytes).length, 0);
    onAbort(signal, () => (log.aborted = log.bytesSent < size || ending === 'stall'));
    await wait(route.delay ?? 0, signal);
    if (route.error !== undefined) throw Object.assign(new Error(route.error), { code: route.error });
    async function* body(): AsyncGenerator<Uint8Array> {
      for await (const chunk of play(script, route, signal)) {
        log.bytesSent += chunk.length;
        yield chunk;
      }
    }
    return {
      status,
      statusText: STATUS_CODES[status] ?? '',
      headers: { ...(ending === undefined && { 'content-length': String(size) }), ...route.headers },
      body: body(),
    };
  }

  for (const [path, content] of Object.entries(options.files ?? {})) writeFile(path, content);
  const { stdin = '' } = options;
  const input: FakeStream = isContent(stdin) ? { body: stdin } : stdin;
  return {
    clock,
    requests,
    openFiles,
    writeFile,
    open,
    realPath,
    sizeOf: (path) => files.get(realPath(path))?.bytes.length ?? 0,
    createTempFile,
    fetch,
    decompress,
    createHash,
    stdin: () => play(scriptOf(input), input),
    parallelism: options.parallelism ?? 1,
    memory: options.memory ?? 4 * 2 ** 30,
    spawn:
      options.spawn ??
      (() => {
        throw new Error('this test host was given no threads');
      }),
  };
}

/** A budget that shows what is still set aside. */
export function testBudget(limit = Infinity): Budget & { readonly reserved: number } {
  const pool = new Pool(limit, false);
  return Object.defineProperty(pool, 'reserved', { get: () => pool.used }) as Pool & { readonly reserved: number };
}

/** Numbers in [0, 1), the same for the same seed: a Weyl sequence through MurmurHash3's finaliser. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let x = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
  };
}

const DECOMPRESSORS = {
  gzip: gunzipSync,
  deflate: inflateSync,
  'deflate-raw': inflateRawSync,
  brotli: brotliDecompressSync,
};

/** All at once: streaming zlib works on other threads, which virtual time would not wait for. */
async function* decompress(format: Compression, compressed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const chunks: Uint8Array[] = [];
  try {
    for await (const chunk of compressed) chunks.push(chunk);
  } catch (error) {
    const finishFlush = format === 'brotli' ? constants.BROTLI_OPERATION_FLUSH : constants.Z_SYNC_FLUSH;
    yield DECOMPRESSORS[format](Buffer.concat(chunks), { finishFlush });
    throw error;
  }
  yield DECOMPRESSORS[format](Buffer.concat(chunks));
}

function isContent(value: unknown): value is Content {
  return typeof value === 'string' || value instanceof Uint8Array;
}

function bytesOf(content: Content): Uint8Array {
  return typeof content === 'string' ? new TextEncoder().encode(content) : content;
}

function copyOut(from: Uint8Array, into: Uint8Array, position: number): number {
  const bytes = from.subarray(position, position + into.length);
  into.set(bytes);
  return bytes.length;
}
