/** A nested value reads the same however its file was indented. */
import { BACKSLASH, QUOTE, SPACE } from '../abi';
import { byteAt, put, repeated, vectorAt } from './input';

/** Takes the white space out of valid JSON, in place, and returns the new end. */
export function compactJson(at: i32, end: i32): i32 {
  if (!hasSpace(at, end)) return end;
  let out = at;
  let inString = false;
  while (at < end) {
    const byte = byteAt(at++);
    if (byte <= SPACE && !inString) continue;
    out = put(out, byte);
    if (byte === QUOTE) inString = !inString;
    else if (byte === BACKSLASH) out = put(out, byteAt(at++));
  }
  return out;
}

function hasSpace(at: i32, end: i32): bool {
  for (; at < end; at += 16) {
    const spaces = i8x16.bitmask(i8x16.le_u(vectorAt(at), repeated(SPACE)));
    if (spaces !== 0) return at + ctz(spaces) < end;
  }
  return false;
}
