/** SteMs' and Tukwila's experiments on access methods. */
import { expect, test } from 'vitest';
import { competingLookUps, KEYS } from '../../experiments/competing-look-ups.ts';
import * as triangle from '../../experiments/cyclic-join.ts';
import * as hybrid from '../../experiments/scan-and-look-up.ts';
import { range, rowsBy } from '../../experiments/scenario.ts';
import * as sized from '../../experiments/wrong-size.ts';
import { all } from '../api/support.ts';
import { bag } from '../lookups/support.ts';

const ids = (count) => bag(range(count).map((id) => ({ id })));

test('E2: two look-ups that swap speeds are both used, with under 5% of requests repeated', async () => {
  const both = await competingLookUps(['a', 'b']);
  expect(bag(both.rows)).toEqual(ids(KEYS));
  expect(both.requests).toBeLessThan(1.05 * KEYS);
  expect(both.ms).toBeLessThan(37_000);
  expect((await competingLookUps(['a'])).ms).toBeCloseTo(238_000, -3);
  expect((await competingLookUps(['b'])).ms).toBeCloseTo(56_000, -3);
});

test.each(['r', 's', 't'])('E3: while %s stalls in a cyclic join, the others go on', async (stalled) => {
  const { r, s, t } = triangle.TABLES;
  const nestedLoops = r.flatMap(({ a, b }) =>
    bWith(s, b).flatMap(({ c }) => range(count(t, c, a)).map(() => ({ a, b, c }))),
  );
  const refinement = triangle.triangle(stalled).db.refine(triangle.SQL, [], { every: 2000 });
  const snapshots = await all(refinement);
  const during = snapshots.findLast(({ elapsedMs }) => elapsedMs < triangle.STALL_MS);
  for (const { name, rows } of during.sources) expect(rows).toBe(name === stalled ? triangle.ROWS / 5 : triangle.ROWS);
  expect(during.rowCount).toBeGreaterThan(nestedLoops.length / 6);
  expect(bag(snapshots.at(-1).rows)).toEqual(bag(nestedLoops));
});

test('E3: the spanning tree follows the tables as they fill', async () => {
  const shareOf = async (route, stalled) => {
    const { rows } = await triangle.triangle(stalled).db.query(`EXPLAIN ANALYZE ${triangle.SQL}`);
    return Number(new RegExp(` ${route}: (\\d+)%`).exec(JSON.stringify(rows))[1]);
  };
  // Rows of t find fewer partners in s than in r, unless r is short.
  expect(await shareOf('t -> s')).toBeGreaterThan(90);
  expect(await shareOf('t -> r', 'r')).toBeGreaterThan(40);
});

const groups = new Map();
function grouped(rows, keyOf) {
  if (!groups.has(rows)) {
    const byKey = new Map();
    for (const row of rows) byKey.set(keyOf(row), [...(byKey.get(keyOf(row)) ?? []), row]);
    groups.set(rows, byKey);
  }
  return groups.get(rows);
}
const bWith = (rows, b) => grouped(rows, (row) => row.b).get(b) ?? [];
const count = (rows, c, a) => grouped(rows, (row) => `${row.c} ${row.a}`).get(`${c} ${a}`)?.length ?? 0;

test('E4: a scan and a look-up together are never materially behind either', async () => {
  const both = await hybrid.scanAndLookUp({ scan: true, lookUp: true });
  const [hash, index] = [await hybrid.scanAndLookUp({ scan: true }), await hybrid.scanAndLookUp({ lookUp: true })];
  expect(bag(both.rows)).toEqual(ids(hybrid.ROWS));
  expect([hash.ms, index.ms].map((ms) => Math.round(ms / 1000))).toEqual([10, 50]);
  expect(rowsBy(index, 1000)).toBeGreaterThan(rowsBy(hash, 1000));
  for (let ms = 250; ms <= 10_500; ms += 250)
    expect(rowsBy(both, ms), `at ${ms} ms`).toBeGreaterThanOrEqual(
      0.95 * Math.max(rowsBy(hash, ms), rowsBy(index, ms)),
    );
});

test('E10: a source far larger than it declared brings one switch from look-ups to the scan', async () => {
  const run = await sized.wrongSize({ scan: true, lookUp: true });
  expect(bag(run.rows)).toEqual(ids(sized.ROWS));
  expect(run.requests).toBeLessThan(300);
  expect((await run.explain()).match(/^Rule prefer \S+/gm)).toEqual(['Rule prefer scan']);
});
