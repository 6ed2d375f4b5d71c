/** Row groups, gathered into units of work and fetched ahead of their reader. */
import type { GroupPart } from '../../formats/parquet/row-group.ts';
import type { ByteRange, Ranges } from '../../io/ranges.ts';

/** Consecutive row groups that are fetched together, and read on one thread. */
export type Run = readonly GroupPart[];

const RUN_ROWS = 100_000;
const LOCAL_RUN_BYTES = 4 << 20;
/** Enough to be worth a request, and little to wait for. */
const REMOTE_RUN_BYTES = 256 << 10;
const READ_AHEAD_BYTES = 32 << 20;

export function rangesOf(run: Run): ByteRange[] {
  return run.flatMap(({ chunks }) => [...chunks.values()]);
}

function bytesIn(run: Run): number {
  return rangesOf(run).reduce((sum, { start, end }) => sum + end - start, 0);
}

export function runsOf(parts: readonly GroupPart[], local: boolean): Run[] {
  const runs: GroupPart[][] = [];
  let [rows, bytes] = [Infinity, 0];
  for (const part of parts) {
    if (rows >= RUN_ROWS || bytes >= (local ? LOCAL_RUN_BYTES : REMOTE_RUN_BYTES)) {
      runs.push([]);
      rows = bytes = 0;
    }
    runs[runs.length - 1].push(part);
    rows += part.rows;
    bytes += bytesIn([part]);
  }
  return runs;
}

export class Prefetcher {
  readonly #file: Ranges;
  readonly #runs: readonly Run[];
  readonly #cautious: boolean;
  /** Undefined for a run that has arrived. */
  readonly #loads: (Promise<void> | undefined)[] = [];
  /** Where each run begins among the bytes of all. */
  readonly #offsets = [0];

  /** A `cautious` one goes no further ahead than the reader has come, since the query may stop at any time. */
  constructor(file: Ranges, runs: readonly Run[], cautious: boolean) {
    this.#file = file;
    this.#runs = runs;
    this.#cautious = cautious;
    for (const [index, run] of runs.entries()) this.#offsets.push(this.#offsets[index] + bytesIn(run));
  }

  /** Asks for a run and some that follow it. Gives what to wait for, unless the run has arrived. */
  pending(index: number): Promise<void> | undefined {
    const reached = this.#offsets[index];
    const horizon = reached + (this.#file.local ? 0 : Math.min(READ_AHEAD_BYTES, this.#cautious ? reached : Infinity));
    const isDue = (next: number): boolean => next <= index || this.#offsets[next] < horizon;
    for (let next = this.#loads.length; next < this.#runs.length && isDue(next); next++) {
      const load = this.#file.load(rangesOf(this.#runs[next]));
      this.#loads.push(this.#file.local ? undefined : load);
      // A failure stays, to be thrown when its run's turn comes.
      load.then(
        () => (this.#loads[next] = undefined),
        () => {},
      );
    }
    return this.#loads[index];
  }
}
