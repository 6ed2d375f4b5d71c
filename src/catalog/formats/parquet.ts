/** The named options of Parquet. */
import { oneOf } from './choice.ts';

export const NANOSECONDS = oneOf('text', 'truncate');

export const PARQUET_OPTIONS = { read: { nanoseconds: NANOSECONDS }, write: {} };
