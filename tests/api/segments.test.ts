/** Tables large enough to lie in shared memory, on real threads, against the query that filled them. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../dist/index.js';

/** Scales, layouts and NULLs change along the way, within segments and between them. */
const ROWS = `(
  SELECT i, CASE WHEN i % 50000 > 9000 THEN 'é' || i % 1000 END AS word, NULL AS nothing,
    CASE WHEN i = 300000 THEN 1e30::numeric WHEN i % 70000 < 3000 THEN 0.25 WHEN i % 7 > 0 THEN i END AS amount
  FROM generate_series(1, 900000) AS i WHERE i % 100000 > 20000 OR i % 50 = 0
) AS made`;
let db;

beforeAll(async () => {
  db = await connect({ threads: 2 });
  await db.query(`CREATE TABLE t AS SELECT * FROM ${ROWS}`);
});

afterAll(() => db.close());

test.each([
  'SELECT word, count(*), count(nothing), count(amount), sum(amount)::text, min(i) FROM # GROUP BY 1 ORDER BY 1',
  'SELECT * FROM # WHERE i % 997 = 0',
  'SELECT * FROM # LIMIT 3 OFFSET 66000',
  'SELECT count(*) FROM #',
])('%s', async (sql) => {
  expect((await db.query(sql.replace('#', 't'))).rows).toEqual((await db.query(sql.replace('#', ROWS))).rows);
});

test('a running query keeps its rows while the table changes', async () => {
  await db.query('CREATE TABLE u AS SELECT i FROM generate_series(1, 140000) AS i');
  let count = 0;
  for await (const { i } of db.stream('SELECT i FROM u WHERE i % 100 = 0')) {
    if (count++ === 0) await db.query('INSERT INTO u SELECT -i FROM u; DELETE FROM u WHERE i > 70000');
    expect(i).toBe(100 * count);
  }
  expect(count).toBe(1400);
  expect((await db.query('SELECT count(*) AS n, min(i), max(i) FROM u')).rows).toEqual([
    { n: 210_000, min: -140_000, max: 70_000 },
  ]);
});
