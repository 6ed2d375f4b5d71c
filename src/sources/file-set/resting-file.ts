import type { FileAccess, LocalFile } from '../../host/host.ts';
import { fileChanged } from '../../io/input.ts';

/** A local file that may be closed at any time, and opens itself again when it is next read. */
export function restingFile(opened: LocalFile, files: FileAccess): LocalFile {
  let current: LocalFile | undefined = opened;
  const reopened = (): LocalFile => {
    const file = files.open(opened.path);
    if (Symbol.asyncIterator in file) throw fileChanged();
    return file;
  };
  return {
    path: opened.path,
    size: opened.size,
    version: () => opened.version(),
    read: (into, position) => (current ??= reopened()).read(into, position),
    close() {
      current?.close();
      current = undefined;
    },
  };
}
