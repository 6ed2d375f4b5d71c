import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { formatValue } from '../../src/data/text-form.ts';
import type { Type } from '../../src/data/types.ts';
import { connect } from '../../src/node/index.ts';
import { attempt, read, type Reading } from './read.ts';

function fileOf(fields: readonly string[], delimiter = '|'): string {
  return `n${delimiter}v\n${fields.map((field) => `0${delimiter}${field}\n`).join('')}`;
}

/** The type, and then the values as SQL writes them. */
function column(fields: readonly string[], reading: Reading = {}, delimiter?: string): (string | null)[] {
  const { types, rows } = read('csv', fileOf(fields, delimiter), reading);
  const values = rows.map(([, value]) =>
    value === null || typeof value === 'string' ? value : formatValue(types[1] as Type, value, { timeZone: 'UTC' }),
  );
  return [types[1], ...values];
}

describe('a column', () => {
  // prettier-ignore
  test.each<[string[], (string | null)[], Record<string, unknown>?]>([
    [['1,5', '-0,25', '3', '1,234'], ['numeric', '1.5', '-0.25', '3', '1.234']],
    [['1.234', '1.234,5', '12.345.678'], ['numeric', '1234', '1234.5', '12345678']],
    [['1,234', '12,345,678'], ['bigint', '1234', '12345678']],
    [['1,234', '0.5', '1.234'], ['numeric', '1234', '0.5', '1.234']],
    [['1\u00a0234,5', '\u22122\u202f000', '1 000'], ['numeric', '1234.5', '-2000', '1000']],
    [["1'234.50", '1\u2019000'], ['numeric', '1234.5', '1000']],
    [['1,234E+03', '2,5'], ['double precision', '1234', '2.5']],
    [['12.345.678.901.234.567.890,5'], ['numeric', '12345678901234567890.5']],
    [['1,234'], ['bigint', '1234'], { decimal: '.' }],
    [['1,234', '1.234'], ['numeric', '1.234', '1234'], { decimal: ',' }],
    [['NA', '1', 'n/a', '#N/A', 'NULL', '-', '\u2014', '\\N'], ['bigint', null, '1', null, null, null, null, null, null]],
    [['NA', '2024-01-02'], ['date', null, '2024-01-02']],
    [['NA', 'true'], ['boolean', null, 'true']],
    [['01/02/2024', '13/02/2024', '5/5/2024'], ['date', '2024-02-01', '2024-02-13', '2024-05-05']],
    [['01/02/2024', '2/13/2024'], ['date', '2024-01-02', '2024-02-13']],
    [['01.02.2024', '2024/03/04', '2024-05-06'], ['date', '2024-02-01', '2024-03-04', '2024-05-06']],
    [['3 Feb 2024', '04-MAR-2024', 'April 5th, 2024', 'Mon, 6 May 2024', '07JUN2024'], ['date', '2024-02-03', '2024-03-04', '2024-04-05', '2024-05-06', '2024-06-07']],
    [['1/31/2024 12:05 AM', '1/2/2024, 1:05:30 pm', '2024-03-04 9:00'], ['timestamp', '2024-01-31 00:05:00', '2024-01-02 13:05:30', '2024-03-04 09:00:00']],
    [['31/12/9999 00:00', '01/02/2400'], ['timestamp', `${Date.UTC(9999, 11, 31)}000`, `${Date.UTC(2400, 1, 1)}000`]],
    [['2024-01-02 03:04:05 UTC', '2 Jan 2024 03:04 +0100'], ['timestamptz', '2024-01-02 03:04:05+00', '2024-01-02 02:04:00+00']],
    [['9:05:00', '1:30 PM'], ['time', '09:05:00', '13:30:00']],
    [['01/02/2024'], ['date', '2024-01-02'], { date_format: 'MM/DD/YYYY' }],
    [['01/02/24', '3-Mar-99'], ['date', '2024-02-01', '1999-03-03'], { date_format: '%d/%m/%y' }],
    [['24-02-01'], ['date', '2024-02-01'], { date_format: 'YY-MM-DD' }],
    [['20240201'], ['date', '2024-02-01'], { date_format: 'YYYYMMDD' }],
    [['20240201', '7'], ['bigint', '20240201', '7'], { date_format: 'YYYYMMDD' }],
    [['1,5', 'NA'], ['numeric', '1.5', null], { columns: 'v numeric' }],
    [['NaN', 'NA'], ['double precision', 'NaN', null], { columns: 'v double' }],
    [['01/02/2024 10:00'], ['date', '2024-02-01'], { columns: 'v date', date_format: 'dmy' }],
  ])('%j', (fields, expected, options) => {
    expect(column(fields, { options })).toEqual(expected);
    expect(column(fields, { options, step: 1 })).toEqual(expected);
    expect(column(fields.toReversed(), { options, step: 1 }).slice(1)).toEqual(expected.slice(1).toReversed());
  });

  test.each([
    ['1,234', '5'],
    ['1.234', '1,234'],
    ['1.5', '1,5'],
    ['1,23,4'],
    ['01/02/2024', '03/04/2024'],
    ['13/02/2024', '02/13/2024'],
    ['31/02/2024'],
    ['12-11-10', '31-01-02'],
    ['192.168.100.200', '10.100.200.123'],
    ['555 123 456'],
    ['NA'],
    ['NA', 'NO', '1'],
    ['1', '#DIV/0!'],
    ['09:30'],
  ])('%s stays text beside %s', (...fields) => {
    expect(column(fields, { step: 1 })).toEqual(['text', ...fields]);
    expect(column(fields.toReversed(), { step: 1 })).toEqual(['text', ...fields.toReversed()]);
  });

  test('1.234 is in doubt only among semicolons', () => {
    expect(column(['1.234'], {}, ',')).toEqual(['numeric', '1.234']);
    expect(column(['1.234'], {}, ';')).toEqual(['text', '1.234']);
    expect(column(['1.234', '0.5'], { step: 1 }, ';')).toEqual(['numeric', '1.234', '0.5']);
    expect(column(['1.234', '1.000.000'], { step: 1 }, ';')).toEqual(['bigint', '1234', '1000000']);
  });

  test('markers can be turned off', () => {
    expect(column(['1', 'NA'], { options: { null_text: '' } })).toEqual(['text', '1', 'NA']);
  });

  test.each([
    [['01/02/2024'], 'v date', 2, /date_format/],
    [['13/02/2024', '02/13/2024'], 'v date', 3, /date_format/],
    [['1', '1,234'], 'v numeric', 3, /decimal/],
    [['1', '1.234'], 'v bigint', 3, /Correct/],
  ])('%j is no %s', (fields, columns, line, hint) => {
    expect(attempt('csv', fileOf(fields), { options: { columns } })).toMatchObject({
      line,
      hint: expect.stringMatching(hint),
    });
  });
});

