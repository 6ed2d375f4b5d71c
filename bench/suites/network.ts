/** Slow downloads: how soon the first rows show, and how little the query adds to the wait for its bytes. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startServer, type Handler, type TestServer } from '../../tests/rig/server.ts';
import { digestTag, rangeOf, wireOf } from '../../tests/rig/static-file.ts';
import { findMismatch } from '../check/compare.ts';
import { referenceFor } from '../check/reference.ts';
import * as shop from '../generate/shop.ts';
import { ensureFile, type Table } from '../generate/table.ts';
import { duckdbSql, eddylineSql, type Job } from '../job.ts';
import type { Options } from '../options.ts';
import { duckdbOracle, eddylineCommand, measure } from '../process.ts';
import { attempt, median, megabytes, printRow, seconds, times } from '../report.ts';
import { webApis } from './web-apis.ts';

const BYTES_PER_SECOND = 2e6;
/** About 15 MB. */
const CAPPED_ROWS = 75_000;

const joinSql = `SELECT c.region, p.category, count(*) AS n, sum(o.quantity * p.price) AS revenue
  FROM orders o JOIN customers c ON c.id = o.customer_id JOIN products p ON p.id = o.product_id
  GROUP BY c.region, p.category ORDER BY c.region, p.category`;

/** The bytes of each table. */
type Bodies = Readonly<Record<string, Uint8Array>>;

/** How a server offers one file. */
type Offer = (body: Uint8Array) => Handler;

const whole: Offer = (body) => () => ({ body, rate: BYTES_PER_SECOND });

/** With ranges, and a limit on each connection or on all together. */
function ranged(cap: 'each' | 'shared'): Offer {
  return (body) => {
    const etag = digestTag(body);
    const wire = cap === 'shared' ? wireOf(BYTES_PER_SECOND) : undefined;
    return ({ headers }) => ({ ...rangeOf(body, { etag }, headers), rate: BYTES_PER_SECOND, wire });
  };
}

interface Snapshot {
  readonly status: string;
  readonly rows: readonly object[];
}

/** Times are in seconds from the start of the process. */
type Run = Readonly<Record<'firstRows' | 'total' | 'bytes' | 'requests' | 'peakBytes', number>>;

export async function network(options: Options): Promise<boolean> {
  console.log(`CSV from loopback at ${megabytes(BYTES_PER_SECOND)}/s a file, with no Range support.`);
  const joined = await attempt('join', () => reportJoin(options));
  const limited = await attempt('LIMIT 10', () => reportLimit(options));
  const capped = await attempt('capped connections', () => reportCapped(options));
  return (await webApis(options)) && ![joined, limited, capped].includes(undefined);
}

async function reportJoin(options: Options): Promise<Run> {
  const tables = { orders: shop.orders(40_000), customers: shop.customers, products: shop.products };
  const { job, bodies } = await prepare('join', joinSql, tables, options);
  const run = await medianRun(job, bodies, options);
  const byRate = bodies.orders.length / BYTES_PER_SECOND;
  const byFetch = await bareFetchSeconds(bodies.orders);
  printTraffic('Three files joined and grouped', run, bodies);
  printRow(
    '  first snapshot with rows',
    seconds(run.firstRows),
    `${((100 * run.firstRows) / run.total).toFixed(1)}% of total`,
  );
  printRow('  largest file, size / rate', seconds(byRate), `total ${times(run.total / byRate)}`);
  printRow('  largest file, bare fetch', seconds(byFetch), `total ${times(run.total / byFetch)}`);
  return run;
}

async function reportLimit(options: Options): Promise<Run> {
  const { job, bodies } = await prepare(
    'limit',
    'SELECT * FROM orders LIMIT 10',
    { orders: shop.orders(125_000) },
    options,
  );
  const run = await medianRun(job, bodies, options);
  printTraffic('LIMIT 10 on one file', run, bodies);
  return run;
}

