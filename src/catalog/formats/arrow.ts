/** The named options of Arrow. */
import { FLAG } from './option.ts';
import { NANOSECONDS } from './parquet.ts';

export const ARROW_OPTIONS = { read: { nanoseconds: NANOSECONDS }, write: { stream: FLAG } };