describe('against Intl', () => {
  test.each(['de-DE', 'en-US', 'fr-FR', 'de-CH', 'sv-SE', 'pt-BR'])('numbers in %s', (locale) => {
    const amounts = fc.sample(fc.integer({ min: -2e9, max: 2e9 }), { seed: 1, numRuns: 500 });
    const numbers = [...amounts.map((units, i) => units / 10 ** (i % 9)), 0.5];
    const format = new Intl.NumberFormat(locale, { maximumFractionDigits: 8 });
    const fields = numbers.map((number) => format.format(number));
    expect(column(fields, { step: 500 }).slice(1).map(Number)).toEqual(numbers);
  });

  test.each([
    ['en-GB', 'short'],
    ['en-GB', 'medium'],
    ['en-US', 'long'],
    ['de-DE', 'medium'],
    ['ja-JP', 'short'],
  ] as const)('times in %s, %s', (locale, dateStyle) => {
    const seconds = fc.sample(fc.integer({ min: 0, max: 2e9 }), { seed: 2, numRuns: 500 });
    const [day, time] = [{ dateStyle }, { timeStyle: 'medium' } as const].map(
      (style) => new Intl.DateTimeFormat(locale, { ...style, timeZone: 'UTC' }),
    );
    const fields = seconds.map((second) => `${day.format(second * 1000)} ${time.format(second * 1000)}`);
    expect(read('csv', fileOf(fields)).rows.map(([, micros]) => micros)).toEqual(seconds.map((second) => second * 1e6));
  });
});

describe('in a query', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'eddyline-'));
  const db = await connect({ threads: 1 });
  afterAll(async () => {
    await db.close();
    rmSync(folder, { recursive: true });
  });
  function saved(name: string, text: string): string {
    writeFileSync(join(folder, name), text);
    return `'${join(folder, name)}'`;
  }
  const doubtful = saved('doubtful.csv', 'Costs\n\nday;sum;n\n2024-01-01;7;1\n01/02/2024;1,234;two\n');

  test.each([
    ['sum(sum)', /"1,234"/, /decimal =>/],
    ['sum + 1', /"1,234"/, /decimal =>/],
    ['sum > 5', /"1,234"/, /decimal =>/],
    ["sum = '1234'", /"1,234"/, /decimal =>/],
    ['sum::numeric', /"1,234"/, /decimal =>/],
    ['extract(year FROM day)', /"01\/02\/2024"/, /date_format =>/],
    ["day > '2024-01-15'", /"01\/02\/2024"/, /date_format =>/],
    ["day = '2024-02-01'", /"01\/02\/2024"/, /date_format =>/],
    ['max(day)', /"01\/02\/2024"/, /date_format =>/],
    ['CAST(day AS date)', /"01\/02\/2024"/, /date_format =>/],
    ['avg(n)', /"two"/, /null_text => 'two'/],
  ])('%s names the value, its line and the option', async (expression, message, hint) => {
    await expect(db.query(`SELECT ${expression} FROM (SELECT * FROM ${doubtful}) AS t`)).rejects.toMatchObject({
      line: 5,
      message: expect.stringMatching(message),
      hint: expect.stringMatching(hint),
    });
  });

  test('doubtful text is still text', async () => {
    const { rows } = await db.query(`SELECT sum FROM ${doubtful} WHERE day = '01/02/2024' AND sum LIKE '1%'`);
    expect(rows).toEqual([{ sum: '1,234' }]);
  });

  test('evidence counts however late it comes, in one split or another', async () => {
    const late = saved('late.csv', `d,x,c\n${'01/02/2024,1.234,NA\n'.repeat(250_000)}13/02/2024,"0,5",NO\n`);
    const { rows } = await db.query(`SELECT min(d) AS d, sum(x) AS x, count(c) AS c FROM ${late}`);
    expect(rows).toEqual([{ d: '2024-02-01', x: 1234 * 250_000 + 0.5, c: 250_001 }]);
    for await (const row of db.stream(`SELECT d FROM ${late} LIMIT 1`)) expect(row).toEqual({ d: '2024-02-01' });
  });

  test('DESCRIBE tells what was detected', async () => {
    const file = saved('described.csv', 'Costs\n\nday;sum\n13.01.2024;1.234,5\nNA;2\n');
    const layout = 'delimiter ";"; 2 lines skipped';
    expect((await db.query(`DESCRIBE ${file}`)).rows.map(Object.values)).toEqual([
      ['day', 'date', 'day first, as in "13.01.2024"; markers such as "NA" are NULL', layout],
      ['sum', 'numeric', 'decimal comma; thousands separators, as in "1.234,5"', layout],
    ]);
  });
});
