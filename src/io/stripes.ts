/**
 * Graduated declustering: one version of a file, fetched as ranges over several connections and servers, and given
 * in order. Each connection takes the next range when it is free, in a size that suits its pace, and a range that
 * stalls or lags is asked for again elsewhere. All of this happens only while the reader is waiting.
 */
import { messageOf } from '../data/errors.ts';
import type { Clock } from '../host/host.ts';
import { onAbort } from './abort.ts';
import { REVIEW_MS } from './gauge.ts';
import type { Arrival } from './http.ts';
import { Ramp, speed, type Outlook } from './ramp.ts';
import { Connection, Replica, type Sample, type Server } from './replica.ts';
import type { BrokerRequest, Downloader } from './request.ts';
import { Setback } from './setback.ts';
import type { Slice, Version } from './version.ts';
import { Bell } from './waiting.ts';

const MAX_CONNECTIONS = 16;
/** A range should take this long, so that its request costs little and a wrong guess is soon over. */
const RANGE_MS = 500;
const RANGE_ROUND_TRIPS = 8;
const MIN_RANGE_BYTES = 32 << 10;
const MAX_RANGE_BYTES = 4 << 20;
/** The most that may wait in memory for the bytes before it. */
const WINDOW_BYTES = 32 << 20;
/** A connection lags if another would finish its range in half the time, with this much to spare. */
const LAG_MS = 200;
const SAMPLE_BYTES = 4 << 10;

/** The bytes up to `reached` have come, and those that the reader has not taken are in `chunks`. */
interface Stripe {
  reached: number;
  end: number;
  readonly chunks: { readonly bytes: Uint8Array; readonly reserved: number }[];
  /** Its connection, and then those that hedge it. */
  connections: Connection[];
  /** Why it was last hedged. */
  trouble?: 'stall' | 'lag';
}

export interface Striping extends Downloader, Pick<BrokerRequest, 'signal' | 'meter'> {
  readonly clock: Clock;
  /** The first is the one that has begun to send. */
  readonly servers: readonly Server[];
}

export class Stripes {
  readonly #version: Version;
  readonly #size: number;
  readonly #setting: Striping;
  readonly #replicas: readonly Replica[];
  /** In order, from the reader's position to the end of the file. */
  readonly #stripes: Stripe[];
  readonly #ramp: Ramp;
  /** For the reader, and for the connections that wait for the reader. */
  readonly #news: Bell;
  readonly #demand: Bell;
  /** Those whose bytes there is no room for. */
  readonly #held = new Set<Connection>();
  #starving = false;
  #bytesLeft: number;
  #reserved = 0;
  #sample: Sample | undefined;
  #latencyMs: number;
  #pauseMs: number;
  #failure: unknown = new Setback('failed', 'the download stalled');

