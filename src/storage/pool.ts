/**
 * The one memory budget, and the pool of fixed-size pages that every store is made of.
 *
 * Pages are released explicitly and used again, because the garbage collector is in no hurry to free large buffers.
 */
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Budget } from '../host/host.ts';

export const PAGE_BYTES = 1 << 16;

/** Pages are cut from slabs, since each buffer costs a little to make and to send to a thread. */
const SLAB_PAGES = 64;

/** How many free pages an idle pool keeps for the next query. */
const IDLE_PAGES = 512;

/** One page, seen as each kind of array. It comes with whatever its last user left in it. */
export interface Page {
  readonly doubles: Float64Array;
  readonly ints: Int32Array;
  readonly bytes: Uint8Array;
}

export class Pool implements Budget {
  readonly limit: number;
  readonly #shared: boolean;
  #used = 0;
  #free: Page[] = [];
  readonly #kept: Page[] = [];

  /** With `shared`, other threads can read the pages. */
  constructor(limit: number, shared: boolean) {
    this.limit = limit;
    this.#shared = shared;
  }

  get used(): number {
    return this.#used;
  }

  tryReserve(bytes: number): boolean {
    if (this.#used + bytes > this.limit) return false;
    this.#used += bytes;
    return true;
  }

  reserve(bytes: number): void {
    if (this.tryReserve(bytes)) return;
    throw new EddylineError(
      SqlState.outOfMemory,
      `the query needs more than its memory limit of ${Number((this.limit / 2 ** 20).toPrecision(3))} MB`,
      {
        hint: 'Raise the memory option, or have the query keep fewer rows or columns.',
      },
    );
  }

  release(bytes: number): void {
    this.#used -= bytes;
  }

  /** Lets the garbage collector have what a large query left behind, once nothing is in use. */
  trim(): void {
    if (this.#used === 0 && this.#free.length > this.#kept.length) this.#free = [...this.#kept];
  }

  allocate(bytes: number): ArrayBufferLike {
    return this.#shared ? new SharedArrayBuffer(bytes) : new ArrayBuffer(bytes);
  }

  take(): Page {
    this.reserve(PAGE_BYTES);
    if (this.#free.length === 0) this.#cutSlab();
    return this.#free.pop() as Page;
  }

  give(page: Page): void {
    this.#free.push(page);
    this.release(PAGE_BYTES);
  }

  #cutSlab(): void {
    const slab = this.allocate(SLAB_PAGES * PAGE_BYTES);
    for (let offset = slab.byteLength - PAGE_BYTES; offset >= 0; offset -= PAGE_BYTES) {
      const page = {
        doubles: new Float64Array(slab, offset, PAGE_BYTES / 8),
        ints: new Int32Array(slab, offset, PAGE_BYTES / 4),
        bytes: new Uint8Array(slab, offset, PAGE_BYTES),
      };
      this.#free.push(page);
      if (this.#kept.length < IDLE_PAGES) this.#kept.push(page);
    }
  }
}

/** What one owner holds of the pool, so that all of it can be given back at once, however the owner ends. */
export class Memory {
  readonly #pool: Pool;
  readonly #parent: Memory | undefined;
  readonly #children = new Set<Memory>();
  #pages: Page[] = [];
  #reserved = 0;

  constructor(pool: Pool, parent?: Memory) {
    this.#pool = pool;
    this.#parent = parent;
  }

  /** A part that can be released before the whole. */
  child(): Memory {
    const child = new Memory(this.#pool, this);
    this.#children.add(child);
    return child;
  }

  page(): Page {
    const page = this.#pool.take();
    this.#pages.push(page);
    return page;
  }

  /** Counts memory that is held outside pages. */
  reserve(bytes: number): void {
    this.#pool.reserve(bytes);
    this.#reserved += bytes;
  }

  /** Room for a value that is larger than a page. */
  oversized(bytes: number): Uint8Array {
    this.reserve(bytes);
    return new Uint8Array(this.#pool.allocate(bytes));
  }

  release(): void {
    for (const child of this.#children) child.release();
    for (const page of this.#pages) this.#pool.give(page);
    this.#pool.release(this.#reserved);
    this.#pages = [];
    this.#reserved = 0;
    if (this.#parent !== undefined) this.#parent.#children.delete(this);
  }
}
