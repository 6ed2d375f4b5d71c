/** The second half of decoding: the columns of the latest scan, as vectors. */
import { EddylineError } from '../data/errors.ts';
import { excerpt } from '../data/excerpt.ts';
import { newBytes, newDoubles, newInts } from '../data/scratch.ts';
import { parseValue } from '../data/text-form.ts';
import { decodeUtf8, encodeUtf8 } from '../data/utf8.ts';
import type { Value } from '../data/value.ts';
import { numberVector, rowRange, textVector, valuesOf, vectorOf, type Nulls, type Vector } from '../data/vector.ts';
import { faultAt } from './faults.ts';
import { scalarKindsOf, widen } from './inference.ts';
import { INPUT } from './kernels/abi.ts';
import { bytesAt, doublesAt, intsAt, kernels, linesBefore } from './kernels/kernels.ts';
import type { Column, Fault, Layout } from './layout.ts';
import type { Scan } from './scanner.ts';

/** A column widened to fit a scan. */
export interface Fit {
  readonly column: Column;
  /** Where the first value stands that the old type could not hold; Infinity if it held them all. */
  readonly position: number;
}

/** Good until the kernels are next loaded. Each cell may be read once, since reading text can rewrite it. */
export class ColumnReader {
  readonly #wasm = kernels();
  readonly #bytes: Uint8Array;
  readonly #scan: Scan;
  readonly #json: boolean;
  readonly #timeZone: string;
  readonly #sieve: boolean;
  /** A copy of the input with its escapes undone, made only for columns that have any. */
  #unescaped: Uint8Array | undefined;

  constructor({ dialect, timeZone }: Layout, bytes: Uint8Array, scan: Scan) {
    this.#bytes = bytes;
    this.#scan = scan;
    this.#json = dialect.format === 'json';
    this.#timeZone = timeZone;
    const nullText = dialect.format === 'json' ? 'null' : dialect.nullText;
    this.#sieve = !/\d/.test(nullText);
    const spelling = encodeUtf8(nullText);
    this.#wasm.beginColumns(this.#json, spelling.length);
    bytesAt(this.#wasm.nullText.value, spelling.length).set(spelling);
  }

  /** The vectors; a fault if a declared column cannot hold some value; undefined if an inferred one cannot. */
  readAll(columns: readonly Column[], cells: readonly number[]): Vector[] | Fault | undefined {
    const vectors: Vector[] = [];
    for (const [index, column] of columns.entries()) {
      const vector = this.#read(column, cells[index]);
      if (vector === undefined || 'kind' in vector) return vector;
      vectors.push(vector);
    }
    this.#unescaped?.set(bytesAt(INPUT, this.#scan.consumed));
    return vectors;
  }

  /** Reads an inferred column only to learn its type. */
  fit(column: Column, cell: number): Fit {
    const kinds = scalarKindsOf(column.type);
    if (kinds !== undefined) this.#wasm.readScalars(cell, kinds, this.#sieve);
    else if (this.#json && column.type === 'text') this.#wasm.readText(cell, false);
    else return { column, position: Infinity };
    return this.#fitDeferred(column, cell);
  }

  #read(column: Column, cell: number): Vector | Fault | undefined {
    const { type } = column;
    const { rows } = this.#scan;
    const kinds = scalarKindsOf(type);
    if (kinds === undefined && type !== 'text' && !(type === 'json' && this.#json)) {
      return this.#parse(column, cell, rowRange(0, rows), Array<Value>(rows).fill(null));
    }

    const vector = kinds === undefined ? this.#readText(cell, type === 'json') : this.#readScalars(cell, kinds);
    if (this.#wasm.deferredCount.value === 0) return vector;
    if (this.#fitDeferred(column, cell).position < Infinity) return undefined;
    if (vector.layout === 'text') return vector;
    const deferredRows = this.#deferred().filter((_, index) => index % 2 === 0);
    return this.#parse(column, cell, deferredRows, [...valuesOf(type, vector)]);
  }

  #readScalars(cell: number, kinds: number): Vector {
    const scale = this.#wasm.readScalars(cell, kinds, this.#sieve);
    const values = newDoubles(this.#scan.rows);
    values.set(doublesAt(this.#wasm.values.value, values.length));
    return numberVector(values, this.#nulls(), scale);
  }

  #readText(cell: number, raw: boolean): Vector {
    const { rows, consumed } = this.#scan;
    this.#wasm.readText(cell, raw);
    const spans = newInts(2 * rows);
    spans.set(intsAt(this.#wasm.values.value, spans.length));
    const bytes = this.#wasm.rewritten.value === 0 ? this.#bytes : (this.#unescaped ??= newBytes(consumed));
    return textVector(bytes, spans.subarray(0, rows), spans.subarray(rows), this.#nulls());
  }

  #nulls(): Nulls {
    if (this.#wasm.hasNulls.value === 0) return null;
    const nulls = newBytes(this.#scan.rows);
    nulls.set(bytesAt(this.#wasm.nulls.value, nulls.length));
    return nulls;
  }

  /** Pairs of a row and a kind: what the last kernel left unread. */
  #deferred(): Int32Array {
    return intsAt(this.#wasm.deferred.value, 2 * this.#wasm.deferredCount.value);
  }

  #fitDeferred(column: Column, cell: number): Fit {
    const deferred = this.#deferred();
    let widened = column;
    let position = Infinity;
    for (let i = 0; i < deferred.length && !column.declared; i += 2) {
      if ((deferred[i + 1] & ~widened.seen) === 0) continue;
      widened = widen(widened, deferred[i + 1]);
      if (widened.type !== column.type) position = Math.min(position, this.#wasm.positionOf(deferred[i], cell));
    }
    return { column: widened, position: widened.type === column.type ? Infinity : position };
  }

  /** The general path: completes `values` by parsing the given rows one at a time. */
  #parse({ name, type }: Column, cell: number, rows: Int32Array, values: Value[]): Vector | Fault {
    this.#wasm.readText(cell, false);
    const input = bytesAt(INPUT, this.#scan.consumed);
    const spans = intsAt(this.#wasm.values.value, 2 * values.length);
    const nulls = bytesAt(this.#wasm.nulls.value, values.length);
    for (const row of rows) {
      const text = decodeUtf8(input, spans[row], spans[values.length + row]);
      if (nulls[row] === 1 || (!this.#json && text.trim() === '')) continue;
      try {
        values[row] = parseValue(type, text, this.#timeZone);
      } catch (error) {
        if (!(error instanceof EddylineError)) throw error;
        return faultAt(linesBefore(this.#bytes, this.#wasm.positionOf(row, cell)), {
          code: error.code,
          message: `${excerpt(text)} is not a valid ${type}, as column ${excerpt(name)} was declared to be`,
          hint: 'Correct the value, or declare the column as text.',
        });
      }
    }
    return vectorOf(type, values);
  }
}