  /** `arrival` holds `slice`. */
  constructor(version: Version, arrival: Arrival, slice: Slice, setting: Striping) {
    const { clock, servers, fired } = setting;
    this.#version = version;
    this.#size = slice.size;
    this.#setting = setting;
    this.#replicas = servers
      .slice(0, version.portable ? undefined : 1)
      .map((server, index) => new Replica(server, index === 0));
    this.#stripes = [{ reached: slice.start, end: slice.size, chunks: [], connections: [] }];
    this.#ramp = new Ramp(clock, fired);
    [this.#news, this.#demand] = [new Bell(clock), new Bell(clock)];
    this.#bytesLeft = slice.size - slice.start;
    this.#latencyMs = this.#pauseMs = arrival.latencyMs;
    this.#connect(this.#replicas[0], this.#stripes[0], slice.end, arrival);
  }

  /** Throws once there is no one left to ask for the next byte. */
  async *chunks(): AsyncGenerator<Uint8Array> {
    const { clock, signal } = this.#setting;
    const unlisten = onAbort(signal, () => this.#close());
    let review = clock.now() + REVIEW_MS;
    try {
      for (let [front] = this.#stripes; front !== undefined; [front] = this.#stripes) {
        const chunk = front.chunks.shift();
        if (chunk !== undefined) {
          this.#release(chunk.reserved);
          yield chunk.bytes;
        } else if (front.reached === front.end) this.#stripes.shift();
        else if (clock.now() >= review) {
          // If it was this thread that was busy, the bytes of a silent connection are there and need only a turn.
          await clock.breathe();
          for (const stripe of this.#stripes) this.#hedge(stripe);
          review = clock.now() + REVIEW_MS;
        } else {
          this.#plan();
          const since = clock.now();
          this.#starving = true;
          this.#demand.ring();
          await this.#news.wait(signal, REVIEW_MS);
          this.#starving = false;
          this.#ramp.starved(clock.now() - since);
        }
        signal.throwIfAborted();
      }
    } finally {
      unlisten();
      this.#close();
    }
  }

  get #connections(): Connection[] {
    return this.#stripes.flatMap(({ connections }) => connections);
  }

  /** The pace of the fastest connection that there is, or would be. */
  get #bestRate(): number {
    const idle = this.#replicas.filter(({ open, room }) => open === 0 && room > 0);
    return Math.max(0, ...this.#connections.map(({ gauge }) => gauge.rate), ...idle.map(({ rate = 0 }) => rate));
  }

  readonly #outlook = (): Outlook => {
    const usable = this.#replicas.filter(({ room }) => room > 0);
    const most = Math.min(
      MAX_CONNECTIONS,
      usable.reduce((sum, { room }) => sum + room, 0),
    );
    return { bytesLeft: this.#bytesLeft, latencyMs: this.#latencyMs, servers: usable.length, most };
  };

  #plan(): void {
    const [front] = this.#stripes;
    const rescuer = front.connections.length === 0 ? (this.#choose() ?? this.#makeRoom()) : undefined;
    if (rescuer !== undefined) this.#assign(rescuer, front);
    while (this.#reserved < WINDOW_BYTES && this.#busy() < this.#ramp.width) {
      const replica = this.#choose();
      const stripe = replica && (this.#stripes.find(isVacant) ?? this.#shorten());
      if (replica === undefined || stripe === undefined) return;
      this.#assign(replica, stripe);
    }
  }

  /** For the range that the reader is waiting for, unless some connection is about to end anyway. */
  #makeRoom(): Replica | undefined {
    const connections = this.#connections;
    if (connections.some((connection) => !connection.gauge.stalled && !this.#held.has(connection))) return undefined;
    for (const connection of connections) this.#drop(connection);
    const replica = this.#replicas.find(({ room }) => room > 0);
    if (replica === undefined) throw this.#failure;
    return replica;
  }

  /** How many ranges are being fetched. One that will end within a round trip makes way for the next already. */
  #busy(): number {
    return this.#stripes.filter((stripe) => stripe.connections.length > 0 && msLeft(stripe) > this.#latencyMs).length;
  }

  /** The server with the fewest connections, and of those the fastest. One that has not been tried may be that. */
  #choose(among = this.#replicas): Replica | undefined {
    const pace = ({ rate = Number.MAX_VALUE }: Replica): number => rate;
    return among
      .filter(({ hasRoom }) => hasRoom)
      .sort((a, b) => a.open - b.open || pace(b) - pace(a))
      .at(0);
  }

  /** Towards the end ranges shrink, so that all connections finish together. */
  #rangeBytes(rate: number): number {
    const total = this.#connections.reduce((sum, { replica }) => sum + (replica.rate ?? rate), rate);
    const ms = Math.min(Math.max(RANGE_MS, RANGE_ROUND_TRIPS * this.#latencyMs), this.#bytesLeft / total);
    return Math.ceil(Math.min(MAX_RANGE_BYTES, Math.max(MIN_RANGE_BYTES, rate * ms || 0)));
  }

  #assign(replica: Replica, stripe: Stripe): void {
    if (this.#ramp.width > 1) this.#split(stripe, this.#rangeBytes(replica.rate ?? this.#bestRate));
    this.#connect(replica, stripe, stripe.end);
  }

  /** Takes the far part from a connection that was to fetch all the rest. */
  #shorten(): Stripe | undefined {
    const last = this.#stripes[this.#stripes.length - 1];
    if (last.connections.length !== 1 || msLeft(last) === Infinity) return undefined;
    const bytes = this.#rangeBytes(last.connections[0].gauge.rate);
    return last.end - last.reached > 2 * bytes && msLeft(last) > RANGE_MS ? this.#split(last, bytes) : undefined;
  }

  /** Leaves a stripe `bytes` to go, and makes another of the rest, unless that is too little. */
  #split(stripe: Stripe, bytes: number): Stripe | undefined {
    const rest = { reached: stripe.reached + bytes, end: stripe.end, chunks: [], connections: [] };
    if (rest.end - rest.reached < MIN_RANGE_BYTES) return undefined;
    stripe.end = rest.reached;
    this.#stripes.splice(this.#stripes.indexOf(stripe) + 1, 0, rest);
    return rest;
  }

  #hedge(stripe: Stripe): void {
    const { connections, reached, end } = stripe;
    if (connections.length === 0) return;
    const [{ gauge, replica: troubled }] = connections;
    const stalled = connections.every((connection) => connection.gauge.stalled);
    const lags =
      connections.length === 1 &&
      gauge.waitedMs >= gauge.patienceMs &&
      msLeft(stripe) > 2 * (this.#latencyMs + (end - reached) / this.#bestRate) + LAG_MS;
    if (!stalled && !lags) return;
    const others = this.#replicas.filter((each) => !connections.some(({ replica }) => replica === each));
    const promising = others.filter(({ rate = Infinity }) => stalled || rate > 2 * gauge.rate);
    const replica = this.#choose(promising) ?? (connections.length === 1 ? this.#choose([troubled]) : undefined);
    if (replica === undefined) return;
    const trouble = stalled ? `was silent for ${Math.round(gauge.silenceMs)} ms` : `slowed to ${speed(gauge.rate)}`;
    const asked = replica === troubled ? 'again' : `of ${replica.server.name}`;
    this.#setting.fired(
      'hedge',
      `${troubled.server.name} ${trouble} at byte ${reached}, so the range was asked ${asked}`,
    );
    stripe.trouble = stalled ? 'stall' : 'lag';
    this.#connect(replica, stripe, end);
  }

