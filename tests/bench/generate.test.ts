import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { ensureFile, type Table } from '../../bench/generate/table.ts';
import { tpchTables } from '../../bench/generate/tpch.ts';
import { openDuckdb } from './duckdb.ts';

const folder = await mkdtemp(join(tmpdir(), 'eddyline-generate-'));
afterAll(() => rm(folder, { recursive: true }));

const duckdb = await openDuckdb();
for (const [name, table] of Object.entries(tpchTables(0.01))) {
  await duckdb(`CREATE TABLE ${name} AS FROM '${await ensureFile(join(folder, `${name}.csv`), table)}'`);
}

test('each format spells the same rows', async () => {
  const table: Table = {
    columns: { n: 'integer', price: 'cents', day: 'date', note: 'text' },
    rows: () => [
      [0, -5, 0, 'a, b'],
      [1000, 10_000, 365, ' c'],
    ],
  };
  const read = async (name: string): Promise<string> => readFile(await ensureFile(join(folder, name), table), 'utf8');
  const objects = [
    { n: 0, price: -0.05, day: '1970-01-01', note: 'a, b' },
    { n: 1000, price: 100, day: '1971-01-01', note: ' c' },
  ];
  expect(await read('t.csv')).toBe('n,price,day,note\n0,-0.05,1970-01-01,"a, b"\n1000,100.00,1971-01-01, c\n');
  expect(JSON.parse(await read('t.json'))).toEqual(objects);
  expect((await read('t.jsonl')).split('\n', 2).map((line) => JSON.parse(line) as unknown)).toEqual(objects);
});

test('a table has the same rows every time', () => {
  expect([...tpchTables(0.0001).lineitem.rows()]).toEqual([...tpchTables(0.0001).lineitem.rows()]);
});

test.each([
  ['orders have sparse keys', 'count(*) = 15000 AND max(o_orderkey) = 60000 AND max(o_orderkey % 32) = 7 FROM orders'],
  ['an order has four lines on average', 'count(*) BETWEEN 59000 AND 61000 AND max(l_linenumber) = 7 FROM lineitem'],
  ['a third of customers never order', 'count(*) = 500 FROM customer ANTI JOIN orders ON o_custkey = c_custkey'],
  ['a part has four suppliers', 'count(DISTINCT (ps_partkey, ps_suppkey)) = 8000 FROM partsupp'],
  [
    'a line is supplied by a supplier of its part',
    'count(*) = 0 FROM lineitem ANTI JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey',
  ],
  [
    'a line costs its quantity times the price of its part',
    'max(abs(l_extendedprice - l_quantity * p_retailprice)) < 0.001 FROM lineitem JOIN part ON p_partkey = l_partkey',
  ],
  [
    'the total and status of an order follow from its lines',
    `bool_and(abs(o_totalprice - total) < 0.15 AND o_orderstatus = status) FROM orders JOIN (
      SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS total,
        if(count(DISTINCT l_linestatus) = 2, 'P', min(l_linestatus)) AS status
      FROM lineitem GROUP BY 1) ON l_orderkey = o_orderkey`,
  ],
  [
    'dates follow the order, and flags follow the dates',
    `bool_and(l_shipdate - o_orderdate BETWEEN 1 AND 121 AND l_commitdate - o_orderdate BETWEEN 30 AND 90
      AND l_receiptdate - l_shipdate BETWEEN 1 AND 30 AND (l_returnflag = 'N') = (l_receiptdate > '1995-06-17')
      AND (l_linestatus = 'O') = (l_shipdate > '1995-06-17')) FROM lineitem JOIN orders ON l_orderkey = o_orderkey`,
  ],
  [
    'one order in a hundred has special requests',
    `count_if(o_comment LIKE '%special%requests%') BETWEEN 100 AND 200 FROM orders`,
  ],
])('%s', async (_, condition) => {
  expect(await duckdb(`SELECT ${condition}`)).toEqual([[true]]);
});

test('customers complain about a few suppliers', () => {
  const complaints = [...tpchTables(1).supplier.rows()].filter((row) =>
    /Customer.*Complaints/.test(String(row.at(-1))),
  );
  expect(complaints).toHaveLength(5);
});
