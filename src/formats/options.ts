/** The named options of `read_csv` and `read_json`. */
import { declaredType } from '../catalog/declared-type.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { excerpt } from '../data/excerpt.ts';
import { didYouMean } from '../data/suggest.ts';
import type { Type } from '../data/types.ts';
import type { FormatName, ReadOptions } from './layout.ts';

/** Each gives undefined for a value that is not what it `expects`. */
interface Option {
  readonly expects: string;
  parse(value: unknown): ReadOptions | undefined;
}

const SHARED: Readonly<Record<string, Option>> = {
  columns: {
    expects: `names and types, as in 'id bigint, name text' or '{"id": "bigint"}'`,
    parse: (value) => {
      const pairs = declarations(value);
      return pairs && { columns: new Map(pairs.map(([name, type]) => [name, typeNamed(type)])) };
    },
  },
  encoding: {
    expects: "a name such as 'windows-1252'",
    parse: (encoding) => (typeof encoding === 'string' ? { encoding } : undefined),
  },
};

const OPTIONS: Readonly<Record<FormatName, Readonly<Record<string, Option>>>> = {
  csv: {
    delimiter: {
      expects: 'one ASCII character other than a quote or a line break',
      parse: (value) => {
        const delimiter = value === '\\t' ? '\t' : value;
        return typeof delimiter === 'string' && isDelimiter(delimiter) ? { delimiter } : undefined;
      },
    },
    header: { expects: 'true or false', parse: (header) => (typeof header === 'boolean' ? { header } : undefined) },
    skip: {
      expects: 'a number of lines',
      parse: (skip) => (typeof skip === 'number' && Number.isInteger(skip) && skip >= 0 ? { skip } : undefined),
    },
    null_text: { expects: 'text', parse: (nullText) => (typeof nullText === 'string' ? { nullText } : undefined) },
    ...SHARED,
  },
  json: {
    lines: { expects: 'true or false', parse: (lines) => (typeof lines === 'boolean' ? { lines } : undefined) },
    ...SHARED,
  },
};

/** Checks the named options, and throws an EddylineError for a bad one. */
export function readOptions(format: FormatName, named: Readonly<Record<string, unknown>>): ReadOptions {
  const known = OPTIONS[format];
  const options: ReadOptions = {};
  for (const [name, value] of Object.entries(named)) {
    if (!Object.hasOwn(known, name)) {
      const names = Object.keys(known);
      const hint = didYouMean(name, names) ?? `Its options are ${names.join(', ')}.`;
      throw new EddylineError(SqlState.invalidParameterValue, `read_${format} has no option ${excerpt(name)}`, {
        hint,
      });
    }
    const parsed = known[name].parse(value);
    if (parsed === undefined) {
      throw new EddylineError(SqlState.invalidParameterValue, `the option ${name} must be ${known[name].expects}`);
    }
    Object.assign(options, parsed);
  }
  return options;
}

export function isDelimiter(text: string): boolean {
  return text.length === 1 && text < '\u0080' && !'"\r\n\0'.includes(text);
}

/** Pairs of a column's name and its type's, from an object, the JSON for one, or a list as in CREATE TABLE. */
function declarations(value: unknown): [string, string][] | undefined {
  if (typeof value === 'string')
    return value.trimStart().startsWith('{') ? declarations(parseJson(value)) : parseList(value);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return undefined;
  const pairs = Object.entries(value);
  return pairs.every(([, type]) => typeof type === 'string') ? pairs : undefined;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function parseList(text: string): [string, string][] | undefined {
  const item = /\s*(?:"((?:[^"]|"")*)"|([^\s",]+))\s+(\w[^,(]*(?:\([^)]*\)[^,]*)?)(?:,|$)/gy;
  const matches = [...text.matchAll(item)];
  if (matches.map(([all]) => all).join('') !== text || matches.length === 0) return undefined;
  return matches.map(([, quoted, bare, type]) => [bare ?? quoted.replaceAll('""', '"'), type]);
}

function typeNamed(spelling: string): Type {
  const found = declaredType(spelling);
  if (typeof found === 'string') return found;
  throw found;
}
