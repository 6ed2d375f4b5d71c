/** Looking into JSON. A repeated key means its last value. */
import { compareExact, parseExact, toDouble, type Exact } from '../../data/exact.ts';
import { canonicalJson, jsonSortKey } from '../../data/json-order.ts';
import {
  deeper,
  jsonArray,
  jsonElements,
  jsonKind,
  jsonMembers,
  jsonToText,
  type JsonKind,
} from '../../data/json-text.ts';
import { parseValue } from '../../data/text-form.ts';
import { scalar, tableFunction, type ScalarFunction, type Signature, type TableFunction } from '../definition.ts';
import { invalidArgument, mapElements, memoize } from './support.ts';

export type JsonPath = readonly (string | null)[];

/** There is one JSON type, so each function goes by both of PostgreSQL's names for it. */
export function bothNames(name: string): Pick<Signature, 'name' | 'aliases'> {
  return { name, aliases: [name.replace('json', 'jsonb')] };
}

/** The array index that a step of a path names, if it does. */
export function stepIndex(step: string): number | undefined {
  return /^\s*[+-]?\d+$/.test(step) ? Number(step) : undefined;
}

function expect(kind: JsonKind, json: string): string {
  if (jsonKind(json) !== kind) throw invalidArgument(`expected a JSON ${kind}, but found a JSON ${jsonKind(json)}`);
  return json;
}

/** XML, and JSON made from it, writes a list of one as the value itself. */
function asList(json: string): string[] {
  return jsonKind(json) === 'array' ? jsonElements(json) : [json];
}

function member(json: string, key: string): string | null {
  return jsonKind(json) === 'object' ? (jsonMembers(json).findLast(([name]) => name === key)?.[1] ?? null) : null;
}

/** Of a list, it is the list of its objects' members, so that `author.name` is not lost where authors repeat. */
function memberOfAnyCase(json: string, key: string): string | null {
  if (jsonKind(json) === 'array') {
    const objects = jsonElements(json).filter((each) => jsonKind(each) === 'object');
    const found = objects.flatMap((each) => memberOfAnyCase(each, key) ?? []);
    return found.length === 0 ? null : jsonArray(found);
  }
  if (jsonKind(json) !== 'object') return null;
  const members = jsonMembers(json);
  const found =
    members.findLast(([name]) => name === key) ??
    members.findLast(([name]) => name.toLowerCase() === key.toLowerCase());
  return found?.[1] ?? null;
}

function element(json: string, index: Exact): string | null {
  return jsonKind(json) === 'array' ? (jsonElements(json).at(toDouble(index)) ?? null) : null;
}

function atPath(json: string, path: JsonPath): string | null {
  let found: string | null = json;
  for (const step of path) {
    if (found === null || step === null) return null;
    const index: number | undefined = jsonKind(found) === 'array' ? stepIndex(step) : undefined;
    found = index === undefined ? member(found, step) : element(found, index);
  }
  return found;
}

function unlessJsonNull(json: string | null): string | null {
  return json === 'null' ? null : json;
}

/** The JSON that a text spells, or else the text as a string. */
function asJson(text: string): string {
  try {
    return parseValue('json', text, 'UTC') as string;
  } catch {
    return JSON.stringify(text);
  }
}

function textOf(json: string | null): string | null {
  return json === null ? null : jsonToText(json);
}

function contains(whole: string, part: string, depth = 0): boolean {
  const kind = jsonKind(part);
  if (jsonKind(whole) !== kind) {
    // At the top, and only there, an array contains the scalars in it.
    return depth === 0 && jsonKind(whole) === 'array' && kind !== 'object' && contains(whole, `[${part}]`);
  }
  if (kind === 'array') {
    const elements = jsonElements(whole);
    return jsonElements(part).every((wanted) => elements.some((each) => contains(each, wanted, deeper(depth))));
  }
  if (kind === 'object') {
    const members = new Map(jsonMembers(whole));
    return [...new Map(jsonMembers(part))].every(([key, wanted]) => {
      const value = members.get(key);
      return value !== undefined && contains(value, wanted, deeper(depth));
    });
  }
  if (kind === 'number') return compareExact(parseExact(whole.trim()) as Exact, parseExact(part.trim()) as Exact) === 0;
  return jsonToText(whole.trim()) === jsonToText(part.trim());
}

