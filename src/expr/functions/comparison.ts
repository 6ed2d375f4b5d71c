/** Comparisons and tests, for every type. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { MAX_SAFE, sign } from '../../data/exact.ts';
import { compareBytes, equalBytes } from '../../data/utf8.ts';
import { comparatorOf, compareDoubles } from '../../data/value.ts';
import { nullAware, scalar, type ScalarFunction } from '../definition.ts';
import { allBytes, allNumbers, atScale, numberForm, span, type Inline } from '../operand.ts';

function inlineComparison(symbol: string): Inline {
  return (args, emit) => {
    if (allBytes(args)) {
      const spans = `${span(args[0])}, ${span(args[1])}`;
      const equality = symbol === '===' || symbol === '!==';
      const test = equality
        ? `${emit.pass(equalBytes)}(${spans}) ${symbol} true`
        : `${emit.pass(compareBytes)}(${spans}) ${symbol} 0`;
      return numberForm(emit.let(test));
    }
    if (!allNumbers(args)) return undefined;
    const [a, b] = args;
    if (a.type === 'double precision') {
      return numberForm(emit.let(`${emit.pass(compareDoubles)}(${a.code}, ${b.code}) ${symbol} 0`));
    }
    const scale = Math.max(a.scale, b.scale);
    return numberForm(emit.let(`${atScale(a, scale, emit)} ${symbol} ${atScale(b, scale, emit)}`));
  };
}

function comparison(name: string, symbol: string, holds: (order: number) => boolean, doc: string): ScalarFunction {
  return scalar({
    name,
    args: ['T', 'T'],
    returns: 'boolean',
    total: true,
    doc,
    example: `1 ${name} 2`,
    inline: inlineComparison(symbol),
    specialize: ({ types }) => {
      const compare = comparatorOf(types[0]);
      return (a, b) => holds(compare(a, b));
    },
  });
}

export const comparisonFunctions: readonly ScalarFunction[] = [
  comparison('=', '===', (order) => order === 0, 'Equal.'),
  comparison('<>', '!==', (order) => order !== 0, 'Not equal; also written `!=`.'),
  comparison('<', '<', (order) => order < 0, 'Less than. Text compares by code point.'),
  comparison('<=', '<=', (order) => order <= 0, 'Less than or equal.'),
  comparison('>', '>', (order) => order > 0, 'Greater than.'),
  comparison('>=', '>=', (order) => order >= 0, 'Greater than or equal.'),
  nullAware({
    name: 'is not distinct from',
    args: ['T', 'T'],
    returns: 'boolean',
    total: true,
    specialize: ({ types }) => {
      const compare = comparatorOf(types[0]);
      return (a, b) => (a === null || b === null ? a === b : compare(a, b) === 0);
    },
  }),
  nullAware({
    name: 'single_row',
    args: ['bigint', 'T'],
    returns: 'T',
    call: (rows, value) => {
      if (rows === 0 || rows === 1) return value;
      throw new EddylineError(
        SqlState.cardinalityViolation,
        'more than one row returned by a subquery used as an expression',
      );
    },
  }),
  scalar({
    name: 'row_count',
    args: ['bigint', 'text'],
    returns: 'bigint',
    call: (count, clause) => {
      if (sign(count) >= 0) return typeof count === 'number' ? count : MAX_SAFE;
      throw new EddylineError(
        clause === 'LIMIT' ? SqlState.invalidLimit : SqlState.invalidOffset,
        `${clause} must not be negative`,
      );
    },
  }),
  scalar({
    name: 'not',
    args: ['boolean'],
    returns: 'boolean',
    total: true,
    call: (x) => !x,
    inline: (args, emit) => (allNumbers(args) ? numberForm(emit.let(`!${args[0].code}`)) : undefined),
  }),
];
