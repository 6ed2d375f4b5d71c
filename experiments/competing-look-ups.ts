/** SteMs' competing access methods: 2,000 keys, and two mirrors that answer in 20 and 200 ms and swap at 18 s. */
import { bigints, remoteTable, type LookupPlay } from '../tests/rig/remote-table.ts';
import { connection, range, resultsOverTime, timeline, type Chart, type Run } from './scenario.ts';

export const KEYS = 2000;
const SWAP_MS = 18_000;

/** `mirrors` are those that the table has. */
export async function competingLookUps(mirrors: readonly ('a' | 'b')[]): Promise<Run & { requests: number }> {
  const { db, clock } = connection();
  const started = clock.now();
  const lookups = mirrors.map((name): LookupPlay => {
    const latencyMs = (): number => (clock.now() - started < SWAP_MS === (name === 'a') ? 20 : 200);
    return { needs: ['id'], concurrency: 1, latencyMs };
  });
  const rows = range(KEYS).map((id) => ({ id }));
  const table = remoteTable(clock, { columns: bigints('id'), rows, lookups });
  db.register('r', rows);
  db.register('s', table);
  return { ...(await timeline(db, clock, 'SELECT id FROM r JOIN s USING (id)')), requests: table.asked.flat().length };
}

export async function chart(): Promise<Chart> {
  return resultsOverTime('competing-look-ups', 'Two look-ups swap speeds at 18 s', {
    Eddyline: await competingLookUps(['a', 'b']),
    'Only the one that starts fast': await competingLookUps(['a']),
    'Only the one that starts slow': await competingLookUps(['b']),
  });
}
