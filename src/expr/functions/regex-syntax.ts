/**
 * Translates PostgreSQL's regular expressions to JavaScript's. The two accept the same texts. Where several matches
 * start at one place, JavaScript takes the first alternative that fits, and PostgreSQL the longest.
 */
import { EddylineError, messageOf, SqlState, unsupported } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { checkEscape } from './like.ts';
import { invalidArgument } from './support.ts';

const MAX_REPEATS = 255;

const ALPHANUMERIC = '\\p{Alphabetic}\\p{Nd}';
const WORD = `[${ALPHANUMERIC}_]`;
const WORD_START = `(?<!${WORD})(?=${WORD})`;
const WORD_END = `(?<=${WORD})(?!${WORD})`;

const CLASSES: Readonly<Record<string, string>> = {
  alnum: ALPHANUMERIC,
  alpha: '\\p{Alphabetic}',
  ascii: '\\p{ASCII}',
  blank: ' \\t',
  cntrl: '\\p{Cc}',
  digit: '\\d',
  graph: '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}',
  lower: '\\p{Lowercase}',
  print: '\\P{C}',
  punct: '\\p{P}\\p{S}',
  space: '\\s',
  upper: '\\p{Uppercase}',
  word: `${ALPHANUMERIC}_`,
  xdigit: '\\da-fA-F',
};

/** The escapes that mean something only outside brackets, or that are written differently there. */
const ESCAPES: Readonly<Record<string, string>> = {
  A: '^',
  Z: '$',
  m: WORD_START,
  M: WORD_END,
  y: `(?:${WORD_START}|${WORD_END})`,
  Y: `(?!${WORD_START}|${WORD_END})`,
  w: WORD,
  W: `[^${ALPHANUMERIC}_]`,
};

const CONTROLS: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27, B: 0x5c };

function invalid(reason: string): EddylineError {
  return new EddylineError(SqlState.invalidRegex, `invalid regular expression: ${reason}`);
}

function codePoint(code: number): string {
  return `\\u{${code.toString(16)}}`;
}

function literal(char: string): string {
  return codePoint(char.codePointAt(0) ?? 0);
}

class Translator {
  readonly #pattern: string;
  #at = 0;
  #caseBlind = false;
  #quoted = false;
  #expanded = false;
  /** Whether `.` and `[^...]` stop at a newline, and whether `^` and `$` match at one. */
  #linewise = { wildcards: false, anchors: false };
  /** For each open parenthesis, whether it is a lookaround, inside which nothing captures. */
  readonly #open: boolean[] = [];

