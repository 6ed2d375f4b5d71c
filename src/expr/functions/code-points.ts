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

export function countCodePoints(text: string, end = text.length): number {
  let count = end;
  for (let at = 0; at < end; at++) if (isHighSurrogate(text.charCodeAt(at))) count--;
  return count;
}

export function codePoints(text: string): string[] {
  return Array.from(text);
}

export function isContinuationByte(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

export function advanceUtf8(bytes: Uint8Array, start: number, end: number, count: number): number {
  let at = start;
  for (let n = 0; n < count && at < end; n++) {
    do at++;
    while (at < end && isContinuationByte(bytes[at]));
  }
  return at;
}

/** Where the last `count` characters start. */
export function retreatUtf8(bytes: Uint8Array, start: number, end: number, count: number): number {
  let at = end;
  for (let n = 0; n < count && at > start; n++) {
    do at--;
    while (at > start && isContinuationByte(bytes[at]));
  }
  return at;
}

export function countUtf8(words: DataView, start: number, end: number): number {
  let count = end - start;
  let at = start;
  while (at + 4 <= end && (words.getInt32(at, true) & 0x80808080) === 0) at += 4;
  for (; at < end; at++) if (isContinuationByte(words.getUint8(at))) count--;
  return count;
}

export const NON_ASCII = /[^\0-\x7f]/;

// PostgreSQL maps each character to one other, whatever surrounds it. JavaScript would turn ß into SS.

export function lowerCase(text: string): string {
  return NON_ASCII.test(text)
    ? text.replace(/./gsu, (char) => sliceCodePoints(char.toLowerCase(), 0, 1))
    : text.toLowerCase();
}

export function upperCase(text: string): string {
  if (!NON_ASCII.test(text)) return text.toUpperCase();
  return text.replace(/./gsu, (char) => (countCodePoints(char.toUpperCase()) === 1 ? char.toUpperCase() : char));
}
