/** An error as a person reads it: what went wrong, where, and what to do. */
import stringWidth from 'string-width';
import type { EddylineError } from '../../data/errors.ts';
import { displayName } from '../../io/redact.ts';
import type { Palette } from './palette.ts';
import { cut, cutStart, neutralise } from './text.ts';

/** The columns of SQL shown on each side of the caret, when the line is longer than both together. */
const CONTEXT = 36;
/** A URL runs to the quote that closes it. */
const URLS = /(?<=")[a-z][a-z\d+.-]{0,30}:\/\/[^"]*|[a-z][a-z\d+.-]{0,30}:\/\/[^']*(?:''[^']*)*/gi;

export function describeError(error: EddylineError, sql: string, palette: Palette): string {
  const { bold, cyan, dim, red } = palette;
  const { code, message, position, source, line, hint } = error;
  const lines = [`${bold(red('error:'))} ${bold(neutralise(message))} ${dim(`(${code})`)}`];
  if (source !== undefined && !(message.includes(source) && (line === undefined || message.includes(`line ${line}`)))) {
    lines.push(`  in ${neutralise(source)}${line === undefined ? '' : `, line ${line}`}`);
  }
  if (position !== undefined && position <= sql.length + 1) lines.push(...pointAt(sql, position - 1, palette));
  if (hint !== undefined) lines.push(`${cyan('hint:')} ${neutralise(hint)}`);
  return `${lines.join('\n')}\n`;
}

/** The line of SQL that holds `index`, over a caret. */
function pointAt(sql: string, index: number, { dim, red }: Palette): string[] {
  const above = sql.slice(0, index).split('\n');
  const start = above[above.length - 1];
  const line = start + sql.slice(index).split(/\r?\n/, 1)[0];
  // The caret moves out of a URL, so that neither side holds half of one.
  const url = [...line.matchAll(URLS)].find(
    (match) => match.index < start.length && start.length < match.index + match[0].length,
  );
  const column = url?.index ?? start.length;
  let [before, after] = [line.slice(0, column), line.slice(column)].map((part) =>
    neutralise(part.replace(URLS, displayName).replaceAll('\t', '  ')),
  );
  // Measuring is slow, so what could never be shown goes first.
  [before, after] = [before.slice(-8 * CONTEXT), after.slice(0, 8 * CONTEXT)];
  before = cutStart(before, Math.max(CONTEXT, 2 * CONTEXT - stringWidth(after)));
  after = cut(after, 2 * CONTEXT - stringWidth(before));
  const number = String(above.length);
  return [
    `${dim(`  ${number} │`)} ${before}${after}`,
    `${dim(`  ${' '.repeat(number.length)} │`)} ${' '.repeat(stringWidth(before))}${red('^')}`,
  ];
}
