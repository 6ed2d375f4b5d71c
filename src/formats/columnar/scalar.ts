/** How the values that Parquet and Arrow store become the engine's. The two formats lay them out alike. */
import type { ScalarType } from '../../data/types.ts';
import type { Nulls, TextVector, Vector } from '../../data/vector.ts';

interface Typed {
  readonly type: ScalarType;
  readonly scale?: number;
}

/** Values of `width` bytes each, end to end. Those of NULL rows mean nothing. */
export interface FixedScalar extends Typed {
  readonly width: number;
  decode(cells: Uint8Array, nulls: Nulls): Vector;
}

/** Values of any length. They come as spans in rising order, not yet known to be UTF-8. */
export interface SpanScalar extends Typed {
  readonly width?: undefined;
  decode(spans: TextVector): Vector;
}

export type Scalar = FixedScalar | SpanScalar;

/**
 * What to do with times in nanoseconds, since the engine keeps microseconds. With `exact`, a value that has finer
 * digits throws TooFine, and its column is then read again as `text`.
 */
export type Nanoseconds = 'exact' | 'text' | 'truncate';
