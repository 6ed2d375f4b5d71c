/** Values that are equal but spelt differently, against PostgreSQL. */
import { PGlite } from '@electric-sql/pglite';
import { afterAll, expect, test } from 'vitest';
import { connect } from '../../src/node/index.ts';

const [eddyline, postgres] = await Promise.all([connect(), PGlite.create()]);
afterAll(() => Promise.all([eddyline.close(), postgres.close()]));

const spans = "(VALUES (1, interval '1 month'), (2, interval '30 days'), (3, NULL)) v(n, span)";
const due = "date '2024-02-01' + span * g";
const arrays = "(VALUES (ARRAY['1.0'::jsonb, NULL]), (ARRAY['1'::jsonb, NULL]), (ARRAY['10'::jsonb]))";

test.each([
  `SELECT (SELECT min(${due})::text FROM generate_series(1, 2) g) AS x FROM ${spans} ORDER BY n`,
  `SELECT x FROM ${spans}, LATERAL (SELECT (${due})::text AS x FROM generate_series(1, 2) g ORDER BY 1 LIMIT 1) s ORDER BY n`,
  `SELECT n FROM ${spans} WHERE EXISTS (SELECT FROM generate_series(1, 2) g GROUP BY g HAVING min(${due}) = date '2024-03-01')`,
  `WITH RECURSIVE r(j) AS (SELECT '{"a":1,"b":2}'::jsonb UNION SELECT '{"b":2.0,"a":1}' FROM r) SELECT count(*) FROM r`,
  `SELECT count(DISTINCT x) FROM ${arrays} a(x)`,
  `SELECT count(*) FROM ${arrays} a(x) JOIN ${arrays} b(y) ON x = y`,
])('%s', async (sql) => {
  expect((await eddyline.query(sql)).rows).toEqual((await postgres.query(sql)).rows);
});
