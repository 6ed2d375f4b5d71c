/** `x op ANY (array)` and `x op ALL (array)`. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Value } from '../../data/value.ts';
import { nullAware, type CallSite, type ScalarFunction } from '../definition.ts';
import { comparisonFunctions } from './comparison.ts';
import { likeFunctions } from './like.ts';
import { regexFunctions } from './regex.ts';
import { memoize } from './support.ts';

function operatorNamed(name: string, site: CallSite): (a: Value, b: Value) => Value {
  const [type] = site.types;
  const candidates =
    type === 'text' ? [...comparisonFunctions, ...likeFunctions, ...regexFunctions] : comparisonFunctions;
  const operator = candidates.find((candidate) => candidate.name === name);
  if (operator === undefined)
    throw new EddylineError(SqlState.undefinedFunction, `operator does not exist: ${type} ${name} ${type}`);
  return 'call' in operator ? operator.call : operator.specialize({ ...site, types: [type, type] });
}

export const quantified: ScalarFunction = nullAware({
  name: 'quantified',
  args: ['T', 'T[]', 'text', 'boolean'],
  returns: 'boolean',
  specialize(site) {
    const operators = memoize((name) => operatorNamed(name, site));
    return (x, array, name, all) => {
      if (array === null || name === null) return null;
      const test = operators(name);
      let result = all;
      for (const element of array) {
        if (x === null || element === null) result = null;
        else if (test(x, element) !== all) return !all;
      }
      return result;
    };
  },
});
