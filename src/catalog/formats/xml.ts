/** The named options of XML. */
import { COLUMNS, ENCODING } from './option.ts';

export const XML_OPTIONS = { read: { columns: COLUMNS, encoding: ENCODING } };
