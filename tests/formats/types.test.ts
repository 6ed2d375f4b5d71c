import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatExact, parseExact } from '../../src/data/exact.ts';
import { attempt, read, type Reading, type Table } from './read.ts';

function column(fields: readonly string[], reading: Reading = {}): { type: string; values: Table['rows'][0] } {
  const { types, rows } = read('csv', `n,v\n${fields.map((field) => `0,${field}\n`).join('')}`, reading);
  return { type: types[1], values: rows.map(([, value]) => value) };
}

const SAMPLES: readonly (readonly [string, ...string[]])[] = [
  ['unknown', '', '""', '  '],
  ['boolean', 'true', 'FALSE', '"True"'],
  ['bigint', '0', '-0', '-12', '+5', '"7"', ' 8 ', '9007199254740993', '123456789012345678901234567'],
  [
    'numeric',
    '1.5',
    '-0.25',
    '.5',
    '2.0',
    '1.500000000000000000000',
    '123456789012345.67',
    '0.12345678901234567891',
    '1e400',
  ],
  ['double precision', '1e5', '-1.5E-7', '0.30000000000000004', '0e0'],
  ['numeric', '"1,5"', '1.234', '"1,234.5"', '"1.234,5"'],
  ['date', '13/02/2024', '02/13/2024', '01.02.2024', '3 Feb 2024'],
  ['text', '01/02/2024', 'NA', '123.456.789', '555 123 456'],
  ['date', '2024-02-29', '2000-02-29', '0001-01-01', '"9999-12-31"'],
  ['timestamp', '2024-01-02 03:04', '2024-01-02T03:04:05.678', '9999-12-31 23:59:59.999999000'],
  [
    'timestamptz',
    '2024-01-02T03:04:05Z',
    '2024-01-02 03:04+05:30',
    '2024-01-02T03:04:05.1-0800',
    '0001-01-01 00:00+01',
  ],
  [
    'text',
    '007',
    '-01',
    '00.5',
    '1.',
    '1.2.3',
    '-',
    '.',
    '1e',
    '1e+',
    'e5',
    '1e99999',
    '0x10',
    '1_000',
    '1 2',
    '"1,234"',
    'NaN',
  ],
  [
    'text',
    '+14155551234',
    't',
    'yes',
    'truer',
    'fals',
    '12-11-10',
    '1/2/2024',
    '2023-02-29',
    '1900-02-29',
    '2024-13-01',
  ],
  [
    'text',
    '2024-00-10',
    '2024-04-31',
    '2024-01-00',
    '0000-01-01',
    '2024.1.2',
    '2024-01-02x',
    '2024-01-02 24:00',
    '03:04',
  ],
  [
    'text',
    '2024-01-02 03:60',
    '2024-01-02 03:04:',
    '2024-01-02 03:04:05.',
    '2024-01-02 03:04:05.0000001',
    '2024-01-02Z',
  ],
];

describe('inference', () => {
  test.each(SAMPLES)('%s: %s and its like', (type, ...fields) => {
    for (const field of fields) expect([field, column([field]).type]).toEqual([field, type]);
  });

  test.each([
    [['1', '2.50'], 'numeric', [1, '2.5']],
    [['1', '2.5', '1e3'], 'double precision', [1, 2.5, 1000]],
    [['9007199254740993', '1e3', '2.5e-1'], 'numeric', ['9007199254740993', 1000, '0.25']],
    [['9007199254740991', '0.01', ''], 'numeric', [9007199254740991, '0.01', null]],
    [['1970-01-02', '1970-01-01 00:00:01'], 'timestamp', [86_400_000_000, 1_000_000]],
    [['9999-12-31', '1970-01-01 00:00'], 'timestamp', ['253402214400000000', 0]],
    [['1970-01-01 00:00', '1970-01-01 00:00Z'], 'text', ['1970-01-01 00:00', '1970-01-01 00:00Z']],
    [['3.10', ' 1', 'true', '""'], 'text', ['3.10', ' 1', 'true', '']],
  ])('%j is %s', (fields, type, values) => {
    expect(column(fields)).toEqual({ type, values });
  });

  test('depends on neither order nor chunking', () => {
    const groups = fc.subarray([...SAMPLES], { minLength: 1, maxLength: 3 });
    const fields = groups.chain((chosen) =>
      fc.shuffledSubarray(
        chosen.flatMap(([, ...all]) => all),
        { maxLength: 3 },
      ),
    );
    fc.assert(
      fc.property(fields, (some) => {
        const { type, values } = column(some);
        expect(column(some, { step: 1 })).toEqual({ type, values });
        expect(column(some.toReversed(), { step: 1 })).toEqual({ type, values: values.toReversed() });
      }),
      { seed: 6, numRuns: 1000 },
    );
  });
});

