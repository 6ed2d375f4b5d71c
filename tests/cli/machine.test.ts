import { parse as parseCsv } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Delivery, ResultColumn } from '../../src/api/results.ts';
import { printCsv, printJson, printNdjson, printSnapshots } from '../../src/cli/machine.ts';
import { Batch } from '../../src/data/batch.ts';
import { exact } from '../../src/data/exact.ts';
import { formatValue, jsonOf } from '../../src/data/text-form.ts';
import type { Type } from '../../src/data/types.ts';
import type { Value } from '../../src/data/value.ts';
import { textVector } from '../../src/data/vector.ts';
import { answer, Capture, delivery, printed, sequence } from './support.ts';

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...'abcdefgh é,"\\\n\r\t\0\x1f!#+-[]'), maxLength: 24 }),
  fc.string({ maxLength: 40 }),
);
const nearPowerOfTen = fc.tuple(fc.nat(15), fc.integer({ min: -1, max: 1 })).map(([n, d]) => 10 ** n + d);
const whole = fc.oneof(fc.integer({ min: -1000, max: 1000 }), fc.integer(), fc.maxSafeInteger(), nearPowerOfTen);
const decimals = (digits: fc.Arbitrary<number | bigint>, minScale: number, maxScale: number): fc.Arbitrary<Value> =>
  fc.tuple(digits, fc.integer({ min: minScale, max: maxScale })).map(([n, scale]) => exact(BigInt(n), scale));

const GENERATORS: readonly (readonly [Type, fc.Arbitrary<Value>])[] = [
  ['text', text],
  ['boolean', fc.boolean()],
  ['bigint', whole],
  ['bigint', decimals(fc.bigInt(), 0, 0)],
  ['numeric', decimals(fc.integer(), 0, 5)],
  ['numeric', decimals(whole, 2, 2)],
  ['numeric', decimals(whole, 22, 22)],
  ['numeric', decimals(fc.bigInt(), 0, 30)],
  ['double precision', fc.double()],
  ['date', fc.integer({ min: -719_162, max: 2_932_896 })],
  ['date', fc.constantFrom(0, 8192, -719_163, -719_162, 2_932_896, 2_932_897)],
  ['timestamp', fc.maxSafeInteger()],
  ['timestamp', fc.tuple(fc.integer(), fc.constantFrom(1, 1000, 1e6)).map(([n, unit]) => n * unit)],
  ['timestamptz', fc.integer().map((seconds) => seconds * 1e6)],
  ['time', fc.nat(86_399).map((seconds) => seconds * 1e6)],
  ['interval', fc.record({ months: fc.nat(30), days: fc.nat(30), micros: fc.integer() })],
  ['json', fc.jsonValue().map((value) => JSON.stringify(value))],
  ['text[]', fc.array(fc.option(text))],
  ['unknown', fc.constant(null)],
];

const tables = fc
  .array(fc.tuple(fc.constantFrom(...GENERATORS), text, fc.option(fc.nat(6), { nil: undefined })), {
    minLength: 1,
    maxLength: 5,
  })
  .chain((picks) =>
    fc.record({
      columns: fc.constant(
        picks.map(([[type], name, scale], i): ResultColumn => ({ name: `${name}${i}`, type, scale })),
      ),
      parts: fc.array(fc.array(fc.tuple(...picks.map(([[, values]]) => fc.option(values)))), {
        minLength: 1,
        maxLength: 3,
      }),
    }),
  );

function style({ scale }: ResultColumn): Parameters<typeof formatValue>[2] {
  return { timeZone: 'Asia/Kolkata', scale, iso: true };
}

