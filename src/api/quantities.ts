/** Sizes and durations, as users write them in options. */
import { EddylineError, SqlState } from '../data/errors.ts';

const BYTES: Readonly<Record<string, number>> = { '': 1, b: 1, kb: 2 ** 10, mb: 2 ** 20, gb: 2 ** 30, tb: 2 ** 40 };
const MILLISECONDS: Readonly<Record<string, number>> = { '': 1, ms: 1, s: 1e3, m: 6e4, min: 6e4, h: 3.6e6 };

export function bytesOf(given: string | number, option: string): number {
  return quantity(String(given).replace(/([kmgt])(ib)?$/i, '$1b'), BYTES, option, 'a size such as 512MB');
}

export function millisecondsOf(given: string | number, option: string): number {
  return quantity(String(given), MILLISECONDS, option, 'a duration such as 500ms or 30s');
}

function quantity(text: string, units: Readonly<Record<string, number>>, option: string, expected: string): number {
  const [, amount, unit] = /^\s*(\d+(?:\.\d+)?)\s*([a-z]*)\s*$/.exec(text.toLowerCase()) ?? [];
  if (amount !== undefined && Object.hasOwn(units, unit)) return Number(amount) * units[unit];
  throw invalidOption(option, text, expected);
}

export function invalidOption(option: string, given: unknown, expected: string): EddylineError {
  return new EddylineError(SqlState.invalidParameterValue, `invalid value for ${option}: "${String(given)}"`, {
    hint: `It must be ${expected}.`,
  });
}

/** Checks an option that, if given, must be a whole number. */
export function wholeOption(given: number | undefined, option: string, least: number): number | undefined {
  if (given === undefined || (Number.isInteger(given) && given >= least)) return given;
  throw invalidOption(option, given, `a whole number from ${least}`);
}
