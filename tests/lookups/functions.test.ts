import { expect, test } from 'vitest';
import { all, connectTo } from '../api/support.ts';
import { bag } from './support.ts';

/** `twice` answers after a delay that falls as its argument grows. With `sync`, it is the oracle. */
function setUp({ sync = false, settings = {}, concurrency = 16 } = {}) {
  const { db, host } = connectTo({}, { settings });
  const log = { calls: [], running: 0, most: 0 };
  const twice = async (n) => {
    log.calls.push(n);
    log.most = Math.max(log.most, ++log.running);
    await host.clock.sleep(100 - (n % 100));
    log.running--;
    if (n === 666) throw new Error('unlucky');
    return 2 * n;
  };
  db.registerFunction('twice', { args: ['bigint'], returns: 'bigint', concurrency, call: sync ? (n) => 2 * n : twice });
  db.register(
    't',
    Array.from({ length: 30 }, (_, id) => ({ id, k: id % 10 === 9 ? null : id % 10 })),
  );
  return { db, host, log };
}

test.each([
  ['SELECT id, twice(k) FROM t', 9],
  ['SELECT id FROM t WHERE twice(k) > 3 AND k < 4', 4],
  ['SELECT CASE WHEN k = 1 THEN twice(twice(k)) ELSE 0 END FROM t', 2],
  ['SELECT coalesce(k, twice(id)) FROM t', 3],
  ['SELECT twice(id) FROM t ORDER BY id DESC LIMIT 2', 2],
  ['SELECT twice(k), count(*) FROM t WHERE k < 2 GROUP BY k ORDER BY 1', 2],
  ['SELECT sum(twice(n)) FROM generate_series(1, 5) AS n', 5],
  ['SELECT sum(twice(n)) FILTER (WHERE n < 5) FROM generate_series(1, 20) AS n', 4],
  ['SELECT sum(twice(n)) FILTER (WHERE n < 5) OVER (ORDER BY n) FROM generate_series(1, 20) AS n ORDER BY n', 4],
  ['SELECT a.id, b.id FROM t a JOIN t b ON twice(a.k) = b.id ORDER BY 1, 2', 9],
  ['WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT twice(n) FROM r WHERE n < 20) SELECT * FROM r', 5],
])('%s makes %i calls, and keeps its order', async (sql, calls) => {
  const { rows } = await setUp({ sync: true }).db.query(sql);
  const { db, log } = setUp({ settings: { batch_size: 7 } });
  expect((await db.query(sql)).rows).toEqual(rows);
  expect(log.calls).toHaveLength(calls);
  for (const refinement of ['differential', 'reevaluate']) {
    const snapshots = await all(setUp({ settings: { refinement } }).db.refine(sql, [], { every: 0 }));
    expect(bag(snapshots.at(-1).rows)).toEqual(bag(rows));
  }
});

test('calls overlap, up to the concurrency', async () => {
  const { db, log } = setUp({ concurrency: 4 });
  await db.query('SELECT twice(id) FROM t');
  expect(log.most).toBe(4);
});

test('no more calls are made once a limit is satisfied', async () => {
  const { db, host, log } = setUp({ concurrency: 2 });
  expect((await db.query('SELECT id FROM t WHERE twice(id) > 0 LIMIT 1')).rows).toEqual([{ id: 1 }]);
  await host.clock.sleep(10_000);
  expect(log.calls.length).toBeLessThan(6);
});

test('a rejection fails the query', async () => {
  await expect(setUp().db.query('SELECT twice(id + 660) FROM t')).rejects.toMatchObject({
    code: '38000',
    message: 'function twice failed: unlucky',
  });
});

test.each(['SELECT twice((random() * 9)::int) FROM t', 'SELECT * FROM t a LEFT JOIN t b ON twice(a.id + b.id) = 4'])(
  '%s is refused',
  async (sql) => {
    await expect(setUp().db.query(sql)).rejects.toMatchObject({ code: '0A000' });
  },
);

test.each([
  ['sum(6 / k) FILTER (WHERE k <> 0)', 9],
  ['sum(6 / k) FILTER (WHERE twice(k) <> 0)', 9],
  ['sum(1.50 / k) FILTER (WHERE k <> 0)::float', 2.25],
  ['array_agg(k ORDER BY 6 / k) FILTER (WHERE k <> 0)', [2, 1]],
  ['percentile_disc(1 / 2.0) WITHIN GROUP (ORDER BY 6 / k) FILTER (WHERE k <> 0)', 3],
  ['sum(6 / k) FILTER (WHERE k <> 0) OVER ()', 9],
  ['sum(6 / sum(k)) FILTER (WHERE sum(k) <> 3) OVER ()', null],
])('%s evaluates its arguments only for rows that pass', async (call, value) => {
  const { rows } = await setUp().db.query(`SELECT ${call} AS value FROM t WHERE id < 3`);
  expect(rows[0]).toEqual({ value });
});

test('a volatile FILTER is evaluated once for a row', async () => {
  const sql = 'SELECT array_agg(6 / n) FILTER (WHERE random() < 0.5) AS kept FROM generate_series(1, 200) AS n';
  expect((await setUp().db.query(sql)).rows[0].kept).not.toContain(null);
});
