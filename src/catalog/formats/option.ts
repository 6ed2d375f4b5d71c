/** The kinds of named option that formats are described with. */
import type { Type } from '../../data/types.ts';
import { declaredType } from '../declared-type.ts';

export interface Option<T> {
  /** What a catalog may give for it. */
  readonly shape: 'text' | 'boolean' | 'count' | 'any';
  /** Follows "must be". */
  readonly expects: string;
  /** Gives undefined for a value that is not what it `expects`. An SQL array comes as an array. */
  parse(value: unknown): T | undefined;
}

/** Keyed as code spells them. Users write `nullText` as `null_text`. */
export type OptionTable = Readonly<Record<string, Option<unknown>>>;

export type Parsed<Table> = { readonly [Key in keyof Table]?: Table[Key] extends Option<infer T> ? T : never };

export function byWrittenName(table: OptionTable): Map<string, { key: string; option: Option<unknown> }> {
  return new Map(
    Object.entries(table).map(([key, option]) => [key.replace(/[A-Z]/g, '_$&').toLowerCase(), { key, option }]),
  );
}

export const FLAG: Option<boolean> = {
  shape: 'boolean',
  expects: 'true or false',
  parse: (value) => (typeof value === 'boolean' ? value : undefined),
};

export function text(expects = 'text'): Option<string> {
  return { shape: 'text', expects, parse: (value) => (typeof value === 'string' ? value : undefined) };
}

export function count(expects: string): Option<number> {
  return {
    shape: 'count',
    expects,
    parse: (value) => (typeof value === 'number' && Number.isInteger(value) && value >= 0 ? value : undefined),
  };
}

/** A format that lists this gets its stream as UTF-8. */
export const ENCODING = text("a name such as 'windows-1252'");

export const COLUMNS: Option<ReadonlyMap<string, Type>> = {
  shape: 'any',
  expects: `names and types, as in 'id bigint, name text' or '{"id": "bigint"}'`,
  parse: (value) => {
    const pairs = declarations(value);
    return pairs && new Map(pairs.map(([name, type]) => [name, typeNamed(type)]));
  },
};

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
