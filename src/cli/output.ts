/** The standard streams, with back-pressure. */
import { EddylineError, SqlState } from '../data/errors.ts';

/** Resolves once the system has taken the chunk, so that its buffer may be used again. */
export type Write = (chunk: string | Uint8Array) => Promise<void>;

/** The reader has gone, as `head` does when it has enough. That is no failure. */
export class ReaderGone extends Error {}

export const stdout: Write = (chunk) => write(process.stdout, chunk);

/** A message that cannot be delivered has nowhere else to go. */
export const stderr: Write = (chunk) => write(process.stderr, chunk).catch(() => {});

function write(stream: NodeJS.WriteStream, chunk: string | Uint8Array): Promise<void> {
  // The callback hears of each failure, but the stream would also throw it if nothing listened.
  if (stream.listenerCount('error') === 0) stream.on('error', () => {});
  return new Promise((resolve, reject) => {
    stream.write(chunk, (error?: NodeJS.ErrnoException | null) => {
      if (!error) resolve();
      else if (error.code === 'EPIPE' || error.code === 'ECONNRESET') reject(new ReaderGone());
      else reject(new EddylineError(SqlState.ioError, `cannot write the result: ${error.message}`));
    });
  });
}

/** Gives up on a write when the signal aborts: the reader may never take it. */
export function until(signal: AbortSignal, write: Write): Write {
  return (chunk) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => reject(signal.reason);
      signal.addEventListener('abort', abort);
      void write(chunk)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', abort));
    });
}

/** Where a result goes, and the zone in which its instants are shown. */
export interface Target {
  readonly write: Write;
  timeZone(): string;
}
