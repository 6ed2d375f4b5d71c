/** An answer as the terminal shows it: the table, the sources, and a line that says what the answer is. */
import { counted } from '../../data/counted.ts';
import type { Answer } from '../../api/results.ts';
import type { Palette } from './palette.ts';
import { formatDuration, progressLines } from './progress.ts';
import { boxesOf, textRows, type TextRow } from './table.ts';
import { cut, wrap } from './text.ts';

export interface Screen {
  readonly width: number;
  readonly height: number;
  readonly palette: Palette;
  readonly timeZone: string;
}

/** Why a partial answer is on the screen. */
export type Phase = 'running' | 'interrupted' | 'failed';

/** The longest value that a terminal shows. A longer one ends in an ellipsis. */
const MAX_VALUE_LENGTH = 2000;
/** Three rules, the names and the types. */
const BOX_LINES = 5;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** Fits the window, leaving a line for the cursor, since lines that scroll away cannot be redrawn. */
export function partialFrame(answer: Answer, phase: Phase, screen: Screen): string[] {
  const { width, height, palette } = screen;
  const { columns, rowCount } = answer;
  const sources = sourceLines(answer, Math.floor(height / 3), screen);
  const rowRoom = height - 2 - sources.length - BOX_LINES;
  const rows = firstRows(answer, rowRoom, screen.timeZone);
  const box = rowRoom < 0 ? undefined : boxesOf(columns, rows, { palette, width, overflow: 'cut' }).at(0);

  const facts = [formatDuration(answer.elapsedMs)];
  if (columns.length > 0) {
    const shownColumns = box?.columnCount ?? 0;
    if (shownColumns < columns.length) facts.push(`${shownColumns} of ${counted(columns.length, 'column')}`);
    facts.unshift(`${counted(rowCount, 'row')} so far${rows.length < rowCount ? `, ${rows.length} shown` : ''}`);
  }
  const label = {
    running: `${SPINNER[Math.floor(answer.elapsedMs / 100) % SPINNER.length]} ${columns.length > 0 ? 'partial' : 'running'}`,
    interrupted: '■ interrupted, not final',
    failed: '✗ failed, not final',
  }[phase];
  return [...(box?.lines() ?? []), ...sources, statusLine(label, phase === 'failed' ? 'red' : 'yellow', facts, screen)];
}

/** Every column of every row that the answer holds. */
export function finalFrame(answer: Answer, screen: Screen): string[] {
  const { width, palette } = screen;
  const { status, columns, rowCount } = answer;
  const rows = firstRows(answer, Infinity, screen.timeZone);
  const boxes = boxesOf(columns, rows, { palette, width, overflow: 'wrap' });
  const facts = [counted(rowCount, 'row'), formatDuration(answer.elapsedMs)];
  const lines = [
    ...boxes.flatMap((box) => [...box.lines()]),
    ...sourceLines(answer, Math.floor(screen.height / 3), screen),
    status === 'final'
      ? statusLine('✓ final', 'green', facts, screen)
      : statusLine(`! ${status}`, 'yellow', facts, screen),
  ];
  const notes = [
    rows.length < rowCount && `Only the first ${counted(rows.length, 'row')} are shown.`,
    rows.some((row) => row.some((cell) => cell !== null && cell.length > MAX_VALUE_LENGTH && cell.endsWith('…'))) &&
      `Values are cut at ${counted(MAX_VALUE_LENGTH, 'character')}.`,
  ].filter((note) => note !== false);
  if (notes.length === 0) return lines;
  return [...lines, ...wrap(`${notes.join(' ')} Use --format csv or a pipe for everything.`, width).map(palette.dim)];
}

function firstRows({ columns, batches }: Answer, count: number, timeZone: string): TextRow[] {
  const rows: TextRow[] = [];
  for (const batch of batches) {
    if (rows.length >= count) break;
    rows.push(...textRows(columns, batch.slice(0, count - rows.length), timeZone, MAX_VALUE_LENGTH));
  }
  return rows;
}

/** When they do not all fit, those that have not finished come first. */
function sourceLines({ sources }: Answer, room: number, { width, palette }: Screen): string[] {
  if (sources.length <= room) return progressLines(sources, width, palette);
  if (room < 1) return [];
  const listed = sources.toSorted((a, b) => Number(a.state === 'done') - Number(b.state === 'done')).slice(0, room - 1);
  const others = cut(`  and ${counted(sources.length - listed.length, 'more source')}`, width);
  return [...progressLines(listed, width, palette), palette.dim(others)];
}

function statusLine(
  label: string,
  colour: keyof Palette,
  facts: readonly string[],
  { width, palette }: Screen,
): string {
  const line = cut([label, ...facts].join(' · '), width);
  return palette.bold(palette[colour](line.slice(0, label.length))) + line.slice(label.length);
}
