/** The named options of Parquet. */
import { oneOf } from './choice.ts';
import { count } from './option.ts';

export const NANOSECONDS = oneOf('text', 'truncate');

export const PARQUET_OPTIONS = {
  read: { nanoseconds: NANOSECONDS },
  write: { compression: oneOf('snappy', 'uncompressed'), rowGroupSize: count('a number of rows') },
};
