/** Rows `start` up to `end` of an array's buffers, checked against the buffers' sizes. */
import { newBytes, newInts } from '../../data/scratch.ts';
import { TextBuilder } from '../../data/text-builder.ts';
import { textVector, type Nulls, type TextVector } from '../../data/vector.ts';
import { wordsOf } from '../../data/words.ts';
import { check, checkSize } from '../columnar/damage.ts';
import { safeIntegers, type IntegerForm } from '../columnar/numbers.ts';
import type { ArrowArray } from './array.ts';

const TOO_SHORT = 'a buffer is too short';
const BAD_OFFSET = 'an offset is invalid';
const VIEW_BYTES = 16;
const MAX_INLINE_BYTES = 12;

export function cellsOf(buffer: Uint8Array | undefined, width: number, start: number, end: number): Uint8Array {
  check(buffer !== undefined && end * width <= buffer.length, TOO_SHORT);
  return buffer.subarray(start * width, end * width);
}

/** One byte for each bit, which is flipped if `flip` is 1. */
export function bitsOf(buffer: Uint8Array | undefined, first: number, count: number, flip: number): Uint8Array {
  const bits = cellsOf(buffer, 1, 0, Math.ceil((first + count) / 8));
  const bytes = newBytes(count);
  for (let i = 0, bit = first; i < count; i++, bit++) bytes[i] = ((bits[bit >>> 3] >> (bit & 7)) & 1) ^ flip;
  return bytes;
}

export function nullsOf({ validity, firstBit = 0 }: ArrowArray, start: number, end: number): Nulls {
  const nulls = validity && bitsOf(validity, firstBit + start, end - start, 1);
  return nulls?.includes(1) ? nulls : null;
}

/** Offsets, sizes or indexes. Those of NULL rows are zero. */
export function countsOf(
  buffer: Uint8Array | undefined,
  form: IntegerForm,
  start: number,
  end: number,
  nulls: Nulls = null,
): Float64Array {
  const counts = safeIntegers(cellsOf(buffer, form.width, start, end), form, nulls);
  check(counts !== undefined, BAD_OFFSET);
  return counts;
}

/** The spans share the array's bytes, and where they can its offsets too. */
export function spansOf(
  { offsets, values = new Uint8Array() }: ArrowArray,
  width: number,
  start: number,
  end: number,
  nulls: Nulls,
): TextVector {
  const cells = cellsOf(offsets, width, start, end + 1);
  let bytes = values;
  let edges: Int32Array;
  if (width === 4 && cells.byteOffset % 4 === 0)
    edges = new Int32Array(cells.buffer, cells.byteOffset, end + 1 - start);
  else {
    const wide = countsOf(offsets, { width }, start, end + 1);
    check(wide[0] >= 0, BAD_OFFSET);
    bytes = values.subarray(wide[0]);
    edges = newInts(wide.length);
    for (let i = 0; i < wide.length; i++) check((edges[i] = wide[i] - wide[0]) === edges[i], BAD_OFFSET);
  }
  for (let i = 1; i < edges.length; i++) check(edges[i] >= edges[i - 1], BAD_OFFSET);
  check(edges[0] >= 0 && edges[end - start] <= bytes.length, BAD_OFFSET);
  const [starts, ends] = [edges.subarray(0, -1), edges.subarray(1)];
  return textVector(
    bytes,
    starts,
    nulls === null ? ends : ends.map((at, i) => (nulls[i] === 1 ? starts[i] : at)),
    nulls,
  );
}

/** A short value stands in its view, and a longer one in a heap, so they have to be brought together. */
export function viewedSpans({ values, heaps = [] }: ArrowArray, start: number, end: number, nulls: Nulls): TextVector {
  const views = cellsOf(values, VIEW_BYTES, start, end);
  const words = wordsOf(views);
  const spans = new TextBuilder(end - start);
  for (let i = 0, total = 0; i < end - start; i++) {
    const at = i * VIEW_BYTES;
    const length = nulls?.[i] === 1 ? 0 : words.getUint32(at, true);
    if (length <= MAX_INLINE_BYTES) spans.append(views, at + 4, at + 4 + length);
    else {
      const heap = heaps[words.getInt32(at + 8, true)];
      const offset = words.getUint32(at + 12, true);
      check(offset + length <= heap?.length, BAD_OFFSET);
      checkSize((total += length), 'a batch of views');
      spans.append(heap, offset, offset + length);
    }
  }
  return spans.finish(nulls);
}
