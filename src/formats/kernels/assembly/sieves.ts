/**
 * Tight loops for the commonest spellings. Each reads what it can of a column, lists the other rows in `deferred`, and
 * returns how many those are. They make no calls, so their variables stay in registers.
 */
import { COMMA, INPUT, QUOTE } from '../abi';
import { DOT, MINUS, ZERO } from './ascii';
import { deferred, endOf, json, scales, startOf, values } from './column';
import { DATE_SIZE, NOT_A_DATE, parseDate } from './datetime';
import { byteAt, repeated, rowCount, rows } from './input';

/** So many characters fit a vector, and so many digits a double. */
const SHORT = 15;
/** A byte that UTF-8 does not use. */
export const NEVER = 0xff;

// A *shape* describes the vector that ends with a number: the least byte allowed in each lane, how far above that it
// may be, the shuffle that keeps only the digits, and the scale. It is found by the number's size without its sign,
// and the bytes after the vector's last point, which is another field's if they are as many as the size.
const LEAST = 0;
const RANGE = 16;
const SHUFFLE = 32;
const SCALE = 48;
const SHAPE_BYTES = 64;
const SHAPES = memory.data((SHORT + 1) * 16 * SHAPE_BYTES, 64);

function shapeOf(size: i32, afterPoint: i32): usize {
  return SHAPES + (size * 16 + afterPoint) * SHAPE_BYTES;
}

for (let size = 1; size <= SHORT; size++) {
  for (let afterPoint = 0; afterPoint < 16; afterPoint++) describeShape(size, afterPoint);
}

function describeShape(size: i32, afterPoint: i32): void {
  const shape = shapeOf(size, afterPoint);
  const first = 16 - size;
  // A point needs a digit on either side. Any other is held to the range of a digit, and so fails.
  const point = afterPoint > 0 && afterPoint < size - 1 ? 15 - afterPoint : 16;
  v128.store(shape, i8x16.splat(-1), RANGE);
  v128.store(shape, i8x16.splat(-1), SHUFFLE);
  store<u8>(shape, point === 16 ? 0 : afterPoint, SCALE);
  for (let lane = 15, digit = 15; lane >= first; lane--) {
    const leading = i32(lane === first && point > first + 1);
    store<u8>(shape + lane, lane === point ? DOT : ZERO + leading, LEAST);
    store<u8>(shape + lane, lane === point ? 0 : 9 - leading, RANGE);
    if (lane !== point) store<u8>(shape + digit--, lane, SHUFFLE);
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

/** Short numbers with no leading zero, perhaps a minus, and perhaps the decimal `mark`. */
export function sieveNumbers(cell: i32, mark: i32): i32 {
  return mark === COMMA ? inline.always(sieve(cell, mark, true)) : inline.always(sieve(cell, mark, false));
}

function sieve(cell: i32, mark: i32, comma: bool): i32 {
  const count = rowCount;
  const list = rows;
  const out = values;
  const outScales = scales;
  const marks = repeated(mark);
  const toPoint = repeated(mark ^ DOT);
  const zeros = repeated(ZERO);
  let missed = 0;
  for (let row = 0; row < count; row++) {
    const field = load<u32>(list + row * 4) + cell * 4;
    let start = startOf(field);
    let end = endOf(field);
    if (byteAt(start) === QUOTE) {
      // A JSON string is no number, and fails with its quotes on.
      start += i32(!json);
      end -= i32(!json);
    }
    const negative = i64(byteAt(start) === MINUS);
    const size = end - start - i32(negative);
    if (u32(size - 1) < u32(SHORT)) {
      const written = v128.load(end, INPUT - 16);
      const points = i8x16.eq(written, marks);
      const bytes = comma ? v128.xor(written, v128.and(points, toPoint)) : written;
      const shape = shapeOf(size, clz(i8x16.bitmask(points) | 1) - 16);
      if (!v128.any_true(i8x16.sub_sat_u(i8x16.sub(bytes, v128.load(shape, LEAST)), v128.load(shape, RANGE)))) {
        const units = inline.always(valueOfDigits(i8x16.swizzle(i8x16.sub(bytes, zeros), v128.load(shape, SHUFFLE))));
        store<f64>(out + row * 8, f64((units ^ -negative) + negative));
        store<u8>(outScales + row, load<u8>(shape, SCALE));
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
