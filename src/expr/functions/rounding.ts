/** Rounding, signs and buckets. Exact types stay exact. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import * as exact from '../../data/exact.ts';
import { roundHalfEven } from '../../data/rounding.ts';
import { comparatorOf } from '../../data/value.ts';
import { scalar, type ScalarFunction, type Signature } from '../definition.ts';
import { allNumbers, numberForm, type Inline } from '../operand.ts';
import { DOUBLE, overflow } from './support.ts';

type Naming = Pick<Signature, 'name' | 'aliases' | 'doc' | 'example'>;

/** Source for x / unit as a whole number. A quotient of safe integers never rounds across a whole number. */
const QUOTIENTS: Readonly<Record<exact.Rounding, (x: string, unit: string) => string>> = {
  nearest: (x, unit) => `Math.trunc(${x} / ${unit}) + Math.trunc(${x} % ${unit} * 2 / ${unit})`,
  truncate: (x, unit) => `Math.trunc(${x} / ${unit})`,
  floor: (x, unit) => `Math.floor(${x} / ${unit})`,
  ceiling: (x, unit) => `Math.ceil(${x} / ${unit})`,
};

function inlineRounding(rounding: exact.Rounding): Inline {
  return (args, emit) => {
    const [x] = args;
    const places = args.length > 1 ? args[1].constant : 0;
    if (x.form !== 'number' || typeof places !== 'number' || places < 0) return undefined;
    if (places >= x.scale) return numberForm(x.code, x.scale);
    return numberForm(emit.let(`${QUOTIENTS[rounding](x.code, `1e${x.scale - places}`)} + 0`), places);
  };
}

/** One overload for each type of number. */
function onNumbers(
  naming: Naming,
  call: (x: exact.Exact) => exact.Exact,
  inline: Inline,
  onDouble: (x: number) => number,
): ScalarFunction[] {
  return [
    scalar({ ...naming, args: ['bigint'], returns: 'bigint', total: true, call, inline }),
    scalar({ ...naming, args: ['numeric'], returns: 'numeric', total: true, call, inline }),
    scalar({ ...naming, args: [DOUBLE], returns: DOUBLE, total: true, call: onDouble }),
  ];
}

function toWhole(naming: Naming, rounding: exact.Rounding, onDouble: (x: number) => number): ScalarFunction[] {
  return onNumbers(naming, (x) => exact.round(x, 0, rounding), inlineRounding(rounding), onDouble);
}

/** The decimal that a double prints as. So 107 / 40 is 2.675, though the nearest double lies just below that. */
function shortestDecimal(x: number): exact.Exact {
  const decimal = exact.parseExact(String(x));
  if (decimal === undefined) throw overflow(`cannot round ${x} to a number of places`, `Use nullif(x, '${x}').`);
  return decimal;
}

/** The result is numeric for doubles too, since in PostgreSQL `round(avg(x), 2)` is. */
function toPlaces(name: string, rounding: exact.Rounding): ScalarFunction[] {
  const call = (x: exact.Exact, places: exact.Exact): exact.Exact => exact.round(x, exact.toDouble(places), rounding);
  return [
    scalar({
      name,
      args: ['numeric', 'bigint'],
      returns: 'numeric',
      total: true,
      call,
      inline: inlineRounding(rounding),
    }),
    scalar({
      name,
      args: [DOUBLE, 'bigint'],
      returns: 'numeric',
      call: (x, places) => call(shortestDecimal(x), places),
    }),
  ];
}

function roundHalfAway(x: number): number {
  return Math.sign(x) * Math.round(Math.abs(x)) + 0;
}

function widthBucket(x: exact.Exact, low: exact.Exact, high: exact.Exact, count: exact.Exact): exact.Exact {
  const [offset, width] = [exact.subtract(x, low), exact.subtract(high, low)];
  if (exact.sign(count) <= 0 || width === 0) throw invalidBuckets();
  if (exact.sign(offset) === -exact.sign(width)) return 0;
  const bucket = exact.quotient(exact.multiply(offset, count), width);
  return exact.add(exact.compareExact(bucket, count) < 0 ? bucket : count, 1);
}

