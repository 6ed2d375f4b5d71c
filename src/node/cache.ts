/** The folder in which indexes are kept. */
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Cache } from '../host/cache.ts';
import { draft } from './draft.ts';
import { openFile } from './files.ts';

/** A draft is written to all the time, so one that has rested this long was left by a process that was killed. */
const ABANDONED_MS = 5 * 60_000;

export function nodeCache(given: string | undefined): Cache {
  const chosen = given === undefined ? undefined : resolve(given);
  const folder = (): string => join(chosen ?? join(userCache(), 'eddyline'), 'indexes');
  const guarded = <T>(work: () => T): T => {
    try {
      return work();
    } catch (cause) {
      const code = cause instanceof EddylineError ? cause.code : SqlState.ioError;
      const reason = code === SqlState.diskFull ? 'no space is left' : ((cause as NodeJS.ErrnoException).code ?? '');
      const hint = 'Choose another folder with --cache-dir, or cacheDir in the library.';
      throw new EddylineError(code, `cannot keep indexes in "${folder()}" (${reason})`, { cause, hint });
    }
  };
  return {
    chosen: chosen !== undefined,
    list() {
      try {
        const names = existsSync(folder()) ? readdirSync(folder()) : [];
        for (const name of names) if (name.endsWith('.tmp')) sweep(join(folder(), name));
        return names;
      } catch {
        return [];
      }
    },
    open: (name) => guarded(() => openFile(join(folder(), name))),
    draft(name) {
      guarded(() => makePrivately(folder()));
      return draft(join(folder(), name), 0o600);
    },
    remove: (name) => guarded(() => rmSync(join(folder(), name), { force: true })),
    stamp(path) {
      const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
      if (stats === undefined) return { version: 'deleted', changedMs: 0 };
      return {
        version: [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join(),
        changedMs: Number(stats.ctimeMs),
      };
    },
  };
}

function userCache(): string {
  const { XDG_CACHE_HOME = '', LOCALAPPDATA } = process.env;
  if (isAbsolute(XDG_CACHE_HOME)) return XDG_CACHE_HOME;
  if (process.platform === 'win32') return LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local');
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
}

/** Node's own recursion never ends where a folder exists and yet can have nothing made in it, as /proc. */
function makePrivately(path: string): void {
  if (existsSync(path)) return;
  if (dirname(path) !== path) makePrivately(dirname(path));
  try {
    mkdirSync(path, 0o700);
  } catch (error) {
    if (!existsSync(path)) throw error;
  }
}

function sweep(path: string): void {
  const writtenMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  if (Date.now() - writtenMs > ABANDONED_MS) rmSync(path, { force: true });
}
