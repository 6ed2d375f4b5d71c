/** How far each source has been read. */
import stringWidth from 'string-width';
import { counted } from '../../data/counted.ts';
import type { SourceProgress } from '../../api/results.ts';
import type { Palette } from './palette.ts';
import { cut, cutStart, neutralise, pad } from './text.ts';

const BAR_WIDTH = 16;
/** Below this, the bar gives way to the name. */
const NARROWEST_NAME = 16;
const GAP = '  ';

const STATE_COLOURS: Readonly<Record<SourceProgress['state'], keyof Palette>> = {
  waiting: 'dim',
  reading: 'cyan',
  throttled: 'yellow',
  done: 'green',
  stopped: 'dim',
  failed: 'red',
};
const STATE_WIDTH = 'throttled'.length;

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  let unit = 0;
  for (; bytes >= 999.95 && unit < units.length - 1; unit++) bytes /= 1000;
  return `${unit === 0 ? bytes : bytes.toFixed(1)} ${units[unit]}`;
}

/** A line for each source, aligned with the others and no wider than `width`. */
export function progressLines(sources: readonly SourceProgress[], width: number, palette: Palette): string[] {
  const names = sources.map(({ name }) => neutralise(name));
  const rows = aligned(sources.map((source) => counted(source.rows, 'row')));
  const sizes = aligned(sources.map(sizeOf));
  const fixed = (rows.at(0) ?? '').length + (sizes.at(0) ?? '').length + STATE_WIDTH + 4 * GAP.length;
  const hasBars =
    sources.some(({ totalBytes }) => totalBytes !== undefined) && width - fixed - BAR_WIDTH >= NARROWEST_NAME;
  const room = width - fixed - (hasBars ? BAR_WIDTH + GAP.length : 0);
  const nameWidth = Math.min(room, widest(names));
  return sources.map((source, i) => {
    if (room < NARROWEST_NAME / 2) return cut(`${source.state} ${names[i]}`, width);
    const paint = palette[STATE_COLOURS[source.state]];
    const bar = hasBars ? [barOf(source, palette)] : [];
    return ['', pad(cutStart(names[i], nameWidth), nameWidth), ...bar, rows[i], sizes[i], paint(source.state)].join(
      GAP,
    );
  });
}

function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, stringWidth(text)), 0);
}

function aligned(texts: readonly string[]): string[] {
  const width = widest(texts);
  return texts.map((text) => text.padStart(width));
}

function sizeOf({ bytes, totalBytes = bytes, requests, retries }: SourceProgress): string {
  const size = bytes >= totalBytes ? formatBytes(bytes) : `${formatBytes(bytes)} of ${formatBytes(totalBytes)}`;
  return requests < 2 ? size : `${size} in ${counted(requests, 'request')}${retries ? ` (${retries} retried)` : ''}`;
}

function barOf({ state, bytes, totalBytes }: SourceProgress, palette: Palette): string {
  if (totalBytes === undefined) return ' '.repeat(BAR_WIDTH);
  const filled = state === 'done' || bytes >= totalBytes ? BAR_WIDTH : Math.floor((BAR_WIDTH * bytes) / totalBytes);
  return palette[STATE_COLOURS[state]]('━'.repeat(filled)) + palette.dim('─'.repeat(BAR_WIDTH - filled));
}
