/** Batches to CSV records or JSON objects, from column vectors straight into one reused buffer. */
import type { Batch } from '../../data/batch.ts';
import type { Field } from '../../data/types.ts';
import { copyBytes, encodeUtf8 } from '../../data/utf8.ts';
import type { Sink } from '../writer.ts';
import { Cells, type Syntax } from './cells.ts';
import { writeDate, writeDecimal, writeTimestamp } from './digits.ts';
import { writeCompactJson, writeCsvText, writeJsonString, type CsvSpelling } from './quoting.ts';

interface Framing {
  readonly syntax: Syntax;
  /** What separates rows, and what ends each. */
  readonly between: string;
  readonly after: string;
  /** For CSV. The defaults are a comma and nothing. */
  readonly delimiter?: string;
  readonly nullText?: string;
  readonly guard?: CsvSpelling['guard'];
}

/** A pipe holds 64 kB, so a chunk of this size is usually taken at once. */
const CHUNK_BYTES = 60 << 10;
const QUOTE = 0x22;
const BOOLEANS = [encodeUtf8('false'), encodeUtf8('true')];

export class RowWriter {
  readonly #sink: Sink;
  readonly #framing: Framing;
  readonly #rowEnd: Uint8Array;
  readonly #spelling: CsvSpelling;
  readonly #wary: boolean;
  #bytes = new Uint8Array(0);
  #view = new DataView(this.#bytes.buffer);
  /** The bytes of the buffer that are filled. */
  #length = 0;
  #started = false;

  constructor(sink: Sink, framing: Framing) {
    const { syntax, delimiter = ',', nullText = syntax === 'json' ? 'null' : '' } = framing;
    this.#sink = sink;
    this.#spelling = { delimiter: delimiter.charCodeAt(0), nullText: encodeUtf8(nullText), guard: framing.guard };
    this.#wary = /[\w.:-]/.test(delimiter) || /^(-?\d|true|false)/.test(nullText);
    this.#framing = framing;
    this.#rowEnd = encodeUtf8(syntax === 'json' ? `}${framing.after}` : framing.after);
  }

  async write(columns: readonly Field[], batch: Batch, timeZone: string): Promise<void> {
    if (columns.length === 0 || batch.length === 0) return;
    const { syntax, between, delimiter = ',' } = this.#framing;
    const cells = columns.map((column, i) => {
      const prefix =
        syntax === 'csv'
          ? i === 0
            ? between
            : delimiter
          : `${i === 0 ? `${between}{` : ','}${JSON.stringify(column.name)}:`;
      return new Cells(column, batch.column(i), { syntax, prefix, timeZone, wary: this.#wary });
    });
    // With room for the longest possible row past a chunk's end, no write needs to check for room.
    const nullBytes = this.#spelling.nullText.length;
    this.#reserve(cells.reduce((size, { maxBytes }) => size + maxBytes + nullBytes, CHUNK_BYTES + this.#rowEnd.length));
    for (let row = 0; row < batch.length;) {
      row = this.#fill(cells, row, batch.length);
      await this.#sink(this.#bytes.subarray(this.#started ? 0 : between.length, this.#length));
      this.#started = true;
    }
  }

  #reserve(size: number): void {
    if (size <= this.#bytes.length) return;
    this.#bytes = new Uint8Array(size + CHUNK_BYTES);
    this.#view = new DataView(this.#bytes.buffer);
  }

  /** Fills the buffer with a chunk of whole rows, and returns the next row. */
  #fill(columns: readonly Cells[], row: number, end: number): number {
    const bytes = this.#bytes;
    const view = this.#view;
    const json = this.#framing.syntax === 'json';
    const spelling = this.#spelling;
    let at = 0;
    for (; row < end && at < CHUNK_BYTES; row++) {
      for (let i = 0; i < columns.length; i++) {
        const cells = columns[i];
        const { prefix, nulls } = cells;
        if (prefix.length === 1) bytes[at++] = prefix[0];
        else at = append(prefix, bytes, at);
        if (nulls !== null && nulls[row] === 1) {
          at = append(spelling.nullText, bytes, at);
          continue;
        }
        switch (cells.kind) {
          case 'decimal':
            at = writeDecimal(cells.values[row], cells.scale, cells.places, view, at);
            break;
          case 'text':
            at = json
              ? writeJsonString(cells.text, cells.starts[row], cells.ends[row], view, at)
              : writeCsvText(cells.text, cells.starts[row], cells.ends[row], spelling, view, at);
            break;
          case 'date':
          case 'timestamp':
            if (json) bytes[at++] = QUOTE;
            at = (cells.kind === 'date' ? writeDate : writeTimestamp)(cells.values[row], view, at);
            if (json) bytes[at++] = QUOTE;
            break;
          case 'boolean':
            at = append(BOOLEANS[cells.values[row]], bytes, at);
            break;
          case 'json':
            at = writeCompactJson(cells.text, cells.starts[row], cells.ends[row], view, at);
        }
      }
      at = append(this.#rowEnd, bytes, at);
    }
    this.#length = at;
    return row;
  }
}

function append(part: Uint8Array, bytes: Uint8Array, at: number): number {
  return copyBytes(part, 0, part.length, bytes, at);
}
