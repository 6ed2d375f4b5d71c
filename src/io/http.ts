/** One plain GET, whose body either is the whole resource or fails. The caller adds the source's name to errors. */
import { EddylineError, messageOf, SqlState, unsupported } from '../data/errors.ts';
import type { Clock, Host, HttpResponse } from '../host/host.ts';
import { checkUrl, isHttp, type AllowList } from './allow.ts';
import { displayName } from './redact.ts';

const IDLE_TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export interface Download {
  /** As sent, so still compressed if `gzipped`. */
  readonly body: AsyncIterable<Uint8Array>;
  readonly totalBytes: number | undefined;
  readonly contentType: string | undefined;
  /** The server compressed the resource for the journey. */
  readonly gzipped: boolean;
  /** Redirects included. */
  readonly requests: number;
}

/** Connections last until `signal` aborts, so the caller must abort it in the end, and after any failure. */
export async function download(location: string, allow: AllowList, host: Host, signal: AbortSignal): Promise<Download> {
  let url = parseUrl(location);
  let credentials = basicAuth(url);
  checkUrl(url, allow, 'this URL');
  for (let requests = 1; requests <= MAX_REDIRECTS + 1; requests++) {
    url.username = url.password = '';
    const headers = { accept: '*/*', 'accept-encoding': 'gzip', 'user-agent': 'eddyline', ...credentials };
    const response = await get(url, headers, host, signal);
    const target = REDIRECTS.has(response.status) ? response.headers.location : undefined;
    if (target === undefined) return downloadOf(response, requests, host.clock);

    const next = parseUrl(target, url);
    checkUrl(next, allow, `${displayName(next.href)}, to which it redirects,`);
    if (next.origin !== url.origin) credentials = {};
    url = next;
  }
  throw failure(`it redirects more than ${MAX_REDIRECTS} times`);
}

function parseUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (url !== undefined && isHttp(url.href)) return url;
  if (base !== undefined) throw failure('it redirects to something that is not an HTTP URL');
  throw new EddylineError(SqlState.invalidParameterValue, 'not a valid URL', {
    hint: 'Check the host and port, and percent-encode any / ? or # in a password.',
  });
}

function basicAuth({ username, password }: URL): Record<string, string> {
  if (username === '' && password === '') return {};
  // To one character a byte, which is what btoa takes.
  const bytes = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return { authorization: `Basic ${btoa(bytes)}` };
}

async function get(url: URL, headers: Record<string, string>, host: Host, signal: AbortSignal): Promise<HttpResponse> {
  const response = host.fetch(url, { headers, signal }).catch((cause: unknown) => {
    throw failure(`the request failed (${messageOf(cause).trim()})`, cause);
  });
  return unlessIdle(response, host.clock, () => 'the start');
}

function downloadOf({ status, statusText, headers, body }: HttpResponse, requests: number, clock: Clock): Download {
  if (status === 206) throw failure('the server sent only a part of it (206), though the whole was asked for');
  if (status < 200 || status > 299) {
    const code = status === 404 || status === 410 ? SqlState.undefinedFile : SqlState.connectionFailure;
    const hint = status === 401 ? 'A user name and password go in the URL: https://user:password@host/.' : undefined;
    throw new EddylineError(code, `the server answered ${status} ${statusText}`.trim(), { hint });
  }
  if (linksToNextPage(headers.link ?? '')) {
    throw unsupported('a response in pages (Link: rel=next)', undefined, 'Ask the server for all rows in one page.');
  }
  const encoding = headers['content-encoding']?.toLowerCase() ?? '';
  const gzipped = encoding === 'gzip' || encoding === 'x-gzip';
  if (!gzipped && /^(?:br|zstd|deflate|compress)\b/.test(encoding)) throw unsupported(`Content-Encoding ${encoding}`);

  const length = headers['content-length'] ?? '';
  const totalBytes = /^\d+$/.test(length) ? Number(length) : undefined;
  const contentType = headers['content-type'];
  return { body: wholeBody(body, totalBytes, clock), totalBytes, contentType, gzipped, requests };
}

function linksToNextPage(header: string): boolean {
  // Targets and other parameters are matched too, so that a `rel=` within one of them is passed over.
  const parts = header.matchAll(/<[^>]*>|;\s*([^\s=;,]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s;,]*)/g);
  return [...parts].some(([, name = '', value]) => /^rel$/i.test(name) && /(?:^|["\s])next(?:$|["\s])/i.test(value));
}

/** Silence counts only while a chunk is being waited for, so back-pressure never times out. */
async function* wholeBody(
  body: AsyncIterable<Uint8Array>,
  totalBytes: number | undefined,
  clock: Clock,
): AsyncGenerator<Uint8Array> {
  let received = 0;
  const place = (): string => `byte ${received}${totalBytes === undefined ? '' : ` of ${totalBytes}`}`;
  const cutShort = (cause?: unknown): never => {
    throw failure(`the response was cut short at ${place()}`, cause);
  };
  const chunks = body[Symbol.asyncIterator]();
  for (;;) {
    const next = await unlessIdle(chunks.next().catch(cutShort), clock, place);
    if (next.done === true) break;
    received += next.value.length;
    yield next.value;
  }
  if (totalBytes !== undefined && received < totalBytes) cutShort();
}

function unlessIdle<T>(work: Promise<T>, clock: Clock, place: () => string): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(failure(`the server was silent for ${IDLE_TIMEOUT_MS / 1000} s at ${place()}`));
    // If it was this thread that was busy, the bytes are there and need only a turn.
    const cancel = clock.after(IDLE_TIMEOUT_MS, () => void clock.breathe().then(giveUp));
    work.finally(cancel).then(resolve, reject);
  });
}

function failure(message: string, cause?: unknown): EddylineError {
  return new EddylineError(SqlState.connectionFailure, message, { cause });
}
