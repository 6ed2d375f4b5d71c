/** The named options of XML. */
import { COLUMNS, ENCODING, text } from './option.ts';

export const XML_OPTIONS = {
  read: { path: text("a path such as '/catalog/book'"), columns: COLUMNS, encoding: ENCODING },
};
