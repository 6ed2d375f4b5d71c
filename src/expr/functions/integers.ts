/** Functions on whole numbers and their bits. */
import { abs, digitsAt, exact, multiply, quotient, remainder, toDouble, type Exact } from '../../data/exact.ts';
import { scalar, type ScalarFunction } from '../definition.ts';
import { overflow } from './support.ts';

/** The largest number whose factorial numeric holds. */
const MAX_FACTORIAL = 4899;

type Binary = (a: Exact, b: Exact) => Exact;

function onBits(operate: (a: bigint, b: bigint) => bigint): Binary {
  return (a, b) => exact(operate(digitsAt(a, 0), digitsAt(b, 0)));
}

export const bitAnd = onBits((a, b) => a & b);
export const bitOr = onBits((a, b) => a | b);
export const bitXor = onBits((a, b) => a ^ b);

function gcd(a: Exact, b: Exact): Exact {
  while (b !== 0) [a, b] = [b, remainder(a, b)];
  return abs(a);
}

function lcm(a: Exact, b: Exact): Exact {
  return a === 0 ? 0 : abs(multiply(quotient(a, gcd(a, b)), b));
}

function factorial(n: number): Exact {
  if (n < 0 || n > MAX_FACTORIAL) throw overflow(`factorial takes a number from 0 to ${MAX_FACTORIAL}`);
  let product = 1n;
  for (let factor = 2n; factor <= n; factor++) product *= factor;
  return exact(product);
}

const binary = { args: ['bigint', 'bigint'], returns: 'bigint', total: true } as const;
const decimals = { args: ['numeric', 'numeric'], returns: 'numeric', total: true } as const;

export const integerFunctions: readonly ScalarFunction[] = [
  scalar({ ...binary, name: '&', call: bitAnd, doc: 'Bitwise and.', example: '12 & 10' }),
  scalar({ ...binary, name: '|', call: bitOr, doc: 'Bitwise or.', example: '12 | 10' }),
  scalar({ ...binary, name: '#', call: bitXor, doc: 'Bitwise exclusive or.', example: '12 # 10' }),
  scalar({ ...binary, name: '~', args: ['bigint'], call: (n) => bitXor(n, -1), doc: 'Bitwise not.', example: '~ 12' }),
  scalar({
    ...binary,
    name: '<<',
    call: onBits((n, shift) => BigInt.asIntN(64, n << (shift & 63n))),
    doc: 'Shifts left, within 64 bits.',
    example: '1 << 10',
  }),
  scalar({
    ...binary,
    name: '>>',
    call: onBits((n, shift) => n >> (shift & 63n)),
    doc: 'Shifts right, keeping the sign.',
    example: '-16 >> 2',
  }),
  scalar({ ...binary, name: 'gcd', call: gcd, doc: 'The greatest common divisor.', example: 'gcd(12, 18)' }),
  scalar({ ...decimals, name: 'gcd', call: gcd }),
  scalar({ ...binary, name: 'lcm', call: lcm, doc: 'The least common multiple.', example: 'lcm(12, 18)' }),
  scalar({ ...decimals, name: 'lcm', call: lcm }),
  scalar({
    name: 'factorial',
    args: ['bigint'],
    returns: 'numeric',
    call: (n) => factorial(toDouble(n)),
    doc: 'The product of the whole numbers from 1 to n.',
    example: 'factorial(20)',
  }),
];