/** What `?` looks among: an object's keys, an array's strings, or the string itself. */
function keysOf(json: string): (string | null)[] {
  if (jsonKind(json) === 'object') return jsonMembers(json).map(([key]) => key);
  return asList(json)
    .filter((each) => jsonKind(each) === 'string')
    .map(jsonToText);
}

function presence(json: string, keys: JsonPath): boolean[] {
  const present = new Set(keysOf(json));
  return keys.filter((key) => key !== null).map((key) => present.has(key));
}

const byKey = { args: ['json', 'text'], returns: 'json', total: true } as const;
const byIndex = { args: ['json', 'bigint'], returns: 'json', total: true } as const;
const byPath = { args: ['json', 'text[]'], returns: 'json', total: true } as const;
const containment = { args: ['json', 'json'], returns: 'boolean' } as const;

export const jsonAccessFunctions: readonly ScalarFunction[] = [
  scalar({
    ...byKey,
    name: '->',
    call: member,
    doc: "An object's member, or an array's element, counted from 0 or back from -1.",
    example: `'{"a": [1, 2]}'::json -> 'a'`,
  }),
  scalar({ ...byIndex, name: '->', call: element }),
  scalar({
    ...byKey,
    name: '->>',
    returns: 'text',
    call: (json, key) => textOf(member(json, key)),
    doc: 'A member or element, as text.',
    example: `'["a", "b"]'::json ->> 1`,
  }),
  scalar({ ...byIndex, name: '->>', returns: 'text', call: (json, index) => textOf(element(json, index)) }),
  scalar({ ...byKey, name: 'json_field', call: (json, key) => unlessJsonNull(memberOfAnyCase(json, key)) }),
  scalar({ ...byIndex, name: 'json_field', call: (json, index) => unlessJsonNull(element(json, index)) }),
  scalar({
    ...byKey,
    name: 'json_alike',
    specialize() {
      const read = memoize(asJson);
      return (json, text) => (jsonKind(json) === 'string' ? JSON.stringify(text) : read(text));
    },
  }),
  scalar({ name: 'json_text', args: ['json'], returns: 'text', total: true, call: jsonToText }),
  scalar({ name: 'json_canonical', args: ['json'], returns: 'json', call: (json) => canonicalJson(json) }),
  scalar({
    name: 'json_canonical',
    args: ['json[]'],
    returns: 'json[]',
    call: (array) => mapElements(array, canonicalJson),
  }),
  scalar({ name: 'json_sort_key', args: ['json'], returns: 'text', call: (json) => jsonSortKey(json) }),
  scalar({
    name: 'json_sort_key',
    args: ['json[]'],
    returns: 'text[]',
    call: (array) => mapElements(array, jsonSortKey),
  }),
  scalar({ ...byKey, name: 'subscript', call: (json, step) => atPath(json, [step]) }),
  scalar({ ...byIndex, name: 'subscript', call: (json, index) => atPath(json, [String(toDouble(index))]) }),
  scalar({
    ...byPath,
    name: '#>',
    call: atPath,
    doc: 'The value at a path of keys and indexes.',
    example: `'{"a": [1, 2]}'::json #> '{a,1}'`,
  }),
  scalar({
    ...byPath,
    name: '#>>',
    returns: 'text',
    call: (json, path) => textOf(atPath(json, path)),
    doc: 'The value at a path, as text.',
    example: `'{"a": ["x"]}'::json #>> '{a,0}'`,
  }),
  scalar({
    ...byKey,
    ...bothNames('json_extract_path'),
    variadic: true,
    call: (json, ...path) => atPath(json, path),
    doc: 'The value at the path that the later arguments spell.',
    example: `json_extract_path('{"a": [1, 2]}', 'a', '1')`,
  }),
  scalar({
    ...byKey,
    ...bothNames('json_extract_path_text'),
    variadic: true,
    returns: 'text',
    call: (json, ...path) => textOf(atPath(json, path)),
    doc: 'The value at the path that the later arguments spell, as text.',
    example: `json_extract_path_text('{"a": "x"}', 'a')`,
  }),
  scalar({
    ...containment,
    name: '@>',
    call: (whole, part) => contains(whole, part),
    doc: 'Whether the first value holds everything in the second.',
    example: `'{"a": 1, "b": 2}'::jsonb @> '{"b": 2}'`,
  }),
  scalar({
    ...containment,
    name: '<@',
    call: (part, whole) => contains(whole, part),
    doc: 'Whether the second value holds everything in the first.',
    example: `'[2]'::jsonb <@ '[1, 2]'`,
  }),
  scalar({
    ...byKey,
    name: '?',
    aliases: ['jsonb_exists'],
    returns: 'boolean',
    call: (json, key) => keysOf(json).includes(key),
    doc: 'Whether the text is a key of the object, or a string in the array.',
    example: `'{"a": null}'::jsonb ? 'a'`,
  }),
  scalar({
    ...byPath,
    name: '?|',
    returns: 'boolean',
    call: (json, keys) => presence(json, keys).includes(true),
    doc: 'Whether any of the texts is a key or a string there.',
    example: `'{"a": 1}'::jsonb ?| ARRAY['a', 'b']`,
  }),
  scalar({
    ...byPath,
    name: '?&',
    returns: 'boolean',
    call: (json, keys) => !presence(json, keys).includes(false),
    doc: 'Whether each of the texts is a key or a string there.',
    example: `'{"a": 1}'::jsonb ?& ARRAY['a', 'b']`,
  }),
  scalar({
    ...bothNames('json_typeof'),
    args: ['json'],
    returns: 'text',
    total: true,
    call: jsonKind,
    doc: 'The kind of value: object, array, string, number, boolean or null.',
    example: "json_typeof('1.5')",
  }),
  scalar({
    ...bothNames('json_array_length'),
    args: ['json'],
    returns: 'bigint',
    call: (json) => jsonElements(expect('array', json)).length,
    doc: 'The number of elements in an array.',
    example: "json_array_length('[1, [2, 3]]')",
  }),
];

