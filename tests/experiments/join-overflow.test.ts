/** E11. Join overflow and idle draining. */
import { expect, test } from 'vitest';
import { flushedInputs, GAP_MS, joinOverflow, ROWS } from '../../experiments/join-overflow.ts';
import { rowsBy } from '../../experiments/scenario.ts';

/** Five of the ten bursts have come by then. */
const HALF_MS = 4 * GAP_MS;

test.each([1, 0.25, 0.05])('with %d of the memory, every row comes once, and early', async (share) => {
  const run = await joinOverflow(share);
  const rows = run.rows as { k: number; same: boolean }[];
  expect([rows.length, new Set(rows.filter(({ same }) => same).map(({ k }) => k)).size]).toEqual([ROWS, ROWS]);
  expect(run.peak).toBeLessThanOrEqual(run.limit);
  // About a quarter of the pairs can be made from half of each input. Those that were put off come in the gap.
  const [possible, atOnce] = [rowsBy(run, HALF_MS + GAP_MS - 1), rowsBy(run, HALF_MS + 50)];
  expect(possible).toBeGreaterThan(0.24 * ROWS);
  if (share < 1) expect(atOnce).toBeLessThan(0.9 * possible);
  else expect(atOnce).toBe(possible);
});

test('one hot key, far larger than memory, is joined in blocks', async () => {
  const run = await joinOverflow(0.05, { hot: true });
  expect(run.rows.length).toBe(ROWS);
  expect(run.peak).toBeLessThanOrEqual(run.limit);
});

test('inputs of one rate are both flushed, and of a fast and a slow one only the fast', async () => {
  expect(await flushedInputs(0.25, {})).toEqual(new Set('12'));
  expect(await flushedInputs(0.25, { thinned: 10 })).toEqual(new Set('1'));
});
