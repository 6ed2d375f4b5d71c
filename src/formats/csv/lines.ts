import { CR, LF, SPACE, TAB } from '../kernels/abi.ts';

/** The offset after the next line break from `at`, quotes notwithstanding; -1 if there is none, or it may be half a CRLF. */
export function nextLine(bytes: Uint8Array, at: number): number {
  while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
  if (bytes[at] === LF) return at + 1;
  if (at + 1 >= bytes.length) return -1;
  return at + (bytes[at + 1] === LF ? 2 : 1);
}

/** The start of the first line from `start` that may hold more than delimiters and white space. */
export function pastBlankLines(bytes: Uint8Array, start: number, delimiter: number): number {
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === LF || byte === CR) start = at + 1;
    else if (byte !== delimiter && byte !== SPACE && byte !== TAB) break;
  }
  return start;
}
