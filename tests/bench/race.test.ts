import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import type { Job } from '../../bench/job.ts';
import { raceAll } from '../../bench/race.ts';

const folder = await mkdtemp(join(tmpdir(), 'eddyline-race-'));
afterAll(() => rm(folder, { recursive: true }));

const cli = join(folder, 'cli.js');
const tables = { t: join(folder, 't.csv') };
await writeFile(tables.t, 'x\n2.5\n1.5\n');

/** Races a stand-in for Eddyline that runs `script`. */
async function race(format: Job['format'], script: string): Promise<{ passed: boolean; report: string }> {
  await writeFile(cli, script);
  const log = vi.spyOn(console, 'log').mockReturnValue();
  const passed = await raceAll([{ name: 'sort', sql: 'SELECT x FROM t ORDER BY x', tables, format }], {
    scale: 1,
    threads: 1,
    runs: 1,
    queries: [],
    queryDir: folder,
    dataDir: folder,
    cli,
  });
  const report = log.mock.calls.join('\n');
  log.mockRestore();
  return { passed, report };
}

function bench(...args: string[]): SpawnSyncReturns<string> {
  const main = join(import.meta.dirname, '../../bench/main.ts');
  const options = ['--scale', '0.0001', '--runs', '1', '--data-dir', folder, '--cli', cli];
  return spawnSync(process.execPath, ['--import', 'tsx', main, ...options, ...args], { encoding: 'utf8' });
}

test.each([
  ['json', '[{"x":1.5},{"x":2.5}]', '[{"x":2.5},{"x":1.5}]'],
  ['csv', 'x\n1.50\n2.50', 'x\n2.50\n1.50'],
] as const)('a %s answer is timed only if it is right', async (format, right, wrong) => {
  const good = await race(format, `console.log(${JSON.stringify(right)})`);
  expect(good.report).toMatch(/sort +[\d.]+ s +[\d.]+ s +[\d.]+x +[1-9]\d* MB +[1-9]\d* MB/);
  expect(good.passed).toBe(true);
  const bad = await race(format, `console.log(${JSON.stringify(wrong)})`);
  expect(bad.report).toContain('FAILED: Eddyline gave a wrong answer');
  expect(bad.passed).toBe(false);
});

test('a process that fails is reported with its message', async () => {
  const { passed, report } = await race('json', 'console.error("no such column"); process.exitCode = 1');
  expect(report).toContain('FAILED: Eddyline ended with 1: no such column');
  expect(passed).toBe(false);
});

test('missing query texts skip only their suite, and a wrong answer sets the exit status', async () => {
  await writeFile(cli, 'console.log("[]")');
  const { stdout, status } = bench('tpch', 'json', '--query-dir', join(folder, 'absent'));
  expect(stdout).toMatch(/Skipped: .*absent does not exist[^]*grouped sum +FAILED: Eddyline gave a wrong answer/);
  expect(status).toBe(1);
});
