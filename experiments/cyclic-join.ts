/** SteMs' spanning trees: a triangle of three tables of 10,000 rows, of which one stalls for 10 s after a fifth. */
import type { Database } from '../src/api/database.ts';
import type { VirtualClock } from '../tests/rig/clock.ts';
import { Dice } from '../tests/rig/dice.ts';
import { bigints, remoteTable } from '../tests/rig/remote-table.ts';
import { connection, range, resultsOverTime, timeline, type Chart, type Run } from './scenario.ts';

export const ROWS = 10_000;
export const STALL_MS = 10_000;
export const SQL = 'SELECT r.a, s.b, t.c FROM r, s, t WHERE r.b = s.b AND s.c = t.c AND t.a = r.a';

const dice = new Dice(3);
/** The three columns differ in how many values they have, so each table has a better neighbour to probe first. */
const VALUES: Readonly<Record<string, number>> = { a: 200, b: 2000, c: 500 };
export const TABLES = Object.fromEntries(
  Object.entries({ r: ['a', 'b'], s: ['b', 'c'], t: ['c', 'a'] }).map(([name, columns]) => [
    name,
    range(ROWS).map(() => Object.fromEntries(columns.map((column) => [column, dice.int(1, VALUES[column])]))),
  ]),
);

export function triangle(stalled?: string): { db: Database; clock: VirtualClock } {
  const { db, clock } = connection();
  for (const [name, rows] of Object.entries(TABLES)) {
    const pageMs = (page: number): number => 100 + (name === stalled && page === 10 ? STALL_MS : 0);
    const columns = bigints(...Object.keys(rows[0]));
    db.register(name, remoteTable(clock, { columns, rows, scan: { pageRows: 200, pageMs } }));
  }
  return { db, clock };
}

function run(stalled?: string): Promise<Run> {
  const { db, clock } = triangle(stalled);
  return timeline(db, clock, SQL);
}

export async function chart(): Promise<Chart> {
  return resultsOverTime('cyclic-join', 'A triangle join, with one table stalled from 1 s to 11 s', {
    'r stalls': await run('r'),
    's stalls': await run('s'),
    't stalls': await run('t'),
    'None stalls': await run(),
  });
}
