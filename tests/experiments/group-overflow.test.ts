/** E24, grouping under a memory limit, and M2, input that is ten times the budget. */
import { afterEach, expect, test, vi } from 'vitest';
import { SpillFile } from '../../src/storage/spill-file.ts';
import { connectTo } from '../api/support.ts';

const ROWS = 1_000_000;

/** Enough for a group for every row. */
const NEEDED_BYTES = 96 << 20;

afterEach(() => vi.restoreAllMocks());

/** The answer, how many rows went to spill files, and the most memory in use as a share of the budget. */
async function run(
  sql: string,
  memory: number,
  batchRows: number,
): Promise<{ rows: unknown; written: number; peak: number }> {
  const append = vi.spyOn(SpillFile.prototype, 'append');
  const { db, session, host } = connectTo({}, { memory: Math.round(memory), settings: { batch_size: batchRows } });
  const { rows } = await db.query(sql);
  expect([session.pool.used, host.openFiles.size]).toEqual([0, 0]);
  const written = append.mock.calls.reduce((sum, [batch, chosen]) => sum + (chosen ?? batch).length, 0);
  return { rows, written, peak: session.pool.peak / memory };
}

test.each([
  [100, 0.05, 0],
  [10_000, 0.01, 1],
  [ROWS, 1, 0],
  [ROWS, 0.25, 1],
  [ROWS, 0.05, 2],
])('%d groups in %d of the memory write each row at most %d times', async (groups, share, levels) => {
  const counts = `SELECT n * 7919 % ${groups} AS k, count(*) AS c, sum(n) AS s FROM generate_series(1, ${ROWS}) AS n GROUP BY 1`;
  const { rows, written, peak } = await run(
    `SELECT count(*), min(c), max(c), sum(s) FROM (${counts})`,
    share * NEEDED_BYTES,
    2048,
  );
  expect(rows).toEqual([{ count: groups, min: ROWS / groups, max: ROWS / groups, sum: (ROWS * (ROWS + 1)) / 2 }]);
  expect(Math.ceil(written / ROWS)).toBe(levels);
  expect(peak).toBeLessThanOrEqual(1);
});

const BUDGET = 4 << 20;
const WIDE_ROWS = 40_000;
const WIDE = `(SELECT n, n % 5000 AS k, repeat('x', 1000) || n AS t FROM generate_series(1, ${WIDE_ROWS}) AS n)`;

test.each([
  `SELECT count(*) AS n FROM ${WIDE} AS a JOIN ${WIDE} AS b USING (t)`,
  `SELECT count(b.n) AS n FROM ${WIDE} AS a FULL JOIN ${WIDE} AS b USING (t)`,
  `SELECT count(*) AS n FROM (SELECT DISTINCT t FROM ${WIDE})`,
  `SELECT count(DISTINCT t) AS n FROM ${WIDE}`,
  `SELECT count(m) AS n FROM (SELECT max(t) AS m FROM ${WIDE} GROUP BY n)`,
  `SELECT sum(cardinality(a)) AS n FROM (SELECT array_agg(t) AS a FROM ${WIDE} GROUP BY k)`,
  `SELECT sum(cardinality(a)) AS n FROM (SELECT array_agg(n ORDER BY t) AS a FROM ${WIDE} GROUP BY n % 2)`,
])('ten times the budget: %s', async (sql) => {
  const { rows, written, peak } = await run(sql, BUDGET, 256);
  expect(rows).toEqual([{ n: WIDE_ROWS }]);
  expect(written).toBeGreaterThanOrEqual(WIDE_ROWS / 2);
  expect(peak).toBeLessThanOrEqual(1.25);
});