async function reportCapped(options: Options): Promise<Run> {
  const sql = 'SELECT count(*) AS n, sum(quantity) AS items FROM orders';
  const { job, bodies } = await prepare('capped', sql, { orders: shop.orders(CAPPED_ROWS) }, options);
  const single = await medianRun(job, bodies, options);
  printTraffic('One file over one connection', single, bodies);
  for (const cap of ['each', 'shared'] as const) {
    const run = await medianRun(job, bodies, options, ranged(cap));
    printTraffic(
      `The same with Range support, and the cap ${cap === 'each' ? 'on each connection' : 'shared'}`,
      run,
      bodies,
    );
    printRow('  against one connection', `${times(single.total / run.total)} as fast`);
  }
  return single;
}

function printTraffic(title: string, run: Run, bodies: Bodies): void {
  const size = Object.values(bodies).reduce((sum, body) => sum + body.length, 0);
  console.log(title);
  printRow('  total', seconds(run.total));
  printRow('  peak', megabytes(run.peakBytes));
  printRow('  requests', String(run.requests));
  printRow('  bytes served', String(run.bytes), `of ${size}`);
}

/** The job names the files on disk, which is where DuckDB reads them. */
async function prepare(
  name: string,
  sql: string,
  tables: Record<string, Table>,
  { dataDir }: Options,
): Promise<{ job: Job; bodies: Bodies }> {
  const paths: Record<string, string> = {};
  const bodies: Record<string, Uint8Array> = {};
  for (const [table, contents] of Object.entries(tables)) {
    paths[table] = await ensureFile(join(dataDir, `network-${name}`, `${table}.csv`), contents);
    bodies[table] = await readFile(paths[table]);
  }
  return { job: { name, sql, tables: paths, format: 'json' }, bodies };
}

/** Median times, and the highest of each count. */
async function medianRun(job: Job, bodies: Bodies, options: Options, offer = whole): Promise<Run> {
  const reference = await referenceFor(duckdbSql(job), duckdbOracle(options));
  const runs: Run[] = [];
  for (let round = 0; round <= options.runs; round++) {
    const { run, last } = await serving(bodies, offer, (server) => refine(job, server, options));
    if (last?.status !== 'final') throw new Error('the last snapshot is not final');
    const mismatch = findMismatch(last.rows.map(Object.values), reference);
    if (mismatch) throw new Error(`wrong answer: ${mismatch}`);
    if (round > 0) runs.push(run);
  }
  const all = (key: keyof Run): number[] => runs.map((run) => run[key]);
  return {
    firstRows: median(all('firstRows')),
    total: median(all('total')),
    bytes: Math.max(...all('bytes')),
    requests: Math.max(...all('requests')),
    peakBytes: Math.max(...all('peakBytes')),
  };
}

async function refine(job: Job, server: TestServer, options: Options): Promise<{ run: Run; last?: Snapshot }> {
  const tables = Object.fromEntries(Object.keys(job.tables).map((name) => [name, server.url(`/${name}.csv`)]));
  const lines: { text: string; time: number }[] = [];
  const command = eddylineCommand(options, 'snapshots', eddylineSql({ ...job, tables }));
  const { seconds: total, peakBytes } = await measure(command, (text, time) => lines.push({ text, time }));
  const snapshots = lines.map(({ text, time }) => ({ ...(JSON.parse(text) as Snapshot), time }));
  const firstRows = snapshots.find(({ rows }) => rows.length > 0)?.time ?? total;
  const bytes = server.requests.reduce((sum, request) => sum + request.bytesSent, 0);
  return { run: { firstRows, total, bytes, requests: server.requests.length, peakBytes }, last: snapshots.at(-1) };
}

/** The least that any Node program could take: it starts, downloads the file and ends. */
async function bareFetchSeconds(body: Uint8Array): Promise<number> {
  const script = 'fetch(process.argv[1]).then((response) => response.arrayBuffer())';
  const run = await serving({ body }, whole, (server) =>
    measure(['--eval', script, server.url('/body.csv')], console.log),
  );
  return run.seconds;
}

async function serving<T>(bodies: Bodies, offer: Offer, use: (server: TestServer) => Promise<T>): Promise<T> {
  const routes = Object.entries(bodies).map(([name, body]) => [`/${name}.csv`, offer(body)] as const);
  const server = await startServer(Object.fromEntries(routes));
  try {
    return await use(server);
  } finally {
    await server.close();
  }
}