  constructor(pattern: string, flags: string) {
    this.#pattern = pattern;
    for (const flag of flags) {
      if (!this.#setFlag(flag)) throw invalidArgument(`invalid regular expression option: ${excerpt(flag)}`);
    }
    if (this.#quoted || this.#take(/\*\*\*=/y) !== undefined) this.#quoted = true;
    else {
      for (const flag of this.#take(/(?:\*\*\*:)?(?:\(\?([a-z]+)\))?/y)?.[1] ?? '') {
        if (!this.#setFlag(flag)) throw invalid('invalid embedded option');
      }
    }
  }

  translate(indices: boolean): RegExp {
    let source = '';
    while (this.#at < this.#pattern.length) source += this.#quoted ? literal(this.#next()) : this.#token();
    try {
      const regex = new RegExp(source, `gu${this.#caseBlind ? 'i' : ''}${indices ? 'd' : ''}`);
      // V8 compiles it, and finds it too large, only when it is first used.
      regex.test('');
      return regex;
    } catch (error) {
      // The message quotes the translation, which the user has never seen, and then gives the reason.
      throw invalid(`${messageOf(error).split(': ').at(-1)?.toLowerCase()} in ${excerpt(this.#pattern)}`);
    }
  }

  #setFlag(flag: string): boolean {
    if (flag === 'b' || flag === 'e') throw unsupported(`the regular expression option "${flag}"`);
    if (flag === 'i' || flag === 'c') this.#caseBlind = flag === 'i';
    else if (flag === 'x' || flag === 't') this.#expanded = flag === 'x';
    else if (flag === 'q') this.#quoted = true;
    else if ('mnpsw'.includes(flag))
      this.#linewise = { wildcards: 'mnp'.includes(flag), anchors: 'mnw'.includes(flag) };
    else return false;
    return true;
  }

  #token(): string {
    if (this.#take(/\(\?#[^)]*\)/y) ?? (this.#expanded && this.#take(/\s+|#.*/y))) return '';
    const char = this.#next();
    switch (char) {
      case '\\':
        return ESCAPES[this.#take(/[AZmMyYwW]/y)?.[0] ?? ''] ?? this.#escape();
      case '[':
        return this.#bracket();
      case '(':
        return this.#group();
      case ')':
        this.#open.pop();
        return char;
      case '{':
        return this.#bound();
      case '.':
        return this.#linewise.wildcards ? '[^\\n]' : '[^]';
      case '^':
        return this.#linewise.anchors ? '(?<![^\\n])' : char;
      case '$':
        return this.#linewise.anchors ? '(?![^\\n])' : char;
      default:
        return '*+?|'.includes(char) ? char : literal(char);
    }
  }

  #group(): string {
    const kind = this.#take(/\?(?::|<?[=!])?/y)?.[0];
    if (kind === '?') throw invalid('a group may start only with ?:, ?=, ?!, ?<= or ?<!');
    this.#open.push(kind !== undefined && kind !== '?:');
    return `(${kind ?? (this.#open.includes(true) ? '?:' : '')}`;
  }

  #bound(): string {
    if (this.#take(/(?=\d)/y) === undefined) return literal('{');
    const bound = this.#take(/(\d+)(?:,(\d*))?\}/y);
    if (bound === undefined || Math.max(Number(bound[1]), Number(bound[2] ?? 0)) > MAX_REPEATS)
      throw invalid(`a bound is written {m}, {m,} or {m,n}, with counts up to ${MAX_REPEATS}`);
    return `{${bound[0]}`;
  }

  /** What follows a backslash. */
  #escape(): string {
    const same = this.#take(/[dDsS]|c[a-zA-Z]|[1-9](?![0-7]{2})\d?/y);
    if (same !== undefined) return `\\${same[0]}`;
    const hex = this.#take(/x\p{AHex}+|u\p{AHex}{4}|U\p{AHex}{8}/uy);
    if (hex !== undefined) return codePoint(Number.parseInt(hex[0].slice(1), 16));
    const octal = this.#take(/[0-7]{1,3}/y);
    if (octal !== undefined) return codePoint(Number.parseInt(octal[0], 8));
    const char = this.#next();
    if (char in CONTROLS) return codePoint(CONTROLS[char]);
    if (/[a-z\d]/i.test(char)) throw invalid(`invalid escape \\${char}`);
    return literal(char);
  }

  #bracket(): string {
    const edge = this.#take(/\[:([<>]):\]\]/y);
    if (edge !== undefined) return edge[1] === '<' ? WORD_START : WORD_END;
    const negated = this.#take(/\^/y) !== undefined;
    let members = negated && this.#linewise.wildcards ? '\\n' : '';
    let nonWord = false;
    do {
      if (this.#take(/\\W/y) !== undefined) nonWord = true;
      else members += this.#member() + (this.#take(/-(?!\])/y) === undefined ? '' : `-${this.#member()}`);
    } while (this.#take(/\]/y) === undefined);
    // JavaScript cannot put a negated class inside another.
    return nonWord ? `(?:(?${negated ? '!' : '='}[${members}]|${ESCAPES.W})[^])` : `[${negated ? '^' : ''}${members}]`;
  }

  #member(): string {
    if (this.#take(/\[[.=]/y) !== undefined) throw unsupported('a collating element in a regular expression');
    const name = this.#take(/\\w/y) === undefined ? this.#take(/\[:(\w*):\]/y)?.[1] : 'word';
    if (name === undefined) return this.#take(/\\/y) === undefined ? literal(this.#next()) : this.#escape();
    if (!Object.hasOwn(CLASSES, name)) throw invalid(`there is no character class ${excerpt(name)}`);
    return CLASSES[name];
  }

  #next(): string {
    const char = this.#take(/./suy);
    if (char === undefined) throw invalid(`${excerpt(this.#pattern)} ends inside brackets or after a backslash`);
    return char[0];
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#pattern);
    if (match !== null) this.#at = pattern.lastIndex;
    return match ?? undefined;
  }
}

/** The result is global, so set its `lastIndex` before each use. With `indices`, matches tell where their groups are. */
export function translateRegex(pattern: string, flags: string, indices: boolean): RegExp {
  return new Translator(pattern, flags).translate(indices);
}

/** A SIMILAR TO pattern as a regular expression. What stands between two escaped double quotes is its one group. */
export function similarToRegex(pattern: string, escape = '\\'): string {
  checkEscape(escape);
  const parts: string[][] = [[]];
  const tokens = new RegExp(
    `${escape === '' ? '(?!)' : literal(escape)}(.?)|\\[\\^?\\]?(?:\\[:\\w+:\\]|[^\\]])*\\]|.`,
    'gsu',
  );
  const meanings: Readonly<Record<string, string>> = {
    '%': '.*',
    _: '.',
    '(': '(?:',
    '\\': '\\\\',
    '.': '\\.',
    '^': '\\^',
    $: '\\$',
  };
  for (const [token, escaped] of pattern.matchAll(tokens)) {
    if (escaped === '"') parts.push([]);
    else if (escaped !== '')
      parts[parts.length - 1].push(escaped === undefined ? (meanings[token] ?? token) : `\\${escaped}`);
  }
  if (parts.length === 1) return `^(?:${parts[0].join('')})$`;
  if (parts.length > 3) throw invalid('a SIMILAR pattern may have only two escaped double quotes');
  // The part before the group matches as little as it can.
  const [before, group, after = []] = parts;
  const lazy = before.map((token) => (/^(?:\.\*|[*+?}])$/.test(token) ? `${token}?` : token));
  return `^(?:${lazy.join('')})(${group.join('')})(?:${after.join('')})$`;
}
