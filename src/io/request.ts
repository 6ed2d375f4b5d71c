/** What a source asks of the broker, and what it gets back. */
import type { SourceContext } from '../catalog/source.ts';
import type { HttpResponse } from '../host/host.ts';
import type { AllowList } from './allow.ts';

export interface BrokerRequest {
  readonly url: URL;
  /** The default is GET. A POST must only read, since it may be repeated. */
  readonly method?: 'GET' | 'POST';
  /** Like the body and the credentials, they go only to the API's origin, or without an API to that of `url`. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  /** Without it, the request is paced with the others to its origin. */
  readonly api?: Api;
  /** The statuses that count as an answer besides 2xx, as 404 does for a look-up. */
  readonly accept?: readonly number[];
  readonly allow: AllowList;
  readonly signal: AbortSignal;
  readonly meter: Meter;
  /** With it, a streamed response may be fetched in parallel ranges, and asked for again when it stalls. */
  readonly downloader?: Downloader;
}

export type Downloader = Pick<SourceContext, 'budget' | 'fired'>;

/** What a catalog knows about a file that its URL does not say. */
export interface Mirroring {
  /** For the log of rules. It holds no secrets. */
  readonly name: string;
  /** Other URLs that may hold the same bytes. */
  readonly mirrors: readonly (Pick<BrokerRequest, 'url' | 'allow' | 'meter'> & { readonly name: string })[];
  /** The most connections that a download may have to an origin, where that has been declared. */
  concurrencyAt(origin: string): number | undefined;
  /** Resolves once more bytes are wanted. A mirror that has lost the work reads nothing ahead. */
  readonly wanted?: () => Promise<void> | undefined;
}

export interface Api {
  /** Requests with the same name and origin share one pace. */
  readonly name: string;
  /** As `URL.origin` gives it. */
  readonly origin: string;
  /** Requests a second. Without it, the pace is learnt from refusals and quota headers. */
  readonly rateLimit?: number;
  /** The most requests in flight at once. */
  readonly concurrency?: number;
  readonly authenticator?: Authenticator;
  /** What the start of a refusal's body means. It must quote nothing that could be a secret. */
  explain?(body: string, headers: HttpResponse['headers']): { readonly reason?: string; readonly hint?: string };
}

export interface Credentials {
  readonly headers?: Readonly<Record<string, string>>;
  readonly query?: Readonly<Record<string, string>>;
}

export interface Authenticator {
  /** Called before every attempt, so it must keep what it fetches. Its own requests must not name the API. */
  credentials(request: BrokerRequest): Credentials | Promise<Credentials>;
  /**
   * The server answered 401 to the very object that `credentials` gave. If that is still the current one, the next
   * call must fetch another, once for all callers. Absent if there is no other to be had.
   */
  refused?(credentials: Credentials): void;
}

/** The counts of one source's requests, as the broker keeps them. It is a Transfer. */
export class Meter {
  /** As sent, so before decompression. */
  bytes = 0;
  /** Known only for a streamed response. */
  totalBytes: number | undefined;
  /** Redirects and retries included. */
  requests = 0;
  retries = 0;
  #waiting = 0;

  get throttled(): boolean {
    return this.#waiting > 0;
  }

  throttledDuring(wait: Promise<void>): Promise<void> {
    this.#waiting++;
    return wait.finally(() => this.#waiting--);
  }
}

export interface Reply<Body> {
  readonly status: number;
  readonly headers: HttpResponse['headers'];
  /** After redirects, and without the credentials that the broker added. Relative links start here. */
  readonly url: URL;
  /** With any Content-Encoding undone. */
  readonly body: Body;
}
