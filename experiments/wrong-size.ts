/** Tukwila's wrong size: a source declares 100 rows and has 100,000. Its keys are in a table of 50 pages with a look-up. */
import { bigints, remoteTable } from '../tests/rig/remote-table.ts';
import { Dice } from '../tests/rig/dice.ts';
import { connection, range, resultsOverTime, timeline, type Chart, type Run } from './scenario.ts';

export const ROWS = 100_000;
const LATENCY_MS = 100;
const SQL = 'SELECT id FROM r JOIN t USING (id)';

export interface Sized extends Run {
  readonly requests: number;
  explain(): Promise<string>;
}

/** Only the first `rows` of the source are joined. */
export async function wrongSize(
  methods: { readonly scan?: boolean; readonly lookUp?: boolean },
  rows = ROWS,
): Promise<Sized> {
  const { db, clock } = connection();
  const [columns, all] = [bigints('id'), range(ROWS).map((id) => ({ id }))];
  const keys = new Dice(10).shuffled(all).slice(0, rows);
  const table = remoteTable(clock, {
    columns,
    rows: all,
    key: ['id'],
    scan: methods.scan ? { pageRows: ROWS / 50, pageMs: () => LATENCY_MS } : undefined,
    lookups: methods.lookUp ? [{ needs: ['id'], latencyMs: () => LATENCY_MS }] : [],
  });
  db.register(
    'r',
    remoteTable(clock, {
      columns,
      rows: keys,
      estimatedRows: 100,
      scan: { pageRows: 50, pageMs: (page) => (page < 2 ? 400 : 1) },
    }),
  );
  db.register('t', table);
  const run = await timeline(db, clock, SQL);
  const explain = async (): Promise<string> =>
    (await db.query<{ plan: string }>(`EXPLAIN ANALYZE ${SQL}`)).rows.map(({ plan }) => plan).join('\n');
  return { ...run, requests: table.sent.pages + table.asked.flat().length, explain };
}

export async function chart(): Promise<Chart> {
  const chart = resultsOverTime('wrong-size', 'A source that declared 100 rows has 100,000', {
    Eddyline: await wrongSize({ scan: true, lookUp: true }),
    'Hash join': await wrongSize({ scan: true }),
    'Index join (the first 2,000 rows)': await wrongSize({ lookUp: true }, 2000),
  });
  return { ...chart, xMax: 10 };
}
