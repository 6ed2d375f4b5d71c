import { add, digitsAt, fromScaled, MAX_SAFE, multiply, POWERS_OF_TEN, scaleOf, type Exact } from '../../data/exact.ts';
import { isExactType, type Type } from '../../data/types.ts';
import { numberVector, valueAt, vectorOf, type NumberVector, type Vector } from '../../data/vector.ts';
import type { AggregateFunction } from '../../expr/definition.ts';
import type { WindowCall } from '../../plan/plan.ts';
import type { Evaluator } from './evaluator.ts';
import type { Framer, View } from './frames.ts';
import { Head } from './tape.ts';

/** Whether a row that leaves the frame can be subtracted, with nothing lost to rounding. */
export function canSlide({ accumulator }: AggregateFunction, { frame, column }: WindowCall): boolean {
  return (
    frame.exclude === 'nothing' && (accumulator === 'count' || (accumulator === 'sum' && isExactType(column.type)))
  );
}

/** A count or an exact sum that adds the rows which enter the frame and subtracts those which leave it. */
export class SlidingSum implements Evaluator {
  readonly #type: Type;
  readonly #sums: boolean;
  readonly #framer: Framer;
  readonly #argument: number | undefined;
  readonly #filter: number | undefined;
  readonly #front: Head;
  readonly #back: Head;
  /** The state is that of the rows from `#start` up to `#end`. Their sum is `#units` at `#scale`, plus `#rest`. */
  #start = 0;
  #end = 0;
  #count = 0;
  #units = 0;
  #scale = 0;
  #rest: Exact = 0;
  /** The results as units, NaN for NULL, and by their places those that are not units at the present scale. */
  #results: number[] = [];
  readonly #others = new Map<number, Exact>();

  constructor({ accumulator }: AggregateFunction, call: WindowCall, framer: Framer, { tape, positionOf }: View) {
    this.#type = call.column.type;
    this.#sums = accumulator === 'sum';
    this.#framer = framer;
    this.#argument = call.args.map(positionOf).at(0);
    this.#filter = call.filter && positionOf(call.filter);
    this.#front = new Head(tape);
    this.#back = new Head(tape);
  }

  step(): void {
    const start = this.#framer.start();
    const end = Math.max(start, this.#framer.end());
    if (start >= this.#end) {
      this.#start = this.#end = start;
      this.#count = this.#units = this.#rest = 0;
    }
    while (this.#end < end) this.#add(this.#front, this.#end++, 1);
    while (this.#start > start) this.#add(this.#back, --this.#start, 1);
    while (this.#end > end) this.#add(this.#front, --this.#end, -1);
    while (this.#start < start) this.#add(this.#back, this.#start++, -1);
    if (this.#rest !== 0 && this.#count > 0) this.#others.set(this.#results.length, this.#total());
    this.#results.push(this.#sums ? (this.#count > 0 ? this.#units : Number.NaN) : this.#count);
  }

  take(): Vector {
    const results = this.#results;
    let vector: Vector;
    if (this.#others.size > 0)
      vector = vectorOf(
        this.#type,
        results.map((_, i) => this.#result(i)),
      );
    else if (!results.includes(Number.NaN)) vector = numberVector(new Float64Array(results), null, this.#scale);
    else {
      const nulls = new Uint8Array(results.map((units) => Number(Number.isNaN(units))));
      vector = numberVector(new Float64Array(results.map((units) => units || 0)), nulls, this.#scale);
    }
    this.#results = [];
    this.#others.clear();
    return vector;
  }

  #result(place: number): Exact | null {
    const units = this.#results[place];
    return this.#others.get(place) ?? (Number.isNaN(units) ? null : fromScaled(units, this.#scale));
  }

  #total(): Exact {
    return add(this.#rest, fromScaled(this.#units, this.#scale));
  }

  #add(head: Head, row: number, sign: number): void {
    const { rows, start } = head.seek(row);
    const i = row - start;
    if (this.#filter !== undefined && (rows.column(this.#filter) as NumberVector).values[i] === 0) return;
    const vector = this.#argument === undefined ? undefined : rows.column(this.#argument);
    if (vector?.nulls?.[i] === 1) return;
    this.#count += sign;
    if (vector === undefined || !this.#sums) return;
    if (vector.layout === 'number' && vector.scale <= this.#scale) {
      const term = sign * vector.values[i] * POWERS_OF_TEN[this.#scale - vector.scale];
      if (Math.abs(term) <= MAX_SAFE && Math.abs(this.#units + term) <= MAX_SAFE) return void (this.#units += term);
    }
    const total = add(this.#total(), multiply(valueAt(this.#type, vector, i) as Exact, sign));
    if (vector.layout === 'number' && vector.scale > this.#scale) this.#rescale(vector.scale);
    const units = scaleOf(total) <= this.#scale ? Number(digitsAt(total, this.#scale)) : Infinity;
    [this.#units, this.#rest] = Math.abs(units) <= MAX_SAFE ? [units, 0] : [0, total];
  }

  #rescale(scale: number): void {
    for (const place of this.#results.keys()) {
      const result = this.#result(place);
      if (result !== null) this.#others.set(place, result);
    }
    this.#scale = scale;
  }
}
