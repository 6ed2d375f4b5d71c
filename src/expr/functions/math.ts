/** Powers, logarithms, trigonometry and random numbers. All work in double precision. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { add, divisionByZero, MAX_SAFE, subtract, toDouble, type Exact } from '../../data/exact.ts';
import { scalar, type ScalarFunction } from '../definition.ts';
import { DOUBLE, invalidArgument, overflow, withOptional } from './support.ts';

type Unary = (x: number) => number;

const RADIANS_PER_DEGREE = Math.PI / 180;

/** Refuses a NaN or an infinity that the argument did not bring. */
function checked(f: Unary): Unary {
  return (x) => {
    const result = f(x);
    if (Number.isNaN(result) && !Number.isNaN(x)) throw overflow('input is out of range');
    if (!Number.isFinite(result) && Number.isFinite(x)) throw overflow('value out of range: overflow');
    return result;
  };
}

function logarithm(log: Unary): Unary {
  return (x) => {
    if (x <= 0)
      throw new EddylineError(
        SqlState.invalidLogarithm,
        `cannot take logarithm of ${x === 0 ? 'zero' : 'a negative number'}`,
      );
    return log(x);
  };
}

const ln = logarithm(Math.log);

function logInBase(base: number, x: number): number {
  if (base === 1) throw divisionByZero();
  // The quotient of two rounded logarithms can just miss a whole answer, as for 1000 in base 10.
  const estimate = ln(x) / ln(base);
  return base ** Math.round(estimate) === x ? Math.round(estimate) + 0 : estimate;
}

function squareRoot(x: number): number {
  if (x < 0) throw new EddylineError(SqlState.invalidPower, 'cannot take square root of a negative number');
  return Math.sqrt(x);
}

function power(base: number, exponent: number): number {
  if (base === 0 && exponent < 0)
    throw new EddylineError(SqlState.invalidPower, 'zero raised to a negative power is undefined');
  if (base < 0 && Math.abs(exponent % 1) > 0)
    throw new EddylineError(SqlState.invalidPower, 'a negative number raised to a fraction is not a real number');
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  // V8 can miss a power of ten by one bit, which then shows in every digit.
  const result = base === 10 && Number.isSafeInteger(exponent) ? Number(`1e${exponent}`) : base ** exponent;
  if (!Number.isFinite(result) && Number.isFinite(base) && Number.isFinite(exponent))
    throw overflow('value out of range: overflow');
  return result;
}

/** Takes back the error of converting between degrees and radians, where the true answer is a multiple of a half. */
function snap(x: number): number {
  const half = Math.round(x * 2) / 2;
  return half !== 0 && Math.abs(x / half - 1) < 4 * Number.EPSILON ? half : x;
}

function sineOfDegrees(degrees: number): number {
  return degrees % 180 === 0 ? 0 : snap(Math.sin((degrees % 360) * RADIANS_PER_DEGREE));
}

function cosineOfDegrees(degrees: number): number {
  return sineOfDegrees(90 - (degrees % 360));
}

function toDegrees(radians: number): number {
  return snap(radians / RADIANS_PER_DEGREE);
}

function randomInteger(low: Exact, high: Exact): Exact {
  const range = toDouble(subtract(high, low));
  if (range < 0 || range > MAX_SAFE) throw invalidArgument('the upper bound must be from 0 to 2^53 above the lower');
  return add(low, Math.floor(Math.random() * (range + 1)));
}

function unary(name: string, call: Unary, argument: number, doc: string, aliases?: string[]): ScalarFunction {
  return scalar({ name, aliases, args: [DOUBLE], returns: DOUBLE, call, doc, example: `${name}(${argument})` });
}

const binary = { args: [DOUBLE, DOUBLE], returns: DOUBLE } as const;

