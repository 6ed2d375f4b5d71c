import type { Conditions } from './call.ts';
import { contentLength } from './exchange.ts';
import { codingsOf } from './filters.ts';
import type { Arrival } from './http.ts';

/** A run as long as a digest of the content in hex or base64. The parts of a size-and-time ETag are all shorter. */
const DIGEST = /[A-Za-z\d+/]{27}/;
/** A date tells versions apart only if the second that it names was over when it was sent. */
const SETTLED_MS = 2000;

/** The bytes from `start` up to `end` of a resource of `size`. */
export interface Slice {
  readonly start: number;
  readonly end: number;
  readonly size: number;
}

/** The bytes of one whole response, as a strong validator names them, so that parts of them can be asked for. */
export class Version {
  readonly #whole: Arrival;
  readonly #header: string;
  readonly #validator: string;

  private constructor(whole: Arrival, header: string) {
    this.#whole = whole;
    this.#header = header;
    this.#validator = whole.headers[header] as string;
  }

  /** Undefined if nothing vouches for the bytes, or if they are compressed for the journey, and need not be twice alike. */
  static of(whole: Arrival): Version | undefined {
    const { etag, date = '', 'last-modified': modified = '' } = whole.headers;
    if (codingsOf(whole.headers).length > 0) return undefined;
    if (etag !== undefined) return etag.startsWith('"') ? new Version(whole, 'etag') : undefined;
    return Date.parse(date) - Date.parse(modified) >= SETTLED_MS ? new Version(whole, 'last-modified') : undefined;
  }

  /**
   * Whether the validator means the same at another URL. A counter or a date does not: two servers may well give one
   * such ETag to different bytes.
   */
  get portable(): boolean {
    return this.#header === 'etag' && DIGEST.test(this.#validator);
  }

  /** Without `end`, all the rest. */
  range(start: number, end?: number): Conditions {
    const range = `bytes=${start}-${end === undefined ? '' : end - 1}`;
    return { headers: { range, 'if-range': this.#validator, 'accept-encoding': 'identity' }, accept: [206, 412, 416] };
  }

  /** What a response holds, if that is this version from `start` on. Some servers ignore If-Range. */
  sliceIn({ status, headers, url }: Arrival, start: number): Slice | undefined {
    const whole = this.#whole;
    const [, first, last, size] = (/^bytes (\d+)-(\d+)\/(\d+)$/i.exec(headers['content-range'] ?? '') ?? []).map(
      Number,
    );
    const length = last + 1 - start;
    const continues =
      status === 206 &&
      first === start &&
      length > 0 &&
      last < size &&
      length === (contentLength(headers) ?? length) &&
      size === (contentLength(whole.headers) ?? size) &&
      headers[this.#header] === this.#validator &&
      (this.portable || url.origin + url.pathname === whole.url.origin + whole.url.pathname) &&
      codingsOf(headers).length === 0;
    return continues ? { start, end: last + 1, size } : undefined;
  }
}
