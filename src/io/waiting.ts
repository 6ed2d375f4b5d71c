/** Waits that end as soon as a signal aborts. */
import { Queue } from '../data/queue.ts';
import type { Clock } from '../host/host.ts';
import { onAbort } from './abort.ts';

export async function sleep(ms: number, clock: Clock, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  await new Promise<void>((resolve) => {
    const finish = (): void => {
      cancel();
      unlisten();
      resolve();
    };
    const cancel = clock.after(ms, finish);
    const unlisten = onAbort(signal, finish);
  });
  signal.throwIfAborted();
}

/** Wakes whoever is waiting for something to change. */
export class Bell {
  readonly #clock: Clock;
  readonly #waiters = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  ring(): void {
    for (const wake of this.#waiters) wake();
  }

  /** Until the next ring, or for `ms` and then a turn for I/O, in case it was this thread that was busy. */
  async wait(signal: AbortSignal, ms = Infinity): Promise<void> {
    signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        this.#waiters.delete(wake);
        cancel?.();
        unlisten();
        resolve();
      };
      const cancel = ms === Infinity ? undefined : this.#clock.after(ms, () => void this.#clock.breathe().then(wake));
      const unlisten = onAbort(signal, wake);
      this.#waiters.add(wake);
    });
    signal.throwIfAborted();
  }
}

interface Waiter {
  readonly owner: object | undefined;
  /** Takes a permit, unless the waiter has left. */
  admit(): boolean;
  fail(error: unknown): void;
}

/** Permits, given first come, first served. */
export class Semaphore {
  #free: number;
  readonly #waiters = new Queue<Waiter>();

  constructor(permits: number) {
    this.#free = permits;
  }

  async hold<T>(signal: AbortSignal, work: () => Promise<T>, owner?: object): Promise<T> {
    signal.throwIfAborted();
    if (this.#free > 0) this.#free--;
    else await this.#queue(signal, owner);
    try {
      return await work();
    } finally {
      this.#release();
    }
  }

  /** Those of one owner, or all. */
  failWaiters(error: unknown, owner?: object): void {
    for (let left = this.#waiters.size; left > 0; left--) {
      const waiter = this.#waiters.shift();
      if (owner === undefined || waiter.owner === owner) waiter.fail(error);
      else this.#waiters.push(waiter);
    }
  }

  #queue(signal: AbortSignal, owner: object | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const fail = (error: unknown): void => {
        unlisten();
        reject(error);
      };
      const unlisten = onAbort(signal, () => fail(signal.reason));
      const admit = (): boolean => {
        if (signal.aborted) return false;
        unlisten();
        resolve();
        return true;
      };
      this.#waiters.push({ owner, admit, fail });
    });
  }

  #release(): void {
    while (this.#waiters.size > 0) if (this.#waiters.shift().admit()) return;
    this.#free++;
  }
}
