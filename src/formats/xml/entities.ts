/** The entities that a document declares in its own DOCTYPE. Nothing outside the document is ever read. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { malformed, pastLimit } from './faults.ts';

export const PREDEFINED: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** Entities may add this many characters, and `AMPLIFICATION` more for each one of the document. */
const ALLOWANCE = 1 << 20;
const AMPLIFICATION = 10;
const MAX_NESTING = 32;

/** Comments, instructions and literals are matched so that what they hold is passed over. */
const DECLARATION =
  /<!--[^]*?(?:-->|$)|<\?[^]*?(?:\?>|$)|<!ENTITY\s+([^\s%"'<>]+)\s+(?:"([^"]*)"|'([^']*)')?|"[^"]*"|'[^']*'/g;
const CHARACTER = /&#(?:x([\da-fA-F]{1,8})|(\d{1,10}));/g;
const REFERENCE = /&([^\s&;]*);?/g;

/** Where the parser stands. */
interface Place {
  readonly line: number;
  readonly position: number;
}

export class Entities {
  readonly #place: () => Place;
  /** Undefined for an external one. */
  readonly #literals = new Map<string, string | undefined>();
  readonly #expanded = new Map<string, string>();
  #added = 0;

  constructor(place: () => Place) {
    this.#place = place;
  }

  declare(doctype: string): void {
    for (const [, name, double, single] of doctype.matchAll(DECLARATION))
      if (name !== undefined && !this.#literals.has(name)) this.#literals.set(name, double ?? single);
  }

  /** The text that a reference to a name stands for. */
  expand(name: string, depth = 0): string {
    const { line, position } = this.#place();
    const text = this.#expanded.get(name) ?? this.#build(name, depth);
    this.#added += text.length;
    if (this.#added > ALLOWANCE + AMPLIFICATION * position)
      throw pastLimit(`entities such as &${name}; expand to over ${AMPLIFICATION} times the document's size`, line);
    return text;
  }

  #build(name: string, depth: number): string {
    const { line } = this.#place();
    const unsupported = (why: string): EddylineError =>
      new EddylineError(SqlState.featureNotSupported, `the entity &${name}; ${why}`, {
        line,
        hint: 'Put its content in place of the reference.',
      });
    if (!this.#literals.has(name)) throw undeclared(name, line);
    const literal = this.#literals.get(name)?.replace(CHARACTER, (all) => characterOf(all, line));
    if (literal === undefined) throw unsupported('is external, and external entities are never read');
    if (literal.includes('<')) throw unsupported('holds markup, and only text is supported');
    if (depth === MAX_NESTING)
      throw pastLimit(`the entity &${name}; refers to itself, or is nested over ${MAX_NESTING} deep`, line);
    const text = literal.replace(REFERENCE, (all, inner: string) => {
      if (inner.startsWith('#')) return characterOf(all, line);
      return Object.hasOwn(PREDEFINED, inner) ? PREDEFINED[inner] : this.expand(inner, depth + 1);
    });
    this.#expanded.set(name, text);
    return text;
  }
}

function characterOf(reference: string, line: number): string {
  const point = Number(reference.slice(2, -1).replace(/^x/, '0x'));
  if (!(Number.isInteger(point) && point > 0 && point <= 0x10ffff))
    throw malformed(`${excerpt(reference)} is not a character`, line);
  return String.fromCodePoint(point);
}

/** The parser takes all up to the next semicolon for the name, and is on the line where that ends. */
export function undeclared(name: string, line: number): EddylineError {
  if (/^[\p{L}_][\p{L}\p{N}_.:-]{0,99}$/u.test(name))
    return malformed(`the entity &${name}; is not declared`, line, 'Write the character itself, or as in &#160;.');
  return malformed('an "&" begins no entity', line - (name.split('\n').length - 1), 'Write it as &amp;.');
}
