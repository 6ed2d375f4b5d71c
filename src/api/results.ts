/** What a running query reports, while its rows are still columns. */
import type { Batch } from '../data/batch.ts';
import type { Field } from '../data/types.ts';

/** Names are unique: a repeated one has `_1`, `_2` appended. */
export type ResultColumn = Field;

/** Rows that no later input can take back. A later delivery may have wider types, or more columns at the end. */
export interface Delivery {
  readonly columns: readonly ResultColumn[];
  /** Unweighted, and valid only until the next delivery is asked for. */
  readonly batch: Batch;
}

export interface SourceProgress {
  /** The table's name, or the path or URL as written, without secrets. */
  readonly name: string;
  readonly state: 'waiting' | 'reading' | 'throttled' | 'done' | 'stopped' | 'failed';
  /** Records received, before any local filter. */
  readonly rows: number;
  /** True when those are exactly the source's first `rows` records. */
  readonly prefix: boolean;
  readonly bytes: number;
  readonly totalBytes?: number;
  readonly requests: number;
  /** How many of the requests repeated one that had failed or been refused. Absent if none did. */
  readonly retries?: number;
  readonly error?: string;
}

/** The query's answer over the input that `sources` reports. */
export interface Answer {
  readonly status: 'partial' | 'final' | 'incomplete';
  readonly columns: readonly ResultColumn[];
  /** Unweighted, in order, and the caller's to keep. They hold at most `maxRows` rows, if that was given. */
  readonly batches: readonly Batch[];
  readonly rowCount: number;
  readonly elapsedMs: number;
  readonly sources: readonly SourceProgress[];
}

/** How a query has ended, once it has. */
export type Ending = Pick<Answer, 'status' | 'sources'>;
