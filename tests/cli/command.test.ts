/** The built command, run as a user runs it. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { afterAll, describe, expect, test } from 'vitest';
import { startServer } from '../rig/server.ts';

const CLI = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));
/** Makes the command take its pipes for a terminal. */
const AS_TERMINAL = ['--import', new URL('as-terminal.js', import.meta.url).href];

const folder = mkdtempSync(join(tmpdir(), 'eddyline-cli-'));
writeFileSync(join(folder, 'sales.csv'), 'City,amount\nOslo,1.50\n"Rome, IT",\nOslo,2.25\n');
writeFileSync(join(folder, 'ragged.csv'), 'a,b\n1,2\n3\n');
writeFileSync(join(folder, 'query.sql'), '\ufeff-- totals\nCREATE VIEW v AS SELECT 42 AS n;\nSELECT n FROM v;\n');

const numbers = `n\n${Array.from({ length: 100_000 }, (_, i) => `${i}\n`).join('')}`;
const server = await startServer({
  '/all.csv': { body: numbers },
  '/slow.csv': { body: numbers, rate: 400_000 },
  '/stalled.csv': { body: numbers, stallAt: 'n\n0\n1\n2\n'.length },
  '/cut.csv': { body: numbers, rate: 400_000, cutAt: 300_000 },
});
const from = (path: string): string => `FROM '${server.url(path)}'`;

afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

class Command {
  readonly child: ChildProcessWithoutNullStreams;
  readonly outcome: Promise<Outcome>;
  #stdout = '';
  #seen = 0;

