import type { Clock } from '../host/host.ts';

/** How often to look again at what is being waited for. */
export const REVIEW_MS = 50;

/** How long a rate and a pause are remembered, in time spent waiting. */
const RATE_MEMORY_MS = 1000;
const PAUSE_MEMORY_MS = 20_000;
/** A stall is a silence this many times the longest recent pause, and longer than TCP takes to resend a packet. */
const STALL_PAUSES = 4;
const MIN_STALL_MS = 300;

/** The pace at which something arrives. Only the time spent waiting for it counts, so back-pressure is no slowness. */
export class Gauge {
  readonly #clock: Clock;
  #waitingSince: number | undefined;
  #waitedMs = 0;
  #recentUnits = 0;
  #recentMs = 0;
  #pauseMs: number;

  /** `pauseMs` is one that is already known to be usual. */
  constructor(clock: Clock, pauseMs = 0) {
    this.#clock = clock;
    this.#pauseMs = pauseMs;
  }

  /** The wait so far for the next arrival. */
  get silenceMs(): number {
    return this.#waitingSince === undefined ? 0 : this.#clock.now() - this.#waitingSince;
  }

  get waitedMs(): number {
    return this.#waitedMs + this.silenceMs;
  }

  /** Units a millisecond. */
  get rate(): number {
    return this.#recentUnits / Math.max(1, this.#recentMs + this.silenceMs);
  }

  /** The longest recent wait. */
  get pauseMs(): number {
    return this.#pauseMs;
  }

  /** The silence that amounts to a stall. */
  get patienceMs(): number {
    return Math.max(MIN_STALL_MS, STALL_PAUSES * this.#pauseMs);
  }

  get stalled(): boolean {
    return this.silenceMs >= this.patienceMs;
  }

  wait(): void {
    this.#waitingSince ??= this.#clock.now();
  }

  arrived(units: number): void {
    const ms = this.silenceMs;
    const kept = Math.exp(-ms / RATE_MEMORY_MS);
    this.#waitingSince = undefined;
    this.#waitedMs += ms;
    this.#recentUnits = this.#recentUnits * kept + units;
    this.#recentMs = this.#recentMs * kept + ms;
    this.#pauseMs = Math.max(ms, this.#pauseMs * Math.exp(-ms / PAUSE_MEMORY_MS));
  }
}
