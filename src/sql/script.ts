/** SQL text as tokens. The parser library counts UTF-8 bytes, and those counts are called offsets here. */
import type * as Library from 'libpg-query';
import { encodeUtf8 } from '../data/utf8.ts';

export type Parser = typeof Library;

export interface Token {
  readonly start: number;
  readonly end: number;
  readonly text: string;
  /** A `head` is a reserved word that begins a path, as in `user.id`. */
  readonly kind: 'identifier' | 'head' | 'keyword' | 'reserved' | 'string' | 'other';
  /** The text in lower case, for telling syntax apart. Empty where a word can only be a name, as in `t.from`. */
  readonly word: string;
  /** How many parentheses and brackets enclose it. */
  readonly depth: number;
}

export class Script {
  readonly bytes: Uint8Array;
  /** The tokens of each statement, without comments and semicolons. None is empty. */
  readonly statements: Token[][] = [];
  /** No statement is left without its semicolon. */
  readonly terminated: boolean;
  /** The string index at each offset, unless the text is ASCII. */
  readonly #indexes: Int32Array | undefined;

  constructor(sql: string, scanned: readonly Library.ScanToken[]) {
    this.bytes = encodeUtf8(sql);
    this.#indexes = this.bytes.length === sql.length ? undefined : stringIndexes(this.bytes);
    let tokens: Token[] = [];
    let depth = 0;
    for (const [i, token] of scanned.entries()) {
      const { start, end, text } = token;
      if (token.tokenName.endsWith('_COMMENT')) continue;
      if (text === ';') {
        [tokens, depth] = [[], 0];
        continue;
      }
      if (tokens.length === 0) this.statements.push(tokens);
      if (text === ')' || text === ']') depth--;
      const afterDot = tokens.at(-1)?.text === '.';
      const beforeDot = scanned[i + 1]?.text === '.' && scanned[i + 1].start === end;
      const kind = kindOf(token, beforeDot && !afterDot);
      const word = kind === 'string' || kind === 'head' || afterDot ? '' : text.toLowerCase();
      tokens.push({ start, end, text, kind, word, depth });
      if (text === '(' || text === '[') depth++;
    }
    this.terminated = tokens.length === 0;
  }

  /** An offset as errors give it: a string index plus one. */
  position(offset: number): number {
    return (this.#indexes?.[offset] ?? offset) + 1;
  }
}

function kindOf({ tokenName, keywordName, text }: Library.ScanToken, beginsPath: boolean): Token['kind'] {
  if (tokenName === 'IDENT') return 'identifier';
  if (tokenName === 'SCONST' || /^u&'/i.test(text)) return 'string';
  if (keywordName === 'NO_KEYWORD') return 'other';
  if (keywordName !== 'RESERVED_KEYWORD' && keywordName !== 'TYPE_FUNC_NAME_KEYWORD') return 'keyword';
  return beginsPath ? 'head' : 'reserved';
}

/** An ordinary name of the same length, which the parser is given in place of a head. */
export function disguised(head: string): string {
  return `_${head.slice(1).toLowerCase()}`;
}

function stringIndexes(bytes: Uint8Array): Int32Array {
  const indexes = new Int32Array(bytes.length + 1);
  for (let offset = 0; offset < bytes.length; offset++) {
    const byte = bytes[offset];
    indexes[offset + 1] = indexes[offset] + (byte >= 0xf0 ? 2 : (byte & 0xc0) === 0x80 ? 0 : 1);
  }
  return indexes;
}

/** The index of the first of `items` whose start is at or after `offset`; their count if there is none. */
export function firstFrom(items: readonly { readonly start: number }[], offset: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (items[middle].start < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
