/** Eddies' changing selectivities: 100,000 rows, and two filters that pass 10% and 90% and swap halfway. */
import { Dice } from '../tests/rig/dice.ts';
import { bigints, remoteTable } from '../tests/rig/remote-table.ts';
import { connection, range, workDone, type Chart, type Line } from './scenario.ts';

const ROWS = 100_000;

const dice = new Dice(6);
const rows = range(ROWS).map((row) => {
  const share = row < ROWS / 2 ? 0.1 : 0.9;
  return { a: Number(dice.chance(share)), b: Number(dice.chance(1 - share)) };
});

export function selectivitySwap(routing: string, tests = 'a = 1 AND b = 1', pageRows = 2000): Promise<Line['points']> {
  const { db, clock } = connection({ routing });
  db.register('t', remoteTable(clock, { columns: bigints('a', 'b'), rows, scan: { pageRows, pageMs: () => 10 } }));
  return workDone(db, `SELECT count(*) FROM t WHERE ${tests}`, 't');
}

export async function chart(): Promise<Chart> {
  const lines = [
    { label: 'Eddyline', points: await selectivitySwap('adaptive') },
    { label: 'Lottery', points: await selectivitySwap('lottery') },
    { label: 'Fixed: a, then b', points: await selectivitySwap('fixed') },
    { label: 'Fixed: b, then a', points: await selectivitySwap('fixed', 'b = 1 AND a = 1') },
  ];
  const title = 'Two filters swap selectivities halfway';
  return { name: 'selectivity-swap', title, xLabel: 'Rows read', yLabel: 'Tests made', lines };
}
