/** The second half of decoding: the columns of the latest scan, as vectors. */
import { formatTimestamp } from '../data/datetime-format.ts';
import { EddylineError } from '../data/errors.ts';
import { exact } from '../data/exact.ts';
import { excerpt } from '../data/excerpt.ts';
import { newBytes, newDoubles, newInts } from '../data/scratch.ts';
import { parseValue } from '../data/text-form.ts';
import { decodeUtf8, encodeUtf8 } from '../data/utf8.ts';
import type { Value } from '../data/value.ts';
import { numberVector, textVector, valuesOf, vectorOf, type Nulls, type Vector } from '../data/vector.ts';
import { spellingProblem } from './csv/explain.ts';
import { faultAt, type Problem } from './faults.ts';
import { isUnsettled, knownKindsOf, readableKindsOf, readAlike, SPELLINGS, widen } from './inference.ts';
import {
  COMPACT_DATE,
  DECIMAL,
  DECIMAL_COMMA,
  FLOAT,
  INPUT,
  INTEGER,
  JSON_SYNTAX,
  LOCAL_DATE,
  MARKER,
  TIMESTAMPTZ,
} from './kernels/abi.ts';
import { bytesAt, doublesAt, intsAt, kernels, linesBefore } from './kernels/kernels.ts';
import type { Column, Example, Fault, Layout } from './layout.ts';
import type { Scan } from './scanner.ts';

/** More than an error message shows. */
const EXAMPLE_BYTES = 400;

/** A column widened to fit a scan. */
export interface Fit {
  readonly column: Column;
  /** Where the first value stands that the column could not read as it was; Infinity if there is none. */
  readonly position: number;
  readonly examples: readonly Example[];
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
    this.#wasm.beginColumns(
      dialect.format === 'json' ? JSON_SYNTAX | (dialect.habits ?? 0) : dialect.habits,
      spelling.length,
    );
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

  /** Reads a column only to learn its type and spelling. */
  fit(column: Column, cell: number): Fit {
    const kinds = knownKindsOf(column);
    if (kinds !== undefined) this.#wasm.readScalars(cell, kinds, this.#sieve);
    else if (this.#json && column.type === 'text') this.#wasm.readText(cell, false);
    else return { column, position: Infinity, examples: [] };
    return this.#fitDeferred(column, cell);
  }

  #read(column: Column, cell: number): Vector | Fault | undefined {
    const { type } = column;
    const { rows } = this.#scan;
    const kinds = readableKindsOf(column);
    if (kinds === undefined && type !== 'text' && !(type === 'json' && this.#json)) {
      const everyRow = Int32Array.from({ length: 2 * rows }, (_, index) => (index % 2 === 0 ? index / 2 : 0));
      return this.#parse(column, cell, everyRow, Array<Value>(rows).fill(null));
    }
    if (isUnsettled(column) && this.fit(column, cell).position < Infinity) return undefined;

    const vector = kinds === undefined ? this.#readText(cell, type === 'json') : this.#readScalars(cell, kinds);
    if (this.#wasm.deferredCount.value === 0) return vector;
    if (this.#fitDeferred(column, cell).position < Infinity) return undefined;
    if (vector.layout === 'text') return vector;
    return this.#parse(column, cell, this.#deferred().slice(), [...valuesOf(type, vector)]);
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
    const examples: Example[] = [];
    let widened = column;
    let position = Infinity;
    for (let i = 0, met = column.seen; i < deferred.length; i += 2) {
      const kind = deferred[i + 1];
      const fresh = kind & ~met;
      if (fresh === 0) continue;
      met |= kind;
      widened = widen(widened, kind);
      const at = this.#wasm.positionOf(deferred[i], cell);
      if (!readAlike(column, widened)) position = Math.min(position, at);
      if (this.#json) continue;
      const text = decodeUtf8(this.#bytes, at, Math.min(this.#wasm.endAt(deferred[i], cell), at + EXAMPLE_BYTES));
      const line = this.#wasm.countLines(at);
      examples.push({
        column: column.name,
        kind,
        fresh,
        text: text.replace(/^"|"$/g, '').trim(),
        quoted: text.startsWith('"'),
        line,
      });
    }
    return { column: widened, position: readAlike(column, widened) ? Infinity : position, examples };
  }

  /** The general path: completes `values` by parsing rows one at a time. They come in pairs with their kinds. */
  #parse(column: Column, cell: number, rows: Int32Array, values: Value[]): Vector | Fault {
    const { name, type, seen } = column;
    this.#wasm.readText(cell, false);
    const input = bytesAt(INPUT, this.#scan.consumed);
    const spans = intsAt(this.#wasm.values.value, 2 * values.length);
    const nulls = bytesAt(this.#wasm.nulls.value, values.length);
    const fault = (row: number, problem: Problem): Fault =>
      faultAt(linesBefore(this.#bytes, this.#wasm.positionOf(row, cell)), problem);
    for (let i = 0; i < rows.length; i += 2) {
      const [row, kind] = [rows[i], rows[i + 1]];
      const text = decodeUtf8(input, spans[row], spans[values.length + row]);
      if (nulls[row] === 1 || (!this.#json && text.trim() === '')) continue;
      const problem = (kind & SPELLINGS) === 0 ? undefined : spellingProblem(column, kind, text);
      if (problem !== undefined) return fault(row, problem);
      try {
        values[row] = parseValue(type, this.#plainly(text, kind, seen, row, cell), this.#timeZone);
      } catch (error) {
        if (!(error instanceof EddylineError)) throw error;
        values[row] = null;
        if (kind === MARKER) continue;
        return fault(row, {
          code: error.code,
          message: `${excerpt(text)} is not a valid ${type}, as column ${excerpt(name)} was declared to be`,
          hint: 'Correct the value, or declare the column as text.',
        });
      }
    }
    return vectorOf(type, values);
  }

  /** A value as SQL would write it. */
  #plainly(text: string, kind: number, seen: number, row: number, cell: number): string {
    if (this.#json || (kind & COMPACT_DATE) !== 0) return text;
    if ((kind & LOCAL_DATE) !== 0)
      return formatTimestamp(exact(this.#wasm.microsAt(row, cell, seen)), ' ', (kind & TIMESTAMPTZ) === 0 ? '' : 'Z');
    if ((kind & (INTEGER | DECIMAL | FLOAT)) === 0) return text;
    const number = text
      .replace('\u2212', '-')
      .replace((seen & DECIMAL_COMMA) === 0 ? /[^\d.e+-]/gi : /[^\d,e+-]/gi, '');
    return number.replace(',', '.');
  }
}