  #connect(replica: Replica, stripe: Stripe, end: number, arrival?: Arrival): void {
    const { clock, signal } = this.#setting;
    const slice = { start: stripe.reached, end, size: this.#size };
    const connection = new Connection(replica, slice, clock, this.#pauseMs, signal);
    stripe.connections.push(connection);
    void this.#run(connection, arrival);
  }

  async #run(connection: Connection, begun: Arrival | undefined): Promise<void> {
    try {
      const arrival = begun ?? (await connection.ask(this.#version, this.#sample));
      this.#latencyMs = arrival.latencyMs;
      for await (const chunk of connection.chunks(arrival)) await this.#receive(connection, chunk);
      if (!connection.released) throw new Setback('failed', `the response ended at byte ${connection.position}`);
    } catch (error) {
      if (!connection.released) this.#failed(connection, error);
    } finally {
      connection.close();
    }
  }

  async #receive(connection: Connection, chunk: Uint8Array): Promise<void> {
    const { meter, signal } = this.#setting;
    const [start, end] = [connection.position, connection.position + chunk.length];
    this.#pauseMs = connection.gauge.pauseMs;
    if (chunk.length > 0) this.#sample = { end, bytes: chunk.subarray(-SAMPLE_BYTES) };
    this.#settleHedge(connection);
    for (let stripe = this.#stripeOf(connection); stripe !== undefined; stripe = this.#stripeOf(connection)) {
      const fresh = chunk.subarray(stripe.reached - start, stripe.end - start);
      if (fresh.length > 0 && !this.#keep(fresh, stripe)) {
        this.#held.add(connection);
        await this.#demand.wait(signal);
        this.#held.delete(connection);
        continue;
      }
      stripe.reached += fresh.length;
      this.#bytesLeft -= fresh.length;
      meter.totalBytes = meter.bytes + this.#bytesLeft;
      connection.position = Math.min(end, stripe.reached);
      if (connection.position === connection.end || stripe.reached === stripe.end) this.#finish(connection, stripe);
      this.#ramp.arrived(fresh.length, this.#outlook);
      this.#news.ring();
      if (connection.position === end) return;
    }
  }

  #stripeOf(connection: Connection): Stripe | undefined {
    return this.#stripes.find(({ connections }) => connections.includes(connection));
  }

