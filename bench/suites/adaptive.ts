/** What adapting costs where there is nothing to gain, and what it gains over a real network. */
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { connect } from 'eddyline';
import { startServer, type Handler } from '../../tests/rig/server.ts';
import type { Options } from '../options.ts';
import { eddylineCommand, measure } from '../process.ts';
import { attempt, median, printRow, seconds, times } from '../report.ts';

const ROWS = 1_000_000;
/** Each row is a batch of its own, so a tenth of them says as much. */
const ROWS_ONE_BY_ONE = ROWS / 10;
const BATCH_SIZES = [1, 32, 1024, 16_384];

const [PAGES, PAGE_ROWS, LATENCY_MS, CONCURRENCY] = [60, 100, 60, 4];

export async function adaptive(options: Options): Promise<boolean> {
  console.log('A three-way join of tables in memory, on one thread. Adaptive routing starts from the worse order.');
  printRow('', 'best fixed', 'worst fixed', 'adaptive', 'to best');
  const results: unknown[] = [];
  for (const size of BATCH_SIZES) results.push(await attempt(`batches of ${size}`, () => routingCost(size, options)));

  console.log(`\nA table of ${PAGES} cursor pages with a look-up, ${LATENCY_MS} ms each, ${CONCURRENCY} at once.`);
  printRow('', 'floor', 'Eddyline', 'requests');
  for (const keys of [8, 100, 5000]) results.push(await attempt(`${keys} keys`, () => scanOrLookUp(keys, options)));
  return results.every((result) => result === true);
}

async function routingCost(batchSize: number, { runs }: Options): Promise<true> {
  const rows = batchSize === 1 ? ROWS_ONE_BY_ONE : ROWS;
  const db = await connect({ threads: 1, settings: { batch_size: 1024 } });
  await db.query(`
    CREATE TABLE facts AS SELECT i * 7919 % 100000 AS x, i * 104729 % 99991 AS y FROM generate_series(1, ${rows}) AS i;
    CREATE TABLE few AS SELECT i AS x FROM generate_series(0, 9999) AS i;
    CREATE TABLE most AS SELECT i AS y FROM generate_series(0, 89999) AS i;
    SET batch_size = ${batchSize}`);
  const plans = [
    'SET routing = fixed; SELECT count(*) AS n FROM facts JOIN few USING (x) JOIN most USING (y)',
    'SET routing = fixed; SELECT count(*) AS n FROM facts JOIN most USING (y) JOIN few USING (x)',
    'SET routing = adaptive; SELECT count(*) AS n FROM facts JOIN most USING (y) JOIN few USING (x)',
  ].map((sql) => ({ sql, durations: [] as number[] }));
  let expected = 0;
  for (let i = 1; i <= rows; i++) expected += Number((i * 7919) % 100_000 < 10_000 && (i * 104_729) % 99_991 < 90_000);
  // A large batch's run is over in milliseconds, and needs many more to show a difference of a few percent.
  for (let round = 0; round <= runs * (batchSize < 1024 ? 1 : 20); round++) {
    for (const { sql, durations } of plans) {
      const start = performance.now();
      const [{ n }] = (await db.query<{ n: number }>(sql)).rows;
      if (round > 0) durations.push((performance.now() - start) / 1000);
      if (n !== expected) throw new Error(`expected ${expected} rows, got ${n}`);
    }
  }
  await db.close();
  const [best, worst, routed] = plans.map(({ durations }) => median(durations));
  printRow(`batches of ${batchSize}`, seconds(best), seconds(worst), seconds(routed), times(routed / best));
  return true;
}

async function scanOrLookUp(keys: number, options: Options): Promise<true> {
  const total = PAGES * PAGE_ROWS;
  const user = (id: number): object => ({ id, score: 2 * id });
  const serve: Handler = ({ path }) => {
    const [, id, cursor = '0'] = /^\/users(?:\/(\d+)|\?cursor=(\d+))?/.exec(path) ?? [];
    const from = Number(cursor);
    const data = Array.from({ length: PAGE_ROWS }, (_, i) => user(from + i));
    const page = { data, next: from + PAGE_ROWS < total ? String(from + PAGE_ROWS) : null };
    return { body: JSON.stringify(id === undefined ? page : user(Number(id))), delay: LATENCY_MS };
  };
  const ids = Array.from({ length: keys }, (_, i) => (i * 3571) % total);
  const [catalog, wanted] = ['scan-or-look-up.json', 'wanted.csv'].map((name) => join(options.dataDir, name));
  await mkdir(options.dataDir, { recursive: true });
  await writeFile(wanted, `id\n${ids.join('\n')}\n`);
  const sql = 'SELECT sum(score) AS total FROM wanted JOIN users USING (id)';
  const expected = `total${2 * ids.reduce((sum, id) => sum + id)}`;

  const runs: { seconds: number; requests: number }[] = [];
  while (runs.length < options.runs) {
    const server = await startServer({ '*': serve });
    try {
      const access = [
        { api: 'api', path: '/users', data_selector: 'data', paginator: { type: 'cursor', cursor_path: 'next' } },
        { api: 'api', path: '/users/{id}' },
      ];
      const apis = { api: { base_url: server.url(''), concurrency: CONCURRENCY } };
      await writeFile(catalog, JSON.stringify({ apis, tables: { wanted, users: { key: ['id'], access } } }));
      let answer = '';
      const run = await measure(
        [...eddylineCommand(options, 'csv', sql), '--catalog', catalog],
        (line) => (answer += line),
      );
      if (answer !== expected) throw new Error(`expected ${expected}, got ${answer}`);
      runs.push({ ...run, requests: server.requests.length });
    } finally {
      await server.close();
    }
  }
  const floor = (Math.min(PAGES, Math.ceil(keys / CONCURRENCY)) * LATENCY_MS) / 1000;
  const requests = Math.max(...runs.map((run) => run.requests));
  printRow(`${keys} keys`, seconds(floor), seconds(median(runs.map((run) => run.seconds))), String(requests));
  return true;
}
