/** Requests as values, and how an endpoint's first one is made. No value can change which resource is asked for. */
import type { Endpoint } from '../../catalog/schema.ts';
import { PLACEHOLDER, placeholdersIn, solePlaceholder } from '../../catalog/templates.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { jsonArray, jsonObject, jsonToText } from '../../data/json-text.ts';
import { formatValue, jsonOf, parseValue } from '../../data/text-form.ts';
import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { stepsOf, withValueAt } from './json-node.ts';

export interface Request {
  readonly url: URL;
  /** JSON. */
  readonly body?: string;
}

/** A place in a request: in the body if it has a path there, and else a query parameter. */
export interface Slot {
  readonly param?: string;
  readonly bodyPath?: string;
}

/** A value as URLs and as bodies spell it. */
export interface Spelling {
  readonly text: string;
  readonly json: string;
}

/** The values for each placeholder. Only a batch has several. */
export type Bindings = ReadonlyMap<string, readonly Spelling[]>;

export const DEFAULT_SEPARATOR = ',';
const STYLE = { timeZone: 'UTC', iso: true };

export function spell(type: Type, value: Value): Spelling {
  return { text: formatValue(type, value as NonNullable<Value>, STYLE), json: jsonOf(type, value, STYLE) };
}

/** The text as a value of that type would be spelt, if it can be one. */
export function respell(type: Type, text: string): string | undefined {
  try {
    return spell(type, parseValue(type, text, 'UTC')).text;
  } catch (error) {
    if (error instanceof EddylineError) return undefined;
    throw error;
  }
}

/** Replaces one parameter, and leaves the others as they were spelt. */
export function withParam(request: Request, name: string, values: readonly string[]): Request {
  const url = new URL(request.url);
  const others = url.search
    .slice(1)
    .split('&')
    .filter((pair) => pair !== '' && !new URLSearchParams(pair).has(name));
  url.search = [...others, ...values.map((value) => `${encodeURIComponent(name)}=${encodeURIComponent(value)}`)].join(
    '&',
  );
  return { ...request, url };
}

export function withSlot(request: Request, { param, bodyPath }: Slot, json: string): Request {
  if (bodyPath !== undefined) return { ...request, body: withValueAt(request.body, stepsOf(bodyPath), json) };
  return param === undefined ? request : withParam(request, param, [jsonToText(json) ?? '']);
}

/** Whether a key can stand where the path has it. URLs have no way to say a segment that is empty, `.` or `..`. */
export function isAddressable(path: string, bindings: Bindings): boolean {
  const segments = path.split('?')[0].split('/');
  return segments.every(
    (segment) => placeholdersIn(segment).length === 0 || !/^\.{0,2}$/.test(fill(segment, bindings, '', String)),
  );
}

/** Refuses a key that a batch would send as two. */
export function checkSeparable(endpoint: Endpoint, { text }: Spelling): void {
  const { path, params = {}, separator = DEFAULT_SEPARATOR } = endpoint;
  const joined = [path, ...Object.values(params)].some(
    (each) => typeof each === 'string' && placeholdersIn(each).length > 0,
  );
  if (!joined || !text.includes(separator)) return;
  throw new EddylineError(
    SqlState.invalidParameterValue,
    `the key ${excerpt(text)} holds "${separator}", which separates the keys of a batch`,
    {
      hint: 'Filter such keys out, or give the catalog entry another separator or no batch.',
    },
  );
}

export function firstRequest(base: URL, endpoint: Endpoint, bindings: Bindings = new Map()): Request {
  const { params = {}, json, separator = DEFAULT_SEPARATOR } = endpoint;
  const [path, ...query] = fill(endpoint.path, bindings, separator, encodeURIComponent).split('?');
  const url = new URL(base);
  if (path !== '') url.pathname = `${base.pathname.replace(/\/$/, '')}/${path.replace(/^\//, '')}`;
  url.search = [base.search.slice(1), query.join('?')].filter((part) => part !== '').join('&');

  const body = json === undefined ? undefined : bodyOf(json, bindings, endpoint.batch !== undefined);
  return Object.entries(params).reduce<Request>(
    (request, [name, given]) => {
      const values = Array.isArray(given)
        ? given.flatMap(
            (item) =>
              boundTo(item, bindings)?.map(({ text }) => text) ?? [fill(String(item), bindings, separator, String)],
          )
        : [fill(String(given), bindings, separator, String)];
      return withParam(request, name, values);
    },
    { url, body },
  );
}

function fill(template: string, bindings: Bindings, separator: string, encode: (text: string) => string): string {
  return template.replace(
    PLACEHOLDER,
    (all, name: string) =>
      bindings
        .get(name)
        ?.map(({ text }) => encode(text))
        .join(separator) ?? all,
  );
}

function boundTo(template: unknown, bindings: Bindings): readonly Spelling[] | undefined {
  const name = typeof template === 'string' ? solePlaceholder(template) : undefined;
  return name === undefined ? undefined : bindings.get(name);
}

/** In a batch, both `"{id}"` and `["{id}"]` stand for the array of keys. */
function bodyOf(template: unknown, bindings: Bindings, batched: boolean): string {
  const keysOf = (item: unknown): string[] | undefined => boundTo(item, bindings)?.map(({ json }) => json);
  const keys = keysOf(template);
  if (keys !== undefined) return batched ? jsonArray(keys) : keys[0];
  if (Array.isArray(template))
    return jsonArray(template.flatMap((item) => keysOf(item) ?? [bodyOf(item, bindings, batched)]));
  if (typeof template === 'bigint') return String(template);
  if (typeof template !== 'object' || template === null) return JSON.stringify(template ?? null);
  return jsonObject(Object.entries(template).map(([key, value]) => [key, bodyOf(value, bindings, batched)]));
}
