/** Certain rows come at once: `stream` gives each at the moment, in virtual time, when no input can take it back. */
import { expect, test } from 'vitest';
import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { testHost } from '../rig/host.ts';

/** At first both tables bring some rows. At 1 s, s brings one more and ends. At 2 s, so does r. */
const routes = {
  'http://slow.test/r.csv': { body: [{ bytes: 'a,b\n1,2\n2,3\n2,3\n5,6\n' }, { bytes: '3,4\n', delay: 2000 }] },
  'http://slow.test/s.csv': { body: [{ bytes: 'a\n2\n7\n' }, { bytes: '5\n', delay: 1000 }] },
};

/** The rows, by the second in which they came. */
async function timeline(sql: string): Promise<Record<number, string>> {
  const host = testHost({ routes });
  const db = new Database(new Session(host));
  await db.query(
    "CREATE VIEW r AS SELECT * FROM 'http://slow.test/r.csv'; CREATE VIEW s AS SELECT * FROM 'http://slow.test/s.csv'",
  );
  const start = host.clock.now();
  const seconds: Record<number, string[]> = {};
  for await (const row of db.stream(sql))
    (seconds[Math.floor((host.clock.now() - start) / 1000)] ??= []).push(Object.values(row).map(String).join(':'));
  return Object.fromEntries(Object.entries(seconds).map(([second, rows]) => [second, rows.toSorted().join(' ')]));
}

test.each([
  ['SELECT r.a FROM r JOIN s USING (a)', { 0: '2 2', 1: '5' }],
  ['SELECT r.a, s.a FROM r LEFT JOIN s USING (a)', { 0: '2:2 2:2', 1: '1:null 5:5', 2: '3:null' }],
  ['SELECT r.a, s.a FROM r RIGHT JOIN s USING (a)', { 0: '2:2 2:2', 1: '5:5', 2: 'null:7' }],
  ['SELECT r.a, s.a FROM r FULL JOIN s USING (a)', { 0: '2:2 2:2', 1: '1:null 5:5', 2: '3:null null:7' }],
  ['SELECT a FROM r WHERE a IN (SELECT a FROM s)', { 0: '2 2', 1: '5' }],
  ['SELECT a FROM r WHERE EXISTS (SELECT FROM s WHERE s.a < r.a)', { 0: '5', 2: '3' }],
  ['SELECT a FROM r WHERE EXISTS (SELECT FROM s)', { 0: '1 2 2 5', 2: '3' }],
  ['SELECT a FROM r WHERE NOT EXISTS (SELECT FROM s WHERE s.a = r.a)', { 1: '1', 2: '3' }],
  ['SELECT a FROM r WHERE a NOT IN (SELECT a FROM s)', { 1: '1', 2: '3' }],
  [
    'SELECT a, EXISTS (SELECT FROM s WHERE s.a = r.a) FROM r',
    { 0: '2:true 2:true', 1: '1:false 5:true', 2: '3:false' },
  ],
  ['SELECT a, (SELECT count(*) FROM s WHERE s.a = r.a) FROM r', { 1: '1:0 2:1 2:1 5:1', 2: '3:0' }],
  ['SELECT DISTINCT a FROM r', { 0: '1 2 5', 2: '3' }],
  ['SELECT a FROM r UNION SELECT a FROM s', { 0: '1 2 5 7', 2: '3' }],
  ['SELECT a FROM r INTERSECT SELECT a FROM s', { 0: '2', 1: '5' }],
  ['SELECT a FROM r EXCEPT SELECT a FROM s', { 1: '1', 2: '3' }],
  ['SELECT count(*) FROM s UNION ALL SELECT count(*) FROM r', { 1: '3', 2: '5' }],
  [
    'WITH RECURSIVE reached (a) AS (SELECT a FROM s UNION SELECT b FROM reached JOIN r USING (a)) SELECT a FROM reached',
    { 0: '2 3 7', 1: '5 6', 2: '4' },
  ],
])('%s', async (sql, expected) => {
  expect(await timeline(sql)).toEqual(expected);
});
