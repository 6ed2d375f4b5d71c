/** The TPC-H queries over files. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { tpchFiles } from '../data.ts';
import type { Job } from '../job.ts';
import type { Options, Suite } from '../options.ts';
import { raceAll } from '../race.ts';

export function tpchOver(format: string, extension: string): Suite {
  return async (options) => {
    printTpchTitle(`generated ${format}`, options);
    const jobs = await tpchJobs(options, extension);
    return jobs.length === 0 || raceAll(jobs, options);
  };
}

export function printTpchTitle(input: string, { scale }: Options): void {
  console.log(`TPC-H queries over ${input} at scale ${scale}. Not comparable to TPC Benchmark Results.`);
}

export async function tpchJobs(options: Options, extension = 'csv'): Promise<Job[]> {
  if (!existsSync(options.queryDir)) {
    console.log(`Skipped: ${options.queryDir} does not exist. The query texts belong to the TPC and are not included.`);
    console.log('Put them in a folder as q01.sql to q22.sql, and name it with --query-dir.');
    return [];
  }
  const jobs: Job[] = [];
  for (const number of options.queries) {
    const text = await readFile(join(options.queryDir, `q${String(number).padStart(2, '0')}.sql`), 'utf8');
    const sql = text.trim().replace(/;$/, '');
    jobs.push({ name: `Q${number}`, sql, tables: await tpchFiles(sql, options, extension), format: 'json' });
  }
  return jobs;
}
