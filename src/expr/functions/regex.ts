/** Functions on regular expressions. */
import { toDouble, type Exact } from '../../data/exact.ts';
import { scalar, tableFunction, type ScalarFunction, type TableFunction } from '../definition.ts';
import { advance, countCodePoints } from './code-points.ts';
import { similarToRegex, translateRegex } from './regex-syntax.ts';
import { checkLength, invalidArgument, memoize, withOptional } from './support.ts';

type Match = RegExpExecArray;

const plainRegexes = memoize((flags) => memoize((pattern) => translateRegex(pattern, flags, false)));
const indexedRegexes = memoize((flags) => memoize((pattern) => translateRegex(pattern, flags, true)));

/** For the functions that take no `g` flag. */
function regexOf(pattern: string, flags = '', regexes = plainRegexes): RegExp {
  if (flags.includes('g')) throw invalidArgument('this function does not take the "g" option');
  return regexes(flags)(pattern);
}

function firstMatch(text: string, regex: RegExp, from = 0): Match | null {
  regex.lastIndex = from;
  return regex.exec(text);
}

function atLeast(least: number, value: Exact, parameter: string): number {
  if (toDouble(value) < least) throw invalidArgument(`parameter "${parameter}" must be at least ${least}`);
  return toDouble(value);
}

/** The matches from a character position on. */
function* matchesOf(text: string, regex: RegExp, start: Exact = 1): Generator<Match> {
  const skip = atLeast(1, start, 'start') - 1;
  if (skip > 0 && skip > countCodePoints(text)) return;
  for (let match = firstMatch(text, regex, advance(text, 0, skip)); match !== null;) {
    yield match;
    const end = match.index + match[0].length;
    if (match[0] === '' && end === text.length) return;
    match = firstMatch(text, regex, match[0] === '' ? advance(text, end, 1) : end);
  }
}

function nthMatch(text: string, regex: RegExp, start: Exact, n: Exact): Match | undefined {
  let remaining = atLeast(1, n, 'n');
  for (const match of matchesOf(text, regex, start)) if (--remaining === 0) return match;
  return undefined;
}

/** The groups, or the whole match if there are none. */
function captures(match: Match): (string | null)[] {
  return match.length === 1 ? [match[0]] : match.slice(1).map((group) => group ?? null);
}

/** In a pattern without groups, group 1 is the whole match. */
function groupIndex(match: Match | undefined, group: Exact): number {
  return group === 1 && match?.length === 1 ? 0 : atLeast(0, group, 'subexpr');
}

function firstCapture(text: string, pattern: string): string | null {
  const match = firstMatch(text, regexOf(pattern));
  return match && captures(match)[0];
}

/** Replaces the nth match, or all of them if n is 0. */
function replace(
  text: string,
  pattern: string,
  template: string,
  start: Exact,
  n: Exact | undefined,
  flags: string,
): string {
  const regex = regexOf(pattern, flags.replaceAll('g', ''));
  const wanted = atLeast(0, n ?? (flags.includes('g') ? 0 : 1), 'n');
  let [result, copied] = ['', 0];
  for (const match of wanted === 0 ? matchesOf(text, regex, start) : [nthMatch(text, regex, start, wanted)]) {
    if (match === undefined) break;
    result += text.slice(copied, match.index);
    result += template.replace(/\\([1-9&\\])/g, (_, name: string) =>
      name === '\\' ? name : (match[name === '&' ? 0 : Number(name)] ?? ''),
    );
    checkLength(result.length);
    copied = match.index + match[0].length;
  }
  return result + text.slice(copied);
}

/** An empty match splits nothing at either end of the text, or just after another match. */
function split(text: string, pattern: string, flags?: string): string[] {
  const fields: string[] = [];
  let start = 0;
  for (const { index, 0: matched } of matchesOf(text, regexOf(pattern, flags))) {
    if (matched === '' && (index === start || index === text.length)) continue;
    fields.push(text.slice(start, index));
    start = index + matched.length;
  }
  return [...fields, text.slice(start)];
}

function operator(name: string, doc: string): ScalarFunction {
  const [negated, flags] = [name.startsWith('!'), name.endsWith('*') ? 'i' : ''];
  return scalar({
    name,
    args: ['text', 'text'],
    returns: 'boolean',
    call: (text, pattern) => text.search(regexOf(pattern, flags)) < 0 === negated,
    doc,
    example: `'Eddy' ${name} '^ed+'`,
  });
}

