/** Making and changing JSON. New structure is written without spaces, and what is carried over keeps its spelling. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { toDouble } from '../../data/exact.ts';
import { excerpt } from '../../data/excerpt.ts';
import {
  deeper,
  jsonArray,
  jsonElements,
  jsonKind,
  jsonMembers,
  jsonObject,
  jsonToText,
  type JsonMember,
} from '../../data/json-text.ts';
import { nullAware, scalar, type ScalarFunction } from '../definition.ts';
import { bothNames, stepIndex, type JsonPath } from './json-access.ts';
import { checkLength, invalidArgument, jsonsOf, withOptional } from './support.ts';

function isContainer(json: string): boolean {
  return jsonKind(json) === 'object' || jsonKind(json) === 'array';
}

function container(json: string): string {
  if (!isContainer(json))
    throw invalidArgument(
      `cannot change part of a JSON ${jsonKind(json)}`,
      'For arithmetic, cast it to a number first.',
    );
  return json;
}

/** A member, from its key and value as JSON. */
export function toMember(key: string, value: string): JsonMember {
  const name = jsonToText(key);
  if (name === null) throw new EddylineError(SqlState.nullNotAllowed, 'an object key must not be NULL');
  if (isContainer(key)) throw invalidArgument('an object key must be a scalar');
  return [name, value];
}

function objectOfPairs(jsons: readonly string[]): string {
  if (jsons.length % 2 !== 0) throw invalidArgument('keys and values must come in pairs');
  return jsonObject(Array.from({ length: jsons.length / 2 }, (_, i) => toMember(jsons[2 * i], jsons[2 * i + 1])));
}

function concatenate(a: string, b: string): string {
  checkLength(a.length + b.length);
  if (jsonKind(a) === 'object' && jsonKind(b) === 'object')
    return jsonObject(new Map([...jsonMembers(a), ...jsonMembers(b)]));
  return jsonArray([a, b].flatMap((json) => (jsonKind(json) === 'array' ? jsonElements(json) : [json])));
}

function withoutKeys(json: string, keys: JsonPath): string {
  if (jsonKind(container(json)) === 'object')
    return jsonObject(jsonMembers(json).filter(([key]) => !keys.includes(key)));
  return jsonArray(
    jsonElements(json).filter((each) => jsonKind(each) !== 'string' || !keys.includes(jsonToText(each))),
  );
}

/** What is to stand in place of the value at the end of a path, which may be missing. */
type Edit = (current: string | undefined) => readonly string[];

function editAt(json: string, path: JsonPath, edit: Edit, depth = 0): string {
  if (depth === path.length || !isContainer(json)) return json;
  const step = path[depth];
  if (step === null) throw new EddylineError(SqlState.nullNotAllowed, `path element ${depth + 1} is NULL`);
  const apply: Edit = (current) => {
    if (depth === path.length - 1) return edit(current);
    return current === undefined ? [] : [editAt(current, path, edit, deeper(depth))];
  };
  if (jsonKind(json) === 'object') {
    const members = new Map(jsonMembers(json));
    const values = apply(members.get(step));
    if (values.length > 1)
      throw invalidArgument(`cannot insert the key ${excerpt(step)}, which exists`, 'Use jsonb_set.');
    if (values.length === 0) members.delete(step);
    else members.set(step, values[0]);
    return jsonObject(members);
  }
  const index = stepIndex(step);
  if (index === undefined)
    throw new EddylineError(SqlState.invalidText, `path element ${depth + 1} is not an integer: ${excerpt(step)}`);
  const elements = jsonElements(json);
  const current = elements.at(index);
  return jsonArray(elements.toSpliced(index, current === undefined ? 0 : 1, ...apply(current)));
}

function withoutPath(json: string, path: JsonPath): string {
  return editAt(container(json), path, () => []);
}

function withoutNulls(json: string, inArrays: boolean, depth = 0): string {
  const strip = (value: string): string => withoutNulls(value, inArrays, deeper(depth));
  if (jsonKind(json) === 'array')
    return jsonArray(
      jsonElements(json)
        .filter((each) => !inArrays || each !== 'null')
        .map(strip),
    );
  if (jsonKind(json) !== 'object') return json;
  return jsonObject(
    jsonMembers(json).flatMap(([key, value]) => (value === 'null' ? [] : [[key, strip(value)] as const])),
  );
}