  /** The first to be heard from has won, though one that merely lags is heard from all the time. */
  #settleHedge(heard: Connection): void {
    const stripe = this.#stripeOf(heard);
    if (stripe === undefined || stripe.connections.length === 1) return;
    const [hedged] = stripe.connections;
    if (heard === hedged && stripe.trouble === 'lag') return;
    for (const connection of stripe.connections) if (connection !== heard) this.#drop(connection);
    if (heard.replica === hedged.replica) return;
    hedged.replica.room = 0;
    this.#setting.fired('failover', `${heard.replica.server.name} took over from ${hedged.replica.server.name}`);
  }

  /** A response that runs on past its stripe goes on with the next, if no other has begun to bring that. */
  #finish(connection: Connection, stripe: Stripe): void {
    const next = this.#stripes.at(this.#stripes.indexOf(stripe) + 1);
    if (stripe.reached === stripe.end)
      for (const other of stripe.connections) if (other !== connection) this.#drop(other);
    if (connection.position === connection.end || next?.reached !== connection.position) return this.#drop(connection);
    for (const other of next.connections) this.#drop(other);
    [stripe.connections, next.connections] = [[], [connection]];
  }

  /** A server that gives nothing on one connection is left with those that it has. */
  #failed(connection: Connection, error: unknown): void {
    const { replica, position, start } = connection;
    this.#drop(connection);
    if (replica === this.#replicas[0]) this.#failure = error;
    if (position === start) replica.room = Math.min(replica.room, replica.open);
    this.#setting.fired('drop connection', `to ${replica.server.name} at byte ${position}: ${messageOf(error)}`);
    this.#news.ring();
  }

  #drop(connection: Connection): void {
    const stripe = this.#stripeOf(connection);
    if (stripe !== undefined) stripe.connections = stripe.connections.filter((other) => other !== connection);
    connection.release();
  }

  /** The bytes that the reader is waiting for need no room. Others wait in memory only if they come in parallel. */
  #keep(bytes: Uint8Array, stripe: Stripe): boolean {
    const awaited = this.#starving && stripe === this.#stripes[0] && stripe.chunks.length === 0;
    const reserved = awaited ? 0 : bytes.length;
    const mayWait = this.#stripes.length > 1 && this.#reserved + reserved <= WINDOW_BYTES;
    if (!awaited && !(mayWait && this.#setting.budget.tryReserve(reserved))) return false;
    this.#reserved += reserved;
    stripe.chunks.push({ bytes, reserved });
    return true;
  }

  #release(bytes: number): void {
    this.#reserved -= bytes;
    this.#setting.budget.release(bytes);
  }

  #close(): void {
    for (const connection of this.#connections) this.#drop(connection);
    this.#stripes.length = 0;
    this.#release(this.#reserved);
    this.#demand.ring();
  }
}

function isVacant({ connections, reached, end }: Stripe): boolean {
  return connections.length === 0 && reached < end;
}

function msLeft({ connections, reached, end }: Stripe): number {
  return (end - reached) / connections[0].gauge.rate;
}
