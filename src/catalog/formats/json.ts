/** The named options of JSON. */
import { COLUMNS, ENCODING, FLAG, text } from './option.ts';

export const JSON_OPTIONS = {
  read: { path: text("a path such as '$.data[*]'"), lines: FLAG, columns: COLUMNS, encoding: ENCODING },
  write: { lines: FLAG },
};
