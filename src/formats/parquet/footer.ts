/**
 * What the end of a Parquet file says of the rest. The fields are numbered as in parquet.thrift. They are taken from
 * the library's Thrift reader, because its own metadata rounds statistics and leaves out the columns' sort orders.
 */
import { CompressionCodecs, ConvertedTypes, ParquetTypes } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { decodeUtf8 } from '../../data/utf8.ts';
import { wordsOf } from '../../data/words.ts';
import { readRange, type ByteRange, type Ranges } from '../../io/ranges.ts';
import { check, checkSize, decoding } from '../columnar/damage.ts';
import { checkNesting } from '../columnar/nested.ts';

// oxlint-disable-next-line no-explicit-any -- only the file says what a field holds.
export type Thrift = Record<`field_${number}`, any>;

/** A node of the schema, as plain data. */
export interface SchemaNode {
  readonly name: string;
  readonly repeated: boolean;
  /** The definition level at which it is present, and the repetition level at which it repeats. */
  readonly definition: number;
  readonly repetition: number;
  /** The logical type, or else the older converted type. */
  readonly annotation: Annotation;
  readonly children: readonly SchemaNode[];
  /** For a leaf: its physical type, the length of that if it is fixed, and its place among a row group's chunks. */
  readonly physical?: string;
  readonly length?: number;
  readonly leaf?: number;
}

export interface Annotation {
  readonly name?: string;
  readonly scale?: number;
  /** A second has 10^digits of a time's unit. */
  readonly digits?: number;
  readonly utc?: boolean;
  readonly unsigned?: boolean;
}

/** One leaf's pages in one row group. */
export interface Chunk extends ByteRange {
  readonly codec: string;
  /** NULLs and empty lists included. */
  readonly values: number;
  readonly inflatedBytes: number;
}

export interface RowGroup {
  readonly rows: number;
  readonly chunks: readonly Chunk[];
  /** Parallel to the chunks. */
  readonly statistics: readonly (Thrift | undefined)[];
}

export interface Footer {
  readonly columns: readonly SchemaNode[];
  readonly groups: readonly RowGroup[];
  /** For each leaf, whether its statistics follow the order that its type defines. */
  readonly ordered: readonly boolean[];
  readonly writer: string;
}

/** Most footers fit, and then come in one request. */
const TAIL_BYTES = 16 << 10;
const MAGIC = 'PAR1';
const ENCRYPTED_MAGIC = 'PARE';
const [REQUIRED, REPEATED] = [0, 2];

export async function readFooter(file: Ranges): Promise<Footer> {
  const { size } = file;
  const tail = await readRange(file, Math.max(0, size - TAIL_BYTES), size);
  const magic = decodeUtf8(tail.subarray(-4));
  if (magic === ENCRYPTED_MAGIC) throw unsupported('encrypted Parquet');
  if (magic !== MAGIC || size < 12) throw notParquet(await readRange(file, 0, Math.min(size, 4)));
  const start = decoding('the Parquet footer', () => {
    const length = wordsOf(tail).getUint32(tail.length - 8, true);
    check(length <= size - 12, 'it claims to be longer than the file');
    return size - 8 - checkSize(length, 'it');
  });
  const bytes = await readRange(file, start, size - 8);
  return decoding('the Parquet footer', () =>
    footerOf(deserializeTCompactProtocol({ view: wordsOf(bytes), offset: 0 }), start),
  );
}

function notParquet(head: Uint8Array): EddylineError {
  const [message, hint] =
    decodeUtf8(head) === MAGIC
      ? ['the Parquet file is cut short: it has no footer', 'Wait until it is written, or download it again.']
      : [
          head.length === 0
            ? 'the file is empty, so it is not Parquet'
            : `the file is not Parquet: it does not end with ${MAGIC}`,
        ];
  return new EddylineError(SqlState.badFileFormat, message, { hint });
}

