/** Functions on values of any type. */
import { comparatorOf, type Value } from '../../data/value.ts';
import { nullAware, type CallSite, type ScalarFunction } from '../definition.ts';

/** The greatest of some values if `direction` is 1, and the least if it is -1. NULLs are passed over. */
export function extreme(direction: 1 | -1, { returns }: CallSite): (a: Value, b: Value) => Value {
  const compare = comparatorOf(returns);
  return (a, b) => (a === null || (b !== null && compare(b, a) * direction > 0) ? b : a);
}

function extremeArgument(name: string, direction: 1 | -1): ScalarFunction {
  return nullAware({
    name,
    args: ['T', 'T'],
    variadic: true,
    returns: 'T',
    total: true,
    specialize(site) {
      const pick = extreme(direction, site);
      return (...args) => args.reduce(pick);
    },
    doc: `The ${name} of the arguments that are not NULL.`,
    example: `${name}(2, NULL, 7)`,
  });
}

const counting = { args: ['any', 'any'], variadic: true, returns: 'bigint', total: true } as const;

export const generalFunctions: readonly ScalarFunction[] = [
  extremeArgument('greatest', 1),
  extremeArgument('least', -1),
  nullAware({
    ...counting,
    name: 'num_nulls',
    call: (...args) => args.filter((arg) => arg === null).length,
    doc: 'How many of the arguments are NULL.',
    example: "num_nulls(1, NULL, 'a')",
  }),
  nullAware({
    ...counting,
    name: 'num_nonnulls',
    call: (...args) => args.filter((arg) => arg !== null).length,
    doc: 'How many of the arguments are not NULL.',
    example: "num_nonnulls(1, NULL, 'a')",
  }),
  nullAware({
    name: 'pg_typeof',
    args: ['any'],
    returns: 'text',
    total: true,
    specialize:
      ({ types }) =>
      () =>
        types[0].replace(/^time(stamp)?(tz)?/, (_, stamp = '', tz) => `time${stamp} with${tz ? '' : 'out'} time zone`),
    doc: "The name of the argument's type.",
    example: 'pg_typeof(7 / 2)',
  }),
];
