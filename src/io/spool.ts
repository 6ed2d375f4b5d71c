import type { SourceContext } from '../catalog/source.ts';
import { EddylineError } from '../data/errors.ts';
import { onAbort } from './abort.ts';
import { ByteLog } from './byte-log.ts';
import type { Input } from './input.ts';

/**
 * A stream, fetched once and kept for any number of readers. It runs on its own until it is `readAhead` bytes past
 * the furthest of them, and lets go of everything when the context's signal aborts.
 */
export class Spool implements Input {
  readonly #context: SourceContext;
  readonly #readAhead: number;
  readonly #log: ByteLog;
  /** Each is called after any change, until it removes itself. */
  readonly #waiters = new Set<() => void>();
  /** Fetching pauses at this size. */
  #goal: number;
  #resume: (() => void) | undefined;
  #ended = false;
  #failure: EddylineError | undefined;

  constructor(chunks: AsyncIterable<Uint8Array>, context: SourceContext, readAhead: number) {
    context.signal.throwIfAborted();
    this.#context = context;
    this.#readAhead = this.#goal = readAhead;
    this.#log = new ByteLog(context.host, context.budget);
    onAbort(context.signal, () => this.#close());
    void this.#fill(chunks);
  }

  get size(): number {
    return this.#log.size;
  }

  get ended(): boolean {
    return this.#ended;
  }

  get failure(): EddylineError | undefined {
    return this.#failure;
  }

  read(into: Uint8Array, position: number): void {
    this.#context.signal.throwIfAborted();
    this.#log.read(into, position);
    this.#demand(position + into.length + this.#readAhead);
  }

  async wait(size: number, signal: AbortSignal, ms = Infinity): Promise<void> {
    const { host, signal: closing } = this.#context;
    const over = (): boolean =>
      this.size >= size || this.#ended || this.#failure !== undefined || signal.aborted || closing.aborted;
    this.#demand(size);
    if (!over()) {
      await new Promise<void>((resolve) => {
        const finish = (): void => {
          cancel?.();
          this.#waiters.delete(check);
          unlisten();
          resolve();
        };
        const check = (): void => {
          if (over()) finish();
        };
        const cancel = ms === Infinity ? undefined : host.clock.after(ms, finish);
        this.#waiters.add(check);
        const unlisten = onAbort(signal, check);
      });
    }
    signal.throwIfAborted();
    closing.throwIfAborted();
  }

  #demand(size: number): void {
    this.#goal = Math.max(this.#goal, size);
    if (this.#goal > this.size) this.#resume?.();
  }

  async #fill(chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const { signal } = this.#context;
    try {
      for await (const chunk of chunks) {
        signal.throwIfAborted();
        this.#log.append(chunk);
        this.#notify();
        if (this.size >= this.#goal) await new Promise<void>((resolve) => (this.#resume = resolve));
        signal.throwIfAborted();
      }
      this.#ended = true;
    } catch (error) {
      this.#failure = EddylineError.from(error);
    }
    this.#notify();
  }

  #notify(): void {
    for (const check of this.#waiters) check();
  }

  #close(): void {
    this.#log.close();
    this.#resume?.();
    this.#notify();
  }
}
