import { onAbort } from '../../io/abort.ts';
import { walkPages, type Walk } from './paging.ts';
import type { RecordStore, Span } from './record-store.ts';

/** The pages of one list, fetched once for any number of readers, and only as far as one of them has asked. */
export class Listing {
  /** What the server says of its length, if anything. */
  expectedRecords: number | undefined;
  readonly #pages: ReturnType<typeof walkPages>;
  readonly #store: RecordStore;
  readonly #spans: Span[] = [];
  readonly #waiters = new Set<() => void>();
  #goal = 0;
  #fetching = false;
  #ended = false;
  #failure: { readonly error: unknown } | undefined;

  constructor(walk: Omit<Walk, 'wanted'>, store: RecordStore) {
    this.#pages = walkPages({
      ...walk,
      wanted: () => this.#goal - this.#spans.length,
      expect: (records) => (this.expectedRecords = records),
    });
    this.#store = store;
  }

  /** How many pages have arrived. */
  get size(): number {
    return this.#spans.length;
  }

  /** They are all there. Never true after a failure. */
  get ended(): boolean {
    return this.#ended;
  }

  /** Has it go on until there are `pages` of them. */
  want(pages: number): void {
    this.#goal = Math.max(this.#goal, pages);
    if (!this.#fetching) void this.#fetch();
  }

  /** Stops reading ahead. */
  rest(): void {
    this.#goal = this.size + Math.min(this.#waiters.size, 1);
  }

  /** Undefined past the end. */
  async page(index: number, signal: AbortSignal): Promise<Span | undefined> {
    this.want(index + 1);
    while (index >= this.size && !this.#ended) {
      signal.throwIfAborted();
      if (this.#failure !== undefined) throw this.#failure.error;
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          this.#waiters.delete(wake);
          unlisten();
          resolve();
        };
        const unlisten = onAbort(signal, wake);
        this.#waiters.add(wake);
      });
    }
    return this.#spans.at(index);
  }

  async #fetch(): Promise<void> {
    this.#fetching = true;
    while (this.size < this.#goal && !this.#ended && this.#failure === undefined) {
      try {
        const next = await this.#pages.next();
        if (next.done === true) this.#ended = true;
        else this.#spans.push(this.#store.add(next.value.records));
      } catch (error) {
        this.#failure = { error };
      }
      for (const wake of this.#waiters) wake();
    }
    this.#fetching = false;
  }
}
