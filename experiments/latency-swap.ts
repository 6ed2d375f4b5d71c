/** Eddies' changing latencies: 30,000 rows, and two indexes that match 1% and take 1 ms and 5 s, and swap at 30 s. */
import { bigints, remoteTable } from '../tests/rig/remote-table.ts';
import { connection, range, resultsOverTime, timeline, type Chart, type Run } from './scenario.ts';

const ROWS = 30_000;
const SWAP_MS = 30_000;
/** So that a thousand rows are left at the swap, as in the paper. */
const FAST_MS = SWAP_MS / (ROWS - 1000);
const SLOW_MS = 5000;

/** Each index has one key in a hundred, and a tenth of those are in both. */
const KEYS = {
  a: range(ROWS).filter((id) => id % 100 === 0),
  b: range(ROWS).filter((id) => id % 100 === (id % 1000 >= 900 ? 0 : 50)),
};

export function latencySwap(routing: string, order: 'a, b' | 'b, a' = 'a, b'): Promise<Run> {
  const { db, clock } = connection({ routing });
  const started = clock.now();
  db.register(
    'r',
    range(ROWS).map((id) => ({ x: id, y: id })),
  );
  for (const [name, ids] of Object.entries(KEYS)) {
    const latencyMs = (): number => (clock.now() - started < SWAP_MS === (name === 'a') ? FAST_MS : SLOW_MS);
    const lookups = [{ needs: ['id'], concurrency: 1, latencyMs }];
    db.register(name, remoteTable(clock, { columns: bigints('id'), rows: ids.map((id) => ({ id })), lookups }));
  }
  return timeline(db, clock, `SELECT x FROM r, ${order} WHERE a.id = x AND b.id = y`);
}

export async function chart(): Promise<Chart> {
  return resultsOverTime('latency-swap', 'Two remote indexes swap latencies at 30 s', {
    Eddyline: await latencySwap('adaptive'),
    'Fixed: the one that starts fast first': await latencySwap('fixed'),
    'Fixed: the one that starts slow first': await latencySwap('fixed', 'b, a'),
  });
}
