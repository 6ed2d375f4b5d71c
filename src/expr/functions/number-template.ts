/** Writing and reading numbers by a template such as `9,999.00`. The locale is always C. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import {
  abs,
  compareExact,
  exact,
  formatExact,
  multiply,
  parseExact,
  round,
  sign,
  toDouble,
  type Exact,
} from '../../data/exact.ts';
import { excerpt } from '../../data/excerpt.ts';
import { memoize, overflow } from './support.ts';
import { inCaseOf, ordinalSuffix, romanNumeral, tokenize, type TemplateToken } from './template-syntax.ts';

const KEYWORDS = 'EEEE|FM|MI|PL|PR|RN|SG|TH|[09.,BDGLSV]';
const MAX_ROMAN = 3999;
const ROMAN_WIDTH = 15;

interface NumberTemplate {
  readonly tokens: readonly TemplateToken[];
  readonly keywords: ReadonlySet<string | undefined>;
  /** The 9s and 0s before and after the point. */
  readonly whole: string;
  readonly fraction: string;
  /** How many digits follow V, which multiplies by ten for each. */
  readonly shift: number;
  /** Whether S comes after the digits. */
  readonly signLast: boolean;
}

const templateOf = memoize((template): NumberTemplate => {
  const tokens = tokenize(template, KEYWORDS).map(({ keyword, text }) => ({
    keyword: keyword === 'D' ? '.' : keyword === 'G' ? ',' : keyword,
    text,
  }));
  const shape = tokens.map(({ keyword = '' }) => (/^[09.VS]$/.test(keyword) ? keyword : '')).join('');
  if (/[.V].*[.V]|S.*S/.test(shape))
    throw new EddylineError(SqlState.syntaxError, `the template ${excerpt(template)} has more than one point or sign`);
  const [whole, fraction = ''] = shape.replace(/[VS]/g, '').split('.');
  const shift = /V(\d*)/.exec(shape)?.[1].length ?? 0;
  return {
    tokens,
    keywords: new Set(tokens.map(({ keyword }) => keyword)),
    whole,
    fraction,
    shift,
    signLast: /\dS$|\.S$/.test(shape),
  };
});

/** What each digit position shows: a digit, `#` if the number does not fit, or '' for a blank. */
function digitCells(x: Exact | undefined, { whole, fraction, keywords }: NumberTemplate): string[] {
  const [integer, decimals = ''] = x === undefined ? [] : formatExact(abs(x), fraction.length).split('.');
  if (integer === undefined || integer.length > whole.length) return Array.from(whole + fraction, () => '#');
  const kept = keywords.has('FM') ? decimals.replace(/0+$/, '').padEnd(fraction.lastIndexOf('0') + 1, '0') : decimals;
  const zeros = whole.includes('0') ? whole.length - whole.indexOf('0') : 0;
  const shown = (integer === '0' && kept !== '' ? '' : integer).padStart(zeros, '0');
  return Array.from(shown.padStart(whole.length) + kept.padEnd(fraction.length), (char) => char.trim());
}

function writeScientific(x: number, { fraction }: NumberTemplate): string {
  return (x < 0 ? '' : ' ') + x.toExponential(Math.min(fraction.length, 100)).replace(/(?<=e[+-])\d$/, '0$&');
}

function writeRoman(n: number, { tokens, keywords }: NumberTemplate): string {
  const numeral = n >= 1 && n <= MAX_ROMAN ? romanNumeral(n) : '#'.repeat(ROMAN_WIDTH);
  const pattern = tokens.find(({ keyword }) => keyword === 'RN')?.text ?? '';
  return inCaseOf(pattern, numeral).padStart(keywords.has('FM') ? 0 : ROMAN_WIDTH);
}

/** `value` is undefined for NaN and the infinities, which fit no template. */
export function writeNumber(value: Exact | undefined, text: string): string {
  const template = templateOf(text);
  const { tokens, keywords, signLast } = template;
  if (keywords.has('EEEE')) return writeScientific(toDouble(value ?? NaN), template);
  const x =
    value === undefined ? undefined : round(multiply(value, exact(1n, -template.shift)), template.fraction.length);
  if (keywords.has('RN')) return writeRoman(toDouble(x ?? NaN), template);

  const negative = sign(x ?? 0) < 0;
  const blank = keywords.has('FM') ? '' : ' ';
  const plusOrMinus = negative ? '-' : '+';
  // Unless the template gives it a place, the sign stands directly before the first digit.
  let leading = negative ? (keywords.has('PR') ? '<' : '-') : blank;
  if (keywords.has('S')) leading = signLast ? '' : plusOrMinus;
  else if (keywords.has('MI') || keywords.has('SG')) leading = '';
  const marks: Readonly<Record<string, string | undefined>> = {
    S: signLast ? plusOrMinus : '',
    SG: plusOrMinus,
    MI: negative ? '-' : blank,
    PL: negative ? blank : '+',
    PR: negative ? '>' : blank,
    L: ' ',
  };

  const cells = digitCells(x, template);
  let [result, started, position] = ['', false, 0];
  const emit = (char: string): void => {
    result += started ? char : leading + char;
    started = true;
  };
  for (const { keyword, text: written } of tokens) {
    if (keyword === undefined) result += written;
    else if (keyword === '9' || keyword === '0') {
      const cell = cells[position++];
      if (cell === '') result += blank;
      else emit(cell);
    } else if (keyword === '.') emit(template.fraction === '' && cells[0] !== '#' ? '' : '.');
    else if (keyword === ',') result += started ? ',' : blank;
    else if (keyword !== 'TH') result += marks[keyword] ?? '';
    else if (!negative && !keywords.has('.') && cells[0] !== '#')
      result += inCaseOf(written, ordinalSuffix(cells.join('')));
  }
  return result;
}

/** Each pattern takes at most one character, and whatever follows the last pattern is ignored. */
export function scanNumber(text: string, templateText: string): Exact | null {
  if (templateText === '') return null;
  const { tokens, keywords, whole, fraction, shift } = templateOf(templateText);
  let [rest, digits, negative] = [text, '', false];
  const take = (pattern: RegExp): string => {
    const taken = pattern.exec(rest)?.[0] ?? '';
    rest = rest.slice(taken.length);
    return taken;
  };
  for (const { keyword, text: written } of tokens) {
    if (keyword === undefined) rest = rest.slice(written.length);
    else if (keyword === '9' || keyword === '0' || keyword === '.') {
      const taken = take(digits === '' ? /^ ?[-+<]?.?/s : /^ ?.?/s);
      negative ||= taken.includes('-') || (keywords.has('PR') && taken.includes('<'));
      digits += /[\d.]$/.exec(taken)?.[0] ?? '';
    } else if (keyword === ',') take(/^,/);
    else if (keyword === 'L') take(/^[^\d.,+-]/);
    else if (keyword === 'TH') take(/^[a-z]{2}/i);
    else if (/^(?:S|SG|MI|PL)$/.test(keyword)) negative = take(/^[+-]/) === '-' || negative;
  }
  const value = parseExact((negative ? '-' : '') + digits);
  if (value === undefined)
    throw new EddylineError(SqlState.invalidText, `invalid input syntax for type numeric: ${excerpt(text)}`);
  if (compareExact(abs(value), exact(1n, -whole.length)) >= 0)
    throw overflow(`${excerpt(text)} has more digits than its template`);
  return multiply(round(value, fraction.length, 'truncate'), exact(1n, shift));
}
