/**
 * The one memory budget, and the pool of fixed-size pages that every store is made of.
 *
 * Pages are released explicitly and used again, because the garbage collector is in no hurry to free large buffers.
 *
 * A page either buffers a file, and is then evicted whenever another is needed, or holds an operator's state. That
 * cannot move while a loop is using it, so its holder is asked to spill later, at a safe point. Asking starts well
 * below the limit, and a request made in between is granted even if it overdraws the budget.
 */
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Budget, TempFile } from '../host/host.ts';
import { Buffers, PagedFile, type Buffering } from './buffers.ts';
import { PAGE_BYTES, type Page } from './page.ts';

/** Pages are cut from slabs, since each buffer costs a little to make and to send to a thread. */
const SLAB_PAGES = 64;

/** How many free pages an idle pool keeps for the next query. */
const IDLE_PAGES = 512;

/** State beyond this share of the limit is spilled. The rest is for buffers, and for growth between safe points. */
const STATE_SHARE = 3 / 4;

/** Buffers are not evicted below this share, or partitioning would write a page for every few rows. */
const BUFFER_SHARE = 1 / 8;

/** A holder with less than this share is left alone, since it would free little. Past the limit, the second applies. */
const SPILL_SHARE = 1 / 16;
const OVERDRAWN_SPILL_SHARE = 1 / 128;

/** How far state that cannot be spilled may overdraw the limit: by this share of it or these bytes, whichever is more. */
const OVERDRAFT_SHARE = 1 / 4;
const OVERDRAFT_BYTES = 32 << 20;

/** An operator, or a part of one, that can move its state to files. */
export interface Holder {
  /** About how many bytes `spill` could free. It must be 0 while any batch or task is still reading them. */
  readonly spillable: number;
  /** Frees some or all of them. */
  spill(): void;
}

export class Pool implements Budget {
  readonly limit: number;
  /** The most that has been in use at once. */
  peak = 0;
  readonly #shared: boolean;
  readonly #createTempFile: (() => TempFile) | undefined;
  readonly #buffers = new Buffers(this);
  readonly #tempFiles = new Set<PagedFile>();
  #used = 0;
  /** The state at the last safe point, and the most that one step has added to it since it was within the limit. */
  #audited = 0;
  #largestStep = 0;
  #free: Page[] = [];
  readonly #kept: Page[] = [];

  /** With `shared`, other threads can read the pages. Without `createTempFile`, nothing can be spilled. */
  constructor(limit: number, shared: boolean, createTempFile?: () => TempFile) {
    this.limit = limit;
    this.#shared = shared;
    this.#createTempFile = createTempFile;
  }

  get used(): number {
    return this.#used;
  }

  /** How much more state there can be before some must be spilled. Negative once it must. */
  get room(): number {
    if (this.#createTempFile === undefined) return Infinity;
    return STATE_SHARE * this.limit - this.#state;
  }

  get #state(): number {
    return this.#used - this.#buffers.evictable;
  }

