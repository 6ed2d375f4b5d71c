/** Each reader and writer, on TPC-H's orders: 1.5 million rows at scale 1. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findMismatch } from '../check/compare.ts';
import { referenceFor } from '../check/reference.ts';
import { ensureCopy, tpchFiles } from '../data.ts';
import { quoted, type Job } from '../job.ts';
import type { Options } from '../options.ts';
import { duckdbCommand, duckdbOracle, eddylineCommand, measure } from '../process.ts';
import { alternate, checkedRun, checks, printRace, raceAll } from '../race.ts';
import { attempt } from '../report.ts';

const summaryOf = (table: string): string =>
  `SELECT o_orderpriority, count(*) AS n, sum(o_totalprice) AS total, max(o_clerk) AS clerk
   FROM ${table} GROUP BY o_orderpriority ORDER BY o_orderpriority`;

const AS_XML = `'<order><o_orderkey>' || o_orderkey || '</o_orderkey><o_orderpriority>' || o_orderpriority ||
  '</o_orderpriority><o_totalprice>' || o_totalprice || '</o_totalprice><o_clerk>' || o_clerk || '</o_clerk></order>'`;

/** A file or folder that DuckDB writes. */
interface Input {
  readonly file: string;
  readonly how: string;
  readonly select?: string;
  /** Finds the files in a folder. */
  readonly pattern?: string;
}

const INPUTS: Readonly<Record<string, Input>> = {
  'CSV, gzip': { file: 'orders.csv.gz', how: 'FORMAT csv' },
  'CSV, zstd': { file: 'orders.csv.zst', how: 'FORMAT csv' },
  JSON: { file: 'orders.json', how: 'ARRAY true' },
  Parquet: { file: 'orders.parquet', how: 'FORMAT parquet' },
  'CSV, 5 partitions': { file: 'by-priority', how: 'FORMAT csv, PARTITION_BY o_orderpriority', pattern: '/*/*.csv' },
  'CSV, 2,000 partitions': {
    file: 'by-key',
    how: 'FORMAT csv, PARTITION_BY part',
    select: '*, o_orderkey % 2000 AS part',
    pattern: '/*/*.csv',
  },
};

const XML: Input = {
  file: 'orders.xml',
  how: "FORMAT csv, HEADER false, QUOTE '', DELIMITER '|', PREFIX '<orders>', SUFFIX '</orders>'",
  select: AS_XML,
};

/** Where DuckDB needs an extension for a format, it is timed on the same rows in the nearest that it has. */
const OUTPUTS = [
  ...['csv', 'csv.gz', 'jsonl', 'parquet'].map((extension) => ({ extension, nearest: extension, rows: 'ALL' })),
  { extension: 'arrow', nearest: 'parquet', rows: 'ALL' },
  { extension: 'xlsx', nearest: 'csv.gz', rows: '200000' },
];

export async function formats(options: Options): Promise<boolean> {
  const [{ orders }, lines] = [await tpchFiles('orders', options), await tpchFiles('orders', options, 'jsonl')];
  const paths: Record<string, string> = { CSV: orders, 'JSON Lines': lines.orders };
  for (const [name, input] of Object.entries(INPUTS)) paths[name] = await ensureInput(orders, input, options);
  const jobs = Object.entries(paths).map(([name, path]): Job => ({
    name: `read ${name}`,
    sql: summaryOf('orders'),
    tables: { orders: path },
    format: 'json',
  }));
  const results: (boolean | undefined)[] = [await raceAll(jobs, options)];

  const [json, xml] = [quoted(paths.JSON), quoted(await ensureInput(orders, XML, options))];
  results.push(
    await attempt('read JSON path', () =>
      raceReading('JSON path', `read_json(${json}, path => '$[*]')`, json, options),
    ),
    await attempt('read XML', () => raceReading('XML*', xml, json, options)),
  );
  for (const output of OUTPUTS) {
    const folder = await mkdtemp(join(tmpdir(), 'eddyline-bench-'));
    results.push(await attempt(`write ${output.extension}`, () => raceWriting(orders, output, folder, options)));
    await rm(folder, { recursive: true });
  }
  console.log('* DuckDB has another format: JSON beside XML, Parquet beside Arrow, and gzipped CSV beside xlsx.');
  console.log('The XML has four of the nine columns, and xlsx at most 200,000 rows.');
  return results.every(Boolean);
}

async function ensureInput(
  orders: string,
  { file, how, select = '*', pattern = '' }: Input,
  options: Options,
): Promise<string> {
  const path = join(options.dataDir, `formats-sf${options.scale}`, file);
  // With one thread and this setting, each partition is one file.
  const copy = (to: string): string =>
    `SET partitioned_write_flush_threshold = 1e9; COPY (SELECT ${select} FROM ${quoted(orders)}) TO ${to} (${how})`;
  await ensureCopy(path, copy, options);
  return path + pattern;
}

/** `ours` and `theirs` are the same rows, as each engine's FROM names them. */
async function raceReading(name: string, ours: string, theirs: string, options: Options): Promise<boolean> {
  const check = await checks.json(summaryOf(theirs), duckdbOracle(options));
  const result = await alternate(
    {
      Eddyline: () => checkedRun(eddylineCommand(options, 'json', summaryOf(ours)), check),
      DuckDB: () => checkedRun(duckdbCommand(options, 'json', summaryOf(theirs)), check),
    },
    options,
  );
  printRace(`read ${name}`, result);
  return true;
}

/** Converts the CSV file. What Eddyline wrote is checked by DuckDB, or else read back in a race of its own. */
async function raceWriting(
  orders: string,
  { extension, nearest, rows }: (typeof OUTPUTS)[number],
  folder: string,
  options: Options,
): Promise<boolean> {
  const source = `(SELECT * FROM ${quoted(orders)} LIMIT ${rows})`;
  const [ours, theirs] = [`ours.${extension}`, `theirs.${nearest}`].map((name) => quoted(join(folder, name)));
  const name = extension === nearest ? extension : `${extension}*`;
  const result = await alternate(
    {
      Eddyline: () => measure(eddylineCommand(options, 'json', `COPY ${source} TO ${ours}`), () => {}),
      DuckDB: () => measure(duckdbCommand(options, 'json', `COPY ${source} TO ${theirs}`), () => {}),
    },
    options,
  );
  printRace(`write ${name}`, result);
  if (extension !== nearest) return raceReading(name, ours, theirs, options);
  const oracle = duckdbOracle(options);
  const mismatch = findMismatch(await oracle(summaryOf(ours)), await referenceFor(summaryOf(source), oracle));
  if (mismatch) throw new Error(`Eddyline wrote a wrong file: ${mismatch}`);
  return true;
}