export const regexFunctions: readonly ScalarFunction[] = [
  operator('~', 'Whether a regular expression matches anywhere in the text.'),
  operator('~*', 'Whether it matches, without regard to case.'),
  operator('!~', 'Whether it does not match.'),
  operator('!~*', 'Whether it does not match, without regard to case.'),
  ...withOptional(
    1,
    scalar({ name: 'similar_to_escape', args: ['text', 'text'], returns: 'text', call: similarToRegex }),
  ),
  ...withOptional(
    1,
    scalar({
      name: 'substring',
      args: ['text', 'text', 'text'],
      returns: 'text',
      call: (text, pattern, escape?: string) =>
        firstCapture(text, escape === undefined ? pattern : similarToRegex(pattern, escape)),
      doc: 'The first match of a regular expression, or its first group; with an escape, the pattern is a SIMILAR TO one.',
      example: "substring('order 66' FROM '\\d+')",
    }),
  ),
  ...withOptional(
    1,
    scalar({
      name: 'regexp_like',
      args: ['text', 'text', 'text'],
      returns: 'boolean',
      call: (text, pattern, flags) => text.search(regexOf(pattern, flags)) >= 0,
      doc: '`(text, pattern, flags)`: whether the pattern matches.',
      example: "regexp_like('Eddy', '^e', 'i')",
    }),
  ),
  ...withOptional(
    1,
    scalar({
      name: 'regexp_match',
      args: ['text', 'text', 'text'],
      returns: 'text[]',
      call(text, pattern, flags) {
        const match = firstMatch(text, regexOf(pattern, flags));
        return match && captures(match);
      },
      doc: '`(text, pattern, flags)`: the groups of the first match.',
      example: "regexp_match('a=1', '(\\w)=(\\d)')",
    }),
  ),
  ...withOptional(
    1,
    scalar({
      name: 'regexp_replace',
      args: ['text', 'text', 'text', 'text'],
      returns: 'text',
      call: (text, pattern, template, flags = '') => replace(text, pattern, template, 1, undefined, flags),
      doc: '`(text, pattern, replacement, [start, n,] flags)`: replaces the first or nth match, or all under the flag `g`; `\\1` is a group and `\\&` the match.',
      example: "regexp_replace('a1b22', '\\d+', '<\\&>', 'g')",
    }),
  ),
  ...withOptional(
    2,
    scalar({
      name: 'regexp_replace',
      args: ['text', 'text', 'text', 'bigint', 'bigint', 'text'],
      returns: 'text',
      call: (text, pattern, template, start, n, flags = '') => replace(text, pattern, template, start, n, flags),
    }),
  ),
  ...withOptional(
    2,
    scalar({
      name: 'regexp_count',
      args: ['text', 'text', 'bigint', 'text'],
      returns: 'bigint',
      call: (text, pattern, start, flags) => [...matchesOf(text, regexOf(pattern, flags), start)].length,
      doc: '`(text, pattern, start, flags)`: the number of matches.',
      example: "regexp_count('a1b22', '\\d')",
    }),
  ),
  ...withOptional(
    4,
    scalar({
      name: 'regexp_substr',
      args: ['text', 'text', 'bigint', 'bigint', 'text', 'bigint'],
      returns: 'text',
      call(text, pattern, start = 1, n = 1, flags = '', group = 0) {
        const match = nthMatch(text, regexOf(pattern, flags), start, n);
        return match?.[groupIndex(match, group)] ?? null;
      },
      doc: '`(text, pattern, start, n, flags, group)`: the nth match, or one of its groups.',
      example: "regexp_substr('a1b22', '\\d+', 1, 2)",
    }),
  ),
  ...withOptional(
    5,
    scalar({
      name: 'regexp_instr',
      args: ['text', 'text', 'bigint', 'bigint', 'bigint', 'text', 'bigint'],
      returns: 'bigint',
      call(text, pattern, start = 1, n = 1, side = 0, flags = '', group = 0) {
        if (side !== 0 && side !== 1) throw invalidArgument('parameter "endoption" must be 0 or 1');
        const match = nthMatch(text, regexOf(pattern, flags, indexedRegexes), start, n);
        const index = match?.indices?.[groupIndex(match, group)]?.[side];
        return index === undefined ? 0 : countCodePoints(text, index) + 1;
      },
      doc: '`(text, pattern, start, n, endoption, flags, group)`: where the nth match starts, or ends if endoption is 1; 0 if there is none.',
      example: "regexp_instr('a1b22', '\\d+', 1, 2)",
    }),
  ),
  ...withOptional(
    1,
    scalar({
      name: 'regexp_split_to_array',
      args: ['text', 'text', 'text'],
      returns: 'text[]',
      call: split,
      doc: '`(text, pattern, flags)`: the pieces between matches.',
      example: "regexp_split_to_array('a, b;c', '[,;] *')",
    }),
  ),
];

export const regexTableFunctions: readonly TableFunction[] = [
  ...withOptional(
    1,
    tableFunction({
      name: 'regexp_matches',
      args: ['text', 'text', 'text'],
      columns: [{ name: 'regexp_matches', type: 'text[]' }],
      *rows(_site, text, pattern, flags = '') {
        for (const match of matchesOf(text, regexOf(pattern, flags.replaceAll('g', '')))) {
          yield [captures(match)];
          if (!flags.includes('g')) return;
        }
      },
      doc: '`(text, pattern, flags)`: a row with the groups of the first match, or of each under the flag `g`.',
      example: "regexp_matches('a1b2', '(\\w)(\\d)', 'g')",
    }),
  ),
  ...withOptional(
    1,
    tableFunction({
      name: 'regexp_split_to_table',
      args: ['text', 'text', 'text'],
      columns: [{ name: 'regexp_split_to_table', type: 'text' }],
      rows: (_site, text, pattern, flags) => split(text, pattern, flags).map((field) => [field]),
      doc: '`(text, pattern, flags)`: a row for each piece between matches.',
      example: "regexp_split_to_table('a  b', '\\s+')",
    }),
  ),
];
