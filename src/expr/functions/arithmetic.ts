/** The arithmetic operators on numbers. Exact types stay exact, except under `/`. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import * as exact from '../../data/exact.ts';
import { scalar, type ScalarFunction } from '../definition.ts';
import {
  allNumbers,
  anyNull,
  atScale,
  numberForm,
  type Emitter,
  type Form,
  type Inline,
  type Operand,
} from '../operand.ts';

const DOUBLE = 'double precision';

/** An inline route for two exact numbers, given both at the larger of their scales. */
function aligned(
  generate: (a: string, b: string, scale: number, emit: Emitter, args: readonly Operand[]) => Form,
): Inline {
  return (args, emit) => {
    if (!allNumbers(args)) return undefined;
    const scale = Math.max(args[0].scale, args[1].scale);
    return generate(atScale(args[0], scale, emit), atScale(args[1], scale, emit), scale, emit, args);
  };
}

/** The same for the kinds of division, which must refuse zero. Adding 0 turns -0 into 0. */
function dividing(generate: (a: string, b: string) => string, keepsScale = false): Inline {
  return aligned((a, b, scale, emit, args) => {
    emit.statement(`if (${b} === 0 && !${anyNull(args)}) throw ${emit.pass(exact.divisionByZero)}();`);
    return numberForm(emit.let(`${b} === 0 ? 0 : ${generate(a, b)} + 0`), keepsScale ? scale : 0);
  });
}

const product: Inline = (args, emit) => {
  if (!allNumbers(args)) return undefined;
  const scale = args[0].scale + args[1].scale;
  if (scale >= exact.POWERS_OF_TEN.length) return undefined;
  return numberForm(emit.checked(`${args[0].code} * ${args[1].code} + 0`), scale);
};

function exactOperators(type: 'bigint' | 'numeric'): ScalarFunction[] {
  const binary = { args: [type, type], returns: type } as const;
  const unary = { args: [type], returns: type, total: true } as const;
  return [
    scalar({
      ...binary,
      name: '+',
      total: true,
      call: exact.add,
      inline: aligned((a, b, scale, emit) => numberForm(emit.checked(`${a} + ${b}`), scale)),
      doc: 'Adds.',
      example: '0.1 + 0.2',
    }),
    scalar({
      ...binary,
      name: '-',
      total: true,
      call: exact.subtract,
      inline: aligned((a, b, scale, emit) => numberForm(emit.checked(`${a} - ${b}`), scale)),
      doc: 'Subtracts, or negates.',
      example: '2 - 3',
    }),
    scalar({
      ...binary,
      name: '*',
      total: true,
      call: exact.multiply,
      inline: product,
      doc: 'Multiplies.',
      example: '1.5 * 4',
    }),
    scalar({
      ...binary,
      name: '/',
      returns: DOUBLE,
      call: exact.divide,
      inline: dividing((a, b) => `${a} / ${b}`),
      doc: 'Divides. Whole numbers are truncated only under `SET integer_division = on`.',
      example: '7 / 2',
    }),
    scalar({
      ...binary,
      name: '%',
      aliases: ['mod'],
      call: exact.remainder,
      inline: dividing((a, b) => `${a} % ${b}`, true),
      doc: 'The remainder, with the sign of the dividend.',
      example: '-7 % 2',
    }),
    scalar({
      ...binary,
      name: 'div',
      call: exact.quotient,
      inline: dividing((a, b) => `(${a} - ${a} % ${b}) / ${b}`),
      doc: 'The whole part of a division.',
      example: 'div(7, 2)',
    }),
    scalar({
      ...unary,
      name: '-',
      call: exact.negate,
      inline: (args, emit) =>
        allNumbers(args) ? numberForm(emit.let(`0 - ${args[0].code}`), args[0].scale) : undefined,
    }),
    scalar({ ...unary, name: '+', call: (x) => x }),
  ];
}

/** As in PostgreSQL, finite operands never give an infinite result. */
function finite(result: number, a: number, b: number): number {
  if (Math.abs(result) === Infinity && Number.isFinite(a) && Number.isFinite(b)) {
    throw new EddylineError(SqlState.numericOutOfRange, 'value out of range: overflow');
  }
  return result;
}

function divisor(x: number): number {
  if (x === 0) throw exact.divisionByZero();
  return x;
}

const doubles = { args: [DOUBLE, DOUBLE], returns: DOUBLE } as const;

export const arithmeticFunctions: readonly ScalarFunction[] = [
  ...exactOperators('bigint'),
  ...exactOperators('numeric'),
  scalar({ ...doubles, name: '+', call: (a, b) => finite(a + b, a, b) }),
  scalar({ ...doubles, name: '-', call: (a, b) => finite(a - b, a, b) }),
  scalar({ ...doubles, name: '*', call: (a, b) => finite(a * b, a, b) }),
  scalar({ ...doubles, name: '/', call: (a, b) => finite(a / divisor(b), a, b) }),
  scalar({ ...doubles, name: '%', aliases: ['mod'], call: (a, b) => a % divisor(b) }),
  scalar({ name: '-', args: [DOUBLE], returns: DOUBLE, total: true, call: (x) => -x }),
  scalar({ name: '+', args: [DOUBLE], returns: DOUBLE, total: true, call: (x) => x }),
];
