/** Any one number. `parseNumber` takes it apart, and the other functions put the last one parsed together. */
import { DECIMAL, FLOAT, INTEGER, PRECISE, TEXT } from '../abi';
import { DOT, LOWER_E, lower, MINUS, PLUS, ZERO } from './ascii';
import { byteAt, pastDigits } from './input';

export const MAX_SAFE: i64 = 0x1fffffffffffff;
/** The largest power of ten that a double holds exactly. */
const MAX_POWER = 22;
/** The digits that always fit a signed 64-bit integer. */
const MAX_MANTISSA_DIGITS = 18;
/** Normal doubles reach this power of ten in both directions. */
const MAX_DOUBLE_MAGNITUDE = 307;
/** What exact numbers can hold on either side of the point. */
const MAX_EXACT_DIGITS = 16_383;
/** A sign and this many digits are a telephone number. */
const PHONE_DIGITS = 8;
/** A fraction up to this long is money or the like, however many digits precede it. */
const SHORT_FRACTION = 4;

const POWERS = memory.data((MAX_POWER + 1) * 8, 8);
for (let n = 0, power = 1.0; n <= MAX_POWER; n++, power *= 10) store<f64>(POWERS + n * 8, power);

export function powerOfTen(n: i32): f64 {
  return load<f64>(POWERS + n * 8);
}

// The number is mantissa / 10^scale, provided that its significant digits fit.
let negative = false;
let mantissa: i64 = 0;
let significant = 0;
export let scale = 0;
/** Where its point stands, or -1. */
export let point = -1;

/** Returns the kind, which is TEXT for anything but a number. */
export function parseNumber(start: i32, end: i32): i32 {
  const sign = byteAt(start);
  negative = sign === MINUS;
  const wholeStart = start + i32(negative || sign === PLUS);
  const wholeEnd = min(pastDigits(wholeStart), end);
  const wholeDigits = wholeEnd - wholeStart;
  if (wholeDigits > 1 && byteAt(wholeStart) === ZERO) return TEXT;

  const hasPoint = wholeEnd < end && byteAt(wholeEnd) === DOT;
  point = hasPoint ? wholeEnd : -1;
  const digitsEnd = hasPoint ? min(pastDigits(wholeEnd + 1), end) : wholeEnd;
  if (hasPoint ? digitsEnd === wholeEnd + 1 : wholeDigits === 0) return TEXT;
  let places = hasPoint ? digitsEnd - wholeEnd - 1 : 0;
  if (max(wholeDigits, places) > MAX_EXACT_DIGITS) return TEXT;
  while (places > 0 && byteAt(wholeEnd + places) === ZERO) places--;

  mantissa = significant = 0;
  inline.always(appendDigits(wholeStart, wholeEnd));
  inline.always(appendDigits(wholeEnd + 1, wholeEnd + 1 + places));
  scale = places;

  if (digitsEnd < end) return parseExponent(digitsEnd, end);
  if (!hasPoint && sign === PLUS && wholeDigits >= PHONE_DIGITS) return TEXT;
  if (places === 0) return (hasPoint ? DECIMAL : INTEGER) | (isSafe() ? 0 : PRECISE);
  if (significant > 17 || places > MAX_DOUBLE_MAGNITUDE) return DECIMAL | PRECISE;
  return significant > 15 && places > SHORT_FRACTION ? FLOAT : DECIMAL;
}

function appendDigits(start: i32, end: i32): void {
  let at = start;
  if (significant === 0) while (at < end && byteAt(at) === ZERO) at++;
  significant += end - at;
  let digits = mantissa;
  for (; at < end; at++) digits = digits * 10 + (byteAt(at) - ZERO);
  mantissa = digits;
}

function parseExponent(at: i32, end: i32): i32 {
  if (lower(byteAt(at)) !== LOWER_E) return TEXT;
  const sign = byteAt(++at);
  if (sign === PLUS || sign === MINUS) at++;
  if (at >= end || pastDigits(at) < end) return TEXT;
  let exponent = 0;
  for (; at < end; at++) {
    exponent = exponent * 10 + (byteAt(at) - ZERO);
    if (exponent > MAX_EXACT_DIGITS / 2) return TEXT;
  }
  scale += sign === MINUS ? exponent : -exponent;
  if (scale > MAX_EXACT_DIGITS) return TEXT;
  return abs(significant - scale - 1) > MAX_DOUBLE_MAGNITUDE && significant > 0 ? FLOAT | PRECISE : FLOAT;
}

function isSafe(): bool {
  return significant <= MAX_MANTISSA_DIGITS && mantissa <= MAX_SAFE;
}

/** The number times 10^scale, or NaN if a vector of doubles cannot hold that. */
export function asUnits(): f64 {
  return isSafe() && scale <= MAX_POWER ? f64(negative ? -mantissa : mantissa) : NaN;
}

/** The nearest double, or NaN where that takes more than double arithmetic to find. */
export function asDouble(): f64 {
  if (significant > MAX_MANTISSA_DIGITS || abs(scale) > MAX_POWER) return NaN;
  const power = powerOfTen(abs(scale));
  let value: f64;
  // With both operands exact, the one operation rounds correctly (Clinger).
  if (mantissa <= MAX_SAFE) value = scale < 0 ? f64(mantissa) * power : f64(mantissa) / power;
  else value = scale < 0 ? NaN : divide(mantissa, power);
  return negative ? 0 - value : value;
}

/** Corrects a first quotient by its exact remainder. NaN if the result is too near a tie to be sure of. */
function divide(dividend: i64, divisor: f64): f64 {
  const rounded = f64(dividend);
  const quotient = rounded / divisor;
  const product = quotient * divisor;
  const remainder = rounded - product - productError(quotient, divisor, product) + f64(dividend - i64(rounded));
  const correction = remainder / divisor;
  const result = quotient + correction * (1 + 1e-12);
  return result === quotient + correction * (1 - 1e-12) ? result : NaN;
}

/** Exactly a * b - product, where product is a * b rounded (Dekker). */
function productError(a: f64, b: f64, product: f64): f64 {
  const aHigh = highHalf(a);
  const bHigh = highHalf(b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function highHalf(x: f64): f64 {
  const spread = x * f64((1 << 27) + 1);
  return spread - (spread - x);
}
