/** Work that is larger than memory: what a small budget costs, and how time grows with the input. */
import { stat } from 'node:fs/promises';
import { tpchFiles } from '../data.ts';
import { duckdbSql, eddylineSql, type Job } from '../job.ts';
import type { Options } from '../options.ts';
import { duckdbOracle, eddylineCommand, type Measurement } from '../process.ts';
import { checkedRun, checks } from '../race.ts';
import { attempt, median, megabytes, printRow, seconds, times } from '../report.ts';
import { tpchJobs } from './tpch.ts';

const BUDGET = '128MB';
const GROWTH = 10;

type Query = Omit<Job, 'tables'>;

/** Long answers in no set order are summed up, by something that needs every column. */
const JOIN: Query = {
  name: 'join with comments',
  sql: `SELECT count(*), sum(length(l_comment) * length(o_comment)), max(l_comment || o_comment)
        FROM lineitem JOIN orders ON l_orderkey = o_orderkey`,
  format: 'json',
};

const SORT: Query = {
  name: 'sort on the comment',
  sql: 'SELECT l_comment, l_orderkey, l_linenumber FROM lineitem ORDER BY l_comment, l_orderkey, l_linenumber',
  format: 'csv',
};

const SUMMED_UP: Readonly<Record<string, string>> = {
  'left join with comments': JOIN.sql.replace('lineitem JOIN orders', 'orders LEFT JOIN lineitem'),
  'a group for each row': `SELECT count(*), sum(q * l_linenumber), max(n) FROM (
    SELECT l_orderkey, l_linenumber, sum(l_quantity) AS q, count(*) AS n FROM lineitem GROUP BY 1, 2) AS groups`,
  'distinct comments': 'SELECT count(DISTINCT l_comment) FROM lineitem',
  'many windows': `SELECT sum(n) FROM (
    SELECT row_number() OVER (PARTITION BY l_partkey ORDER BY l_comment) AS n FROM lineitem) AS numbered`,
  'one window': `SELECT max(s) FROM (
    SELECT sum(l_quantity) OVER (ORDER BY l_comment, l_orderkey, l_linenumber) AS s FROM lineitem) AS running`,
};

export async function memory(options: Options): Promise<boolean> {
  console.log(
    `Eddyline over TPC-H CSV at scale ${options.scale}, with --memory ${BUDGET} and with the default budget.`,
  );
  const summed = Object.entries(SUMMED_UP).map(([name, sql]): Query => ({ name, sql, format: 'json' }));
  const jobs: Job[] = [];
  for (const query of [JOIN, SORT, ...summed]) jobs.push(await jobFor(query, options));
  jobs.push(...(await tpchJobs(options)));
  printRow('', BUDGET, 'default', 'slow-down', `${BUDGET} peak`, 'default peak');
  let right = true;
  for (const job of jobs) {
    const result = await attempt(job.name, () => timed(job, [['--memory', BUDGET], []], options));
    if (result === undefined) right = false;
    else printPair(job.name, result[0], result[1], 1);
  }
  return right;
}

/** It generates about 10 GB of CSV for each unit of scale. */
export async function growth(options: Options): Promise<boolean> {
  const scales = [GROWTH * options.scale, options.scale];
  console.log(`Eddyline over TPC-H CSV at scales ${scales.join(' and ')}, with the default budget.`);
  printRow('', 'large', 'small', 'time per byte', 'large peak', 'small peak');
  let right = true;
  for (const query of [JOIN, SORT]) {
    const result = await attempt(query.name, async () => {
      const sizes: (Measurement & { bytes: number })[] = [];
      for (const scale of scales) {
        const job = await jobFor(query, { ...options, scale });
        const [measurement] = await timed(job, [[]], options);
        sizes.push({ ...measurement, bytes: (await stat(job.tables.lineitem)).size });
      }
      return sizes;
    });
    if (result === undefined) right = false;
    else printPair(query.name, result[0], result[1], result[0].bytes / result[1].bytes);
  }
  return right;
}

async function jobFor(query: Query, options: Options): Promise<Job> {
  return { ...query, tables: await tpchFiles(query.sql, options) };
}

/** For each list of extra arguments, the median time and the highest peak. */
async function timed(job: Job, variants: readonly string[][], options: Options): Promise<Measurement[]> {
  const check = await checks[job.format](duckdbSql(job), duckdbOracle(options));
  const command = eddylineCommand(options, job.format, eddylineSql(job));
  const runs = variants.map((): Measurement[] => []);
  for (let round = 0; round < options.runs; round++)
    for (const [i, extra] of variants.entries()) runs[i].push(await checkedRun([...command, ...extra], check));
  return runs.map((each) => ({
    seconds: median(each.map((run) => run.seconds)),
    peakBytes: Math.max(...each.map((run) => run.peakBytes)),
  }));
}

/** `work` is how many times as much the first has to do. */
function printPair(name: string, a: Measurement, b: Measurement, work: number): void {
  const ratio = times(a.seconds / b.seconds / work);
  printRow(name, seconds(a.seconds), seconds(b.seconds), ratio, megabytes(a.peakBytes), megabytes(b.peakBytes));
}
