/** Corrections that random queries seldom or never call for. */
import { expect, test } from 'vitest';
import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { testHost } from '../rig/host.ts';

/** The last snapshot's rows, when r's three rows arrive one by one. */
async function refined(sql: string, refinement: string): Promise<string[]> {
  const body = ['a,span\n1,1 mon\n', '2,30 days\n', '3,1 day\n'].map((bytes) => ({ bytes, delay: 1000 }));
  const db = new Database(
    new Session(testHost({ routes: { 'http://slow.test/r.csv': { body } } }), { settings: { refinement } }),
  );
  await db.query("CREATE VIEW r AS SELECT a, span::interval FROM 'http://slow.test/r.csv'");
  let last: object[] = [];
  for await (const { rows } of db.refine(sql, [], { every: 0 })) last = rows;
  return last.map((row) => Object.values(row).map(String).join(':')).toSorted();
}

const LATEST = 'SELECT span FROM r WHERE a >= (SELECT max(a) FROM r)';
const EARLIER = 'SELECT span FROM r WHERE a < (SELECT max(a) FROM r)';

test.each([
  ['equal intervals stay apart', EARLIER, ['1 mon', '30 days']],
  ['equal intervals are each summed', `SELECT sum(span) FROM (${EARLIER}) q`, ['1 mon 30 days']],
  ['equal intervals are one to DISTINCT', `SELECT count(DISTINCT span) FROM (${EARLIER}) q`, ['1']],
  ['a distinct row is taken back as it was given', `SELECT DISTINCT span FROM (${LATEST}) q`, ['1 day']],
  [
    'a recursion runs only for the values that its outer rows have',
    `SELECT (WITH RECURSIVE c (n) AS (SELECT x FROM (VALUES (-1), (2), (3)) v (x) WHERE x = a UNION ALL SELECT n - 1 FROM c WHERE n <> 0)
      SELECT count(*) FROM c) FROM r`,
    ['0', '3', '4'],
  ],
  [
    'a subquery does not fail for rows that CASE keeps from it',
    'SELECT CASE WHEN a <> 2 THEN (SELECT max(z.a / (r.a - 2)) FROM r z) END FROM r',
    ['-1', '3', 'null'],
  ],
  [
    'a subquery does not fail for rows that OR has settled',
    'SELECT a FROM r WHERE a = 2 OR EXISTS (SELECT FROM r z WHERE z.a / (r.a - 2) > 0)',
    ['2', '3'],
  ],
  [
    'a lateral subquery does not fail for rows that WHERE rejects',
    'SELECT m FROM r, LATERAL (SELECT max(z.a / (r.a - 2)) AS m FROM r z) q WHERE a <> 2',
    ['-1', '3'],
  ],
  [
    'a subquery does not fail on rows that no outer row asks for',
    'SELECT a FROM r WHERE a <> 2 AND EXISTS (SELECT FROM r z WHERE z.a = r.a AND 1 / (z.a - 2) > 0)',
    ['3'],
  ],
  [
    'a subquery does not fail on groups that no outer row asks for',
    'SELECT a FROM r WHERE a <> 2 AND EXISTS (SELECT FROM (SELECT DISTINCT a FROM r z WHERE z.a = r.a) q WHERE 1 / (r.a - 2) > q.a - 3)',
    ['1', '3'],
  ],
  [
    'a limit stops an endless recursion',
    'WITH RECURSIVE c (n) AS (SELECT a FROM r WHERE a = 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c LIMIT 3',
    ['1', '2', '3'],
  ],
  [
    'a limit stops an endless recursion whose start is corrected',
    'WITH RECURSIVE c (n) AS (SELECT max(a) FROM r UNION ALL SELECT n + 1 FROM c) SELECT n FROM c WHERE n > 4 LIMIT 2',
    ['5', '6'],
  ],
])('%s', async (_, sql, expected) => {
  expect(await refined(sql, 'differential')).toEqual(expected);
  expect(await refined(sql, 'reevaluate')).toEqual(expected);
});
