/** SteMs' hybrid join: two shuffled tables of 1,000 rows, at 100 rows a second. One also has a look-up of 50 ms. */
import { Dice } from '../tests/rig/dice.ts';
import { bigints, remoteTable } from '../tests/rig/remote-table.ts';
import { connection, range, resultsOverTime, timeline, type Chart, type Run } from './scenario.ts';

export const ROWS = 1000;

export function scanAndLookUp(methods: { readonly scan?: boolean; readonly lookUp?: boolean }): Promise<Run> {
  const { db, clock } = connection();
  const dice = new Dice(4);
  const shuffled = (): { id: number }[] => dice.shuffled(range(ROWS)).map((id) => ({ id }));
  const [columns, scan] = [bigints('id'), { pageRows: 5, pageMs: () => 50 }];
  const lookups = methods.lookUp ? [{ needs: ['id'], concurrency: 1, latencyMs: () => 50 }] : [];
  db.register('r', remoteTable(clock, { columns, rows: shuffled(), scan }));
  db.register(
    't',
    remoteTable(clock, { columns, rows: shuffled(), key: ['id'], scan: methods.scan ? scan : undefined, lookups }),
  );
  return timeline(db, clock, 'SELECT id FROM r JOIN t USING (id)');
}

export async function chart(): Promise<Chart> {
  const chart = resultsOverTime('scan-and-look-up', 'A table with both a scan and a look-up', {
    Eddyline: await scanAndLookUp({ scan: true, lookUp: true }),
    'Hash join': await scanAndLookUp({ scan: true }),
    'Index join, which ends at 50 s': await scanAndLookUp({ lookUp: true }),
  });
  return { ...chart, xMax: 12 };
}
