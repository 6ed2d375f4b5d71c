import { EddylineError, SqlState } from '../data/errors.ts';
import type { Host } from '../host/host.ts';
import { checkUrl } from './allow.ts';
import { contentDecoded, joined } from './filters.ts';
import { follow, type Arrival } from './http.ts';
import { MAX_WAIT_MS, type Pacer } from './pacer.ts';
import { quotaOf, retryAfterMs } from './quota.ts';
import type { BrokerRequest } from './request.ts';
import { Backoff, Setback } from './setback.ts';
import { sleep } from './waiting.ts';

/** The server is still preparing its answer, and the body is not it. */
const NOT_READY = 202;
const RATE_LIMIT_WORDS = /rate.?limit|too many (?:concurrent )?requests|throttl/i;

/** Asks for a part of a resource, which the server may answer with any of `accept`. */
export interface Conditions {
  readonly headers: Readonly<Record<string, string>>;
  readonly accept: readonly number[];
}

/** One request, through all its attempts. */
export class Call {
  readonly #request: BrokerRequest;
  readonly #pacer: Pacer;
  readonly #timeoutMs: number;
  readonly #host: Host;
  #backoff = new Backoff();
  #attempted = false;
  /** The pacer's successes when this run of setbacks began. */
  #successesBefore = 0;

  constructor(request: BrokerRequest, pacer: Pacer, timeoutMs: number, host: Host) {
    this.#timeoutMs = timeoutMs;
    checkUrl(request.url, request.allow, 'this URL');
    this.#request = request;
    this.#pacer = pacer;
    this.#host = host;
  }

