import type { Budget, Host, TempFile } from '../host/host.ts';

const PAGE_BYTES = 64 << 10;
const MAX_PAGES = 128;

/** Append-only bytes: the first 8 MB in memory, as far as the budget allows, and the rest in a temporary file. */
export class ByteLog {
  readonly #host: Host;
  readonly #budget: Budget;
  readonly #pages: Uint8Array[] = [];
  #overflow: TempFile | undefined;
  #size = 0;

  constructor(host: Host, budget: Budget) {
    this.#host = host;
    this.#budget = budget;
  }

  get size(): number {
    return this.#size;
  }

  get #memoryBytes(): number {
    return this.#pages.length * PAGE_BYTES;
  }

  append(bytes: Uint8Array): void {
    let rest = bytes;
    while (rest.length > 0 && (this.#size < this.#memoryBytes || this.#addPage())) {
      const offset = this.#size % PAGE_BYTES;
      const part = rest.subarray(0, PAGE_BYTES - offset);
      this.#pages[this.#pages.length - 1].set(part, offset);
      this.#size += part.length;
      rest = rest.subarray(part.length);
    }
    if (rest.length === 0) return;
    this.#overflow ??= this.#host.createTempFile();
    this.#overflow.write(rest, this.#size - this.#memoryBytes);
    this.#size += rest.length;
  }

  #addPage(): boolean {
    if (this.#overflow !== undefined || this.#pages.length === MAX_PAGES) return false;
    if (!this.#budget.tryReserve(PAGE_BYTES)) return false;
    this.#pages.push(new Uint8Array(PAGE_BYTES));
    return true;
  }

  /** Fills `into`, which must not reach past `size`. */
  read(into: Uint8Array, position: number): void {
    let filled = 0;
    while (filled < into.length && position + filled < this.#memoryBytes) {
      const offset = (position + filled) % PAGE_BYTES;
      const page = this.#pages[(position + filled - offset) / PAGE_BYTES];
      const part = page.subarray(offset, offset + into.length - filled);
      into.set(part, filled);
      filled += part.length;
    }
    if (filled < into.length) this.#overflow?.read(into.subarray(filled), position + filled - this.#memoryBytes);
  }

  close(): void {
    this.#budget.release(this.#memoryBytes);
    this.#pages.length = 0;
    this.#overflow?.close();
    this.#overflow = undefined;
  }
}
