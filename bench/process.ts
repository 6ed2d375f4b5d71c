/** Runs and measures whole Node processes. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Row } from './check/compare.ts';
import type { Oracle } from './check/reference.ts';
import type { Job } from './job.ts';
import type { Options } from './options.ts';

export interface Measurement {
  /** From before the process starts until it has ended. */
  readonly seconds: number;
  readonly peakBytes: number;
}

/** A file descriptor to write to, or a function that takes each line and the time at which it came. */
type Output = number | ((line: string, seconds: number) => void);

export function eddylineCommand({ cli, threads }: Options, format: string, sql: string): string[] {
  return [cli, '--threads', String(threads), '--format', format, sql];
}

export function duckdbCommand({ threads }: Options, format: Job['format'], sql: string): string[] {
  return [join(import.meta.dirname, 'duckdb.js'), String(threads), format, sql];
}

/** Rejects with the process's own message if it fails. */
export async function measure(command: readonly string[], output: Output): Promise<Measurement> {
  const start = performance.now();
  const elapsed = (): number => (performance.now() - start) / 1000;
  const child = spawn(process.execPath, ['--require', join(import.meta.dirname, 'peak-memory.cjs'), ...command], {
    stdio: ['ignore', typeof output === 'number' ? output : 'pipe', 'pipe', 'pipe'],
  });
  const [, stdout, stderr, peak] = child.stdio as Readable[];
  if (typeof output !== 'number') createInterface(stdout).on('line', (line) => output(line, elapsed()));
  const [message, kibibytes] = await Promise.all([text(stderr), text(peak), once(child, 'close')]);
  if (child.exitCode !== 0) throw new Error(`ended with ${child.signalCode ?? child.exitCode}: ${message.trim()}`);
  return { seconds: elapsed(), peakBytes: Number(kibibytes) * 1024 };
}

/** DuckDB in a process of its own, because a large parent is slow to start the processes that it times. */
export function duckdbOracle(options: Options): Oracle {
  return async (sql) => {
    let json = '';
    await measure(duckdbCommand(options, 'json', sql), (line) => (json += line));
    return JSON.parse(json) as Row[];
  };
}
