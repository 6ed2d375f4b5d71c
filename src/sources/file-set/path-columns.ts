/** The columns whose values are in a file's path: `filename`, and one for each folder named `key=value`. */
import type { SourceFilter } from '../../catalog/source.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { parseValue } from '../../data/text-form.ts';
import type { Field, Type } from '../../data/types.ts';
import { comparatorOf, type Value } from '../../data/value.ts';
import { isHttp } from '../../io/allow.ts';

export interface PathColumn extends Field {
  /** One for each file. */
  readonly values: readonly Value[];
}

const NULLS = new Set(['', 'NULL', '__HIVE_DEFAULT_PARTITION__']);

/** Narrowest first. As in a file, a code with leading zeros is text. */
const SPELLINGS: readonly (readonly [Type, RegExp])[] = [
  ['boolean', /^(?:true|false)$/],
  ['bigint', /^(?:0|-?[1-9]\d*)$/],
  ['numeric', /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/],
  ['date', /^\d{4}-\d\d-\d\d$/],
  ['timestamp', /^\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?$/],
];

const HOLDS: Readonly<Record<SourceFilter['operator'], (order: number) => boolean>> = {
  '=': (order) => order === 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

export function partitionColumns(
  paths: readonly string[],
  declared: ReadonlyMap<string, Type>,
  timeZone: string,
): PathColumn[] {
  const partitions = paths.map(partitionsOf);
  return Array.from(new Set(partitions.flatMap((pairs) => [...pairs.keys()])), (name) => {
    const texts = partitions.map((pairs) => pairs.get(name) ?? '');
    const distinct = [...new Set(texts)].filter((text) => !NULLS.has(text));
    const type = declared.get(name) ?? typeOf(distinct);
    const values = new Map(distinct.map((text) => [text, valueOf(text, { name, type }, timeZone)]));
    return { name, type, values: texts.map((text) => values.get(text) ?? null) };
  });
}

function partitionsOf(path: string): Map<string, string> {
  const folders = (isHttp(path) ? path.replace(/[?#].*/s, '') : path).split('/').slice(0, -1);
  const pairs = folders.map((folder) => /^([^=]+)=(.*)$/s.exec(folder)).filter((pair) => pair !== null);
  return new Map(pairs.map(([, key, value]) => [unescaped(key), unescaped(value)]));
}

/** A `%` that begins no escape stands for itself, and so does a `+`. */
function unescaped(text: string): string {
  try {
    return decodeURIComponent(text.replace(/%(?![\da-f]{2})/gi, '%25'));
  } catch {
    return text;
  }
}

function typeOf(texts: readonly string[]): Type {
  if (texts.length === 0) return 'unknown';
  const fits = ([type, spelling]: (typeof SPELLINGS)[number]): boolean =>
    texts.every((text) => spelling.test(text) && parsed(type, text, 'UTC') !== undefined);
  return SPELLINGS.find(fits)?.[0] ?? 'text';
}

function parsed(type: Type, text: string, timeZone: string): Value | undefined {
  try {
    return parseValue(type, text, timeZone);
  } catch (error) {
    if (error instanceof EddylineError) return undefined;
    throw error;
  }
}

function valueOf(text: string, { name, type }: Field, timeZone: string): Value {
  const value = parsed(type, text, timeZone);
  if (value !== undefined) return value;
  const message = `the folder ${excerpt(`${name}=${text}`)} holds no ${type}, as its column was declared to be`;
  throw new EddylineError(SqlState.invalidText, message, { hint: 'Rename the folder, or declare the column as text.' });
}

/** False only if no row of the file at `index` can pass. */
export function mayPass({ type, values }: PathColumn, index: number, filter: SourceFilter): boolean {
  const value = values[index];
  if (value === null) return false;
  if (type !== filter.type && !(type === 'bigint' && filter.type === 'numeric')) return true;
  const compare = comparatorOf(filter.type);
  return filter.values.some((constant) => HOLDS[filter.operator](compare(value, constant)));
}