export const jsonTableFunctions: readonly TableFunction[] = [
  tableFunction({
    name: 'unnest',
    args: ['json'],
    columns: [{ name: 'unnest', type: 'json' }],
    rows: (_site, json) => (jsonKind(json) === 'null' ? [] : asList(json).map((each) => [unlessJsonNull(each)])),
    doc: "A row for each element of a JSON array, with NULL for JSON's null. Any other value is a list of one.",
    example: `unnest('[1, null]'::json)`,
  }),
  tableFunction({
    ...bothNames('json_array_elements'),
    args: ['json'],
    columns: [{ name: 'value', type: 'json' }],
    rows: (_site, json) => jsonElements(expect('array', json)).map((each) => [each]),
    doc: 'A row for each element of an array.',
    example: `json_array_elements('[1, "a"]')`,
  }),
  tableFunction({
    ...bothNames('json_array_elements_text'),
    args: ['json'],
    columns: [{ name: 'value', type: 'text' }],
    rows: (_site, json) => jsonElements(expect('array', json)).map((each) => [jsonToText(each)]),
    doc: 'A row for each element of an array, as text.',
    example: `json_array_elements_text('[1, "a"]')`,
  }),
  tableFunction({
    ...bothNames('json_each'),
    args: ['json'],
    columns: [
      { name: 'key', type: 'text' },
      { name: 'value', type: 'json' },
    ],
    rows: (_site, json) => jsonMembers(expect('object', json)),
    doc: 'A row for each member of an object.',
    example: `json_each('{"a": 1, "b": "x"}')`,
  }),
  tableFunction({
    ...bothNames('json_each_text'),
    args: ['json'],
    columns: [
      { name: 'key', type: 'text' },
      { name: 'value', type: 'text' },
    ],
    rows: (_site, json) => jsonMembers(expect('object', json)).map(([key, value]) => [key, jsonToText(value)]),
    doc: 'A row for each member of an object, with its value as text.',
    example: `json_each_text('{"a": 1, "b": "x"}')`,
  }),
  tableFunction({
    ...bothNames('json_object_keys'),
    args: ['json'],
    columns: [{ name: 'json_object_keys', type: 'text' }],
    rows: (_site, json) => jsonMembers(expect('object', json)).map(([key]) => [key]),
    doc: 'A row for each key of an object.',
    example: `json_object_keys('{"a": 1, "b": 2}')`,
  }),
];
