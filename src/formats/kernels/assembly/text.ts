/** Text columns. Escapes are undone in place, which never lengthens a field. */
import { BACKSLASH, INPUT, NESTED, OPEN_BRACE, OPEN_BRACKET, QUOTE } from '../abi';
import { hexDigit, LOWER_U } from './ascii';
import { clearResults, defer, endOf, fieldOf, isNull, json, setNull, startOf, values } from './column';
import { byteAt, put, repeated, rowCount, vectorAt } from './input';
import { compactJson } from './json-compact';
import { escapedByte } from './json-grammar';

const REPLACEMENT_CHARACTER = 0xfffd;

/** The last column's spans are no longer what the caller's own bytes hold. */
export let rewritten = false;

/** With `raw`, strings keep their quotes and escapes; without it, objects and arrays are also deferred. */
export function readText(cell: i32, raw: bool): void {
  clearResults();
  rewritten = false;
  const count = rowCount;
  const starts = values;
  const ends = values + count * 4;
  const escapes = repeated(json ? BACKSLASH : QUOTE);
  for (let row = 0; row < count; row++) {
    const field = fieldOf(row, cell);
    let start = startOf(field);
    let end = endOf(field);
    const first = byteAt(start);
    if (inline.always(isNull(start, end))) {
      setNull(row);
      start = end = 0;
    } else if (first === QUOTE && !raw) {
      const escape = inline.always(find(escapes, ++start, --end));
      if (escape < end) {
        end = json ? unescapeJson(escape, end) : undoubleQuotes(escape, end);
        rewritten = true;
      }
    } else if ((first === OPEN_BRACE || first === OPEN_BRACKET) && json) {
      if (!raw) defer(row, NESTED);
      const compactEnd = raw ? compactJson(start, end) : end;
      rewritten = rewritten || compactEnd < end;
      end = compactEnd;
    }
    store<i32>(starts + row * 4, start);
    store<i32>(ends + row * 4, end);
  }
}

/** The first position of a byte, which is `end` or beyond if it is not there. */
function find(wanted: v128, at: i32, end: i32): i32 {
  let found: i32;
  while ((found = i8x16.bitmask(i8x16.eq(vectorAt(at), wanted))) === 0 && at + 16 < end) at += 16;
  return at + ctz(found);
}

function undoubleQuotes(at: i32, end: i32): i32 {
  let out = at;
  while (at < end) {
    const byte = byteAt(at);
    out = put(out, byte);
    at += 1 + i32(byte === QUOTE);
  }
  return out;
}

function unescapeJson(at: i32, end: i32): i32 {
  let out = at;
  while (at < end) {
    if (byteAt(at) !== BACKSLASH) {
      out = put(out, byteAt(at++));
    } else if (byteAt(at + 1) !== LOWER_U) {
      out = put(out, escapedByte(byteAt(at + 1)));
      at += 2;
    } else {
      let point = codeUnit(at);
      at += 6;
      if (point >> 10 === 0xd800 >> 10 && codeUnit(at) >> 10 === 0xdc00 >> 10) {
        point = 0x10000 + ((point & 0x3ff) << 10) + (codeUnit(at) & 0x3ff);
        at += 6;
      }
      // UTF-8 cannot hold half of a surrogate pair.
      out = putCodePoint(out, point >> 11 === 0xd800 >> 11 ? REPLACEMENT_CHARACTER : point);
    }
  }
  return out;
}

/** The value of a \uXXXX escape, or -1 if something else is there. */
function codeUnit(at: i32): i32 {
  if (byteAt(at) !== BACKSLASH || byteAt(at + 1) !== LOWER_U) return -1;
  let unit = 0;
  for (let i = 2; i < 6; i++) unit = (unit << 4) | hexDigit(byteAt(at + i));
  return unit;
}

function putCodePoint(out: i32, point: i32): i32 {
  if (point < 0x80) return put(out, point);
  let following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  out = put(out, (0xff80 >> following) | (point >> (6 * following)));
  while (following-- > 0) out = put(out, 0x80 | ((point >> (6 * following)) & 0x3f));
  return out;
}
