/** A page's values. The rarer encodings are turned into the plain one, by the library where it can. */
import { alpDecode } from 'hyparquet/src/alp.js';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import { unsupported } from '../../data/errors.ts';
import { newInts } from '../../data/scratch.ts';
import { copyBytes } from '../../data/utf8.ts';
import {
  gather,
  lengthOf,
  numberVector,
  sliceVector,
  textVector,
  type TextVector,
  type Vector,
} from '../../data/vector.ts';
import { wordsOf } from '../../data/words.ts';
import { check, checkSize } from '../columnar/damage.ts';
import type { FixedScalar, Scalar, SpanScalar } from '../columnar/scalar.ts';
import { HybridReader } from './hybrid.ts';

/** Gives the page's next `count` values. It holds none for NULLs. */
export type Values = (count: number) => Vector;

const TOO_FEW = 'a page has too few values';
const OVERRUN = 'a value runs past the end of its page';
const BITS = numberVector(Float64Array.of(0, 1));

/** `bytes` are the caller's to change, and are padded as HybridReader needs. `total` counts the page's values. */
export function valuesIn(
  bytes: Uint8Array,
  encoding: string,
  scalar: Scalar,
  total: () => number,
  dictionary?: Vector,
): Values {
  if (encoding === 'RLE_DICTIONARY' || encoding === 'PLAIN_DICTIONARY') {
    check(dictionary !== undefined, 'a page refers to a missing dictionary');
    return lookedUp(new HybridReader(bytes.subarray(1), bytes[0]), dictionary);
  }
  if (scalar.type === 'boolean' && (encoding === 'PLAIN' || encoding === 'RLE'))
    return lookedUp(new HybridReader(bytes.subarray(encoding === 'RLE' ? 4 : 0), 1, encoding === 'PLAIN'), BITS);
  if (scalar.width !== undefined)
    return fixedValues(encoding === 'PLAIN' ? bytes : plainCells(bytes, encoding, scalar, total()), scalar);
  if (encoding === 'PLAIN') return prefixedValues(bytes, scalar);
  const spans = deltaSpans(bytes, encoding, total());
  let next = 0;
  return (count) => scalar.decode(sliceVector(spans, next, (next += count)) as TextVector);
}

function lookedUp(indexes: HybridReader, dictionary: Vector): Values {
  const size = lengthOf(dictionary);
  return (count) => {
    const rows = newInts(count);
    check(indexes.read(rows) < size, 'a page refers past the end of its dictionary');
    return gather(dictionary, rows);
  };
}

function fixedValues(cells: Uint8Array, scalar: FixedScalar): Values {
  let next = 0;
  return (count) => {
    check(next + count * scalar.width <= cells.length, TOO_FEW);
    return scalar.decode(cells.subarray(next, (next += count * scalar.width)), null);
  };
}

/** Each value follows its length. They stay where they are. */
function prefixedValues(bytes: Uint8Array, scalar: SpanScalar): Values {
  const view = wordsOf(bytes);
  let next = 0;
  return (count) => {
    check(next + count * 4 <= bytes.length, TOO_FEW);
    const spans = textVector(bytes, newInts(count), newInts(count));
    next = findSpans(view, next, spans);
    return scalar.decode(spans);
  };
}

function findSpans(view: DataView, first: number, { bytes, starts, ends }: TextVector): number {
  let at = first;
  for (let i = 0; i < starts.length; i++) {
    const length = view.getInt32(at, true);
    // So that the values and all between them can be checked as one text.
    if (length >= 0x80) view.setInt32(at, 0, true);
    starts[i] = at += 4;
    check(length >= 0 && length <= bytes.length - at, OVERRUN);
    ends[i] = at += length;
  }
  return at;
}

function plainCells(bytes: Uint8Array, encoding: string, { width }: FixedScalar, count: number): Uint8Array {
  const cells = new Uint8Array(checkSize(count * width, 'a page'));
  const reader = { view: wordsOf(bytes), offset: 0 };
  if (encoding === 'BYTE_STREAM_SPLIT') {
    check(bytes.length === cells.length, TOO_FEW);
    for (let part = 0; part < width; part++)
      for (let i = 0; i < count; i++) cells[i * width + part] = bytes[part * count + i];
  } else if (encoding === 'DELTA_BINARY_PACKED') {
    deltaBinaryUnpack(reader, count, width === 4 ? new Int32Array(cells.buffer) : new BigInt64Array(cells.buffer));
  } else if (encoding === 'ALP') {
    cells.set(new Uint8Array((alpDecode(reader, count, width === 4 ? 'FLOAT' : 'DOUBLE') as Float64Array).buffer));
  } else {
    const spans = deltaSpans(bytes, encoding, count);
    check(
      spans.ends.every((end, i) => end - spans.starts[i] === width),
      'a value has the wrong length',
    );
    return spans.bytes.subarray(spans.starts[0], spans.ends.at(-1));
  }
  return cells;
}

function deltaSpans(bytes: Uint8Array, encoding: string, count: number): TextVector {
  if (encoding !== 'DELTA_LENGTH_BYTE_ARRAY' && encoding !== 'DELTA_BYTE_ARRAY')
    throw unsupported(`the encoding ${encoding}`);
  const reader = { view: wordsOf(bytes), offset: 0 };
  const lengths = (): Int32Array => {
    const values = new Int32Array(checkSize(count * 4, 'a page') / 4);
    deltaBinaryUnpack(reader, count, values);
    return values;
  };
  // Each value is some of the one before, and then bytes of its own.
  const shared = encoding === 'DELTA_BYTE_ARRAY' ? lengths() : undefined;
  const own = endToEnd(bytes, lengths(), reader.offset);
  return shared === undefined ? own : withPrefixes(own, shared);
}

function endToEnd(bytes: Uint8Array, lengths: Int32Array, first: number): TextVector {
  const spans = textVector(bytes, new Int32Array(lengths.length), new Int32Array(lengths.length));
  for (let i = 0, at = first; i < lengths.length; i++) {
    check(lengths[i] >= 0 && lengths[i] <= bytes.length - at, OVERRUN);
    spans.starts[i] = at;
    spans.ends[i] = at += lengths[i];
  }
  return spans;
}

function withPrefixes({ bytes, starts, ends }: TextVector, shared: Int32Array): TextVector {
  const size = shared.reduce((sum, length, i) => sum + length + ends[i] - starts[i], 0);
  const whole = new Uint8Array(checkSize(size, 'a page'));
  const spans = textVector(whole, new Int32Array(shared.length), new Int32Array(shared.length));
  for (let i = 0, previous = 0, at = 0; i < shared.length; previous = spans.starts[i++]) {
    check(shared[i] >= 0 && shared[i] <= at - previous, 'a value shares more than the one before it has');
    spans.starts[i] = at;
    at = copyBytes(whole, previous, previous + shared[i], whole, at);
    spans.ends[i] = at = copyBytes(bytes, starts[i], ends[i], whole, at);
  }
  return spans;
}