  constructor(args: readonly string[], nodeArgs: readonly string[] = []) {
    const env = { ...process.env, XDG_STATE_HOME: folder, TERM: 'xterm' };
    this.child = spawn(process.execPath, [...nodeArgs, CLI, ...args], { cwd: folder, env });
    let stderr = '';
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => (this.#stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    this.outcome = once(this.child, 'close').then(([status]) => ({ status, stdout: this.#stdout, stderr }));
  }

  /** Waits for output, past whatever an earlier call waited for. */
  async shows(text: string): Promise<void> {
    const find = (): number => stripVTControlCharacters(this.#stdout).indexOf(text, this.#seen);
    while (find() < 0) {
      const ended = await Promise.race([once(this.child.stdout, 'data').then(() => undefined), this.outcome]);
      if (ended !== undefined && find() < 0) throw new Error(`ended without ${text}: ${JSON.stringify(ended)}`);
    }
    this.#seen = find() + text.length;
  }
}

function eddyline(args: readonly string[], input = ''): Promise<Outcome> {
  const command = new Command(args);
  command.child.stdin.end(input);
  return command.outcome;
}

const TOTALS = `SELECT city, sum(amount) AS Total FROM 'sales.csv' GROUP BY 1 ORDER BY 1`;

test.each([
  [[TOTALS], '', 'City,Total\nOslo,3.75\n"Rome, IT",\n'],
  [[TOTALS, '--format', 'ndjson'], '', '{"City":"Oslo","Total":3.75}\n{"City":"Rome, IT","Total":null}\n'],
  [['SELECT 9007199254740993 AS n', '--format', 'json'], '', '[\n{"n":9007199254740993}\n]\n'],
  [
    ['SELECT 1 AS n', '--format', 'table'],
    '',
    '┌────────┐\n│      n │\n│ bigint │\n├────────┤\n│      1 │\n└────────┘\n',
  ],
  [['-f', 'query.sql'], '', 'n\n42\n'],
  [[], 'SELECT 1 AS a; SELECT 2 AS b', 'b\n2\n'],
  [[`SELECT sum(n) FROM 'stdin' WHERE n > $1`, '--param', '-2'], 'n\n-5\n-1\n7\n', 'sum\n6\n'],
  [['SELECT 7 / 2 AS q', '--set', 'integer_division=on', '--threads', '1', '--memory', '256MB'], '', 'q\n3\n'],
  [[`SET TIME ZONE 'Asia/Tokyo'; SELECT timestamptz '2024-01-01 00:00Z' AS t`], '', 't\n2024-01-01T09:00:00+09:00\n'],
  [['CREATE VIEW v AS SELECT 1', '--format', 'json'], '', ''],
])('%j', async (args, input, stdout) => {
  expect(await eddyline(args, input)).toEqual({ status: 0, stdout, stderr: '' });
});

test('--help and --version', async () => {
  expect(await eddyline(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('Usage:') });
  expect((await eddyline(['--version'])).stdout).toMatch(/^eddyline \d+\.\d+\.\d+\n$/);
});

test.each([
  [[], 2, 'no SQL'],
  [['--fromat', 'csv'], 2, '--format'],
  [['SELECT 1', '--memory', 'plenty'], 2, 'plenty'],
  [['SELECT 1', '--timeout', 'soon'], 2, 'soon'],
  [['SELECT 1', '--set', 'nonsense=1'], 2, 'nonsense'],
  [['-f', 'missing.sql'], 1, 'missing.sql'],
  [
    [`SELECT amuont FROM 'sales.csv'`],
    1,
    `  1 │ SELECT amuont FROM 'sales.csv'\n    │        ^\nhint: Did you mean "amount"?`,
  ],
  [[`SELECT sum(a) FROM 'ragged.csv'`], 1, 'line 3'],
  [[`SELECT count(*) ${from('/stalled.csv')}`, '--timeout', '300ms'], 1, '57014'],
])('%j ends with status %i', async (args, status, message) => {
  expect(await eddyline(args)).toEqual({ status, stdout: '', stderr: expect.stringContaining(message) });
});

test('an error holds no secret of its URL', async () => {
  const { status, stderr } = await eddyline([`SELECT * ${from('/missing.csv?token=hunter2')}`]);
  expect([status, stderr.includes('404'), stderr.includes('hunter2')]).toEqual([1, true, false]);
});

test('snapshots refine to the final answer', async () => {
  const { stdout } = await eddyline([`SELECT count(*) AS n ${from('/slow.csv')}`, '--format', 'snapshots']);
  const snapshots = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(snapshots[0].status).toBe('partial');
  expect(snapshots.at(-1)).toMatchObject({ status: 'final', rows: [{ n: 100_000 }], sources: [{ state: 'done' }] });
});

test('a cut body leaves no JSON array', async () => {
  const { status, stdout } = await eddyline([`SELECT * ${from('/cut.csv')}`, '--format', 'json']);
  expect(status).toBe(1);
  expect(() => JSON.parse(stdout)).toThrow(SyntaxError);
});

test('certain rows come before the input ends, and an interrupt ends the wait', async () => {
  const command = new Command([`SELECT * ${from('/stalled.csv')}`]);
  await command.shows('n\n0\n1\n2\n');
  command.child.kill('SIGINT');
  expect(await command.outcome).toMatchObject({ status: 130, stderr: '' });
});

test('a reader that leaves early is no failure', async () => {
  const command = new Command([`SELECT n, n, n, n ${from('/all.csv')}`]);
  await command.shows('\n');
  command.child.stdout.destroy();
  expect(await command.outcome).toMatchObject({ status: 0, stderr: '' });
});

describe('on a terminal', () => {
  test('the table refines to a final one', async () => {
    const command = new Command([`SELECT count(*) ${from('/slow.csv')}`], AS_TERMINAL);
    for (const text of ['partial', '│ 100000 │', '✓ final · 1 row']) await command.shows(text);
    expect((await command.outcome).status).toBe(0);
  });

  test('an interrupt leaves the last snapshot, marked', async () => {
    const command = new Command([`SELECT count(*) ${from('/stalled.csv')}`], AS_TERMINAL);
    await command.shows('3 │');
    command.child.kill('SIGINT');
    for (const text of ['3 │', 'stopped', 'interrupted']) await command.shows(text);
    expect((await command.outcome).status).toBe(130);
  });

  test('a failure leaves it marked as not final', async () => {
    const { status, stdout } = await new Command([`SELECT count(*) ${from('/cut.csv')}`], AS_TERMINAL).outcome;
    expect([status, stdout.includes('failed, not final')]).toEqual([1, true]);
  });

  test('a plan is plain lines', async () => {
    const { stdout } = await new Command([`EXPLAIN ${TOTALS}`], AS_TERMINAL).outcome;
    expect([stdout.includes('sales.csv'), stdout.includes('┌')]).toEqual([true, false]);
  });

  test('data cannot command it, even as CSV', async () => {
    const { stdout } = await new Command([`SELECT E'\\x1b[2J' AS a`, '--format', 'csv'], AS_TERMINAL).outcome;
    expect(stdout).toBe('a\n\\u001b[2J\n');
  });

  test('the prompt outlives errors and interrupts, and keeps a private history', async () => {
    const command = new Command([], AS_TERMINAL);
    const type = (keys: string): unknown => command.child.stdin.write(keys);
    type(`CREATE VIEW v AS\rSELECT 'a;b' AS s;\rSELECT oops;\rSELECT abandoned\r\x03SELECT upper(s) FROM v;\r`);
    await command.shows('│ A;B');
    type(`SELECT count(*) ${from('/stalled.csv')};\r`);
    await command.shows('partial');
    command.child.kill('SIGINT');
    await command.shows('interrupted');
    type('quit\r');
    expect(await command.outcome).toMatchObject({ status: 0, stderr: expect.stringContaining('oops') });
    const history = join(folder, 'eddyline', 'history');
    expect(readFileSync(history, 'utf8')).toMatch(/^CREATE VIEW v AS SELECT 'a;b' AS s;\nSELECT oops;\nSELECT upper/);
    expect(statSync(history).mode & 0o777).toBe(0o600);
  });
});
