/**
 * The buffer pool: pages of files, kept in memory for as long as nothing else needs the room.
 *
 * Replacement is 2Q. A page starts on probation, and is protected only once it is used again after another page of
 * its file, so a scan of any length cannot push out the pages that are really in demand.
 */
import type { TempFile } from '../host/host.ts';
import { PAGE_BYTES, type Page } from './page.ts';

/** How many neighbouring pages are read ahead or written behind in one call. */
const CLUSTER_PAGES = 4;

/** Protected pages are evicted before those on probation once they are this many times as numerous. */
const PROTECTED_RATIO = 3;

let transfer: Uint8Array | undefined;

interface Frame {
  readonly file: PagedFile;
  readonly index: number;
  readonly page: Page;
  fixes: number;
  dirty: boolean;
  reused: boolean;
  /** Where it waits for eviction, unless it is fixed. */
  queue: Set<Frame> | undefined;
}

/** What was done with a fixed page. `spent` is a read after which the page will not be wanted soon. */
type Use = 'read' | 'written' | 'spent';

interface PageSource {
  take(): Page;
  give(page: Page): void;
}

/** The frames that are not fixed, each queue with the least recently used first. */
export class Buffers {
  readonly pages: PageSource;
  readonly #spent = new Set<Frame>();
  readonly #probation = new Set<Frame>();
  readonly #protected = new Set<Frame>();

  constructor(pages: PageSource) {
    this.pages = pages;
  }

  /** In bytes. */
  get evictable(): number {
    return (this.#spent.size + this.#probation.size + this.#protected.size) * PAGE_BYTES;
  }

  enqueue(frame: Frame, spent: boolean): void {
    frame.queue = spent ? this.#spent : frame.reused ? this.#protected : this.#probation;
    frame.queue.add(frame);
  }

  evict(): void {
    const crowded = this.#protected.size > PROTECTED_RATIO * this.#probation.size;
    const [victim] = this.#spent.size > 0 ? this.#spent : crowded ? this.#protected : this.#probation;
    victim.file.evict(victim);
  }
}

export interface Buffering {
  /** How many bytes the file has already. */
  readonly size?: number;
  /** The most bytes of it to keep in memory, however much room there is. */
  readonly most?: number;
}

/** A file seen through the buffer pool. Changed pages are written only when they are evicted. */
export class PagedFile implements TempFile {
  readonly #buffers: Buffers;
  readonly #open: () => TempFile;
  readonly #mostPages: number;
  readonly #frames = new Map<number, Frame>();
  #file: TempFile | undefined;
  #size: number;
  /** How far the file itself reaches. */
  #stored: number;
  #lastFixed = -1;

  constructor(buffers: Buffers, open: () => TempFile, { size = 0, most = Infinity }: Buffering = {}) {
    this.#buffers = buffers;
    this.#open = open;
    this.#size = this.#stored = size;
    this.#mostPages = most / PAGE_BYTES;
  }

  get size(): number {
    return this.#size;
  }

