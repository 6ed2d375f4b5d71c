/** Errors about binary files that are not as their format says. */
import { EddylineError, messageOf, SqlState } from '../../data/errors.ts';

/** A fault in the bytes. `decoding` says where. */
class Damage extends Error {}

export function check(sound: boolean, problem: string): asserts sound {
  if (!sound) throw new Damage(problem);
}

export function damaged(what: string, problem: string, cause?: unknown): EddylineError {
  const hint = 'Download or export the file again.';
  return new EddylineError(SqlState.badFileFormat, `${what} is damaged: ${problem}`, { hint, cause });
}

/** A time has digits beyond microseconds. See Nanoseconds. */
export class TooFine extends Error {
  column = '';
}

/** Bytes are wanted that have not been fetched yet. */
export class Starved extends Error {}

export function inColumn<T>(name: string, work: () => T): T {
  try {
    return decoding(`column "${name}"`, work);
  } catch (error) {
    if (error instanceof TooFine) error.column = name;
    throw error;
  }
}

/** Runs a decoder of `what`. Libraries meet damage with whatever error comes of reading past an array's end. */
export function decoding<T>(what: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooFine || error instanceof Starved) throw error;
    if (error instanceof Damage) throw damaged(what, error.message);
    if (!(error instanceof EddylineError)) throw damaged(what, `it cannot be decoded (${messageOf(error)})`, error);
    if (error.code === SqlState.sourceChanged) throw error;
    throw new EddylineError(error.code, `${what}: ${error.message}`, { hint: error.hint, cause: error.cause });
  }
}

/** Writers aim for pages of about 1 MB, and DuckDB for at most 100 MB. */
const MAX_BLOCK_BYTES = 256 << 20;

/** For a size that the file claims, before anything is allocated for it. */
export function checkSize(bytes: number, what: string): number {
  check(bytes >= 0, `${what} has no valid size`);
  if (bytes <= MAX_BLOCK_BYTES) return bytes;
  const message = `${what} claims ${Math.ceil(bytes / 2 ** 20)} MB, and the limit is ${MAX_BLOCK_BYTES >> 20} MB`;
  throw new EddylineError(SqlState.limitExceeded, message, {
    hint: 'If the file is not damaged, write it again with smaller pages or batches.',
  });
}

const MAX_ELEMENTS = 1 << 22;

/** Runs and views let a few bytes stand for any number of elements, and each would become an object. */
export function checkElements(count: number): void {
  if (count > MAX_ELEMENTS)
    throw new EddylineError(SqlState.limitExceeded, `a value has more than ${MAX_ELEMENTS} nested elements`);
}
