import type { Batch } from '../../data/batch.ts';
import { fromScaled, POWERS_OF_TEN } from '../../data/exact.ts';
import { newBytes, newDoubles } from '../../data/scratch.ts';
import type { Type } from '../../data/types.ts';
import { comparatorOf, compareDoubles, type Comparator, type Value } from '../../data/value.ts';
import { numberVector, valuesOf, vectorOf, type NumberVector, type Vector } from '../../data/vector.ts';
import { doubleAt, grow, setDouble, type Doubles } from '../../storage/paged.ts';
import type { Memory } from '../../storage/pool.ts';
import type { Summary } from './accumulator.ts';
import { heapBytes } from './heap.ts';

const EMPTY = -1;

/** min or max, over rows that are never retracted. */
export class Extremum implements Summary {
  readonly stateTypes: readonly Type[];
  readonly #type: Type;
  /** 1 for max, -1 for min. */
  readonly #sign: number;
  readonly #compare: Comparator;
  readonly #memory: Memory;
  readonly #heap: Memory;
  /** Two for each group: the best of the values that came as numbers, and its scale or EMPTY. */
  readonly #cells: Doubles = [];
  /** The best of the values that came in other layouts. */
  readonly #boxed: (Value | undefined)[] = [];

  constructor(kind: 'min' | 'max', type: Type, memory: Memory, heap: Memory) {
    this.stateTypes = [type];
    this.#type = type;
    this.#sign = kind === 'max' ? 1 : -1;
    this.#compare = comparatorOf(type);
    this.#memory = memory;
    this.#heap = heap;
  }

  open(start: number, end: number): void {
    grow('doubles', this.#cells, 2 * start, 2 * end, this.#memory, EMPTY);
  }

  add(groups: Int32Array, args: Batch): void {
    const vector = args.column(0);
    if (vector.layout === 'number') return this.#addNumbers(groups, vector);
    const [values, best] = [valuesOf(this.#type, vector), this.#boxed];
    let kept = false;
    for (let i = 0; i < groups.length; i++) {
      while (best.length <= groups[i]) best.push(null);
      const old = best[groups[i]] ?? null;
      kept = (best[groups[i]] = this.#better(old, values[i])) !== old || kept;
    }
    // A bound, since finding what each value replaced would cost more than it is worth.
    if (kept) this.#heap.reserve(heapBytes(vector));
  }

  merge(groups: Int32Array, results: Batch): void {
    this.add(groups, results);
  }

  save(groups: Int32Array): Vector[] {
    return [this.results(groups)];
  }

  restore(groups: Int32Array, state: Batch): void {
    this.add(groups, state);
  }

  #addNumbers(groups: Int32Array, { values, nulls, scale }: NumberVector): void {
    const [cells, sign] = [this.#cells, this.#sign];
    for (let i = 0; i < groups.length; i++) {
      if (nulls !== null && nulls[i] === 1) continue;
      const at = 2 * groups[i];
      const kept = doubleAt(cells, at + 1);
      if (kept !== EMPTY) {
        // Only one side is scaled up. If that rounds it, it is past the other, which is a safe integer.
        const given = kept > scale ? values[i] * POWERS_OF_TEN[kept - scale] : values[i];
        const best = kept < scale ? doubleAt(cells, at) * POWERS_OF_TEN[scale - kept] : doubleAt(cells, at);
        if (sign * compareDoubles(given, best) <= 0) continue;
      }
      setDouble(cells, at, values[i]);
      setDouble(cells, at + 1, scale);
    }
  }

  #better(a: Value, b: Value): Value {
    return a === null || (b !== null && this.#sign * this.#compare(b, a) > 0) ? b : a;
  }

  results(groups: Int32Array): Vector {
    const [values, nulls] = [newDoubles(groups.length), newBytes(groups.length)];
    const scales = new Set<number>();
    for (let i = 0; i < groups.length; i++) {
      const scale = doubleAt(this.#cells, 2 * groups[i] + 1);
      nulls[i] = Number(scale === EMPTY);
      values[i] = scale === EMPTY ? 0 : doubleAt(this.#cells, 2 * groups[i]);
      if (scale !== EMPTY) scales.add(scale);
    }
    if (this.#boxed.length === 0 && scales.size === 1)
      return numberVector(values, nulls.includes(1) ? nulls : null, [...scales][0]);
    const boxed = Array.from(groups, (group, i) => {
      const number = nulls[i] === 1 ? null : fromScaled(values[i], doubleAt(this.#cells, 2 * group + 1));
      return this.#better(number, this.#boxed[group] ?? null);
    });
    return vectorOf(this.#type, boxed);
  }
}
