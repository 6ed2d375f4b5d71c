/** The named options of Arrow. */
import { NANOSECONDS } from './parquet.ts';

export const ARROW_OPTIONS = { read: { nanoseconds: NANOSECONDS }, write: {} };
