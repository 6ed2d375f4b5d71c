/** The rate at which to send, found as TCP finds its window: a slow start, then steep falls and gentle rises. */

const FIRST_GUESS = 10;
const DECREASE = 0.75;
/** When hardly anything was accepted between two refusals, the rate is far too high. */
const STEEP_DECREASE = 0.5;
const FEW = 3;
/** The share by which the rate rises in a second without refusals, or at low rates in two requests. */
const GROWTH = 0.04;

/**
 * A declared limit says how fast the server's bucket fills, but not how much it holds. So most of a second's worth of
 * requests go ahead of their turn, this much faster: gently enough that a small bucket refuses only one or two.
 */
const HASTE = 1.5;
const BURST_MS = 800;
/** Timers are about this late, which high rates must make up for. */
const TIMER_MS = 2;

export class Pace {
  readonly #limit: number;
  /** Requests a second. */
  #rate: number;
  #slowStart = false;
  /** Since the last refusal. */
  #accepted = 0;
  /** How far ahead of its turn a request may go. */
  #burstMs: number;
  /** The next request's turn at an even pace, and the soonest that haste allows. */
  #turn = -Infinity;
  #soonest = -Infinity;

  constructor(limit = Infinity) {
    this.#limit = this.#rate = limit;
    this.#burstMs = limit === Infinity ? 0 : Math.max(0, BURST_MS - 1000 / limit);
  }

  /** When the next request may go. */
  get due(): number {
    return Math.max(this.#turn - this.#burstMs, this.#soonest);
  }

  sent(now: number): void {
    const gap = 1000 / this.#rate;
    const start = gap < 2 * TIMER_MS ? now - TIMER_MS : now;
    this.#turn = Math.max(this.#turn, start) + gap;
    this.#soonest = Math.max(this.#soonest, start) + gap / HASTE;
  }

  /** Only a request that went at the present rate is a reason to raise it. */
  accepted(atPresentRate: boolean): void {
    this.#accepted++;
    if (!atPresentRate) return;
    const rise = this.#slowStart ? 1 : GROWTH * Math.min(1, this.#rate / 2);
    this.#rate = Math.min(this.#limit, this.#rate + rise);
  }

  /** Call it once for all the refusals of requests that were in flight together. */
  refused(now: number): void {
    if (this.#rate === Infinity) {
      this.#rate = FIRST_GUESS;
      this.#slowStart = true;
    } else if (this.#burstMs > 0) {
      // The lead that was refused shows about how much the bucket holds. Any lead that is kept makes up for late
      // timers, which without one lose their lateness at every request.
      const lead = Math.min(this.#burstMs, this.#turn - now);
      this.#burstMs = Math.max(0, Math.min(lead / 2, lead - (FEW * 1000) / this.#rate));
    } else if (this.#accepted > 0) {
      // A server that accepts nothing at all is closed for a while, and says nothing about the rate.
      this.#rate *= this.#accepted < FEW ? STEEP_DECREASE : DECREASE;
      this.#slowStart = false;
    }
    this.#accepted = 0;
    this.#turn = Math.max(this.#turn, now + 1000 / this.#rate);
  }
}
