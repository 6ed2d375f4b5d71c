/** What the engine assumes of every definition, tried on awkward arguments. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EddylineError } from '../../src/data/errors.ts';
import { exact, type Decimal } from '../../src/data/exact.ts';
import { formatValue, parseValue } from '../../src/data/text-form.ts';
import { elementType, isArrayType, isExactType, type ScalarType, type Type } from '../../src/data/types.ts';
import type { Value } from '../../src/data/value.ts';
import type { Parameter, ScalarFunction } from '../../src/expr/definition.ts';
import { castFunction } from '../../src/expr/functions/casts.ts';
import { AGGREGATE_FUNCTIONS, SCALAR_FUNCTIONS, TABLE_FUNCTIONS } from '../../src/expr/functions/index.ts';
import { keyOf } from '../../src/expr/registry.ts';

const timeZone = 'America/New_York';
const MOMENTS = ['2024-03-10 02:30', '1969-12-31 23:59:59.999999', '4713-01-01 BC', '294276-12-31 12:00'];

const SAMPLES: Readonly<Record<Exclude<ScalarType, 'unknown'>, readonly string[]>> = {
  boolean: ['t', 'f'],
  bigint: ['0', '1', '-1', '3', '-70', '9007199254740991', '-100000000000000000000'],
  numeric: ['0', '-0.4', '2.5', '1e-30', '1e400'],
  'double precision': ['0', '-0', '-0.4', '2.5', '1e308', 'NaN', '-Infinity'],
  text: [
    '',
    'a',
    '🌲',
    'a🌲b ',
    '\\',
    '%_',
    '0',
    'year',
    'week',
    'constructor',
    'UTC',
    '(.)|',
    'YYYY"🌲"TZ',
    'FM9.9',
    '9EEEE',
    'RN',
  ],
  date: MOMENTS,
  time: ['00:00', '24:00', '12:34:56.7'],
  timestamp: MOMENTS,
  timestamptz: MOMENTS,
  interval: ['0', '-1 mon 1 day -00:00:01', '178000000 years', '2400000 hours'],
  json: [' {"a": [1, {"0": null}], "": "\\ud800"} ', '[]', '[[], "a"]', '"a"', ' -0.0 ', '1e99999', 'null'],
};

function samplesOf(type: Type): Value[] {
  if (!isArrayType(type)) return SAMPLES[type as keyof typeof SAMPLES].map((text) => parseValue(type, text, timeZone));
  const elements = samplesOf(elementType(type));
  return [[], [null], elements, ...elements.map((element) => [element])];
}

function typeOf(parameter: Parameter): Type {
  return parameter === 'T' || parameter === 'any' ? 'numeric' : parameter === 'T[]' ? 'numeric[]' : parameter;
}

/** A value in its one form comes back from text unchanged. */
function expectCanonical(type: Type, value: Value): void {
  if (value === null) return;
  expect(value).toBeDefined();
  if (typeof value === 'string') expect(value).not.toMatch(/\p{Surrogate}/u);
  if (isExactType(type) && typeof value === 'object')
    expect(value).toEqual(exact((value as Decimal).digits, (value as Decimal).scale));
  expect(parseValue(type, formatValue(type, value, { timeZone: 'UTC' }), 'UTC')).toEqual(value);
}

const TYPES = Object.keys(SAMPLES) as ScalarType[];
const CASTS = TYPES.flatMap((from) => TYPES.flatMap((to) => (from === to ? [] : (castFunction(from, to) ?? []))));

function tryOut(definition: ScalarFunction): void {
  const [types, returns] = [definition.args.map(typeOf), typeOf(definition.returns)];
  const call = 'call' in definition ? definition.call : definition.specialize({ types, returns, scales: [], timeZone });
  const args = types.map((type) => fc.constantFrom(...samplesOf(type), ...(definition.acceptsNull ? [null] : [])));
  const property = fc.property(fc.tuple(...args), (values) => {
    let result: Value;
    try {
      result = call(...values);
    } catch (error) {
      if (definition.total || !(error instanceof EddylineError)) throw error;
      return;
    }
    expectCanonical(returns, result);
  });
  fc.assert(property, { seed: 1, numRuns: Math.min(10 ** (types.length + 1), 300), endOnFailure: true });
}

test.each([...SCALAR_FUNCTIONS, ...CASTS].map((each) => [`${keyOf(each)} → ${each.returns}`, each] as const))(
  '%s gives canonical values, and fails only cleanly and only if it is not total',
  (_, definition) => tryOut(definition),
);

test('no two overloads have one signature', () => {
  for (const definitions of [SCALAR_FUNCTIONS, AGGREGATE_FUNCTIONS, TABLE_FUNCTIONS]) {
    const keys = definitions.map(keyOf);
    expect(keys.filter((key, i) => keys.indexOf(key) !== i)).toEqual([]);
  }
});
