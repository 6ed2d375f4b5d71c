/** Reads valid JSON text in place. Parts come out as they were spelt, so no number is ever rounded. */
import { EddylineError, SqlState } from './errors.ts';

export type JsonKind = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

export type JsonMember = readonly [key: string, json: string];

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const SPACE = 0x20;
/** Setting this bit turns square brackets into braces. */
const BRACE_BIT = 0x20;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** How deep the functions that walk a whole document will go. */
const MAX_DEPTH = 1000;

export function deeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new EddylineError(SqlState.tooComplex, `JSON is nested more than ${MAX_DEPTH} levels deep`);
}

function skipSpace(json: string, at: number): number {
  while (json.charCodeAt(at) <= SPACE) at++;
  return at;
}

function endOfString(json: string, start: number): number {
  let at = start + 1;
  while (at < json.length && json.charCodeAt(at) !== QUOTE) at += json.charCodeAt(at) === BACKSLASH ? 2 : 1;
  return at + 1;
}

function endOfValue(json: string, start: number): number {
  let depth = 0;
  let at = start;
  while (at < json.length) {
    const code = json.charCodeAt(at);
    const closes = (code | BRACE_BIT) === CLOSE_BRACE;
    if (depth === 0 && (closes || code === COMMA || code <= SPACE)) break;
    if (closes) depth--;
    else if ((code | BRACE_BIT) === OPEN_BRACE) depth++;
    at = code === QUOTE ? endOfString(json, at) : at + 1;
  }
  return at;
}

/** Where the next item starts, past the bracket, colon or comma at or after `at`; -1 if the container ends. */
function nextItem(json: string, at: number): number {
  const mark = skipSpace(json, at);
  const start = skipSpace(json, mark + 1);
  const closes =
    (json.charCodeAt(mark) | BRACE_BIT) === CLOSE_BRACE || (json.charCodeAt(start) | BRACE_BIT) === CLOSE_BRACE;
  return closes || start >= json.length ? -1 : start;
}

export function jsonKind(json: string): JsonKind {
  switch (json[skipSpace(json, 0)]) {
    case '{':
      return 'object';
    case '[':
      return 'array';
    case '"':
      return 'string';
    case 't':
    case 'f':
      return 'boolean';
    case 'n':
      return 'null';
    default:
      return 'number';
  }
}

/** The elements of an array. */
export function jsonElements(json: string): string[] {
  const elements: string[] = [];
  for (let at = nextItem(json, 0); at >= 0;) {
    const end = endOfValue(json, at);
    elements.push(json.slice(at, end));
    at = nextItem(json, end);
  }
  return elements;
}

/** The members of an object, in order, with any repeated keys. */
export function jsonMembers(json: string): JsonMember[] {
  const members: JsonMember[] = [];
  for (let at = nextItem(json, 0); at >= 0;) {
    const keyEnd = endOfString(json, at);
    const start = nextItem(json, keyEnd);
    const end = endOfValue(json, start);
    members.push([unquote(json.slice(at, keyEnd)), json.slice(start, end)]);
    at = nextItem(json, end);
  }
  return members;
}

/** An escape may name half of a surrogate pair, which text cannot hold. */
function unquote(string: string): string {
  if (!string.includes('\\')) return string.slice(1, -1);
  return (JSON.parse(string) as string).replace(/\p{Surrogate}/gu, '\ufffd');
}

/** As `->>` gives it: a string's contents, NULL for null, and anything else as it is. */
export function jsonToText(json: string): string | null {
  const kind = jsonKind(json);
  return kind === 'null' ? null : kind === 'string' ? unquote(json.trim()) : json;
}

export function jsonArray(elements: readonly string[]): string {
  return `[${elements.join(',')}]`;
}

export function jsonObject(members: Iterable<JsonMember>): string {
  return `{${Array.from(members, ([key, json]) => `${JSON.stringify(key)}:${json}`).join(',')}}`;
}
