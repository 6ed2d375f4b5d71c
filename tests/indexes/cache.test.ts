/** The command, with real files. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { orders } from './support.ts';

const cli = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));

test('an index is private, outlasts its process, and is not fooled by a file whose time is set back', () => {
  const folder = mkdtempSync(join(tmpdir(), 'eddyline-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [file, indexes] = [join(folder, 'orders.csv'), join(folder, 'cache', 'indexes')];
  const run = (sql: string): string =>
    execFileSync(process.execPath, [cli, '--cache-dir', 'cache', sql], { cwd: folder, encoding: 'utf8' });
  const write = (path: string, content: string): void => {
    writeFileSync(path, content);
    utimesSync(path, 1e9, 1e9);
  };
  const point = "SELECT price FROM 'orders.csv' WHERE id = 8";

  write(file, orders(2000));
  run("CREATE INDEX ON 'orders.csv' (id)");
  const [name] = readdirSync(indexes);
  expect([indexes, join(indexes, name)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  write(join(indexes, '.eddyline-abandoned.tmp'), '');
  expect(run(`EXPLAIN ANALYZE ${point}`)).toContain('index scan of orders_id_idx');
  expect(readdirSync(indexes)).toEqual([name]);

  write(file, orders(2000).replace('\n7,', '\n8,'));
  expect(run(point)).toBe('price\n7\n8\n');
});
