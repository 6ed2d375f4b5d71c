/** Equality and order of JSON by value, as PostgreSQL's jsonb has them, though JSON is held as it was spelt. */
import { formatExact, parseExact, type Exact } from './exact.ts';
import { deeper, jsonArray, jsonElements, jsonKind, jsonMembers, jsonObject, jsonToText } from './json-text.ts';
import type { JsonMember } from './json-text.ts';
import { compareStrings } from './utf8.ts';

/** Counts and exponents are written in ten digits, as this far from the middle of that range. */
const MIDDLE = 5e9;
const MAX_EXPONENT = 1e9;

/** The one spelling that all equal values share. */
export function canonicalJson(json: string, depth = 0): string {
  const inner = (part: string): string => canonicalJson(part, deeper(depth));
  switch (jsonKind(json)) {
    case 'object':
      return jsonObject(sortedMembers(json).map(([key, value]) => [key, inner(value)]));
    case 'array':
      return jsonArray(jsonElements(json).map(inner));
    case 'string':
      return JSON.stringify(jsonToText(json));
    case 'number':
      return formatExact(parseExact(json.trim()) as Exact);
    default:
      return json.trim();
  }
}

/** Text that sorts as the value does: null, then strings, numbers, booleans, arrays and objects, smaller ones first. */
export function jsonSortKey(json: string, depth = 0): string {
  const counted = (parts: readonly string[]): string => `${MIDDLE + parts.length}${parts.join('')}`;
  const inner = (part: string): string => jsonSortKey(part, deeper(depth));
  switch (jsonKind(json)) {
    case 'null':
      return '0';
    case 'string':
      return `1${stringKey(jsonToText(json) as string)}`;
    case 'number':
      return `2${numberKey(json)}`;
    case 'boolean':
      return `3${json.trim()}`;
    case 'array':
      return `4${counted(jsonElements(json).map(inner))}`;
    case 'object':
      return `5${counted(sortedMembers(json).map(([key, value]) => stringKey(key) + inner(value)))}`;
  }
}

export function compareJson(a: string, b: string): number {
  return compareStrings(jsonSortKey(a), jsonSortKey(b));
}

/** Shorter keys come first. A repeated key keeps its last value. */
function sortedMembers(json: string): JsonMember[] {
  return [...new Map(jsonMembers(json))].toSorted(([a], [b]) => a.length - b.length || compareStrings(a, b));
}

/** The ending sorts below anything that could continue the text. */
function stringKey(text: string): string {
  return `${text.replaceAll('\0', '\0\x01')}\0\0`;
}

/** The sign, the place of the first digit, and the digits. A negative number's are complemented, to sort backward. */
function numberKey(json: string): string {
  const [, minus, whole, fraction = '', power = '0'] = /(-?)(\d+)(?:\.(\d+))?(?:e(\S+))?/i.exec(json) as string[];
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return '1';
  let end = all.length;
  while (all[end - 1] === '0') end--;
  const digits = all.slice(first, end);
  const place = whole.length - first + Math.max(-MAX_EXPONENT, Math.min(Number(power), MAX_EXPONENT));
  return minus === ''
    ? `2${MIDDLE + place}${digits}!`
    : `0${MIDDLE - place}${digits.replace(/\d/g, (digit) => String(9 - Number(digit)))}~`;
}
