/** One request and its response on the wire, with every way of breaking off turned into a Setback. */
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import type { Host, HttpRequest, HttpResponse } from '../host/host.ts';
import { onAbort } from './abort.ts';
import type { Meter } from './request.ts';
import { Setback } from './setback.ts';

const UNREACHABLE = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH']);
const BROKEN = new Set(['ECONNRESET', 'ECONNABORTED', 'EPIPE', 'ETIMEDOUT']);

/** An unwanted body is worth this much, to keep its connection for the next request. */
const DISCARD_MS = 1000;
const DISCARD_BYTES = 64 << 10;

/** It holds its connection until the body has been read or left, `close` is called, or the request's signal aborts. */
export class Exchange {
  readonly #host: Host;
  readonly #meter: Meter;
  readonly #idleMs: number;
  readonly #connection = new AbortController();
  #unlisten: (() => void) | undefined;

  constructor(host: Host, meter: Meter, idleMs: number) {
    this.#host = host;
    this.#meter = meter;
    this.#idleMs = idleMs;
  }

  async send(url: URL, request: HttpRequest): Promise<HttpResponse> {
    request.signal.throwIfAborted();
    this.#unlisten = onAbort(request.signal, () => this.close());
    this.#meter.requests++;
    try {
      const sending = this.#host.fetch(url, { ...request, signal: this.#connection.signal }).catch(requestFailed);
      const response = await this.#unlessIdle(sending, () => 'the start');
      return { ...response, body: this.#wholeBody(response) };
    } catch (error) {
      this.close();
      throw error;
    }
  }

  close(): void {
    this.#unlisten?.();
    this.#connection.abort();
  }

  /** Gives up on a body, and resolves to as much of its start as comes promptly. It never rejects. */
  async discard(body: AsyncIterable<Uint8Array>): Promise<Uint8Array[]> {
    const cancel = this.#host.clock.after(DISCARD_MS, () => this.close());
    const chunks: Uint8Array[] = [];
    let size = 0;
    try {
      for await (const chunk of body) {
        chunks.push(chunk);
        if ((size += chunk.length) > DISCARD_BYTES) break;
      }
    } catch {
      this.close();
    }
    cancel();
    return chunks;
  }

  /** Silence counts only while a chunk is being waited for, so back-pressure never times out. */
  async *#wholeBody({ status, headers, body }: HttpResponse): AsyncGenerator<Uint8Array> {
    const length = status === 204 ? 0 : contentLength(headers);
    let received = 0;
    let ended = false;
    const place = (): string => `byte ${received}${length === undefined ? '' : ` of ${length}`}`;
    const cutShort = (cause?: unknown): never => {
      throw new Setback('failed', `the response was cut short at ${place()}`, { cause });
    };
    const chunks = body[Symbol.asyncIterator]();
    try {
      for (;;) {
        const next = await this.#unlessIdle(chunks.next().catch(cutShort), place);
        if (next.done === true) break;
        received += next.value.length;
        this.#meter.bytes += next.value.length;
        yield next.value;
      }
      if (length !== undefined && received < length) cutShort();
      ended = true;
    } finally {
      if (ended) this.#unlisten?.();
      else this.close();
    }
  }

  #unlessIdle<T>(work: Promise<T>, place: () => string): Promise<T> {
    const { clock } = this.#host;
    return new Promise((resolve, reject) => {
      const giveUp = (): void =>
        reject(
          new Setback('silent', `the server was silent for ${this.#idleMs / 1000} s at ${place()}`, {
            hint: 'If it is only slow, allow it more seconds with SET http_timeout = 60.',
          }),
        );
      // If it was this thread that was busy, the bytes are there and need only a turn.
      const cancel = clock.after(this.#idleMs, () => void clock.breathe().then(giveUp));
      work.finally(cancel).then(resolve, reject);
    });
  }
}

export function contentLength(headers: HttpResponse['headers']): number | undefined {
  const length = headers['content-length'] ?? '';
  return /^\d+$/.test(length) && headers['transfer-encoding'] === undefined ? Number(length) : undefined;
}

/** Any other failure, such as a bad certificate, would only happen again. */
function requestFailed(cause: Error & { readonly code?: string }): never {
  const { code = '' } = cause;
  const message = `the request failed (${messageOf(cause).trim()})`;
  if (UNREACHABLE.has(code)) throw new Setback('unreachable', message, { cause });
  if (BROKEN.has(code)) throw new Setback('failed', message, { cause });
  throw new EddylineError(SqlState.connectionFailure, message, { cause });
}
