import type { Draft, LocalFile } from './host.ts';

/** A private folder of files that outlast the process, and can all be made again. Errors are EddylineErrors. */
export interface Cache {
  /** The program named the folder, which is not the user's default. */
  readonly chosen: boolean;
  /** The names of its files. None, if it cannot be read. */
  list(): string[];
  open(name: string): LocalFile;
  draft(name: string): Draft;
  remove(name: string): void;
  /** What a local file is like now. The `version` differs after any write, even one that sets the file's time back. */
  stamp(path: string): { readonly version: string; readonly changedMs: number };
}
