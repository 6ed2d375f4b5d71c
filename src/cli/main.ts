/** The `eddyline` command. Whatever a piped query does not need is loaded on first use, since start-up time counts. */
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { millisecondsOf } from '../api/quantities.ts';
import type { Session } from '../api/session.ts';
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import { loadCatalog, openSession } from '../node/session.ts';
import { stdin } from '../node/streams.ts';
import { ExitStatus, UsageError } from './exit.ts';
import { HELP, parseOptions, type Options } from './options.ts';
import { stderr, stdout } from './output.ts';
import { reportError, run } from './run.ts';
import { loadParserLightly, optimiseSparinglyWithWorkers } from './v8.ts';

const DEFAULT_CATALOG = 'eddyline.yaml';

async function main(args: readonly string[]): Promise<ExitStatus> {
  const options = parseOptions(args, process.stdout.isTTY);
  if (options.about !== undefined) {
    await stdout(options.about === 'help' ? HELP : `eddyline ${version()}\n`);
    return ExitStatus.final;
  }
  const interactive = options.sql === undefined && options.file === undefined && process.stdin.isTTY;
  const session = open(options);
  const catalog = options.catalog ?? (existsSync(DEFAULT_CATALOG) ? DEFAULT_CATALOG : undefined);
  if (catalog !== undefined) await loadCatalog(session, catalog);
  const sql = interactive ? undefined : await readSql(options);
  await loadParserLightly();
  optimiseSparinglyWithWorkers();
  try {
    if (sql !== undefined) return await run(session, sql, options);
    const { repl } = await import('./terminal/repl.ts');
    await repl(`Eddyline ${version()}`, (statements) => run(session, statements, options));
    return ExitStatus.final;
  } finally {
    await session.close();
  }
}

function version(): string {
  return (createRequire(import.meta.url)('eddyline/package.json') as { version: string }).version;
}

function open(options: Options): Session {
  try {
    if (options.timeout !== undefined) millisecondsOf(options.timeout, 'timeout');
    return openSession(options.session);
  } catch (error) {
    throw error instanceof EddylineError ? new UsageError(error.message, error.hint) : error;
  }
}

async function readSql({ sql, file = '-' }: Options): Promise<string> {
  if (sql !== undefined) return sql;
  const chunks: Uint8Array[] = [];
  try {
    if (file !== '-') chunks.push(readFileSync(file));
    else for await (const chunk of stdin()) chunks.push(chunk);
    sql = new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    const message = `cannot read SQL from ${file === '-' ? 'standard input' : file}: ${messageOf(error)}`;
    throw new EddylineError(SqlState.ioError, message);
  }
  if (file === '-' && sql.trim() === '') throw new UsageError('no SQL was given');
  return sql;
}

async function fail(error: unknown): Promise<ExitStatus> {
  if (!(error instanceof UsageError)) return reportError(error, '');
  const { neutralise } = await import('./terminal/text.ts');
  await stderr(`eddyline: ${neutralise(error.message)}\n${neutralise(error.hint)}\n`);
  return ExitStatus.usage;
}

// Every write has been awaited. What may still be open, such as an idle connection, is no reason to stay.
void main(process.argv.slice(2))
  .catch(fail)
  .then((status) => process.exit(status));
