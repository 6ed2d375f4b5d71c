import { CR, LF, SPACE, TAB } from '../kernels/abi.ts';

/** The first offset from `at` that is not white space. */
export function pastSpace(bytes: Uint8Array, at: number): number {
  for (; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte > SPACE || (byte !== SPACE && byte !== LF && byte !== CR && byte !== TAB)) break;
  }
  return at;
}
