import { EddylineError, SqlState } from '../data/errors.ts';
import type { Host } from '../host/host.ts';
import { Call } from './call.ts';
import { Download } from './download.ts';
import { contentDecoded, joined } from './filters.ts';
import type { Arrival } from './http.ts';
import { Pacer } from './pacer.ts';
import type { Server } from './replica.ts';
import type { BrokerRequest, Mirroring, Reply } from './request.ts';
import { DEFAULT_TIMEOUT_MS } from './setback.ts';

const API_CONCURRENCY = 16;
const ORIGIN_CONCURRENCY = 64;
/** To one server, for one file. */
const DOWNLOAD_CONNECTIONS = 8;
const MAX_WHOLE_BYTES = 256 << 20;

/**
 * Makes a connection's HTTP requests: it paces them, repeats them, and remembers each server's pace between queries.
 * Its errors hold no secrets, and the caller adds the source's name to them.
 */
export class Broker {
  readonly #host: Host;
  readonly #timeoutMs: () => number;
  #pacers = new Map<string, Pacer>();
  #mirroring: Mirroring | undefined;

  /** `timeoutMs` gives the silence that a request's first attempt is allowed. */
  constructor(host: Host, timeoutMs = (): number => DEFAULT_TIMEOUT_MS) {
    this.#timeoutMs = timeoutMs;
    this.#host = host;
  }

  /** The same broker, for the downloads of one entry of a catalog. */
  mirrored(mirroring: Mirroring): Broker {
    const view = new Broker(this.#host, this.#timeoutMs);
    view.#pacers = this.#pacers;
    view.#mirroring = mirroring;
    return view;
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
    return call.run((arrival) => replyOf(arrival, this.download(arrival, call, request)));
  }

  /** The body of a whole response to `call`, by whatever further requests that takes. */
  download(arrival: Arrival, call: Call, request: BrokerRequest): AsyncIterable<Uint8Array> {
    const { signal } = request;
    const { name = 'the server', mirrors = [], wanted } = this.#mirroring ?? {};
    const servers = [
      this.#server(request, name),
      ...mirrors.map((mirror) => this.#server({ ...mirror, signal }, mirror.name)),
    ];
    return new Download(arrival, call, { ...request, servers, wanted }, this.#host).chunks();
  }

  /** For a caller that sets conditions of its own, and reads the response itself. */
  call(request: BrokerRequest): Call {
    return new Call(request, this.#pacerOf(request), this.#timeoutMs(), this.#host);
  }

  #server(request: BrokerRequest, name: string): Server {
    const connections = Math.min(DOWNLOAD_CONNECTIONS, this.#mirroring?.concurrencyAt(request.url.origin) ?? Infinity);
    return { name, connections, pacer: this.#pacerOf(request), call: (signal) => this.call({ ...request, signal }) };
  }

  #pacerOf({ api, url }: BrokerRequest): Pacer {
    const key = api === undefined ? url.origin : `${api.origin} ${api.name}`;
    const concurrency = api === undefined ? ORIGIN_CONCURRENCY : (api.concurrency ?? API_CONCURRENCY);
    const pacer = this.#pacers.get(key) ?? new Pacer(this.#host.clock, concurrency, api?.rateLimit);
    this.#pacers.set(key, pacer);
    return pacer;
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
