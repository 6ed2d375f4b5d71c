/** `npm run bench -- --help` lists the suites and options. */
import { createRequire } from 'node:module';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import type { Options, Suite } from './options.ts';
import { duckdbOracle } from './process.ts';
import { adaptive } from './suites/adaptive.ts';
import { formats } from './suites/formats.ts';
import { json } from './suites/json.ts';
import { loaded } from './suites/loaded.ts';
import { growth, memory } from './suites/memory.ts';
import { network } from './suites/network.ts';
import { paths } from './suites/paths.ts';
import { joinOrder, refine, threads } from './suites/self.ts';
import { tpchOver } from './suites/tpch.ts';
import { width } from './suites/width.ts';

const suites: Record<string, Suite> = {
  tpch: tpchOver('CSV', 'csv'),
  'tpch-jsonl': tpchOver('JSON Lines', 'jsonl'),
  'tpch-parquet': tpchOver('Parquet', 'parquet'),
  'tpch-loaded': loaded,
  threads,
  refine,
  'join-order': joinOrder,
  json,
  formats,
  paths,
  network,
  adaptive,
  width,
  memory,
  growth,
};
/** `growth` needs over 10 GB of disk, and so runs only when it is named. */
const usualSuites = Object.keys(suites).filter((name) => name !== 'growth');
const allQueries = Array.from({ length: 22 }, (_, i) => i + 1);

function inRepository(path: string): string {
  return resolve(import.meta.dirname, '..', path);
}

function parseScale(text: string): number {
  if (!(Number(text) > 0 && Number.isFinite(Number(text)))) throw new InvalidArgumentError('Give a number above 0.');
  return Number(text);
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function parseQueries(text: string): number[] {
  const numbers = text.split(',').map(Number);
  if (!numbers.every((n) => allQueries.includes(n))) throw new InvalidArgumentError('Give numbers from 1 to 22.');
  return numbers;
}

async function printSetting(options: Options): Promise<void> {
  const { version } = createRequire(import.meta.url)('../package.json') as { version: string };
  const [[duckdb]] = await duckdbOracle(options)('SELECT version()');
  const installed = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`Eddyline v${version}, DuckDB ${String(duckdb)}, Node ${process.version}`);
  console.log(`${cpus()[0].model}, ${availableParallelism()} cores, ${installed}, ${process.platform} ${process.arch}`);
  console.log(`Threads: ${options.threads}. Timed runs: ${options.runs}, after one warm-up. Every answer is checked.`);
  console.log('Times are medians for whole processes. A peak is the most resident memory in any run.');
}

const program = new Command('npm run bench --')
  .description('Races Eddyline against DuckDB on generated data, and checks the answers.')
  .addArgument(new Argument('[suite...]', 'all but growth unless given').choices(Object.keys(suites)))
  .option('--scale <factor>', 'TPC-H scale factor; 1 makes about 1 GB of CSV', parseScale, 1)
  .option('--threads <count>', 'threads for each engine', parseCount, 2)
  .option('--runs <count>', 'timed runs of each job', parseCount, 5)
  .addOption(
    new Option('--queries <list>', 'TPC-H queries, such as 1,6').argParser(parseQueries).default(allQueries, 'all'),
  )
  .option('--query-dir <folder>', 'holds q01.sql to q22.sql', inRepository('../shared/corpora/tpch/queries'))
  .option('--data-dir <folder>', 'keeps the generated files', inRepository('bench/data'))
  .option('--cli <script>', 'the build of Eddyline to race', inRepository('dist/cli.cjs'))
  .parse();

const options = program.opts<Options>();
await printSetting(options);
for (const name of program.args.length > 0 ? program.args : usualSuites) {
  console.log(`\n== ${name} ==`);
  if (!(await suites[name](options))) process.exitCode = 1;
}