describe('values', () => {
  const digits = (minLength: number, maxLength: number): fc.Arbitrary<string> =>
    fc.string({ unit: fc.constantFrom(...'0123456789'.split('')), minLength, maxLength, size: 'max' });
  const decimal = (whole: number, places: number): fc.Arbitrary<string> =>
    fc
      .tuple(fc.constantFrom('', '-'), digits(1, whole), digits(0, places))
      .map(([sign, before, after]) => `${sign}${BigInt(before)}${after && '.'}${after}`);

  test('exact numbers keep every digit', () => {
    const batches = fc
      .constantFrom(2, 7, 12, 25)
      .chain((size) => fc.array(decimal(size, size), { maxLength: 40, size: 'max' }));
    fc.assert(
      fc.property(batches, (fields) => {
        const { values } = column(fields, { options: { columns: 'v numeric' } });
        expect(values.map(String)).toEqual(fields.map((field) => formatExact(parseExact(field)!)));
      }),
      { seed: 7, numRuns: 500 },
    );
  });

  test('doubles are correctly rounded', () => {
    const spelling = fc.oneof(
      fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
      decimal(9, 12),
      fc
        .tuple(decimal(2, 17), fc.integer({ min: -30, max: 30 }))
        .map(([mantissa, exponent]) => `${mantissa}e${exponent}`),
      // Halfway between two doubles.
      fc.bigInt({ min: 2n ** 52n, max: 2n ** 53n }).map((whole) => `${whole * 10n + 5n}e-1`),
    );
    const fields = fc.sample(spelling, { seed: 8, numRuns: 40_000 });
    const { values } = column(fields, { options: { columns: 'v double' } });
    expect(fields.filter((field, row) => values[row] !== Number(field))).toEqual([]);
  });

  test('dates and instants agree with Date', () => {
    const range = { min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true };
    const dates = fc.sample(fc.date(range), { seed: 9, numRuns: 5000 }).map((date) => date.toISOString());
    const days = dates.map((iso) => iso.slice(0, 10));
    expect(column(days)).toEqual({ type: 'date', values: days.map((day) => Date.parse(day) / 86_400_000) });
    const instants = dates.map((iso, i) => iso.replace('Z', ['Z', '+05:30', '-11:00'][i % 3]));
    expect(column(instants).values.map(String)).toEqual(instants.map((iso) => String(BigInt(Date.parse(iso)) * 1000n)));
  });
});

describe('declared columns', () => {
  test.each([
    ['bigint', ['007', '""', '1'], [7, null, 1]],
    ['text', ['1.0', '""', ''], ['1.0', '', null]],
    ['boolean', ['yes', 'false'], [true, false]],
    ['double precision', ['NaN', '9007199254740993'], [NaN, 9007199254740992]],
    ['time', ['00:00:01', '', '""'], [1_000_000, null, null]],
    ['timestamptz', ['1970-01-01 09:00', '1970-01-01 00:00Z'], [0, 0]],
    ['json', ['"{""a"": 1}"'], ['{"a": 1}']],
  ])('%s', (type, fields, values) => {
    expect(column(fields, { options: { columns: `v ${type}` }, timeZone: 'Asia/Tokyo' })).toEqual({ type, values });
  });

  test('a misfit names the value, the column and the line', () => {
    const text = '{"s":"\\n\\n","n":1}\n{"s":"","n":1.5}';
    expect(attempt('json', text, { options: { columns: 's text, n bigint' } })).toMatchObject({
      code: '22P02',
      line: 2,
      message: expect.stringMatching(/"1\.5".*bigint.*"n"/),
    });
  });

  test('a name that the header lacks gets a suggestion', () => {
    const fault = attempt('csv', 'price\n1\n', { options: { columns: 'prize int' } });
    expect(fault).toMatchObject({ code: '42703', hint: 'Did you mean "price"?' });
  });
});
