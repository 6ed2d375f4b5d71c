/**
 * Where a batch's arrays come from.
 *
 * Ordinarily that is the heap. A fragment, which is done with each batch before it reads the next, runs under
 * `withScratch`: the same few cached megabytes then serve every batch, at a third of the cost of allocating.
 * So callers must not assume that a new array is zeroed.
 */

const ARENA_BYTES = 16 << 20;

let arena: ArrayBuffer | undefined;
/** The arena's first free byte, or -1 while the heap is in use. */
let top = -1;

/** Runs `work`, whose arrays are all dead when it returns: it must copy out what it keeps. It may nest. */
export function withScratch<T>(work: () => T): T {
  arena ??= new ArrayBuffer(ARENA_BYTES);
  const outer = top;
  top = Math.max(top, 0);
  try {
    return work();
  } finally {
    top = outer;
  }
}

/** Runs `work` with arrays that last, even inside `withScratch`. */
export function withHeap<T>(work: () => T): T {
  const outer = top;
  top = -1;
  try {
    return work();
  } finally {
    top = outer;
  }
}

/** The offset of `bytes` free bytes in the arena, or -1. */
function claim(bytes: number): number {
  if (top < 0 || top + bytes > ARENA_BYTES) return -1;
  const offset = top;
  top = (top + bytes + 7) & ~7;
  return offset;
}

export function newDoubles(length: number): Float64Array {
  const offset = claim(length * 8);
  return offset < 0 ? new Float64Array(length) : new Float64Array(arena as ArrayBuffer, offset, length);
}

export function newInts(length: number): Int32Array {
  const offset = claim(length * 4);
  return offset < 0 ? new Int32Array(length) : new Int32Array(arena as ArrayBuffer, offset, length);
}

export function newBytes(length: number): Uint8Array {
  const offset = claim(length);
  return offset < 0 ? new Uint8Array(length) : new Uint8Array(arena as ArrayBuffer, offset, length);
}