function doubleWidthBucket(x: number, low: number, high: number, buckets: exact.Exact): number {
  const count = exact.toDouble(buckets);
  if (count <= 0 || count >= exact.MAX_SAFE || low === high || !Number.isFinite(high - low) || Number.isNaN(x))
    throw invalidBuckets();
  const fraction = (x - low) / (high - low);
  return fraction < 0 ? 0 : Math.min(Math.floor(fraction * count), count) + 1;
}

function invalidBuckets(): EddylineError {
  return new EddylineError(
    SqlState.invalidWidthBucket,
    'width_bucket needs a number, two different finite bounds and a count above zero',
  );
}

export const roundingFunctions: readonly ScalarFunction[] = [
  ...onNumbers(
    { name: 'abs', aliases: ['@'], doc: 'The absolute value.', example: 'abs(-1.5)' },
    exact.abs,
    (args) => (allNumbers(args) ? numberForm(`Math.abs(${args[0].code})`, args[0].scale) : undefined),
    Math.abs,
  ),
  ...onNumbers(
    { name: 'sign', doc: '-1, 0 or 1, as the number is negative, zero or positive.', example: 'sign(-1.5)' },
    exact.sign,
    (args) => (allNumbers(args) ? numberForm(`Math.sign(${args[0].code})`) : undefined),
    (x) => Math.sign(x) || 0,
  ),
  ...toWhole(
    {
      name: 'round',
      doc: 'Rounds to a whole number, or to some places; halves go away from zero, but to even for a double that is not a quotient or given places.',
      example: 'round(2 / 3, 2)',
    },
    'nearest',
    roundHalfEven,
  ),
  ...toPlaces('round', 'nearest'),
  scalar({ name: 'round_half_away', args: [DOUBLE], returns: DOUBLE, total: true, call: roundHalfAway }),
  ...toWhole(
    { name: 'trunc', doc: 'Rounds toward zero, to a whole number or to some places.', example: 'trunc(-2.78, 1)' },
    'truncate',
    Math.trunc,
  ),
  ...toPlaces('trunc', 'truncate'),
  ...toWhole({ name: 'floor', doc: 'Rounds down.', example: 'floor(-2.5)' }, 'floor', Math.floor),
  ...toWhole({ name: 'ceil', aliases: ['ceiling'], doc: 'Rounds up.', example: 'ceil(-2.5)' }, 'ceiling', Math.ceil),
  scalar({
    name: 'min_scale',
    args: ['numeric'],
    returns: 'bigint',
    total: true,
    call: exact.scaleOf,
    doc: 'The number of digits after the point, without trailing zeros.',
    example: 'min_scale(1.250)',
  }),
  scalar({
    name: 'trim_scale',
    args: ['numeric'],
    returns: 'numeric',
    total: true,
    call: (x) => x,
    doc: 'The number, shown without trailing zeros.',
    example: 'trim_scale(1.250)',
  }),
  scalar({
    name: 'width_bucket',
    args: ['numeric', 'numeric', 'numeric', 'bigint'],
    returns: 'bigint',
    call: widthBucket,
    doc: '`(x, low, high, n)`: which of n equal buckets holds x, with 0 and n + 1 for outside; or, given ascending lower bounds, how many it reaches.',
    example: 'width_bucket(35, 0, 100, 10)',
  }),
  scalar({
    name: 'width_bucket',
    args: [DOUBLE, DOUBLE, DOUBLE, 'bigint'],
    returns: 'bigint',
    call: doubleWidthBucket,
  }),
  scalar({
    name: 'width_bucket',
    args: ['T', 'T[]'],
    returns: 'bigint',
    specialize({ types }) {
      const compare = comparatorOf(types[0]);
      return (x, bounds) => {
        if (bounds.includes(null)) throw new EddylineError(SqlState.nullNotAllowed, 'bucket bounds must not be NULL');
        return bounds.findLastIndex((bound) => compare(bound, x) <= 0) + 1;
      };
    },
  }),
];
