/** The built package on real threads, against itself on one, over a file large enough to start them. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../dist/index.js';
import { lines } from './support.ts';

const folder = mkdtempSync(join(tmpdir(), 'eddyline-'));
const [facts, names] = [join(folder, 'facts.csv'), join(folder, 'names.csv')];
let alone, together;

beforeAll(async () => {
  writeFileSync(
    facts,
    `id,k,x,note\n${lines(600_000, (i) => `${i},${(i * 7919) % 1000},${i % 97}.5,"${'line\n'.repeat(i % 3)}${'pad, '.repeat(10)}${i % 11}"`)}`,
  );
  writeFileSync(names, `k,name\n${lines(900, (i) => `${i},name ${i % 13}`)}`);
  [alone, together] = await Promise.all([connect({ threads: 1 }), connect({ threads: 3 })]);
});

afterAll(async () => {
  await Promise.all([alone.close(), together.close()]);
  rmSync(folder, { recursive: true });
});

test.each([
  `SELECT note, sum(x), min(id), count(*) FROM '${facts}' GROUP BY 1 ORDER BY 1`,
  `SELECT name, sum(x) FROM '${facts}' JOIN '${names}' USING (k) GROUP BY 1 ORDER BY 1`,
  `SELECT name, count(*) FROM '${facts}' LEFT JOIN '${names}' USING (k) GROUP BY 1 ORDER BY 1`,
  `SELECT count(*), sum(id) FROM '${facts}' AS f WHERE x > (SELECT avg(x) FROM '${facts}' WHERE k = f.k)`,
  `SELECT id, note FROM '${facts}' WHERE k = 3`,
  `SELECT id FROM '${facts}' ORDER BY x DESC LIMIT 5 OFFSET 2`,
  `SELECT count(*) FROM '${facts}' AS f JOIN '${names}' AS n ON f.k % 10 = n.k % 10`,
])('%s', async (sql) => {
  const { rows } = await alone.query(sql);
  expect(rows.length).toBeGreaterThan(0);
  expect((await together.query(sql)).rows).toEqual(rows);
});

test.each([
  `SELECT count(*), sum(x) FROM # AS f WHERE k < 9 AND x > (SELECT avg(x) FROM # WHERE k = f.k)`,
  `SELECT k, count(*) FROM (SELECT k FROM # WHERE x < 3 UNION ALL SELECT id % 7 FROM #) AS u GROUP BY 1 ORDER BY 1`,
  `SELECT count(*), max(note) FROM # WHERE k = (SELECT k FROM # WHERE 1 / (590000 - id) >= 0 LIMIT 1)`,
])('the mentions that share a scan each have their own steps: %s', async (template) => {
  const sql = template.replaceAll('#', `'${facts}'`);
  let last;
  for await (const snapshot of together.refine(sql, [], { every: 0 })) last = snapshot;
  expect(last.rows).toEqual((await alone.query(sql)).rows);
});

test("a row's error comes through, and the threads go on working", async () => {
  await expect(together.query(`SELECT sum(1 / (id - 590000)) FROM '${facts}'`)).rejects.toMatchObject({
    code: '22012',
  });
  expect((await together.query(`SELECT count(*) AS n FROM '${facts}'`)).rows).toEqual([{ n: 600_000 }]);
});
