import type { Clock } from '../../host/host.ts';

const LEAST_IDLE_MS = 100;
const IDLE_PER_COST = 2;

/**
 * Decides when to catch up with spilled work while sources are still open, as XJoin does. Each time means reading
 * partitions back, so it is paid for out of time that was spent waiting anyway.
 */
export class Stalls {
  readonly #clock: Clock;
  /** How much longer the query must have been idle. */
  #owedMs = LEAST_IDLE_MS;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get due(): boolean {
    return this.#owedMs <= 0;
  }

  /** Waits for input, but calls `wake` once catching up is due. */
  async wait(woken: Promise<void>, wake: () => void): Promise<void> {
    const started = this.#clock.now();
    const cancel = this.#clock.after(Math.max(this.#owedMs, 0), wake);
    await woken;
    cancel();
    this.#owedMs -= Math.ceil(this.#clock.now() - started);
  }

  async *catchUp<T>(work: AsyncIterable<T>): AsyncGenerator<T> {
    const started = this.#clock.now();
    yield* work;
    this.#owedMs = Math.max(LEAST_IDLE_MS, IDLE_PER_COST * (this.#clock.now() - started));
  }
}
