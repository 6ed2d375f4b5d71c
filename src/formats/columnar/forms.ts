/** Chooses the type in which a column is stored. The engine's exact numbers have no fixed size, so their values decide. */
import { abs, digitsAt, POWERS_OF_TEN, scaleOf, type Exact } from '../../data/exact.ts';
import { elementType, isArrayType, isExactType, type Field, type ScalarType } from '../../data/types.ts';
import type { Interval } from '../../data/value.ts';
import type { NumberVector, Vector } from '../../data/vector.ts';

export interface Form {
  readonly name: string;
  /** The column is of arrays, and the rest describes their elements. */
  readonly list: boolean;
  /** A `bigint` beyond 64 bits is stored as `numeric`, and whatever the format cannot hold as `text`. */
  readonly type: ScalarType;
  /** The bytes of one value, unless it is text. */
  readonly width: number;
  readonly precision: number;
  readonly scale: number;
}

/** What a format can hold. */
export interface Limits {
  /** Those of its decimals, rising. */
  readonly precisions: readonly number[];
  readonly intervalWidth: number;
  holds(interval: Interval): boolean;
  putInterval(interval: Interval, view: DataView, at: number): void;
}

/** What a column's values have needed so far. */
export class Extent {
  readonly type: ScalarType;
  readonly #field: Field;
  readonly #limits: Limits;
  #scale: number;
  /** Before the point. */
  #digits = 0;
  #overflows = false;

  constructor(field: Field, limits: Limits) {
    this.type = isArrayType(field.type) ? elementType(field.type) : field.type;
    this.#field = field;
    this.#limits = limits;
    this.#scale = this.type === 'numeric' ? (field.scale ?? 0) : 0;
  }

  get form(): Form {
    const common = { name: this.#field.name, list: isArrayType(this.#field.type), precision: 0, scale: 0 };
    const isDecimal = this.type === 'numeric' || (this.type === 'bigint' && this.#overflows);
    const precision = this.#limits.precisions.find((most) => this.#digits + this.#scale <= most);
    if (isDecimal && precision !== undefined)
      return {
        ...common,
        type: 'numeric',
        width: precision <= 18 ? 8 : precision <= 38 ? 16 : 32,
        precision,
        scale: this.#scale,
      };
    const type = isDecimal || this.#overflows ? 'text' : this.type;
    const width =
      type === 'interval'
        ? this.#limits.intervalWidth
        : type === 'boolean'
          ? 1
          : type === 'date' || type === 'unknown'
            ? 4
            : 8;
    return { ...common, type, width };
  }

  /** For a column of arrays, the vector holds the elements. */
  include(vector: Vector): void {
    if (vector.layout === 'number' && this.type === 'numeric') this.#includeScaled(vector);
    if (vector.layout !== 'object') return;
    for (const value of vector.values) {
      if (value === null) continue;
      if (isExactType(this.type)) this.#includeExact(value as Exact);
      else this.#overflows ||= !this.#limits.holds(value as Interval);
    }
  }

  #includeScaled({ values, scale }: NumberVector): void {
    let most = 0;
    for (let i = 0; i < values.length; i++) most = Math.max(most, Math.abs(values[i]));
    this.#digits = Math.max(this.#digits, String(most).length - scale);
    // A vector's scale depends on its neighbours, so only digits that are not zero count.
    while (this.#scale < scale && values.some((value) => value % POWERS_OF_TEN[scale - this.#scale] !== 0))
      this.#scale++;
  }

  #includeExact(value: Exact): void {
    const scale = scaleOf(value);
    const digits = digitsAt(value, scale);
    this.#scale = Math.max(this.#scale, scale);
    this.#digits = Math.max(this.#digits, String(digitsAt(abs(value), scale)).length - scale);
    this.#overflows ||= BigInt.asIntN(64, digits) !== digits;
  }
}
