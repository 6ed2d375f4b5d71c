export const PAGE_BYTES = 1 << 16;

/** One page, seen as each kind of array. It comes with whatever its last user left in it. */
export interface Page {
  readonly doubles: Float64Array;
  readonly ints: Int32Array;
  readonly bytes: Uint8Array;
}
