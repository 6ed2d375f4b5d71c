/** Pages, look-ups and faults, each beside its arithmetic floor and a careful client in plain JavaScript. */
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startServer, type Handler, type Route } from '../../tests/rig/server.ts';
import { tokenBucket } from '../../tests/rig/token-bucket.ts';
import type { Options } from '../options.ts';
import { eddylineCommand, measure } from '../process.ts';
import { attempt, median, printRow, seconds, times } from '../report.ts';

const LATENCY_MS = 50;
const LATENCY = LATENCY_MS / 1000;
const PAGE_ROWS = 100;
const CONCURRENCY = 16;
const USERS = 300;
const QUOTA = 50;
const FILE_ROWS = 60_000;
const FILE_BYTES_PER_SECOND = 4e6;
const OUTAGE_SECONDS = 3;

interface ApiJob {
  readonly name: string;
  /** In seconds. */
  readonly floor: number;
  readonly sql: string;
  /** The job's name in plain-client.js. */
  readonly plain: string;
  readonly rateLimit?: number;
  /** The values that the query counts and sums. */
  readonly values: readonly number[];
  /** Fresh ones for each run. */
  routes(): Record<string, Handler>;
}

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const json = (value: unknown): Route => ({ body: JSON.stringify(value), delay: LATENCY_MS });
const summing = (table: string): string => `SELECT count(*) AS n, sum(id) AS total FROM ${table}`;
const isUser = (id: number): boolean => id % 10 !== 0;

function orders(total: number): Handler {
  return ({ path }) => {
    const from = Number(new URLSearchParams(path.split('?')[1]).get('from'));
    const ids = range(PAGE_ROWS).map((i) => from + i);
    const data = ids.filter((id) => id < total).map((id) => ({ id, user_id: id % USERS }));
    return json({ data, total, next: from + PAGE_ROWS < total ? String(from + PAGE_ROWS) : null });
  };
}

function pages(kind: string, floor: number): ApiJob {
  const values = range(50 * PAGE_ROWS);
  const routes = (): Record<string, Handler> => ({ '/orders': orders(values.length) });
  return { name: `50 ${kind} pages`, floor, sql: summing(`orders_by_${kind}`), plain: kind, values, routes };
}

function lookups(rateLimit?: number): ApiJob {
  const values = range(2000).map((id) => (isUser(id % USERS) ? id % USERS : 0));
  return {
    name: `${USERS} look-ups, ${rateLimit === undefined ? 'undeclared' : 'declared'}`,
    floor: (USERS - QUOTA) / QUOTA + LATENCY,
    sql: 'SELECT count(*) AS n, sum(u.score) AS total FROM orders_by_cursor o LEFT JOIN users u ON u.id = o.user_id',
    plain: 'join',
    rateLimit,
    values,
    routes() {
      const take = tokenBucket(QUOTA, QUOTA);
      const user: Handler = ({ path }) => {
        const id = Number(path.split('/').at(-1));
        if (!take(performance.now())) return { status: 429, headers: { 'retry-after': '1' } };
        return isUser(id) ? json({ id, score: id }) : { status: 404, delay: LATENCY_MS };
      };
      return { '/orders': orders(values.length), '*': user };
    },
  };
}

/** The file has no Range support. `fault` is told the seconds since the first request, which are 0 for that one. */
function faulty(name: string, lost: (whole: number) => number, fault: (since: number, size: number) => Route): ApiJob {
  const values = range(FILE_ROWS);
  const body = `id,note\n${values.map((id) => `${id},${'x'.repeat(50)}\n`).join('')}`;
  const whole = LATENCY + body.length / FILE_BYTES_PER_SECOND;
  const routes = (): Record<string, Handler> => {
    let first: number | undefined;
    const file: Handler = () => {
      const now = performance.now() / 1000;
      first ??= now;
      return { body, delay: LATENCY_MS, rate: FILE_BYTES_PER_SECOND, ...fault(now - first, body.length) };
    };
    return { '/orders.csv': file };
  };
  return { name, floor: lost(whole) + whole, sql: summing('orders_file'), plain: 'file', values, routes };
}

