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

/** The ways of doing one job, by name. */
export type Sides = Readonly<Record<string, () => Promise<Measurement>>>;

/** How a table shows two sides: the headings, the cells for their times, and whether their peaks follow. */
export interface Report {
  readonly headings: readonly string[];
  readonly cells: (first: number, second: number) => string[];
  readonly peaks?: boolean;
}

export const AGAINST_DUCKDB: Report = {
  headings: ['Eddyline', 'DuckDB', 'speed-up', 'Eddyline peak', 'DuckDB peak'],
  cells: timesAndRatio,
  peaks: true,
};

/** The ratio is of the second to the first. */
export function timesAndRatio(first: number, second: number): string[] {
  return [seconds(first), seconds(second), times(second / first)];
}

/** Prints a row for each job, and tells whether all were answered correctly. */
export async function compareAll<J extends Job>(
  jobs: readonly J[],
  sidesOf: (job: J) => Promise<Sides>,
  report: Report,
  options: Options,
): Promise<boolean> {
  printRow('', ...report.headings);
  const results: Measurement[][] = [];
  for (const job of jobs) {
    const result = await attempt(job.name, async () => alternate(await sidesOf(job), options));
    if (!result) continue;
    results.push(result);
    printRace(job.name, result, report);
  }
  if (results.length > 1) {
    const [first, second] = [0, 1].map((side) => geometricMean(results.map((result) => result[side].seconds)));
    printRow(`geometric mean of ${results.length}`, ...report.cells(first, second));
  }
  return results.length === jobs.length;
}

export function raceAll(jobs: readonly Job[], options: Options): Promise<boolean> {
  const sidesOf = async (job: Job): Promise<Sides> => {
    const check = await checkOf(job, options);
    return {
      Eddyline: () => checkedRun(eddylineCommand(options, job.format, eddylineSql(job)), check),
      DuckDB: () => checkedRun(duckdbCommand(options, job.format, duckdbSql(job)), check),
    };
  };
  return compareAll(jobs, sidesOf, AGAINST_DUCKDB, options);
}

export function printRace(name: string, result: readonly Measurement[], { cells, peaks } = AGAINST_DUCKDB): void {
  const memory = peaks ? result.map((side) => megabytes(side.peakBytes)) : [];
  printRow(name, ...cells(result[0].seconds, result[1].seconds), ...memory);
}

export function checkOf(job: Job, options: Options): Promise<Check> {
  return checks[job.format](duckdbSql(job), duckdbOracle(options));
}

/** The median time and the highest peak of each side. */
export async function alternate(ways: Sides, options: Options): Promise<Measurement[]> {
  const sides = Object.entries(ways).map(([name, start]) => ({ name, start, runs: [] as Measurement[] }));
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
