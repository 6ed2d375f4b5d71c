import { expect, test } from 'vitest';
import { mirrorFailover, ROWS } from '../../experiments/mirror-failover.ts';
import { ROW_COUNT, slowReplica } from '../../experiments/slow-replica.ts';

test('a mirror takes over in mid-stream, within half a second of the hang', async () => {
  const { resume, restart, timeout } = await mirrorFailover();
  for (const { rows } of [resume, restart, timeout]) expect(rows).toEqual(ROWS);
  expect(resume.ms).toBeLessThanOrEqual(10_500);
  expect(restart.ms).toBeLessThanOrEqual(14_500);
  expect(timeout.ms).toBeGreaterThan(24_000);
});

test('one slow replica of four costs at most a quarter more, where fixed shares cost double', async () => {
  const { adaptive, fixed, healthy } = await slowReplica();
  expect(adaptive.rows).toEqual(Array.from({ length: ROW_COUNT }, (_, id) => ({ id })));
  expect(adaptive.ms / healthy.ms).toBeLessThanOrEqual(1.25);
  expect(fixed.ms / healthy.ms).toBeCloseTo(2, 1);
});
