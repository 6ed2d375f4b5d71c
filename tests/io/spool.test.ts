import { expect, test } from 'vitest';
import { Spool } from '../../src/io/spool.ts';
import { seededRandom, testBudget, testHost } from '../rig/host.ts';

test.each([0, 200_000, Infinity])(
  'gives back any span of what it was given, with %d bytes of memory',
  async (limit) => {
    const random = seededRandom(7);
    const below = (n: number): number => Math.floor(random() * n);
    const whole = Buffer.from(Uint32Array.from({ length: 2_500_000 }, (_, i) => i).buffer);
    async function* chunks(): AsyncGenerator<Uint8Array> {
      for (let start = 0; start < whole.length;) yield whole.subarray(start, (start += below(150_000)));
    }
    const [host, budget, query] = [testHost(), testBudget(limit), new AbortController()];
    const spool = new Spool(chunks(), { name: 't', host, budget, signal: query.signal }, 500_000);

    await host.clock.sleep(1000);
    expect(spool.size).toBeGreaterThanOrEqual(500_000);
    expect(spool.size).toBeLessThan(650_000);

    await spool.wait(Infinity, query.signal);
    expect([spool.size, spool.ended]).toEqual([whole.length, true]);
    expect(budget.reserved).toBeLessThanOrEqual(8 << 20);
    for (let i = 0; i < 200; i++) {
      const start = i === 0 ? 0 : below(whole.length);
      const span = Buffer.alloc(i === 0 ? whole.length : Math.min(below(300_000), whole.length - start));
      spool.read(span, start);
      expect(span.equals(whole.subarray(start, start + span.length))).toBe(true);
    }
    query.abort();
    expect([budget.reserved, host.openFiles.size]).toEqual([0, 0]);
  },
);
