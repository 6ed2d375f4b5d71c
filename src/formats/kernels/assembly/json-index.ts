/**
 * Two bitmaps over the input, from which the end of a string or a number is one load away. Each token starts where the
 * last one ended, so what limits a scan is how soon an end is known, and a vector takes twice as long to tell.
 */
import { BACKSLASH, INPUT, QUOTE, SPACE } from '../abi';
import { ZERO } from './ascii';
import { allocate, length, noteAscii, repeated } from './input';

/** Marks the bytes that a string cannot simply hold: quotes, backslashes and control characters. */
export let specials: usize = 0;
export let nonDigits: usize = 0;

/** How many of the bits that `bitsAt` gives are sure to be the bitmap's. Those above may be zeros in their place. */
export const BITS_AT_ONCE = 56;

export function bitsAt(bitmap: usize, at: i32): u64 {
  return load<u64>(bitmap + (at >>> 3)) >> (at & 7);
}

/** Both bitmaps mark the zero that follows the input. */
export function indexInput(): void {
  const end = length;
  const first = (specials = allocate((end >> 3) + 16));
  const second = (nonDigits = allocate((end >> 3) + 16));
  // The XOR puts a quote just above the control characters, and a space above that.
  const swap = repeated(QUOTE ^ SPACE);
  const space = repeated(SPACE);
  const backslash = repeated(BACKSLASH);
  const zero = repeated(ZERO);
  const lift = repeated(0x80 - 10);
  let all = i8x16.splat(0);
  for (let at = 0; at <= end; at += 32) {
    const a = v128.load(at, INPUT);
    const b = v128.load(at, INPUT + 16);
    store<u16>(first + (at >>> 3), inline.always(specialsIn(a, swap, space, backslash)));
    store<u16>(first + (at >>> 3), inline.always(specialsIn(b, swap, space, backslash)), 2);
    store<u16>(second + (at >>> 3), i8x16.bitmask(i8x16.add_sat_u(i8x16.sub(a, zero), lift)));
    store<u16>(second + (at >>> 3), i8x16.bitmask(i8x16.add_sat_u(i8x16.sub(b, zero), lift)), 2);
    all = v128.or(all, v128.or(a, b));
  }
  noteAscii(i8x16.bitmask(all) === 0);
}

function specialsIn(bytes: v128, swap: v128, space: v128, backslash: v128): i32 {
  const swapped = v128.xor(bytes, swap);
  return i8x16.bitmask(v128.or(i8x16.eq(i8x16.min_u(swapped, space), swapped), i8x16.eq(bytes, backslash)));
}
