import type { Clock } from '../../host/host.ts';
import { REVIEW_MS } from '../../io/gauge.ts';
import { Bell } from '../../io/waiting.ts';

/** Whoever waits for several readings at once. */
export class Watch {
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly #bell: Bell;

  constructor(clock: Clock, signal: AbortSignal) {
    this.clock = clock;
    this.signal = signal;
    this.#bell = new Bell(clock);
  }

  notify(): void {
    this.#bell.ring();
  }

  /** Until there is news, or it is time to look for stalls. I/O gets a turn, even if the news is all from a spool. */
  async pause(): Promise<void> {
    await this.#bell.wait(this.signal, REVIEW_MS);
    await this.clock.breathe();
  }
}
