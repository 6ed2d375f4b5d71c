/** Eddyline against itself over TPC-H's CSV: more threads, snapshots, and the order in which a join is written. */
import { join } from 'node:path';
import { tpchFiles } from '../data.ts';
import { eddylineSql, type Job } from '../job.ts';
import type { Options } from '../options.ts';
import { eddylineCommand } from '../process.ts';
import { checkedRun, checkOf, compareAll, timesAndRatio, type Sides } from '../race.ts';
import { printTpchTitle, tpchJobs } from './tpch.ts';

/** Compares commands that must all give the job's answer. */
function running<J extends Job>(
  commands: (job: J) => Record<string, string[]>,
  options: Options,
): (job: J) => Promise<Sides> {
  return async (job) => {
    const check = await checkOf(job, options);
    const sides = Object.entries(commands(job)).map(([name, command]) => [name, () => checkedRun(command, check)]);
    return Object.fromEntries(sides) as Sides;
  };
}

export async function threads(options: Options): Promise<boolean> {
  const count = Math.max(2, options.threads);
  printTpchTitle('generated CSV', options);
  console.log("The serial share is the part of one thread's time that Amdahl's law implies, start-up included.");
  const commands = (job: Job): Record<string, string[]> => ({
    [`${count} threads`]: eddylineCommand({ ...options, threads: count }, 'json', eddylineSql(job)),
    '1 thread': eddylineCommand({ ...options, threads: 1 }, 'json', eddylineSql(job)),
  });
  const cells = (many: number, one: number): string[] => [
    ...timesAndRatio(many, one),
    `${Math.round((100 * ((count * many) / one - 1)) / (count - 1))}%`,
  ];
  const headings = [`${count} threads`, '1 thread', 'speed-up', 'serial share'];
  return compareAll(await tpchJobs(options), running(commands, options), { headings, cells }, options);
}

export async function refine(options: Options): Promise<boolean> {
  printTpchTitle('generated CSV', options);
  console.log('A program calls db.query, or reads every snapshot of db.refine at its default cadence.');
  const library = { ...options, cli: join(import.meta.dirname, '../library.js') };
  const commands = (job: Job): Record<string, string[]> => {
    const query = eddylineCommand(library, 'json', eddylineSql(job));
    return { query, refine: [...query, '--refine'] };
  };
  const report = { headings: ['query', 'refine', 'ratio'], cells: timesAndRatio };
  return compareAll(await tpchJobs(options), running(commands, options), report, options);
}

/** Each starts from its most selective table, so the reverse order makes the largest intermediate results. */
const JOINS = [
  {
    name: 'chain of 4',
    tables: ['nation', 'customer', 'orders', 'lineitem'],
    links: ['n_nationkey = c_nationkey', 'c_custkey = o_custkey', 'o_orderkey = l_orderkey'],
    filter: "n_name = 'PERU'",
  },
  {
    name: 'chain of 3',
    tables: ['part', 'lineitem', 'orders'],
    links: ['p_partkey = l_partkey', 'l_orderkey = o_orderkey'],
    filter: "p_size = 7 AND p_container = 'SM BOX'",
  },
  {
    name: 'many to many',
    tables: ['part', 'partsupp', 'lineitem'],
    links: ['p_partkey = ps_partkey', 'ps_partkey = l_partkey'],
    filter: 'p_size = 7',
  },
];

export async function joinOrder(options: Options): Promise<boolean> {
  console.log(`Joins over the TPC-H-shaped CSV at scale ${options.scale}, written from either end.`);
  const jobs: (Job & { readonly worst: string })[] = [];
  for (const { name, tables, links, filter } of JOINS) {
    const written = ([first, ...rest]: string[], on: string[]): string =>
      `SELECT count(*) AS n, sum(l_quantity) AS quantity
       FROM ${first} ${rest.map((table, i) => `JOIN ${table} ON ${on[i]}`).join(' ')} WHERE ${filter}`;
    const [sql, worst] = [written(tables, links), written(tables.toReversed(), links.toReversed())];
    jobs.push({ name, sql, worst, tables: await tpchFiles(sql, options), format: 'json' });
  }
  const commands = (job: (typeof jobs)[number]): Record<string, string[]> => ({
    'the best order': eddylineCommand(options, 'json', eddylineSql(job)),
    'the worst order': eddylineCommand(options, 'json', eddylineSql({ ...job, sql: job.worst })),
  });
  const report = { headings: ['best order', 'worst order', 'ratio'], cells: timesAndRatio };
  return compareAll(jobs, running(commands, options), report, options);
}
