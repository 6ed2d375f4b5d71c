/** The TPC-H queries over tables made by CREATE TABLE AS. Each engine is one process, which times its own queries. */
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { findMismatch, type Reference, type Row } from '../check/compare.ts';
import { referenceFor } from '../check/reference.ts';
import { quoted, type Job } from '../job.ts';
import type { Options } from '../options.ts';
import type { Measurement } from '../process.ts';
import { AGAINST_DUCKDB, compareAll, printRace, type Sides } from '../race.ts';
import { printTpchTitle, tpchJobs } from './tpch.ts';

export async function loaded(options: Options): Promise<boolean> {
  printTpchTitle('tables already loaded', options);
  console.log('These times are for the query alone, and a peak is for the process so far.');
  const jobs = await tpchJobs(options, 'parquet');
  if (jobs.length === 0) return true;
  const [eddyline, duckdb] = ['eddyline', 'duckdb'].map((engine) =>
    fork(join(import.meta.dirname, '../resident.js'), [engine, String(options.threads)], { execArgv: [] }),
  );
  const sidesOf = async ({ sql }: Job): Promise<Sides> => {
    const reference = await referenceFor(sql, async (query) => (await ask(duckdb, query)).rows);
    return { Eddyline: () => checked(eddyline, sql, reference), DuckDB: () => checked(duckdb, sql, reference) };
  };
  try {
    const paths = new Map(jobs.flatMap(({ tables }) => Object.entries(tables)));
    const load = Array.from(paths, ([name, path]) => `CREATE TABLE ${name} AS SELECT * FROM ${quoted(path)};`).join('');
    const loading = [await ask(eddyline, load), await ask(duckdb, load)];
    const right = await compareAll(jobs, sidesOf, AGAINST_DUCKDB, options);
    printRace('loading from Parquet', loading);
    return right;
  } finally {
    eddyline.kill();
    duckdb.kill();
  }
}

async function ask(engine: ChildProcess, sql: string): Promise<Measurement & { rows: Row[] }> {
  const answered = new AbortController();
  const ended = once(engine, 'exit', answered).then(() => [{ error: 'ended without an answer' }]);
  engine.send(sql);
  const [reply] = (await Promise.race([once(engine, 'message'), ended])) as [
    (Measurement & { json: string }) | { error: string },
  ];
  answered.abort();
  if ('error' in reply) throw new Error(reply.error);
  return { ...reply, rows: (JSON.parse(reply.json) as object[]).map(Object.values) };
}

async function checked(engine: ChildProcess, sql: string, reference: Reference): Promise<Measurement> {
  const run = await ask(engine, sql);
  const mismatch = findMismatch(run.rows, reference);
  if (mismatch) throw new Error(`gave a wrong answer: ${mismatch}`);
  return run;
}
