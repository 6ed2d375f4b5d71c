/** Inputs on which the plain method would need gigabytes, or billions of comparisons. */
import { expect, test } from 'vitest';
import { connectTo } from './support.ts';

const ROWS = 60_000;
const { db } = connectTo({}, { memory: '64MB' });
db.register('doc', [{ items: Array.from({ length: ROWS }, (_, id) => ({ id })) }]);
db.register(
  't',
  Array.from({ length: ROWS }, (_, id) => ({ id, k: id % 2 })),
);

test.each([
  'SELECT count(*) AS n FROM doc, unnest(items) AS i WHERE i.id < jsonb_array_length(items)',
  'SELECT count(i.id) AS n FROM doc LEFT JOIN unnest(items) WITH ORDINALITY AS e(i, place) ON place > 0',
  'SELECT (SELECT count(*) FROM unnest(items)) AS n FROM doc',
  "SELECT count(*) AS n FROM t WHERE id < length((SELECT string_agg('abc', '') FROM t) || '.')",
  'SELECT count(*) AS n FROM t WHERE id < cardinality((SELECT array_agg(id) FROM t))',
  'SELECT count(*) AS n FROM t AS a WHERE EXISTS (SELECT FROM t AS b WHERE a.k = b.k AND a.id <> b.id)',
  'SELECT count(*) AS n FROM t AS a WHERE EXISTS (SELECT FROM t AS b WHERE a.k = b.k AND a.id <> b.id AND b.id > 5)',
])('%s', async (sql) => {
  expect((await db.query(sql)).rows).toEqual([{ n: ROWS }]);
});
