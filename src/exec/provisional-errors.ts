import type { Batch } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { gatherInts } from '../data/vector.ts';

const RESOURCE_ERRORS: ReadonlySet<string> = new Set([SqlState.outOfMemory, SqlState.diskFull, SqlState.ioError]);

/**
 * Errors raised by rows that may yet be taken back, such as a division by a count that is still zero.
 *
 * Such a row is dropped, and its weight is added to its error. Its retraction raises the same error and cancels it.
 * While an error stands there is no snapshot, and one that stands at the end fails the query.
 */
export class ProvisionalErrors {
  readonly #standing = new Map<string, { readonly error: EddylineError; weight: number }>();

  get standing(): EddylineError | undefined {
    for (const { error } of this.#standing.values()) return error;
    return undefined;
  }

  /** Throws anything that is not a row's own doing. */
  add(error: unknown, weight: number): void {
    if (!(error instanceof EddylineError) || RESOURCE_ERRORS.has(error.code)) throw error;
    const entry = this.#standing.get(error.message) ?? { error, weight: 0 };
    entry.weight += weight;
    if (entry.weight === 0) this.#standing.delete(error.message);
    else this.#standing.set(error.message, entry);
  }

  /** The rows on which `work` does not throw, found by halving. */
  survivors(batch: Batch, work: (batch: Batch) => unknown): Int32Array {
    const rows: number[] = [];
    const attempt = (start: number, end: number): void => {
      try {
        work(batch.slice(start, end));
        for (let row = start; row < end; row++) rows.push(row);
      } catch (error) {
        if (end - start === 1) return this.add(error, batch.weights?.[start] ?? 1);
        const middle = (start + end) >>> 1;
        attempt(start, middle);
        attempt(middle, end);
      }
    };
    attempt(0, batch.length);
    return Int32Array.from(rows);
  }
}

/** Makes a step from batch to batch drop the rows that it fails on, if their errors are provisional. */
export function tolerating(
  errors: ProvisionalErrors | undefined,
  work: (batch: Batch) => Batch,
): (batch: Batch) => Batch {
  if (errors === undefined) return work;
  return (batch) => {
    try {
      return work(batch);
    } catch {
      return work(batch.take(errors.survivors(batch, work)));
    }
  };
}

/** The same for a step that selects rows. */
export function toleratingTest(
  errors: ProvisionalErrors | undefined,
  test: (batch: Batch) => Int32Array,
): (batch: Batch) => Int32Array {
  if (errors === undefined) return test;
  return (batch) => {
    try {
      return test(batch);
    } catch {
      const rows = errors.survivors(batch, test);
      return gatherInts(rows, test(batch.take(rows)));
    }
  };
}
