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
import { breaksPassed, isSpace, pastSpace, skipColon, skipKey, skipValue } from './json-grammar';
import { indexInput } from './json-index';
import { findKey, forgetKeys, GAP_SIZE, GAP_START, NEXT, OPENING, predict, setCell } from './json-keys';
import { reached, sieveMembers } from './json-sieve';
import { countLines } from './lines';

let rows: usize = 0;
let count = 0;
let positions = 0;

/** Starts a list of rows. Each has so many positions, all 0 but for the keys found. */
export function beginRecords(rowPositions: i32): void {
  rows = allocate((length + 1) * 4);
  count = 0;
  positions = rowPositions;
  forgetKeys();
  indexInput();
}

export function recordCount(): i32 {
  return count;
}

export function endRecords(boundary: i32): void {
  setRows(rows, count, boundary, countLines(boundary));
}

/**
 * Lists the rows up to the first boundary at or after `stop`. In an `array`, every record but the file's `first`
 * follows a comma.
 */
export function scanJson(stop: i32, array: bool, first: bool, rowPositions: i32): void {
  let boundary = 0;
  // The grammar passes every break between records. It may miss one in a predicted gap, but not the first such.
  const breaksBefore = breaksPassed;
  let breaks = breaksBefore;
  let multiline = false;
  beginRecords(rowPositions);
  while (boundary < stop || (last && boundary === length)) {
    let at = inline.always(pastSpace(boundary));
    if (at === length || (array && byteAt(at) === CLOSE_BRACKET)) {
      if (endsFile(at, array)) {
        boundary = length;
        breaks = breaksPassed;
      }
      break;
    }
    if (array && !(first && count === 0)) {
      if (byteAt(at) !== COMMA) {
        fail(EXPECTED_ELEMENT_END, at);
        break;
      }
      at = pastSpace(at + 1);
    }

    const breaksAtStart = breaksPassed;
    const end = inline.always(readRecord(at, array));
    if (end === 0) {
      // Running into the end of the input is a problem only at the end of the file.
      if (problemAt >= length) fail(!last ? 0 : at === length ? UNFINISHED_ARRAY : UNFINISHED_RECORD, at);
      break;
    }
    // The first cell's value is of no use, so it says where the record begins, as in CSV.
    store<i32>(load<u32>(rows + (count - 1) * 4), boundary - 1);
    boundary = end;
    breaks = breaksPassed;
    if (breaks !== breaksAtStart) multiline = true;
  }
  setRows(rows, count, boundary, multiline ? countLines(boundary) : breaks - breaksBefore);
}

/**
 * For a caller that finds the records itself. Lists the one at `at` and, up to `stop`, the sound ones that follow it
 * after commas. Returns the end of the last, or 0 having set `problem`. They are `nested` if they are in a container.
 */
export function readRecords(at: i32, stop: i32, nested: bool): i32 {
  let boundary = 0;
  do {
    const end = inline.always(readRecord(at, nested));
    if (end === 0) {
      if (boundary !== 0) fail(0, 0);
      break;
    }
    boundary = end;
    at = inline.always(pastSpace(end));
    if (byteAt(at) !== COMMA) break;
    at = inline.always(pastSpace(at + 1));
  } while (boundary < stop);
  return boundary;
}

function readRecord(at: i32, nested: bool): i32 {
  const size = positions;
  const row = inline.always(allocate(size * 4));
  for (let i = 0; i < size; i += 4) v128.store(row + i * 4, i32x4.splat(0));
  const end = byteAt(at) === OPEN_BRACE ? readObject(at, row) : readBareValue(at, row, nested);
  if (end !== 0) store<u32>(rows + count++ * 4, row);
  return end;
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
    at = sieveMembers(at, key, row);
    key = reached;
    if (byteAt(at) === CLOSE_BRACE) break;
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
function readBareValue(at: i32, row: usize, nested: bool): i32 {
  const end = skipValue(at, 0);
  if (end === 0) return 0;
  if (byteAt(at) !== QUOTE && byteAt(at) !== OPEN_BRACKET) {
    // Only the next byte shows that a number or a word is over.
    const over = end === length ? last : nested || isSpace(byteAt(end));
    if (!over) return fail(EXPECTED_SPACE, end);
  }
  if (load<i32>(at, INPUT) !== NULL) setCell(row, findKey(at, at), at, end);
  return end;
}
