/**
 * Exact numbers, one at a time. This is the general path; vectors hold scaled integers in doubles while those fit.
 *
 * A value has one form only: a safe integer is a `number`, and anything else a Decimal with no trailing zeros after
 * the point. So equal values are identical, and print alike wherever they stood in their file.
 */
import { EddylineError, SqlState } from './errors.ts';

/** digits / 10^scale, with scale >= 0. */
export interface Decimal {
  readonly digits: bigint;
  readonly scale: number;
}

export type Exact = number | Decimal;

export const MAX_SAFE = Number.MAX_SAFE_INTEGER;
const MAX_SAFE_BIGINT = BigInt(MAX_SAFE);

/** The most digits that an exact number may have on either side of the point. */
const MAX_DIGITS = 16_383;

/** The powers of ten that a double holds exactly. No vector of doubles has a larger scale. */
export const POWERS_OF_TEN: readonly number[] = Array.from({ length: 23 }, (_, n) => Number(`1e${n}`));

/** The value digits / 10^scale. The scale may be negative. */
export function exact(digits: bigint, scale = 0): Exact {
  if (Math.abs(scale) > MAX_DIGITS)
    throw new EddylineError(SqlState.numericOutOfRange, 'value overflows numeric format');
  if (scale < 0) return exact(digits * 10n ** BigInt(-scale));
  while (scale > 0 && digits % 10n === 0n) {
    digits /= 10n;
    scale--;
  }
  return scale === 0 && digits <= MAX_SAFE_BIGINT && digits >= -MAX_SAFE_BIGINT ? Number(digits) : { digits, scale };
}

/** The value units / 10^scale, where units is a safe integer. */
export function fromScaled(units: number, scale: number): Exact {
  while (scale > 0 && units % 10 === 0) {
    units /= 10;
    scale--;
  }
  return scale === 0 ? units + 0 : { digits: BigInt(units), scale };
}

export function scaleOf(x: Exact): number {
  return typeof x === 'number' ? 0 : x.scale;
}

/** x * 10^scale, where scale is at least x's own. */
export function digitsAt(x: Exact, scale: number): bigint {
  const digits = typeof x === 'number' ? BigInt(x) : x.digits;
  return scale === scaleOf(x) ? digits : digits * 10n ** BigInt(scale - scaleOf(x));
}

export function add(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= MAX_SAFE) return a + b;
  const scale = Math.max(scaleOf(a), scaleOf(b));
  return exact(digitsAt(a, scale) + digitsAt(b, scale), scale);
}

export function negate(x: Exact): Exact {
  return typeof x === 'number' ? 0 - x : { digits: -x.digits, scale: x.scale };
}

export function subtract(a: Exact, b: Exact): Exact {
  return add(a, negate(b));
}

export function multiply(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a * b) <= MAX_SAFE) return a * b + 0;
  return exact(digitsAt(a, scaleOf(a)) * digitsAt(b, scaleOf(b)), scaleOf(a) + scaleOf(b));
}

export function divisionByZero(): EddylineError {
  return new EddylineError(SqlState.divisionByZero, 'division by zero');
}

/** The whole part of a / b. */
export function quotient(a: Exact, b: Exact): Exact {
  if (b === 0) throw divisionByZero();
  if (typeof a === 'number' && typeof b === 'number') return (a - (a % b)) / b + 0;
  const scale = Math.max(scaleOf(a), scaleOf(b));
  return exact(digitsAt(a, scale) / digitsAt(b, scale));
}

/** What is left of a / b, with the sign of a. */
export function remainder(a: Exact, b: Exact): Exact {
  return subtract(a, multiply(quotient(a, b), b));
}

/** The double nearest to a / b. */
export function divide(a: Exact, b: Exact): number {
  if (b === 0) throw divisionByZero();
  if (typeof a === 'number' && typeof b === 'number') return a / b + 0;
  const scale = Math.max(scaleOf(a), scaleOf(b));
  const [top, bottom] = [digitsAt(abs(a), scale), digitsAt(abs(b), scale)];
  // A quotient of 64 bits or more, with its last bit set if anything remains, rounds as the true one does.
  const shift = Math.max(0, 68 + 4 * (bottom.toString(16).length - top.toString(16).length));
  const scaled = top << BigInt(shift);
  const rounded = Number((scaled / bottom) | (scaled % bottom === 0n ? 0n : 1n));
  return sign(a) * sign(b) * rounded * 2 ** -shift + 0;
}

export function sign(x: Exact): number {
  return typeof x === 'number' ? Math.sign(x) : x.digits < 0n ? -1 : 1;
}

export function abs(x: Exact): Exact {
  return sign(x) < 0 ? negate(x) : x;
}

export function compareExact(a: Exact, b: Exact): number {
  return typeof a === 'number' && typeof b === 'number' ? a - b : sign(subtract(a, b));
}

/** `nearest` takes halves away from zero. */
export type Rounding = 'nearest' | 'truncate' | 'floor' | 'ceiling';

/** Keeps `places` digits after the point; negative places round to tens, hundreds and so on. */
export function round(x: Exact, places: number, rounding: Rounding = 'nearest'): Exact {
  const scale = scaleOf(x);
  if (places >= scale) return x;
  const digits = digitsAt(x, scale);
  const unit = 10n ** BigInt(scale - Math.max(places, -MAX_DIGITS));
  const rest = digits % unit;
  const outward =
    rounding === 'nearest'
      ? 2n * (rest < 0n ? -rest : rest) >= unit
      : (rounding === 'floor' && rest < 0n) || (rounding === 'ceiling' && rest > 0n);
  return exact(digits / unit + (outward ? BigInt(sign(x)) : 0n), Math.max(places, -MAX_DIGITS));
}

/** The nearest double. */
export function toDouble(x: Exact): number {
  return typeof x === 'number' ? x : Number(`${x.digits}e-${x.scale}`);
}

/** Reads a decimal with an optional sign and exponent; undefined if the text is not one. */
export function parseExact(text: string): Exact | undefined {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text);
  if (match === null) return undefined;
  const [, minus, whole, fraction = '', exponent = '0'] = match;
  return exact(BigInt(minus + whole + fraction), fraction.length - Number(exponent));
}

/** Every digit, padded with zeros to at least `places` after the point. */
export function formatExact(x: Exact, places = 0): string {
  const scale = Math.max(places, scaleOf(x));
  if (scale === 0) return String(typeof x === 'number' ? x : x.digits);
  const digits = String(digitsAt(abs(x), scale)).padStart(scale + 1, '0');
  return `${sign(x) < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}
