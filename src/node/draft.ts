/** Files that are written beside their target, and take its place only when they are whole. */
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import type { Draft } from '../host/host.ts';
import { nodeFiles } from './files.ts';

const FATAL_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const unfinished = new Set<Draft>();

/** Without a mode, it gets that of the file which it replaces. */
export function draft(path: string, givenMode?: number): Draft {
  // Past any link, which then leads to the new file.
  const target = nodeFiles.realPath(path);
  const temporary = join(dirname(target), `.eddyline-${crypto.randomUUID()}.tmp`);
  const mode = givenMode ?? writing(path, () => modeOf(path, target));
  let fd: number;
  const file: Draft = {
    append: (bytes) => writing(path, () => writeFileSync(fd, bytes)),
    commit() {
      writing(path, () => {
        // The umask may have narrowed it.
        if (mode !== undefined) fchmodSync(fd, mode);
        fsyncSync(fd);
        renameSync(temporary, target);
      });
      file.discard();
    },
    discard() {
      if (!unfinished.delete(file)) return;
      if (unfinished.size === 0) watchExit('off');
      closeSync(fd);
      rmSync(temporary, { force: true });
    },
  };
  // Before the file exists, so that no signal can come between.
  if (unfinished.size === 0) watchExit('prependListener');
  try {
    fd = writing(path, () => openSync(temporary, 'wx', mode));
    unfinished.add(file);
  } finally {
    if (unfinished.size === 0) watchExit('off');
  }
  return file;
}

/** Of the file that is to be replaced, if there is one. */
function modeOf(path: string, target: string): number | undefined {
  const stats = statSync(target, { throwIfNoEntry: false });
  // /dev/stdout may lead to a file, which is then the shell's to write.
  if (/\/$|^\/dev\/(?:std|fd\/)/.test(path) || stats?.isFile() === false) {
    throw new EddylineError(SqlState.wrongObjectType, `cannot write "${path}", which is not an ordinary file`, {
      hint: 'Name a file. To write to a pipe, run the query itself and choose its --format.',
    });
  }
  if (stats === undefined) return undefined;
  accessSync(target, constants.W_OK);
  return stats.mode & 0o777;
}

function watchExit(method: 'prependListener' | 'off'): void {
  const events: NodeJS.EventEmitter = process;
  events[method]('exit', discardAll);
  for (const signal of FATAL_SIGNALS) events[method](signal, die);
}

function discardAll(): void {
  for (const file of unfinished) file.discard();
}

/** Does what the signal would have done, had nobody listened. If somebody else does, it is theirs to act on. */
function die(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  discardAll();
  process.kill(process.pid, signal);
}

function writing<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof EddylineError) throw cause;
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') {
      throw new EddylineError(SqlState.undefinedFile, `cannot write "${path}": there is no folder "${dirname(path)}"`, {
        hint: 'Make the folder first.',
      });
    }
    if (code === 'EACCES' || code === 'EPERM' || code === 'EROFS')
      throw new EddylineError(SqlState.notAllowed, `no permission to write "${path}"`, { cause });
    if (code === 'ENOSPC' || code === 'EDQUOT')
      throw new EddylineError(SqlState.diskFull, `no space is left to write "${path}"`, { cause });
    throw new EddylineError(SqlState.ioError, `cannot write "${path}": ${messageOf(cause)}`, { cause });
  }
}
