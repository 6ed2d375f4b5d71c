/** A query's filters as an endpoint's parameters. Each may let through more rows than its filter, but never fewer. */
import type { Endpoint } from '../../catalog/schema.ts';
import type { SourceFilter } from '../../catalog/source.ts';
import type { Type } from '../../data/types.ts';
import { DEFAULT_SEPARATOR, respell, spell } from './request.ts';

/** Longer lists would make URLs that servers refuse. */
const MAX_LIST_CHARACTERS = 2000;

/** Each costs a request, however short the table. */
const MAX_LISTS = 10;

/** The types whose values are equal just when their spellings are. */
const EXACTLY_SPELT: readonly Type[] = ['text', 'bigint', 'numeric', 'date'];
const TIMES: readonly Type[] = ['date', 'timestamp', 'timestamptz'];
/** What text may be read as, once its column's type has been inferred. */
const READINGS: readonly Type[] = ['boolean', 'bigint', 'numeric', 'double precision', ...TIMES];

type Parameter = readonly [name: string, values: readonly string[]];

/** None if the endpoint cannot say it. */
export function parametersFor(
  filter: SourceFilter,
  { filters = {}, params = {}, separator = DEFAULT_SEPARATOR }: Endpoint,
): Parameter[] {
  if (!Object.hasOwn(filters, filter.column)) return [];
  const given = filters[filter.column];
  const names = typeof given === 'string' ? { eq: given } : given;
  const values = filter.values.map((value) => spell(filter.type, value).text);
  // To most servers an empty parameter is an absent or a bad one.
  if (values.includes('') || encodeURIComponent(values.join()).length > MAX_LIST_CHARACTERS) return [];
  if (filter.derived && filter.operator === '=' && !EXACTLY_SPELT.includes(filter.type)) return [];
  const as = (name: string | undefined, sent = values): Parameter[] =>
    name === undefined || (filter.derived && Object.hasOwn(params, name)) ? [] : [[name, sent]];

  if (filter.operator === '>') return as(names.gt ?? names.gte);
  if (filter.operator === '>=') return as(names.gte);
  if (filter.operator === '<') return as(names.lt ?? names.lte);
  if (filter.operator === '<=') return as(names.lte);
  if (values.length === 1 && names.eq !== undefined) return as(names.eq);
  if (names.any !== undefined) return as(names.any);
  if (names.in !== undefined && !values.some((value) => value.includes(separator)))
    return as(names.in, [values.join(separator)]);
  return values.length === 1 ? [...as(names.gte), ...as(names.lte)] : [];
}

/** For a parameter that takes only one value: a filter for each of a few, or else none. */
export function oneByOne(filter: SourceFilter, endpoint: Endpoint): SourceFilter[] {
  const { type, values } = filter;
  const spellings = new Map(values.map((value) => [spell(type, value).text, value]));
  const parts = [...spellings.values()].map((value) => ({ ...filter, values: [value] }));
  const suits = values.length > 1 && parts.length <= MAX_LISTS && EXACTLY_SPELT.includes(type);
  const says = (each: SourceFilter): boolean => parametersFor(each, endpoint).length > 0;
  return suits && !says(filter) && parts.every(says) ? parts : [];
}

/** Whether its values are spelt the same whatever their column's type turns out to be. `'t'` is not, nor is a date. */
export function hasOneSpelling({ type, values }: SourceFilter): boolean {
  if (type !== 'text') return !TIMES.includes(type);
  return (values as readonly string[]).every((text) =>
    READINGS.every((reading) => (respell(reading, text) ?? text) === text),
  );
}
