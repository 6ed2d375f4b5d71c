/** The places that one version of a file can be had from, and the connections to them. */
import type { Clock } from '../host/host.ts';
import { lifetimeWithin } from './abort.ts';
import type { Call } from './call.ts';
import { joined } from './filters.ts';
import { Gauge } from './gauge.ts';
import type { Arrival } from './http.ts';
import type { Pacer } from './pacer.ts';
import { Setback } from './setback.ts';
import type { Slice, Version } from './version.ts';

/** A URL, as the broker offers it. */
export interface Server {
  /** It holds no secrets. */
  readonly name: string;
  readonly pacer: Pacer;
  /** The most connections that one download may have to it. */
  readonly connections: number;
  call(signal: AbortSignal): Call;
}

/** Some bytes of the file, which stop at the offset `end`. */
export interface Sample {
  readonly end: number;
  readonly bytes: Uint8Array;
}

/** What one download has learnt of a server. */
export class Replica {
  readonly server: Server;
  /** How many connections it is thought to bear. None, once it has proved useless. */
  room: number;
  open = 0;
  /** Bytes a millisecond, on the connection that was last heard from. */
  rate: number | undefined;
  /** It is the server that began the download, or has matched a sample of it. */
  trusted: boolean;

  constructor(server: Server, trusted: boolean) {
    this.trusted = trusted;
    this.server = server;
    this.room = server.connections;
  }

  get hasRoom(): boolean {
    return this.open < this.room && this.server.pacer.connections < this.server.pacer.concurrency;
  }
}

/** One request for bytes of the file, with no second attempt. */
export class Connection {
  readonly replica: Replica;
  /** The offset of the next byte to come, and the one at which the response ends. */
  position: number;
  end: number;
  readonly start: number;
  readonly gauge: Gauge;
  readonly #lifetime: AbortController;
  #arrival: Arrival | undefined;
  #released = false;

  constructor(replica: Replica, { start, end }: Slice, clock: Clock, pauseMs: number, signal: AbortSignal) {
    this.replica = replica;
    this.start = this.position = start;
    this.end = end;
    this.gauge = new Gauge(clock, pauseMs);
    this.#lifetime = lifetimeWithin(signal);
    replica.open++;
    replica.server.pacer.connections++;
  }

  get released(): boolean {
    return this.#released;
  }

  /** Asks for its range. A mirror first has to match the sample, since an ETag may be a digest of only size and time. */
  async ask(version: Version, sample: Sample | undefined): Promise<Arrival> {
    this.gauge.wait();
    if (!this.replica.trusted) await this.#examine(version, sample);
    const { arrival, slice } = await this.#fetch(version, this.start, this.end);
    this.end = slice.end;
    return arrival;
  }

  async #examine(version: Version, sample: Sample | undefined): Promise<void> {
    if (sample === undefined) throw new Setback('failed', 'there are no bytes yet to compare its own with');
    const { arrival } = await this.#fetch(version, sample.end - sample.bytes.length, sample.end);
    const theirs = joined(await arrival.exchange.discard(arrival.body));
    if (!sample.bytes.every((byte, index) => byte === theirs[index]))
      throw new Setback('failed', 'it did not send the same bytes, though it has the same ETag');
    this.replica.trusted = true;
    this.gauge.arrived(0);
    this.gauge.wait();
  }

  async #fetch(version: Version, start: number, end: number): Promise<{ arrival: Arrival; slice: Slice }> {
    const arrival = await this.replica.server.call(this.#lifetime.signal).once(version.range(start, end));
    const slice = version.sliceIn(arrival, start);
    if (slice === undefined) throw new Setback('failed', 'the server did not send that range of the same version');
    return { arrival, slice };
  }

  async *chunks(arrival: Arrival): AsyncGenerator<Uint8Array> {
    this.#arrival = arrival;
    this.gauge.wait();
    for await (const chunk of arrival.body) {
      if (this.#released) return;
      this.gauge.arrived(chunk.length);
      this.replica.rate = this.gauge.rate;
      yield chunk.subarray(0, this.end - this.position);
      this.gauge.wait();
    }
  }

  /** Gives up its place. A response that has been read to its last byte may then end, and leave its socket for reuse. */
  release(): void {
    if (this.#released) return;
    this.#released = true;
    this.replica.open--;
    this.replica.server.pacer.connections--;
    if (this.position < this.end) this.close();
  }

  close(): void {
    this.#lifetime.abort();
    if (this.position < this.end) this.#arrival?.exchange.close();
  }
}
