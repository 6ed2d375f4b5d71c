/** SQL counts characters by code point, where JavaScript counts UTF-16 units and vectors hold UTF-8 bytes. */

function isHighSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xd800;
}

/** The index `count` code points after `from`, or the end of the text. */
export function advance(text: string, from: number, count: number): number {
  let at = from;
  for (let n = 0; n < count && at < text.length; n++) at += isHighSurrogate(text.charCodeAt(at)) ? 2 : 1;
  return at;
}

/** Code points `start` up to `end`, counted from 0 and clamped to the text. */
export function sliceCodePoints(text: string, start: number, end = Infinity): string {
  const from = advance(text, 0, start);
  return text.slice(from, end === Infinity ? undefined : advance(text, from, end - Math.max(start, 0)));
}
