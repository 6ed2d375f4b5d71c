import { EddylineError, SqlState } from '../data/errors.ts';
import type { LocalFile } from '../host/host.ts';

/** Bytes that can be read at any offset, any number of times, and that may still be arriving. */
export interface Input {
  /** How many have arrived. */
  readonly size: number;
  /** They are all there. Never true after a failure. */
  readonly ended: boolean;
  /** Why no more will come, though they are not all there. */
  readonly failure?: EddylineError;
  /** Fills `into` with bytes that have arrived. */
  read(into: Uint8Array, position: number): void;
  /** Resolves once there are `size` bytes, no more will come, or `ms` have passed. Rejects if `signal` aborts. */
  wait(size: number, signal: AbortSignal, ms?: number): Promise<void>;
}

/** The first `size` bytes of a file, which should be all of it. */
export function fileInput(file: LocalFile, size: number): Input {
  return {
    size,
    ended: true,
    read(into, position) {
      if (file.read(into, position) < into.length) throw fileChanged();
    },
    wait: () => Promise.resolve(),
  };
}

export function fileChanged(): EddylineError {
  return new EddylineError(SqlState.sourceChanged, 'the file changed while it was being read', {
    hint: 'Run the query again once nothing is writing to it, or query a copy.',
  });
}
