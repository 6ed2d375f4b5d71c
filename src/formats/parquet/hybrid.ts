import { wordsOf } from '../../data/words.ts';
import { check } from '../columnar/damage.ts';

/** How many readable bytes must follow a page, so that its last bits can be taken a word at a time. */
export const PADDING = 8;

/** Reads Parquet's mix of runs and bit-packed groups, in which levels and dictionary indexes are kept. */
export class HybridReader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #width: number;
  /** Where the next run's header is. */
  #next = 0;
  /** How many values the current run has left. */
  #left = 0;
  /** The value that the run repeats, or -1 if it is packed. */
  #value = -1;
  /** The first unread bit of a packed run. */
  #bit = 0;

  /** `bytes` must be followed by PADDING. With `packed`, they are one packed run with no header. */
  constructor(bytes: Uint8Array, width: number, packed = false) {
    check(width <= 32, 'a page has an invalid bit width');
    this.#bytes = bytes;
    this.#view = wordsOf(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length + PADDING));
    this.#width = width;
    if (packed) this.#beginPacked(Infinity);
  }

  /** Passes over the next `count` values if they are one run of `value`, and says whether they were. */
  skipsRun(value: number, count: number): boolean {
    if (this.#left === 0) this.#beginRun();
    if (this.#value !== value || this.#left < count) return false;
    this.#left -= count;
    return true;
  }

  /** Fills `into`, and gives a number that is at least as large as any of the values. */
  read(into: Int32Array): number {
    let most = 0;
    for (let done = 0; done < into.length;) {
      if (this.#left === 0) this.#beginRun();
      const count = Math.min(this.#left, into.length - done);
      if (this.#value >= 0) into.fill(this.#value, done, done + count);
      else {
        most = Math.max(
          most,
          (this.#width <= 25 ? unpack : unpackWide)(this.#view, this.#bit, this.#width, into, done, done + count),
        );
        this.#bit += count * this.#width;
      }
      most = Math.max(most, this.#value);
      this.#left -= count;
      done += count;
    }
    return most;
  }

  #beginRun(): void {
    const bytes = this.#bytes;
    while (this.#left === 0) {
      let header = 0;
      for (let shift = 0, more = true; more; shift += 7) {
        check(this.#next < bytes.length && shift < 35, 'a page has too few values');
        header |= (bytes[this.#next] & 0x7f) << shift;
        more = bytes[this.#next++] >= 0x80;
      }
      if (header & 1) this.#beginPacked((header >>> 1) * 8);
      else {
        const size = (this.#width + 7) >> 3;
        check(this.#next + size <= bytes.length, 'a page has too few values');
        this.#value = size === 0 ? 0 : (this.#view.getInt32(this.#next, true) & (-1 >>> (32 - 8 * size))) >>> 0;
        this.#left = header >>> 1;
        this.#next += size;
      }
    }
  }

  /** Some writers leave out the padding of the last group. */
  #beginPacked(count: number): void {
    const room = this.#bytes.length - this.#next;
    this.#value = this.#width === 0 ? 0 : -1;
    this.#bit = this.#next * 8;
    this.#left = this.#width === 0 ? count : Math.min(count, Math.floor((room * 8) / this.#width));
    this.#next += Math.min(room, (count / 8) * this.#width);
  }
}

/** Each gives the largest of the values. */
function unpack(view: DataView, first: number, width: number, into: Int32Array, start: number, end: number): number {
  const mask = (1 << width) - 1;
  let most = 0;
  for (let i = start, bit = first | 0; i < end; i++, bit = (bit + width) | 0) {
    const value = (view.getInt32(bit >>> 3, true) >>> (bit & 7)) & mask;
    into[i] = value;
    if (value > most) most = value;
  }
  return most;
}

function unpackWide(
  view: DataView,
  first: number,
  width: number,
  into: Int32Array,
  start: number,
  end: number,
): number {
  let most = 0;
  for (let i = start, bit = first; i < end; i++, bit += width) {
    const word = view.getUint32(bit >>> 3, true) + view.getUint8((bit >>> 3) + 4) * 2 ** 32;
    const value = Math.floor(word / (1 << (bit & 7))) % 2 ** width;
    into[i] = value;
    most = Math.max(most, value);
  }
  return most;
}

/** One run if the values are all the same, and else one packed run, whose repeats the codec will find. `width` is at most 16. */
export function writeHybrid(values: Int32Array, width: number): Uint8Array {
  let same = 0;
  while (same < values.length && values[same] === values[0]) same++;
  const groups = Math.ceil(values.length / 8);
  const isRun = same === values.length;
  const bytes = new Uint8Array(5 + (isRun ? 0 : groups * width) + PADDING);
  let at = 0;
  for (let header = isRun ? values.length * 2 : groups * 2 + 1; at === 0 || header > 0; header >>>= 7)
    bytes[at++] = header > 0x7f ? header | 0x80 : header;
  pack(isRun ? values.subarray(0, 1) : values, width, wordsOf(bytes), at);
  return bytes.subarray(0, at + (isRun ? (width + 7) >> 3 : groups * width));
}

function pack(values: Int32Array, width: number, view: DataView, start: number): void {
  let pending = 0;
  for (let i = 0, at = start, bits = 0; i < values.length; i++) {
    pending |= values[i] << bits;
    bits += width;
    view.setInt32(at, pending, true);
    at += bits >> 3;
    pending >>>= bits & ~7;
    bits &= 7;
  }
}
