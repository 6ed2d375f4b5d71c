import { EddylineError, SqlState } from '../data/errors.ts';
import type { Hash, Host } from '../host/host.ts';
import { lifetimeWithin } from './abort.ts';
import type { Call } from './call.ts';
import { contentLength } from './exchange.ts';
import { contentDecoded } from './filters.ts';
import { Gauge } from './gauge.ts';
import type { Arrival } from './http.ts';
import type { Server } from './replica.ts';
import type { BrokerRequest, Downloader, Mirroring } from './request.ts';
import { Stripes } from './stripes.ts';
import { Version, type Slice } from './version.ts';

/** To fetch a file again from its start is dear, so a server without ranges is allowed at least this silence. */
const REFETCH_AFTER_MS = 3000;

/** For a caller that keeps no log and has no memory to lend, so that nothing is fetched out of order. */
const FRUGAL: Downloader = { budget: { tryReserve: () => false, release() {}, buffer: (open) => open() }, fired() {} };

interface Order extends Pick<BrokerRequest, 'signal' | 'meter' | 'downloader'>, Pick<Mirroring, 'wanted'> {
  /** The URL itself, and then its mirrors. */
  readonly servers: readonly Server[];
}

type Chunks = AsyncGenerator<Uint8Array, void>;

/** A whole response, and what it has just brought. */
interface Step {
  readonly arrival: Arrival;
  readonly chunks: Chunks;
  readonly next: IteratorResult<Uint8Array, void>;
}

/**
 * A body that goes on where it broke off. It asks for the rest by Range if a strong validator vouches for it. Otherwise
 * it fetches the whole again, and skips what it has delivered once that proves to be the same. Positions are in decoded
 * bytes, since a server need not compress alike twice.
 */
export class Download {
  readonly #call: Call;
  readonly #order: Order & Downloader;
  readonly #host: Host;
  /** Of all that has been delivered. */
  readonly #hash: Hash;
  #position = 0;
  /** The response that began at the first byte, and of whose version all the delivered bytes are. */
  #whole: Arrival;
  #rangesWork = true;

  constructor(first: Arrival, call: Call, order: Order, host: Host) {
    const { budget, fired } = order.downloader ?? FRUGAL;
    this.#whole = first;
    this.#call = call;
    this.#order = { ...order, budget, fired };
    this.#host = host;
    this.#hash = host.createHash();
    this.#expect(first);
  }

  async *chunks(): Chunks {
    for (let rest = this.#fromStart(this.#whole); ; rest = await this.#resume()) {
      try {
        for await (const chunk of rest) {
          this.#hash.update(chunk);
          this.#position += chunk.length;
          this.#call.progressed();
          yield chunk;
          await this.#order.wanted?.();
        }
        return;
      } catch (error) {
        await this.#call.recover(error);
      }
    }
  }

  async #resume(): Promise<Chunks> {
    const version = this.#rangesWork && this.#position > 0 ? Version.of(this.#whole) : undefined;
    const arrival = await this.#call.run((response) => response, version?.range(this.#position));
    this.#expect(arrival);
    if (version === undefined || ![206, 412, 416].includes(arrival.status)) return this.#fromStart(arrival);
    const slice = version.sliceIn(arrival, this.#position);
    if (slice !== undefined) return this.#striped(version, arrival, slice);
    arrival.exchange.close();
    this.#rangesWork = false;
    return this.#resume();
  }

  #expect({ headers }: Arrival): void {
    const { meter } = this.#order;
    const length = contentLength(headers);
    meter.totalBytes = length === undefined ? undefined : meter.bytes + length;
  }

  #fromStart(arrival: Arrival): Chunks {
    const { headers } = arrival;
    const [version, size] = [Version.of(arrival), contentLength(headers)];
    const offersRanges = /\bbytes\b/i.test(headers['accept-ranges'] ?? '');
    const fresh = this.#position === 0 && headers.link === this.#whole.headers.link;
    if (!fresh || !offersRanges || version === undefined || !size) return this.#hedged(arrival);
    this.#whole = arrival;
    return this.#striped(version, arrival, { start: 0, end: size, size });
  }

  #striped(version: Version, arrival: Arrival, slice: Slice): Chunks {
    return new Stripes(version, arrival, slice, { ...this.#order, clock: this.#host.clock }).chunks();
  }

  /** A whole response that stalls races another. Whichever first brings new bytes goes on alone. */
  async *#hedged(arrival: Arrival): Chunks {
    const gauge = new Gauge(this.#host.clock, arrival.latencyMs);
    // Without a length it may be a feed, whose pauses are its own and whose start will not come again.
    const repeatable = contentLength(arrival.headers) !== undefined;
    let reader = { arrival, chunks: this.#unseen(arrival) };
    try {
      for (let begun = false; ; begun = true) {
        gauge.wait();
        const stepping = stepOf(reader);
        const patienceMs = Math.max(REFETCH_AFTER_MS, gauge.patienceMs, gauge.waitedMs);
        const { next, ...winner } = await (begun && repeatable ? this.#race(stepping, patienceMs) : stepping);
        if (winner.arrival !== reader.arrival) reader.arrival.exchange.close();
        reader = winner;
        if (next.done === true) return;
        gauge.arrived(next.value.length);
        this.#whole = reader.arrival;
        yield next.value;
      }
    } finally {
      void reader.chunks.return(undefined);
    }
  }

  /** A rival that fails leaves the first response to its timeout. */
  #race(stepping: Promise<Step>, patienceMs: number): Promise<Step> {
    const { signal, servers, fired } = this.#order;
    const { clock } = this.#host;
    let state: 'waiting' | 'heard' | 'overtaken' = 'waiting';
    let rival: AbortController | undefined;
    return new Promise<Step>((resolve, reject) => {
      const challenge = async (): Promise<void> => {
        // If it was this thread that was busy, the bytes are there and need only a turn.
        await clock.breathe();
        if (state !== 'waiting') return;
        const silence = `silent for ${Math.round(patienceMs)} ms at byte ${this.#position}`;
        fired('hedge', `${servers[0].name} was ${silence}, so the file was asked for again`);
        rival = lifetimeWithin(signal);
        const arrival = await servers[0].call(rival.signal).once();
        const step = await stepOf({ arrival, chunks: this.#unseen(arrival) });
        state = 'overtaken';
        resolve(step);
      };
      const cancel = clock.after(patienceMs, () => void challenge().catch(() => {}));
      const heard = (): void => {
        cancel();
        if (state === 'waiting') rival?.abort();
        state = 'heard';
      };
      stepping.finally(heard).then(resolve, reject);
    });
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
    for await (const chunk of contentDecoded(arrival.body, arrival.headers, this.#host)) {
      const seen = chunk.subarray(0, skip);
      prefix.update(seen);
      skip -= seen.length;
      if (seen.length > 0 && skip === 0 && prefix.digest() !== this.#hash.digest()) throw changed();
      if (seen.length < chunk.length) yield chunk.subarray(seen.length);
    }
    if (skip > 0) throw changed();
  }
}

async function stepOf({ arrival, chunks }: Omit<Step, 'next'>): Promise<Step> {
  return { arrival, chunks, next: await chunks.next() };
}

function changed(): EddylineError {
  return new EddylineError(SqlState.sourceChanged, 'the download broke off, and the resource has changed since', {
    hint: 'Run the query again.',
  });
}
