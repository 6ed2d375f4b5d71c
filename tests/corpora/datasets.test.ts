/** Two real databases, as their makers publish them. */
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { connectOnDisk, valuesOf } from '../files/support.ts';
import { sharedPath } from './shared.ts';

describe('OpenFlights', () => {
  const pathOf = (table: string): string => sharedPath('corpora/openflights', `${table}.dat`);
  const from = (table: string): string => `read_csv('${pathOf(table)}', header => false, null_text => '\\N')`;

  test.each(['airlines', 'airports', 'countries', 'planes', 'routes'])(
    '%s has the cells that csv-parse finds',
    async (table) => {
      const { columns, rows } = await connectOnDisk().query(`SELECT * FROM ${from(table)}`);
      const expected = parse(readFileSync(pathOf(table)), {
        cast(text, { quoting, index }) {
          if (!quoting && (text === '' || text === '\\N')) return null;
          return columns[index].type === 'text' ? text : Number(text);
        },
      });
      expect(rows.map((row) => Object.values(row))).toEqual(expected);
    },
  );

  test('routes join airports by number', async () => {
    const sql = `SELECT a.column5, count(*) FROM ${from('routes')} AS r JOIN ${from('airports')} AS a ON a.column1 = r.column4
      GROUP BY 1 ORDER BY 2 DESC LIMIT 2`;
    expect(await valuesOf(connectOnDisk(), sql)).toEqual([
      ['ATL', 915],
      ['ORD', 558],
    ]);
  });
});

describe('Chinook', () => {
  const path = sharedPath('corpora/chinook/ChinookData.json');
  const tables = JSON.parse(readFileSync(path, 'utf8').trim()) as Record<string, unknown[]>;
  const from = (table: string): string => `read_json('${path}', path => '$.${table}[*]')`;

  test('is one row of eleven arrays', async () => {
    expect((await connectOnDisk().query(`SELECT * FROM '${path}'`)).rows).toEqual([tables]);
  });

  test.each(Object.keys(tables))('%s has the records that JSON.parse finds', async (table) => {
    expect((await connectOnDisk().query(`SELECT * FROM ${from(table)}`)).rows).toEqual(tables[table]);
  });

  test("an invoice's lines add up exactly", async () => {
    const sql = `SELECT count(*), sum(Total) FROM ${from('Invoice')} JOIN (SELECT InvoiceId, sum(UnitPrice * Quantity) AS Total
      FROM ${from('InvoiceLine')} GROUP BY InvoiceId) AS lines USING (InvoiceId, Total)`;
    expect(await valuesOf(connectOnDisk(), sql)).toEqual([[412, 2328.6]]);
  });
});
