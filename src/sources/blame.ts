/** Errors that say which source is at fault, and where. */
import { EddylineError, type ErrorData } from '../data/errors.ts';
import type { Input } from '../io/input.ts';

const CHUNK_BYTES = 1 << 20;

export function blame(error: ErrorData & { readonly cause?: unknown }, source: string, line?: number): EddylineError {
  const { code, message, hint, cause } = error;
  const named = line === undefined && message.includes(`"${source}"`);
  const place = line === undefined ? source : `${source}, line ${line}`;
  return new EddylineError(code, named ? message : `${place}: ${message}`, { source, line, hint, cause });
}

/** Whatever was thrown, naming the source if it is an error of ours that names none. */
export function blamed(thrown: unknown, source: string): unknown {
  return thrown instanceof EddylineError && thrown.source === undefined ? blame(thrown, source) : thrown;
}

/** Runs `work`, whose errors are the source's. */
export function naming<T>(source: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw blamed(error, source);
  }
}

/** If the input has failed, throws why, at the line where its bytes run out. `position` is known to be on `line`. */
export function checkInput(input: Input, source: string, position: number, line: number): void {
  if (input.failure === undefined) return;
  const buffer = new Uint8Array(Math.min(input.size - position, CHUNK_BYTES));
  let breaks = 0;
  for (let start = position; start < input.size; start += CHUNK_BYTES) {
    const part = buffer.subarray(0, input.size - start);
    input.read(part, start);
    for (let i = 0; i < part.length; i++) breaks += Number(part[i] === 0x0a);
  }
  throw blame(input.failure, source, line + breaks);
}
