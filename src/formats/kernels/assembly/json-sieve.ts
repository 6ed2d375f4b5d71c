/**
 * A tight loop for the commonest members: a short gap that is as predicted, and then a string without escapes, a number
 * without an exponent, or a word. It finds no problems: it stops, and leaves the member to the grammar.
 *
 * It makes no calls, so its variables stay in registers. Each test stands alone, since V8 computes `||` before it jumps.
 */
import { INPUT, QUOTE } from '../abi';
import { DOT, FALS, LOWER_E, lower, MINUS, NULL, TRUE, ZERO } from './ascii';
import { byteAt } from './input';
import { BITS_AT_ONCE, bitsAt, nonDigits, specials } from './json-index';
import { GAP_SIZE, GAP_START, NEXT, setCell } from './json-keys';

/** The key of the last member before where `sieveMembers` stopped. */
export let reached: usize = 0;

/** Takes the members that follow the value of `key`, which ends at `at`. Returns the end of the last. */
export function sieveMembers(at: i32, key: usize, row: usize): i32 {
  const stringEnds = specials;
  const digitEnds = nonDigits;
  for (;;) {
    const size = load<i32>(key, GAP_SIZE);
    if (u32(size - 1) >= u32(inline.always(sharedBytes(load<i32>(key, GAP_START), at)))) break;
    const start = at + size;
    const first = byteAt(start);
    let end = start + 1;
    if (first === QUOTE) {
      let marks = bitsAt(stringEnds, end);
      while (marks === 0) marks = bitsAt(stringEnds, (end += BITS_AT_ONCE));
      end += i32(ctz(marks));
      if (byteAt(end++) !== QUOTE) break;
    } else if (first < LOWER_E) {
      let marks = bitsAt(digitEnds, start);
      let digits = start;
      if (first === MINUS) {
        marks &= marks - 1;
        digits++;
      }
      if (marks === 0) break;
      end = start + i32(ctz(marks));
      if (end === digits) break;
      if (byteAt(digits) === ZERO) if (end > digits + 1) break;
      if (byteAt(end) === DOT) {
        digits = end + 1;
        marks &= marks - 1;
        if (marks === 0) break;
        end = start + i32(ctz(marks));
        if (end === digits) break;
      }
      if (lower(byteAt(end)) === LOWER_E) break;
    } else {
      const word = load<i32>(start, INPUT);
      end = start + 4;
      if (word === FALS ? byteAt(end++) !== LOWER_E : word !== TRUE && word !== NULL) break;
    }
    key = load<u32>(key, NEXT);
    inline.always(setCell(row, key, start, end));
    at = end;
  }
  reached = key;
  return at;
}

/** How many bytes are the same from two positions, up to 32. */
function sharedBytes(a: i32, b: i32): i32 {
  const low = i8x16.bitmask(i8x16.eq(v128.load(a, INPUT), v128.load(b, INPUT)));
  const high = i8x16.bitmask(i8x16.eq(v128.load(a, INPUT + 16), v128.load(b, INPUT + 16)));
  return ctz(~(low | (high << 16)));
}
