/** Dates, times, timestamps and intervals. */
import { checkDate, JULIAN_EPOCH, outOfRange } from '../../data/calendar.ts';
import { formatTime, formatTimestamp } from '../../data/datetime-format.ts';
import { exact, formatExact, MAX_SAFE } from '../../data/exact.ts';
import { interval } from '../../data/interval.ts';
import { newDoubles } from '../../data/scratch.ts';
import { MICROS_PER_DAY, type Value } from '../../data/value.ts';
import { numberVector, type Nulls } from '../../data/vector.ts';
import { wordsOf } from '../../data/words.ts';
import { TooFine } from './damage.ts';
import { bigIntegerAt, oneByOne, safeIntegers } from './numbers.ts';
import type { FixedScalar, Nanoseconds } from './scalar.ts';

export type TimeType = 'time' | 'timestamp' | 'timestamptz' | 'interval';

const NANOS_PER_DAY = BigInt(MICROS_PER_DAY) * 1000n;

function floorDivide(value: bigint, divisor: bigint): bigint {
  return (value - (((value % divisor) + divisor) % divisor)) / divisor;
}

function microsOf(nanos: bigint, mode: Nanoseconds): bigint {
  if (mode === 'exact' && nanos % 1000n !== 0n) throw new TooFine();
  return floorDivide(nanos, 1000n);
}

function valueOf(type: TimeType, micros: bigint): Value {
  if (type === 'interval')
    return interval(0, Number(micros / BigInt(MICROS_PER_DAY)), Number(micros % BigInt(MICROS_PER_DAY)));
  if (type === 'time' && (micros < 0 || micros > MICROS_PER_DAY)) throw outOfRange(type);
  checkDate(Number(floorDivide(micros, BigInt(MICROS_PER_DAY))), type);
  return exact(micros);
}

/** Always with nine digits after the point, so that the texts sort as the times do. */
function textOf(type: TimeType, nanos: bigint): string {
  if (type === 'interval') return `${formatExact(exact(nanos, 9), 9)} seconds`;
  const seconds = floorDivide(nanos, 1_000_000_000n);
  const fraction = `.${String(nanos - seconds * 1_000_000_000n).padStart(9, '0')}`;
  const whole = valueOf(type, seconds * 1_000_000n) as number;
  if (type === 'time') return formatTime(whole) + fraction;
  return formatTimestamp(whole, 'T', type === 'timestamptz' ? `${fraction}Z` : fraction);
}

function fromNanos(
  type: TimeType,
  width: number,
  mode: Nanoseconds,
  nanosAt: (view: DataView, at: number) => bigint,
): FixedScalar {
  return mode === 'text'
    ? oneByOne('text', width, (view, at) => textOf(type, nanosAt(view, at)))
    : oneByOne(type, width, (view, at) => valueOf(type, microsOf(nanosAt(view, at), mode)));
}

/** Takes what `quickly` gives as the microseconds, if it gives any and they are in range. */
function withShortcut(
  slow: FixedScalar,
  quickly: (cells: Uint8Array, nulls: Nulls) => Float64Array | undefined,
): FixedScalar {
  if (slow.type === 'text' || slow.type === 'interval') return slow;
  const [least, most] = slow.type === 'time' ? [0, MICROS_PER_DAY] : [-MAX_SAFE, MAX_SAFE];
  return {
    ...slow,
    decode(cells, nulls) {
      const micros = quickly(cells, nulls);
      return micros !== undefined && isWithin(micros, least, most)
        ? numberVector(micros, nulls)
        : slow.decode(cells, nulls);
    },
  };
}

function isWithin(values: Float64Array, least: number, most: number): boolean {
  for (let i = 0; i < values.length; i++) if (!(values[i] >= least && values[i] <= most)) return false;
  return true;
}

/** Counts of a unit, of which a second has 10^`digits`. */
export function times(type: TimeType, width: number, digits: number, nanoseconds: Nanoseconds): FixedScalar {
  const factor = 10n ** BigInt(9 - digits);
  const mode = digits > 6 ? nanoseconds : 'exact';
  const slow = fromNanos(type, width, mode, (view, at) => bigIntegerAt(view, at, { width }) * factor);
  return withShortcut(slow, (cells, nulls) => {
    if (digits > 6) return wholeMicros(cells, width, nulls, mode);
    const counts = safeIntegers(cells, { width }, nulls);
    const micros = 10 ** (6 - digits);
    if (counts !== undefined && micros > 1) for (let i = 0; i < counts.length; i++) counts[i] *= micros;
    return counts;
  });
}

/** Divides the first eight bytes of each cell by 1000, a word at a time. Undefined if digits would be lost. */
function wholeMicros(cells: Uint8Array, width: number, nulls: Nulls, mode: Nanoseconds): Float64Array | undefined {
  const view = wordsOf(cells);
  const micros = newDoubles(cells.length / width);
  for (let i = 0; i < micros.length; i++) {
    if (nulls !== null && nulls[i] === 1) {
      micros[i] = 0;
      continue;
    }
    const high = view.getInt32(i * width + 4, true);
    const upper = Math.floor(high / 1000);
    const rest = (high - upper * 1000) * 2 ** 32 + view.getUint32(i * width, true);
    const lower = Math.floor(rest / 1000);
    if (lower * 1000 !== rest && mode === 'exact') return undefined;
    micros[i] = upper * 2 ** 32 + lower;
  }
  return micros;
}

/** Impala's and Spark's timestamps: the nanoseconds of the day, and then the Julian day. */
export function julianTimestamps(mode: Nanoseconds): FixedScalar {
  const daysAt = (view: DataView, at: number): number => view.getInt32(at + 8, true) - JULIAN_EPOCH;
  const slow = fromNanos('timestamp', 12, mode, (view, at) => {
    const nanos = BigInt(daysAt(view, at)) * NANOS_PER_DAY + view.getBigInt64(at, true);
    // Spark counts microseconds from the Julian epoch in 64 bits, and lets the last few thousand years wrap round.
    return BigInt.asIntN(64, nanos / 1000n) * 1000n + (nanos % 1000n);
  });
  return withShortcut(slow, (cells, nulls) => {
    const view = wordsOf(cells);
    return wholeMicros(cells, 12, nulls, mode)?.map((micros, i) => daysAt(view, i * 12) * MICROS_PER_DAY + micros);
  });
}

/** Days in four bytes, or milliseconds in eight. */
export function dates(width: number): FixedScalar {
  const decode: FixedScalar['decode'] = (cells, nulls) => {
    const counts = safeIntegers(cells, { width }, nulls);
    if (counts === undefined) throw outOfRange('date');
    const days = width === 4 ? counts : counts.map((millis) => Math.floor(millis / (MICROS_PER_DAY / 1000)));
    if (!isWithin(days, -JULIAN_EPOCH, JULIAN_EPOCH)) days.forEach((day) => checkDate(day));
    return numberVector(days, nulls);
  };
  return { type: 'date', width, decode };
}

/** Months and days in four bytes each, and nanoseconds in eight. */
export function calendarIntervals(mode: Nanoseconds): FixedScalar {
  return oneByOne(mode === 'text' ? 'text' : 'interval', 16, (view, at) => {
    const [months, days, nanos] = [
      view.getInt32(at, true),
      view.getInt32(at + 4, true),
      view.getBigInt64(at + 8, true),
    ];
    return mode === 'text'
      ? `${months} months ${days} days ${textOf('interval', nanos)}`
      : interval(months, days, Number(microsOf(nanos, mode)));
  });
}
