/** Generated tables, and their encoding as CSV or JSON. */
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** `cents` holds hundredths and `date` days since 1970. `text` is ASCII without quotes, backslashes or line ends. */
export type Kind = 'integer' | 'cents' | 'date' | 'text';
export type Values = readonly (number | string)[];

export interface Table {
  readonly columns: Readonly<Record<string, Kind>>;
  /** The same rows on every call. */
  rows(): Iterable<Values>;
}

const MS_PER_DAY = 86_400_000;
const CHUNK_BYTES = 1 << 20;
const MAX_ROW_BYTES = 1 << 12;

export function dayOf(isoDate: string): number {
  return Date.parse(isoDate) / MS_PER_DAY;
}

export function isoDateOf(day: number): string {
  return new Date(day * MS_PER_DAY).toISOString().slice(0, 10);
}

/** Writes the table unless the file exists, in the format of its extension. A file appears only when it is whole. */
export async function ensureFile(path: string, table: Table): Promise<string> {
  if (existsSync(path)) return path;
  await mkdir(dirname(path), { recursive: true });
  const partial = `${path}.${process.pid}.partial`;
  await pipeline(encode(table, layouts[extname(path)](Object.keys(table.columns))), createWriteStream(partial));
  await rename(partial, path);
  return path;
}

/** The punctuation of a format. */
interface Layout {
  readonly start: string;
  readonly beforeField: readonly string[];
  readonly betweenRows: string;
  readonly end: string;
  needsQuotes(text: string): boolean;
}

function jsonLayout(names: string[], start: string, betweenRows: string, end: string): Layout {
  const beforeField = names.map((name, i) => `${i === 0 ? '{' : ','}"${name}":`);
  return { start, beforeField, betweenRows: `}${betweenRows}`, end: `}${end}`, needsQuotes: () => true };
}

const layouts: Record<string, (names: string[]) => Layout> = {
  '.csv': (names) => ({
    start: `${names.join(',')}\n`,
    beforeField: names.map((_, i) => (i === 0 ? '' : ',')),
    betweenRows: '\n',
    end: '\n',
    needsQuotes: (text) => text.includes(','),
  }),
  '.jsonl': (names) => jsonLayout(names, '', '\n', '\n'),
  '.json': (names) => jsonLayout(names, '[\n', ',\n', '\n]\n'),
};

function* encode(table: Table, layout: Layout): Generator<Uint8Array> {
  const kinds = Object.values(table.columns);
  const dates: string[] = [];
  let chunk = new Chunk();
  let beforeRow = layout.start;
  for (const row of table.rows()) {
    chunk.text(beforeRow);
    beforeRow = layout.betweenRows;
    for (let i = 0; i < kinds.length; i++) {
      const value = row[i];
      chunk.text(layout.beforeField[i]);
      if (typeof value === 'number' && kinds[i] !== 'date') {
        chunk.number(value, kinds[i] === 'cents' ? 2 : 0);
      } else {
        const text = typeof value === 'string' ? value : (dates[value] ??= isoDateOf(value));
        const quote = layout.needsQuotes(text) ? '"' : '';
        chunk.text(quote);
        chunk.text(text);
        chunk.text(quote);
      }
    }
    if (chunk.length >= CHUNK_BYTES) {
      yield chunk.bytes();
      chunk = new Chunk();
    }
  }
  chunk.text(layout.end);
  yield chunk.bytes();
}

/** Takes values as bytes directly, since building a string per row costs more than generating the row. */
class Chunk {
  readonly #bytes = new Uint8Array(CHUNK_BYTES + MAX_ROW_BYTES);
  length = 0;

  text(text: string): void {
    const bytes = this.#bytes;
    let at = this.length;
    for (let i = 0; i < text.length; i++) bytes[at++] = text.charCodeAt(i);
    this.length = at;
  }

  /** Writes `unscaled / 10^scale` with `scale` digits after the point. */
  number(unscaled: number, scale: number): void {
    if (unscaled < 0) this.text('-');
    let rest = Math.abs(unscaled);
    let digits = 1;
    for (let power = 10; power <= rest || digits <= scale; power *= 10) digits++;
    let at = (this.length += digits + (scale > 0 ? 1 : 0));
    for (let place = 1; place <= digits; place++) {
      const higher = Math.floor(rest / 10);
      this.#bytes[--at] = 0x30 + rest - higher * 10;
      if (place === scale) this.#bytes[--at] = 0x2e;
      rest = higher;
    }
  }

  bytes(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }
}
