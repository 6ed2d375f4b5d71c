import type { Budget, Host, TempFile } from '../host/host.ts';

/** A log is mostly read once, just behind where it is written, so keeping more would gain little. */
const BUFFERED_BYTES = 8 << 20;

/** Append-only bytes in the buffer pool. What it evicts goes to a temporary file. */
export class ByteLog {
  readonly #file: TempFile;
  #size = 0;

  constructor(host: Host, budget: Budget) {
    this.#file = budget.buffer(() => host.createTempFile(), { most: BUFFERED_BYTES });
  }

  get size(): number {
    return this.#size;
  }

  append(bytes: Uint8Array): void {
    this.#file.write(bytes, this.#size);
    this.#size += bytes.length;
  }

  /** Fills `into`, which must not reach past `size`. */
  read(into: Uint8Array, position: number): void {
    this.#file.read(into, position);
  }

  close(): void {
    this.#file.close();
  }
}