function pretty(json: string, depth = 0): string {
  if (!isContainer(json)) return json.trim();
  const isArray = jsonKind(json) === 'array';
  const items = isArray
    ? jsonElements(json).map((each) => pretty(each, deeper(depth)))
    : jsonMembers(json).map(([key, value]) => `${JSON.stringify(key)}: ${pretty(value, deeper(depth))}`);
  const line = `\n${'    '.repeat(depth)}`;
  const body = items.map((item) => `${line}    ${item}`).join(',') + line;
  checkLength(body.length);
  return isArray ? `[${body}]` : `{${body}}`;
}

const building = { args: ['any'], variadic: true, returns: 'json' } as const;
const editing = { args: ['json', 'text[]', 'json', 'boolean'], returns: 'json' } as const;

export const jsonBuildFunctions: readonly ScalarFunction[] = [
  scalar({
    name: 'to_json',
    aliases: ['to_jsonb', 'array_to_json', 'row_to_json'],
    args: ['any'],
    returns: 'json',
    total: true,
    specialize: (site) => (value) => jsonsOf([value], site)[0],
    doc: 'Any value as JSON.',
    example: "to_json(ARRAY['a', 'b'])",
  }),
  nullAware({
    ...building,
    ...bothNames('json_build_array'),
    total: true,
    specialize:
      (site) =>
      (...args) =>
        jsonArray(jsonsOf(args, site)),
    doc: 'An array of the arguments.',
    example: "json_build_array(1, 'a', NULL)",
  }),
  nullAware({
    ...building,
    ...bothNames('json_build_object'),
    specialize:
      (site) =>
      (...args) =>
        objectOfPairs(jsonsOf(args, site)),
    doc: 'An object, from keys and values in turn.',
    example: "json_build_object('id', 1, 'tags', ARRAY['a'])",
  }),
  scalar({
    name: '||',
    args: ['json', 'json'],
    returns: 'json',
    call: concatenate,
    doc: 'Merges two objects, the second winning, or joins any other values as arrays.',
    example: `'{"a": 1}'::jsonb || '{"b": 2}'`,
  }),
  scalar({
    name: '-',
    args: ['json', 'text'],
    returns: 'json',
    call: (json, key) => withoutKeys(json, [key]),
    doc: 'Removes keys from an object, or strings or the element at an index from an array.',
    example: `'{"a": 1, "b": 2}'::jsonb - 'a'`,
  }),
  scalar({ name: '-', args: ['json', 'text[]'], returns: 'json', call: withoutKeys }),
  scalar({
    name: '-',
    args: ['json', 'bigint'],
    returns: 'json',
    call(json, index) {
      if (jsonKind(json) === 'object') throw invalidArgument('cannot remove from a JSON object by index');
      return withoutPath(json, [String(toDouble(index))]);
    },
  }),
  scalar({
    name: '#-',
    args: ['json', 'text[]'],
    returns: 'json',
    call: withoutPath,
    doc: 'Removes the value at a path.',
    example: `'{"a": [1, 2]}'::jsonb #- '{a,0}'`,
  }),
  ...withOptional(
    1,
    scalar({
      ...editing,
      ...bothNames('json_set'),
      call: (json, path, value, create = true) =>
        editAt(container(json), path, (current) => (create || current !== undefined ? [value] : [])),
      doc: '`(json, path, value, create)`: replaces the value at a path, or adds it unless create is false.',
      example: `jsonb_set('{"a": 1}', '{b}', '2')`,
    }),
  ),
  ...withOptional(
    1,
    scalar({
      ...editing,
      ...bothNames('json_insert'),
      call: (json, path, value, after) =>
        editAt(container(json), path, (current) =>
          current === undefined ? [value] : after ? [current, value] : [value, current],
        ),
      doc: '`(json, path, value, after)`: adds a new key, or an element before or after the one at a path.',
      example: "jsonb_insert('[1, 3]', '{1}', '2')",
    }),
  ),
  ...withOptional(
    1,
    scalar({
      ...bothNames('json_strip_nulls'),
      args: ['json', 'boolean'],
      returns: 'json',
      call: (json, inArrays = false) => withoutNulls(json, inArrays),
      doc: 'Removes null members at every depth, and null elements too if the second argument is true.',
      example: `json_strip_nulls('{"a": null, "b": [null]}')`,
    }),
  ),
  scalar({
    ...bothNames('json_pretty'),
    args: ['json'],
    returns: 'text',
    call: (json) => pretty(json),
    doc: 'The value as indented text.',
    example: "jsonb_pretty('[1]')",
  }),
];
