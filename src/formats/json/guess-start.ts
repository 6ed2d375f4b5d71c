import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  LF,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
} from '../kernels/abi.ts';
import { pastSpace } from './space.ts';

/** How far to look for a sign that a guess was nested too deep. */
const LOOKAHEAD_BYTES = 16 << 10;

const BEFORE_VALUE = [COMMA, COLON, OPEN_BRACE, OPEN_BRACKET];
const AFTER_VALUE = [COMMA, COLON, CLOSE_BRACE, CLOSE_BRACKET];

/** In a sequence: only at the top level does one value follow another with no comma, and no string holds a line break. */
export function guessSequenceStart(bytes: Uint8Array): number {
  for (let at = pastSpace(bytes, 0); at < bytes.length;) {
    const end = at + 1;
    const next = pastSpace(bytes, end);
    if (next === bytes.length) break;
    if (bytes[at] === CLOSE_BRACE && bytes[next] === OPEN_BRACE) return end;
    const breaks = next > end && bytes.subarray(end, next).includes(LF);
    if (breaks && !BEFORE_VALUE.includes(bytes[at]) && !AFTER_VALUE.includes(bytes[next])) return end;
    at = next;
  }
  return -1;
}

/** In an array of objects or arrays: the first end of an element at the shallowest depth in sight. */
export function guessElementStart(bytes: Uint8Array): number {
  // An end, a comma and a start are taken to be outside any string. From there on, strings and depth can be followed.
  let at = 0;
  while (at < bytes.length && !endsElement(bytes, at)) at++;
  if (at === bytes.length) return -1;

  let guess = at + 1;
  let depth = 0;
  for (at++; at < Math.min(bytes.length, guess + LOOKAHEAD_BYTES); at++) {
    const byte = bytes[at];
    if (byte === QUOTE) at = closingQuote(bytes, at);
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++;
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--;
    if (depth < 0 && endsElement(bytes, at)) [guess, depth] = [at + 1, 0];
  }
  return guess;
}

function endsElement(bytes: Uint8Array, at: number): boolean {
  if (bytes[at] !== CLOSE_BRACE && bytes[at] !== CLOSE_BRACKET) return false;
  const comma = pastSpace(bytes, at + 1);
  const opening = bytes[at] === CLOSE_BRACE ? OPEN_BRACE : OPEN_BRACKET;
  return bytes[comma] === COMMA && bytes[pastSpace(bytes, comma + 1)] === opening;
}

function closingQuote(bytes: Uint8Array, opening: number): number {
  let at = opening + 1;
  while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at;
}
