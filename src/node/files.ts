/** Local and temporary files on Node. */
import {
  closeSync,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
  unlinkSync,
  writeSync,
} from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import { didYouMean } from '../data/suggest.ts';
import type { FileAccess, FolderEntry, LocalFile, TempFile } from '../host/host.ts';
import { deviceStream, pipeStream } from './streams.ts';

export const nodeFiles: FileAccess = {
  open(location) {
    const path = pathOf(location);
    return reading(path, () => {
      const stats = statSync(path);
      if (stats.isDirectory()) {
        throw new EddylineError(SqlState.wrongObjectType, `"${path}" is a folder`, {
          hint: `Name a file in it, or several, as in '${join(path, '*.csv')}'.`,
        });
      }
      if (stats.isFIFO()) return pipeStream(path);
      // Files that the kernel makes up as they are read, as under /proc, claim to be empty.
      return stats.isFile() && stats.size > 0 ? openFile(path) : deviceStream(path);
    });
  },
  realPath: (location) => followLinks(pathOf(location)).replaceAll(sep, '/'),
};

export function sizeOf(path: string): number {
  try {
    return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  } catch {
    return 0;
  }
}

export function list(folder: string): FolderEntry[] {
  return reading(folder, () => {
    if (!isFolder(folder)) return [];
    return readdirSync(folder, { withFileTypes: true }).map((entry) => {
      const [{ name }, isLink] = [entry, entry.isSymbolicLink()];
      return { name, isLink, isFolder: isLink ? isFolder(`${folder}/${name}`) : entry.isDirectory() };
    });
  });
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EACCES') throw error;
    return false;
  }
}

function pathOf(location: string): string {
  if (!/^file:\/\//i.test(location)) return location;
  try {
    return fileURLToPath(location);
  } catch (error) {
    throw new EddylineError(SqlState.invalidParameterValue, `not a local file URL: ${messageOf(error)}`, {
      hint: 'Write it as file:///absolute/path, or give a plain path.',
    });
  }
}

/** Name by name, so that the part which exists is resolved even if the rest does not. */
function followLinks(path: string): string {
  const parent = dirname(path);
  const joined = parent === path ? resolve(path) : join(followLinks(parent), basename(path));
  try {
    return realpathSync.native(joined);
  } catch {
    return joined;
  }
}

export function openFile(path: string): LocalFile {
  const absolute = realpathSync.native(path);
  const fd = openSync(path, 'r');
  return {
    path: absolute,
    size: fstatSync(fd).size,
    version() {
      // By name, since other threads open it by name.
      const stats = reading(path, () => statSync(absolute, { bigint: true, throwIfNoEntry: false }));
      return stats === undefined ? 'deleted' : `${stats.ino}:${stats.size}:${stats.mtimeNs}`;
    },
    read: (into, position) => reading(path, () => readFully(fd, into, position)),
    close: () => closeSync(fd),
  };
}

function readFully(fd: number, into: Uint8Array, position: number): number {
  let filled = 0;
  while (filled < into.length) {
    const count = readSync(fd, into, filled, into.length - filled, position + filled);
    if (count === 0) break;
    filled += count;
  }
  return filled;
}

function reading<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof EddylineError) throw cause;
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') {
      throw new EddylineError(SqlState.undefinedFile, `file "${path}" does not exist`, { hint: nearFiles(path) });
    }
    if (code === 'EACCES' || code === 'EPERM') {
      throw new EddylineError(SqlState.notAllowed, `no permission to read "${path}"`, { cause });
    }
    throw new EddylineError(SqlState.ioError, `cannot read "${path}": ${messageOf(cause)}`, { cause });
  }
}

function nearFiles(path: string): string | undefined {
  try {
    return didYouMean(basename(path), readdirSync(dirname(path)));
  } catch {
    return `There is no folder "${resolve(dirname(path))}" that can be read.`;
  }
}

export function createTempFile(folder: string): TempFile {
  const guarded = <T>(work: () => T): T => {
    try {
      return work();
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      const details = { cause, hint: 'Choose another folder with --temp-dir, or tempDir in the library.' };
      if (code === 'ENOSPC' || code === 'EDQUOT' || code === 'EFBIG') {
        const why = code === 'EFBIG' ? ': the limit on the size of a file has been reached' : '';
        throw new EddylineError(
          SqlState.diskFull,
          `no space is left for temporary files in "${folder}"${why}`,
          details,
        );
      }
      const why = code === 'ENOENT' ? ': there is no such folder' : ` (${code})`;
      throw new EddylineError(SqlState.ioError, `cannot keep temporary files in "${folder}"${why}`, details);
    }
  };
  const path = join(folder, `eddyline-${crypto.randomUUID()}`);
  const fd = guarded(() => openSync(path, 'wx+', 0o600));
  // With no name, it cannot outlive the process, however that ends.
  guarded(() => unlinkSync(path));
  return {
    write(bytes, position) {
      for (let done = 0; done < bytes.length;) {
        done += guarded(() => writeSync(fd, bytes, done, bytes.length - done, position + done));
      }
    },
    read: (into, position) => guarded(() => readFully(fd, into, position)),
    close: () => closeSync(fd),
  };
}
