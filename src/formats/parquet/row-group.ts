/** Turns a row group into batches, on any thread. */
import { Batch } from '../../data/batch.ts';
import type { Codecs } from '../columnar/codecs.ts';
import { inColumn } from '../columnar/damage.ts';
import type { Nanoseconds } from '../columnar/scalar.ts';
import { FlatReader, type ColumnReader } from './flat.ts';
import type { Chunk, SchemaNode } from './footer.ts';
import { NestedReader } from './nested.ts';
import { freshBytes, PageReader, type Allocate, type ReadBytes } from './pages.ts';
import { checkReadable, shapeOf, type Shape } from './schema.ts';

/** Few enough that a batch's columns stay in cache. */
const MAX_ROWS = 8192;

export interface Column {
  readonly name: string;
  readonly node: SchemaNode;
  readonly nanoseconds: Nanoseconds;
}

/** As much of a row group as some columns need. */
export interface GroupPart {
  readonly rows: number;
  /** By leaf. */
  readonly chunks: ReadonlyMap<number, Chunk>;
}

export class GroupReader {
  readonly #names: readonly string[];
  readonly #readers: readonly ColumnReader[];
  #left: number;

  /** `recyclers` serve the first leaves. With them, a batch lasts only until the next is asked for. */
  constructor(
    columns: readonly Column[],
    { rows, chunks }: GroupPart,
    read: ReadBytes,
    codecs: Codecs,
    recyclers: readonly Allocate[] = [],
  ) {
    let opened = 0;
    const pagesOf = ({ node, scalar }: Shape & { kind: 'scalar' }): PageReader => {
      const chunk = chunks.get(node.leaf as number) as Chunk;
      return new PageReader(node, scalar, chunk, read, codecs(chunk.codec), recyclers.at(opened++) ?? freshBytes);
    };
    this.#left = rows;
    this.#names = columns.map(({ name }) => name);
    this.#readers = columns.map(({ name, node, nanoseconds }) =>
      inColumn(name, () => {
        checkReadable(node);
        const shape = shapeOf(node, nanoseconds);
        return shape.kind === 'scalar'
          ? new FlatReader(pagesOf(shape), shape.scalar.type)
          : new NestedReader(shape, pagesOf);
      }),
    );
  }

  get ended(): boolean {
    return this.#left === 0;
  }

  *[Symbol.iterator](): Generator<Batch> {
    while (!this.ended) yield this.next();
  }

  next(): Batch {
    const each = <T>(work: (reader: ColumnReader) => T): T[] =>
      this.#readers.map((reader, i) => inColumn(this.#names[i], () => work(reader)));
    let rows = Math.min(this.#left, MAX_ROWS);
    each((reader) => (rows = reader.prepare(rows)));
    const batch = Batch.of(
      rows,
      each((reader) => reader.read(rows)),
    );
    if ((this.#left -= rows) === 0) each((reader) => reader.finish?.());
    return batch;
  }
}