function catalogOf(base: string, rateLimit: number | undefined): object {
  const paged = (paginator: object): object => ({
    access: [{ api: 'orders', path: '/orders', data_selector: 'data', paginator }],
  });
  return {
    apis: {
      orders: { base_url: base },
      users: { base_url: base, ...(rateLimit !== undefined && { rate_limit: `${rateLimit}/s` }) },
    },
    tables: {
      orders_by_cursor: paged({ type: 'cursor', cursor_path: 'next', cursor_param: 'from' }),
      orders_by_offset: paged({ type: 'offset', limit: PAGE_ROWS, offset_param: 'from', total_path: 'total' }),
      orders_file: `${base}/orders.csv`,
      users: {
        key: ['id'],
        columns: { id: 'bigint', score: 'bigint' },
        access: [{ api: 'users', path: '/users/{id}' }],
      },
    },
  };
}

export async function webApis(options: Options): Promise<boolean> {
  const jobs = [
    pages('cursor', 50 * LATENCY),
    pages('offset', (1 + Math.ceil(49 / CONCURRENCY)) * LATENCY),
    lookups(QUOTA),
    lookups(),
    faulty(
      `503 for ${OUTAGE_SECONDS} s`,
      () => OUTAGE_SECONDS,
      (since) => (since < OUTAGE_SECONDS ? { status: 503, body: '' } : {}),
    ),
    faulty(
      'one reset',
      (whole) => whole / 2,
      (since, size) => (since === 0 ? { cutAt: size >> 1 } : {}),
    ),
  ];
  console.log(`Web APIs on loopback, ${LATENCY_MS} ms a response. Times include the start of the process.`);
  printRow('', 'floor', 'Eddyline', 'to floor', 'requests', 'plain JS', 'requests');
  await mkdir(options.dataDir, { recursive: true });
  let right = true;
  for (const job of jobs) right = (await attempt(job.name, () => report(job, options))) === true && right;
  return right;
}

async function report(job: ApiJob, options: Options): Promise<true> {
  const { name, floor, sql, plain, rateLimit } = job;
  const catalog = join(options.dataDir, 'web-apis.json');
  const ours = await medianRun(job, options, async (base) => {
    await writeFile(catalog, JSON.stringify(catalogOf(base, rateLimit)));
    return [...eddylineCommand(options, 'json', sql), '--catalog', catalog];
  });
  const client = join(import.meta.dirname, '../plain-client.js');
  const theirs = await medianRun(job, options, (base) => [client, plain, base, ...(rateLimit ? [`${rateLimit}`] : [])]);
  const cells = [seconds(ours.time), times(ours.time / floor), ours.requests, seconds(theirs.time), theirs.requests];
  printRow(name, seconds(floor), ...cells.map(String));
  return true;
}

/** The median time and the most requests. Every answer is checked. */
async function medianRun(
  job: ApiJob,
  { runs }: Options,
  commandFor: (base: string) => string[] | Promise<string[]>,
): Promise<{ time: number; requests: number }> {
  const expected = JSON.stringify([{ n: job.values.length, total: job.values.reduce((sum, value) => sum + value) }]);
  const durations: number[] = [];
  let requests = 0;
  for (let round = 0; round < runs; round++) {
    const server = await startServer(job.routes());
    try {
      let answer = '';
      durations.push((await measure(await commandFor(server.url('')), (line) => (answer += line))).seconds);
      if (JSON.stringify(JSON.parse(answer)) !== expected) throw new Error(`expected ${expected}, got ${answer}`);
      requests = Math.max(requests, server.requests.length);
    } finally {
      await server.close();
    }
  }
  return { time: median(durations), requests };
}