function footerOf(file: Thrift, dataEnd: number): Footer {
  const elements: Thrift[] = file.field_2;
  const leaves: SchemaNode[] = [];
  let next = 0;
  const nodeUnder = (parent: Pick<SchemaNode, 'definition' | 'repetition'> | undefined, depth: number): SchemaNode => {
    checkNesting(depth);
    const element = elements[next++];
    const repetitionType = parent === undefined ? REQUIRED : (element.field_3 ?? REQUIRED);
    const repeated = repetitionType === REPEATED;
    const node = {
      name: decodeUtf8(element.field_4),
      repeated,
      definition: (parent?.definition ?? 0) + Number(repetitionType !== REQUIRED),
      repetition: (parent?.repetition ?? 0) + Number(repeated),
      annotation: annotationOf(element),
      children: [] as SchemaNode[],
    };
    while (node.children.length < element.field_5) node.children.push(nodeUnder(node, depth + 1));
    if (node.children.length > 0 || parent === undefined) return node;
    leaves.push({ ...node, physical: ParquetTypes[element.field_1], length: element.field_2, leaf: leaves.length });
    return leaves[leaves.length - 1];
  };
  const columns = nodeUnder(undefined, 0).children;
  check(next === elements.length, 'its schema has columns left over');
  const groups = (file.field_4 as Thrift[])
    .filter((group) => group.field_3 !== 0n)
    .map((group) => groupOf(group, leaves, dataEnd));
  const total = groups.reduce((sum, { rows }) => sum + rows, 0);
  // Some old writers leave the total at zero.
  check(file.field_3 === 0n || total === Number(file.field_3), 'its row groups do not add up to its rows');
  const orders: Thrift[] | undefined = file.field_7;
  return {
    columns,
    groups,
    ordered: leaves.map((_, leaf) => orders?.[leaf]?.field_1 !== undefined),
    writer: file.field_6 === undefined ? '' : decodeUtf8(file.field_6),
  };
}

function groupOf(group: Thrift, leaves: readonly SchemaNode[], dataEnd: number): RowGroup {
  const rows = Number(group.field_3);
  const columns: Thrift[] = group.field_1;
  check(rows > 0 && columns.length === leaves.length && leaves.length > 0, 'a row group does not match the schema');
  const chunks = columns.map(({ field_1: otherFile, field_3: chunk }, leaf): Chunk => {
    if (otherFile?.length > 0) throw unsupported('a summary of other Parquet files', undefined, 'Read those files.');
    const [data, dictionary, values] = [chunk.field_9, chunk.field_11 ?? 0, chunk.field_5].map(Number);
    const start = dictionary > 0 && dictionary < data ? dictionary : data;
    const end = start + Number(chunk.field_7);
    const { name, repetition, physical } = leaves[leaf];
    check(start >= MAGIC.length && start <= end && end <= dataEnd, `column "${name}" lies outside the file`);
    check(repetition === 0 ? values === rows : values >= rows, `column "${name}" does not have its row group's rows`);
    check(ParquetTypes[chunk.field_1] === physical, `column "${name}" does not have its type`);
    const codec = CompressionCodecs[chunk.field_4] ?? `codec ${chunk.field_4}`;
    return { start, end, codec, values, inflatedBytes: Number(chunk.field_6) };
  });
  return { rows, chunks, statistics: columns.map((column) => column.field_3.field_12) };
}

/** By field number. Those that say no more than the physical type does are left out. */
const LOGICAL_TYPES = Object.entries({
  field_1: 'UTF8',
  field_2: 'MAP',
  field_3: 'LIST',
  field_4: 'ENUM',
  field_5: 'DECIMAL',
  field_6: 'DATE',
  field_7: 'TIME',
  field_8: 'TIMESTAMP',
  field_10: 'INTEGER',
  field_11: 'NULL',
  field_12: 'JSON',
  field_14: 'UUID',
  field_15: 'FLOAT16',
  field_16: 'VARIANT',
}) as [keyof Thrift, string][];

function annotationOf(element: Thrift): Annotation {
  const logical: Thrift = element.field_10 ?? {};
  const [field, name] = LOGICAL_TYPES.find(([key]) => key in logical) ?? [];
  if (field !== undefined) {
    const { field_1: first, field_2: second } = logical[field];
    if (name === 'DECIMAL') return { name, scale: first };
    if (name === 'INTEGER') return { name, unsigned: !second };
    if (name !== 'TIME' && name !== 'TIMESTAMP') return { name };
    return { name, utc: first, digits: second.field_1 ? 3 : second.field_2 ? 6 : 9 };
  }
  const converted: string = ConvertedTypes[element.field_6] ?? '';
  const [, time, unit] = /^(TIME|TIMESTAMP)_(\w+)$/.exec(converted) ?? [];
  // The format says that these are in UTC, but their writers used them for local times too. Arrow gives them no zone.
  if (time !== undefined) return { name: time, digits: unit === 'MILLIS' ? 3 : 6 };
  return { name: converted, scale: element.field_7 ?? 0, unsigned: converted.startsWith('UINT_') };
}
