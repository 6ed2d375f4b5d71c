/** UTF-8 text as a CSV field or a JSON value. Each writer takes a span of `text`, and returns the end of its output. */
import { encodeUtf8 } from '../../data/utf8.ts';

const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const DELIMITERS = encodeUtf8(',;|\t');

/** A 1 in each byte of a word. */
const ONES = 0x01010101;

/** How JSON writes each byte up to the backslash. */
const ESCAPES = Array.from({ length: BACKSLASH + 1 }, (_, byte) =>
  encodeUtf8(JSON.stringify(String.fromCharCode(byte)).slice(1, -1)),
);

/** Copies bytes until near the first control character, quote or `special`, and returns where in `text` it stopped. */
function copyPlain(text: DataView, start: number, end: number, special: number, out: DataView, at: number): number {
  const specials = Math.imul(special, ONES);
  let i = start;
  for (; i + 4 <= end; i += 4) {
    const word = text.getInt32(i, true);
    // Subtracting sets the top bit of an ASCII byte only if it, or one before it, is below what is subtracted.
    const borrows = (word - SPACE * ONES) | ((word ^ (QUOTE * ONES)) - ONES) | ((word ^ specials) - ONES);
    if ((borrows & ~word & 0x80808080) !== 0) return i;
    out.setInt32(at + i - start, word, true);
  }
  for (; i < end; i++) {
    const byte = text.getUint8(i);
    if (byte < SPACE || byte === QUOTE || byte === special) break;
    out.setUint8(at + i - start, byte);
  }
  return i;
}

export interface CsvSpelling {
  readonly delimiter: number;
  readonly nullText: Uint8Array;
  /** Also quotes what a reader could take for layout: leading white space, or that and the other usual delimiters. */
  readonly guard?: 'padding' | 'delimiters';
}

/** Quoted only where RFC 4180 needs it, and where it would be taken for NULL or for layout. */
export function writeCsvText(
  text: DataView,
  start: number,
  end: number,
  { delimiter, nullText, guard }: CsvSpelling,
  out: DataView,
  at: number,
): number {
  const stop = copyPlain(text, start, end, delimiter, out, at);
  const likeNull = start === end || (end - start === nullText.length && holds(text, start, nullText));
  const misleading = likeNull || (guard !== undefined && looksLikeLayout(text, start, end, guard));
  if (stop === end && !misleading) return at + end - start;
  const quoted = misleading || needsQuotes(text, stop, end, delimiter);
  if (quoted) out.setUint8(at++, QUOTE);
  for (let i = start; i < end; i++) {
    const byte = text.getUint8(i);
    out.setUint8(at++, byte);
    if (byte === QUOTE) out.setUint8(at++, QUOTE);
  }
  if (quoted) out.setUint8(at++, QUOTE);
  return at;
}

function looksLikeLayout(text: DataView, start: number, end: number, guard: CsvSpelling['guard']): boolean {
  if (text.getUint8(start) <= SPACE) return true;
  if (guard === 'delimiters') for (let i = start; i < end; i++) if (DELIMITERS.includes(text.getUint8(i))) return true;
  return false;
}

function holds(text: DataView, start: number, bytes: Uint8Array): boolean {
  return bytes.every((byte, i) => byte === text.getUint8(start + i));
}

function needsQuotes(text: DataView, start: number, end: number, delimiter: number): boolean {
  for (let i = start; i < end; i++) {
    const byte = text.getUint8(i);
    if (byte === delimiter || byte === QUOTE || byte === LINE_FEED || byte === CARRIAGE_RETURN) return true;
  }
  return false;
}

export function writeJsonString(text: DataView, start: number, end: number, out: DataView, at: number): number {
  out.setUint8(at++, QUOTE);
  const stop = copyPlain(text, start, end, BACKSLASH, out, at);
  at += stop - start;
  for (let i = stop; i < end; i++) {
    const byte = text.getUint8(i);
    if (byte >= SPACE && byte !== QUOTE && byte !== BACKSLASH) out.setUint8(at++, byte);
    else for (const part of ESCAPES[byte]) out.setUint8(at++, part);
  }
  out.setUint8(at, QUOTE);
  return at + 1;
}

/** Valid JSON without the white space between its tokens, which could break a row over several lines. */
export function writeCompactJson(text: DataView, start: number, end: number, out: DataView, at: number): number {
  let inString = false;
  for (let i = start; i < end; i++) {
    const byte = text.getUint8(i);
    if (inString || byte > SPACE) out.setUint8(at++, byte);
    if (byte === QUOTE) inString = !inString;
    else if (byte === BACKSLASH) out.setUint8(at++, text.getUint8(++i));
  }
  return at;
}
