/** Rows come while a document is arriving, and memory does not depend on its size. */
import { expect, test } from 'vitest';
import { BOOKS, download, TABLES } from '../../experiments/x-scan.ts';
import { rowsBy } from '../../experiments/scenario.ts';
import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { testHost } from '../rig/host.ts';

test.each([
  ['xml', `SELECT * FROM ${TABLES.xml}`],
  ['xml', `SELECT id FROM ${TABLES.plain}`],
  ['json', `SELECT *, shop FROM ${TABLES.json}`],
] as const)('the first row comes within 100 ms, and the rest keep pace: %s, %s', async (format, sql) => {
  const run = await download(format, sql);
  expect(rowsBy(run, 100)).toBeGreaterThan(0);
  expect(rowsBy(run, run.ms / 2)).toBeGreaterThan(0.49 * BOOKS);
  expect(run.ms).toBeGreaterThan(19_000);
  expect(run.rows).toHaveLength(BOOKS);
});

test('only a field that follows the rows is waited for', async () => {
  const run = await download('json', `SELECT id, total FROM ${TABLES.json}`);
  expect(rowsBy(run, 19_000)).toBe(0);
  expect(run.rows[0]).toEqual({ id: 0, total: BOOKS });
  expect(run.rows).toHaveLength(BOOKS);
});

test('the rows of finished ancestors do not wait for an unfinished one', async () => {
  const body = [{ bytes: '[{"a":[1],"k":1},{"a":[2]' }, { bytes: ',"k":2}]', delay: 5000 }];
  const host = testHost({ routes: { 'http://slow.test': { body } } });
  const start = host.clock.now();
  const seconds: number[] = [];
  const sql = "SELECT * FROM read_json('http://slow.test/', path => '$[*].a')";
  for await (const _ of new Database(new Session(host)).stream(sql))
    seconds.push(Math.floor((host.clock.now() - start) / 1000));
  expect(seconds).toEqual([0, 5]);
});

test('one object wraps an array that is longer than any record, and many times the memory budget', async () => {
  const rows = Buffer.from(`{"v":1,"pad":"${'x'.repeat(1000)}"},`.repeat(1000));
  const body = ['{"data":[', ...Array<Uint8Array>(80).fill(rows), '{"v":1}],"total":7}'].map((bytes) => ({ bytes }));
  const db = new Database(new Session(testHost({ routes: { 'http://big.test': { body } } }), { memory: 4 << 20 }));
  const sql = "SELECT sum(v), min(total) FROM read_json('http://big.test/', path => '$.data[*]')";
  expect((await db.query(sql)).rows).toEqual([{ sum: 80_001, min: 7 }]);
});
