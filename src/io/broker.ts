import { EddylineError, SqlState } from '../data/errors.ts';
import type { Host } from '../host/host.ts';
import { Call } from './call.ts';
import { Download } from './download.ts';
import { contentDecoded, joined } from './filters.ts';
import type { Arrival } from './http.ts';
import { Pacer } from './pacer.ts';
import type { BrokerRequest, Reply } from './request.ts';
import { DEFAULT_TIMEOUT_MS } from './setback.ts';

const API_CONCURRENCY = 16;
const ORIGIN_CONCURRENCY = 64;
const MAX_WHOLE_BYTES = 256 << 20;

/**
 * Makes a connection's HTTP requests: it paces them, repeats them, and remembers each server's pace between queries.
 * Its errors hold no secrets, and the caller adds the source's name to them.
 */
export class Broker {
  readonly #host: Host;
  readonly #timeoutMs: () => number;
  readonly #pacers = new Map<string, Pacer>();

  /** `timeoutMs` gives the silence that a request's first attempt is allowed. */
  constructor(host: Host, timeoutMs = (): number => DEFAULT_TIMEOUT_MS) {
    this.#timeoutMs = timeoutMs;
    this.#host = host;
  }

  /** The whole response, for pages and look-ups. A body that breaks is asked for again. */
  async fetch(request: BrokerRequest): Promise<Reply<Uint8Array>> {
    return this.call(request).run(async (arrival) => replyOf(arrival, await this.#wholeBody(arrival)));
  }

  /**
   * The response as it arrives, resumed if it breaks. It counts against the concurrency only until its headers are in,
   * so a download that nobody is reading holds up no other. The request's signal must abort in the end.
   */
  async stream(request: BrokerRequest): Promise<Reply<AsyncIterable<Uint8Array>>> {
    const call = this.call(request);
    return call.run((arrival) => replyOf(arrival, new Download(arrival, call, request.meter, this.#host).chunks()));
  }

  /** For a caller that sets conditions of its own, and reads the response itself. */
  call(request: BrokerRequest): Call {
    const { api, url } = request;
    const key = api === undefined ? url.origin : `${api.origin} ${api.name}`;
    const concurrency = api === undefined ? ORIGIN_CONCURRENCY : (api.concurrency ?? API_CONCURRENCY);
    const pacer = this.#pacers.get(key) ?? new Pacer(this.#host.clock, concurrency, api?.rateLimit);
    this.#pacers.set(key, pacer);
    return new Call(request, pacer, this.#timeoutMs(), this.#host);
  }

  async #wholeBody({ body, headers }: Arrival): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of contentDecoded(body, headers, this.#host)) {
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_WHOLE_BYTES) {
        throw new EddylineError(SqlState.limitExceeded, `a response is larger than ${MAX_WHOLE_BYTES >> 20} MB`, {
          hint: 'Ask for smaller pages, or read the URL as a file.',
        });
      }
    }
    return joined(chunks);
  }
}

function replyOf<Body>({ status, headers, url }: Arrival, body: Body): Reply<Body> {
  return { status, headers, url, body };
}