  tryReserve(bytes: number): boolean {
    if (this.#state + bytes > this.limit) return false;
    this.reserve(bytes);
    return true;
  }

  reserve(bytes: number): void {
    const { limit } = this;
    while (this.#used + bytes > limit && this.#buffers.evictable > BUFFER_SHARE * limit) this.#buffers.evict();
    this.#used += bytes;
    this.peak = Math.max(this.peak, this.#used);
  }

  release(bytes: number): void {
    this.#used -= bytes;
  }

  /** At a safe point, with nothing left to spill. One batch is excused, however large: its holder may still be busy. */
  audit(): void {
    const [state, { limit }] = [this.#state, this];
    this.#largestStep = state <= limit ? 0 : Math.max(this.#largestStep, state - this.#audited);
    this.#audited = state;
    if (state - this.#largestStep <= limit + Math.max(OVERDRAFT_SHARE * limit, OVERDRAFT_BYTES)) return;
    throw new EddylineError(
      SqlState.outOfMemory,
      `the query needs more than its memory limit of ${Number((limit / 2 ** 20).toPrecision(3))} MB`,
      { hint: 'Raise the memory option, or have the query keep fewer rows or columns.' },
    );
  }

  /** Puts the pool in front of a file, which is opened only once a page has to be read from it or written to it. */
  buffer(open: () => TempFile, buffering?: Buffering): PagedFile {
    return new PagedFile(this.#buffers, open, buffering);
  }

  tempFile(buffering?: Buffering): PagedFile {
    const file = this.buffer(this.#createTempFile as () => TempFile, buffering);
    this.#tempFiles.add(file);
    return file;
  }

  discard(tempFile: PagedFile): void {
    this.#tempFiles.delete(tempFile);
    tempFile.close();
  }

  /** Once no query may take another step. One that nobody reads any more would never give back its files. */
  close(): void {
    for (const file of this.#tempFiles) this.discard(file);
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
  /** Those of the whole query, by the part that each holds. */
  readonly #holders: Map<Memory, Holder>;
  #pages: Page[] = [];
  #files: PagedFile[] = [];
  #reserved = 0;

  constructor(pool: Pool, parent?: Memory) {
    this.#pool = pool;
    this.#parent = parent;
    this.#holders = parent === undefined ? new Map() : parent.#holders;
  }

  /** The whole budget. */
  get limit(): number {
    return this.#pool.limit;
  }

  /** What it holds, with its parts, but for the buffers of its files. */
  get bytes(): number {
    let bytes = this.#pages.length * PAGE_BYTES + this.#reserved;
    for (const child of this.#children) bytes += child.bytes;
    return bytes;
  }

  /** See Pool. */
  get room(): number {
    return this.#pool.room;
  }

  /** How much an operator should take for working through what it has spilled. Those it feeds need some too. */
  get workspace(): number {
    return Math.max(this.limit / 4, this.room / 2);
  }

  /** A part that can be released before the whole. Until then its `holder`, if it has one, may be asked to spill. */
  child(holder?: Holder): Memory {
    const child = new Memory(this.#pool, this);
    this.#children.add(child);
    if (holder !== undefined) this.#holders.set(child, holder);
    return child;
  }

  /**
   * If memory is short, has the query's largest holder spill, and returns whether one did. Call it at a safe point:
   * between steps, when no operator is in the middle of a call. It throws if the budget is overdrawn beyond help.
   */
  relieve(): boolean {
    const holder = this.room < 0 ? this.#largestHolder() : undefined;
    if (holder === undefined) this.#pool.audit();
    else holder.spill();
    return holder !== undefined;
  }

  #largestHolder(): Holder | undefined {
    const share = this.room < (STATE_SHARE - 1) * this.limit ? OVERDRAWN_SPILL_SHARE : SPILL_SHARE;
    let [largest, most]: [Holder | undefined, number] = [undefined, share * this.limit];
    for (const holder of this.#holders.values()) {
      const { spillable } = holder;
      if (spillable > most) [largest, most] = [holder, spillable];
    }
    return largest;
  }

  page(): Page {
    const page = this.#pool.take();
    this.#pages.push(page);
    return page;
  }

  /** A temporary file, which reaches the disk only as far as the pool cannot buffer it. */
  tempFile(buffering?: Buffering): PagedFile {
    const file = this.#pool.tempFile(buffering);
    this.#files.push(file);
    return file;
  }

  /** Counts memory that is held outside pages. A negative number gives some back. */
  reserve(bytes: number): void {
    if (bytes > 0) this.#pool.reserve(bytes);
    else this.#pool.release(-bytes);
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
    for (const file of this.#files) this.#pool.discard(file);
    this.#pool.release(this.#reserved);
    this.#pages = [];
    this.#files = [];
    this.#reserved = 0;
    this.#holders.delete(this);
    if (this.#parent !== undefined) this.#parent.#children.delete(this);
  }
}
