/** The named options of CSV. */
import { COLUMNS, count, ENCODING, FLAG, text, type Option } from './option.ts';

export function isDelimiter(character: string): boolean {
  return character.length === 1 && character < '\u0080' && !'"\r\n\0'.includes(character);
}

const delimiter: Option<string> = {
  shape: 'text',
  expects: 'one ASCII character other than a quote or a line break',
  parse: (value) => {
    const character = value === '\\t' ? '\t' : value;
    return typeof character === 'string' && isDelimiter(character) ? character : undefined;
  },
};

/** The reader knows the separators, the names of months and the forms of times, so this is all that a format must say. */
export interface DateFormat {
  readonly first: 'day' | 'month' | 'year';
  /** Dates are eight digits and nothing else. */
  readonly compact: boolean;
}

const FIRST_PARTS: Readonly<Record<string, DateFormat['first']>> = { dmy: 'day', mdy: 'month', ymd: 'year' };

/** In the manner of to_date or of strftime, and perhaps followed by a time. */
const dateFormat: Option<DateFormat> = {
  shape: 'text',
  expects: "a layout such as 'DD/MM/YYYY', 'MM/DD/YY' or 'YYYYMMDD'",
  parse: (value) => {
    if (typeof value !== 'string') return undefined;
    const template = value
      .toLowerCase()
      .replace(/%-?b|month|mon/g, '/m/')
      .replaceAll(/%-?|fm/g, '');
    const parts = /^\W*(d+|m+|y+)(\W*)(?!\1)(d+|m+|y+)\W*(d+|m+|y+)(?![dmy])/.exec(template);
    const order = parts === null ? '' : parts[1][0] + parts[3][0] + parts[4][0];
    const compact = /^(?:yyyymmdd|%Y%m%d)/i.test(value);
    // Other runs of digits are not read.
    if (!Object.hasOwn(FIRST_PARTS, order) || (parts?.[2] === '' && !compact && value.length > 3)) return undefined;
    return { first: FIRST_PARTS[order], compact };
  },
};

const decimal: Option<'.' | ','> = {
  shape: 'text',
  expects: "'.' or ','",
  parse: (value) => (value === '.' || value === ',' ? value : undefined),
};

/** Those that a sheet has too. */
export const TABLE_OPTIONS = {
  header: FLAG,
  skip: count('a number of lines'),
  nullText: text(),
  decimal,
  dateFormat,
  keepBlankRows: FLAG,
  columns: COLUMNS,
};

export const CSV_OPTIONS = {
  read: { delimiter, ...TABLE_OPTIONS, trim: FLAG, encoding: ENCODING },
  write: { delimiter, header: FLAG, nullText: text() },
};
