/**
 * Tight loops for the commonest spellings. Each reads what it can of a column, lists the other rows in `deferred`, and
 * returns how many those are. They make no calls, so their variables stay in registers.
 */
import { INPUT, QUOTE } from '../abi';
import { DOT, MINUS, ZERO } from './ascii';
import { deferred, endOf, json, scales, startOf, values } from './column';
import { DATE_SIZE, NOT_A_DATE, parseDate } from './datetime';
import { byteAt, nonDigits, repeated, rowCount, rows } from './input';

/** So many characters fit a vector, and so many digits a double. */
const SHORT = 15;

/** By a number's size and the place of its point: the shuffle that drops the point and whatever precedes the number. */
const SHUFFLES = memory.data(16 * 16 * 16, 16);
for (let size = 1; size <= SHORT; size++) {
  for (let point = 1; point <= size; point++) {
    const shuffle = SHUFFLES + (size * 16 + point) * 16;
    memory.fill(shuffle, 0x80, 16);
    for (let i = size - 1, lane = 15; i >= 0; i--) if (i !== point) store<u8>(shuffle + lane--, 16 - size + i);
  }
}

/** Multipliers that merge neighbouring digits into pairs, those into fours, and those into eights. */
const WEIGHTS = memory.data<u32>(
  [
    0x0a010a01, 0x0a010a01, 0x0a010a01, 0x0a010a01, 0x10064, 0x10064, 0x10064, 0x10064, 0x12710, 0x12710, 0x12710,
    0x12710,
  ],
  16,
);

/** Short numbers with at most a minus and a point, and no more than `maxScale` digits after it. */
export function sieveNumbers(cell: i32, maxScale: i32): i32 {
  const count = rowCount;
  const list = rows;
  const out = values;
  const outScales = scales;
  const quote = json ? -1 : QUOTE;
  let missed = 0;
  for (let row = 0; row < count; row++) {
    const field = load<u32>(list + row * 4) + cell * 4;
    let start = startOf(field);
    let end = endOf(field);
    if (byteAt(start) === quote) {
      start++;
      end--;
    }
    const negative = i32(byteAt(start) === MINUS);
    start += negative;
    const size = end - start;
    if (u32(size - 1) < u32(SHORT)) {
      const bytes = v128.load(end, INPUT - 16);
      const others = inline.always(nonDigits(bytes)) >> (16 - size);
      const point = ctz(others | (1 << size));
      const scale = size - point - i32(others !== 0);
      // Something else than one point, a point at either end, or a leading zero.
      const odd =
        (others ^ (i32(byteAt(start + point) === DOT) << point)) |
        (others & (1 | (1 << (size - 1)))) |
        (i32(byteAt(start) === ZERO) & i32(point > 1));
      if (odd === 0 && scale <= maxScale) {
        const digits = i8x16.swizzle(i8x16.sub(bytes, repeated(ZERO)), v128.load(SHUFFLES + (size * 16 + point) * 16));
        const units = inline.always(valueOfDigits(digits));
        store<f64>(out + row * 8, f64((units ^ -negative) + negative));
        store<u8>(outScales + row, scale);
        continue;
      }
    }
    store<i32>(deferred + missed++ * 8, row);
  }
  return missed;
}

function valueOfDigits(digits: v128): i64 {
  const pairs = i16x8.shr_u(i16x8.mul(digits, v128.load(WEIGHTS)), 8);
  const fours = i32x4.dot_i16x8_s(pairs, v128.load(WEIGHTS, 16));
  const eights = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(fours, fours), v128.load(WEIGHTS, 32));
  const halves = i64x2.extract_lane(eights, 0);
  return (halves & 0xffffffff) * 100_000_000 + (halves >> 32);
}

export function sieveDates(cell: i32): i32 {
  const count = rowCount;
  const list = rows;
  const out = values;
  let missed = 0;
  for (let row = 0; row < count; row++) {
    const field = load<u32>(list + row * 4) + cell * 4;
    const start = startOf(field);
    const quoted = i32(byteAt(start) === QUOTE);
    const days =
      endOf(field) - start === DATE_SIZE + 2 * quoted ? inline.always(parseDate(start + quoted)) : NOT_A_DATE;
    if (days === NOT_A_DATE) store<i32>(deferred + missed++ * 8, row);
    else store<f64>(out + row * 8, f64(days));
  }
  return missed;
}
