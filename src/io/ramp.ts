/** How many connections a download should use, found by hill climbing: double them for as long as that pays. */
import type { Fired } from '../catalog/source.ts';
import type { Clock } from '../host/host.ts';

/** A new connection's first moments say little: it starts slowly, or with a burst. */
const WARM_UP_MS = 100;
const TRIAL_MS = 300;
const TRIAL_ROUND_TRIPS = 4;
/** What more connections must multiply the throughput by. */
const GAIN = 1.25;
/** Less than this still to come is not worth another request. */
const WORTHWHILE_BYTES = 1 << 20;
const WORTHWHILE_MS = 1000;
/** After a trial that did not pay, the next waits this long, and each later one four times longer. */
const FIRST_REST_MS = 2000;

export interface Outlook {
  readonly bytesLeft: number;
  readonly latencyMs: number;
  /** How many servers there are to ask, and the most connections that they allow together. */
  readonly servers: number;
  readonly most: number;
}

export class Ramp {
  readonly #clock: Clock;
  readonly #fired: Fired;
  #width = 1;
  /** What the width on trial has to beat. */
  #before: { readonly width: number; readonly rate: number } | undefined;
  #restMs = FIRST_REST_MS;
  /** Bytes count from this time on. */
  #from: number;
  #measure: { readonly since: number; bytes: number; starvedMs: number } | undefined;

  constructor(clock: Clock, fired: Fired) {
    this.#clock = clock;
    this.#fired = fired;
    this.#from = clock.now() + WARM_UP_MS;
  }

  get width(): number {
    return this.#width;
  }

  /** The reader has waited for bytes this long. */
  starved(ms: number): void {
    if (this.#measure !== undefined) this.#measure.starvedMs += ms;
  }

  /** A measure begins and ends at an arrival, so that large chunks do not skew it. */
  arrived(bytes: number, outlook: () => Outlook): void {
    const now = this.#clock.now();
    const measure = this.#measure;
    if (measure === undefined) {
      if (now >= this.#from) this.#measure = { since: now, bytes: 0, starvedMs: 0 };
      return;
    }
    measure.bytes += bytes;
    const ms = now - measure.since;
    if (ms < TRIAL_MS || ms < TRIAL_ROUND_TRIPS * outlook().latencyMs) return;
    this.#measure = undefined;
    // Otherwise it is the reader that sets the pace.
    if (measure.starvedMs >= ms / 2) this.#judge(measure.bytes / ms, outlook());
  }

  #judge(rate: number, { bytesLeft, latencyMs, servers, most }: Outlook): void {
    if (bytesLeft < Math.max(WORTHWHILE_BYTES, rate * WORTHWHILE_MS)) return;
    const [width, before] = [this.#width, this.#before];
    const wider = Math.min(most, Math.max(2 * width, servers));
    const gave = `${width === 1 ? '1 connection' : `${width} connections`} gave ${speed(rate)}`;
    this.#before = undefined;
    if (before !== undefined && rate < GAIN * before.rate) {
      this.#width = before.width;
      this.#from = this.#clock.now() + this.#restMs;
      this.#restMs *= 4;
      this.#fired('drop connections', `${gave} against ${speed(before.rate)}, so back to ${before.width}`);
    } else if (wider > width) {
      this.#before = { width, rate };
      this.#width = wider;
      this.#from = this.#clock.now() + latencyMs + WARM_UP_MS;
      this.#fired('add connections', `${gave}, so trying ${wider}`);
    }
  }
}

/** From bytes a millisecond. */
export function speed(rate: number): string {
  return rate < 1000 ? `${Math.round(rate)} kB/s` : `${(rate / 1000).toFixed(1)} MB/s`;
}
