import { CR, LF, SPACE, TAB } from '../kernels/abi.ts';

/** The first offset from `at` that is not white space. */
export function pastSpace(bytes: Uint8Array, at: number): number {
  while (bytes[at] === SPACE || bytes[at] === LF || bytes[at] === CR || bytes[at] === TAB) at++;
  return at;
}
