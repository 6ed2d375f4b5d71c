/** The eddies' experiments on routing. */
import { expect, test } from 'vitest';
import { latencySwap } from '../../experiments/latency-swap.ts';
import { connection, range, workPerRow } from '../../experiments/scenario.ts';
import { selectivitySwap } from '../../experiments/selectivity-swap.ts';
import { DIMENSIONS, starJoin } from '../../experiments/star-join.ts';
import { bag } from '../lookups/support.ts';
import { bigints, remoteTable } from '../rig/remote-table.ts';

test('E6: when selectivities swap, filters make at most 1.2 tests a row, and a fixed order 1.5', async () => {
  for (const pageRows of [100, 2000, 16_000])
    expect(workPerRow(await selectivitySwap('adaptive', undefined, pageRows))).toBeLessThan(1.2);
  expect(workPerRow(await selectivitySwap('fixed'))).toBeCloseTo(1.5, 1);
  expect(workPerRow(await selectivitySwap('lottery'))).toBeLessThan(1.4);
});

test('E7: when remote latencies swap, routing is ten times faster than the better fixed plan', async () => {
  const adaptive = await latencySwap('adaptive');
  const fixed = [await latencySwap('fixed'), await latencySwap('fixed', 'b, a')];
  expect(bag(adaptive.rows)).toEqual(bag(range(30).map((i) => ({ x: 1000 * i + 900 }))));
  for (const { rows, ms } of fixed) {
    expect(bag(rows)).toEqual(bag(adaptive.rows));
    expect(ms).toBeGreaterThan(10 * adaptive.ms);
  }
});

function permutations(items) {
  if (items.length < 2) return [items];
  return items.flatMap((item) => permutations(items.filter((other) => other !== item)).map((rest) => [item, ...rest]));
}

test('E9: a star join makes at most 1.1 probes a row from all 24 starting orders', async () => {
  const orders = permutations(DIMENSIONS);
  expect(orders).toHaveLength(24);
  for (const order of orders) expect(workPerRow(await starJoin(order, { pushdown: 'off' }))).toBeLessThan(1.1);
  expect(workPerRow(await starJoin(orders[23], {})), 'with key filters').toBeLessThan(1.1);
  expect(workPerRow(await starJoin(orders[0], { routing: 'fixed' }))).toBeCloseTo(1.01, 1);
  expect(workPerRow(await starJoin(orders[23], { routing: 'fixed' }))).toBeCloseTo(2.4, 1);
});

test('E9: passing the 1% dimension to the source cuts the facts sent a hundredfold', async () => {
  const sent = async (pushdown) => {
    const { db, clock } = connection({ pushdown });
    const rows = range(100_000).map((id) => ({ k: id % 1000 }));
    const facts = remoteTable(clock, {
      columns: bigints('k'),
      rows,
      scan: { pageRows: 5000, pageMs: () => 50, filters: ['k'] },
    });
    db.register('facts', facts);
    db.register(
      'd',
      range(10).map((id) => ({ id })),
    );
    expect((await db.query('SELECT count(*) AS n FROM facts JOIN d ON id = k')).rows).toEqual([{ n: 1000 }]);
    return facts.sent.rows;
  };
  expect([await sent('on'), await sent('off')]).toEqual([1000, 100_000]);
});
