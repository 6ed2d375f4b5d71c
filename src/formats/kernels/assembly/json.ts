/** JSON records: checks all of each, and notes where the values of its top-level keys stand. */
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  EXPECTED_ELEMENT_END,
  EXPECTED_MEMBER_END,
  EXPECTED_SPACE,
  INPUT,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  TEXT_AFTER_ARRAY,
  UNFINISHED_ARRAY,
  UNFINISHED_RECORD,
} from '../abi';
import { NULL } from './ascii';
import { allocate, byteAt, fail, last, length, problem, problemAt, sameBytes, setRows } from './input';
import { isSpace, pastSpace, skipColon, skipKey, skipValue } from './json-grammar';
import { CELL, findKey, forgetKeys, GAP_SIZE, GAP_START, NEXT, OPENING, predict } from './json-keys';
import { countLines } from './lines';

/**
 * Lists the rows up to the first boundary at or after `stop`. Each has `positions` positions, all 0 but for the keys
 * found. In an `array`, every record but the file's `first` follows a comma.
 */
export function scanJson(stop: i32, array: bool, first: bool, positions: i32): void {
  const rows = allocate((length + 1) * 4);
  let count = 0;
  let boundary = 0;
  forgetKeys();
  while (boundary < stop || (last && boundary === length)) {
    let at = inline.always(pastSpace(boundary));
    if (at === length || (array && byteAt(at) === CLOSE_BRACKET)) {
      if (endsFile(at, array)) boundary = length;
      break;
    }
    if (array && !(first && count === 0)) {
      if (byteAt(at) !== COMMA) {
        fail(EXPECTED_ELEMENT_END, at);
        break;
      }
      at = pastSpace(at + 1);
    }

    const row = inline.always(allocate(positions * 4));
    for (let i = 0; i < positions; i += 4) v128.store(row + i * 4, i32x4.splat(0));
    const end = byteAt(at) === OPEN_BRACE ? readObject(at, row) : readBareValue(at, row, array);
    if (end === 0) {
      // Running into the end of the input is a problem only at the end of the file.
      if (problemAt >= length) fail(!last ? 0 : at === length ? UNFINISHED_ARRAY : UNFINISHED_RECORD, at);
      break;
    }
    store<u32>(rows + count++ * 4, row);
    boundary = end;
  }
  setRows(rows, count, boundary, countLines(boundary));
}

/** Whether the file properly ends, given that its records do at `at`. */
function endsFile(at: i32, array: bool): bool {
  if (array && at < length) {
    const rest = pastSpace(at + 1);
    if (rest < length) fail(TEXT_AFTER_ARRAY, rest);
  } else if (array && last) {
    fail(UNFINISHED_ARRAY, at);
  }
  return last && problem === 0;
}

function readObject(at: i32, row: usize): i32 {
  let key = OPENING;
  for (;;) {
    // Bytes that repeat a gap already checked need no parsing, and name the same key.
    const gapSize = load<i32>(key, GAP_SIZE);
    if (
      gapSize !== 0 &&
      inline.always(sameBytes(load<i32>(key, GAP_START), at, gapSize)) &&
      !isSpace(byteAt(at + gapSize))
    ) {
      key = load<u32>(key, NEXT);
      at += gapSize;
    } else {
      const gapStart = at;
      at = inline.always(pastSpace(at + i32(key === OPENING)));
      if (byteAt(at) === CLOSE_BRACE) break;
      if (key !== OPENING) {
        if (byteAt(at) !== COMMA) return fail(EXPECTED_MEMBER_END, at);
        at = pastSpace(at + 1);
      }
      const keyEnd = skipKey(at);
      if (keyEnd === 0) return 0;
      const previous = key;
      key = findKey(at, keyEnd);
      at = skipColon(keyEnd);
      if (at === 0) return 0;
      predict(previous, key, gapStart, at);
    }
    const end = inline.always(skipValue(at, 1));
    if (end === 0) return 0;
    inline.always(setCell(row, key, at, end));
    at = end;
  }
  return at + 1;
}

/** A record that is not an object. */
function readBareValue(at: i32, row: usize, array: bool): i32 {
  const end = skipValue(at, 0);
  if (end === 0) return 0;
  if (byteAt(at) !== QUOTE && byteAt(at) !== OPEN_BRACKET) {
    // Only the next byte shows that a number or a word is over.
    const over = end === length ? last : array || isSpace(byteAt(end));
    if (!over) return fail(EXPECTED_SPACE, end);
  }
  if (load<i32>(at, INPUT) !== NULL) setCell(row, findKey(at, at), at, end);
  return end;
}

function setCell(row: usize, key: usize, start: i32, end: i32): void {
  const cell = row + load<i32>(key, CELL) * 4;
  store<i32>(cell, start - 1);
  store<i32>(cell, end, 4);
}
