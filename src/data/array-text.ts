/** Arrays as text: `{1,"a b",NULL}`. */
import { EddylineError, SqlState, unsupported } from './errors.ts';
import { excerpt } from './excerpt.ts';

/** A quoted or bare element, and the mark after it. */
const ELEMENT = /\s*(?:"((?:[^"\\]|\\.)*)"|((?:[^\s"\\,{}]|\\.)(?:\s*(?:[^\s"\\,{}]|\\.))*))\s*(,|\}$)/sy;

export function parseArray(text: string): (string | null)[] {
  const literal = text.trim();
  if (/^\{\s*\}$/.test(literal)) return [];
  if (/^\{\s*\{/.test(literal)) throw unsupported('an array of more than one dimension', undefined, 'Use json.');
  const elements: (string | null)[] = [];
  ELEMENT.lastIndex = 1;
  while (literal.startsWith('{')) {
    const match = ELEMENT.exec(literal);
    if (match === null) break;
    const [, quoted, bare, mark] = match;
    elements.push(bare?.toUpperCase() === 'NULL' ? null : (quoted ?? bare).replace(/\\(.)/gs, '$1'));
    if (mark === '}') return elements;
  }
  throw new EddylineError(SqlState.invalidText, `malformed array literal: ${excerpt(text)}`, {
    hint: "Write it like '{1,2,3}' or ARRAY[1, 2, 3].",
  });
}

function formatElement(element: string | null): string {
  if (element === null) return 'NULL';
  return /^(?:null)?$|[ \t-\r"\\,{}]/i.test(element) ? `"${element.replace(/["\\]/g, '\\$&')}"` : element;
}

export function formatArray(elements: readonly (string | null)[]): string {
  return `{${elements.map(formatElement).join(',')}}`;
}
