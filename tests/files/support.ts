import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Database } from '../../src/api/database.ts';
import { Session, type SessionOptions } from '../../src/api/session.ts';
import type { Host } from '../../src/host/host.ts';
import { nodeHost } from '../../src/node/host.ts';
import type { Sizes } from '../../src/sources/record-cursor.ts';

export type Files = Readonly<Record<string, string | Uint8Array>>;

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** A real folder, which lasts as long as the test. */
export function folderOf(files: Files): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'eddyline-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, files);
  return folder;
}

export interface Setting extends SessionOptions {
  readonly sizes?: Partial<Sizes>;
  readonly host?: (real: Host) => Partial<Host>;
}

/** A connection on the real host, which lasts as long as the test. */
export function connectOnDisk({ sizes, host, ...options }: Setting = {}): Database {
  const real = nodeHost(new URL('../../dist/worker.cjs', import.meta.url));
  const db = new Database(new Session({ ...real, ...host?.(real) }, { threads: 1, ...options }, sizes));
  onTestFinished(() => db.close());
  return db;
}

export async function valuesOf(db: Database, sql: string): Promise<unknown[][]> {
  return (await db.query(sql)).rows.map((row) => Object.values(row));
}

export async function planOf(db: Database, sql: string): Promise<string> {
  return (await valuesOf(db, `EXPLAIN ANALYZE ${sql}`)).join('\n');
}

export function numbered(count: number, file: (i: number) => readonly [name: string, content: string]): Files {
  return Object.fromEntries(Array.from({ length: count }, (_, i) => file(i)));
}