export const mathFunctions: readonly ScalarFunction[] = [
  scalar({
    ...binary,
    name: 'power',
    aliases: ['pow', '^'],
    call: power,
    doc: 'Raises to a power.',
    example: '2 ^ 10',
  }),
  unary('sqrt', squareRoot, 2, 'The square root.', ['|/']),
  unary('cbrt', Math.cbrt, 27, 'The cube root.', ['||/']),
  unary('exp', checked(Math.exp), 1, 'e raised to a power.'),
  unary('ln', ln, 10, 'The natural logarithm.'),
  unary('log', logarithm(Math.log10), 1000, 'The logarithm in base 10, or in a base given first.', ['log10']),
  scalar({ ...binary, name: 'log', call: logInBase }),
  scalar({
    name: 'random',
    args: [],
    returns: DOUBLE,
    total: true,
    volatile: true,
    call: () => Math.random(),
    doc: 'A random number from 0 up to 1, or a whole one from the first bound to the second.',
    example: 'random() < 1',
  }),
  scalar({ name: 'random', args: ['bigint', 'bigint'], returns: 'bigint', volatile: true, call: randomInteger }),
  ...withOptional(
    2,
    scalar({
      ...binary,
      name: 'random_normal',
      total: true,
      volatile: true,
      call: (mean = 0, deviation = 1) =>
        mean + deviation * Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random()),
      doc: 'A normally distributed random number, with a mean (0) and a standard deviation (1).',
      example: 'random_normal(5, 0)',
    }),
  ),
];

export const trigonometricFunctions: readonly ScalarFunction[] = [
  scalar({
    name: 'pi',
    args: [],
    returns: DOUBLE,
    total: true,
    call: () => Math.PI,
    doc: 'The constant π.',
    example: 'pi()',
  }),
  unary(
    'degrees',
    checked((x) => x / RADIANS_PER_DEGREE),
    1,
    'Radians as degrees.',
  ),
  unary('radians', (x) => x * RADIANS_PER_DEGREE, 180, 'Degrees as radians.'),
  unary('sin', checked(Math.sin), 1, 'The sine of an angle in radians.'),
  unary('cos', checked(Math.cos), 1, 'The cosine of an angle in radians.'),
  unary('tan', checked(Math.tan), 1, 'The tangent of an angle in radians.'),
  unary('cot', (x) => 1 / checked(Math.tan)(x), 1, 'The cotangent of an angle in radians.'),
  unary('asin', checked(Math.asin), 1, 'The inverse sine, in radians.'),
  unary('acos', checked(Math.acos), 0, 'The inverse cosine, in radians.'),
  unary('atan', Math.atan, 1, 'The inverse tangent, in radians.'),
  scalar({
    ...binary,
    name: 'atan2',
    total: true,
    call: Math.atan2,
    doc: '`(y, x)`: the angle of a point, in radians.',
    example: 'atan2(1, -1)',
  }),
  unary('sind', checked(sineOfDegrees), 30, 'The sine of an angle in degrees.'),
  unary('cosd', checked(cosineOfDegrees), 60, 'The cosine of an angle in degrees.'),
  unary('tand', (x) => sineOfDegrees(x) / cosineOfDegrees(x) + 0, 45, 'The tangent of an angle in degrees.'),
  unary('cotd', (x) => cosineOfDegrees(x) / sineOfDegrees(x) + 0, 45, 'The cotangent of an angle in degrees.'),
  unary(
    'asind',
    checked((x) => toDegrees(Math.asin(x))),
    0.5,
    'The inverse sine, in degrees.',
  ),
  unary(
    'acosd',
    checked((x) => toDegrees(Math.acos(x))),
    0.5,
    'The inverse cosine, in degrees.',
  ),
  unary('atand', (x) => toDegrees(Math.atan(x)), 1, 'The inverse tangent, in degrees.'),
  scalar({
    ...binary,
    name: 'atan2d',
    total: true,
    call: (y, x) => toDegrees(Math.atan2(y, x)),
    doc: '`(y, x)`: the angle of a point, in degrees.',
    example: 'atan2d(1, -1)',
  }),
  unary('sinh', Math.sinh, 1, 'The hyperbolic sine.'),
  unary('cosh', Math.cosh, 1, 'The hyperbolic cosine.'),
  unary('tanh', Math.tanh, 1, 'The hyperbolic tangent.'),
  unary('asinh', Math.asinh, 1, 'The inverse hyperbolic sine.'),
  unary('acosh', checked(Math.acosh), 2, 'The inverse hyperbolic cosine.'),
  unary(
    'atanh',
    (x) => (Math.abs(x) === 1 ? x * Infinity : checked(Math.atanh)(x)),
    0.5,
    'The inverse hyperbolic tangent.',
  ),
];
