/** The named options of JSON. */
import { COLUMNS, ENCODING, FLAG } from './option.ts';

export const JSON_OPTIONS = {
  read: { lines: FLAG, columns: COLUMNS, encoding: ENCODING },
  write: { lines: FLAG },
};
