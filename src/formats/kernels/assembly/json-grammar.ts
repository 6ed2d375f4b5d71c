/** JSON's grammar. Each `skip` function checks one token or value, and returns its end, or 0 having set `problem`. */
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  CONTROL_CHARACTER,
  CR,
  EXPECTED_COLON,
  EXPECTED_DIGIT,
  EXPECTED_ELEMENT_END,
  EXPECTED_ESCAPE,
  EXPECTED_KEY,
  EXPECTED_MEMBER_END,
  EXPECTED_NUMBER_END,
  EXPECTED_VALUE,
  INPUT,
  LF,
  MAX_DEPTH,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  SPACE,
  TAB,
  TOO_DEEP,
} from '../abi';
import { DOT, FALS, LOWER_E, LOWER_U, MINUS, NULL, PLUS, TRUE, ZERO, hexDigit, isDigit, lower } from './ascii';
import { byteAt, fail, pastDigits, repeated, vectorAt } from './input';
import { endsLine } from './lines';

/** Counts the line breaks that `pastSpace` passes. Only differences mean anything. */
export let breaksPassed = 0;

export function isSpace(byte: i32): bool {
  return byte <= SPACE && (byte === SPACE || byte === LF || byte === CR || byte === TAB);
}

/** The first position from `at` that is not white space. */
export function pastSpace(at: i32): i32 {
  for (; inline.always(isSpace(byteAt(at))); at++) breaksPassed += i32(inline.always(endsLine(at)));
  return at;
}

export function skipValue(at: i32, depth: i32): i32 {
  const byte = byteAt(at);
  if (byte === QUOTE) return inline.always(skipString(at));
  if (isDigit(byte) || byte === MINUS) return inline.always(skipNumber(at));
  if (byte === OPEN_BRACE) return skipObject(at, depth + 1);
  if (byte === OPEN_BRACKET) return skipArray(at, depth + 1);
  if (byte === (TRUE & 0xff)) return skipWord(at, TRUE);
  if (byte === (NULL & 0xff)) return skipWord(at, NULL);
  if (byte !== (FALS & 0xff)) return fail(EXPECTED_VALUE, at);
  if (skipWord(at, FALS) === 0) return 0;
  return byteAt(at + 4) === LOWER_E ? at + 5 : fail(EXPECTED_VALUE, at + 4);
}

function skipWord(at: i32, word: i32): i32 {
  const difference = load<i32>(at, INPUT) ^ word;
  return difference === 0 ? at + 4 : fail(EXPECTED_VALUE, at + (ctz(difference) >> 3));
}

function skipString(at: i32): i32 {
  at++;
  for (;;) {
    const bytes = vectorAt(at);
    const marks = v128.or(i8x16.eq(bytes, repeated(QUOTE)), i8x16.eq(bytes, repeated(BACKSLASH)));
    const controls = i8x16.eq(i8x16.min_u(bytes, repeated(SPACE - 1)), bytes);
    const special = i8x16.bitmask(v128.or(marks, controls));
    if (special === 0) {
      at += 16;
      continue;
    }
    at += ctz(special);
    if (byteAt(at) === QUOTE) break;
    at = byteAt(at) === BACKSLASH ? skipEscape(at) : fail(CONTROL_CHARACTER, at);
    if (at === 0) return 0;
  }
  return at + 1;
}

function skipEscape(at: i32): i32 {
  const letter = byteAt(at + 1);
  if (letter !== LOWER_U) return escapedByte(letter) < 0 ? fail(EXPECTED_ESCAPE, at + 1) : at + 2;
  for (let digit = at + 2; digit < at + 6; digit++) {
    if (hexDigit(byteAt(digit)) < 0) return fail(EXPECTED_ESCAPE, digit);
  }
  return at + 6;
}

/** What a backslash and this letter stand for, or -1. */
export function escapedByte(letter: i32): i32 {
  if (letter === QUOTE || letter === BACKSLASH || letter === 0x2f) return letter;
  if (letter === 0x6e) return LF;
  if (letter === 0x72) return CR;
  if (letter === 0x74) return TAB;
  return letter === 0x62 ? 0x08 : letter === 0x66 ? 0x0c : -1;
}

function skipNumber(at: i32): i32 {
  if (byteAt(at) === MINUS) at++;
  let end = inline.always(pastDigits(at));
  if (end === at) return fail(EXPECTED_DIGIT, at);
  if (byteAt(at) === ZERO && end > at + 1) return fail(EXPECTED_NUMBER_END, at + 1);
  if (byteAt(end) === DOT) {
    at = end + 1;
    end = inline.always(pastDigits(at));
    if (end === at) return fail(EXPECTED_DIGIT, at);
  }
  if (lower(byteAt(end)) !== LOWER_E) return end;
  at = end + 1 + i32(byteAt(end + 1) === PLUS || byteAt(end + 1) === MINUS);
  end = pastDigits(at);
  return end === at ? fail(EXPECTED_DIGIT, at) : end;
}

function skipArray(at: i32, depth: i32): i32 {
  if (depth > MAX_DEPTH) return fail(TOO_DEEP, at);
  at = pastSpace(at + 1);
  if (byteAt(at) === CLOSE_BRACKET) return at + 1;
  for (;;) {
    at = skipValue(at, depth);
    if (at === 0) return 0;
    at = inline.always(pastSpace(at));
    if (byteAt(at) !== COMMA) break;
    at = inline.always(pastSpace(at + 1));
  }
  return byteAt(at) === CLOSE_BRACKET ? at + 1 : fail(EXPECTED_ELEMENT_END, at);
}

function skipObject(at: i32, depth: i32): i32 {
  if (depth > MAX_DEPTH) return fail(TOO_DEEP, at);
  at = pastSpace(at + 1);
  if (byteAt(at) === CLOSE_BRACE) return at + 1;
  for (;;) {
    at = inline.always(skipKey(at));
    if (at !== 0) at = inline.always(skipColon(at));
    if (at !== 0) at = skipValue(at, depth);
    if (at === 0) return 0;
    at = inline.always(pastSpace(at));
    if (byteAt(at) !== COMMA) break;
    at = inline.always(pastSpace(at + 1));
  }
  return byteAt(at) === CLOSE_BRACE ? at + 1 : fail(EXPECTED_MEMBER_END, at);
}

export function skipKey(at: i32): i32 {
  return byteAt(at) === QUOTE ? inline.always(skipString(at)) : fail(EXPECTED_KEY, at);
}

/** With the white space on either side. */
export function skipColon(at: i32): i32 {
  at = pastSpace(at);
  return byteAt(at) === COLON ? pastSpace(at + 1) : fail(EXPECTED_COLON, at);
}
