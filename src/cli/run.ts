/** Runs statements, prints their result in the chosen format, and reports how that ended. */
import type { Query } from '../api/query.ts';
import type { Observed, RunOptions, Session } from '../api/session.ts';
import { EddylineError } from '../data/errors.ts';
import { decodeUtf8 } from '../data/utf8.ts';
import { parse } from '../sql/parse.ts';
import { ExitStatus } from './exit.ts';
import { printCsv, printJson, printNdjson, printSnapshots } from './machine.ts';
import type { Options } from './options.ts';
import { ReaderGone, stderr, stdout, until, type Write } from './output.ts';

const ROW_PRINTERS = { csv: printCsv, json: printJson, ndjson: printNdjson };

/** Never throws. While it runs, Ctrl-C cancels the statements and leaves the process alive. */
export async function run(session: Session, sql: string, options: Options): Promise<ExitStatus> {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort();
  process.on('SIGINT', interrupt);
  try {
    let query: Query | undefined;
    const { timeout, allowIncomplete } = options;
    await print(session, sql, options, {
      signal: controller.signal,
      timeout,
      allowIncomplete,
      onQuery: (started) => (query = started),
    });
    const ending = query?.ending();
    if (ending?.status !== 'incomplete') return ExitStatus.final;
    const { neutralise } = await import('./terminal/text.ts');
    for (const { error } of ending.sources) if (error !== undefined) await stderr(`incomplete: ${neutralise(error)}\n`);
    return ExitStatus.incomplete;
  } catch (error) {
    return controller.signal.aborted ? ExitStatus.interrupted : await reportError(error, sql);
  } finally {
    process.off('SIGINT', interrupt);
  }
}

export async function reportError(error: unknown, sql: string): Promise<ExitStatus> {
  if (error instanceof ReaderGone) return ExitStatus.final;
  const [{ describeError }, { paletteOf }] = await Promise.all([
    import('./terminal/error.ts'),
    import('./terminal/palette.ts'),
  ]);
  await stderr(describeError(EddylineError.from(error), sql, paletteOf(process.stderr)));
  return ExitStatus.failed;
}

async function print(
  session: Session,
  sql: string,
  { format, params }: Options,
  how: RunOptions & Observed & { signal: AbortSignal },
): Promise<void> {
  const { signal } = how;
  const { isTTY } = process.stdout;
  const write = until(signal, isTTY && format !== 'table' ? await neutralising(stdout) : stdout);
  // A statement may change the time zone, so it is read as each result arrives.
  const target = { write, timeZone: () => session.timeZone };
  if (format === 'snapshots') return printSnapshots(session.answers(sql, params, how), target);
  if (format !== 'table') return ROW_PRINTERS[format](session.deliveries(sql, params, how), target);

  const { printPlan, printTable } = await import('./terminal/print.ts');
  const explains = (await parse(sql)).at(-1)?.kind === 'explain';
  if (explains || !isTTY) {
    return (explains ? printPlan : printTable)(session.deliveries(sql, params, how), target);
  }
  const { LIVE_OPTIONS, showLive } = await import('./terminal/live.ts');
  return showLive(session.answers(sql, params, { ...how, ...LIVE_OPTIONS }), target, signal);
}

/** Data sent to a terminal must not be able to command it, in any format. Chunks end between characters. */
async function neutralising(write: Write): Promise<Write> {
  const { neutralise } = await import('./terminal/text.ts');
  return (chunk) =>
    write((typeof chunk === 'string' ? chunk : decodeUtf8(chunk)).split('\n').map(neutralise).join('\n'));
}
