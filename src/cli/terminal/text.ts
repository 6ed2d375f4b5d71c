/** Untrusted text, made safe for a terminal and fitted to its columns. */
import stringWidth from 'string-width';

/** Control characters, line separators, and the marks that reorder the text around them. */
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Partial<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

const segmenter = new Intl.Segmenter();

/** One line in which nothing commands the terminal. What would have is spelt out, as in `\u001b`. */
export function neutralise(text: string): string {
  return text.replace(UNSAFE, (c) => SHORT_ESCAPES[c] ?? `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function pad(text: string, width: number, align: 'left' | 'right' = 'left'): string {
  const spaces = ' '.repeat(Math.max(0, width - stringWidth(text)));
  return align === 'left' ? text + spaces : spaces + text;
}

/** The longest start of the text that fits, in whole characters. */
function head(text: string, width: number): string {
  let used = 0;
  for (const { segment, index } of segmenter.segment(text)) {
    used += stringWidth(segment);
    if (used > width) return text.slice(0, index);
  }
  return text;
}

export function cut(text: string, width: number): string {
  return stringWidth(text) <= width ? text : `${head(text, width - 1)}…`;
}

/** Keeps the end, which is the telling part of a path or URL. */
export function cutStart(text: string, width: number): string {
  const reverse = (part: string): string =>
    Array.from(segmenter.segment(part), ({ segment }) => segment)
      .toReversed()
      .join('');
  return reverse(cut(reverse(text), width));
}

/** Lines that fit, broken after a space where one is near the end. The width must hold any one character. */
export function wrap(text: string, width: number): string[] {
  if (stringWidth(text) <= width) return [text];
  const lines: string[] = [];
  while (text !== '') {
    let line = head(text, width) || text;
    const space = line.lastIndexOf(' ');
    if (line !== text && space > line.length / 2) line = line.slice(0, space + 1);
    lines.push(line);
    text = text.slice(line.length);
  }
  return lines;
}
