/** The TPC-H queries over CSV files. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { tpchFiles } from '../data.ts';
import type { Job } from '../job.ts';
import type { Options } from '../options.ts';
import { raceAll } from '../race.ts';

export async function tpch(options: Options): Promise<boolean> {
  console.log(`TPC-H queries over generated CSV at scale ${options.scale}. Not comparable to TPC Benchmark Results.`);
  const jobs = await tpchJobs(options);
  return jobs.length === 0 || raceAll(jobs, options);
}

export async function tpchJobs(options: Options): Promise<Job[]> {
  if (!existsSync(options.queryDir)) {
    console.log(`Skipped: ${options.queryDir} does not exist. The query texts belong to the TPC and are not included.`);
    console.log('Put them in a folder as q01.sql to q22.sql, and name it with --query-dir.');
    return [];
  }
  const jobs: Job[] = [];
  for (const number of options.queries) {
    const text = await readFile(join(options.queryDir, `q${String(number).padStart(2, '0')}.sql`), 'utf8');
    const sql = text.trim().replace(/;$/, '');
    jobs.push({ name: `Q${number}`, sql, tables: await tpchFiles(sql, options), format: 'json' });
  }
  return jobs;
}
