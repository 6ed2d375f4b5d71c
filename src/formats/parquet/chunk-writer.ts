/** One column of one row group, as pages of the first version, which every reader knows. */
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { newInts } from '../../data/scratch.ts';
import { gather, lengthOf, type TextVector, type Vector } from '../../data/vector.ts';
import { copyWords, wordsOf } from '../../data/words.ts';
import { joined } from '../../io/filters.ts';
import { fixedCells, packBits, textBytes } from '../columnar/cells.ts';
import type { Form, Limits } from '../columnar/forms.ts';
import type { Piece } from '../columnar/groups.ts';
import { compressSnappy, crc32 } from '../columnar/quick-codecs.ts';
import { dictionaryOf } from './dictionary.ts';
import { writeHybrid } from './hybrid.ts';
import { summarize } from './summary.ts';
import type { ColumnMetaData, PageHeader, SchemaElement } from './metadata.ts';

const PAGE_BYTES = 1 << 20;

export const LIMITS: Limits = {
  precisions: [18, 38, 76],
  intervalWidth: 12,
  holds: ({ months, days, micros }) =>
    Math.min(months, days, micros) >= 0 && micros % 1000 === 0 && micros / 1000 < 2 ** 32,
  putInterval: ({ months, days, micros }, view, at) =>
    [months, days, micros / 1000].forEach((part, i) => view.setUint32(at + 4 * i, part, true)),
};

export function writeChunk(
  form: Form,
  path: readonly SchemaElement[],
  pieces: readonly Piece[],
  codec: 'SNAPPY' | 'UNCOMPRESSED',
  position: number,
): { pages: Uint8Array[]; metadata: ColumnMetaData } {
  const pages: Uint8Array[] = [];
  let [stored, inflated, entries] = [0, 0, 0];
  const addPage = (header: Pick<PageHeader, 'type'> & Partial<PageHeader>, bytes: Uint8Array): void => {
    const body = codec === 'SNAPPY' ? compressSnappy(bytes).slice() : bytes;
    const head = new ByteWriter();
    writePageHeader(head, {
      ...header,
      uncompressed_page_size: bytes.length,
      compressed_page_size: body.length,
      crc: crc32(body),
    });
    pages.push(head.getBytes(), body);
    stored += head.offset + body.length;
    inflated += head.offset + bytes.length;
  };

  const present = pieces.map(({ vector }) => withoutNulls(vector));
  const plain = present.map((vector) => plainOf(vector, form));
  const isText = form.type === 'text' || form.type === 'json';
  const dictionary =
    form.type === 'boolean' ? undefined : dictionaryOf(plain, present.map(lengthOf), isText ? undefined : form.width);
  if (dictionary !== undefined)
    addPage(
      { type: 'DICTIONARY_PAGE', dictionary_page_header: { num_values: dictionary.size, encoding: 'PLAIN' } },
      dictionary.bytes,
    );
  const dataStart = position + stored;
  const encoding = dictionary === undefined ? 'PLAIN' : 'RLE_DICTIONARY';

  for (let [first, next, value] = [0, 0, 0]; first < pieces.length; first = next) {
    const firstValue = value;
    for (let size = 0; next < pieces.length && size < PAGE_BYTES; next++) {
      size += plain[next].length;
      value += lengthOf(present[next]);
    }
    const { count, levels } = levelsOf(pieces.slice(first, next), form.list);
    const values =
      dictionary !== undefined
        ? indexesOf(dictionary.indexes.subarray(firstValue, value), dictionary.size)
        : form.type === 'boolean'
          ? [packBits(joined(plain.slice(first, next)), 0)]
          : plain.slice(first, next);
    const header = {
      num_values: count,
      encoding,
      definition_level_encoding: 'RLE',
      repetition_level_encoding: 'RLE',
    } as const;
    addPage({ type: 'DATA_PAGE', data_page_header: header }, joined([...levels, ...values]));
    entries += count;
  }
  const metadata: ColumnMetaData = {
    type: path[path.length - 1].type as ColumnMetaData['type'],
    path_in_schema: path.map(({ name }) => name),
    encodings: dictionary === undefined ? ['PLAIN', 'RLE'] : ['PLAIN', 'RLE', encoding],
    codec,
    num_values: BigInt(entries),
    total_uncompressed_size: BigInt(inflated),
    total_compressed_size: BigInt(stored),
    data_page_offset: BigInt(dataStart),
    dictionary_page_offset: dictionary && BigInt(position),
    statistics: form.list ? undefined : summarize(present, form, entries),
  };
  return { pages, metadata };
}

function withoutNulls(vector: Vector): Vector {
  const { nulls } = vector;
  if (nulls === null) return vector;
  const rows = newInts(nulls.length);
  let count = 0;
  for (let i = 0; i < nulls.length; i++) if (nulls[i] === 0) rows[count++] = i;
  return gather(vector, rows.subarray(0, count));
}

function plainOf(vector: Vector, form: Form): Uint8Array {
  if (vector.layout === 'text') return prefixed(vector);
  const cells = fixedCells(vector, form, LIMITS);
  // A decimal that is stored as bytes is big-endian.
  if (form.type === 'numeric' && form.width > 8)
    for (let at = 0; at < cells.length; at += form.width) cells.subarray(at, at + form.width).reverse();
  return cells;
}

function prefixed(vector: TextVector): Uint8Array {
  const { bytes, starts, ends } = vector;
  const plain = new Uint8Array(4 * starts.length + textBytes(vector));
  const [from, to] = [wordsOf(bytes), wordsOf(plain)];
  for (let i = 0, at = 0; i < starts.length; i++) {
    const length = ends[i] - starts[i];
    to.setInt32(at, length, true);
    copyWords(from, starts[i], length, to, at + 4);
    at += 4 + length;
  }
  return plain;
}

/** In a list, a NULL has the definition level 0, an empty list 1, a NULL element 2 and any other element 3. */
function levelsOf(pieces: readonly Piece[], list: boolean): { count: number; levels: Uint8Array[] } {
  if (!list) {
    const defined = pieces.map(
      ({ vector }) => vector.nulls?.map((isNull) => 1 - isNull) ?? new Uint8Array(lengthOf(vector)).fill(1),
    );
    const definitions = joined(defined);
    return { count: definitions.length, levels: [framed(definitions, 1)] };
  }
  const [repetitions, definitions]: number[][] = [[], []];
  for (const { vector, sizes = [] } of pieces) {
    let element = 0;
    for (const size of sizes) {
      for (let i = 0; i < Math.max(1, size ?? 0); i++) {
        repetitions.push(Number(i > 0));
        definitions.push(size === null ? 0 : size === 0 ? 1 : 3 - (vector.nulls?.[element++] ?? 0));
      }
    }
  }
  return {
    count: definitions.length,
    levels: [framed(repetitions, 1), framed(definitions, 2)],
  };
}

/** Behind their length. */
function framed(levels: ArrayLike<number>, width: number): Uint8Array {
  const bytes = writeHybrid(new Int32Array(levels), width);
  return joined([new Uint8Array(Int32Array.of(bytes.length).buffer), bytes]);
}

/** Behind their width. */
function indexesOf(indexes: Int32Array, size: number): Uint8Array[] {
  const width = Math.max(1, 32 - Math.clz32(size - 1));
  return [Uint8Array.of(width), writeHybrid(indexes, width)];
}
