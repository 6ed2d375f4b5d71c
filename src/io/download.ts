import { EddylineError, SqlState } from '../data/errors.ts';
import type { Hash, Host } from '../host/host.ts';
import type { Call, Conditions } from './call.ts';
import { contentLength } from './exchange.ts';
import { codingsOf, contentDecoded } from './filters.ts';
import type { Arrival } from './http.ts';
import type { Meter } from './request.ts';
import { Setback } from './setback.ts';

/**
 * A body that goes on where it broke off. It asks for the rest by Range if a strong ETag vouches for it. Otherwise it
 * fetches the whole again, and skips what it has delivered once that proves to be the same. Positions are in decoded
 * bytes, since a server need not compress alike twice.
 */
export class Download {
  readonly #call: Call;
  readonly #meter: Meter;
  readonly #host: Host;
  /** Of all that has been delivered. */
  readonly #hash: Hash;
  #position = 0;
  /** The latest response that began at the first byte. */
  #whole: Arrival;
  #rangesWork = true;

  constructor(first: Arrival, call: Call, meter: Meter, host: Host) {
    this.#whole = first;
    this.#call = call;
    this.#meter = meter;
    this.#host = host;
    this.#hash = host.createHash();
    this.#expect(first);
  }

  async *chunks(): AsyncGenerator<Uint8Array> {
    for (let rest = this.#unseen(this.#whole); ; rest = await this.#resume()) {
      try {
        for await (const chunk of rest) {
          this.#hash.update(chunk);
          this.#position += chunk.length;
          this.#call.progressed();
          yield chunk;
        }
        return;
      } catch (error) {
        await this.#call.recover(error);
      }
    }
  }

  async #resume(): Promise<AsyncGenerator<Uint8Array>> {
    const arrival = await this.#call.run((response) => response, this.#range());
    this.#expect(arrival);
    if (arrival.status !== 206 && arrival.status !== 412 && arrival.status !== 416) return this.#unseen(arrival);
    const size = this.#sizeIfContinued(arrival);
    if (size !== undefined) return this.#slice(arrival, size);
    arrival.exchange.close();
    this.#rangesWork = false;
    return this.#resume();
  }

  #expect({ headers }: Arrival): void {
    const length = contentLength(headers);
    this.#meter.totalBytes = length === undefined ? undefined : this.#meter.bytes + length;
  }

  #range(): Conditions | undefined {
    const { headers } = this.#whole;
    const { etag = '' } = headers;
    if (!this.#rangesWork || this.#position === 0 || !etag.startsWith('"') || codingsOf(headers).length > 0) {
      return undefined;
    }
    return {
      headers: { range: `bytes=${this.#position}-`, 'if-range': etag, 'accept-encoding': 'identity' },
      accept: [206, 412, 416],
    };
  }

  /** The size of the resource, if this is the next part of the very same one. Some servers ignore If-Range. */
  #sizeIfContinued({ status, headers, url }: Arrival): number | undefined {
    const whole = this.#whole;
    const [, start, size] = (/^bytes (\d+)-\d+\/(\d+)$/i.exec(headers['content-range'] ?? '') ?? []).map(Number);
    const continues =
      status === 206 &&
      start === this.#position &&
      size === (contentLength(whole.headers) ?? size) &&
      headers.etag === whole.headers.etag &&
      url.origin + url.pathname === whole.url.origin + whole.url.pathname &&
      codingsOf(headers).length === 0;
    return continues ? size : undefined;
  }

  async *#slice({ body }: Arrival, size: number): AsyncGenerator<Uint8Array> {
    yield* body;
    if (this.#position > size) throw changed();
    if (this.#position < size) throw new Setback('failed', `the response ended at byte ${this.#position} of ${size}`);
  }

  /** What follows the delivered bytes in a whole response. If they match, the result is all of this one version. */
  async *#unseen(arrival: Arrival): AsyncGenerator<Uint8Array> {
    // The reader has taken the next page's address from the first response.
    if (arrival.headers.link !== this.#whole.headers.link) {
      arrival.exchange.close();
      throw changed();
    }
    const prefix = this.#host.createHash();
    let skip = this.#position;
    if (skip === 0) this.#whole = arrival;
    for await (const chunk of contentDecoded(arrival.body, arrival.headers, this.#host)) {
      const seen = chunk.subarray(0, skip);
      prefix.update(seen);
      skip -= seen.length;
      if (seen.length > 0 && skip === 0) {
        if (prefix.digest() !== this.#hash.digest()) throw changed();
        this.#whole = arrival;
      }
      if (seen.length < chunk.length) yield chunk.subarray(seen.length);
    }
    if (skip > 0) throw changed();
  }
}

function changed(): EddylineError {
  return new EddylineError(SqlState.sourceChanged, 'the download broke off, and the resource has changed since', {
    hint: 'Run the query again.',
  });
}
