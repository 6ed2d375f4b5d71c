/** The table that refines in place. */
import { createLogUpdate } from 'log-update';
import type { Answer } from '../../api/results.ts';
import { EddylineError } from '../../data/errors.ts';
import type { Target } from '../output.ts';
import { finalFrame, partialFrame, type Screen } from './frame.ts';
import { paletteOf } from './palette.ts';
import { printLines } from './print.ts';

const REDRAW_MS = 100;

/** What to ask of the engine. The final table stops at `maxRows` too, and says so. */
export const LIVE_OPTIONS = { every: REDRAW_MS, maxRows: 1000, heartbeat: true } as const;

const NO_ANSWER: Answer = { status: 'partial', columns: [], batches: [], rowCount: 0, elapsedMs: 0, sources: [] };

/** If the query fails or `interrupt` aborts, the last snapshot stays on the screen, marked. */
export async function showLive(answers: AsyncIterable<Answer>, target: Target, interrupt: AbortSignal): Promise<void> {
  const { stdout } = process;
  const started = performance.now();
  let answer = NO_ANSWER;
  // A terminal that was never given a size reports zeros.
  const screen = (): Screen => ({
    width: stdout.columns || 80,
    height: stdout.rows || 24,
    palette: paletteOf(stdout),
    timeZone: target.timeZone(),
  });
  const now = (): Answer => ({ ...answer, elapsedMs: performance.now() - started });

  // Drawing by the clock keeps the time moving while sources stall, and spares a quick query any flicker.
  const update = createLogUpdate(stdout);
  const redraw = (): void => update(partialFrame(now(), 'running', screen()).join('\n'));
  const timer = process.env.TERM === 'dumb' ? undefined : setInterval(redraw, REDRAW_MS);
  const erase = (): void => {
    clearInterval(timer);
    update.clear();
    update.done();
  };

  try {
    for await (answer of answers);
  } catch (error) {
    erase();
    if (interrupt.aborted || answer.columns.length > 0) {
      const frame = partialFrame(halted(now(), error), interrupt.aborted ? 'interrupted' : 'failed', screen());
      // The return covers the ^C that the terminal has echoed.
      stdout.write(`\r${frame.join('\n')}\n`);
    }
    throw error;
  }
  erase();
  if (answer.columns.length > 0) await printLines(finalFrame(answer, screen()), target);
}

/** The last snapshot was taken while its sources were still being read. */
function halted(answer: Answer, error: unknown): Answer {
  const culprit = error instanceof EddylineError ? error.source : undefined;
  const sources = answer.sources.map((source): Answer['sources'][number] => {
    if (source.name === culprit) return { ...source, state: 'failed' };
    return source.state === 'done' || source.state === 'failed' ? source : { ...source, state: 'stopped' };
  });
  return { ...answer, sources };
}
