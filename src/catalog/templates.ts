/** The two things that a catalog's strings may hold: `${NAME}` for the environment, and `{column}` for a key. */
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Access, Endpoint } from './schema.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;
export const PLACEHOLDER = /(?<!\$)\{([\p{L}_][\p{L}\p{N}_-]*)\}/gu;

/** A copy of plain data, with each string that is a value converted. */
function mapStrings<T>(data: T, convert: (text: string) => string): T {
  if (typeof data === 'string') return convert(data) as T;
  if (typeof data !== 'object' || data === null) return data;
  if (Array.isArray(data)) return data.map((item: unknown) => mapStrings(item, convert)) as T;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, mapStrings(value, convert)])) as T;
}

/** Replaces every `${NAME}`, and tells `onValue` of each value, which may be a secret. */
export function withVariables<T>(data: T, environment: Environment, onValue: (value: string) => void): T {
  const valueOf = (_: string, name: string): string => {
    const value = environment[name];
    if (typeof value !== 'string' || value === '') {
      throw new EddylineError(SqlState.badCatalog, `the environment variable ${name} is not set`, {
        hint: `The catalog names it for this table. Set it, as in: export ${name}=...`,
      });
    }
    onValue(value);
    return value;
  };
  return mapStrings(data, (text) => text.replace(VARIABLE, valueOf));
}

export function placeholdersIn(text: string): string[] {
  return Array.from(text.matchAll(PLACEHOLDER), ([, name]) => name);
}

/** The column, if the text is one placeholder and nothing else. */
export function solePlaceholder(text: string): string | undefined {
  return placeholdersIn(text).find((name) => text === `{${name}}`);
}

/**
 * The columns that an endpoint needs: none for a scan. In a body only a whole string is a placeholder, so that a key
 * is never spliced into a query language such as GraphQL, whose own braces are left alone.
 */
export function needsOf({ path, params, json }: Endpoint): string[] {
  const needs = new Set<string>();
  mapStrings([path, params], (text) => {
    for (const name of placeholdersIn(text)) needs.add(name);
    return text;
  });
  mapStrings(json, (text) => {
    const name = solePlaceholder(text);
    if (name !== undefined) needs.add(name);
    return text;
  });
  return [...needs];
}

export function isLookup(entry: Access): boolean {
  return 'api' in entry && needsOf(entry).length > 0;
}