  /** Tries until an acceptable response has come and `take` has dealt with it. It holds a slot for that long. */
  run<T>(take: (arrival: Arrival) => T | Promise<T>, conditions?: Conditions): Promise<T> {
    return this.#inSlot(async () => {
      for (;;) {
        try {
          return await this.#attempt(take, conditions, true);
        } catch (error) {
          await this.recover(error);
        }
      }
    });
  }

  /** A single attempt, for a request that the caller can do without. It holds a slot until the headers are in. */
  once(conditions?: Conditions): Promise<Arrival> {
    return this.#inSlot(() => this.#attempt((arrival) => arrival, conditions, true));
  }

  /** Waits until the next attempt is due, or throws if there should be none. */
  async recover(error: unknown): Promise<void> {
    const { signal, meter } = this.#request;
    const { clock } = this.#host;
    signal.throwIfAborted();
    if (!(error instanceof Setback)) throw error;
    const { successes } = this.#pacer;
    // To lose a race for a quota is no reason to give up.
    if (this.#backoff.onlyRefusals && successes > this.#successesBefore) this.progressed();
    if (this.#backoff.failures === 0) this.#successesBefore = successes;
    const delay = this.#backoff.delayAfter(error, clock.now(), successes > 0);
    if (delay !== undefined) return meter.throttledDuring(sleep(delay, clock, signal));

    const { code, message, hint, cause } = error;
    const failure = new EddylineError(code, `${message}, after ${this.#backoff.failures} attempts`, { hint, cause });
    // The rest of this endpoint's queue would fare no better, but another endpoint may be sound.
    if (successes === this.#successesBefore) this.#pacer.slots.failWaiters(failure, meter);
    throw failure;
  }

  /** Forgets the setbacks so far. */
  progressed(): void {
    if (this.#backoff.failures > 0) this.#backoff = new Backoff();
  }

  #inSlot<T>(work: () => Promise<T>): Promise<T> {
    return this.#pacer.slots.hold(this.#request.signal, work, this.#request.meter);
  }

  async #attempt<T>(
    take: (arrival: Arrival) => T | Promise<T>,
    conditions: Conditions | undefined,
    mayRefresh: boolean,
  ): Promise<T> {
    const request = this.#request;
    const authenticator = request.api?.authenticator;
    // Before the turn, so that requests do not bunch up behind a refresh, and after it, since a token may expire.
    await authenticator?.credentials(request);
    const turn = await this.#pacer.turn(request);
    const credentials = (await authenticator?.credentials(request)) ?? {};
    if (this.#attempted) request.meter.retries++;
    this.#attempted = true;
    const idleMs = this.#backoff.idleMs(this.#timeoutMs);
    const arrival = await follow(request, { credentials, conditions: conditions?.headers ?? {}, idleMs }, this.#host);
    const { status, headers, trusted, exchange } = arrival;
    const quota = quotaOf(headers, this.#host.clock.now());
    if (quota !== undefined) this.#pacer.noteQuota(turn, quota);

    const whole = status >= 200 && status <= 299 && status !== NOT_READY && status !== 206;
    if (whole || request.accept?.includes(status) === true || conditions?.accept.includes(status) === true) {
      const taken = await take(arrival);
      this.#pacer.accepted(turn);
      return taken;
    }
    const telling = status === 403 || request.api?.explain !== undefined;
    if (!telling) void exchange.discard(arrival.body);
    const chunks = telling ? await exchange.discard(contentDecoded(arrival.body, headers, this.#host)) : [];
    const text = new TextDecoder().decode(joined(chunks));
    const refused = status === 403 ? this.#blamesRate(arrival, text) : status === 429;
    if (status === 401 && trusted && mayRefresh && authenticator?.refused !== undefined) {
      authenticator.refused(credentials);
      return this.#attempt(take, conditions, false);
    }
    if (!refused && status !== NOT_READY && status !== 408 && status < 500) throw this.#rejection(arrival, text);
    if (refused) this.#pacer.refused(turn);
    this.#pause(arrival, refused && quota?.remaining === 0 ? quota.resetMs : 0);
    const hint = refused ? "Try again later, or lower the API's rate_limit or concurrency in the catalog." : undefined;
    throw new Setback(refused ? 'refused' : 'failed', answered(arrival), { hint });
  }

  /** Some APIs say 403 for 429. */
  #blamesRate({ headers }: Arrival, body: string): boolean {
    return (
      headers['retry-after'] !== undefined ||
      quotaOf(headers, this.#host.clock.now())?.remaining === 0 ||
      RATE_LIMIT_WORDS.test(body)
    );
  }

  #pause(arrival: Arrival, defaultMs: number): void {
    const ms = retryAfterMs(arrival.headers, this.#host.clock.now()) ?? defaultMs;
    if (ms <= MAX_WAIT_MS) return this.#pacer.pause(ms);
    const message = `${answered(arrival)} and asks for a wait of ${Math.ceil(ms / 1000)} s`;
    const hint = `Eddyline waits ${MAX_WAIT_MS / 1000} s at most. Run the query again later.`;
    const failure = new EddylineError(SqlState.connectionFailure, message, { hint });
    this.#pacer.slots.failWaiters(failure);
    throw failure;
  }

  #rejection(arrival: Arrival, body: string): EddylineError {
    const { status } = arrival;
    const code = status === 404 || status === 410 ? SqlState.undefinedFile : SqlState.connectionFailure;
    if (status === 206) {
      return new EddylineError(code, 'the server sent only a part of it (206), though the whole was asked for');
    }
    const advice =
      this.#request.api === undefined
        ? 'A user name and password go in the URL: https://user:password@host/.'
        : "Check the API's auth in the catalog. Credentials go only to the origin of its base_url.";
    const { reason, hint = status === 401 ? advice : undefined } =
      this.#request.api?.explain?.(body, arrival.headers) ?? {};
    return new EddylineError(code, answered(arrival) + (reason === undefined ? '' : ` (${reason})`), { hint });
  }
}

/** The body is left out, since servers quote credentials in it. */
function answered({ status, statusText }: Arrival): string {
  return `the server answered ${status} ${statusText}`.trim();
}
