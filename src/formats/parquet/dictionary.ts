/** Finds the distinct values of a column chunk, where they are few enough to pay. */
import { copyWords, equalWords, wordsOf } from '../../data/words.ts';

const MAX_BYTES = 1 << 20;
const MAX_ENTRIES = 1 << 15;
const SLOT_BITS = 16;
/** If hardly any of this many first values repeat, the rest are not tried. */
const TRIAL_VALUES = 4096;

export interface Dictionary {
  /** The entries, in the plain encoding. */
  readonly bytes: Uint8Array;
  readonly size: number;
  /** For each value. */
  readonly indexes: Int32Array;
}

/** `plain` holds `counts` values in the plain encoding: each of `width` bytes, or else behind its length. */
export function dictionaryOf(
  plain: readonly Uint8Array[],
  counts: readonly number[],
  width: number | undefined,
): Dictionary | undefined {
  const indexes = new Int32Array(counts.reduce((sum, count) => sum + count, 0));
  const most = Math.min(MAX_ENTRIES, indexes.length >> 1);
  if (most === 0) return undefined;
  const bytes = new Uint8Array(
    Math.min(
      MAX_BYTES,
      plain.reduce((sum, { length }) => sum + length, 0),
    ),
  );
  const entries = wordsOf(bytes);
  const edges = new Int32Array(most + 1);
  /** An entry's number, plus one. */
  const slots = new Uint16Array(1 << SLOT_BITS);
  let [size, value] = [0, 0];
  for (const part of plain) {
    const view = wordsOf(part);
    for (let at = 0; at < part.length; value++) {
      const length = width ?? 4 + view.getInt32(at, true);
      let slot = hash(view, at, length) >>> (32 - SLOT_BITS);
      let entry = slots[slot] - 1;
      while (
        entry >= 0 &&
        !(edges[entry + 1] - edges[entry] === length && equalWords(entries, edges[entry], view, at, length))
      )
        entry = slots[(slot = (slot + 1) & (slots.length - 1))] - 1;
      if (entry < 0) {
        if (size === most || edges[size] + length > bytes.length || (value >= TRIAL_VALUES && size > value * 0.9))
          return undefined;
        copyWords(view, at, length, entries, edges[size]);
        edges[size + 1] = edges[size] + length;
        entry = size++;
        slots[slot] = size;
      }
      indexes[value] = entry;
      at += length;
    }
  }
  return { bytes: bytes.subarray(0, edges[size]), size, indexes };
}

/** Of at least four bytes. The last word may overlap the one before. */
function hash(view: DataView, at: number, length: number): number {
  let mixed = view.getInt32(at + length - 4, true);
  for (let i = 0; i < length - 4; i += 4)
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) ^ view.getInt32(at + i, true);
  return Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1);
}
