import type { Clock } from '../host/host.ts';
import { Pace } from './pace.ts';
import type { Quota } from './quota.ts';
import type { BrokerRequest } from './request.ts';
import { Semaphore, sleep } from './waiting.ts';

/** The longest that a server may ask us to wait. */
export const MAX_WAIT_MS = 300_000;

/** Decides when the requests to one API or origin may go. Attempts are numbered in the order in which they went. */
export class Pacer {
  /** A request keeps its slot while it backs off, so a failing server is spared the rest of the queue. */
  readonly slots: Semaphore;
  readonly concurrency: number;
  /** How many ranges are being downloaded. They have given back their slots, but no more are added past the concurrency. */
  connections = 0;
  readonly #turnstile = new Semaphore(1);
  readonly #clock: Clock;
  readonly #pace: Pace;
  #sent = 0;
  #successes = 0;
  /** The attempts up to this one went before the pace last fell, so their refusals are no news. */
  #slowedAfter = 0;
  #pausedUntil = -Infinity;
  /** As of attempt `from`, the server will take those up to `last`, and no more before `until`. */
  #quota = { from: 0, last: Infinity, until: -Infinity };

  constructor(clock: Clock, concurrency: number, rateLimit: number | undefined) {
    this.#clock = clock;
    this.concurrency = concurrency;
    this.slots = new Semaphore(concurrency);
    this.#pace = new Pace(rateLimit);
  }

  get successes(): number {
    return this.#successes;
  }

  /** Waits until an attempt may go, and gives its number. */
  turn({ signal, meter }: BrokerRequest): Promise<number> {
    return this.#turnstile.hold(signal, async () => {
      for (let wait = this.#waitMs(); wait > 0; wait = this.#waitMs()) {
        await meter.throttledDuring(sleep(wait, this.#clock, signal));
      }
      this.#pace.sent(this.#clock.now());
      return ++this.#sent;
    });
  }

  #waitMs(): number {
    const { last, until } = this.#quota;
    return Math.max(this.#pace.due, this.#pausedUntil, this.#sent >= last ? until : -Infinity) - this.#clock.now();
  }

  accepted(attempt: number): void {
    this.#successes++;
    this.#pace.accepted(attempt > this.#slowedAfter);
  }

  refused(attempt: number): void {
    if (attempt <= this.#slowedAfter) return;
    this.#slowedAfter = this.#sent;
    this.#pace.refused(this.#clock.now());
  }

  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.now() + ms);
  }

  /** A quota that resets too late to wait for is left to the server to enforce. */
  noteQuota(attempt: number, { remaining, resetMs }: Quota): void {
    if (attempt < this.#quota.from || resetMs > MAX_WAIT_MS) return;
    this.#quota = { from: attempt, last: attempt + remaining, until: this.#clock.now() + resetMs };
  }
}
