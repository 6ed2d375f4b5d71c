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

/** A resting file that is read only once, whole: opening a small one again would cost more than decoding it. */
export function copiedFile(file: LocalFile): LocalFile {
  let copy: Uint8Array | undefined;
  return {
    ...file,
    read(into, position) {
      if (copy === undefined) {
        const bytes = new Uint8Array(file.size);
        copy = bytes.subarray(0, file.read(bytes, 0));
      }
      const part = copy.subarray(position, position + into.length);
      into.set(part);
      return part.length;
    },
  };
}
