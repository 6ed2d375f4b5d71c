/** The tables of flechette and apache-arrow, whose buffers are used where they lie. */
import type { ArrowArray, ArrowData, ArrowField, RecordBatch } from './array.ts';

/** Flechette's Batch, or apache-arrow's Data, which has the second name in each pair. */
interface Chunk {
  readonly length: number;
  readonly nullCount: number;
  readonly offset?: number;
  readonly validity?: Uint8Array;
  readonly nullBitmap?: Uint8Array;
  readonly offsets?: ArrayBufferView;
  readonly valueOffsets?: ArrayBufferView;
  readonly data?: readonly Uint8Array[];
  readonly variadicBuffers?: readonly Uint8Array[];
  readonly values?: ArrayBufferView;
  readonly sizes?: ArrayBufferView;
  readonly typeIds?: ArrayBufferView;
  readonly children?: readonly Chunk[];
  readonly dictionary?: Chunked;
}

interface Chunked {
  readonly data: readonly Chunk[];
}

export interface LibraryTable {
  readonly schema: { readonly fields: readonly ArrowField[] };
  readonly numRows: number;
  getChildAt(index: number): Chunked;
}

function bytesOf(view: ArrayBufferView | null | undefined): Uint8Array | undefined {
  return view ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength) : undefined;
}

export function tableData(table: LibraryTable): ArrowData {
  // Chunks share a dictionary, which is then decoded once.
  const dictionaries = new Map<Chunked, ArrowArray[]>();
  const arraysOf = (column: Chunked): ArrowArray[] => {
    if (!dictionaries.has(column)) dictionaries.set(column, column.data.map(arrayOf));
    return dictionaries.get(column) as ArrowArray[];
  };
  const arrayOf = (chunk: Chunk): ArrowArray => ({
    length: chunk.length,
    firstBit: chunk.offset,
    validity: chunk.nullCount === 0 ? undefined : bytesOf(chunk.validity ?? chunk.nullBitmap),
    values: bytesOf(chunk.values),
    offsets: bytesOf(chunk.offsets ?? chunk.valueOffsets),
    sizes: bytesOf(chunk.sizes),
    typeIds: bytesOf(chunk.typeIds),
    heaps: chunk.data ?? chunk.variadicBuffers,
    children: chunk.children?.map(arrayOf) ?? [],
    dictionary: chunk.dictionary && arraysOf(chunk.dictionary),
  });
  const { fields } = table.schema;
  const columns = fields.map((_, index) =>
    table
      .getChildAt(index)
      .data.map(arrayOf)
      .filter(({ length }) => length > 0),
  );
  return { fields, rows: table.numRows, batches: () => aligned(columns, table.numRows) };
}

/** Columns need not be cut into chunks at the same rows. */
function* aligned(columns: readonly (readonly ArrowArray[])[], rows: number): Generator<RecordBatch> {
  let places = columns.map(() => ({ chunk: 0, start: 0 }));
  for (let left = rows; left > 0;) {
    const arrays = places.map(({ chunk, start }, i) => [columns[i][chunk], start] as const);
    const length = arrays.reduce((least, [array, start]) => Math.min(least, array.length - start), left);
    yield { length, column: (index) => arrays[index] };
    places = places.map(({ chunk, start }, i) =>
      start + length < arrays[i][0].length ? { chunk, start: start + length } : { chunk: chunk + 1, start: 0 },
    );
    left -= length;
  }
}
