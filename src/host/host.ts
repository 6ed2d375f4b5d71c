/** Everything that the engine needs from outside. Tests supply a virtual clock, network and threads. */
import type { Cache } from './cache.ts';

export interface Host extends FileAccess {
  readonly clock: Clock;
  /**
   * One request. Redirects and Content-Encoding are left to the caller. The body fails if its framing shows it cut
   * short. A failure of the network has a POSIX `code`, such as ECONNRESET.
   */
  fetch(url: URL, request: HttpRequest): Promise<HttpResponse>;
  /** The size of the plain file at a path, or else 0. It opens nothing. */
  sizeOf(path: string): number;
  /** Absent where there are no folders to search or write to. */
  readonly disk?: Disk;
  /** Where indexes are kept. */
  readonly cache?: Cache;
  /** The variables of the process, if there is one. */
  readonly environment?: Readonly<Record<string, string | undefined>>;
  /** Standard input. It can be read once. As with pipes, `return` lets go at once, even of a waiting read. */
  stdin(): AsyncIterable<Uint8Array>;
  /** Fails if the data is damaged or cut short. Gzip may have several members. */
  decompress(format: Compression, compressed: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array>;
  createHash(): Hash;
  /** A private file, gone once it is closed or the process ends. */
  createTempFile(): TempFile;
  /** How many threads may usefully run at once, this one included. */
  readonly parallelism: number;
  /** Starts a thread that serves fragments. It must not keep the process alive unless held. */
  spawn(): Thread;
  /** The bytes of memory that the process may use. */
  readonly memory: number;
}

/** The part of the host that worker threads have too. */
export interface FileAccess {
  /** Opens a path or file: URL. Pipes and devices, which cannot seek, come as streams. Throws an EddylineError. */
  open(path: string): LocalFile | AsyncIterable<Uint8Array>;
  /** Where a path or file: URL leads, whether or not anything is there: absolute, past all links, and with `/`. */
  realPath(path: string): string;
}

/** Both throw EddylineErrors. */
export interface Disk {
  /** What is in a folder, in any order. Nothing, if there is no such folder. */
  list(folder: string): FolderEntry[];
  /** Begins a file that is to take the place of whatever is at a path or file: URL. */
  draft(path: string): Draft;
}

export interface FolderEntry {
  readonly name: string;
  /** Past any link. */
  readonly isFolder: boolean;
  readonly isLink: boolean;
}

export interface Draft {
  append(bytes: Uint8Array): void;
  /** Puts it in place, all at once. */
  commit(): void;
  /** Leaves no trace of it, unless it was committed. It may be called again. */
  discard(): void;
}

export interface HttpRequest {
  /** The default is GET. */
  readonly method?: 'GET' | 'POST';
  readonly body?: string;
  readonly headers: Readonly<Record<string, string>>;
  /** Drops the connection, also during the body. */
  readonly signal: AbortSignal;
}

export interface HttpResponse {
  readonly status: number;
  readonly statusText: string;
  /** By name in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: AsyncIterable<Uint8Array>;
}

export type Compression = 'gzip' | 'deflate' | 'deflate-raw' | 'brotli';

/** A cryptographic hash. */
export interface Hash {
  update(bytes: Uint8Array): void;
  /** Of the bytes so far. More may follow. */
  digest(): string;
}

export interface Clock {
  /** Milliseconds since 1970. It never goes back. */
  now(): number;
  /** Calls back after `ms`, unless the returned function is called first. */
  after(ms: number, callback: () => void): () => void;
  /** Resolves once waiting I/O, messages and timers have had a turn. */
  breathe(): Promise<void>;
}

/** Reads block: they come from the page cache or a fast disk, and a promise for each would cost more than it saves. */
export interface LocalFile {
  /** Absolute, so that another thread opens the same file. */
  readonly path: string;
  readonly size: number;
  /** Differs once the file has been rewritten or replaced. It may be asked after closing. */
  version(): string;
  /** Fills `into` from `position`, stopping short only at the end of the file, and returns the count. */
  read(into: Uint8Array, position: number): number;
  close(): void;
}

export interface TempFile {
  write(bytes: Uint8Array, position: number): void;
  read(into: Uint8Array, position: number): number;
  close(): void;
}

/** One end of a channel that carries plain data. Shared buffers are shared, and `transfer` is moved, not copied. */
export interface Port {
  post(message: unknown, transfer?: readonly ArrayBuffer[]): void;
  onMessage(receive: (message: unknown) => void): void;
}

export interface Thread extends Port {
  /** Called if the thread dies. */
  onError(receive: (error: unknown) => void): void;
  /** While held, the thread keeps the process alive. */
  hold(held: boolean): void;
  terminate(): Promise<void>;
}

/** The one memory budget, as those who hold memory of their own see it. */
export interface Budget {
  /** Sets `bytes` aside, or returns false if they do not fit. */
  tryReserve(bytes: number): boolean;
  release(bytes: number): void;
  /**
   * Puts the buffer pool in front of a file that has `size` bytes so far, keeping at most `most` of them in memory.
   * The file is opened only once a page has to be read from it or written to it.
   */
  buffer(open: () => TempFile, buffering?: { readonly size?: number; readonly most?: number }): TempFile;
}
