/** Virtual time: an hour of timeouts passes in a moment, and in the same order on every run. */
import type { Clock } from '../../src/host/host.ts';

interface Timer {
  readonly due: number;
  readonly callback: () => void;
}

/** Jumps to the next timer whenever no promise can go on and nobody is waiting in `breathe`. */
export class VirtualClock implements Clock {
  #now = Date.UTC(2025, 0, 1);
  /** By due time, then by age. */
  #timers: Timer[] = [];
  #breathing: (() => void)[] = [];
  #holds = 0;
  #scheduled = false;

  now(): number {
    return this.#now;
  }

  after(ms: number, callback: () => void): () => void {
    const timer = { due: this.#now + Math.max(0, ms), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    this.#schedule();
    return () => {
      this.#timers = this.#timers.filter((other) => other !== timer);
    };
  }

  breathe(): Promise<void> {
    this.#schedule();
    return new Promise((resolve) => this.#breathing.push(resolve));
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Stops time during real work, such as a thread's, which this clock could not tell from idleness. */
  async frozenDuring<T>(work: Promise<T>): Promise<T> {
    this.#holds++;
    try {
      return await work;
    } finally {
      this.#holds--;
      this.#schedule();
    }
  }

  /** An immediate runs only once every pending promise reaction has. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (this.#step()) this.#schedule();
    });
  }

  #step(): boolean {
    const next = this.#timers.at(0);
    const idle = this.#breathing.length === 0 && this.#holds === 0;
    if (next !== undefined && (idle || next.due <= this.#now)) {
      this.#timers.shift();
      this.#now = next.due;
      next.callback();
      return true;
    }
    const breathing = this.#breathing.splice(0);
    for (const resume of breathing) resume();
    return breathing.length > 0;
  }
}
