/**
 * A stable in-memory sort. It sorts by the first key, then each run of ties by the next, and so on. Each pass
 * compares doubles that stand for the key: the number itself, or six bytes of text at a time.
 */
import type { Type } from '../data/types.ts';
import { comparatorOf } from '../data/value.ts';
import { rowRange, valuesOf, type TextVector, type Vector } from '../data/vector.ts';

export interface SortColumn {
  readonly vector: Vector;
  readonly type: Type;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

const TEXT_STEP = 6;
const INSERTION_RUN = 16;

/**
 * The rows in order. `ties[i]` is how many leading keys the i-th of them shares with the one before.
 * Rows from `wanted` on are left in no particular order.
 */
export function sortRows(
  keys: readonly SortColumn[],
  length: number,
  wanted = length,
): { order: Int32Array; ties: Uint16Array } {
  const order = rowRange(0, length);
  const ties = new Uint16Array(length).fill(keys.length, 1);
  const [codes, spareCodes, spareOrder] = [new Float64Array(length), new Float64Array(length), new Int32Array(length)];
  const coders = keys.map(coderFor);
  // Four numbers a run: its start, its end, its key, and how many bytes of that key its rows share.
  const runs = keys.length > 0 && length > 1 ? [0, length, 0, 0] : [];
  while (runs.length > 0) {
    const depth = runs.pop() as number;
    const level = runs.pop() as number;
    const end = runs.pop() as number;
    const start = runs.pop() as number;
    const { vector, nullsFirst } = keys[level];
    coders[level](order, codes, start, end, depth);
    if (vector.nulls !== null) {
      for (let i = start; i < end; i++) if (vector.nulls[order[i]] === 1) codes[i] = nullsFirst ? -Infinity : Infinity;
    }
    mergeSort(codes, order, start, end, spareCodes, spareOrder);
    for (let from = start, to = start + 1; from < end && from < wanted; from = to++) {
      while (to < end && codes[to] === codes[from]) to++;
      if (to < end) ties[to] = level;
      if (to - from === 1) continue;
      if (vector.layout === 'text' && Math.abs(codes[from]) % 8 > TEXT_STEP)
        runs.push(from, to, level, depth + TEXT_STEP);
      else if (level + 1 < keys.length) runs.push(from, to, level + 1, 0);
    }
  }
  return { order, ties };
}

/** Sets codes[start..end) to finite doubles that order the rows order[start..end). */
type Coder = (order: Int32Array, codes: Float64Array, start: number, end: number, depth: number) => void;

function coderFor({ vector, type, descending }: SortColumn): Coder {
  const sign = descending ? -1 : 1;
  if (vector.layout === 'text')
    return (order, codes, start, end, depth) => codeText(vector, sign, order, codes, start, end, depth);
  const finite = vector.layout === 'number' && (type !== 'double precision' || vector.values.every(Number.isFinite));
  const values = finite ? vector.values : ranksOf(vector, type);
  return (order, codes, start, end) => {
    for (let i = start; i < end; i++) codes[i] = sign * values[order[i]];
  };
}

/** The next bytes, and in the low three bits how many there were, or 7 if more follow. */
function codeText(
  { bytes, starts, ends }: TextVector,
  sign: number,
  order: Int32Array,
  codes: Float64Array,
  start: number,
  end: number,
  depth: number,
): void {
  for (let i = start; i < end; i++) {
    const at = starts[order[i]] + depth;
    const left = ends[order[i]] - at;
    let code = 0;
    for (let k = 0; k < TEXT_STEP; k++) code = code * 256 + (k < left ? bytes[at + k] : 0);
    codes[i] = sign * (code * 8 + Math.min(left, TEXT_STEP + 1));
  }
}

/** For values that no double stands for: each one's place among the distinct values. */
function ranksOf(vector: Vector, type: Type): Float64Array {
  const values = valuesOf(type, vector);
  const compare = comparatorOf(type);
  const rows = [...values.keys()]
    .filter((row) => values[row] !== null)
    .toSorted((a, b) => compare(values[a], values[b]));
  const ranks = new Float64Array(values.length);
  for (let i = 1; i < rows.length; i++)
    ranks[rows[i]] = ranks[rows[i - 1]] + Number(compare(values[rows[i - 1]], values[rows[i]]) !== 0);
  return ranks;
}

function mergeSort(
  codes: Float64Array,
  order: Int32Array,
  start: number,
  end: number,
  spareCodes: Float64Array,
  spareOrder: Int32Array,
): void {
  if (end - start <= INSERTION_RUN) return insertionSort(codes, order, start, end);
  const middle = (start + end) >>> 1;
  mergeSort(codes, order, start, middle, spareCodes, spareOrder);
  mergeSort(codes, order, middle, end, spareCodes, spareOrder);
  if (codes[middle - 1] <= codes[middle]) return;
  for (let i = start; i < middle; i++) {
    spareCodes[i] = codes[i];
    spareOrder[i] = order[i];
  }
  for (let to = start, left = start, right = middle; left < middle; to++) {
    if (right < end && codes[right] < spareCodes[left]) {
      codes[to] = codes[right];
      order[to] = order[right++];
    } else {
      codes[to] = spareCodes[left];
      order[to] = spareOrder[left++];
    }
  }
}

function insertionSort(codes: Float64Array, order: Int32Array, start: number, end: number): void {
  for (let i = start + 1; i < end; i++) {
    const code = codes[i];
    const row = order[i];
    let j = i;
    for (; j > start && codes[j - 1] > code; j--) {
      codes[j] = codes[j - 1];
      order[j] = order[j - 1];
    }
    codes[j] = code;
    order[j] = row;
  }
}
