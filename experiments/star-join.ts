/** A star join: a million facts, and four dimensions that pass 1%, 10%, 50% and 90% of them. */
import { COVERED, type Source } from '../src/api/index.ts';
import { Batch } from '../src/data/batch.ts';
import { numberVector } from '../src/data/vector.ts';
import type { VirtualClock } from '../tests/rig/clock.ts';
import { seededRandom } from '../tests/rig/host.ts';
import { bigints } from '../tests/rig/remote-table.ts';
import { connection, range, workDone, type Chart, type Line } from './scenario.ts';

const FACTS = 1_000_000;
const PAGE_ROWS = 50_000;
const KEYS = 1000;
export const DIMENSIONS = [1, 10, 50, 90];

const random = seededRandom(9);
const columns = bigints(...DIMENSIONS.map((share) => `k${share}`));
const facts = Batch.of(
  FACTS,
  columns.map(() => numberVector(Float64Array.from({ length: FACTS }, () => Math.floor(random() * KEYS)))),
);

function factsAt(clock: VirtualClock): Source {
  async function* scan(request: { readonly columns: readonly string[] }): AsyncGenerator<Batch | typeof COVERED> {
    const wanted = facts.pick(request.columns.map((name) => columns.findIndex((column) => column.name === name)));
    for (const page of wanted.chunks(PAGE_ROWS)) yield await clock.sleep(10).then(() => page);
    yield COVERED;
  }
  return { open: () => Promise.resolve({ columns, scan }) };
}

/** `order` is that in which the dimensions are written. */
export function starJoin(order: readonly number[], settings: Record<string, string>): Promise<Line['points']> {
  const { db, clock } = connection(settings);
  db.register('facts', factsAt(clock));
  for (const share of DIMENSIONS)
    db.register(
      `d${share}`,
      range((KEYS * share) / 100).map((id) => ({ id })),
    );
  const joins = order.map((share) => `JOIN d${share} ON d${share}.id = k${share}`);
  return workDone(db, `SELECT count(*) FROM facts ${joins.join(' ')}`, 'facts');
}

export async function chart(): Promise<Chart> {
  const worst = DIMENSIONS.toReversed();
  const lines = [
    { label: 'Eddyline, from the worst order', points: await starJoin(worst, { pushdown: 'off' }) },
    { label: 'Lottery', points: await starJoin(worst, { pushdown: 'off', routing: 'lottery' }) },
    { label: 'Fixed: the worst order', points: await starJoin(worst, { routing: 'fixed' }) },
    { label: 'Fixed: the best order', points: await starJoin(DIMENSIONS, { routing: 'fixed' }) },
  ];
  return {
    name: 'star-join',
    title: 'A star join of four dimensions',
    xLabel: 'Facts read',
    yLabel: 'Probes made',
    lines,
  };
}
