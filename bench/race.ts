/** Races the two engines as whole processes, in turn, and checks the answer of every run. */
import { mkdtemp, open, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findMismatch } from './check/compare.ts';
import { referenceFor, type Oracle } from './check/reference.ts';
import { duckdbSql, eddylineSql, quoted, type Job } from './job.ts';
import type { Options } from './options.ts';
import { duckdbCommand, duckdbOracle, eddylineCommand, measure, type Measurement } from './process.ts';
import { attempt, geometricMean, median, megabytes, printRow, seconds, times } from './report.ts';

/** Describes what is wrong with the answer in a file, if anything. */
type Check = (path: string) => Promise<string | undefined>;

/** Prints a row for each job, and tells whether all were answered correctly. */
export async function raceAll(jobs: readonly Job[], options: Options): Promise<boolean> {
  printRow('', 'Eddyline', 'DuckDB', 'speed-up', 'Eddyline peak', 'DuckDB peak');
  const results: Measurement[][] = [];
  for (const job of jobs) {
    const result = await attempt(job.name, () => race(job, options));
    if (!result) continue;
    results.push(result);
    printRace(job.name, result);
  }
  if (results.length > 1) {
    const means = [0, 1].map((side) => geometricMean(results.map((result) => result[side].seconds)));
    printRow(`geometric mean of ${results.length}`, ...timeCells(means));
  }
  return results.length === jobs.length;
}

export function printRace(name: string, result: readonly Measurement[]): void {
  printRow(name, ...timeCells(result.map((side) => side.seconds)), ...result.map((side) => megabytes(side.peakBytes)));
}

function timeCells([eddyline, duckdb]: number[]): string[] {
  return [seconds(eddyline), seconds(duckdb), times(duckdb / eddyline)];
}

async function race(job: Job, options: Options): Promise<Measurement[]> {
  const check = await checks[job.format](duckdbSql(job), duckdbOracle(options));
  return alternate(
    () => checkedRun(eddylineCommand(options, job.format, eddylineSql(job)), check),
    () => checkedRun(duckdbCommand(options, job.format, duckdbSql(job)), check),
    options,
  );
}

/** The median time and the highest peak of Eddyline, then of DuckDB. */
export async function alternate(
  eddyline: () => Promise<Measurement>,
  duckdb: () => Promise<Measurement>,
  options: Options,
): Promise<Measurement[]> {
  const sides = [
    { name: 'Eddyline', start: eddyline, runs: [] as Measurement[] },
    { name: 'DuckDB', start: duckdb, runs: [] as Measurement[] },
  ];
  for (let round = 0; round <= options.runs; round++) {
    for (const { name, start, runs } of sides) {
      const run = await start().catch((error: Error) => {
        throw new Error(`${name} ${error.message}`);
      });
      if (round > 0) runs.push(run);
    }
  }
  return sides.map(({ runs }) => ({
    seconds: median(runs.map((run) => run.seconds)),
    peakBytes: Math.max(...runs.map((run) => run.peakBytes)),
  }));
}

/** Output goes to a file, so that no reader competes for the cores. */
export async function checkedRun(command: readonly string[], check: Check): Promise<Measurement> {
  const folder = await mkdtemp(join(tmpdir(), 'eddyline-bench-'));
  const path = join(folder, 'answer');
  const file = await open(path, 'w');
  try {
    const run = await measure(command, file.fd);
    const mismatch = await check(path);
    if (mismatch) throw new Error(`gave a wrong answer: ${mismatch}`);
    return run;
  } finally {
    await file.close();
    await rm(folder, { recursive: true });
  }
}

export const checks: Record<Job['format'], (sql: string, oracle: Oracle) => Promise<Check>> = {
  async json(sql, oracle) {
    const reference = await referenceFor(sql, oracle);
    return async (path) => {
      const rows = JSON.parse(await readFile(path, 'utf8')) as object[];
      return findMismatch(rows.map(Object.values), reference);
    };
  },

  async csv(sql, oracle) {
    const digest = async (relation: string): Promise<string> => {
      const numbered = `SELECT row_number() OVER (), * FROM ${relation}`;
      // A row is hashed as text, since the hash of a struct lets two rows swap values unseen.
      const [[rows, hash]] = await oracle(`SELECT count(*), hex(bit_xor(hash(t::text))) FROM (${numbered}) t`);
      return `${Number(rows)} rows with digest ${String(hash)}`;
    };
    const expected = await digest(`(${sql})`);
    return async (path) => {
      const actual = await digest(`read_csv(${quoted(path)})`);
      return actual === expected ? undefined : `expected ${expected}, got ${actual}`;
    };
  },
};