function dullCsv(columns: readonly ResultColumn[], rows: readonly (readonly Value[])[]): string {
  const field = (cell: string): string => (/^$|[",\n\r]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const records = rows.map((row) =>
    row.map((value, i) => (value === null ? '' : field(formatValue(columns[i].type, value, style(columns[i]))))),
  );
  return [columns.map(({ name }) => field(name)), ...records].map((record) => `${record.join(',')}\n`).join('');
}

function dullObject(columns: readonly ResultColumn[], row: readonly Value[]): string {
  return `{${columns.map((column, i) => `${JSON.stringify(column.name)}:${jsonOf(column.type, row[i], style(column))}`).join(',')}}`;
}

test('the writers agree with dull ones on every type', async () => {
  const property = fc.asyncProperty(tables, async ({ columns, parts }) => {
    const deliveries = parts.map((rows) => delivery(columns, rows));
    const objects = parts.flat().map((row) => dullObject(columns, row));
    expect(await printed(printCsv, ...deliveries)).toBe(dullCsv(columns, parts.flat()));
    expect(await printed(printNdjson, ...deliveries)).toBe(objects.map((object) => `${object}\n`).join(''));
    expect(await printed(printJson, ...deliveries)).toBe(
      objects.length === 0 ? '[]\n' : `[\n${objects.join(',\n')}\n]\n`,
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

const A: ResultColumn = { name: 'a', type: 'text' };
const B: ResultColumn = { name: 'b', type: 'bigint' };

test('rows larger than the buffer, and more rows than it holds, read back whole', async () => {
  const values = [...Array.from({ length: 30_000 }, (_, i) => `é,${i}`), '"\x01'.repeat(200_000), 'last'];
  const deliveries = [values.slice(0, 30_000), values.slice(30_000)].map((part) =>
    delivery(
      [A],
      part.map((value) => [value]),
    ),
  );
  const expected = values.map((a) => ({ a }));
  expect(parseCsv(await printed(printCsv, ...deliveries), { columns: true })).toEqual(expected);
  expect(JSON.parse(await printed(printJson, ...deliveries))).toEqual(expected);
});

test('text is read from its own spans of a shared buffer', async () => {
  const bytes = Buffer.from('###hello,world').subarray(3);
  const batch = Batch.of(2, [textVector(bytes, Int32Array.of(6, 0), Int32Array.of(11, 5))]);
  expect(await printed(printCsv, { columns: [A], batch })).toBe('a\nworld\nhello\n');
});

test('JSON values stay on one line, with their digits and their strings', async () => {
  const spread = '{\n  "a b\\\\": [ 1.10, 12345678901234567890 ],\r\n  "c": " \\" "\n}';
  expect(await printed(printNdjson, delivery([{ name: 'j', type: 'json' }], [[spread]]))).toBe(
    '{"j":{"a b\\\\":[1.10,12345678901234567890],"c":" \\" "}}\n',
  );
});

test('each delivery is written before the next is asked for', async () => {
  const capture = new Capture();
  async function* deliveries(): AsyncGenerator<Delivery> {
    yield delivery([B], [[1]]);
    expect(capture.text).toBe('b\n1\n');
    yield delivery([B], [[2]]);
  }
  await printCsv(deliveries(), capture);
  expect(capture.text).toBe('b\n1\n2\n');
});

test('a late column extends objects, and fails CSV', async () => {
  const deliveries = [delivery([A], [['x']]), delivery([A, B], [['y', 1]])];
  expect(await printed(printNdjson, ...deliveries)).toBe('{"a":"x"}\n{"a":"y","b":1}\n');
  await expect(printed(printCsv, ...deliveries)).rejects.toThrow('column "b" first appeared after the CSV header');
});

test.each([0, 1])('a query that fails after %i rows leaves no JSON array', async (count) => {
  const capture = new Capture();
  const deliveries = sequence(delivery([B], [[1]].slice(0, count)), new Error('cut'));
  await expect(printJson(deliveries, capture)).rejects.toThrow('cut');
  expect(() => JSON.parse(capture.text)).toThrow(SyntaxError);
});

test('a statement with no result prints nothing', async () => {
  const nothing = delivery([], []);
  for (const print of [printCsv, printJson, printNdjson]) expect(await printed(print, nothing)).toBe('');
  expect(await printed(printSnapshots, answer(nothing))).toBe('');
});

test('snapshots come one a line', async () => {
  const sources = [{ name: 'a.csv', state: 'reading', rows: 2, prefix: true, bytes: 9, requests: 0 }] as const;
  const { batch } = delivery([B], [[1], [2]]);
  const lines = await printed(
    printSnapshots,
    answer(delivery([], []), { status: 'partial', sources }),
    answer(delivery([{ ...B, scale: 0 }], []), { batches: [batch.slice(0, 0), batch, batch], rowCount: 4 }),
  );
  expect(
    lines
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual([
    { status: 'partial', columns: [], rows: [], rowCount: 0, elapsedMs: 1234, sources },
    {
      status: 'final',
      columns: [B],
      rows: [1, 2, 1, 2].map((b) => ({ b })),
      rowCount: 4,
      elapsedMs: 1234,
      sources: [],
    },
  ]);
});
