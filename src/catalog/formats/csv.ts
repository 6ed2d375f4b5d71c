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

export const CSV_OPTIONS = {
  read: {
    delimiter,
    header: FLAG,
    skip: count('a number of lines'),
    nullText: text(),
    columns: COLUMNS,
    encoding: ENCODING,
  },
  write: { delimiter, header: FLAG, nullText: text() },
};