  /** Brings a page into memory, where it stays until `unfix`. Whatever of it was never written is arbitrary. */
  fix(index: number): Page {
    let frame = this.#frames.get(index);
    if (frame === undefined) frame = this.#load(index);
    else if (index !== this.#lastFixed && index !== this.#lastFixed + 1) frame.reused = true;
    this.#lastFixed = index;
    frame.fixes++;
    frame.queue?.delete(frame);
    frame.queue = undefined;
    return frame.page;
  }

  /** A page that was `written` now has content up to `end`. */
  unfix(index: number, use: Use = 'read', end = PAGE_BYTES): void {
    const frame = this.#frames.get(index) as Frame;
    if (use === 'written') {
      frame.dirty = true;
      this.#size = Math.max(this.#size, index * PAGE_BYTES + end);
    }
    if (--frame.fixes === 0) this.#buffers.enqueue(frame, use === 'spent' && !frame.dirty);
  }

  write(bytes: Uint8Array, position: number): void {
    for (let done = 0; done < bytes.length;) {
      const [index, offset] = placeOf(position + done);
      const part = bytes.subarray(done, done + PAGE_BYTES - offset);
      this.fix(index).bytes.set(part, offset);
      this.unfix(index, 'written', offset + part.length);
      done += part.length;
    }
  }

  /** With `once`, each page that is read to its end is the first to be evicted. */
  read(into: Uint8Array, position: number, once = false): number {
    const length = Math.max(0, Math.min(into.length, this.#size - position));
    for (let done = 0; done < length;) {
      const [index, offset] = placeOf(position + done);
      const part = this.fix(index).bytes.subarray(offset, offset + length - done);
      into.set(part, done);
      this.unfix(index, once && offset + part.length === PAGE_BYTES ? 'spent' : 'read');
      done += part.length;
    }
    return length;
  }

  /** Drops its pages unwritten. */
  close(): void {
    for (const frame of this.#frames.values()) this.#drop(frame);
    this.#file?.close();
    this.#file = undefined;
    this.#size = this.#stored = 0;
  }

  /** For the pool. If writing fails the page stays as it is, so only the query that wanted the room fails. */
  evict(frame: Frame): void {
    if (frame.dirty) this.#writeBehind(frame);
    this.#drop(frame);
  }

  #drop(frame: Frame): void {
    frame.queue?.delete(frame);
    this.#frames.delete(frame.index);
    this.#buffers.pages.give(frame.page);
  }

  /** Writes a page, and with it the full, changed ones that follow. */
  #writeBehind(first: Frame): void {
    const frames = [first];
    for (let index = first.index + 1; frames.length < CLUSTER_PAGES; index++) {
      const next = this.#frames.get(index);
      if (!next?.dirty || next.fixes > 0 || (index + 1) * PAGE_BYTES > this.#size) break;
      frames.push(next);
    }
    const position = first.index * PAGE_BYTES;
    const bytes = frames.length === 1 ? first.page.bytes : transferBuffer();
    if (frames.length > 1) for (const [i, { page }] of frames.entries()) bytes.set(page.bytes, i * PAGE_BYTES);
    const length = Math.min(frames.length * PAGE_BYTES, this.#size - position);
    (this.#file ??= this.#open()).write(bytes.subarray(0, length), position);
    this.#stored = Math.max(this.#stored, position + length);
    for (const frame of frames) frame.dirty = false;
  }

  /** A miss on the page after the last one is taken for a scan, and the next pages are read with it. */
  #load(index: number): Frame {
    const isOnDisk = (page: number): boolean => page * PAGE_BYTES < this.#stored && !this.#frames.has(page);
    const scanning = index > 0 && index === this.#lastFixed + 1 && this.#buffers.evictable > CLUSTER_PAGES * PAGE_BYTES;
    let count = 1;
    while (scanning && count < CLUSTER_PAGES && isOnDisk(index + count)) count++;
    if (this.#frames.size + count > this.#mostPages) this.#shrinkTo(this.#mostPages - count);
    const pages: Page[] = [];
    try {
      while (pages.length < count) pages.push(this.#buffers.pages.take());
      if (index * PAGE_BYTES < this.#stored) this.#readInto(pages, index * PAGE_BYTES);
    } catch (error) {
      for (const page of pages) this.#buffers.pages.give(page);
      throw error;
    }
    for (const [i, page] of pages.entries()) {
      const frame = { file: this, index: index + i, page, fixes: 0, dirty: false, reused: false, queue: undefined };
      this.#frames.set(frame.index, frame);
      this.#buffers.enqueue(frame, false);
    }
    return this.#frames.get(index) as Frame;
  }

  #shrinkTo(pages: number): void {
    for (const frame of this.#frames.values()) {
      if (this.#frames.size <= pages) return;
      if (frame.fixes === 0) this.evict(frame);
    }
  }

  #readInto(pages: readonly Page[], position: number): void {
    const bytes = pages.length === 1 ? pages[0].bytes : transferBuffer();
    const length = Math.min(pages.length * PAGE_BYTES, this.#stored - position);
    (this.#file ??= this.#open()).read(bytes.subarray(0, length), position);
    if (pages.length > 1)
      for (const [i, page] of pages.entries()) page.bytes.set(bytes.subarray(i * PAGE_BYTES, (i + 1) * PAGE_BYTES));
  }
}

function transferBuffer(): Uint8Array {
  return (transfer ??= new Uint8Array(CLUSTER_PAGES * PAGE_BYTES));
}

/** A position's page, and its offset there. */
function placeOf(position: number): [number, number] {
  return [Math.floor(position / PAGE_BYTES), position % PAGE_BYTES];
}
